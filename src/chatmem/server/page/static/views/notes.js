// The notes that were written, how much of each conversation they cite, and what is due.

import { get } from "../api.js";
import { copyButton, el, empty } from "../dom.js";
import { count, coverage, day, facts, titleOf } from "../format.js";
import { link } from "../places.js";

/** @param {Note} note */
const written = (note) =>
  el("section", { class: "card" },
    el("div", { class: "spread" },
      el("a", { href: link(`c/${note.conversation_id}`), "data-item": true }, el("strong", {}, titleOf(note))),
      note.coverage !== undefined && coverage(note.coverage)),
    facts(note.session_type, `version ${note.version}`, note.written_at && day(note.written_at)),
    note.location.startsWith("https://")
      ? el("a", { href: note.location, target: "_blank", rel: "noopener noreferrer" }, "Open in Notion")
      : el("div", { class: "spread" }, el("code", {}, note.location), copyButton("Copy path", note.location, "quiet")));

/** @param {Due} due */
const waiting = (due) =>
  el("a", { class: "row", href: link(`c/${due.conversation_id}`), "data-item": true },
    el("strong", {}, titleOf(due)),
    facts(`${count(due.messages_since_last_synth, "message")} without notes`, day(due.updated_at)));

/** @type {View} */
export async function notes(_, left) {
  /** @type {{folder: string, notes: Note[], due: Due[]}} */
  const overview = await get("/v1/notes", { limit: "500" }, left);
  const how = "Ask a connected assistant to “make notes of this conversation with chatmem”.";
  return {
    title: "Notes",
    content: [
      el("h1", {}, "Notes"),
      overview.notes.length
        ? el("p", { class: "muted" }, "Coverage is the share of the messages that matter, judged by their facts, that the notes cite.")
        : empty("No notes yet", `${how} They go to \`${overview.folder}\`, or to Notion.`),
      ...overview.notes.map(written),
      overview.due.length > 0 && el("h2", {}, "Due for notes"),
      ...overview.due.map(waiting),
    ],
  };
}
