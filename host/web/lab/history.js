/** Every run, newest first, a page at a time. Two of them can be picked to compare. */

import { button, empty } from "../views/controls.js";
import { fill, h } from "../views/dom.js";
import { grouped } from "../views/format.js";
import { get } from "./api.js";
import { go, setTitle, stateBadge, when } from "./parts.js";
import { watch } from "./poll.js";

/** @import {Run, Visit} from "./types.js" */

const PAGE = 25;
const HEADINGS = ["compare", "run", "program", "state", "result", "board", "user", "submitted"];

/** @param {Run} run @param {HTMLElement | null} box */
function line({ id, program, state, result, error, board, user, submitted_at }, box) {
  const cells = [
    [box],
    [String(id)],
    [h("a", { href: `/runs/${id}`, id: `open-${id}` }, program)],
    [stateBadge(state), " ", result?.exact === false && h("span", { class: "badge warn" }, "NOT EXACT")],
    [result ? `${grouped(result.total)} ${result.event}` : h("span", { class: "muted reason", title: error }, error)],
    [board],
    [user],
    [when(submitted_at)],
  ];
  return h("tr", {}, ...cells.map((content) => h("td", {}, ...content)));
}

/** @param {Visit} visit */
export async function historyPage(visit) {
  setTitle("History");
  const query = new URLSearchParams(location.search);
  const before = Number(query.get("before"));
  // The picks are kept in the address, so they last from page to page.
  let picked = query.getAll("compare").map(Number).filter(Number.isInteger).slice(0, 2);
  const compare = button("Compare", () => go(`/compare/${Math.min(...picked)}/${Math.max(...picked)}`), "primary");
  const [hint, list] = [h("span", { class: "status", role: "status" }), h("div", { class: "view" })];
  const title = h("div", { class: "title" }, h("h1", {}, "History"), hint, compare);
  /** @type {{runs: Run[], more: boolean}} */
  let page;

  /** @param {number} before */
  function address(before) {
    const query = [...(before ? [`before=${before}`] : []), ...picked.map((id) => `compare=${id}`)].join("&");
    return query ? `/runs?${query}` : "/runs";
  }
  /** @param {Run} run */
  function box({ id, result }) {
    function onchange() {
      picked = picked.includes(id) ? picked.filter((other) => other !== id) : [...picked.slice(-1), id];
      history.replaceState(null, "", address(before));
      draw();
    }
    return (
      result &&
      h("input", {
        type: "checkbox",
        id: `pick-${id}`,
        checked: picked.includes(id),
        "aria-label": `Compare run ${id}`,
        onchange,
      })
    );
  }
  function draw() {
    const { runs, more } = page;
    const focused = document.activeElement?.id;
    const head = h("thead", {}, h("tr", {}, ...HEADINGS.map((text) => h("th", { scope: "col" }, text))));
    const table = h("table", {}, head, h("tbody", {}, ...runs.map((run) => line(run, box(run)))));
    const start = h("a", { class: "button primary", href: "/" }, "New run");
    const paging = h(
      "div",
      { class: "actions" },
      before > 0 && h("a", { class: "button", href: address(0) }, "Newest"),
      more && h("a", { class: "button", href: address(runs[runs.length - 1].id) }, "Older"),
    );
    fill(
      list,
      runs.length
        ? h("div", { class: "history" }, table)
        : empty("No runs here", "Upload a program, or try the Linpack example.", start),
      paging,
    );
    compare.disabled = picked.length < 2;
    hint.textContent = [
      "Tick two runs to compare them",
      `Tick a run to compare with run ${picked[0]}`,
      `Runs ${picked.join(" and ")}`,
    ][picked.length];
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }

  const path = `/runs?limit=${PAGE}${before ? `&before=${before}` : ""}`;
  /** Progress changes at every look and is not shown, so it must not cause a redraw. */
  async function ask() {
    const { runs, more } = await get(path, visit.signal);
    return { runs: runs.map((/** @type {Run} */ run) => ({ ...run, progress: null })), more };
  }
  await watch(visit, ask, (answer) => {
    page = answer;
    draw();
    if (!visit.main.contains(list)) fill(visit.main, title, list);
  });
}
