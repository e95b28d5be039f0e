// Small charts, as SVG and as plain elements.

const pointsOf = points => points.map(point => point.map(number => number.toFixed(2)).join()).join(" ");

// A frame with a grid. `ticks` are [value, label] pairs, whose ends give each axis its range.
function chart(xTicks, yTicks, draw, height = 210) {
  const width = 680, left = 44, right = 20, top = 10, bottom = 24;
  const scale = (ticks, from, to) => value =>
    from + (to - from) * (value - ticks[0][0]) / (ticks.at(-1)[0] - ticks[0][0] || 1);
  const x = scale(xTicks, left, width - right), y = scale(yTicks, height - bottom, top);
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img" },
    yTicks.map(([value, label]) => [
      svg("line", { x1: left, x2: width - right, y1: y(value), y2: y(value), stroke: "#e7eaf0" }),
      svg("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, label)]),
    xTicks.map(([value, label]) => svg("text", { x: x(value), y: height - 6, "text-anchor": "middle" }, label)),
    draw(x, y));
}

// The smallest of 1, 2, 5, 10, ... times a power of ten that reaches `least`.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find(factor => factor * power >= least * 0.999);
}

// The area under `values`, which lie evenly from 0 to 1.
function area(values, x, y, fill) {
  const top = values.map((value, bin) => [x((bin + 0.5) / values.length), y(value)]);
  const outline = [[x(0), y(0)], [x(0), top[0][1]], ...top, [x(1), top.at(-1)[1]], [x(1), y(0)]];
  return svg("polygon", { points: pointsOf(outline), fill });
}

const line = (points, stroke, width = 2) => svg("polyline", {
  points: pointsOf(points), fill: "none", stroke, "stroke-width": width,
  "stroke-linejoin": "round", "stroke-linecap": "round",
});

// Rows of [name, value, text].
function bars(rows) {
  const most = Math.max(...rows.map(row => row[1])) || 1;
  return el("div", { class: "bars" }, rows.map(([name, value, text]) => [
    el("span", {}, name), el("div", {}, el("i", { style: `width: ${100 * value / most}%` })), el("span", {}, text)]));
}
