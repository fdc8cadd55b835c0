/** One run: live while it waits and runs, and its results when it has ended. */

import { hint, inWords, notice } from "../views/controls.js";
import { fill, h } from "../views/dom.js";
import { capital, plural } from "../views/format.js";
import { results, TABS } from "../views/results.js";
import { summary } from "../views/summary.js";
import { get, post } from "./api.js";
import { Console } from "./console.js";
import { exportsView } from "./exports.js";
import { action, folded, runBadges, setTitle, when } from "./parts.js";
import { patiently, pause } from "./poll.js";
import { actions, mayChange } from "./run-actions.js";

/** @import {Tab, View} from "../views/types.js" */
/** @import {Run, Visit} from "./types.js" */

const POLL_MS = 250;

/** @param {Run} run */
const isLive = ({ state }) => state === "queued" || state === "running";

/** @param {Run} run */
const titleOf = ({ name, program }) => name ?? program;

/** @param {Run} run */
function byline({ id, name, program, board, user, submitted_at }) {
  const text = `Run ${id}${name ? ` of ${program}` : ""} on ${board}, by ${user}, `;
  return h("span", { class: "muted grow" }, text, when(submitted_at));
}

/** @param {Run} run */
const commandLine = ({ command }) =>
  folded(
    "The command that repeats it",
    h("code", { class: "command" }, `${command} --server ${location.origin}`),
    hint("Run it where the files are, with your token in `STATSMOD_TOKEN`."),
  );

/** What the run is doing, in a headline and its detail. @param {Run} run */
function doing({ state, position, waiting, progress }) {
  if (state === "queued")
    return [position ? `Queued behind ${plural(position, "run")}` : "Next in the queue", waiting ?? ""];
  if (!progress) return [state === "running" ? "Starting" : "Ended", ""];
  if (progress.stopping) return ["Stopping", progress.pass ? "Its counts so far are being read out." : progress.step];
  const { step, pass, passes, cycles, place } = progress;
  const detail = [passes && `pass ${pass} of ${passes}`, cycles && plural(cycles, "cycle"), place && `at ${place}`];
  return [capital(inWords(step)), detail.filter(Boolean).join(" · ")];
}

/** Shows progress until the run ends, and gives it as it ended. @param {Visit} visit @param {Run} first @param {Console} output */
async function follow(visit, first, output) {
  const [state, headline, detail] = [h("span"), h("h2", { "aria-live": "polite" }), h("p", { class: "muted" })];
  const [bar, errors] = [h("progress", { "aria-label": "Passes done" }), h("div", { class: "errors" })];
  const cancel = action("Cancel", errors, () => post(`/runs/${first.id}/cancel`).then(show), "danger");
  cancel.hidden = !mayChange(visit.session, first);
  const title = h("div", { class: "title" }, h("h1", {}, titleOf(first)), state, byline(first), cancel);
  fill(
    visit.main,
    title,
    commandLine(first),
    errors,
    h("section", { class: "card", "aria-label": "Progress" }, headline, detail, bar),
    output.element,
  );
  /** @param {Run} run */
  function show(run) {
    const [what, more] = doing(run);
    // A screen reader says the headline again whenever it is set.
    if (headline.textContent !== what) headline.textContent = what;
    detail.textContent = more;
    fill(state, ...runBadges(run));
    cancel.disabled = !!run.progress?.stopping;
    // Nothing says how long a pass will be, so a single one has no share to show.
    if (run.progress && run.progress.passes > 1) bar.value = (run.progress.pass - 1) / run.progress.passes;
    else bar.removeAttribute("value");
  }
  let run = first;
  while (isLive(run)) {
    show(run);
    await patiently(visit, () => output.catchUp(visit.signal));
    await pause(POLL_MS);
    run = await patiently(visit, () => get(`/runs/${first.id}`, visit.signal));
  }
  return run;
}

/** @param {Visit} visit @param {string} id */
export async function runPage(visit, id) {
  const { main, signal } = visit;
  const output = new Console(id);
  /** @type {Run} */
  let run = await patiently(visit, () => get(`/runs/${id}`, signal));
  setTitle(`${titleOf(run)}, run ${id}`);
  if (isLive(run)) run = await follow(visit, run, output);
  while (await patiently(visit, () => output.catchUp(signal)));
  /** @type {View | null} */
  const view = run.result && (await patiently(visit, () => get(`/runs/${id}/view`, signal)));

  const errors = h("div", { class: "errors" });
  // The summary says whether it is exact, and so that it is done.
  const [state, failure] = runBadges(run);
  const beside = [run.state !== "done" && state, failure, byline(run), actions(visit.session, run, view, errors)];
  const warnings = run.warnings.filter((warning) => !view?.warnings.includes(warning));
  const notes = [
    commandLine(run),
    errors,
    run.error && notice("error", run.error),
    ...warnings.map((warning) => notice("warning", warning)),
  ];
  if (!view) {
    fill(main, h("div", { class: "title" }, h("h1", {}, titleOf(run)), ...beside), ...notes, output.element);
    return;
  }
  /** @type {Tab[]} */
  const more = [
    { id: "console", label: "Console", draw: () => output.element },
    { id: "export", label: "Export", draw: (view, choice) => exportsView(id, view, choice) },
  ];
  fill(main, summary(view, titleOf(run), ...beside), ...notes, results(view, [...TABS, ...more], signal));
}
