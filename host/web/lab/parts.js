/** The small parts that the lab's pages share. */

import { button, notice } from "../views/controls.js";
import { fill, h } from "../views/dom.js";
import { messageOf } from "./api.js";

/** @import {Child} from "../views/dom.js" */
/** @import {Run} from "./types.js" */

const TONES = {
  good: ["done", "idle"],
  busy: ["running", "busy"],
  bad: ["failed", "timed_out", "interrupted", "offline"],
};

/** Opens another page of the lab, or draws this one again. @param {string} [path] */
export function go(path) {
  if (path) history.pushState(null, "", path);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** @param {string} text */
export function setTitle(text) {
  document.title = `${text} · statsmod`;
}

/** @param {string} state Of a run or a board. */
export function stateBadge(state) {
  const [tone] = Object.entries(TONES).find(([, states]) => states.includes(state)) ?? [""];
  return h("span", { class: `badge ${tone}` }, state.replace("_", " "));
}

/** A run is whole even if its program has failed, and must not look well then. @param {Run} run */
export function runBadges({ state, result, progress }) {
  const failure = !!result?.exit_status && h("span", { class: "badge bad" }, `exit status ${result.exit_status}`);
  return [
    !(failure && state === "done") && stateBadge(progress?.stopping ? "stopping" : state),
    failure,
    result?.exact === false && h("span", { class: "badge warn" }, "NOT EXACT"),
  ];
}

/** @param {string} time RFC 3339. */
export const when = (time) =>
  h("time", { datetime: time }, new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }));

/** @param {string} title @param {Child[]} content */
export const card = (title, ...content) => h("section", { class: "card" }, h("h2", {}, title), ...content);

/** @param {string} title @param {Child[]} content */
export const folded = (title, ...content) => h("details", {}, h("summary", {}, title), ...content);

/** @param {string} label @param {HTMLElement} input */
export const field = (label, input) => h("label", { class: "field" }, h("span", {}, label), input);

/**
 * A button that asks the daemon for something, once at a time.
 * @param {string} label
 * @param {HTMLElement} errors Where a refusal is shown.
 * @param {() => Promise<unknown>} work
 */
export function action(label, errors, work, kind = "") {
  const element = button(label, click, kind);
  async function click() {
    if (element.hasAttribute("aria-busy")) return;
    element.setAttribute("aria-busy", "true");
    fill(errors);
    await work().catch((error) => fill(errors, notice("error", messageOf(error))));
    element.removeAttribute("aria-busy");
  }
  return element;
}
