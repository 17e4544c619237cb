// Forgetting: a dry run first, and then exactly what it showed.

import { post } from "./api.js";
import { button, el, fill, openDialog, reason, toast, warning } from "./dom.js";
import { count, facts, titleOf } from "./format.js";
import { refreshTotals } from "./status.js";

const MOST_LISTED = 50;

/** @param {Forgotten} plan */
const amount = ({ conversations, messages }) =>
  (conversations ? `${count(conversations, "conversation")} and ` : "") + count(messages, "message");

/** @param {Forgotten} plan @returns {Child[]} */
function describe(plan) {
  const { affected, other_copies: copies } = plan;
  const rows = affected.slice(0, MOST_LISTED).map((each) =>
    el("li", {},
      el("strong", {}, titleOf(each)),
      facts(each.project, each.client_id, each.removed ? "the whole conversation" : `loses ${count(each.losing, "message")}`),
      !each.removed && each.first_lost && el("q", {}, each.first_lost),
      ...each.files.map((file) => facts(`The original stays in ${file}`)),
      ...each.notes.map((note) => facts(`Its notes stay at ${note}`))));
  return [
    el("p", {}, `This removes ${amount(plan)}. It cannot be undone, and capture will not bring them back.`),
    el("ul", { class: "affected", tabindex: 0 }, ...rows),
    affected.length > MOST_LISTED && el("p", {}, `And ${(affected.length - MOST_LISTED).toLocaleString()} more.`),
    copies.length > 0 && warning(`The same text stays in ${count(copies.length, "other conversation")}.`),
  ];
}

/** @param {object} what As /v1/forget takes it. @param {(outcome: Forgotten) => unknown} then */
export async function forget(what, then) {
  /** @type {Forgotten} */
  let plan = await post("/v1/forget", { ...what, dry_run: true });
  if (!plan.affected.length) return toast("Nothing matches, so there is nothing to forget.");
  const body = el("div", {}, ...describe(plan));
  const cancel = button("Cancel", () => dialog.close());
  const confirm = button("Forget for good", async () => {
    confirm.disabled = true;
    try {
      plan = await post("/v1/forget", { ...what, plan: plan.plan });
      if (!plan.done) {
        return fill(body, warning("This changed meanwhile, so nothing was removed. Look again."), ...describe(plan));
      }
      dialog.close();
      toast(`Forgot ${amount(plan)}.`);
      refreshTotals();
      then(plan);
    } catch (error) {
      fill(body, warning(reason(error)), ...describe(plan));
    } finally {
      confirm.disabled = false;
    }
  }, "danger");
  const dialog = openDialog("Forget this?", body, el("div", { class: "actions" }, cancel, confirm));
  cancel.focus();
}
