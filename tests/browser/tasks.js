/**
 * Tasks and interrupts, in offline reports and in a fresh daemon: node tests/browser/tasks.js LOGIN_URL FOLDER
 *
 * FOLDER holds freertos.elf and these profiles of it, each as .json and .html: calls (`--calls`), contexts
 * (`--by context`) and inside (`--inside smooth --context left`). The other reports are those with their data edited.
 */

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { assertFitsWidth, downloaded, grouped, openTab, press, readJson, rowsOf, run, see } from "./browser.js";

const [login, folder] = process.argv.slice(2);
assert(folder, "usage: node tasks.js LOGIN_URL FOLDER");
const { origin } = new URL(login);
const [calls, contexts, inside] = ["calls", "contexts", "inside"].map((it) => readJson(resolve(folder, `${it}.json`)));
const { realtime } = calls;
const MARKUP = "</script><b>";

const address = (name) => pathToFileURL(resolve(folder, `${name}.html`)).href;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const most = (list, of) => list.reduce((best, it) => (of(it) > of(best) ? it : best));
const length = ([start, end]) => end - start;
const chart = (page) => page.getByRole("application");
const cells = async (page, grid, ...headings) =>
  (await rowsOf(page, grid)).map((row) => headings.map((it) => row.get(it)));

let edits = 0;

/** Opens a view of the report `name`, once `edit` has changed its profile. */
async function openEdited(page, name, tab, edit) {
  const html = readFileSync(resolve(folder, `${name}.html`), "utf8").replace(/(?<=id="view">)[^<]*/, (json) => {
    const view = JSON.parse(json);
    edit(view.profile);
    return JSON.stringify(view).replaceAll("<", "\\u003c");
  });
  edits += 1;
  writeFileSync(resolve(folder, `edited-${edits}.html`), html);
  await page.goto(`${address(`edited-${edits}`)}#${tab}`);
}

/** The read-out has this title, and these figures in order. */
async function assertReads(page, title, ...figures) {
  const tip = page.getByRole("tooltip");
  const shown = [await tip.locator("strong").textContent(), ...(await tip.locator("b").allTextContents())];
  assert.deepEqual(shown, [title, ...figures.map(grouped)]);
}

/** The first and the last clock in sight. */
async function range(page) {
  const text = await page.getByRole("status").textContent();
  return text.match(/[\d,]+/g).map((it) => Number(it.replaceAll(",", "")));
}

/** Where `clock` is in the lane `name`. */
async function placeOf(page, name, clock) {
  const [from, to] = await range(page);
  const [tracks, lane] = [
    await page.locator(".tracks").boundingBox(),
    await chart(page).getByTitle(name).boundingBox(),
  ];
  return [tracks.x + (tracks.width * (clock - from)) / (to - from), lane.y + lane.height / 2];
}

const hover = async (page, name, clock) => page.mouse.move(...(await placeOf(page, name, clock)));

function assertNear(found, expected, slack) {
  assert(
    found.every((it, at) => Math.abs(it - expected[at]) <= slack),
    `${found} is not ${expected}`,
  );
}

/** Presses the button `name`, and gives the profile of the run that it starts. */
async function profileFrom(page, name) {
  const from = new URL(page.url()).pathname;
  await press(page, name);
  await page.waitForURL(({ pathname }) => pathname !== from);
  await openTab(page, "Export");
  return JSON.parse(await downloaded(page, "json"));
}

await run((url) => url.startsWith(pathToFileURL(resolve(folder)).href) || new URL(url).origin === origin, {
  async "each task's total is that of its runs"(page) {
    await page.goto(`${address("calls")}#tasks`);
    const expected = realtime.tasks.map(({ name }, at) => {
      const lengths = realtime.runs.filter((run) => run[2] === at).map(length);
      const share = `${((100 * sum(lengths)) / calls.total.cycles).toFixed(1)}%`;
      return [name, share, ...[sum(lengths), lengths.length, Math.max(...lengths)].map(grouped)];
    });
    const shown = await cells(page, "Tasks", "task", "share", "cycles", "runs", "longest run");
    assert.deepEqual(shown.sort(), expected.sort());
  },

  async "the tasks' functions add up to the profile's rows"(page) {
    const name = "vTaskSwitchContext";
    await page.getByRole("searchbox").fill(name);
    const sums = [0, 0, 0];
    for (const task of realtime.tasks) {
      await page.getByRole("gridcell", { name: task.name, exact: true }).click();
      await page.getByRole("heading", { name: task.name, exact: true }).waitFor();
      await see(page.getByRole("grid", { name: "Counts" }).locator(".grid-foot"), grouped(task.runs.cycles));
      if (!(await page.getByRole("gridcell", { name }).count())) continue;
      const [figures] = await cells(page, "Counts", "cycles", "inclusive", "calls");
      for (const at of sums.keys()) sums[at] += Number(figures[at].replaceAll(",", ""));
    }
    const row = calls.rows.find((row) => row.name === name);
    assert.deepEqual(sums, [row.counts.cycles, row.inclusive.cycles, row.calls]);
    await page.getByRole("searchbox").fill("");
  },

  async "a key picks a task, whose flame graph has only its own cycles"(page) {
    await press(page, "Its flame graph");
    await page.getByRole("grid", { name: "Tasks" }).press("Home");
    await page.keyboard.press("Enter");
    const { name, runs } = most(realtime.tasks, (it) => it.runs.cycles);
    await see(page, `All: ${grouped(runs.cycles)} cycles`);
    await page.getByRole("treeitem", { name: `${name}, ${grouped(runs.cycles)} cycles` }).waitFor();
  },

  async "without a record, totals come from the call tree, and a recursion counts once"(page) {
    await openEdited(page, "calls", "tasks", (profile) => {
      const node = (name, cycles, place) => ({ name, calls: 1, counts: { cycles }, ...place });
      profile.realtime = undefined;
      profile.calls.nodes = [
        node("f", 1, { task: MARKUP }),
        node("g", 20, { parent: 0 }),
        node("f", 300, { parent: 1 }),
        node("f", 7, { task: "b" }),
      ];
    });
    assert.deepEqual((await cells(page, "Tasks", "task", "cycles")).flat(), [MARKUP, "321", "b", "7"]);
    const [f, g] = await cells(page, "Counts", "function", "cycles", "inclusive", "calls");
    assert.deepEqual([...f, ...g], ["f", "301", "321", "2", "g", "20", "320", "1"]);
    assert.equal(await page.getByRole("tab", { name: "Schedule" }).count(), 0);
  },

  async "rows by context give totals too, and the option for functions is named"(page) {
    await openEdited(page, "contexts", "tasks", (profile) => Object.assign(profile, { realtime: undefined }));
    const expected = contexts.realtime.tasks.map(({ name, runs }) => [name, grouped(runs.cycles)]);
    assert.deepEqual((await cells(page, "Tasks", "task", "cycles")).sort(), expected.sort());
    await see(page, "--calls");
  },

  async "an interrupt's figures are those of its handlers"(page) {
    await page.goto(`${address("calls")}#schedule`);
    const three = (all) => [Math.min(...all), Math.round(sum(all) / all.length), Math.max(...all)];
    const { handlers, interrupts_off: off } = realtime;
    const expected = [handlers.length, ...three(handlers.map((it) => it[3])), ...three(handlers.map(length))];
    const [row] = await rowsOf(page, "Interrupts");
    assert.deepEqual([...row.values()], ["timer", ...expected.map(grouped)]);
    await see(page, `at most ${grouped(off.cycles)} cycles`);
    await see(page, `${off.pc.toString(16)} in ${off.function} at clock ${grouped(off.start)}`);
  },

  async "the schedule jumps to the worst cases, and draws a latency before its handler"(page) {
    const longest = most(realtime.runs, length);
    await press(page, "Longest run");
    await assertReads(page, `${realtime.tasks[longest[2]].name}: the longest`, longest[0], length(longest));
    const [start, end, , latency] = most(realtime.handlers, (it) => it[3]);
    await press(page, "Worst latency");
    await assertReads(page, "timer: the worst latency", start - latency, latency);
    const { x, width } = await page.locator(".tracks path.series-1").boundingBox();
    const edges = [await placeOf(page, "timer", start - latency), await placeOf(page, "timer", start)];
    assertNear([x, x + width], [edges[0][0], edges[1][0]], 1);
    for (const clock of [start - latency / 2, (start + end) / 2]) {
      await hover(page, "timer", clock);
      await assertReads(page, "timer", start, end - start, latency);
    }
  },

  async "keys walk a lane, zoom and pan"(page) {
    await chart(page).press("Escape");
    assert.deepEqual(await range(page), [0, realtime.cycles]);
    for (const [key, at] of Object.entries({ End: -1, ArrowLeft: -2, Home: 0, ArrowRight: 1 })) {
      const handler = realtime.handlers.at(at);
      await page.keyboard.press(key);
      await assertReads(page, "timer", handler[0], length(handler), handler[3]);
    }
    await page.keyboard.press("ArrowDown");
    await assertReads(page, realtime.tasks[0].name, 0, length(realtime.runs[0]));
    await page.keyboard.press("+");
    const [from, to] = await range(page);
    assertNear([to - from], [realtime.cycles / 2], 1);
    await page.keyboard.press("Shift+ArrowRight");
    assertNear(await range(page), [from + (to - from) / 4, to + (to - from) / 4], 2);
  },

  async "the wheel and a pinch zoom about their place, and a drag pans"(page) {
    const [eighth, slack] = [realtime.cycles / 8, realtime.cycles / 500];
    await press(page, "Reset zoom");
    await hover(page, "timer", 2 * eighth);
    await page.keyboard.down("Control");
    await page.mouse.wheel(0, -200);
    await page.keyboard.up("Control");
    await page.getByRole("button", { name: "Reset zoom", disabled: false }).waitFor();
    assertNear(await range(page), [eighth, 5 * eighth], slack);
    await page.mouse.down();
    await hover(page, "timer", 1.5 * eighth);
    await page.mouse.up();
    assertNear(await range(page), [1.5 * eighth, 5.5 * eighth], slack);

    await press(page, "Reset zoom");
    const [[x, y], session] = [await placeOf(page, "timer", 4 * eighth), await page.context().newCDPSession(page)];
    for (const [type, ...offsets] of [["touchStart", -50, 50], ["touchMove", -100, 100], ["touchEnd"]])
      await session.send("Input.dispatchTouchEvent", {
        type,
        touchPoints: offsets.map((it, id) => ({ id, x: x + it, y })),
      });
    assertNear(await range(page), [2 * eighth, 6 * eighth], slack);
  },

  async "with no tasks, nested handlers, gaps and unknown latencies show as what they are"(page) {
    const times = (count, max, max_at) => ({ count, cycles: max, min: max, max, max_at });
    const interrupts = [{ name: MARKUP, count: 2, latency: times(0, 0, 0), length: times(2, 300, 100) }];
    const handlers = [
      [100, 400, 0, null],
      [200, 250, 0, null],
    ];
    const bare = { cycles: 1000, tasks: [], runs: [], interrupts, handlers, gaps: [[500, 600]], listed_until: 800 };
    await openEdited(page, "inside", "schedule", (profile) => Object.assign(profile, { realtime: bare }));
    assert.deepEqual(await cells(page, "Interrupts", "interrupt", "latency max", "length max"), [[MARKUP, "–", "300"]]);
    await see(page, "leave out 1 gap of 100 cycles");
    for (const [clock, ...reading] of [
      [225, MARKUP, 200, 50, "unknown"],
      [350, MARKUP, 100, 300, "unknown"],
      [550, "not recorded", 500, 100],
      [900, "not recorded", 800, 200],
    ]) {
      await hover(page, MARKUP, clock);
      await assertReads(page, ...reading);
    }
    assert.equal(await page.getByText("Worst latency", { exact: true }).count(), 0);
    assert.equal(await page.locator("main b, [role=tooltip] strong b").count(), 0);
  },

  async "of 100,000 runs in 250 lanes, only the lanes in sight are drawn"(page) {
    await openEdited(page, "calls", "schedule", ({ realtime }) => {
      const runs = (at) => ({ count: 400, cycles: 4000, min: 10, max: 10, max_at: 10 * at });
      realtime.tasks = Array.from({ length: 250 }, (_, at) => ({ name: `task ${at}`, runs: runs(at) }));
      realtime.runs = Array.from({ length: 100_000 }, (_, at) => [10 * at, 10 * at + 10, at % 250]);
    });
    await chart(page).getByTitle("task 249").click();
    await page.keyboard.press("End");
    await assertReads(page, "task 249", 999_990, 10);
    assert((await page.locator(".tracks path").count()) < 30);
  },

  async "a region has its histogram and its longest call, under the task's name"(page) {
    await page.goto(`${address("inside")}#region`);
    const { histogram, longest_after } = inside.region;
    const expected = histogram.map(({ min, max, count }) => [min, max, count].map(grouped));
    assert.deepEqual(await cells(page, "Histogram", "from", "to", "times"), expected);
    await see(page, `--skip ${longest_after} --times 1`);
    await see(page.locator(".facts"), "taskleft");
  },

  async "every view fits a phone"(page) {
    await page.setViewportSize({ width: 375, height: 700 });
    for (const name of ["calls", "inside"]) {
      await page.goto(address(name));
      await page.getByRole("tablist").waitFor();
      for (const tab of await page.getByRole("tab").all()) {
        await tab.click();
        await assertFitsWidth(page);
      }
    }
    await page.setViewportSize({ width: 1280, height: 800 });
  },

  async "the form sends a number as a context, a name as a task, and a kernel's details"(page) {
    await page.goto(login);
    await page.getByLabel("Program", { exact: true }).setInputFiles(resolve(folder, "freertos.elf"));
    for (const title of ["When to count", "Tasks, modes and harts"]) await page.getByText(title).click();
    await page.getByLabel("Record switches").check();
    for (const [label, text, key, value] of [
      ["Only in task or context", "0x10", "context", 16],
      ["Only in task or context", "2nd task", "task", "2nd task"],
      ["Running task's variable", "pxCurrentTCB", "task_variable", "pxCurrentTCB"],
      ["Member with its name", "pcTaskName", "task_name", "pcTaskName"],
      ["Functions that switch", "a, b", "task_switch", ["a", "b"]],
    ]) {
      const asked = page.waitForRequest((it) => it.url().endsWith("/plans") && key in it.postDataJSON().options);
      await page.getByLabel(label).fill(text);
      const { options } = (await asked).postDataJSON();
      assert.deepEqual([options[key], options.realtime], [value, true]);
      await page.getByLabel(label).fill("");
    }
  },

  async "the lab profiles one task's region, and then its longest call alone"(page) {
    await page.getByLabel("Only in task or context").fill("left");
    await page.getByLabel("Inside each call of").fill("smooth");
    assert.deepEqual((await profileFrom(page, "Run")).region, inside.region);
    await openTab(page, "Schedule");
    await press(page, "Interrupts off");
    const { start, cycles } = inside.realtime.interrupts_off;
    await assertReads(page, "interrupts off: the longest", start, cycles);
    await page.setViewportSize({ width: 375, height: 700 });
    await assertFitsWidth(page);
    const { region, total } = await profileFrom(page, "Run the longest alone");
    assert.deepEqual([region.count, total.cycles], [1, inside.region.max]);
  },
});
