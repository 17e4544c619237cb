// Highlighting the words that search matched.

import { el } from "./dom.js";

const UNSPACED = /[\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u9fff\uac00-\ud7af]/;
const MOST_IN_A_TEXT = 500;

/**
 * @template {Element} Root
 * @param {Root} root @param {string[]} words Of letters and digits only.
 */
export function markWords(root, words) {
  if (!words.length) return root;
  const whole = words.map((word) => (UNSPACED.test(word) ? word : `(?<![\\p{L}\\p{N}])${word}(?![\\p{L}\\p{N}])`));
  const pattern = new RegExp(whole.join("|"), "giu");
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
  for (const text of texts) {
    for (const found of [...text.data.matchAll(pattern)].slice(0, MOST_IN_A_TEXT).reverse()) {
      const word = text.splitText(found.index);
      word.splitText(found[0].length);
      word.replaceWith(el("mark", {}, found[0]));
    }
  }
  return root;
}
