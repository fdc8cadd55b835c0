/** Every run, newest first, a page at a time. They can be searched, and two of them can be picked to compare. */

import { button, empty } from "../views/controls.js";
import { fill, h } from "../views/dom.js";
import { get } from "./api.js";
import { go, setTitle } from "./parts.js";
import { watch } from "./poll.js";
import { runTable } from "./run-table.js";

/** @import {Run, Visit} from "./types.js" */

const PAGE = 25;

/** @param {Visit} visit */
export async function historyPage(visit) {
  setTitle("History");
  const query = new URLSearchParams(location.search);
  let before = Number(query.get("before"));
  // The picks are kept in the address, so they last from page to page.
  let picked = query.getAll("compare").map(Number).filter(Number.isInteger).slice(0, 2);
  const compare = button("Compare", () => go(`/compare/${Math.min(...picked)}/${Math.max(...picked)}`), "primary");
  const [hint, list] = [h("span", { class: "status", role: "status" }), h("div", { class: "view" })];
  const words = h("input", {
    type: "search",
    value: query.get("search"),
    placeholder: "Name, user, option…",
    "aria-label": "Search the runs",
    oninput() {
      before = 0;
      history.replaceState(null, "", address(before));
    },
  });
  const title = h(
    "div",
    { class: "title" },
    h("h1", {}, "History"),
    h("span", { class: "search" }, words),
    hint,
    compare,
  );
  /** @type {{runs: Run[], more: boolean}} */
  let page;

  /** @param {number} before */
  function address(before) {
    const pairs = [["search", words.value.trim()], ["before", before], ...picked.map((id) => ["compare", id])];
    const query = new URLSearchParams(pairs.filter(([, value]) => value).map((pair) => pair.map(String)));
    return query.size ? `/runs?${query}` : "/runs";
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
    const start = h("a", { class: "button primary", href: "/" }, "New run");
    const nothing = words.value.trim()
      ? empty("No run matches", "A run must have every word that is typed.")
      : empty("No runs here", "Upload a program, or try the Linpack example.", start);
    const paging = h(
      "div",
      { class: "actions" },
      before > 0 && h("a", { class: "button", href: address(0) }, "Newest"),
      more && h("a", { class: "button", href: address(runs[runs.length - 1].id) }, "Older"),
    );
    fill(list, runs.length ? runTable(runs, ["compare", (run) => [box(run)]]) : nothing, paging);
    compare.disabled = picked.length < 2;
    hint.textContent = [
      "Tick two runs to compare them",
      `Tick a run to compare with run ${picked[0]}`,
      `Runs ${picked.join(" and ")}`,
    ][picked.length];
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }

  /** Progress changes at every look and is not shown, so it must not cause a redraw. */
  async function ask() {
    const search = words.value;
    const query = new URLSearchParams({ limit: String(PAGE), search, ...(before > 0 && { before: String(before) }) });
    /** @type {typeof page} */
    const { runs, more } = await get(`/runs?${query}`, visit.signal);
    return {
      search,
      more,
      runs: runs.map((run) => ({ ...run, progress: run.progress?.stopping ? run.progress : null })),
    };
  }
  await watch(visit, ask, (answer) => {
    page = answer;
    draw();
    if (!visit.main.contains(list)) fill(visit.main, title, list);
  });
}
