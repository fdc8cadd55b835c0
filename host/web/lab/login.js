/** The two ways in: a token in the address's fragment, which no server sees, and a form. */

import { notice, prose } from "../views/controls.js";
import { fill, h } from "../views/dom.js";
import { remember } from "../views/storage.js";
import { knows, messageOf } from "./api.js";
import { field } from "./parts.js";

export const UNKNOWN = "The daemon does not know that token. It may have been revoked.";

/** Takes a token in place of the last, but only if the daemon knows it. @param {string} text It may be a whole log-in address. */
async function adopt(text) {
  // What could not go in a header is no part of a token.
  const token = text.replace(/^.*#token=/, "").replace(/[^!-~]/g, "");
  const isKnown = await knows(token);
  if (isKnown) remember("token", token);
  return isKnown;
}

/** Says whether the address had a token that is of no use. */
export async function takeTokenFromAddress() {
  if (!location.hash.startsWith("#token=")) return false;
  const isKnown = await adopt(location.hash);
  history.replaceState(null, "", location.pathname + location.search);
  return !isKnown;
}

/** @param {boolean} refused The daemon refused the last token. @param {() => void} entered */
export function loginForm(refused, entered) {
  const input = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const errors = h("div", { class: "errors" }, refused && notice("error", UNKNOWN));
  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    const problem = await adopt(input.value).then((isKnown) => !isKnown && UNKNOWN, messageOf);
    if (problem) fill(errors, notice("error", problem));
    else entered();
  }
  return h(
    "form",
    { class: "card login", onsubmit },
    h("h1", {}, "Log in to the lab"),
    h(
      "p",
      { class: "muted" },
      ...prose("Paste a token. Whoever runs the lab makes one with `statsmod token add NAME`."),
    ),
    errors,
    field("Token", input),
    h("button", { class: "button primary" }, "Log in"),
  );
}
