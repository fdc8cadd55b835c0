/** The form for a new run. It asks the daemon what each change would cost. */

import { empty, inWords, notice } from "../views/controls.js";
import { fill, h } from "../views/dom.js";
import { plural } from "../views/format.js";
import { ApiError, get, messageOf, post } from "./api.js";
import { EventPicker } from "./event-picker.js";
import { Files } from "./files.js";
import { FunctionPicker } from "./function-picker.js";
import { Options } from "./options.js";
import { action, card, go, setTitle, stateBadge } from "./parts.js";
import { patiently, pause, watch } from "./poll.js";

/** @import {Board, Description, Plan, Symbols, Visit} from "./types.js" */

/** How long typing must rest before the daemon is asked. */
const SETTLE_MS = 200;

class Form {
  /** @type {Board[]} */ #boards = [];
  #mayLoad = false;
  /** The design that the events were listed for. */
  #design = "";
  /** The files that the functions were listed for. */
  #listed = "";
  /** The design that a simulator would pick for them. @type {{board?: string, description?: Description | null}} */
  #picked = {};
  #planning = new AbortController();
  #select = h("select", { "aria-label": "Board", onchange: () => this.#boardChanged() });
  #boardState = h("span");
  #boardProblem = h("div", { class: "errors" });
  #warnings = h("div", { class: "errors" });
  #errors = h("div", { class: "errors" });
  #verdict = h("p", { class: "grow", role: "status", "aria-label": "Plan" });
  #name = h("input", { type: "text", maxlength: 200, placeholder: "Name (optional)", "aria-label": "The run's name" });
  #functions = new FunctionPicker(() => this.#plan());
  #events = new EventPicker(() => this.#plan());
  #run = action("Run", this.#errors, () => this.#submit("/runs", this.#request()), "primary");
  #files;
  #options;

  /** @param {Visit} visit */
  constructor({ session, offers }) {
    this.#files = new Files(session.limits.upload_bytes, () => this.#plan());
    this.#options = new Options(offers, () => this.#plan());
    const refusal = h("div", { class: "errors" });
    const example = action("Run the Linpack example", refusal, () =>
      this.#submit("/examples/linpack", { board: this.#board?.name }),
    );
    const board = h("label", { class: "picker" }, "Board", this.#select);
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
        card("Files", ...this.#files.parts, this.#options.rawElement, this.#warnings),
        this.#functions.element,
        h("div", {}, this.#options.element, this.#events.element),
      ),
      h("div", { class: "launch" }, this.#errors, this.#verdict, this.#name, this.#run),
    ];
  }

  get #board() {
    return this.#boards.find(({ name }) => name === this.#select.value);
  }

  /** @param {Board[]} boards @param {boolean} mayLoad The user may bring a bitfile. */
  setBoards(boards, mayLoad) {
    const names = (/** @type {Board[]} */ boards) => boards.map(({ name }) => name).join();
    if (names(boards) !== names(this.#boards)) {
      const chosen = this.#board?.name ?? boards.find(({ state }) => state !== "offline")?.name;
      fill(this.#select, ...boards.map(({ name }) => h("option", { value: name, selected: name === chosen }, name)));
    }
    [this.#boards, this.#mayLoad] = [boards, mayLoad];
    this.#boardChanged();
  }

  #boardChanged() {
    const board = this.#board;
    if (!board) return;
    fill(this.#boardState, stateBadge(board.state), board.queued > 0 && ` ${plural(board.queued, "run")} queued`);
    fill(this.#boardProblem, board.problem && notice("warning", `${board.name}: ${board.problem}`));
    if (this.#adapt()) this.#plan();
  }

  /** Fits the form to the board and the files, and says whether the design has changed. */
  #adapt() {
    const picked = this.#picked.board === this.#board?.name ? this.#picked.description : null;
    const own = picked ?? this.#board?.description ?? null;
    // Given a second 64-bit program, a simulator picks a design with two harts.
    this.#files.adapt(this.#board, Math.max(own?.harts ?? 1, picked?.wide ? 2 : 1), this.#mayLoad);
    // A waveform has events of its own, which are all counted.
    const description = this.#files.hasWaveform ? null : own;
    this.#events.element.hidden = this.#files.hasWaveform;
    this.#options.adapt(this.#files.bringsDesign ? null : description);
    const [before, design] = [this.#design, JSON.stringify([this.#board?.name, description])];
    if (design !== before) this.#events.load(description);
    this.#design = design;
    return design !== before;
  }

  /** The part of the request that decides what the functions are. */
  #program() {
    return { board: this.#board?.name, ...this.#files.readProgram(), ...this.#options.readRaw() };
  }

  #request() {
    const options = { ...this.#functions.read(), ...this.#events.read(), ...this.#options.read() };
    return { ...this.#program(), ...this.#files.read(), name: this.#name.value, options };
  }

  /** @param {string} path @param {object} request */
  async #submit(path, request) {
    const { id } = await this.#files.supplying(() => post(path, request));
    this.#name.value = "";
    go(`/runs/${id}`);
  }

  /** @param {string} text @param {"muted" | "good" | "warn" | "bad"} tone */
  #say(text, tone) {
    fill(this.#verdict, h("span", { class: tone }, text));
    this.#run.disabled = tone === "muted" || tone === "bad";
  }

  /** @param {string} listed @param {Symbols} [symbols] */
  #setSymbols(listed, symbols) {
    this.#listed = listed;
    this.#functions.load(symbols?.functions ?? []);
    fill(this.#warnings, ...(symbols?.warnings ?? []).map((warning) => notice("warning", warning)));
  }

  /** @param {AbortSignal} signal @returns {Promise<Plan>} */
  async #ask(signal) {
    const program = this.#program();
    if (JSON.stringify(program) !== this.#listed) {
      this.#setSymbols("");
      const symbols = await post("/symbols", program, signal);
      this.#setSymbols(JSON.stringify(program), symbols);
      this.#picked = { board: program.board, description: symbols.description };
      this.#adapt();
    }
    return post("/plans", this.#request(), signal);
  }

  /** Each call abandons the one before, so an answer to an older form is never shown. */
  async #plan() {
    this.#planning.abort();
    this.#planning = new AbortController();
    const { signal } = this.#planning;
    if (!this.#files.readProgram().program) this.#picked = {};
    this.#adapt();
    fill(this.#errors);
    if (this.#files.busy) return this.#say("Uploading…", "muted");
    if (!this.#files.readProgram().program) {
      this.#setSymbols("");
      return this.#say("Choose a program to begin.", "muted");
    }
    this.#say("Working out the passes…", "muted");
    await pause(SETTLE_MS);
    try {
      const plan = await patiently({ main: this.#errors, signal }, () =>
        this.#files.supplying(() => this.#ask(signal)),
      );
      const passes = `${plan.at_least ? "at least " : ""}${plural(plan.passes, "pass", "passes")}`;
      this.#say(`Needs ${passes}: ${plural(plan.rows, "row")} × ${plural(plan.events.length, "event")}`, "good");
    } catch (error) {
      // 409 says only that the plan must wait for the board.
      if (!signal.aborted)
        this.#say(inWords(messageOf(error)), error instanceof ApiError && error.status === 409 ? "warn" : "bad");
    }
  }
}

/** It outlives the page, so that a second run starts from the first one's files and ticks. @type {Form | undefined} */
let kept;

/** @param {Visit} visit */
export async function newRunPage(visit) {
  setTitle("New run");
  const { role } = visit.session;
  if (role === "reader") {
    const history = h("a", { class: "button primary", href: "/runs" }, "See the runs");
    fill(visit.main, empty("This token can only read", "To make runs, ask for one with the role `user`.", history));
    return;
  }
  kept ??= new Form(visit);
  const form = kept;
  await watch(
    visit,
    () => get("/boards", visit.signal),
    ({ boards }) => {
      form.setBoards(boards, role !== "user");
      if (!visit.main.contains(form.parts[0])) fill(visit.main, ...form.parts);
    },
  );
}
