/** The small parts that every view is put together from. */

import { h } from "./dom.js";

/** @import {Child} from "./dom.js" */
/** @import {Choice, Switch} from "./types.js" */

/** @type {(text: string) => string} */
let reword = (text) => text;

/** Messages name options as the command line does. A page that has other names for them says so here. @param {typeof reword} wording */
export function setWording(wording) {
  reword = wording;
}

/** @param {string} message */
export const inWords = (message) => reword(message);

/** @param {string} text */
const code = (text) => (reword(text) === text ? h("code", {}, text) : reword(text));

/** Our own text, in which `backticks` mark code. @param {string} text @returns {Child[]} */
export const prose = (text) => text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? code(part) : part));

/** @param {string} text */
export const hint = (text) => h("p", { class: "hint" }, ...prose(text));

/** The style sheets change their layout at the same width. */
export const isNarrow = () => matchMedia("(max-width: 760px)").matches;

/** Stands in for a view with no data. @param {string} title @param {string} advice @param {Child[]} more */
export const empty = (title, advice, ...more) =>
  h("div", { class: "empty" }, h("h2", {}, title), h("p", {}, ...prose(advice)), ...more);

/** @param {"error" | "warning" | "info"} kind @param {Node | string} content */
export function notice(kind, content) {
  const role = kind === "error" ? "alert" : "note";
  return h("div", { class: `notice ${kind}`, role }, typeof content === "string" ? reword(content) : content);
}

/** It stays in sight while the page scrolls. @param {string} why */
export const caveat = (why) =>
  h("div", { class: "caveat", role: "alert" }, h("strong", {}, "NOT EXACT"), " ", reword(why));

/** @param {Child[]} controls */
export const toolbar = (...controls) => h("div", { class: "toolbar" }, ...controls);

/** @param {string} label @param {() => unknown} onclick */
export const button = (label, onclick, kind = "") =>
  h("button", { type: "button", class: `button ${kind}`, onclick }, label);

/** It is disabled once it has worked, so it hands the focus on. @param {() => void} reset @param {() => HTMLElement} chart */
export const resetButton = (reset, chart) =>
  button("Reset zoom", () => {
    chart().focus({ preventScroll: true });
    reset();
  });

/** @param {string} label @param {boolean} checked @param {(checked: boolean) => void} changed */
export function tick(label, checked, changed, disabled = false) {
  /** @type {HTMLInputElement} */
  const input = h("input", { type: "checkbox", checked, disabled, onchange: () => changed(input.checked) });
  return h("label", { class: "tick" }, input, label);
}

/** A tick that the address keeps. @param {string} label @param {Choice} choice @param {Switch} key @param {() => void} changed */
export const toggle = (label, choice, key, changed) =>
  tick(label, !!choice[key], (checked) => {
    choice[key] = checked ? "yes" : undefined;
    changed();
  });

/** @param {string} label @param {string[]} values @param {string} chosen @param {(value: string) => void} changed */
export function picker(label, values, chosen, changed) {
  const options = values.map((value) => h("option", { value, selected: value === chosen }, value));
  /** @type {HTMLSelectElement} */
  const select = h("select", { "aria-label": label, onchange: () => changed(select.value) }, ...options);
  return h("label", { class: "picker" }, label, select);
}

/** @param {string[]} events @param {Choice} choice @param {() => void} changed */
export const eventPicker = (events, choice, changed) =>
  picker("Event", events, choice.event, (event) => {
    [choice.event, choice.sort] = [event, undefined];
    changed();
  });

/** The box that `/` goes to. @param {string} label @param {{filter: string}} choice @param {() => void} changed */
export function search(label, choice, changed) {
  const input = h("input", {
    type: "search",
    value: choice.filter,
    placeholder: `${label}: text, * or ?`,
    spellcheck: "false",
    "aria-label": label,
    "aria-keyshortcuts": "/",
    oninput: () => {
      choice.filter = input.value;
      changed();
    },
  });
  return h("span", { class: "search" }, input, h("kbd", { "aria-hidden": "true" }, "/"));
}

/** @param {string} colour A class of the palette. */
export const swatch = (colour) => h("i", { class: `swatch ${colour}` });

/** @param {{name: string, colour: string}[]} series */
export const legend = (series) =>
  h("ul", { class: "legend", "aria-label": "Legend" }, ...series.map((it) => h("li", {}, swatch(it.colour), it.name)));

/** The palette's class for the series at this position. @param {number} at */
export const colourOf = (at) => `series-${at % 8}`;

/** Headline figures. @param {([string, string] | false)[]} figures Each is a label and a value. */
export function facts(figures) {
  const items = figures.map((it) => it && h("div", {}, h("dt", {}, it[0]), h("dd", {}, it[1])));
  return h("dl", { class: "facts" }, ...items);
}
