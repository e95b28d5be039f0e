// An image that can be zoomed and panned, with marks on it. Whole coordinates are pixels' centres.

import { html, svg } from "./dom.js";

const DRAG_PX = 4;
const MAX_ZOOM = 24;
const CROSS = "M-13 0h8M5 0h8M0-13v8M0 5v8";

export class Pane {
  #zoom = 1;
  #offset = [0, 0];
  #size = [1, 1];
  #fitted = true;
  #scene = { marks: [], shapes: [] };
  #marks = new WeakMap();
  #window = null;

  /**
   * `on` has click(pixel, beside), select(mark), drag(mark, pixel), drop(), remove(mark) and
   * moved(). A click `beside` the image gives the nearest pixel of its edge.
   */
  constructor(figure, on) {
    this.on = on;
    this.image = html("img", { alt: "" });
    this.overlay = html("img", { alt: "", class: "overlay", hidden: "" });
    this.drawing = svg("svg");
    const button = (text, title, onclick) => html("button", { title, onclick }, text);
    const middle = () => this.#extent().map((side) => side / 2);
    const buttons = html(
      "div",
      { class: "zoom" },
      button("+", "Zoom in", () => this.#zoomAt(middle(), 1.6)),
      button("−", "Zoom out", () => this.#zoomAt(middle(), 1 / 1.6)),
      button("Fit", "Show all of it", () => this.#fit()),
    );
    this.stage = html("div", { class: "stage" }, this.image, this.overlay, this.drawing, buttons);
    figure.append(this.stage);
    this.drawing.onpointerdown = (event) => this.#press(event);
    this.drawing.oncontextmenu = (event) => event.preventDefault();
    this.drawing.onwheel = (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      this.#zoomAt(this.#pointer(event), Math.exp(-pixels / 400));
    };
    new ResizeObserver(() => (this.#fitted ? this.#fit() : this.#moved())).observe(this.stage);
  }

  show(source, size) {
    if (this.image.getAttribute("src") === source) return;
    this.image.src = source;
    this.#size = size;
    this.#fit();
  }

  /** Marks have `at`, `kind` and `label`. Shapes have `corners` and `kind`. */
  draw(scene) {
    this.#scene = scene;
    this.#render();
  }

  /** The corners of the part of the image that is in sight, and its size on the screen. */
  visible() {
    const window = [[0, 0], this.#extent()].map((corner) => this.clamped(this.#pixel(corner)));
    const size = [0, 1].map((axis) => Math.ceil((window[1][axis] - window[0][axis]) * this.#zoom));
    return { window, size };
  }

  /** Puts a picture over the `window` of the image. */
  async lay(blob, window) {
    const next = html("img", { alt: "", class: "overlay", src: URL.createObjectURL(blob) });
    await next.decode();
    URL.revokeObjectURL(next.src);
    next.style.opacity = this.overlay.style.opacity;
    this.overlay.replaceWith(next);
    this.overlay = next;
    this.#window = window;
    this.#render();
  }

  /** Pans to a pixel that is out of sight. */
  reveal(pixel) {
    const [spot, extent] = [this.#screen(pixel), this.#extent()];
    if (spot.every((value, axis) => value > 0 && value < extent[axis])) return;
    this.#offset = this.#offset.map((value, axis) => value + extent[axis] / 2 - spot[axis]);
    this.#moved();
  }

  clamped(pixel) {
    return pixel.map((value, axis) => Math.min(Math.max(value, -0.5), this.#size[axis] - 0.5));
  }

  #extent() {
    return [this.stage.clientWidth, this.stage.clientHeight];
  }

  #pointer(event) {
    const box = this.stage.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  }

  #pixel(spot) {
    return spot.map((value, axis) => (value - this.#offset[axis]) / this.#zoom - 0.5);
  }

  #screen(pixel) {
    return pixel.map((value, axis) => (value + 0.5) * this.#zoom + this.#offset[axis]);
  }

  #fittingZoom() {
    return Math.min(...this.#extent().map((side, axis) => side / this.#size[axis])) || 1;
  }

  #fit() {
    this.#zoom = this.#fittingZoom();
    this.#offset = this.#extent().map((side, axis) => (side - this.#size[axis] * this.#zoom) / 2);
    this.#fitted = true;
    this.#moved();
  }

  #zoomAt(spot, factor) {
    const zoom = Math.max(Math.min(this.#zoom * factor, MAX_ZOOM), this.#fittingZoom() / 2);
    this.#offset = spot.map((at, axis) => at - ((at - this.#offset[axis]) * zoom) / this.#zoom);
    this.#zoom = zoom;
    this.#fitted = false;
    this.#moved();
  }

  #moved() {
    this.#render();
    this.on.moved?.();
  }

  #press(event) {
    const mark = event.button === 1 ? null : this.#marks.get(event.target.closest(".mark"));
    if (event.button === 2) return mark?.id && this.on.remove(mark);
    const [start, offset] = [this.#pointer(event), this.#offset];
    const held = mark?.id && this.#screen(mark.at);
    let dragged = false;
    this.drawing.setPointerCapture(event.pointerId);
    this.drawing.onpointermove = (move) => {
      const shift = this.#pointer(move).map((value, axis) => value - start[axis]);
      const shifted = (spot) => spot.map((value, axis) => value + shift[axis]);
      dragged ||= Math.hypot(...shift) > DRAG_PX;
      if (!dragged) return;
      if (held) return this.on.drag(mark, this.clamped(this.#pixel(shifted(held))));
      this.#offset = shifted(offset);
      this.#fitted = false;
      this.#moved();
    };
    this.drawing.onpointerup = this.drawing.onpointercancel = (end) => {
      this.drawing.onpointermove = this.drawing.onpointerup = this.drawing.onpointercancel = null;
      if (dragged) return held && this.on.drop();
      if (end.type !== "pointerup" || event.button !== 0) return;
      if (held) return this.on.select(mark);
      const pixel = mark ? [...mark.at] : this.#pixel(start);
      const inside = this.clamped(pixel);
      this.on.click(inside, inside.some((value, axis) => value !== pixel[axis]));
    };
  }

  #render() {
    const place = (image, corner, scales) => {
      image.style.transform = `matrix(${scales[0]},0,0,${scales[1]},${this.#screen(corner)})`;
    };
    place(this.image, [-0.5, -0.5], [this.#zoom, this.#zoom]);
    if (this.#window) {
      const [from, to] = this.#window;
      const sides = [this.overlay.naturalWidth, this.overlay.naturalHeight];
      place(this.overlay, from, sides.map((side, i) => ((to[i] - from[i]) * this.#zoom) / side));
    }
    const shapes = this.#scene.shapes.map(({ corners, kind }) =>
      svg(kind === "area" ? "polygon" : "polyline", {
        class: `shape ${kind}`,
        points: corners.map((corner) => this.#screen(corner)).join(" "),
      }),
    );
    this.drawing.replaceChildren(...shapes, ...this.#scene.marks.map((mark) => this.#drawn(mark)));
  }

  #drawn(mark) {
    const outline = (attributes) => [
      svg("circle", { r: mark.cross ? 8 : 5, ...attributes }),
      ...(mark.cross ? [svg("path", { d: CROSS, ...attributes })] : []),
    ];
    const group = svg(
      "g",
      { class: `mark ${mark.kind}`, transform: `translate(${this.#screen(mark.at)})` },
      ...outline({ class: "halo" }),
      ...outline({}),
      svg("text", { x: 10, y: -9 }, mark.label ?? ""),
    );
    this.#marks.set(group, mark);
    return group;
  }
}
