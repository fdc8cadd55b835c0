/** A field for each option that the daemon offers, so the form can ask all that the command line can. */

import { h } from "../views/dom.js";
import { wordingOf } from "./labels.js";
import { card, field, folded } from "./parts.js";

/** @import {Description, Offer} from "./types.js" */

/** These show at first. The others are folded away under the headings that the command line's help has. */
const FIRST = ["by", "interval", "follow", "calls", "annotate", "coverage", "power"];
/** Other parts of the form ask for these. */
const ELSEWHERE = ["functions", "ranges", "events", "task"];
/** A field for a number may hold a name, which goes under another key. @type {Record<string, string>} */
const NAME_KEYS = { context: "task", entry: "entry_name" };

/** What a raw binary does not say of itself. @type {Pick<Offer, "key" | "kind" | "choices">[]} */
const RAW = [
  { key: "isa", kind: "text", choices: ["rv32", "rv64", "sparc"] },
  { key: "load_address", kind: "address", choices: [] },
  { key: "entry", kind: "address", choices: [] },
];

class Control {
  /** @param {Pick<Offer, "key" | "kind" | "choices"> & {help?: string}} offer @param {() => void} oninput */
  constructor(offer, oninput) {
    const [{ kind, choices }, { label, placeholder }] = [offer, wordingOf(offer.key)];
    this.offer = offer;
    const options = [
      placeholder && h("option", { value: "" }, placeholder),
      ...choices.map((value) => h("option", { value }, value)),
    ];
    this.input =
      kind === "text" && choices.length
        ? h("select", { oninput, "aria-label": label }, ...options)
        : h("input", { type: kind === "flag" ? "checkbox" : "text", placeholder, spellcheck: "false", oninput });
    this.input.name = offer.key;
    this.element = kind === "flag" ? h("label", { class: "tick" }, this.input, label) : field(label, this.input);
  }

  /** What is typed stays, and counts again on a board that has what it needs. @param {Description | null} board */
  adapt(board) {
    const { needs } = wordingOf(this.offer.key);
    this.input.disabled = !!board && !!needs && !needs(board);
    this.element.title = this.input.disabled ? "This board's design lacks it." : (this.offer.help ?? "");
  }

  /** Its key and its value, which is undefined if it is not set. */
  read() {
    const [{ input }, { key, kind }] = [this, this.offer];
    const text = input.value.trim();
    if (input.disabled || !text) return [key, undefined];
    if (kind === "flag") return [key, ("checked" in input && input.checked) || undefined];
    if (kind === "text") return [key, text];
    // A C++ name may hold commas, so the daemon parts these.
    if (kind === "names") return [key, [text]];
    if (kind === "words") return [key, this.#words(text)];
    if (NAME_KEYS[key] && !/^(\d[\d_,]*|0x[\da-f_]+)$/i.test(text)) return [NAME_KEYS[key], text];
    return [key, this.#number(text)];
  }

  /** @param {string} text */
  #words(text) {
    const hasChoices = this.offer.choices.length > 0;
    const words = (hasChoices ? text.toLowerCase() : text).split(/[\s,]+/);
    return words.filter((word) => word && !(hasChoices && word === "none"));
  }

  /** @param {string} text */
  #number(text) {
    const [number, isAddress] = [Number(text.replace(/_|[, ](?=\d{3}\b)/g, "")), this.offer.kind === "address"];
    if (Number.isSafeInteger(number) && number >= 0 && !(isAddress && number >= 2 ** 32)) return number;
    const wanted = isAddress ? "an address up to 0xffffffff" : "a whole number, such as 20000 or 0x4e20";
    throw new Error(`“${wordingOf(this.offer.key).label}” takes ${wanted}.`);
  }
}

/** @param {Control[]} controls */
const valuesOf = (controls) => Object.fromEntries(controls.map((control) => control.read()));

/** Ticks come last, as they take a line each. @param {Control[]} controls */
function fields(controls) {
  const isFlag = (/** @type {Control} */ it) => Number(it.offer.kind === "flag");
  return h("div", { class: "fields" }, ...controls.toSorted((a, b) => isFlag(a) - isFlag(b)).map((it) => it.element));
}

export class Options {
  #counting;
  #raw;

  /** @param {Offer[]} offers @param {() => void} changed */
  constructor(offers, changed) {
    const own = offers.filter(({ key }) => !ELSEWHERE.includes(key));
    const controls = own.map((offer) => ({ ...offer, control: new Control(offer, changed) }));
    const groups = Map.groupBy(controls, ({ key, group }) => (FIRST.includes(key) ? "" : group));
    const part = (/** @type {string} */ title) => fields((groups.get(title) ?? []).map(({ control }) => control));
    this.#counting = controls.map(({ control }) => control);
    this.#raw = RAW.map((offer) => new Control(offer, changed));
    this.element = card("Options", part(""), ...[...groups.keys()].map((title) => title && folded(title, part(title))));
    this.rawElement = folded("For a raw binary", fields(this.#raw));
  }

  /** Disables what cannot work. @param {Description | null} board Null if its design is not known. */
  adapt(board) {
    for (const control of this.#counting) control.adapt(board);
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
