/**
 * The lab's whole flow, against a fresh daemon with one simulated board: node tests/browser/lab.js LOGIN_URL FOLDER
 *
 * FOLDER holds linpack.elf with its .bin, .map, .c and the command line's profile of it as .json; hostile.elf, whose
 * names and output are markup; and endless.elf, which prints `started` and never ends. It must do more than jump
 * to itself, which the host takes for a hang. run.fst is a waveform of program.elf on the CPU of cpu.toml, and
 * played.json its profile.
 */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  assertFitsWidth,
  assertTableShows,
  downloaded,
  HOSTILE_NAME,
  isDark,
  openTab,
  press,
  readJson,
  rowsOf,
  run,
  see,
} from "./browser.js";
import { assertComparisonShows, assertHostileNameIsText, viewSteps } from "./views.js";

const [login, folder] = process.argv.slice(2);
assert(folder, "usage: node lab.js LOGIN_URL FOLDER");
const { origin, hash } = new URL(login);
const linpack = readJson(join(folder, "linpack.json"));

/** What earlier steps made. */
const made = {};

const runId = (page) => new URL(page.url()).pathname.split("/")[2];
const follow = (page, name) => page.getByRole("link", { name, exact: true }).click();
const choose = (page, slot, name) => page.getByLabel(slot, { exact: true }).setInputFiles(join(folder, name));
const planned = (page, text) => see(page.getByRole("status", { name: "Plan" }), text);

async function startWith(page, program) {
  await page.goto(origin);
  await choose(page, "Program", program);
}

/** Presses the button `name`, and waits for the results of the run that it starts. */
async function finish(page, name = "Run") {
  const from = new URL(page.url()).pathname;
  await press(page, name);
  await page.waitForURL(({ pathname }) => pathname !== from);
  await page.locator(".summary, .badge.bad").first().waitFor();
  assert.equal(await page.locator(".title .badge").first().textContent(), "exact");
  return runId(page);
}

async function exportedProfile(page) {
  await openTab(page, "Export");
  return JSON.parse(await downloaded(page, "json"));
}

await run((url) => new URL(url).origin === origin, {
  async "without a token there is only the form, which refuses a wrong one"(page) {
    await page.goto(`${origin}/runs`);
    await page.getByLabel("Token").fill("wrong");
    await press(page, "Log in");
    await see(page.getByRole("alert"), "does not know that token");
  },

  async "a pasted token leads on to the page, and logging out forgets it"(page) {
    await page.getByLabel("Token").fill(hash.replace("#token=", ""));
    await page.keyboard.press("Enter");
    await see(page, "No runs here");
    await press(page, "Log out");
    await page.getByLabel("Token").waitFor();
    assert.equal(await page.evaluate(() => localStorage.length), 0);
  },

  async "the log-in address lets the user in, and loses its token"(page) {
    await page.goto(login);
    await planned(page, "Choose a program");
    assert.equal(page.url(), `${origin}/`);
  },

  async "a file that is no program is refused, with the reason"(page) {
    const buffer = readFileSync(join(folder, "linpack.elf")).subarray(0, 100);
    await page
      .getByLabel("Program", { exact: true })
      .setInputFiles({ name: "cut.elf", mimeType: "application/octet-stream", buffer });
    await planned(page, "cut.elf");
    assert(await page.getByRole("button", { name: "Run", exact: true }).isDisabled());
  },

  async "functions are found by pattern and ticked, and the plan follows"(page) {
    await choose(page, "Program", "linpack.elf");
    await planned(page, `${linpack.rows.length} rows`);
    await page.getByLabel("Take everything").uncheck();
    await planned(page, "Tick a function");
    await page.keyboard.press("/");
    await page.keyboard.type("dge*");
    assert.deepEqual((await rowsOf(page, "Functions")).map((row) => row.get("function")).sort(), ["dgefa", "dgesl"]);
    await press(page, "Tick matching");
    await planned(page, "Needs 1 pass: 2 rows");
    await page.getByRole("searchbox").fill("axp");
    await page.getByRole("gridcell", { name: "daxpy" }).click();
    await page.getByLabel("traps").uncheck();
    await page.getByLabel("sleep_cycles").uncheck();
    await planned(page, `3 rows × ${linpack.events.length - 1} events`);
    await page.getByLabel("Address ranges").fill("nonsense");
    await page.locator(".launch .bad").waitFor();
    await page.getByLabel("Address ranges").fill("");
    await page.getByText("When to count").click();
    await page.getByLabel("Until", { exact: true }).fill("absent");
    await planned(page, "“Functions” lists its functions");
    await page.getByLabel("Until", { exact: true }).fill("");
    await page.getByLabel("Every run from From to Until").check();
    await planned(page, "“Every run from From to Until” has no meaning without a region; give “Inside each call of”");
    await page.getByLabel("Every run from From to Until").uncheck();
    await page.getByText("When to count").click();
  },

  async "a run of the ticked functions counts just those"(page) {
    made.some = await finish(page);
    made.someProfile = await exportedProfile(page);
    const { rows, events } = made.someProfile;
    assert.deepEqual(
      events,
      linpack.events.filter((event) => event !== "traps"),
    );
    const cycles = (rows) => rows.map(({ name, counts }) => [name, counts.cycles]).sort();
    assert.deepEqual(cycles(rows), cycles(linpack.rows.filter(({ name }) => /^(dge..|daxpy)$/.test(name))));
  },

  async "a run of everything equals the command line's, and has the uploaded source"(page) {
    await follow(page, "New run");
    await page.getByLabel("Take everything").check();
    await page.getByLabel("All exact events").check();
    await choose(page, "Source files", "linpack.c");
    await see(page, "linpack.c (");
    await page.getByLabel("Annotated source").check();
    made.all = await finish(page);
    await assertTableShows(page, linpack);
    await openTab(page, "Source");
    await page.getByRole("searchbox").fill("daxpy");
    await page.getByRole("gridcell", { name: "daxpy", exact: true }).click();
    await see(page.getByRole("grid", { name: "Code" }), "daxpy(");
    await openTab(page, "Console");
    await see(page.getByRole("log"), "passed");
  },

  async "a raw binary with its map gives the same counts"(page) {
    await startWith(page, "linpack.bin");
    await choose(page, "Symbols", "linpack.map");
    await page.getByRole("searchbox").fill("daxpy");
    await page.getByRole("gridcell", { name: "daxpy" }).waitFor();
    await finish(page);
    const { total, rows } = await exportedProfile(page);
    const daxpy = (rows) => rows.find(({ name }) => name === "daxpy").counts;
    assert.deepEqual([total, daxpy(rows)], [linpack.total, daxpy(linpack.rows)]);
  },

  async "progress and the console are live, outlast a lost connection, and end with Cancel"(page) {
    await startWith(page, "endless.elf");
    await page.getByText("When to count").click();
    await page.getByLabel("Fail after").fill("100_000_000_000");
    await press(page, "Run");
    await see(page.getByRole("log"), "started");
    await see(page.getByRole("region", { name: "Progress" }), /\d cycles/);
    await page.context().setOffline(true);
    await see(page.getByRole("alert"), "does not answer");
    await page.context().setOffline(false);
    await page.getByRole("alert").waitFor({ state: "detached" });
    assert.equal((await page.getByRole("log").textContent()).trim(), "started");
    await press(page, "Cancel");
    await see(page.locator(".badge"), "cancelled");
  },

  async "a deleted run is gone"(page) {
    const address = page.url();
    await press(page, "Delete");
    await press(page, "Delete for good");
    await page.waitForURL(`${origin}/runs`);
    await page.goto(address);
    await see(page, "This page cannot be shown");
  },

  async "names and output that are markup stay text"(page) {
    await startWith(page, "hostile.elf");
    await page.getByRole("searchbox").fill("script");
    await see(page.getByRole("grid"), HOSTILE_NAME);
    await finish(page);
    await assertHostileNameIsText(page);
    await openTab(page, "Console");
    await see(page.getByRole("log"), "<img src=x onerror=alert(1)>");
    assert.equal(await page.locator("img").count(), 0);
  },

  async "a run can be run again"(page) {
    const first = runId(page);
    assert.notEqual(await finish(page, "Run again"), first);
  },

  async "one click profiles Linpack"(page) {
    await follow(page, "New run");
    await finish(page, "Run the Linpack example");
    made.example = await exportedProfile(page);
    assert.match(await downloaded(page, "csv"), /^daxpy,/m);
  },

  ...viewSteps(() => made.example),

  async "the history leads to a run, whose link and theme outlast a reload"(page) {
    await follow(page, "History");
    await page.locator(`a[href="/runs/${made.all}"]`).click();
    await openTab(page, "Stalls");
    assert(!(await isDark(page)));
    await press(page, "Switch between light and dark");
    await page.reload();
    assert.equal(page.url(), `${origin}/runs/${made.all}#stalls`);
    await page.getByRole("grid", { name: "Cycles by cause" }).waitFor();
    assert(await isDark(page));
  },

  async "two runs are picked and compared"(page) {
    await follow(page, "Compare…");
    await page.getByLabel(`Compare run ${made.some}`, { exact: true }).check();
    await press(page, "Compare");
    assert.equal(page.url(), `${origin}/compare/${made.some}/${made.all}`);
    await assertComparisonShows(page, made.someProfile, linpack);
    await page.getByText(/Not the same request: the first profile has “Functions” .*no “Functions”/).waitFor();
    assert.match(await downloaded(page, "Download CSV"), /^name,event,before,after/);
  },

  async "a waveform takes the place of the board"(page) {
    await startWith(page, "program.elf");
    await page.getByText("A waveform, or a kernel").click();
    await choose(page, "Waveform", "run.fst");
    await choose(page, "Waveform's design", "cpu.toml");
    await page.getByLabel("Scope").fill("tb.gpu");
    await planned(page, "it has one at `tb.cpu`");
    await page.getByLabel("Scope").fill("tb.cpu");
    await planned(page, "7 events");
    await finish(page);
    assert.deepEqual((await exportedProfile(page)).total, readJson(join(folder, "played.json")).total);
  },

  async "the boards are listed, and each page fits a phone"(page) {
    await page.setViewportSize({ width: 400, height: 800 });
    for (const name of ["New run", "History", "Boards"]) {
      await follow(page, name);
      await page.getByRole("heading", { name }).waitFor();
      await assertFitsWidth(page);
    }
    await see(page.getByRole("region", { name: "sim" }), "icache_misses");
  },
});
