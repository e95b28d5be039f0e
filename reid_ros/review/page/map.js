// The bird's-eye view.

class MapView {
  constructor(run, player) {
    this.run = run;
    this.canvas = byId("map").querySelector("canvas");
    this.caption = byId("map").querySelector("span");
    this.ground = imageOf(run.map.url);
    this.centre = [...run.map.centre];
    this.zoom = 1;
    this.targets = [];
    let dragged = 0;
    filled(this.canvas, {
      pointerdown: () => { dragged = 0; },
      pointermove: event => {
        if (!event.buttons) return;
        dragged += Math.hypot(event.movementX, event.movementY);
        this.centre = [this.centre[0] - event.movementX / this.scale, this.centre[1] + event.movementY / this.scale];
        player.draw();
      },
      click: event => dragged < 5 && player.choose(clicked(this.targets, event)),
      wheel: event => {
        if (!event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        this.zoom = Math.min(Math.max(this.zoom * 1.002 ** -event.deltaY, 0.3), 40);
        player.draw();
      },
    }, []);
  }

  get scale() {
    const [width, height] = this.run.map.size;
    return this.zoom * Math.min(this.canvas.clientWidth / width, this.canvas.clientHeight / height);
  }

  // Returns the function that draws, so that all views can change together.
  async prepare(t, lists, chosen) {
    const ground = await this.ground;
    return () => {
      const { run, canvas, scale } = this, pen = penOf(canvas);
      const [width, height] = [canvas.clientWidth, canvas.clientHeight];
      const at = (x, y) => [width / 2 + (x - this.centre[0]) * scale, height / 2 - (y - this.centre[1]) * scale];
      const { centre: [x, y], side } = run.map;
      if (ground) pen.drawImage(ground, ...at(x - side / 2, y + side / 2), side * scale, side * scale);
      else this.drawGrid(pen, at);

      const now = lists[0]?.age <= run.staleMs ? lists[0] : { vehicles: [], boxes: [] };
      const places = run.cameras.map(({ route }) =>
        route.length && at(...route[Math.max(placeOf(route.map(stop => stop[0]), t), 0)].slice(1)));
      places.forEach((place, number) => place && this.drawCamera(pen, run.cameras[number].name, ...place));
      const trails = Map.groupBy(lists.flatMap(list => list.vehicles), vehicle => vehicle.id);
      this.targets = now.vehicles.map(({ id, x, y, length }) =>
        ({ id, x: at(x, y)[0], y: at(x, y)[1], reach: length * scale / 2 }));
      for (const vehicle of now.vehicles) {
        const colour = run.colourOf(vehicle.id), here = at(vehicle.x, vehicle.y);
        pen.globalAlpha = 0.7;
        stroke(pen, trails.get(vehicle.id).map(past => at(past.x, past.y)), colour, 2);
        pen.setLineDash([3, 5]);
        for (const [id, camera] of now.boxes) {
          if (id === vehicle.id && id === chosen && places[camera]) stroke(pen, [places[camera], here], "#fff", 1.2);
        }
        pen.setLineDash([]);
        pen.globalAlpha = 1;
        this.drawBody(pen, vehicle, here, colour, vehicle.id === chosen);
      }
      for (const { id, x, y } of this.targets) tag(pen, run.nameOf(id), x + 6, y - 7, run.colourOf(id));

      const metres = roundStep(50 / scale);
      stroke(pen, [[12, height - 12], [12 + metres * scale, height - 12]], "#fff", 2);
      tag(pen, `${metres} m`, 10, height - 16, "#0b0f16b0");
      tag(pen, "N ↑", width - 32, 22, "#0b0f16b0");
      this.caption.textContent = counted(now.vehicles.length, "vehicle");
    };
  }

  drawGrid(pen, at) {
    const step = roundStep(50 / this.scale), reach = 30 * step;
    const [x, y] = this.centre.map(value => Math.round(value / step) * step);
    for (let offset = -reach; offset <= reach; offset += step) {
      stroke(pen, [at(x + offset, y - reach), at(x + offset, y + reach)], "#232c3b", 1);
      stroke(pen, [at(x - reach, y + offset), at(x + reach, y + offset)], "#232c3b", 1);
    }
  }

  drawBody(pen, vehicle, here, colour, chosen) {
    const ahead = Math.max(vehicle.length * this.scale, 7) / 2, side = Math.max(vehicle.width * this.scale, 4) / 2;
    const nose = ahead - side * 0.7;
    pen.save();
    pen.translate(...here);
    pen.rotate(-vehicle.heading);
    const outline = [[-ahead, -side], [nose, -side], [ahead, 0], [nose, side], [-ahead, side], [-ahead, -side]];
    stroke(pen, outline, chosen ? "#fff" : "#0b0f16", chosen ? 5 : 2);
    pen.fillStyle = colour;
    pen.fill();
    pen.restore();
  }

  drawCamera(pen, name, x, y) {
    pen.beginPath();
    pen.arc(x, y, 3.5, 0, 2 * Math.PI);
    pen.strokeStyle = "#fff";
    pen.lineWidth = 2;
    pen.stroke();
    tag(pen, name, x - pen.measureText(name).width / 2 - 3, y + 20, "#0b0f1690");
  }
}
