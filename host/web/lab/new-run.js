/** The form for a new run. It asks the daemon what each change would cost. */

import { notice } from "../views/controls.js";
import { fill, h } from "../views/dom.js";
import { plural } from "../views/format.js";
import { ApiError, get, messageOf, post } from "./api.js";
import { EventPicker } from "./event-picker.js";
import { FileSlot } from "./file-slot.js";
import { FunctionPicker } from "./function-picker.js";
import { inLabels, Options } from "./options.js";
import { action, card, field, go, setTitle, stateBadge } from "./parts.js";
import { patiently, pause, watch } from "./poll.js";

/** @import {Board, Plan, Symbols, Visit} from "./types.js" */

/** How long typing must rest before the daemon is asked. */
const SETTLE_MS = 200;
const MOST_HARTS = 8;

class Form {
  /** @type {Board[]} */ #boards = [];
  /** The design that the events were listed for. */
  #design = "";
  /** @type {{question: string, answer: Symbols} | undefined} */ #symbols;
  #planning = new AbortController();
  #select = h("select", { "aria-label": "Board", onchange: () => this.#boardChanged() });
  #boardState = h("span");
  #boardProblem = h("div", { class: "errors" });
  #warnings = h("div", { class: "errors" });
  #errors = h("div", { class: "errors" });
  #verdict = h("p", { class: "grow", role: "status", "aria-label": "Plan" });
  #functions = new FunctionPicker(() => this.#plan());
  #events = new EventPicker(() => this.#plan());
  #options = new Options(() => this.#plan());
  #run = action("Run", this.#errors, () => this.#submit("/runs", this.#request()), "primary");
  #scope = h("input", { type: "text", placeholder: "only if it has several CPUs", oninput: () => this.#plan() });
  #scopeField = h("div", { class: "fields" }, field("Scope", this.#scope));
  #files;
  /** The programs of hart 1 and those after it. */ #harts;

  /** @param {number} limit The largest upload. */
  constructor(limit) {
    /** @param {string} label @param {string} hint */
    const slot = (label, hint, many = false) => new FileSlot({ label, hint, many, limit, changed: () => this.#plan() });
    this.#files = {
      program: slot("Program", "Drop or pick an ELF file, or a raw binary"),
      symbols: slot("Symbols", "Optional: maps, nm's output or ELF files, such as a ROM's", true),
      sources: slot("Source files", "Optional: the text for annotated source", true),
      bitfile: slot("Bitfile", "Optional: loaded into the FPGA first"),
      waveform: slot("Waveform", "Optional: a VCD, FST or GHW file to profile in place of the board"),
      design: slot("Waveform's design", "Optional: a design file that names the CPU's signals"),
    };
    this.#harts = Array.from({ length: MOST_HARTS - 1 }, (_, at) =>
      slot(`Hart ${at + 1}'s program`, "Optional: an ELF file, if it runs another"),
    );
    const refusal = h("div", { class: "errors" });
    const example = action("Run the Linpack example", refusal, () =>
      this.#submit("/examples/linpack", { board: this.#board?.name }),
    );
    const board = h("label", { class: "picker" }, "Board", this.#select);
    const slots = [...Object.values(this.#files), ...this.#harts].map(({ element }) => element);
    this.parts = [
      h(
        "div",
        { class: "title" },
        h("h1", {}, "New run"),
        board,
        this.#boardState,
        h("span", { class: "grow" }),
        example,
      ),
      refusal,
      this.#boardProblem,
      h(
        "div",
        { class: "form" },
        card("Files", ...slots, this.#scopeField, this.#options.rawElement, this.#warnings),
        this.#functions.element,
        h("div", {}, this.#events.element, this.#options.element),
      ),
      h("div", { class: "launch" }, this.#errors, this.#verdict, this.#run),
    ];
  }

  get #board() {
    return this.#boards.find(({ name }) => name === this.#select.value);
  }

  get #bitfile() {
    return this.#board?.takes_bitfile ? this.#files.bitfile.uploads[0] : undefined;
  }

  get #waveform() {
    const [file, design] = [this.#files.waveform, this.#files.design].map(({ uploads }) => uploads[0]?.id);
    return file && this.#board?.kind === "sim"
      ? { file, design, scope: this.#scope.value.trim() || undefined }
      : undefined;
  }

  /** @param {Board[]} boards */
  setBoards(boards) {
    const names = (/** @type {Board[]} */ boards) => boards.map(({ name }) => name).join();
    if (names(boards) !== names(this.#boards)) {
      const chosen = this.#board?.name ?? boards.find(({ state }) => state !== "offline")?.name;
      fill(this.#select, ...boards.map(({ name }) => h("option", { value: name, selected: name === chosen }, name)));
    }
    this.#boards = boards;
    this.#boardChanged();
  }

  #boardChanged() {
    const board = this.#board;
    if (!board) return;
    fill(this.#boardState, stateBadge(board.state), board.queued > 0 && ` ${plural(board.queued, "run")} queued`);
    fill(this.#boardProblem, board.problem && notice("warning", `${board.name}: ${board.problem}`));
    this.#files.bitfile.element.hidden = !board.takes_bitfile;
    this.#files.waveform.element.hidden = board.kind !== "sim";
    for (const [at, { element }] of this.#harts.entries()) element.hidden = at + 1 >= (board.description?.harts ?? 1);
    if (this.#listEvents()) this.#plan();
  }

  /** Says whether they have changed. A waveform has its own, which are all counted. */
  #listEvents() {
    const description = this.#waveform ? null : (this.#board?.description ?? null);
    const design = JSON.stringify([this.#board?.name, description]);
    if (design === this.#design) return false;
    this.#design = design;
    this.#events.load(description);
    return true;
  }

  /** The part of the request that decides what the functions are. */
  #program() {
    const { program, symbols } = this.#files;
    if ([...Object.values(this.#files), ...this.#harts].some(({ busy }) => busy)) return undefined;
    const files = symbols.uploads.map(({ id }) => id).join(",");
    const ids = { program: program.uploads[0]?.id, symbols: files || undefined };
    return ids.program === undefined ? undefined : { board: this.#board?.name, ...ids, ...this.#options.readRaw() };
  }

  #request() {
    return {
      ...this.#program(),
      sources: this.#files.sources.uploads.map(({ id }) => id),
      hart_programs: Object.fromEntries(
        this.#harts.flatMap(({ element, uploads }, at) =>
          element.hidden ? [] : uploads.map(({ id }) => [at + 1, id]),
        ),
      ),
      bitfile: this.#bitfile?.id,
      waveform: this.#waveform,
      options: { ...this.#functions.read(), ...this.#events.read(), ...this.#options.read() },
    };
  }

  /** @param {string} path @param {object} request */
  async #submit(path, request) {
    go(`/runs/${(await post(path, request)).id}`);
  }

  /** @param {string} text @param {"muted" | "good" | "warn" | "bad"} tone */
  #say(text, tone) {
    fill(this.#verdict, h("span", { class: tone }, text));
    this.#run.disabled = tone === "muted" || tone === "bad";
  }

  #adapt() {
    const hasDebugInfo = this.#symbols?.answer.has_debug_info ?? false;
    this.#listEvents();
    this.#events.element.hidden = !!this.#waveform;
    for (const part of [this.#files.design.element, this.#scopeField]) part.hidden = !this.#waveform;
    // A bitfile or a waveform brings its own design, of which nothing is known here.
    const board = this.#bitfile || this.#waveform ? null : (this.#board?.description ?? null);
    this.#options.adapt({ board, hasDebugInfo, takesAll: this.#functions.takesAll });
  }

  /** @param {{question: string, answer: Symbols}} [symbols] */
  #setSymbols(symbols) {
    this.#symbols = symbols;
    this.#functions.load(symbols?.answer.functions ?? []);
    fill(this.#warnings, ...(symbols?.answer.warnings ?? []).map((warning) => notice("warning", warning)));
    this.#adapt();
  }

  /** @param {object} program @param {AbortSignal} signal */
  async #readSymbols(program, signal) {
    const question = JSON.stringify(program);
    if (question === this.#symbols?.question) return;
    this.#setSymbols();
    this.#setSymbols({ question, answer: await post("/symbols", program, signal) });
  }

  /** Each call abandons the one before, so an answer to an older form is never shown. */
  async #plan() {
    this.#planning.abort();
    this.#planning = new AbortController();
    const { signal } = this.#planning;
    this.#adapt();
    fill(this.#errors);
    try {
      const program = this.#program();
      if (!program) {
        if (!this.#files.program.uploads.length) this.#setSymbols();
        return this.#say(this.#files.program.uploads.length ? "Uploading…" : "Choose a program to begin.", "muted");
      }
      this.#say("Working out the passes…", "muted");
      await pause(SETTLE_MS);
      /** @type {Plan} */
      const plan = await patiently({ main: this.#errors, signal }, async () => {
        await this.#readSymbols(program, signal);
        return post("/plans", this.#request(), signal);
      });
      const passes = `${plan.at_least ? "at least " : ""}${plural(plan.passes, "pass", "passes")}`;
      this.#say(`Needs ${passes}: ${plural(plan.rows, "row")} × ${plural(plan.events.length, "event")}`, "good");
    } catch (error) {
      // 409 says only that the plan must wait for the board.
      if (!signal.aborted)
        this.#say(inLabels(messageOf(error)), error instanceof ApiError && error.status === 409 ? "warn" : "bad");
    }
  }
}

/** It outlives the page, so that a second run starts from the first one's files and ticks. @type {Form | undefined} */
let kept;

/** @param {Visit} visit */
export async function newRunPage(visit) {
  setTitle("New run");
  kept ??= new Form(visit.session.limits.upload_bytes);
  const form = kept;
  await watch(
    visit,
    () => get("/boards", visit.signal),
    ({ boards }) => {
      form.setBoards(boards);
      if (!visit.main.contains(form.parts[0])) fill(visit.main, ...form.parts);
    },
  );
}
