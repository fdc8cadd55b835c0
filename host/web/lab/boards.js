/** The lab's boards: what each is doing, and what its design can count. */

import { facts, hint, notice } from "../views/controls.js";
import { fill, h } from "../views/dom.js";
import { grouped, scaled } from "../views/format.js";
import { get } from "./api.js";
import { setTitle, stateBadge } from "./parts.js";
import { watch } from "./poll.js";

/** @import {Board, Description, Visit} from "./types.js" */

/** @param {Description} description @param {boolean} takesBitfile */
function abilities({ soc, calls, intervals, regions, tasks, groups = 1, events }, takesBitfile) {
  const all = {
    "loading programs": soc,
    bitfiles: takesBitfile,
    "call paths": calls,
    timelines: intervals,
    regions,
    "tasks and interrupts": tasks,
    "events in turns": groups > 1,
  };
  const present = Object.entries(all).flatMap(([name, has]) => (has ? [name] : []));
  return [
    present.length > 0 && h("p", {}, h("b", {}, "Supports "), present.join(", ")),
    h("p", { class: "muted" }, h("b", {}, "Counts "), events.join(", ")),
  ];
}

/** @param {Board} board */
function boardCard({ name, kind, state, problem, queued, running, time_limit_s, takes_bitfile, description }) {
  const current = running !== null && h("a", { href: `/runs/${running}` }, `run ${running}`);
  return h(
    "section",
    { class: "card", "aria-label": name },
    h("div", { class: "title" }, h("h2", {}, name), stateBadge(state), current),
    problem && notice("warning", problem),
    facts([
      ["link", kind],
      ["queued", grouped(queued)],
      ["time limit", `${grouped(time_limit_s)} s`],
      !!description && ["design", description.name],
      !!description?.cpu && ["CPU", description.cpu.name],
      !!description && ["clock", scaled(description.clock_hz, "Hz")],
      !!description && ["events at once", grouped(description.lanes)],
      !!description?.table && ["rows at once", grouped(description.table.rows)],
    ]),
    ...(description
      ? abilities(description, takes_bitfile)
      : [h("p", { class: "muted" }, "It has not described itself yet.")]),
  );
}

/** @param {Visit} visit */
export async function boardsPage(visit) {
  setTitle("Boards");
  const version = hint(`statsmod ${visit.session.version}`);
  await watch(
    visit,
    () => get("/boards", visit.signal),
    ({ boards }) => fill(visit.main, h("h1", {}, "Boards"), ...boards.map(boardCard), version),
  );
}
