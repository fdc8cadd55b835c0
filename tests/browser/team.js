/**
 * A lab with two boards and several users: node tests/browser/team.js LOGIN_URL FOLDER
 *
 * LOGIN_URL is that of `keeper`, an administrator. The files viewer and student in FOLDER hold a reader's and a user's
 * tokens. FOLDER also has linpack.elf with its .bin, .map and .c, a slower
 * later/linpack.elf, templates.cpp and .elf, failing.elf, which exits with 3, and endless.elf.
 */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { assertFitsWidth, downloaded, grouped, openTab, press, rowsOf, run, SCREENS, see } from "./browser.js";

const [login, folder] = process.argv.slice(2);
assert(folder, "usage: node team.js LOGIN_URL FOLDER");
const { origin } = new URL(login);
const read = (name) => readFileSync(join(folder, name), "utf8").trim();
const LONG_NAME = "w".repeat(200);

/** What earlier steps made. */
const made = {};

const follow = (page, name) => page.getByRole("link", { name, exact: true }).click();
const choose = (page, slot, name) => page.getByLabel(slot, { exact: true }).setInputFiles(join(folder, name));
const planned = (page, text) => see(page.getByRole("status", { name: "Plan" }), text);
const offered = (page, name) => page.getByRole("button", { name, exact: true }).count();

async function startWith(page, program) {
  await page.goto(origin);
  await choose(page, "Program", program);
  for (const summary of await page.locator("summary").all()) await summary.click();
}

/** Presses the button `name`, and gives the number and the profile of the run that it starts. */
async function finish(page, name = "Run") {
  const from = new URL(page.url()).pathname;
  await press(page, name);
  await page.waitForURL(({ pathname }) => pathname !== from);
  await openTab(page, "Export");
  return { id: new URL(page.url()).pathname.split("/")[2], ...JSON.parse(await downloaded(page, "json")) };
}

const isOurs = (url) => new URL(url).origin === origin;

await run(isOurs, {
  async "the form has a field for each option of a request, and shows few at first"(page) {
    await page.goto(login);
    await planned(page, "Choose a program");
    assert((await page.locator(".fields :is(input, select):visible").count()) < 10);
    const headers = { Authorization: `Bearer ${login.split("=")[1]}` };
    const { components } = await (await page.request.get(`${origin}/api/v1/openapi.json`, { headers })).json();
    const fields = await page.locator(".fields [name]").evaluateAll((all) => all.map(({ name }) => name));
    const others = Object.keys(components.schemas.Recipe.properties).filter((key) => !fields.includes(key));
    // The first three have pickers, and a task goes in the field for a context.
    assert.deepEqual(others.sort(), ["events", "functions", "ranges", "task"]);
  },

  async "the form ticks nothing by itself, and its command repeats the run"(page) {
    await startWith(page, "linpack.elf");
    await planned(page, "Needs 1 pass");
    assert.equal(await page.locator(".fields :checked[type]").count(), 0);
    for (const [label, text] of Object.entries({
      Metrics: "cpi",
      "Inside each call of": "daxpy",
      "Skip the first": "2",
      "Count at most": "3",
      "Timeline interval": "1e4",
      "Functions to follow": "daxpy, dge*",
    }))
      await page.getByLabel(label).fill(text);
    const { region, metrics } = await finish(page);
    assert.deepEqual([region.count, metrics.map(({ name }) => name)], [3, ["cpi"]]);
    await page.getByText("The command that repeats it").click();
    const flags = "--metrics cpi --inside daxpy --skip 2 --times 3 --interval 10000 --follow 'daxpy, dge*'";
    await see(page, `statsmod profile linpack.elf ${flags} --board big --server ${origin}`);
  },

  async "a boot image, a kernel and attaching are asked for"(page) {
    await startWith(page, "linpack.elf");
    const asked = (test) => page.waitForRequest((it) => /(plans|symbols)$/.test(it.url()) && test(it.postDataJSON()));
    await Promise.all([asked((it) => it.options?.attach), page.getByLabel("Attach to the running program").check()]);
    await choose(page, "Boot image", "failing.elf");
    const hasBoth = ({ boot, kernel }) => boot && kernel && boot !== kernel;
    await Promise.all([asked(hasBoth), choose(page, "Kernel's symbols", "linpack.map")]);
  },

  async "errors and advice name the form's fields, and Entry takes a symbol"(page) {
    await startWith(page, "linpack.bin");
    await choose(page, "Symbols", "linpack.map");
    await page.getByLabel("Timeline interval").fill("0");
    await planned(page, "“Timeline interval” cannot be `0`; write a whole number from 1");
    await page.getByLabel("Timeline interval").fill("2,5");
    await planned(page, "“Timeline interval” takes a whole number");
    await page.getByLabel("Timeline interval").fill("");
    await page.getByLabel("Load address").fill("0x140000000");
    await planned(page, "“Load address” takes an address up to 0xffffffff");
    await page.getByLabel("Load address").fill("0x4000_0000");
    await page.getByLabel("Entry").fill("_start");
    await finish(page);
    assert.match(await page.locator(".command").textContent(), /--load-address 0x40000000 --entry _start/);
    for (const tab of await page.getByRole("tab").all()) {
      await tab.click();
      assert.doesNotMatch(await page.locator(".results :is(.empty, .hint)").allTextContents().then(String), /--\w/);
    }
    await page.goto(`${origin}/histroy`);
    await see(page.getByRole("alert"), "The lab has no such page");
  },

  async "the form outlasts the run that it made"(page) {
    await startWith(page, "failing.elf");
    await finish(page);
    await press(page, "Delete");
    await press(page, "Delete for good");
    await page.waitForURL(`${origin}/runs`);
    await follow(page, "New run");
    await page.getByLabel("The run's name").fill(LONG_NAME);
    made.failing = await finish(page);
    assert.equal(made.failing.exit_status, 3);
  },

  async "ticks outlast another board and a rebuilt program, and source files add up"(page) {
    await startWith(page, "linpack.elf");
    await page.getByRole("searchbox").fill("dge*");
    await see(page.getByRole("grid"), "dgefa");
    await press(page, "Tick matching");
    await page.getByLabel("All exact events").uncheck();
    for (const event of ["cycles", "loads"]) await page.getByLabel(event, { exact: true }).check();
    await page.getByLabel("Annotated source").check();
    for (const name of ["linpack.c", "templates.cpp", "linpack.c"]) {
      await choose(page, "Source files", name);
      await see(page, `${name} (`);
    }
    await see(page, /^templates.cpp \([^)]*\), linpack.c \([^)]*\)$/);
    for (const board of ["small", "big"]) {
      await page.getByLabel("Board").selectOption(board);
      await planned(page, "2 rows × 2 events");
    }
    made.before = await finish(page);
    await follow(page, "New run");
    await choose(page, "Program", "later/linpack.elf");
    await planned(page, "2 rows × 2 events");
    made.after = await finish(page);
    assert(made.after.source && made.after.total.cycles > made.before.total.cycles);
  },

  async "a run takes a name, and its trend shows when the program got slower"(page) {
    await press(page, "Name…");
    await page.keyboard.type("after the <merge>");
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "after the <merge>" }).waitFor();
    await follow(page, "Trend");
    const [before, after] = [made.before, made.after].map(({ total }) => total.cycles);
    const change = `+${((100 * (after - before)) / before).toFixed(2)}%`;
    await page.getByRole("application").press("End");
    await see(page.getByRole("tooltip"), grouped(after));
    assert.equal(await page.locator("tbody tr").count(), 2, "the run of a region is not among them");
    await follow(page, change);
    assert.equal(page.url(), `${origin}/compare/${made.before.id}/${made.after.id}`);
    await page.getByLabel("Event").selectOption("loads");
    await page.reload();
    await press(page, "Swap");
    await see(page, `loads before${grouped(made.after.total.loads)}`);
  },

  async "an exported report can rank by energy"(page) {
    await startWith(page, "linpack.elf");
    await page.getByLabel("Power and energy").check();
    await finish(page);
    await page.getByLabel("Rank by").selectOption("energy");
    assert.match(await downloaded(page, "html"), /"ranks_by_energy":true/);
  },

  async "one click follows every function"(page) {
    await startWith(page, "templates.elf");
    await page.getByLabel("Timeline interval").fill("5000");
    await finish(page);
    await finish(page, "Follow every function");
    await openTab(page, "Timeline");
    await page.getByRole("searchbox").fill("process_one");
    await rowsOf(page, "What ran");
    assert.equal(await page.getByRole("grid").getAttribute("aria-rowcount"), "13");
    assert.equal(await offered(page, "Follow every function"), 0);
  },

  async "a run is made and read with the keyboard alone"(page) {
    /** Presses Tab until `locator` has the focus, and then `key`. */
    async function reach(locator, key) {
      for (let presses = 0; !(await locator.evaluate((it) => it === document.activeElement)); presses++) {
        assert(presses < 100, `Tab does not reach ${locator}`);
        await page.keyboard.press("Tab");
      }
      await page.keyboard.press(key);
    }
    await page.goto(origin);
    const program = page.getByLabel("Program", { exact: true });
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), reach(program, "Space")]);
    await chooser.setFiles(join(folder, "templates.elf"));
    await reach(page.getByLabel("Call paths"), "Space");
    await planned(page, "Needs");
    await reach(page.getByRole("button", { name: "Run", exact: true }), "Enter");
    await reach(page.getByRole("grid", { name: "Counts" }), "ArrowDown");
    await page.keyboard.press("Enter");
    assert.match((await rowsOf(page, "Callers"))[0].get("caller"), /stage<16/);
  },

  async "Cancel shows at once, and the timeline so far is kept"(page) {
    await startWith(page, "endless.elf");
    await page.getByLabel("Fail after").fill("1e11");
    await page.getByLabel("Timeline interval").fill("50000");
    await press(page, "Run");
    await see(page.getByRole("log"), "started");
    // The page hears nothing more, as if the board were slow to stop.
    await page.route(/\/runs\/\d+$/, (route) => route.abort());
    await press(page, "Cancel");
    await page.getByRole("heading", { name: /Stopping|Ended/ }).waitFor();
    await page.unroute(/\/runs\/\d+$/);
    await openTab(page, "Timeline");
    await see(page, "of 50,000 cycles");
  },

  async "a stale link logs nobody out, and every tab shows who is logged in"(page) {
    await page.goto(`${origin}/runs#token=stale`);
    await see(page, "You are still keeper");
    await page.getByRole("heading", { name: "History" }).waitFor();
    await page.goto(`${origin}/runs/${made.after.id}`);
    await page.getByRole("button", { name: "Delete" }).waitFor();
    const second = await page.context().newPage();
    for (const [name, role, actions] of [
      ["student", "user", [1, 0, 0]],
      ["viewer", "reader", [0, 0, 0]],
    ]) {
      await second.goto(`${origin}/#token=${read(name)}`);
      await see(page.locator(".account"), `${name} (${role})`);
      await page.getByRole("tablist").waitFor();
      assert.deepEqual(await Promise.all(["Run again", "Name…", "Delete"].map((it) => offered(page, it))), actions);
    }
    await see(second, "This token can only read");
  },
});

for (const screen of SCREENS) {
  const steps = {
    async "the history tells runs apart, marks a failure, and is searched"(page) {
      await page.goto(login.replace("/#", "/runs#"));
      const failing = page.getByRole("row", { name: LONG_NAME });
      await see(failing.locator(".badge.bad"), "exit status 3");
      assert.equal(await failing.locator(".badge.good").count(), 0);
      assert.equal(await page.locator(".history").evaluate((it) => it.scrollWidth - it.clientWidth), 0);
      await page.keyboard.press("/");
      await page.keyboard.type("linpack INSIDE");
      await failing.waitFor({ state: "detached" });
      await page.reload();
      await see(page.locator("tbody tr"), "--inside daxpy --skip 2 --times 3");
      assert.equal(await page.locator("tbody tr").count(), 1);
    },

    async "every page fits the screen"(page) {
      for (const path of ["/", `/runs/${made.failing.id}`, `/runs/${made.after.id}/trend`]) {
        await page.goto(origin + path);
        await page.getByRole("heading").first().waitFor();
        for (const summary of await page.locator("summary").all()) await summary.press("Enter");
        await assertFitsWidth(page);
      }
    },
  };
  await run(isOurs, steps, screen);
}
