// Puts the page together.

// A stamp before this is a time since some start, and no date.
const EARLIEST_DATE = Date.UTC(2001, 0);

function showHeader({ title, start, duration, summary, cameras, vehicles, scores, map }) {
  const { counts } = summary, figures = scores?.figures ?? {}, total = summary.ms_per_image?.total;
  document.title = `Run report: ${title}`;
  byId("title").textContent = title;
  byId("subtitle").textContent = [
    start > EARLIEST_DATE && `${new Date(start).toISOString().slice(0, 19).replace("T", " ")} UTC`,
    duration < 120000 ? unit(duration / 1000, 0, "s") : unit(duration / 60000, 0, "min"),
    counted(cameras.length, "camera"), counted(Object.values(summary.cameras).reduce((sum, camera) => sum + (camera.images ?? 0), 0), "image"),
  ].filter(Boolean).join(" · ");
  filled(byId("notices"), {}, [
    !summary.complete && notice("This run was interrupted, so the report covers a part of the recording."),
    !vehicles.length && notice("No vehicle was listed. The cameras' health, below, may say why."),
    vehicles.length > 0 && !map && notice("No camera is calibrated, so there is no bird's-eye view."),
    (summary.troubles ?? []).filter(({ level, camera }) => level === "error" || (level === "warning" && !camera))
      .map(({ camera, text }) => notice(camera ? `${camera}: ${text}` : text)),
  ]);
  const troubled = cameras.filter(({ name }) => isTroubled(summary, name)).length;
  filled(byId("headlines"), {}, [
    [whole(vehicles.length), "vehicles"],
    [whole(counts.duplicates), "duplicates removed"],
    [`${cameras.length - troubled} of ${cameras.length}`, "cameras in good health"],
    total > 0 && [unit(total, total < 100 ? 1 : 0, "ms"), "for an image"],
    figures.true_pairs > 0 && [`${figures.merge_precision.toFixed(3)} / ${figures.merge_recall.toFixed(3)}`, "merge precision / recall"],
    "idf1" in figures && [figures.idf1.toFixed(3), "IDF1"],
  ].map(tile => tile && el("div", { class: "tile" }, el("b", {}, tile[0]), tile[1])));
}

unpack("index").then(run => {
  run.vehicleOf = new Map(run.vehicles.map(vehicle => [vehicle.id, vehicle]));
  run.colourOf = id => run.vehicleOf.get(id).colour;
  run.nameOf = id => run.vehicleOf.get(id).name;
  run.staleMs = 2.5 * run.tickMs;
  showHeader(run);
  const middleOf = ({ start, end }) => run.ticks[placeOf(run.ticks, (start + end) / 2)] ?? start;
  const player = new Player(run, id => {
    vehicles.mark(id);
    showStory(run, player, id);
  });
  const vehicles = new VehicleTable(run, vehicle => {
    player.choose(vehicle.id);
    player.seek(middleOf(vehicle));
  });
  // It opens on an early vehicle that many cameras saw, since the first moments list nothing yet.
  const [first] = run.vehicles.slice(0, ROWS_PER_PAGE).sort((a, b) => b.cameras - a.cameras || b.boxes - a.boxes);
  player.seek(first ? middleOf(first) : 0);
  player.choose(first?.id);
  byId("vehicles").hidden = !first;
  for (const show of [showDuplicates, showStages, showHealth, showSetup]) show(run);
  if (run.scores) showScores(run);
  if (run.scores?.curve) showMistakes(run, player);
});
