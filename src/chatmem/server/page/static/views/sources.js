// What is captured, and how that is going.

import { get } from "../api.js";
import { copyButton, el, empty, fill, warning, withCode } from "../dom.js";
import { count, facts, moment } from "../format.js";
import { whileOpen } from "../refresh.js";

const FOR_PROBLEMS =
  "The rest is captured as usual. A notice goes once its file is mended or removed. " +
  "If the client has changed how it writes its files, a newer chatmem reads them again.";

/** @param {Source} source */
const hasNoFolder = ({ enabled, roots, missing_roots }) => enabled && missing_roots.length === roots.length;

/** @param {Source} source */
function health(source) {
  if (source.problems.length) return el("span", { class: "badge bad" }, "Needs attention");
  if (hasNoFolder(source)) return el("span", { class: "badge bad" }, "Folder not found");
  if (source.enabled) return el("span", { class: "badge good" }, "Watching");
  return el("span", { class: "badge" }, source.can_be_watched ? "Not watched" : "Imported");
}

/** @param {Source} source */
function adviceOn(source) {
  const { name, problems } = source;
  if (!hasNoFolder(source)) return problems.length > 0 && FOR_PROBLEMS;
  return `Capture begins when the folder appears. If the chats are elsewhere, run \`chatmem sources enable ${name} FOLDER\`. ` +
    `To stop watching, run \`chatmem sources disable ${name}\`.`;
}

/** @param {Source} source */
function card(source) {
  const advice = adviceOn(source);
  /** @param {string} root */
  const folder = (root) =>
    el("div", {}, el("code", {}, root), source.missing_roots.includes(root) && el("span", { class: "muted" }, " does not exist"));
  return el("section", { class: "card" },
    el("div", { class: "spread" }, el("h2", {}, source.name), health(source)),
    facts(
      count(source.conversations, "conversation"), count(source.messages, "message"),
      source.last_capture && `last captured ${moment(source.last_capture)}`,
      source.skipped > 0 && `${count(source.skipped, "record")} skipped`),
    ...source.roots.map(folder),
    ...source.problems.map(warning),
    advice && el("p", { class: "muted" }, ...withCode(advice)));
}

/** @param {Source} source */
function offer({ name }) {
  const command = `chatmem sources enable ${name}`;
  return el("div", { class: "spread" }, el("code", {}, command), copyButton("Copy", command, "quiet"));
}

/** @param {Status} status */
function searchHealth({ model, pending_embeddings: pending }) {
  if (model === "unavailable") return warning("Search matches words only: the model is unavailable. `chatmem doctor` says why.");
  if (model === "off") return el("p", { class: "notice" }, "Search matches words only: embedding is turned off.");
  if (model !== "ready") return el("p", { class: "notice" }, `Search matches words only while the model is ${model}.`);
  return pending > 0 && el("p", { class: "notice" }, `${count(pending, "message")} can be found only by words so far.`);
}

/** Leaves alone what has not changed, with its focus and its selected text. @param {Element} element @param {Child[]} children */
function renew(element, ...children) {
  const fresh = el("div", {}, ...children);
  if (fresh.textContent !== element.textContent) fill(element, ...fresh.childNodes);
}

/** @type {View} */
export async function sources(_, left) {
  const [notices, cards, offers, summary] = [el("div"), el("div"), el("div"), el("summary")];
  const others = el("details", { class: "card" }, summary, offers);

  async function load() {
    /** @type {[{sources: Source[], problem?: string}, Status]} */
    const [report, status] = await Promise.all([get("/v1/sources", {}, left), get("/v1/status", {}, left)]);
    const used = report.sources.filter((each) => each.conversations || each.enabled || each.problems.length);
    const idle = report.sources.filter((each) => each.can_be_watched && !each.enabled);
    renew(notices, report.problem && warning(report.problem), searchHealth(status));
    if (used.length) renew(cards, ...used.map(card));
    else renew(cards, empty("Nothing is being captured", "`chatmem init` finds your tools, and asks before it watches any."));
    renew(summary, `Can also be watched: ${count(idle.length, "source")}`);
    renew(offers, ...idle.map(offer));
    others.hidden = !idle.length;
  }
  await load();
  whileOpen(left, load);
  return { title: "Sources", content: [el("h1", {}, "Sources"), notices, cards, others] };
}
