/**
 * Data rows and coverage, in offline reports and in a fresh daemon: node tests/browser/data.js LOGIN_URL FOLDER
 *
 * FOLDER holds program.elf and these profiles of it, each as .json and .html: data (`--by data`) and covered (`--coverage`).
 */

import assert from "node:assert/strict";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { assertFitsWidth, grouped, openTab, press, readJson, rowsOf, run, see } from "./browser.js";

const [login, folder] = process.argv.slice(2);
const { origin } = new URL(login);
const [{ data, rows }, { coverage }] = ["data", "covered"].map((it) => readJson(resolve(folder, `${it}.json`)));
const address = (name) => pathToFileURL(resolve(folder, `${name}.html`)).href;

async function assertShowsMemory(page) {
  await openTab(page, "Memory");
  assert.equal((await rowsOf(page, "Stacks"))[0].get("most used"), grouped(data.stacks[0].used));
  const pairs = (await rowsOf(page, "Conflicts")).map((row) => row.get("evict each other"));
  assert(pairs.includes("left and right"), pairs.join());
}

await run((url) => url.startsWith(pathToFileURL(resolve(folder)).href) || new URL(url).origin === origin, {
  async "the report has a row for each variable, the stacks and the conflicts"(page) {
    await page.goto(address("data"));
    const left = (await rowsOf(page, "Counts")).find((row) => row.get("data") === "left");
    assert.equal(left.get("dcache_stalls"), grouped(rows.find((row) => row.name === "left").counts.dcache_stalls));
    await assertShowsMemory(page);
  },

  async "it has each file's coverage, and the lines that were missed"(page) {
    await page.setViewportSize({ width: 375, height: 700 });
    await page.goto(`${address("covered")}#coverage`);
    await assertFitsWidth(page);
    await page.setViewportSize({ width: 1280, height: 800 });
    const [name, { lines }] = Object.entries(coverage.files).find(([path]) => path.endsWith("variables.c"));
    const counts = Object.values(lines);
    const file = (await rowsOf(page, "Files")).find((row) => row.get("file") === name);
    assert.equal(file.get("lines"), `${counts.filter(Boolean).length} of ${counts.length}`);
    await page.getByRole("grid", { name: "Files" }).getByTitle(name).click();
    await page.getByLabel("Only what was missed").check();
    const missed = (await rowsOf(page, "Lines")).find((row) => row.get("text").includes("sink = 99"));
    assert.equal(missed.get("missed"), "never ran");
  },

  async "the lab counts by data"(page) {
    await page.goto(login);
    await page.getByLabel("Program", { exact: true }).setInputFiles(resolve(folder, "program.elf"));
    await see(page, "walk_both");
    await page.getByLabel("A row for each").selectOption("data");
    await press(page, "Run");
    await assertShowsMemory(page);
  },
});
