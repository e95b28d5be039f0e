// Ties the panes, the steps, the sidebar and the keys to the store.

import { $, $$, sentence } from "./dom.js";
import { overlayRefresher } from "./overlay.js";
import { Pane } from "./pane.js";
import { scaleFields, showAreas, showCameras, showPoints, showScale } from "./sidebar.js";
import { Desk, IgnoreStep, PointsStep, ScaleStep } from "./steps.js";
import { request, Store } from "./store.js";

const NUDGE_PX = 0.5;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function showTrouble(text) {
  $("#trouble").hidden = !text;
  $("#trouble").textContent = text;
}

const first = await request("state").catch((error) => {
  showTrouble(error.message);
  throw error;
});
const store = new Store(await first.json(), render);
const desk = new Desk(store);
const steps = { scale: new ScaleStep(desk), points: new PointsStep(desk), ignore: new IgnoreStep(desk) };
let stepName = store.state.scale.fault ? "scale" : "points";
const step = () => steps[stepName];

const panes = { picture: paneOf("picture"), map: paneOf("map") };
const refreshOverlay = overlayRefresher(panes.map, () =>
  (stepName !== "points" ? [] : $("#all").checked ? store.state.cameras : [desk.camera])
    .filter((camera) => camera.position)
    .map((camera) => camera.name),
);
panes.map.on.moved = refreshOverlay;

function paneOf(side) {
  return new Pane($(`#${side}`), {
    click(pixel, beside) {
      const id = beside && stepName !== "ignore" ? null : step().click(side, pixel);
      desk.selected = id ? { side, id } : null;
      store.commit();
    },
    select(mark) {
      desk.selected = { side, id: mark.id };
      step().pick?.(mark.id);
      store.commit();
    },
    drag(mark, pixel) {
      desk.selected = { side, id: mark.id };
      step().pixel(side, mark.id).splice(0, 2, ...pixel);
      render();
    },
    drop: () => store.commit(),
    remove: (mark) => remove(mark.id),
  });
}

function remove(id) {
  step().remove(id);
  desk.selected = null;
  store.commit();
}

function selectRow(id) {
  desk.selected = { side: "picture", id };
  for (const [side, pane] of Object.entries(panes)) {
    const mark = step().scene(side).marks.find((mark) => mark.id?.[0] === id[0]);
    if (mark && !$(`#${side}`).hidden) pane.reveal(mark.at);
  }
  render();
}

function nudge(direction) {
  const { side, id } = desk.selected;
  const pixel = step().pixel(side, id);
  const moved = pixel?.map((value, axis) => value + NUDGE_PX * direction[axis]);
  pixel?.splice(0, 2, ...panes[side].clamped(moved));
  store.commit();
}

function go(name, cameraIndex = desk.cameraIndex) {
  if (stepName === "ignore") step().cancel();
  [stepName, desk.cameraIndex, desk.selected] = [name, cameraIndex, null];
  panes.map.overlay.hidden = true;
  store.commit();
  refreshOverlay();
}

function undo() {
  desk.selected = null;
  store.undo();
}

/** The caveat comes first, since a narrow window cuts off the end. */
function savingStatus({ cameras, caveat, file, unsaved }) {
  if (unsaved) return `${caveat} Not yet saved to ${file}`;
  const placed = cameras.filter((camera) => camera.summary).map((camera) => camera.name);
  if (!placed.length) return caveat || `Saves to ${file}`;
  return caveat ? `${caveat} In ${file}: ${placed.join(", ")}` : `Saved to ${file}`;
}

function render(fitted = false) {
  const { state } = store;
  document.body.dataset.step = stepName;
  document.body.ariaBusy = store.busy;
  for (const tab of $$("nav button")) tab.ariaCurrent = tab.dataset.step === stepName;
  for (const part of $$("[data-steps]")) part.hidden = !part.dataset.steps.includes(stepName);
  showTrouble(sentence(store.trouble || store.saveFault));
  $("main").inert = $("aside").inert = Boolean(store.trouble);
  $("#undo").disabled = !store.canUndo;
  $("#save").disabled = !state.unsaved && !store.busy;
  $("#saved").textContent = $("#saved").title = savingStatus(state);
  $("#saved").className = state.caveat ? "advice" : "";
  $("#notice").textContent = state.notice;
  $("#prompt").textContent = step().prompt();
  $("#camera-name").textContent = desk.camera.name;
  $("#map-name").textContent = state.clicks.map_name;

  showScale(store);
  showCameras(desk, (index) => go(stepName, index));
  showPoints(desk, steps.points, { select: selectRow, remove });
  showAreas(desk, steps.ignore, { select: selectRow, remove });
  panes.picture.show(`picture/${desk.cameraIndex}`, desk.clicks.size);
  panes.map.show("map", state.map_size);
  // A click that aimed at the overlay would only confirm the fit that it came from.
  panes.map.overlay.style.opacity = step().awaited === "map" ? 0 : $("#opacity").value;
  for (const [side, pane] of Object.entries(panes)) {
    $(`#${side}`).classList.toggle("awaited", step().awaited === side);
    pane.draw(step().scene(side));
  }
  if (fitted) refreshOverlay();
}

for (const tab of $$("nav button")) tab.onclick = () => go(tab.dataset.step);
$("#next").onclick = () => go("points");
$("#undo").onclick = undo;
$("#save").onclick = () => store.save();
$("#all").onchange = refreshOverlay;
$("#opacity").oninput = () => render();
for (const input of $$("aside input")) {
  input.oninput = () => {
    store.clicks.scale.by = $("[name=by]:checked").value;
    for (const [field, holder, key] of scaleFields(store.clicks.scale)) holder[key] = field.value;
    store.commit();
  };
}

onkeydown = (event) => {
  const key = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + event.key;
  if (store.trouble || (event.target.matches("input") && !key.startsWith("Ctrl+"))) return;
  if (key === "Ctrl+s") store.save();
  else if (key === "Ctrl+z") undo();
  else if (key in ARROWS && desk.selected) nudge(ARROWS[key]);
  else if (["Delete", "Backspace"].includes(key) && desk.selected) remove(desk.selected.id);
  else if (key === "Escape" || (key === "Enter" && stepName === "ignore" && event.target === document.body)) {
    step().cancel?.();
    desk.selected = null;
    store.commit();
  } else return;
  event.preventDefault();
};
onbeforeunload = (event) => {
  if (store.busy && !store.trouble) event.preventDefault();
};

render(true);
