// One vehicle: its path, its crops from each camera, and the evidence for each merge.

const EVIDENCE = [["Position", "var(--blue)"], ["Siamese", "var(--teal)"], ["C2F", "var(--amber)"]];

async function showStory(run, player, id) {
  const vehicle = run.vehicleOf.get(id), story = (await piece(`vehicles-${vehicle.piece}`))[id];
  if (player.chosen !== id) return;
  const facts = [vehicle.label, `${clock(vehicle.start)} to ${clock(vehicle.end)}`,
    `${counted(vehicle.boxes, "box")} from ${counted(vehicle.cameras, "camera")}`,
    story.speed !== null && `typically ${whole(3.6 * story.speed)} km/h`];
  const bar = run.summary.settings.fusion.merge_probability, needed = Math.log(bar / (1 - bar));
  const most = Math.max(2 * needed, 1, ...story.sightings.flatMap(({ merge }) => merge?.usual.map(Math.abs) ?? []));
  byId("story").replaceChildren(
    el("div", { class: "bar" },
      el("div", {}, el("h2", {}, dot(vehicle.colour), `Vehicle ${id}`), el("p", { class: "soft" }, facts.filter(Boolean).join(" · "))),
      el("button", { click: () => { player.choose(id, vehicle.start); player.play(true); } }, "Play from its start")),
    el("div", { class: "story" },
      story.path.length > 0 && pathOf(run, vehicle, story.path),
      el("div", { class: "sightings" }, story.sightings.map(sighting => el("div", { class: "sighting" },
        el("h3", {}, run.cameras[sighting.camera].name, el("span", {}, `${clock(sighting.start)} to ${clock(sighting.end)}`)),
        el("span", {}, sighting.merge ? ["Same vehicle: ", el("b", {}, percent(sighting.merge.probability))] : ""),
        el("span", { class: "hint" }, sighting.merge && "Evidence over time"),
        el("div", { class: "crops" }, sighting.crops.map(([t, url]) =>
          el("button", { title: `Go to ${clock(t)}`, click: () => player.choose(id, t) }, el("img", { src: url, alt: `Vehicle ${id}` })))),
        sighting.merge
          ? [gauges(sighting.merge.usual, most), evidenceOverTime(sighting.merge.series, needed)]
          : hint(vehicle.cameras > 1 ? "The others joined when this camera no longer saw it." : "No other camera saw it, so nothing was merged."))))),
    hint(`Evidence is the log-likelihood ratio that this camera's boxes show the same vehicle as the others', here its median. It adds up, and a merge needs ${signed(needed, 1)} (dashed). C2F compares windshields, where two views show the same one.`));
}

function pathOf(run, vehicle, path) {
  const ends = [1, 2].map(axis => [Math.min(...path.map(stop => stop[axis])), Math.max(...path.map(stop => stop[axis]))]);
  const scale = 200 / Math.max(30, ...ends.map(([low, high]) => 1.25 * (high - low)));
  const [east, north] = ends.map(([low, high]) => (low + high) / 2), { centre: [x, y], side, url } = run.map;
  const at = (x, y) => [100 + (x - east) * scale, 100 - (y - north) * scale];
  const points = path.map(stop => at(stop[1], stop[2])), [left, top] = at(x - side / 2, y + side / 2);
  const metres = roundStep(25 / scale), mark = ([cx, cy], fill) => svg("circle", { cx, cy, r: 4, fill, stroke: "#fff", "stroke-width": 1.5 });
  return svg("svg", { viewBox: "0 0 200 200", role: "img" },
    svg("title", {}, "Its path, from the hollow end to the filled one"),
    url && svg("image", { href: url, x: left, y: top, width: side * scale, height: side * scale }),
    line(points, "#0b0f16", 4.5), line(points, vehicle.colour, 2.5),
    mark(points[0], "#0b0f16"), mark(points.at(-1), vehicle.colour),
    line([[8, 192], [8 + metres * scale, 192]], "#fff", 1.5), svg("text", { x: 8, y: 187, style: "fill: #fff" }, `${metres} m`));
}

function gauges(values, most) {
  return el("div", { class: "evidence" }, EVIDENCE.map(([name, colour], kind) => {
    const value = values[kind], width = Math.min(70 * Math.abs(value) / most, value < 0 ? 30 : 70);
    const style = `background: ${colour}; width: ${width}%; left: ${value < 0 ? 30 - width : 30}%`;
    return [el("span", {}, name), el("div", { class: "gauge" }, el("i", { style })), el("span", {}, value ? signed(value, 1) : "–")];
  }));
}

function evidenceOverTime(series, needed) {
  const totals = series.map(([, a, b, c]) => a + b + c), values = [0, needed, ...totals, ...series.flatMap(row => row.slice(1))];
  const [low, high] = [Math.min(...values), Math.max(...values, 1)], [start, end] = [series[0][0], series.at(-1)[0]];
  const y = value => 61 - 58 * (value - low) / (high - low);
  const course = value => series.length > 1
    ? series.map((row, place) => [2 + 156 * (row[0] - start) / (end - start || 1), y(value(row, place))])
    : [2, 158].map(x => [x, y(value(series[0], 0))]);
  return svg("svg", { viewBox: "0 0 160 64", role: "img" },
    svg("title", {}, `From ${clock(start)} to ${clock(end)}. Black is the sum.`),
    line([[0, y(0)], [160, y(0)]], "var(--line)", 1),
    filled(line([[0, y(needed)], [160, y(needed)]], "var(--soft)", 0.7), { "stroke-dasharray": "3 3" }, []),
    EVIDENCE.map(([, colour], kind) => series.some(row => row[kind + 1]) && line(course(row => row[kind + 1]), colour, 1.2)),
    line(course((_, place) => totals[place]), "var(--ink)", 1.5));
}
