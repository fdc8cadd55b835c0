/** Which functions and address ranges get a row. */

import { nameColumn, numberColumn } from "../views/columns.js";
import { button, search, tick, toolbar } from "../views/controls.js";
import { h } from "../views/dom.js";
import { grouped, plural } from "../views/format.js";
import { Grid } from "../views/grid.js";
import { matcher } from "../views/pattern.js";
import { card, field } from "./parts.js";

/** @import {FunctionSymbol} from "./types.js" */

export class FunctionPicker {
  /** @type {FunctionSymbol[]} */ #functions = [];
  /** @type {Set<string>} */ #ticked = new Set();
  #everything = true;
  #query = { filter: "" };
  #status = h("span", { class: "status", role: "status" });
  #ranges = h("textarea", { rows: 2, spellcheck: "false", placeholder: "kernel=0x40000100..0x40000180" });
  #all = tick("Take everything", true, (checked) => {
    [this.#everything, this.#ticked] = [checked, new Set()];
    this.#update();
  });
  /** @type {Grid<FunctionSymbol>} */
  #grid = new Grid({
    label: "Functions",
    nothing: "No functions to list. They come from the program, or from its symbols file.",
    selected: (it) => this.#has(it),
    activate: (it) => this.#set([it], !this.#has(it)),
  });
  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
    this.#ranges.addEventListener("input", changed);
    this.#grid.element.setAttribute("aria-multiselectable", "true");
    this.element = card(
      "Functions",
      toolbar(this.#all, this.#status),
      toolbar(
        search("Search", this.#query, () => this.#grid.setRows(this.#matching())),
        button("Tick matching", () => this.#set(this.#matching(), true)),
        button("Untick matching", () => this.#set(this.#matching(), false)),
      ),
      this.#grid.element,
      field("Address ranges, one a line: NAME=START..END", this.#ranges),
    );
    this.load([]);
  }

  /** Ticks stay on the names that are still there, so a rebuilt program keeps them. @param {FunctionSymbol[]} functions */
  load(functions) {
    this.#functions = functions;
    this.#grid.setColumns([
      { label: "", width: "34px", kind: "track", cell: () => h("i", { class: "box" }) },
      nameColumn("function", functions, true),
      {
        label: "address",
        kind: "number place",
        width: `${8.4 * (functions.at(-1)?.address.length ?? 10) + 24}px`,
        key: ({ address }) => address.slice(2).padStart(16, "0"),
        cell: ({ address }) => address,
      },
      numberColumn("bytes", functions, (it) => it.bytes),
    ]);
    this.#grid.setRows(this.#matching());
    this.#count();
  }

  /** Its part of a request's options. */
  read() {
    const ranges = this.#ranges.value
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
    // Beside a range, an empty list would mean no functions.
    if (this.#everything) return { functions: ranges.length && this.#functions.length ? ["*"] : [], ranges };
    const functions = this.#functions.filter((it) => this.#has(it)).map(({ name }) => name);
    if (!functions.length && !ranges.length) throw new Error("Tick a function, give a range, or take everything.");
    return { functions, ranges };
  }

  /** @param {FunctionSymbol} symbol */
  #has({ name }) {
    return this.#everything || this.#ticked.has(name);
  }

  #matching() {
    const matches = matcher(this.#query.filter);
    return this.#functions.filter(({ name }) => matches(name));
  }

  /** Ticking some while all are taken means only those. @param {FunctionSymbol[]} some @param {boolean} ticked */
  #set(some, ticked) {
    if (this.#everything) this.#ticked = new Set(ticked ? [] : this.#functions.map(({ name }) => name));
    for (const { name } of some) this.#ticked[ticked ? "add" : "delete"](name);
    this.#everything = this.#functions.every(({ name }) => this.#ticked.has(name));
    this.#update();
  }

  #count() {
    const ticked = this.#functions.filter((it) => this.#has(it)).length;
    this.#status.textContent = `${grouped(ticked)} of ${plural(this.#functions.length, "function")}`;
  }

  #update() {
    /** @type {HTMLInputElement} */ (this.#all.control).checked = this.#everything;
    this.#grid.refresh();
    this.#count();
    this.#changed();
  }
}
