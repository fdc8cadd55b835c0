/**
 * Reading offline reports, with a mouse, a finger and the keyboard: node tests/browser/reading.js FOLDER
 *
 * FOLDER holds these as .html and .json. Of tests/fixtures/templates.cpp: phases (every function followed, with calls and
 * source), lines (by line), other (only `main` has a row) and stopped (cut short). Of a program with two bursts: power
 * (inside them), dumps (by its markers) and brief (too short for energy). by-energy.html ranks that by energy, and diff.html compares it with itself.
 */

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { assertFitsWidth, grouped, hottest, openTab, press, readJson, rowsOf, run, SCREENS, see } from "./browser.js";

const [folder] = process.argv.slice(2);
assert(folder, "usage: node reading.js FOLDER");
const address = (name) => pathToFileURL(resolve(folder, `${name}.html`)).href;
const [phases, other, stopped, power] = ["phases", "other", "stopped", "power"].map((name) =>
  readJson(resolve(folder, `${name}.json`)),
);
const blocks = hottest(phases).filter(({ name }) => name.includes("process_one_block"));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const plot = (page) => page.getByRole("application");
const shownName = (page) => page.locator(".whole-name").textContent();

/** A fresh load, even if only the fragment differs. */
async function open(page, name, fragment = "") {
  await page.goto("about:blank");
  await page.goto(address(name) + fragment);
  await page.getByRole("tablist").waitFor();
}

/** The letters of each name that are in sight. One is left out where an ellipsis covers it. */
const lettersInSight = (labels) =>
  labels.map((label) => {
    const { left, right: edge } = label.getBoundingClientRect();
    const stretches = [...label.children].map((stretch) => {
      const [range, text] = [new Range(), stretch.textContent];
      const cover = stretch.scrollWidth > stretch.clientWidth ? 7 : 0;
      const end = Math.min(edge, stretch.getBoundingClientRect().right - cover);
      function fits(at) {
        range.setStart(stretch.firstChild, at);
        range.setEnd(stretch.firstChild, at + 1);
        const box = range.getBoundingClientRect();
        return box.left >= left - 1 && box.right <= end + 1;
      }
      return [...text].filter((_, at) => fits(at)).join("") + (cover ? "…" : "");
    });
    return [label.title, stretches.join("")];
  });

async function assertToldApart(scope, least) {
  await scope.locator(".label").first().waitFor();
  const shown = new Map(await scope.locator(".label").evaluateAll(lettersInSight));
  assert(shown.size >= least, `only ${shown.size} names`);
  assert.equal(new Set(shown.values()).size, shown.size, [...shown.values()].join("\n"));
}

/** The read-out's text. All of it must be on the screen. */
async function readOut(page) {
  const tip = page.getByRole("tooltip");
  const [{ x, y, width, height }, screen] = [await tip.boundingBox(), page.viewportSize()];
  assert(x >= 0 && y >= 0 && x + width <= screen.width && y + height <= screen.height, `${[x, y, width, height]}`);
  assert.equal(await tip.evaluate((it) => it.scrollHeight - it.clientHeight), 0);
  return tip.textContent();
}

const steps = ({ hasTouch }) => {
  /** A tap or a click, at a share of the width. */
  async function poke(locator, share = 0.5) {
    const { width, height } = await locator.boundingBox();
    await locator[hasTouch ? "tap" : "click"]({ position: { x: share * width, y: height / 2 } });
  }
  return {
    async "names that differ only late are told apart in every view"(page) {
      assert.equal(blocks.length, 12);
      await open(page, "phases");
      for (const tab of ["Table", "Bars", "Stalls", "Timeline", "Callers", "Source"]) {
        await openTab(page, tab);
        await assertToldApart(
          page.getByRole("grid", { name: /^(Counts|Bars|Cycles by cause|What ran|Functions)$/ }),
          6,
        );
        await assertFitsWidth(page);
      }
      await openTab(page, "Flame graph");
      await poke(page.getByRole("treeitem", { name: /stage<32/ }));
      if (!hasTouch) await assertToldApart(page.getByRole("tree"), 8);
      await poke(page.getByRole("treeitem", { name: blocks[0].name.replace("16", "32") }).first());
      assert.equal(await shownName(page), blocks[0].name.replace("16", "32"));
    },

    async "the whole name is a tap or a key away"(page) {
      await open(page, "stopped");
      const [{ name }] = hottest(stopped);
      await page.getByRole("grid").press("ArrowDown");
      assert.equal(await readOut(page), name);
      await page.keyboard.press("Escape");
      await poke(page.getByRole("gridcell").first());
      assert.equal(await readOut(page), name);
    },

    async "each of twelve phases is found at its time, and has a colour once it is zoomed to"(page) {
      await open(page, "phases", "#timeline");
      const { intervals } = phases.timeline;
      await plot(page).press("Home");
      const named = new Set();
      for (const { rows } of intervals) {
        const text = await readOut(page);
        for (const [name, { cycles }] of Object.entries(rows).filter(([, { cycles }]) => cycles > 2500)) {
          assert(text.includes(name + grouped(cycles)), text);
          named.add(name);
        }
        await page.keyboard.press("ArrowRight");
      }
      assert(blocks.every(({ name }) => named.has(name)));
      const { name } = blocks.at(-1);
      const at = intervals.findLastIndex(({ rows }) => rows[name].cycles === 5000);
      await open(page, "phases", `#timeline?zoom=${at}-${at + 2}`);
      const row = (await rowsOf(page, "What ran")).find((row) => row.get("function") === name);
      assert.equal(row.get("cycles"), grouped(sum(intervals.slice(at, at + 2).map(({ rows }) => rows[name].cycles))));
      assert.equal(await page.getByRole("gridcell", { name }).locator(".series-rest").count(), 0);
    },

    async "a tap reads out any chart, and the keyboard's read-out stays on the screen"(page) {
      await open(page, "phases", "#timeline");
      const last = phases.timeline.intervals.at(-2);
      await poke(page.locator("figure.main svg"), (last.start + last.end) / 2 / phases.total.cycles);
      assert((await readOut(page)).startsWith(`Cycles ${grouped(last.start)} to`));
      for (const event of Object.keys(last.total).slice(1)) {
        await page.keyboard.press("ArrowDown");
        assert((await readOut(page)).endsWith(event + grouped(last.total[event])));
      }
      await open(page, "stopped", "#stalls");
      await poke(page.locator(".stack").first());
      assert((await readOut(page)).includes(`instructions${grouped(hottest(stopped)[0].counts.instructions)}`));
    },

    async "a run that was cut short has its timeline"(page) {
      await open(page, "stopped", "#timeline");
      await see(page, `cycle ${grouped(stopped.total.cycles)}`);
    },

    async "of 100,000 intervals each can be read out, and a chart has at most 1,000 steps"(page) {
      const html = readFileSync(resolve(folder, "stopped.html"), "utf8").replace(/(?<=id="view">)[^<]*/, (json) => {
        const view = JSON.parse(json);
        const slice = (_, at) => ({ start: 10 * at, end: 10 * at + 10, total: { cycles: 10, loads: at % 7 } });
        view.profile.timeline.intervals = Array.from({ length: 100_000 }, slice);
        return JSON.stringify(view).replaceAll("<", "\\u003c");
      });
      writeFileSync(resolve(folder, "long.html"), html);
      await open(page, "long", "#timeline?event=loads");
      await plot(page).press("End");
      assert.equal(await readOut(page), `Cycles 999,990 to 1,000,000loads${99_999 % 7}`);
      assert.equal((await page.locator("figure.main path").getAttribute("d")).match(/H/g).length, 1000);
    },

    async "dumps that hold the same clocks are not added up"(page) {
      await open(page, "dumps", "#timeline");
      const last = readJson(resolve(folder, "dumps.json")).dumps.at(-1).rows;
      const shown = (await rowsOf(page, "What ran")).find((row) => row.get("function") === "burst");
      assert.equal(shown.get("most in a dump"), grouped(last.burst.cycles));
    },

    async "what a view lacks is explained, and Reset zoom keeps the keyboard's place"(page) {
      await open(page, "phases", "#timeline?event=bus_writes&zoom=1-9");
      await see(page, "follow functions only for cycles");
      await page.getByRole("button", { name: "Reset zoom" }).press("Enter");
      await page.keyboard.press("Home");
      assert.match(await readOut(page), /^Cycles 0 to/);
      await open(page, "phases", "#callers?function=absent");
      await see(page, "nothing on `absent`");
      await open(page, "brief", "#energy");
      await see(page.getByRole("tabpanel"), "too few readings");
    },

    async "power has a gap where none was measured"(page) {
      for (const tab of ["#energy", "#timeline"]) {
        await open(page, "power", tab);
        const chart = page.locator("figure", { hasText: "simulated power" }).locator("svg");
        const isFilled = (x) => chart.locator("path").evaluate((path, x) => path.isPointInFill({ x, y: 990 }), x);
        assert.deepEqual([await isFilled(50), await isFilled(500), await isFilled(950)], [true, false, true]);
        await poke(chart, 0.5);
        assert.match(await readOut(page), /not measured$/);
        await poke(chart, 0.05);
        assert.match(await readOut(page), /\d mW$/);
      }
    },

    async "energy keeps its notice in a comparison, has a prefix however small, and can rank a report"(page) {
      await open(page, "diff");
      await see(page.getByRole("tabpanel"), /estimate.*the power is simulated/);
      await open(page, "by-energy");
      assert.equal(await page.locator("[aria-sort=descending]").textContent(), "energy");
      const html = readFileSync(resolve(folder, "power.html"), "utf8");
      const tiny = html.replaceAll(`"energy_j":${hottest(power)[0].energy_j}`, '"energy_j":4.2e-11');
      writeFileSync(resolve(folder, "tiny.html"), tiny);
      await open(page, "tiny", "#energy");
      await see(page.getByRole("grid"), "42 pJ");
    },

    async "a frame leads to its callers, its callees and the hottest line of its source"(page) {
      await open(page, "phases", "#flame");
      const stage = phases.rows.find(({ name }) => name.includes("stage<32"));
      await poke(page.getByRole("treeitem", { name: stage.name }));
      await press(page, "Its callers and callees");
      const [caller] = await rowsOf(page, "Callers");
      assert.deepEqual([...caller.values()], ["main", grouped(stage.inclusive.cycles), "100.0%", "1"]);
      const callees = await rowsOf(page, "Callees");
      const own = blocks.filter(({ name }) => name.includes("32>"));
      assert.deepEqual(
        callees.map((row) => [row.get("callee"), row.get("cycles")]),
        own.map(({ name, counts }) => [name, grouped(counts.cycles)]),
      );
      await page.getByRole("grid", { name: "Callees" }).press("Home");
      await page.keyboard.press("Enter");
      assert.equal(await shownName(page), own[0].name);
      await page.getByRole("button", { name: "Its source" }).press("Enter");
      const line = page.getByRole("grid", { name: "Code" }).getByRole("row", { selected: true });
      await line.scrollIntoViewIfNeeded();
      const { x } = await line.getByText("The hottest line").boundingBox();
      assert(x < page.viewportSize().width / 2 + 200 * !hasTouch, "the text is in sight");
    },

    async "a recursion counts once among the callers"(page) {
      await open(page, "phases", "#callers?function=descend");
      const { inclusive } = phases.rows.find(({ name }) => name === "descend");
      const callers = (await rowsOf(page, "Callers")).map((row) =>
        ["caller", "cycles", "calls"].map((it) => row.get(it)),
      );
      assert.deepEqual(callers.flat(), ["main", grouped(inclusive.cycles), "1", "descend", "0", "3"]);
    },

    async "a row for a line opens that line"(page) {
      await open(page, "lines", "#table?filter=cpp:9");
      await poke(page.getByRole("gridcell").first());
      await see(page.getByRole("grid", { name: "Code" }).getByRole("row", { selected: true }), "sink = Phase");
    },

    async "the view, the event, the sort, the filter and the zoom outlast a reload and Back"(page) {
      await open(page, "phases");
      await page.getByLabel("Event").selectOption("loads");
      await page.getByRole("searchbox").fill("<short, 32>");
      await page.getByRole("button", { name: "function", exact: true }).press("Enter");
      const rows = await rowsOf(page, "Counts");
      await openTab(page, "Timeline");
      await plot(page).press("+");
      const axis = await page.locator(".axis").textContent();
      await openTab(page, "Flame graph");
      await poke(page.getByRole("treeitem", { name: /stage<32/ }));
      await page.reload();
      assert.match(await shownName(page), /stage<32/);
      await page.goBack();
      await see(page.locator("figure.main"), "loads");
      assert.equal(await page.locator(".axis").textContent(), axis);
      await page.goBack();
      assert.deepEqual(await rowsOf(page, "Counts"), rows);
      await page.reload();
      assert.deepEqual(await rowsOf(page, "Counts"), rows);
    },

    async "an address with nonsense in it opens the view as it starts"(page) {
      await open(page, "phases");
      for (const tab of await page.getByRole("tab").evaluateAll((tabs) => tabs.map(({ id }) => id.slice(4)))) {
        await open(page, "phases", `#${tab}?event=x&zoom=9-999999&sort=-&function=%&hart=7&open=1&line=a&__proto__=b`);
        assert.equal(await page.getByRole("tabpanel").getByText("NaN").count(), 0);
      }
    },

    async "what fell in no row has its CPI"(page) {
      await open(page, "other");
      const row = (await rowsOf(page, "Counts")).find((row) => row.get("function") === "(other)");
      assert.equal(row.get("cpi"), (other.other.cycles / other.other.instructions).toFixed(2));
    },
  };
};

const isOurs = (url) => url.startsWith(pathToFileURL(resolve(folder)).href);
for (const screen of SCREENS) await run(isOurs, steps(screen), screen);
