// The lists and verdicts beside the pictures.

import { $, $$, html, sentence } from "./dom.js";

const MIN_POINTS = 4;

/** Each input, with the object and key under which `scale` holds its text. */
export function scaleFields(scale) {
  const pairs = ["degrees", "metres"].flatMap((by) => [0, 1].map((i) => [$(`#${by}-${i}`), scale[by], i]));
  return [[$("#distance"), scale, "distance"], ...pairs];
}

function verdict(element, text, tone) {
  element.textContent = text;
  element.className = `verdict ${tone}`;
}

export function showScale({ state, clicks: { scale } }) {
  for (const radio of $$("[name=by]")) radio.checked = radio.value === scale.by;
  for (const part of $$("[data-by]")) part.hidden = part.dataset.by !== scale.by;
  for (const [input, holder, key] of scaleFields(scale)) input.value = holder[key];
  const { fault, metres_per_pixel: step, north_deg: north } = state.scale;
  $("#next").disabled = Boolean(fault);
  if (fault) return verdict($("#scale-verdict"), sentence(fault), "");
  const [width, height] = state.map_size.map((side) => Math.round(side * step));
  const turn = `${Math.abs(north).toFixed(1)}° ${north > 0 ? "right" : "left"} of up`;
  verdict(
    $("#scale-verdict"),
    `The map is ${width} by ${height} m, at ${(100 * step).toFixed(1)} cm a pixel. ` +
      `North is ${Math.abs(north) < 0.05 ? "up" : turn}.`,
    "good",
  );
}

/** Its tone, a word for the list, and its verdict. */
function standing(camera, { state, clicks }) {
  const count = clicks.cameras[camera.name].pairs.filter((pair) => pair.picture && pair.map).length;
  const counted = `${count} point${count === 1 ? "" : "s"}`;
  if (state.scale.fault) return ["", counted, "Scale the map first, in step 1."];
  if (camera.summary) {
    const text = [camera.summary, camera.advice].map(sentence).join(" ");
    return [camera.advice ? "advice" : "good", counted, text];
  }
  if (count >= MIN_POINTS && camera.fault) {
    return ["fault", "won't be saved", sentence(camera.fault)];
  }
  if (count && camera.fault) return ["", counted, sentence(camera.fault)];
  if (camera.placed_before) return ["", "placed before", "It stays as it was placed, unless you add points."];
  const kind = camera.has_lens ? "known, so it gets a pose" : "unknown, so it gets a homography";
  return ["", "not placed", `Its lens is ${kind}.`];
}

export function showCameras(desk, choose) {
  const buttons = desk.store.state.cameras.map((camera, index) => {
    const [tone, word, text] = standing(camera, desk.store);
    const current = index === desk.cameraIndex;
    if (current) verdict($("#verdict"), text, tone);
    return html(
      "button",
      { class: tone, "aria-current": current, title: camera.name, onclick: () => choose(index) },
      html("span", {}, camera.name),
      html("small", {}, word),
    );
  });
  refill($("#cameras"), buttons);
}

/** Replacing a button between a press and its release would swallow the click. */
function refill(parent, children) {
  const same = (child, index) => child.isEqualNode(parent.children[index]);
  if (children.length !== parent.children.length || !children.every(same)) {
    parent.replaceChildren(...children);
  }
}

function row(desk, index, tone, cells, on) {
  const remove = (event) => {
    event.stopPropagation();
    on.remove([index]);
  };
  return html(
    "tr",
    { class: `${tone} ${desk.isSelected(index) ? "selected" : ""}`, onclick: () => on.select([index]) },
    ...cells.map((cell) => html("td", {}, cell)),
    html("td", {}, html("button", { title: `Remove ${index + 1}`, onclick: remove }, "×")),
  );
}

export function showPoints(desk, step, on) {
  const rows = step.pairs.map((_, index) => {
    const { m, px } = desk.camera.residuals?.[index] ?? {};
    const cells = [`${index + 1}`, m == null ? "–" : `${m.toFixed(2)} m`, px == null ? "–" : `${px.toFixed(1)} px`];
    return row(desk, index, step.tone(index), cells, on);
  });
  $("#points").hidden = !rows.length;
  refill($("#points tbody"), rows);
}

export function showAreas(desk, step, on) {
  const rows = step.areas.map((corners, index) =>
    row(desk, index, "", [`Area ${index + 1}`, `${corners.length} corners`], on),
  );
  refill($("#areas tbody"), rows);
}
