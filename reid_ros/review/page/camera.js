// One camera's view. A picture is only ever shown with its own boxes.

const PICTURE_HELD_MS = 1000;

class CameraView {
  constructor(run, number, player) {
    this.run = run;
    this.number = number;
    this.camera = run.cameras[number];
    this.road = imageOf(this.camera.road);
    this.targets = [];
    this.canvas = el("canvas", { click: event => player.choose(clicked(this.targets, event)) });
    this.caption = el("span");
    const name = el("b", {}, this.camera.name);
    byId("cameras").append(el("figure", {}, this.canvas, el("figcaption", {}, name, this.caption)));
    const rateHz = run.summary.cameras[this.camera.name]?.rate_hz;
    this.staleMs = Math.max(rateHz ? 1500 / rateHz : 0, run.staleMs);
  }

  async content(t, lists) {
    const { film } = this.camera, place = placeOf(film, t);
    if (place >= 0 && t - film[place] <= PICTURE_HELD_MS) {
      return piece(`film-${this.number}-${place}`, async picture => ({ ...picture, image: await imageOf(picture.url) }));
    }
    const own = list => list.boxes.filter(box => box[1] === this.number).map(([id, , ...box]) => [id, ...box]);
    const boxes = lists.filter(list => list.age <= this.staleMs).map(own).find(found => found.length) ?? [];
    return { boxes, image: await this.road };
  }

  async prepare(t, lists, chosen) {
    const { url, image, boxes } = await this.content(t, lists);
    return () => {
      const { canvas, camera } = this, pen = penOf(canvas);
      const scale = Math.min(canvas.clientWidth / camera.width, canvas.clientHeight / camera.height);
      const left = (canvas.clientWidth - camera.width * scale) / 2, top = (canvas.clientHeight - camera.height * scale) / 2;
      pen.globalAlpha = url ? 1 : 0.6;
      if (image) pen.drawImage(image, left, top, camera.width * scale, camera.height * scale);
      this.targets = boxes.map(([id, ...box]) => {
        const colour = this.run.colourOf(id);
        const [x, y, width, height] = box.map((value, place) => value * scale + ([left, top][place] ?? 0));
        pen.globalAlpha = url ? 0 : 0.3;
        pen.fillStyle = colour;
        pen.fillRect(x, y, width, height);
        pen.globalAlpha = 1;
        const outline = [[x, y], [x + width, y], [x + width, y + height], [x, y + height], [x, y]];
        if (id === chosen) stroke(pen, outline, "#fff", 5.5);
        stroke(pen, outline, colour, id === chosen ? 2.5 : 1.5);
        tag(pen, this.run.nameOf(id), x - 0.75, Math.max(y, 13), colour);
        return { id, x: x + width / 2, y: y + height / 2, reach: Math.hypot(width, height) / 2 };
      });
      this.caption.textContent = counted(boxes.length, "box") + (!url && image ? ", on the empty road" : "");
    };
  }
}
