// How the run went: the duplicates, the stages' times, each camera, and what it ran with.

const STAGES = {
  read: "Read the recording", decode: "Decode", detect: "Detect", track: "Follow in the image",
  describe: "Describe", fuse: "Fuse", write: "Write results",
};

function showDuplicates({ summary: { counts }, traffic, duration, vehicles }) {
  const step = Math.max(roundStep(Math.max(...traffic.boxes, 1) / 5), 1);
  const yTicks = Array.from({ length: Math.ceil(Math.max(...traffic.boxes, 1) / step) + 1 }, (_, tick) => [tick * step, whole(tick * step)]);
  const xTicks = [0, 0.25, 0.5, 0.75, 1].map(share => [share, clock(share * duration, duration < 20000)]);
  byId("duplicates").append(
    el("p", {}, `Of ${counted(counts.detections, "box")}, ${whole(counts.duplicates)} (${whole(100 * counts.duplicates / (counts.detections || 1))}%) showed a vehicle that another camera saw at the same moment. `,
      `${whole(vehicles.filter(vehicle => vehicle.cameras > 1).length)} of ${counted(vehicles.length, "vehicle")} were seen by several cameras.`),
    chart(xTicks, yTicks, (x, y) => [area(traffic.boxes, x, y, "#c9d2e0"), area(traffic.vehicles, x, y, "var(--blue)")]),
    legend([["var(--blue)", "Vehicles in view"], ["#c9d2e0", "Duplicates removed"]]));
}

function showStages({ summary }) {
  const { total, ...stages } = summary.ms_per_image ?? {}, order = Object.keys(STAGES);
  const rows = Object.entries(stages).sort(([a], [b]) => order.indexOf(a) - order.indexOf(b))
    .map(([name, ms]) => [STAGES[name] ?? name, ms, unit(ms, ms < 10 ? 2 : 1, "ms")]);
  filled(byId("stages"), {}, [
    total > 0 && el("p", {}, `${unit(total, 1, "ms")} for an image on the ${summary.device === "cuda" ? "GPU" : "CPU"}, or ${unit(1000 / total, 1, "images")} a second, after ${unit(summary.start_up_s, 1, "s")} of loading.`),
    bars(rows),
    hint(rows.length ? "For one image. Stages that run side by side add up to more than the time that passed." : "This run recorded no times."),
  ]);
}

const troublesOf = (summary, name) => (summary.troubles ?? []).filter(({ camera }) => camera === name);
const isTroubled = (summary, name) => troublesOf(summary, name).some(({ level }) => level !== "note");

function showHealth({ summary, cameras: listed }) {
  const cameras = listed.map(({ name }) => ({ ...summary.cameras[name], name, troubled: isTroubled(summary, name) }));
  const heads = ["Camera", "State", "Calibration", "Images", "Rate", "Longest gap", "Delay", "Boxes per image", "Agreement", "Clock correction", "Shift", "Turn"];
  filled(byId("health"), {}, [
    table(heads, cameras.map(camera => {
      const judged = text => (camera.agreement === undefined ? "–" : text());
      return [
        el("b", {}, camera.name),
        el("span", { class: camera.troubled ? "state bad" : "state" }, camera.troubled ? "Check" : "Good"),
        camera.calibration ?? "–", whole(camera.images ?? 0), unit(camera.rate_hz, 1, "Hz"), unit(camera.longest_gap_s, 2, "s"),
        unit(camera.delay_ms, 0, "ms"), camera.images ? (camera.boxes / camera.images).toFixed(1) : "–",
        judged(() => `${whole(100 * camera.agreement)}%`), judged(() => `${signed(1000 * camera.clock_offset_s, 0)} ms`),
        judged(() => unit(Math.hypot(...camera.shift_m), 2, "m")), judged(() => `${signed(camera.turn_deg, 2)}°`),
      ];
    })),
    (summary.troubles ?? []).filter(({ level, camera }) => camera || level === "note").map(({ level, camera, text }) =>
      (level === "note" ? hint(camera ? `${camera}: ${text}` : text) : notice(el("b", {}, `${camera}: `), text))),
    hint("Delay is from an image's stamp to its arrival. Agreement is the share of a camera's vehicles that match the others', where they see some too. The corrections are what fusion had learnt of its clock and pose by the end."),
  ]);
}

function showSetup({ summary }) {
  const flat = (values, prefix = "") => Object.entries(values).flatMap(([name, value]) =>
    (value instanceof Object ? flat(value, `${prefix}${name}.`) : [[prefix + name, String(value)]]));
  const models = Object.entries(summary.models).map(([role, model]) => [role, model.name ?? model.architecture, model.hash]);
  byId("setup").append(el("div", { class: "halves" },
    table(["Setting", ""], flat(summary.settings)), table(["Model", "", ""], models)));
}
