// One message in the reader.

import { button, copyButton, el, fill } from "./dom.js";
import { forget } from "./forget.js";
import { count, moment } from "./format.js";
import { elementsOf } from "./markdown.js";
import { markWords } from "./marks.js";
import { link } from "./places.js";

const NAMES = new Map([["user", "You"], ["assistant", "Assistant"], ["tool", "Tool"], ["system", "System"]]);
const SHOWN_AT_FIRST = 20_000;
const SHOWN_OF_A_HIT = 500_000;

/** @param {string} role */
export const speaker = (role) => NAMES.get(role) ?? role;

/** @param {Message} message @param {import("./markdown.js").Reading} reading @param {boolean} isHit */
function bodyOf({ tree, content }, reading, isHit) {
  if (tree) return markWords(el("div", { class: "prose" }, ...elementsOf(tree, reading)), reading.marks);
  const body = el("div", { class: "plain" });
  /** @param {number} length */
  function show(length) {
    const rest = content.length - length;
    fill(body, content.slice(0, length));
    markWords(body, reading.marks);
    if (rest > 0) body.append(button(`Show more (${count(rest, "character")} left)`, () => show(length * 5)));
  }
  show(isHit ? SHOWN_OF_A_HIT : SHOWN_AT_FIRST);
  return body;
}

/**
 * @param {Message} message @param {string} conversation
 * @param {import("./markdown.js").Reading} reading @param {boolean} isHit
 * @param {(article: HTMLElement, outcome: Forgotten) => void} onForgotten
 */
export function messageElement(message, conversation, reading, isHit, onForgotten) {
  const { id, role, content } = message;
  const header = el("header", {},
    el("strong", {}, speaker(role)),
    el("a", { href: link(`c/${conversation}`, { m: id }), title: "Link to this message" }, moment(message.created_at)),
    copyButton("Copy", content, "quiet"),
    button("Forget", () => forget({ message_ids: [id] }, (outcome) => onForgotten(article, outcome)), "quiet"));
  const body = bodyOf(message, reading, isHit);
  const summary = el("summary", {}, el("span", {}, content.slice(0, 200).trim().split("\n")[0] || "Output"));
  const isFolded = role === "tool" || role === "system";
  /** @type {HTMLElement} */
  const article = el("article", { id, class: isHit && "hit", "data-role": role, "data-item": true, tabindex: -1 },
    header, isFolded ? el("details", { open: isHit }, summary, body) : body);
  return article;
}
