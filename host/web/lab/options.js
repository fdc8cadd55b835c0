/** A run's options. Each is one line of a table, which also says what it needs of the board. */

import { h } from "../views/dom.js";
import { card, field } from "./parts.js";

/** @import {Description} from "./types.js" */

/**
 * @typedef {object} Option
 * @property {string} key Its name in a request.
 * @property {string} label
 * @property {"flag" | "number" | "text" | "names" | string[]} type A list is a choice. Names have commas between them.
 * @property {string} [nameKey] The key for a number's field when it holds a name.
 * @property {string} [placeholder]
 * @property {(board: Description) => unknown} [needs]
 * @property {(facts: Facts) => unknown} [suits] Whether a flag is set until the user says otherwise.
 */

/** @typedef {{board: Description | null, hasDebugInfo: boolean, takesAll: boolean, hasContext?: boolean}} Facts */

/** @type {Option[]} */
const DETAIL = [
  {
    key: "by",
    label: "A row for each",
    type: ["function", "line", "loop", "block", "instruction", "inlined", "context", "data"],
  },
  { key: "split", label: "Split a variable", type: "text", placeholder: "name, or name:line", needs: (it) => it.data },
  {
    key: "interval",
    label: "Timeline interval",
    type: "number",
    placeholder: "clocks",
    needs: (it) => it.intervals,
  },
  {
    key: "calls",
    label: "Call paths",
    type: "flag",
    needs: (it) => it.calls,
    suits: (it) => it.board && it.takesAll && (!it.hasContext || it.board.tasks),
  },
  {
    key: "annotate",
    label: "Annotated source",
    type: "flag",
    suits: (it) => it.board?.soc && it.hasDebugInfo && it.takesAll,
  },
  { key: "coverage", label: "Coverage", type: "flag" },
  { key: "power", label: "Power and energy (estimates)", type: "flag", needs: (it) => it.sensor },
  { key: "rotate", label: "Events take turns (estimates)", type: "flag", needs: (it) => (it.groups ?? 1) > 1 },
];

/** @type {Option[]} */
const WHEN = [
  { key: "from", label: "From", type: "text", placeholder: "symbol or address" },
  { key: "until", label: "Until", type: "text", placeholder: "symbol or address" },
  { key: "inside", label: "Inside each call of", type: "text", placeholder: "function", needs: (it) => it.regions },
  {
    key: "context",
    nameKey: "task",
    label: "Only in task or context",
    type: "number",
    placeholder: "name or number",
    needs: (it) => it.context_bits || it.tasks,
  },
  {
    key: "skip",
    label: "Skip the first",
    type: "number",
    placeholder: "runs of the region",
    needs: (it) => it.regions,
  },
  {
    key: "times",
    label: "Count at most",
    type: "number",
    placeholder: "runs of the region",
    needs: (it) => it.regions,
  },
  { key: "hart", label: "Only on hart", type: "number", placeholder: "all", needs: (it) => (it.harts ?? 1) > 1 },
  {
    key: "trigger_hart",
    label: "From and Until on hart",
    type: "number",
    placeholder: "any",
    needs: (it) => (it.harts ?? 1) > 1,
  },
  { key: "max_cycles", label: "Fail after", type: "number", placeholder: "clocks" },
  { key: "cycles", label: "Stop after", type: "number", placeholder: "clocks" },
  { key: "every", label: "Every run from From to Until", type: "flag", needs: (it) => it.regions },
  { key: "markers", label: "Obey the program's markers", type: "flag", needs: (it) => it.regions },
];

/** @param {Description} board */
const hasTasks = (board) => board.tasks;

/** @type {Option[]} */
const TASKS = [
  { key: "realtime", label: "Record switches and interrupts", type: "flag", needs: hasTasks },
  {
    key: "task_variable",
    label: "Running task's variable",
    type: "text",
    placeholder: "symbol, or none",
    needs: hasTasks,
  },
  { key: "task_name", label: "Member with its name", type: "text", placeholder: "member", needs: hasTasks },
  { key: "task_switch", label: "Functions that switch", type: "names", placeholder: "a, b", needs: hasTasks },
];

/** @type {Option[]} */
const RAW = [
  { key: "isa", label: "Instruction set", type: ["", "rv32", "rv64", "sparc"] },
  { key: "load_address", label: "Load address", type: "number", placeholder: "start of RAM" },
  { key: "entry", label: "Entry", type: "number", placeholder: "_start" },
];

/** The form's own names for the keys that are no line of those tables. */
const SECTIONS = {
  functions: "Functions",
  ranges: "Address ranges",
  events: "Events",
  symbols: "Symbols",
  scope: "Scope",
};

/** The daemon names an option by its key, in quotes. A name of the user's stands between backticks. @param {string} message */
export function inLabels(message) {
  const labels = new Map([
    ...Object.entries(SECTIONS),
    ...[...DETAIL, ...WHEN, ...TASKS, ...RAW].flatMap(({ key, nameKey = key, label }) =>
      [key, nameKey].map((it) => /** @type {const} */ ([it, label])),
    ),
  ]);
  return message.replace(/`[^`]*`|"(\w+)"/g, (whole, key) => (labels.has(key) ? `“${labels.get(key)}”` : whole));
}

class Control {
  #touched = false;

  /** @param {Option} option @param {() => void} changed */
  constructor(option, changed) {
    const { type, label, placeholder } = option;
    const oninput = () => {
      this.#touched = true;
      changed();
    };
    this.option = option;
    this.input = Array.isArray(type)
      ? h(
          "select",
          { oninput, "aria-label": label },
          ...type.map((value) => h("option", { value }, value || "from the code")),
        )
      : h("input", { type: type === "flag" ? "checkbox" : "text", placeholder, spellcheck: "false", oninput });
    this.element = type === "flag" ? h("label", { class: "tick" }, this.input, label) : field(label, this.input);
  }

  /** @param {Facts} facts @param {string} by */
  adapt(facts, by) {
    const { needs, suits } = this.option;
    const lacking = facts.board && needs && !needs(facts.board) && "This board's design lacks it.";
    this.element.title = lacking || "";
    this.input.disabled = !!this.element.title;
    // With other rows it would cost further passes.
    const isFree = !this.input.disabled && by === "function";
    if (suits && !this.#touched && "checked" in this.input) this.input.checked = isFree && !!suits(facts);
  }

  /** Its key and its value, which is undefined if it is not set. */
  read() {
    const { key, nameKey } = this.option;
    const text = this.input.value.trim();
    const isName = nameKey && !this.input.disabled && !/^(\d[\d_,]*|0x[\da-f_]+)?$/i.test(text);
    return isName ? [nameKey, text] : [key, this.#value()];
  }

  #value() {
    const { input, option } = this;
    if (input.disabled) return undefined;
    if (option.type === "flag") return ("checked" in input && input.checked) || undefined;
    const text = input.value.trim();
    if (text && option.type === "names") return text.split(/[\s,]+/).filter(Boolean);
    if (!text || option.type !== "number") return text || undefined;
    const number = Number(text.replace(/[_, ]/g, ""));
    if (Number.isSafeInteger(number) && number >= 0) return number;
    throw new Error(`“${option.label}” takes a whole number, such as 20000 or 0x4e20.`);
  }
}

/** @param {Control[]} controls */
const valuesOf = (controls) => Object.fromEntries(controls.map((control) => control.read()));

/** @param {Control[]} controls */
const fields = (controls) => h("div", { class: "fields" }, ...controls.map((control) => control.element));

/** @param {string} title @param {Control[]} controls */
const folded = (title, controls) => h("details", {}, h("summary", {}, title), fields(controls));

export class Options {
  #counting;
  #raw;

  /** @param {() => void} changed */
  constructor(changed) {
    const [detail, when, tasks, raw] = [DETAIL, WHEN, TASKS, RAW].map((group) =>
      group.map((option) => new Control(option, changed)),
    );
    this.#counting = [...detail, ...when, ...tasks];
    this.#raw = raw;
    this.element = card(
      "Options",
      fields(detail),
      folded("When to count", when),
      folded("Tasks and interrupts", tasks),
    );
    this.rawElement = folded("For a raw binary", raw);
  }

  /** Disables what cannot work, and sets the defaults. @param {Facts} facts */
  adapt(facts) {
    const typed = (/** @type {string} */ key) => this.#counting.find(({ option }) => option.key === key)?.input.value;
    const hasContext = !!typed("context")?.trim();
    for (const control of this.#counting) control.adapt({ ...facts, hasContext }, String(typed("by")));
  }

  /** Its part of a request's options. */
  read() {
    return valuesOf(this.#counting);
  }

  /** Its part of the request itself. */
  readRaw() {
    return valuesOf(this.#raw);
  }
}
