// Search as you type.

import { post } from "../api.js";
import { conversationList } from "../conversations.js";
import { button, el, empty, withCode } from "../dom.js";
import { choice, filterBar, isFiltered, selection } from "../filters.js";
import { count, day, facts, lastPart, titleOf } from "../format.js";
import { markWords } from "../marks.js";
import { speaker } from "../message.js";
import { livePanel } from "../panel.js";
import { link } from "../places.js";

const PAUSE_MS = 120;
const AT_FIRST = 20;
const ROLES = [["", "Anyone"], ...["user", "assistant", "tool"].map((role) => [role, speaker(role)])];
const MODES = [["", "Both"], ["keyword", "Words"], ["semantic", "Meaning"]];

/** A passage is cut anywhere, so it cannot be parsed. Only the noisiest marks go. @param {string} passage */
const withoutMarkdown = (passage) =>
  passage.replace(/^(```.*|#{1,6} |\|[-:| ]+$)/gm, "").replace(/(?<![\w*])(\*\*?|`)(\S[^*`\n]*)\1(?!\w)/g, "$2");

/** @param {Hit} hit @param {string} q @param {string[]} marks */
const row = (hit, q, marks) =>
  el("a", { class: "row", href: link(`c/${hit.conversation_id}`, { m: hit.message_id, q }), "data-item": true },
    markWords(el("strong", {}, titleOf(hit)), marks),
    markWords(el("p", {}, hit.role === "tool" ? hit.snippet : withoutMarkdown(hit.snippet)), marks),
    facts(speaker(hit.role), hit.project && lastPart(hit.project), hit.client_id, day(hit.created_at)));

/** @type {View} */
export async function search(place, left) {
  const panel = livePanel(place, left, results);
  const box = el("input", {
    id: "query", type: "search", value: place.params.q, autocomplete: "off", spellcheck: "false",
    "aria-label": "Search your chats", placeholder: 'A question, a name, an error, or an "exact phrase"',
  });

  /** @param {Fields} params @param {AbortSignal} stale @returns {Promise<Child[]>} */
  async function results(params, stale) {
    const { q: query = "", role, mode, more } = params;
    if (!query.trim()) return conversationList(params, stale);
    const top_k = more ? 100 : AT_FIRST;
    const request = { ...selection(params), query, role, mode, top_k, token_budget: top_k * 80 };
    /** @type {Found} */
    const { hits, marks, notice } = await post("/page/search", request, stale);
    const cure = isFiltered(params) || role || mode ? "Clear the filters, or try other words." : "Try other words.";
    return [
      hits.length > 0 && el("p", { class: "muted", role: "status" }, `${count(hits.length, "conversation")}, best first`),
      notice && el("p", { class: "notice" }, ...withCode(notice)),
      ...hits.map((hit) => row(hit, query, marks)),
      !hits.length && empty("Nothing found", cure),
      !more && hits.length === AT_FIRST && button("Show more", () => panel.update({ more: "1" })),
    ];
  }

  let timer = 0;
  const ask = () => (clearTimeout(timer), panel.update({ q: box.value, more: "" }));
  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(ask, PAUSE_MS);
  });
  box.addEventListener("keydown", async (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    await ask();
    if (!left.aborted) /** @type {HTMLElement | null} */ (panel.element.querySelector("[data-item]"))?.click();
  });
  const own = [choice("Said by", "role", ROLES, place.params), choice("Match", "mode", MODES, place.params)];
  const [filters] = await Promise.all([filterBar(place.params, panel.update, ...own), panel.update()]);
  return { title: "Search", content: [el("h1", {}, "Search"), box, filters, panel.element], shown: () => box.focus() };
}
