// The totals in the corner. Asking for them also keeps the daemon up while the page is in view.

import { get, isSignedIn } from "./api.js";
import { el, fill, part } from "./dom.js";
import { count } from "./format.js";

export async function refreshTotals() {
  if (document.hidden || !isSignedIn()) return;
  try {
    /** @type {Status} */
    const status = await get("/v1/status");
    const lines = [count(status.conversations, "conversation"), count(status.messages, "message")];
    fill(part("#totals"), ...lines.map((line) => el("span", {}, line)));
  } catch {
    fill(part("#totals"), "Not connected");
  }
}

export function keepTotalsFresh() {
  setInterval(refreshTotals, 60_000);
  document.addEventListener("visibilitychange", refreshTotals);
}
