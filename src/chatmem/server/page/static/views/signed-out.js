// How to get in, and back to the place that was asked for.

import { signIn } from "../api.js";
import { el, fill, reason, warning, withCode } from "../dom.js";
import { link } from "../places.js";

const WANTED = "chatmem.wanted";

/** `chatmem web` opens another tab, which takes over the place from the one that was signed out. */
export function placeToReturnTo() {
  const wanted = localStorage.getItem(WANTED);
  localStorage.removeItem(WANTED);
  return wanted?.startsWith("#/") ? wanted : link("search");
}

/** @type {View} */
export async function signedOut() {
  localStorage.setItem(WANTED, location.hash);
  const token = el("input", { type: "password", id: "token", autocomplete: "off", required: true });
  const problem = el("div");
  const form = el("form", {},
    el("label", { for: "token" }, ...withCode("Or paste the output of `chatmem token`. It is not kept.")),
    el("div", { class: "actions" }, token, el("button", { class: "primary" }, "Sign in")),
    problem);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    try {
      await signIn(token.value.trim());
      localStorage.removeItem(WANTED);
      dispatchEvent(new Event("chatmem:session"));
    } catch (error) {
      fill(problem, warning(reason(error)));
    }
  });
  const card = el("section", { class: "card sign-in" },
    el("h1", {}, "Sign in to your memory"),
    el("p", {}, ...withCode("Run `chatmem web` in a terminal, and you will be back where you were. A session ends when chatmem stops.")),
    form);
  return { title: "Sign in", content: [card], shown: () => token.focus() };
}
