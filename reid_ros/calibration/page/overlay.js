// Keeps the warped pictures over the part of the map that is in sight.

import { request } from "./store.js";

const SETTLE_MS = 80;
const MAX_SIDE = 2048;

/** Returns the function to call when the view or a fit has changed. `cameras()` names them. */
export function overlayRefresher(pane, cameras) {
  let timer;
  let newest = 0;

  async function refresh(turn) {
    const { window, size } = pane.visible();
    if (!cameras().length || Math.min(...size) < 1) return void (pane.overlay.hidden = true);
    const asked = { cameras: cameras(), window, size: size.map((side) => Math.min(side, MAX_SIDE)) };
    // The store tells the user if the server has gone.
    const blob = await request("overlay", asked).then((reply) => reply.blob(), () => null);
    if (blob && turn === newest) await pane.lay(blob, window);
  }

  return () => {
    clearTimeout(timer);
    timer = setTimeout(refresh, SETTLE_MS, ++newest);
  };
}
