// The table of vehicles, which can be searched and sorted.

const ROWS_PER_PAGE = 12;
const VEHICLE_COLUMNS = [
  ["Vehicle", vehicle => vehicle.id, vehicle => [dot(vehicle.colour), `${vehicle.name} `, el("span", { class: "soft" }, vehicle.label)]],
  ["From", vehicle => vehicle.start, vehicle => clock(vehicle.start, false)],
  ["For", vehicle => vehicle.start - vehicle.end, vehicle => unit((vehicle.end - vehicle.start) / 1000, 1, "s")],
  ["Cameras", vehicle => -vehicle.cameras, vehicle => vehicle.cameras],
  ["Weakest merge", vehicle => vehicle.weakest ?? 2, vehicle => (vehicle.weakest === null ? "–" : percent(vehicle.weakest))],
];

class VehicleTable {
  constructor(run, onClick) {
    Object.assign(this, { run, onClick, column: 0, order: 1, page: 0 });
    byId("search").oninput = () => this.show(0);
    byId("previous").onclick = () => this.show(this.page - 1);
    byId("next").onclick = () => this.show(this.page + 1);
    this.show(0);
  }

  get rows() {
    const wanted = byId("search").value.trim().toLowerCase(), key = VEHICLE_COLUMNS[this.column][1];
    return this.run.vehicles.filter(({ id, name, label }) => [id, name, name.replace("..", "")].some(text => String(text).startsWith(wanted)) || label.startsWith(wanted))
      .sort((a, b) => this.order * (key(a) - key(b)));
  }

  mark(id) {
    const row = this.rows.findIndex(vehicle => vehicle.id === id);
    this.chosen = id;
    this.show(row < 0 ? this.page : Math.floor(row / ROWS_PER_PAGE));
  }

  show(page) {
    const all = this.rows, first = page * ROWS_PER_PAGE, shown = all.slice(first, first + ROWS_PER_PAGE);
    const heads = VEHICLE_COLUMNS.map(([name], column) => el("button", {
      click: () => {
        Object.assign(this, { column, order: column === this.column ? -this.order : 1 });
        this.show(0);
      },
    }, name, column === this.column && " •"));
    const cells = shown.map(vehicle => VEHICLE_COLUMNS.map(column => column[2](vehicle)));
    byId("vehicle-table").replaceChildren(table(heads, cells, row => ({
      class: shown[row].id === this.chosen ? "chosen" : "",
      tabindex: 0,
      click: () => this.onClick(shown[row]),
      keydown: event => event.key === "Enter" && this.onClick(shown[row]),
    })));
    byId("vehicle-range").textContent = all.length ? `${first + 1}–${first + shown.length} of ${whole(all.length)}` : "None";
    byId("previous").disabled = page === 0;
    byId("next").disabled = first + ROWS_PER_PAGE >= all.length;
    this.page = page;
  }
}
