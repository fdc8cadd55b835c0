/** Two runs, compared. */

import { readChoice } from "../views/choice.js";
import { compareView } from "../views/compare.js";
import { button, caveat } from "../views/controls.js";
import { fill, h } from "../views/dom.js";
import { download, get } from "./api.js";
import { action, go, setTitle } from "./parts.js";
import { patiently } from "./poll.js";

/** @import {Diff} from "../views/types.js" */
/** @import {Run, Visit} from "./types.js" */

/** @param {Run} run */
const link = ({ id, name, program, board }) =>
  h("a", { href: `/runs/${id}` }, `run ${id} (${name ?? program} on ${board})`);

/** @param {Visit} visit @param {string} a Before. @param {string} b After. */
export async function comparisonPage(visit, a, b) {
  setTitle(`Runs ${a} and ${b}`);
  const ask = (/** @type {string} */ path) => get(`/runs/${path}`, visit.signal);
  /** @type {[Run, Run, Diff]} */
  const [before, after, diff] = await patiently(visit, () => Promise.all([ask(a), ask(b), ask(`${a}/diff/${b}`)]));
  const errors = h("div", { class: "errors" });
  const actions = h(
    "span",
    { class: "actions" },
    button("Swap", () => go(`/compare/${b}/${a}${location.hash}`)),
    action("Download CSV", errors, () => download(`/runs/${a}/diff/${b}?format=csv`, `runs-${a}-${b}.csv`)),
  );
  const events = diff.events.map(({ event }) => event);
  const sides = h("span", { class: "muted grow" }, "From ", link(before), " to ", link(after));
  fill(
    visit.main,
    h("div", { class: "title" }, h("h1", {}, "Comparison"), sides, actions),
    errors,
    !diff.exact && caveat(diff.caveats?.join("; ") ?? ""),
    compareView(
      diff,
      readChoice(events, events[0], () => {}),
    ),
  );
}
