// Unpacks a piece of the data when it is first needed, and keeps the newest few.

const KEPT_PIECES = 120;
const pieces = new Map();
const parsed = new Promise(done => document.addEventListener("DOMContentLoaded", done));

async function unpack(name) {
  // A piece is whole once the browser has read what follows it.
  if (!byId(`data-${name}`)?.nextSibling) await parsed;
  const text = atob(byId(`data-${name}`).textContent), bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function piece(name, prepare = content => content) {
  const held = pieces.get(name) ?? unpack(name).then(prepare);
  pieces.delete(name);
  pieces.set(name, held);
  if (pieces.size > KEPT_PIECES) pieces.delete(pieces.keys().next().value);
  return held;
}

function imageOf(url) {
  return url && new Promise(done => {
    const image = el("img", { load: () => done(image), src: url });
  });
}

// The place of the last of the rising `values` that is at most `value`. -1 if there is none.
function placeOf(values, value) {
  let low = -1, high = values.length - 1;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (values[middle] <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

const rowsOf = (flat, width) =>
  Array.from({ length: flat.length / width }, (_, row) => flat.slice(row * width, (row + 1) * width));

// The lists of the `spanMs` up to `t`, the newest first.
async function listsUpTo(run, t, spanMs) {
  const lists = [];
  for (let tick = placeOf(run.ticks, t); tick >= 0 && run.ticks[tick] >= t - spanMs; tick--) {
    const part = await piece(`ticks-${Math.floor(tick / run.ticksPerPiece)}`), row = tick % run.ticksPerPiece;
    lists.push({
      age: t - run.ticks[tick],
      vehicles: rowsOf(part.vehicles[row], 6).map(([id, x, y, heading, length, width]) =>
        ({ id, x: x / 10, y: y / 10, heading: heading / 100, length: length / 10, width: width / 10 })),
      boxes: rowsOf(part.boxes[row], 6),
    });
  }
  return lists;
}
