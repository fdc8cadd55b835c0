/** A total for each task, and the functions or the flame graph of the chosen one. */

import { nameColumn, numberColumn, shareColumn } from "./columns.js";
import { button, empty, hint, toolbar } from "./controls.js";
import { sum } from "./counts.js";
import { fill, h } from "./dom.js";
import { flameView } from "./flame.js";
import { Grid } from "./grid.js";
import { gapsNote } from "./schedule.js";
import { tableView } from "./table.js";
import { narrowed, taskTotals } from "./task-counts.js";

/** @import {Column} from "./grid.js" */
/** @import {TaskTotal} from "./task-counts.js" */
/** @import {Choice, View} from "./types.js" */

const PARTS = [
  { id: "table", label: "Its functions", draw: tableView },
  { id: "flame", label: "Its flame graph", draw: flameView },
];

/** @param {TaskTotal[]} tasks @param {string} event @returns {Column<TaskTotal>[]} */
function columnsOf(tasks, event) {
  const total = (/** @type {TaskTotal} */ task) => task.total;
  const runs = [
    numberColumn("runs", tasks, (task) => task.runs?.count),
    numberColumn("longest run", tasks, (task) => task.runs?.max),
    numberColumn("at clock", tasks, (task) => task.runs?.max_at),
  ];
  return [
    nameColumn("task", tasks, true),
    numberColumn(event, tasks, total),
    shareColumn(total, sum(tasks.map(total))),
    ...(tasks[0].runs ? runs : []),
  ];
}

/** @param {View} view @param {Choice} choice */
export function tasksView(view, choice) {
  const { realtime, calls, total } = view.profile;
  const { event, tasks } = taskTotals(view);
  const detail = h("div", { class: "view" });
  const heading = h("h2", { class: "grow", "aria-live": "polite" });
  const usual = view.profile.task ?? tasks.reduce((most, task) => (task.total > most.total ? task : most)).name;
  const chosen = () => tasks.find(({ name }) => name === choice.task)?.name ?? usual;
  const buttons = PARTS.map((it) =>
    button(it.label, () => {
      choice.part = it.id;
      draw();
    }),
  );
  const grid = new Grid({
    label: "Tasks",
    short: true,
    choice,
    selected: (/** @type {TaskTotal} */ task) => !!calls && task.name === chosen(),
    activate: (task) => {
      [choice.task, choice.zoom] = [task.name, undefined];
      draw();
    },
  });

  function draw() {
    const part = PARTS.find(({ id }) => id === choice.part) ?? PARTS[0];
    grid.refresh();
    heading.textContent = chosen();
    for (const [at, it] of buttons.entries()) it.setAttribute("aria-pressed", String(PARTS[at] === part));
    const own = narrowed(view, chosen());
    if (own.profile.rows.length) fill(detail, part.draw(own, choice));
    else if (calls) fill(detail, empty("Nothing was counted in this task", "Pick another."));
    else
      fill(detail, empty("This profile has no call paths", "`--calls` gives each task's functions and flame graph."));
  }

  grid.setColumns(columnsOf(tasks, event), 1);
  grid.setRows(tasks);
  draw();
  const isWider = tasks[0].runs && realtime?.cycles !== (total.cycles ?? realtime?.cycles);
  return h(
    "div",
    { class: "view" },
    tasks[0].runs && realtime && gapsNote(realtime),
    grid.element,
    isWider && hint("These totals are of all clocks, whether or not they were counted."),
    calls && toolbar(heading, ...buttons),
    detail,
  );
}
