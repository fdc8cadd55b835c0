/** The two ways in: a token in the address's fragment, which no server sees, and a form. */

import { notice, prose } from "../views/controls.js";
import { h } from "../views/dom.js";
import { remember } from "../views/storage.js";
import { field } from "./parts.js";

/** It may be a whole log-in address. What could not go in a header is no part of a token. @param {string} text */
const keep = (text) => remember("token", text.replace(/^.*#token=/, "").replace(/[^!-~]/g, ""));

export function takeTokenFromAddress() {
  if (!location.hash.startsWith("#token=")) return;
  keep(location.hash);
  history.replaceState(null, "", location.pathname + location.search);
}

/** @param {boolean} refused The daemon refused the last token. @param {() => void} entered */
export function loginForm(refused, entered) {
  const input = h("input", { type: "password", required: true, autocomplete: "current-password" });
  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    keep(input.value);
    entered();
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
    refused && notice("error", "The daemon does not know that token. It may have been revoked."),
    field("Token", input),
    h("button", { class: "button primary" }, "Log in"),
  );
}
