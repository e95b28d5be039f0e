// The clicks, their undo history, and the exchange that keeps them on disk after each change.

const RETRY_MS = 2000;
const UNREACHABLE =
  "reid calibrate doesn't answer. Your clicks up to then are kept: " +
  "run it again, and open the address that it prints.";

export async function request(route, body) {
  const response = await fetch(route, body && { method: "POST", body: JSON.stringify(body) }).catch(
    () => Promise.reject(new Error(UNREACHABLE)),
  );
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export class Store {
  /** Why the clicks aren't being kept. No more are taken until they are. */
  trouble = "";
  saveFault = "";
  #history = [];
  #committed;
  #dirty = false;
  #saveWanted = false;
  #running = false;

  /** `state` is the server's newest answer. `clicks` may be ahead of it. */
  constructor(state, changed) {
    this.state = state;
    this.changed = changed;
    this.#adopt();
  }

  get busy() {
    return this.#dirty || this.#running;
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  /** Call it after changing `clicks`. */
  commit() {
    const now = JSON.stringify(this.clicks);
    if (now === this.#committed) return this.changed();
    this.#history.push(this.#committed);
    this.#send(now);
  }

  undo() {
    if (!this.canUndo) return;
    const before = this.#history.pop();
    this.clicks = JSON.parse(before);
    this.#send(before);
  }

  save() {
    this.#saveWanted = true;
    this.#run();
  }

  #adopt() {
    this.clicks = structuredClone(this.state.clicks);
    this.#committed = JSON.stringify(this.clicks);
    this.#history = [];
  }

  #send(clicks) {
    this.#committed = clicks;
    this.#dirty = true;
    this.#run();
  }

  async #run() {
    const idle = !this.#running;
    this.#running = true;
    this.changed();
    if (!idle) return;
    while (this.#dirty || this.#saveWanted) {
      await (this.#dirty ? this.#keep() : this.#write());
      this.#running = this.#dirty || this.#saveWanted;
      this.changed(true);
    }
  }

  async #keep() {
    this.#dirty = false;
    try {
      const clicks = { ...JSON.parse(this.#committed), revision: this.state.clicks.revision };
      this.state = await (await request("clicks", clicks)).json();
      this.trouble = "";
    } catch (error) {
      this.#dirty = true;
      this.trouble = error.message;
      this.changed();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  async #write() {
    this.#saveWanted = false;
    try {
      this.state = await (await request("save", { revision: this.state.clicks.revision })).json();
      this.saveFault = "";
      if (!this.#dirty) this.#adopt();
    } catch (error) {
      this.saveFault = `Not saved: ${error.message}`;
    }
  }
}
