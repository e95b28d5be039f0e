// With labels: the scores, the curve over the merge probability, and the worst errors.

const FIGURES = {
  merge_precision: ["Merge precision", "Merged pairs of boxes that are one vehicle"],
  merge_recall: ["Merge recall", "Pairs of one vehicle that were merged"],
  box_recall: ["Box recall", "Labelled boxes that were published"],
  box_precision: ["Box precision", "Published boxes that have a label"],
  idf1: ["IDF1", "Ids that hold over all cameras and all time"],
  ids_per_vehicle: ["Ids per vehicle", "The ids that a labelled vehicle gets, on average. 1 is right"],
  hota: ["HOTA", "Detection and identity, in balance"],
  mota: ["MOTA", "1 less the misses, false boxes and id switches"],
  list_recall: ["List recall", "True vehicles with a listed one within 3 m"],
  list_precision: ["List precision", "Listed vehicles with a true one within 3 m"],
  list_idf1: ["List IDF1", "Ids that hold in the merged list"],
  list_error_m: ["Position error", "The median"],
  list_error_p90_m: ["Position error", "The 90th percentile"],
};
const MISTAKES = {
  false_merge: ["False merges", "Two vehicles share one id, which hides one of them.", count => `${counted(count, "pair")} of boxes`],
  duplicate: ["Duplicates", "One vehicle stands in the list twice.", count => `${counted(count, "pair")} of boxes`],
  id_switch: ["Id switches", "A vehicle's id changes within one camera.", count => `For ${counted(count, "box")}`],
  ghost: ["Boxes without a label", "No label fits the box: it shows no vehicle, is badly placed, or the labels lack one.", count => counted(count, "box")],
  missed: ["Missed vehicles", "No published box fits the label.", count => counted(count, "box")],
};

function showScores(run) {
  const { figures, curve } = run.scores;
  byId("scores").hidden = document.querySelector("nav [hidden]").hidden = false;
  byId("figures").append(table(["Figure", "Value", "Meaning"], Object.entries(FIGURES)
    .filter(([key]) => (figures[key] ?? null) !== null)
    .map(([key, [name, meaning]]) => [name, key.endsWith("_m") ? unit(figures[key], 2, "m") : figures[key].toFixed(3), el("span", { class: "soft" }, meaning)])));
  if (curve?.points.some(point => point.true_pairs)) showCurve(curve, run.summary.settings.fusion.merge_probability);
  else byId("curve").append(hint("This needs labelled boxes that two cameras saw at once."));
}

function showCurve({ points, seconds }, used) {
  const odds = probability => Math.log(probability / (1 - probability));
  const series = [["merge_precision", "var(--blue)", "Precision"], ["merge_recall", "var(--amber)", "Recall"]];
  // Without a single merge, there is no precision.
  const known = (point, key) => key === "merge_recall" || point.merged_pairs > 0;
  const lowest = Math.min(...series.flatMap(([key]) => points.filter(point => known(point, key)).map(point => point[key])));
  const step = Math.max(roundStep((1.001 - lowest) / 5), 0.02), steps = Math.max(Math.ceil((1 - lowest) / step), 5);
  const yTicks = Array.from({ length: steps + 1 }, (_, tick) => 1 - (steps - tick) * step).map(value => [value, Math.abs(value).toFixed(2)]);
  byId("curve").append(
    chart(points.map(({ probability }) => [odds(probability), String(probability)]), yTicks, (x, y) => [
      filled(line([yTicks[0][0], 1].map(value => [x(odds(used)), y(value)]), "var(--soft)", 1), { "stroke-dasharray": "3 4" }, []),
      series.map(([key, colour]) => {
        const places = points.filter(point => known(point, key)).map(point => [x(odds(point.probability)), y(point[key])]);
        return [line(places, colour), places.map(([cx, cy]) => svg("circle", { cx, cy, r: 3.5, fill: colour }))];
      })]),
    table(["fusion.merge_probability", ...points.map(({ probability }) => String(probability))], [
      ...series.map(([key, colour, name]) => [[dot(colour), name], ...points.map(point => (known(point, key) ? point[key].toFixed(3) : "–"))]),
      ["Pairs merged", ...points.map(point => whole(point.merged_pairs))]]),
    hint(`Each point is the run's reports fused anew with that setting, and scored on the first ${whole(seconds)} s of the labels. The dashed line marks this run's setting. A vehicle gives a pair in every frame, so the pairs are not independent.`));
}

async function showMistakes(run, player) {
  const groups = Map.groupBy(await piece("mistakes"), mistake => mistake.kind);
  byId("mistakes").hidden = false;
  filled(byId("mistakes"), {}, [
    hint("The longest-lasting of each kind. Click one to see it in the timeline."),
    Object.entries(MISTAKES).map(([kind, [name, meaning, extent]]) => [
      el("p", {}, el("b", {}, `${name}. `), el("span", { class: "soft" }, groups.has(kind) ? meaning : "None.")),
      groups.has(kind) && el("div", { class: "gallery" }, groups.get(kind).map(({ count, views }) =>
        el("div", { class: "mistake" }, extent(count), el("div", {}, views.map(({ camera, id, t, url }) =>
          el("button", { click: () => player.choose(id, t) },
            url && el("img", { src: url, alt: "" }),
            id !== undefined && [dot(run.colourOf(id)), el("b", {}, `${run.nameOf(id)} `)],
            el("span", { class: "soft" }, `${run.cameras[camera].name}, ${clock(t)}`)))))))])]);
}
