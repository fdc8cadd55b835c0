/** What the form calls each option, and what each needs of the board. The daemon says which options there are. */

import { capital } from "../views/format.js";

/** @import {Description, Offer} from "./types.js" */

/**
 * @typedef {object} Wording
 * @property {string} label
 * @property {string} [placeholder] For a choice, what to call having made none. Without it, the first is the default.
 * @property {(board: Description) => unknown} [needs]
 */

/** @param {keyof Description} part */
const has = (part) => (/** @type {Description} */ board) => board[part];

/** @param {Description} board */
const hasHarts = (board) => (board.harts ?? 1) > 1;

/** @param {Description} board */
const hasContexts = (board) => board.context_bits || board.tasks;

/** @type {Record<string, Wording>} */
const WORDINGS = {
  functions: { label: "Functions" },
  ranges: { label: "Address ranges" },
  events: { label: "Events" },
  metrics: { label: "Metrics", placeholder: "such as cpi" },
  by: { label: "A row for each" },
  split: { label: "Split a variable", placeholder: "name, or name:line", needs: has("data") },
  calls: { label: "Call paths", needs: has("calls") },
  annotate: { label: "Annotated source" },
  coverage: { label: "Coverage" },
  trail: { label: "Record the order of the code" },
  power: { label: "Power and energy (estimates)", needs: has("sensor") },
  sample: { label: "Sample the PC every", placeholder: "clocks" },
  seed: { label: "Seed of the samples", placeholder: "0" },
  rotate: { label: "Events take turns (estimates)", needs: (board) => (board.groups ?? 1) > 1 },
  attach: { label: "Attach to the running program" },
  engine: { label: "Counters", placeholder: "the best there are" },
  from: { label: "From", placeholder: "symbol or address" },
  until: { label: "Until", placeholder: "symbol or address" },
  inside: { label: "Inside each call of", placeholder: "function", needs: has("regions") },
  every: { label: "Every run from From to Until", needs: has("regions") },
  skip: { label: "Skip the first", placeholder: "runs of the region", needs: has("regions") },
  times: { label: "Count at most", placeholder: "runs of the region", needs: has("regions") },
  markers: { label: "Obey the program's markers", needs: has("regions") },
  interval: { label: "Timeline interval", placeholder: "clocks", needs: has("intervals") },
  follow: { label: "Functions to follow", placeholder: "such as a, b*", needs: has("intervals") },
  cycles: { label: "Stop after", placeholder: "clocks" },
  max_cycles: { label: "Fail after", placeholder: "clocks" },
  context: { label: "Only in task or context", placeholder: "name or number", needs: hasContexts },
  task: { label: "Only in task or context" },
  realtime: { label: "Record switches and interrupts", needs: has("tasks") },
  task_variable: { label: "Running task's variable", placeholder: "symbol, or none", needs: has("tasks") },
  task_name: { label: "Member with its name", placeholder: "member", needs: has("tasks") },
  task_switch: { label: "Functions that switch", placeholder: "a, b", needs: has("tasks") },
  modes: { label: "Only in modes", placeholder: "user, kernel, …" },
  apart: { label: "One row for each of", placeholder: "modes, or none" },
  hart: { label: "Only on hart", placeholder: "all", needs: hasHarts },
  trigger_hart: { label: "From and Until on hart", placeholder: "any", needs: hasHarts },
  isa: { label: "Instruction set", placeholder: "from the code" },
  load_address: { label: "Load address", placeholder: "0x40000000" },
  entry: { label: "Entry", placeholder: "symbol or address" },
  symbols: { label: "Symbols" },
  source_dir: { label: "Source files" },
  boot: { label: "Boot image" },
  kernel: { label: "Kernel's symbols" },
  bitfile: { label: "Bitfile" },
  scope: { label: "Scope" },
};

/** An option that is not listed here is called by its key. @param {string} key @returns {Wording} */
export const wordingOf = (key) => WORDINGS[key] ?? { label: capital(key.replaceAll("_", " ")) };

/**
 * Rewords messages for the form. They name an option by its key in quotes, or by its flag. A name of the user's stands
 * between backticks, and stays as it is.
 * @param {Offer[]} offers
 * @returns {(message: string) => string}
 */
export function inLabels(offers) {
  const own = Object.keys(WORDINGS).map((key) => ({ key, flag: `--${key.replaceAll("_", "-")}` }));
  const pairs = [...own, ...offers].flatMap(({ key, flag }) => [`"${key}"`, flag].map((it) => [it, key]));
  const keys = new Map(/** @type {[string, string][]} */ (pairs));
  keys.set("`statsmod symbols`", "functions");
  return (message) =>
    message.replace("--follow '*'", "--follow *").replace(/`[^`]*`|"\w+"|(?<![\w-])--[\w-]+/g, (word) => {
      const key = keys.get(word);
      return key ? `“${wordingOf(key).label}”` : word;
    });
}
