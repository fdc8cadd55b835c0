/** One program's total across its runs, so that a team sees when it got slower. */

import { readChoice } from "../views/choice.js";
import { relative } from "../views/compare.js";
import { empty, hint, toolbar } from "../views/controls.js";
import { fill, h } from "../views/dom.js";
import { grouped, plural } from "../views/format.js";
import { figure, Plot } from "../views/plot.js";
import { get } from "./api.js";
import { setTitle } from "./parts.js";
import { patiently } from "./poll.js";
import { runTable } from "./run-table.js";

/** @import {Subject} from "../views/plot.js" */
/** @import {Run, Visit} from "./types.js" */

/** @param {Run} run */
const totalOf = ({ result }) => result?.total ?? 0;

/** @param {Run} before @param {Run} after */
const changeOf = (before, after) => relative({ name: "", before: totalOf(before), after: totalOf(after) });

/** @param {Run[]} runs The oldest first. @param {string} event @returns {Subject} */
function subjectOf(runs, event) {
  /** @param {number} at */
  function read(at) {
    const [before, run] = [runs[at - 1], runs[at]];
    const reading = { label: event, value: grouped(totalOf(run)), share: before && changeOf(before, run) };
    return { title: `Run ${run.id}${run.name ? `: ${run.name}` : ""}`, readings: [reading] };
  }
  return {
    label: "Trend",
    count: runs.length,
    place: (at) => at,
    ticks: (from, to) => [from, to - 1].map((at) => `run ${runs[at].id}`),
    charts(steps) {
      const caption = {
        name: event,
        kind: "main",
        scale: (/** @type {number} */ peak) => `from 0 to ${grouped(peak)}`,
      };
      const tops = steps.map(({ from }) => totalOf(runs[from]));
      const grew = steps.map(({ from }, at) => (from && totalOf(runs[from - 1]) < tops[at] ? 0 : tops[at]));
      const layers = [
        { colour: "series-0", tops: grew },
        { colour: "series-3", tops },
      ];
      return [{ element: figure(caption, steps, layers), read }];
    },
  };
}

/** @param {Visit} visit @param {string} id One of the runs. */
export async function trendPage(visit, id) {
  const ask = (/** @type {string} */ path) => get(`/runs/${id}${path}`, visit.signal);
  /** @type {[Run, {runs: Run[], more: boolean}]} */
  const [own, { runs, more }] = await patiently(visit, () => Promise.all([ask(""), ask("/trend")]));
  setTitle(`${own.program} across its runs`);
  const title = h("h1", {}, `${own.program} on ${own.board}`);
  const event = runs[0]?.result?.event;
  if (!event) {
    fill(visit.main, title, empty("No run of it has finished", "Only whole runs are held against each other."));
    return;
  }
  const plot = new Plot(
    subjectOf(runs.toReversed(), event),
    readChoice([], event, () => {}),
  );
  /** @param {Run} run */
  function change(run) {
    const before = runs[runs.indexOf(run) + 1];
    const tone = before && totalOf(run) > totalOf(before) ? "bad" : "";
    return [before && h("a", { href: `/compare/${before.id}/${run.id}`, class: tone }, changeOf(before, run))];
  }
  const extent = `${more ? "The last " : ""}${plural(runs.length, "whole run")} that counted the same stretch as run ${id}, and ended as it did.`;
  fill(
    visit.main,
    toolbar(title, h("span", { class: "grow" }), plot.reset),
    hint(`${extent} One that took more than the run before it is orange. Its change leads to the comparison.`),
    h("div", { class: "sheet fitted" }, plot.element),
    runTable(runs, ["change", change]),
  );
}
