// Saving conversations to a file.

import { queryString, send } from "./api.js";
import { el, toast } from "./dom.js";

/** @param {Fields} selection @param {"archive" | "markdown"} format */
export async function saveExport(selection, format, name = "chatmem") {
  toast("Exporting…");
  const blob = await (await send(`/v1/export${queryString({ ...selection, format })}`)).blob();
  if (!blob.size) return toast("Nothing matches, so nothing was exported.");
  const href = URL.createObjectURL(blob);
  const download = `${name.slice(0, 80)}.${format === "markdown" ? "md" : "jsonl"}`;
  el("a", { href, download }).click();
  toast(`Exported ${download}.`);
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
