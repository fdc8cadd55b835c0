/** What surrounds every page: the bar at the top, the theme, and the keys that work anywhere. */

import { h, svg } from "./dom.js";
import { recall, remember } from "./storage.js";
import { hideTip } from "./tooltip.js";

/** @import {Child} from "./dom.js" */

function themeToggle() {
  const { dataset } = document.documentElement;
  const system = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  dataset.theme = recall("theme") ?? "";
  function onclick() {
    const theme = (dataset.theme || system()) === "dark" ? "light" : "dark";
    // Going back to the system's theme means following it again.
    dataset.theme = theme === system() ? "" : theme;
    remember("theme", dataset.theme || null);
  }
  const icon = svg(
    "svg",
    { viewBox: "0 0 16 16", "aria-hidden": "true" },
    svg("circle", { cx: 8, cy: 8, r: 6.5, fill: "none", stroke: "currentColor", "stroke-width": 1.5 }),
    svg("path", { d: "M8 1.5a6.5 6.5 0 0 1 0 13z", fill: "currentColor" }),
  );
  const label = "Switch between light and dark";
  return h("button", { type: "button", class: "button quiet", "aria-label": label, title: label, onclick }, icon);
}

/** @param {KeyboardEvent} event */
function shortcut(event) {
  if (event.key === "Escape") hideTip();
  const typing = event.target instanceof Element && event.target.matches("input:not([type=checkbox]), textarea");
  if (event.key !== "/" || typing || event.ctrlKey || event.metaKey) return;
  const box = document.querySelector("input[type=search]");
  if (!(box instanceof HTMLInputElement)) return;
  event.preventDefault();
  box.focus();
  box.select();
}

/** Fills the document's body, and gives the element for the page's own content. @param {Child[]} items For the bar. */
export function frame(...items) {
  const bars = [14, 10, 6].map((width, at) =>
    svg("rect", { class: `series-${at}`, x: 1, y: 1 + 5 * at, width, height: 4, rx: 1 }),
  );
  const brand = h(
    "span",
    { class: "brand" },
    svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, ...bars),
    "statsmod",
  );
  const main = h("main", { tabindex: -1 });
  document.body.replaceChildren(h("header", { class: "top" }, brand, ...items, themeToggle()), main);
  addEventListener("keydown", shortcut);
  for (const type of ["pointerdown", "wheel"]) addEventListener(type, hideTip, { capture: true, passive: true });
  return main;
}
