/** A list of functions, beside what one view has to say of the chosen one. */

import { nameColumn, shareColumn } from "./columns.js";
import { eventPicker, notice, search, toolbar } from "./controls.js";
import { countOf } from "./counts.js";
import { fill, h } from "./dom.js";
import { Grid } from "./grid.js";
import { wholeName } from "./names.js";
import { matcher } from "./pattern.js";
import { waysOn } from "./places.js";

/** @import {Child} from "./dom.js" */
/** @import {Choice, View} from "./types.js" */

/**
 * @template {{name: string}} T
 * @param {View} view
 * @param {Choice} choice
 * @param {object} parts
 * @param {T[]} parts.functions At least one.
 * @param {T[]} [parts.preferred] Unless the reader has chosen, the hottest of these is shown.
 * @param {(entry: T) => number} parts.count Of the chosen event.
 * @param {(entry: T) => Child[]} parts.draw
 * @param {"source" | "callers"} parts.other The view that a button leads on to.
 * @param {(redraw: () => void) => Child[]} [parts.controls]
 */
export function functionList(view, choice, { functions, preferred = [], count, draw, other, controls }) {
  let chosen =
    functions.find(({ name }) => name === choice.function) ??
    (preferred.length ? preferred : functions).reduce((a, b) => (count(b) > count(a) ? b : a));
  const [detail, ways] = [h("div", { class: "view" }), waysOn(view, choice, [other])];
  /** @type {Grid<T>} */
  const index = new Grid({
    label: "Functions",
    choice,
    selected: (entry) => entry === chosen,
    activate(entry) {
      [chosen, choice.function, choice.line] = [entry, entry.name, undefined];
      index.refresh();
      show();
    },
  });

  function show() {
    const isOther = !!choice.function && choice.function !== chosen.name;
    const note =
      isOther && notice("info", `This view has nothing on \`${choice.function}\`, so it shows another function.`);
    fill(detail, note, toolbar(wholeName(chosen.name), ...ways(chosen.name)), ...draw(chosen));
  }
  function list() {
    const matches = matcher(choice.filter);
    index.setRows(functions.filter(({ name }) => matches(name)));
  }
  function rank() {
    const names = { ...nameColumn("function", functions), width: "minmax(80px, 1fr)" };
    index.setColumns([names, shareColumn(count, countOf(view.profile.total, choice.event))], 1);
    list();
    index.reveal(chosen);
    show();
  }

  rank();
  return h(
    "div",
    { class: "view" },
    toolbar(
      search("Filter", choice, list),
      eventPicker(view.profile.events, choice, rank),
      ...(controls?.(show) ?? []),
    ),
    h("div", { class: "split" }, index.element, detail),
  );
}
