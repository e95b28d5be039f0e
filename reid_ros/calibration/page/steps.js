// The three steps. Each says what its clicks do, what it draws, and what it asks for next.
// `side` is "picture" or "map". A mark's id is [index] or [area, corner].

/** What the steps share: the store, and the camera and mark that are chosen. */
export class Desk {
  cameraIndex = 0;
  selected = null;

  constructor(store) {
    this.store = store;
  }

  get camera() {
    return this.store.state.cameras[this.cameraIndex];
  }

  get clicks() {
    return this.store.clicks.cameras[this.camera.name];
  }

  isSelected(...id) {
    return id.every((value, index) => this.selected?.id[index] === value);
  }

  mark(id, at, looks) {
    return { ...looks, id, at, kind: `${looks.kind ?? ""} ${this.isSelected(...id) ? "selected" : ""}` };
  }
}

export class ScaleStep {
  constructor(desk) {
    this.desk = desk;
  }

  get marks() {
    return this.desk.store.clicks.scale.marks;
  }

  /** The first mark that is missing, or -1. */
  get #open() {
    return [0, 1].findIndex((index) => !this.marks[index]);
  }

  click(side, pixel) {
    const index = this.#open;
    if (index < 0) return;
    this.marks[index] = pixel;
    return [index];
  }

  pixel(side, [index]) {
    return this.marks[index];
  }

  remove([index]) {
    this.marks[index] = null;
  }

  scene() {
    const marks = this.marks.flatMap((at, index) =>
      at ? [this.desk.mark([index], at, { label: "AB"[index], cross: true, kind: "advice" })] : [],
    );
    return { marks, shapes: [{ corners: marks.map((mark) => mark.at), kind: "ruler" }] };
  }

  prompt() {
    if (this.#open === 0) {
      return "Click mark A: a spot on the map whose distance to another, or whose coordinates, you know.";
    }
    if (this.#open === 1) return "Click mark B, far from A.";
    return this.desk.store.state.scale.fault
      ? "Type what you know of the marks, on the left."
      : "The map has its scale. Go on to match points.";
  }
}

export class PointsStep {
  constructor(desk) {
    this.desk = desk;
  }

  get pairs() {
    return this.desk.clicks.pairs;
  }

  get #open() {
    return this.pairs.findIndex((pair) => !pair.picture || !pair.map);
  }

  /** The side on which the newest pair still lacks its half. */
  get awaited() {
    return this.#open < 0 ? null : this.pairs[this.#open].picture ? "map" : "picture";
  }

  click(side, pixel) {
    if (this.#open < 0 && this.pairs.length < this.desk.store.state.max_points) {
      this.pairs.push({ picture: null, map: null });
    }
    const index = this.#open;
    if (index < 0) return;
    this.pairs[index][side] = pixel;
    return [index];
  }

  pixel(side, [index]) {
    return this.pairs[index]?.[side];
  }

  remove([index]) {
    this.pairs.splice(index, 1);
  }

  cancel() {
    if (this.awaited) this.remove([this.#open]);
  }

  tone(index) {
    const { culprit, fault } = this.desk.camera;
    if (index === culprit) return fault ? "fault" : "advice";
    return index === this.#open ? "advice" : "";
  }

  scene(side) {
    const scene = { marks: side === "map" ? this.#landmarks() : [], shapes: [] };
    this.pairs.forEach((pair, index) => {
      if (!pair[side]) return;
      const looks = { label: `${index + 1}`, cross: true, kind: `point ${this.tone(index)}` };
      scene.marks.push(this.desk.mark([index], pair[side], looks));
      const landing = this.desk.camera.residuals?.[index]?.[side];
      if (landing) scene.shapes.push({ corners: [pair[side], landing], kind: "residual" });
    });
    return scene;
  }

  /** The cameras' places, and the other cameras' points, which a click takes over exactly. */
  #landmarks() {
    const { state, clicks } = this.desk.store;
    const shared = Object.values(clicks.cameras)
      .filter((camera) => camera !== this.desk.clicks)
      .flatMap((camera) => camera.pairs.filter((pair) => pair.map))
      .map((pair) => ({ at: pair.map, kind: "shared" }));
    const cameras = state.cameras
      .filter((camera) => camera.position)
      .map((camera) => ({ at: camera.position, kind: "camera", label: camera.name }));
    return [...shared, ...cameras];
  }

  prompt() {
    if (this.awaited === "map") return `Now click point ${this.#open + 1} on the map.`;
    if (this.awaited) return `Now click point ${this.#open + 1} in the camera's picture.`;
    if (this.pairs.length < 8) {
      return "Click a spot on the road that both show, such as a marking's corner. Take eight, near and far.";
    }
    return "The overlay should lie on the map's markings. Pink lines show each point's residual.";
  }
}

export class IgnoreStep {
  constructor(desk) {
    this.desk = desk;
  }

  get areas() {
    return this.desk.clicks.ignore ?? this.desk.camera.ignore;
  }

  /** Until they are edited, the areas are those of the cameras file. */
  get #edited() {
    return (this.desk.clicks.ignore ??= structuredClone(this.desk.camera.ignore));
  }

  get #draft() {
    const last = this.areas.at(-1);
    return last && (this.desk.clicks.drawing || last.length < 3) ? last : null;
  }

  click(side, pixel) {
    const areas = this.#edited;
    if (!this.#draft) areas.push([]);
    this.desk.clicks.drawing = true;
    return [areas.length - 1, areas.at(-1).push(pixel) - 1];
  }

  pick([area]) {
    if (this.areas[area] === this.#draft && this.#draft.length > 2) this.cancel();
  }

  pixel(side, [area, corner]) {
    return this.#edited[area]?.[corner];
  }

  remove([area, corner]) {
    const areas = this.#edited;
    const fewest = areas[area] === this.#draft ? 1 : 3;
    if (corner !== undefined && areas[area].length > fewest) return areas[area].splice(corner, 1);
    if (area === areas.length - 1) this.desk.clicks.drawing = false;
    areas.splice(area, 1);
  }

  cancel() {
    if (this.#draft?.length < 3) this.#edited.pop();
    this.desk.clicks.drawing = false;
  }

  scene() {
    return {
      marks: this.areas.flatMap((corners, area) =>
        corners.map((at, corner) =>
          this.desk.mark([area, corner], at, {
            kind: corners === this.#draft ? "advice" : "fault",
            label: corner ? "" : `${area + 1}`,
          }),
        ),
      ),
      shapes: this.areas.map((corners) => ({
        corners,
        kind: corners === this.#draft ? "draft" : "area",
      })),
    };
  }

  prompt() {
    return this.#draft
      ? "Click the next corner. To close the area, click its first corner or press Enter."
      : "Click the corners of an area in which nothing is to be reported. This step is optional.";
  }
}
