// Plays the cameras and the bird's-eye view together.

const TRAIL_MS = 3000;

class Player {
  constructor(run, onChoice) {
    this.run = run;
    this.onChoice = onChoice;
    this.views = run.cameras.map((_, number) => new CameraView(run, number, this));
    if (run.map) this.views.push(new MapView(run, this));
    else byId("map").hidden = true;
    byId("cameras").style.setProperty("--columns", Math.min(Math.ceil(Math.sqrt(run.cameras.length)), 4) + (!run.map && run.cameras.length < 2));
    this.drawTrack();

    byId("time").max = run.duration;
    byId("time").oninput = event => this.seek(+event.target.value);
    byId("play").onclick = () => this.play(!this.playing);
    byId("back").onclick = () => this.step(-1);
    byId("forward").onclick = () => this.step(1);
    addEventListener("resize", () => this.draw());
    addEventListener("keydown", event => {
      const action = { " ": () => this.play(!this.playing), ArrowLeft: () => this.step(-1), ArrowRight: () => this.step(1) }[event.key];
      const taken = event.target.matches(`select, summary, [type=search]${event.key === " " ? ", button" : ""}`);
      if (!action || taken || event.altKey || event.metaKey) return;
      event.preventDefault();
      action();
    });
  }

  drawTrack() {
    const { traffic, cameras, duration } = this.run;
    const x = share => 1000 * share, y = value => 34 - 28 * value / Math.max(...traffic.boxes, 1);
    const film = cameras[0]?.film ?? [], sparse = film.length > 0 && duration / film.length > 2 * PICTURE_HELD_MS;
    this.span = svg("rect", { y: 0, height: 4, width: 0 });
    byId("track").append(svg("svg", { viewBox: "0 0 1000 34", preserveAspectRatio: "none" },
      area(traffic.boxes, x, y, "#2b3850"), area(traffic.vehicles, x, y, "#3d6fc4"), this.span));
    if (sparse) {
      byId("player-hint").append(` To keep this file small, it has one picture every ${whole(duration / film.length / 1000)} s. Between them, the boxes move on the empty road.`);
    }
  }

  seek(t) {
    this.t = Math.min(Math.max(t, 0), this.run.duration);
    byId("time").value = this.t;
    byId("clock").value = `${clock(this.t)} / ${clock(this.run.duration)}`;
    this.draw();
  }

  step(by) {
    const { ticks } = this.run;
    this.play(false);
    this.seek(ticks[placeOf(ticks, this.t) + by] ?? this.t + by * this.run.tickMs);
  }

  play(playing) {
    cancelAnimationFrame(this.frame);
    this.playing = playing;
    byId("play").textContent = playing ? "Pause" : "Play";
    if (!playing) return;
    if (this.t >= this.run.duration) this.seek(0);
    let before;
    const advance = now => {
      this.seek(this.t + (now - (before ?? now)) * byId("speed").value);
      before = now;
      if (this.t < this.run.duration) this.frame = requestAnimationFrame(advance);
      else this.play(false);
    };
    this.frame = requestAnimationFrame(advance);
  }

  // With a time, it goes there and comes into view.
  choose(id, t) {
    if (id !== undefined) {
      const { start, end, colour } = this.run.vehicleOf.get(id), x = time => 1000 * time / this.run.duration;
      filled(this.span, { x: x(start), width: Math.max(x(end - start), 2), fill: colour }, []);
      this.chosen = id;
      this.onChoice(id);
    }
    if (t !== undefined) {
      this.play(false);
      byId("player").scrollIntoView({ behavior: "smooth", block: "nearest" });
    }
    this.seek(t ?? this.t);
  }

  // What is asked for during a drawing is drawn once, after it.
  async draw() {
    this.outdated = true;
    if (this.drawing) return;
    this.drawing = true;
    while (this.outdated) {
      this.outdated = false;
      const { t, chosen } = this, lists = await listsUpTo(this.run, t, Math.max(TRAIL_MS, this.run.staleMs));
      for (const paint of await Promise.all(this.views.map(view => view.prepare(t, lists, chosen)))) paint();
      byId("player").dataset.shown = Math.round(t);
    }
    this.drawing = false;
  }
}
