/** Checks of each view against the profile that it shows. The lab and the offline report must both pass them. */

import assert from "node:assert/strict";
import {
  assertFitsWidth,
  assertTableShows,
  grouped,
  HOSTILE_NAME,
  hottest,
  openTab,
  press,
  rowsOf,
  see,
} from "./browser.js";

const tooltip = (page) => page.getByRole("tooltip").textContent();

const includes = (text, part) => assert(text.includes(part), `expected “${part}” in “${text}”`);

/** `profileOf` gives the profile that is open. It has call paths, a timeline and source. */
export const viewSteps = (profileOf) => ({
  async "the table has every count of every row"(page) {
    await openTab(page, "Table");
    await assertTableShows(page, profileOf());
  },

  async "a slash goes to the filter, which takes patterns"(page) {
    await page.keyboard.press("/");
    await page.keyboard.type("d?xpy");
    const rows = await rowsOf(page, "Counts");
    assert.deepEqual(rows.map((row) => row.get("function")).sort(), ["daxpy", "dmxpy", "total"]);
    const daxpy = profileOf().rows.find(({ name }) => name === "daxpy");
    const shown = rows.find((row) => row.get("function") === "daxpy");
    assert.deepEqual([shown.get("inclusive"), shown.get("calls")], [daxpy.inclusive.cycles, daxpy.calls].map(grouped));
    await page.getByRole("searchbox").fill("");
  },

  async "an arrow key opens the next tab, and bars rank by any event"(page) {
    await page.getByRole("tab", { name: "Table" }).press("ArrowRight");
    assert.equal(new URL(page.url()).hash, "#bars");
    await page.getByLabel("Event").selectOption("loads");
    const most = Math.max(...profileOf().rows.map(({ counts }) => counts.loads));
    assert.equal((await rowsOf(page, "Bars"))[0].get("loads"), grouped(most));
    await page.getByLabel("Event").selectOption("cycles");
  },

  async "the stall view reads out each cause exactly"(page) {
    await openTab(page, "Stalls");
    await page.getByRole("grid").press("ArrowDown");
    const [{ counts }] = hottest(profileOf());
    for (const cause of ["instructions", "icache_stalls", "hazard_stalls", "flush_cycles"]) {
      includes(await tooltip(page), cause + grouped(counts[cause]));
    }
  },

  async "the timeline reads out an interval, and zooms"(page) {
    await openTab(page, "Timeline");
    const [plot, { intervals }] = [page.getByRole("application"), profileOf().timeline];
    await plot.press("End");
    includes(await tooltip(page), `Cycles ${grouped(intervals.at(-1).start)} to ${grouped(intervals.at(-1).end)}`);
    await plot.hover({ position: { x: 0.5, y: 60 } });
    includes(await tooltip(page), "Cycles 0 to");
    await plot.press("Home");
    for (const [name, { cycles }] of Object.entries(intervals[0].rows))
      if (cycles) includes(await tooltip(page), name + grouped(cycles));
    await plot.press("+");
    assert.equal(await page.getByText(`cycle ${grouped(intervals.at(-1).end)}`).count(), 0);
    await press(page, "Reset zoom");
    await see(page, `cycle ${grouped(intervals.at(-1).end)}`);
  },

  async "the flame graph zooms, searches and takes keys"(page) {
    await openTab(page, "Flame graph");
    const inclusive = (name) => grouped(profileOf().rows.find((row) => row.name === name).inclusive.cycles);
    await page.getByRole("treeitem", { name: /^dgefa,/ }).click();
    await see(page, `In sight: ${inclusive("dgefa")} cycles`);
    await page.keyboard.press("ArrowUp");
    await page.keyboard.press("Enter");
    await see(page, `In sight: ${inclusive("main")} cycles`);
    await page.keyboard.press("Escape");
    await see(page, `All: ${grouped(profileOf().total.cycles)} cycles`);
    await page.getByRole("searchbox").fill("daxpy");
    await see(page, `Matches: ${inclusive("daxpy")} cycles`);
  },

  async "a row leads to its source, whose lines add up to it and unfold"(page) {
    await openTab(page, "Table");
    await page.getByRole("gridcell", { name: "daxpy" }).click();
    assert.equal(new URL(page.url()).hash, "#source?filter=daxpy&function=daxpy");
    await page.getByRole("searchbox").fill("");
    const lines = await rowsOf(page, "Code");
    const sum = lines.reduce((sum, line) => sum + Number(line.get("cycles").replaceAll(",", "")), 0);
    assert.equal(sum, profileOf().rows.find(({ name }) => name === "daxpy").counts.cycles);
    assert(
      lines.some((line) => line.get("").includes("daxpy(")),
      "the source's text is shown",
    );
    await page.getByRole("grid", { name: "Code" }).press("Enter");
    assert((await rowsOf(page, "Code")).some((line) => line.get("line").startsWith("0x4")));
  },

  async "a long listing keeps few of its lines in the document"(page) {
    await page.getByRole("grid", { name: "Functions" }).press("Home");
    await page.keyboard.press("Enter");
    await page.getByLabel("Disassembly").check();
    assert(Number(await page.getByRole("grid", { name: "Code" }).getAttribute("aria-rowcount")) > 100);
    assert((await rowsOf(page, "Code")).length < 60);
  },

  async "every view fits a phone"(page) {
    await page.setViewportSize({ width: 400, height: 800 });
    for (const tab of await page.getByRole("tab").all()) {
      await tab.click();
      await assertFitsWidth(page);
    }
    await page.setViewportSize({ width: 1280, height: 800 });
  },
});

/** The open profile has a function whose name is markup. */
export async function assertHostileNameIsText(page) {
  await openTab(page, "Table");
  await page.getByRole("searchbox").fill("<script>");
  for (const [tab, grid] of [
    ["Table", "Counts"],
    ["Bars", "Bars"],
    ["Stalls", "Cycles by cause"],
  ]) {
    await openTab(page, tab);
    assert.equal((await rowsOf(page, grid))[0].get("function"), HOSTILE_NAME);
  }
  await openTab(page, "Flame graph");
  await page.getByRole("treeitem", { name: HOSTILE_NAME }).first().hover();
  includes(await tooltip(page), HOSTILE_NAME);
  assert.equal(await page.locator("main script, main img, [role=tooltip] script").count(), 0);
}

/** The open comparison is of these two profiles. */
export async function assertComparisonShows(page, before, after) {
  const cycles = ({ rows, other, total }, name) =>
    ({ total, "(other)": other })[name]?.cycles ?? rows.find((row) => row.name === name)?.counts.cycles;
  const rows = await rowsOf(page, "Changes");
  assert(rows.length > 1, "some row changed");
  for (const row of rows) {
    const [old, now] = [before, after].map((profile) => cycles(profile, row.get("name")));
    const change = (now ?? 0) - (old ?? 0);
    const expected = [
      ...[old, now].map((it) => (it === undefined ? "–" : grouped(it))),
      (change > 0 ? "+" : "") + grouped(change),
    ];
    assert.deepEqual([row.get("before"), row.get("after"), row.get("change")], expected, row.get("name"));
  }
}
