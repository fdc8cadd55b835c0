/**
 * Harts and 64-bit addresses, in offline reports and in a daemon that picks its board: node tests/browser/harts.js LOGIN_URL FOLDER
 *
 * FOLDER holds harts.elf and high.elf, and a profile of each as .json and .html. dive.txt has a function's address.
 */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { assertTableShows, downloaded, grouped, openTab, press, readJson, rowsOf, run, see } from "./browser.js";

const [login, folder] = process.argv.slice(2);
const { origin } = new URL(login);
const profile = readJson(resolve(folder, "harts.json"));
const dive = readFileSync(resolve(folder, "dive.txt"), "utf8").trim();
const address = (name) => pathToFileURL(resolve(folder, `${name}.html`)).href;
const second = { ...profile.harts[1], rows: profile.rows.filter(({ hart }) => hart === 1) };

await run((url) => url.startsWith(pathToFileURL(resolve(folder)).href) || new URL(url).origin === origin, {
  async "the report shows the harts side by side, a lane for each, and one alone"(page) {
    await page.goto(address("harts"));
    await openTab(page, "Harts");
    assert((await rowsOf(page, "Harts"))[1].get("asleep").startsWith(`${grouped(second.total.sleep_cycles)} (`));
    const busiest = (await rowsOf(page, "Counts of each hart")).find((row) => row.get("function") === "is_prime");
    assert.equal(busiest.get("hart 1"), grouped(second.rows.find(({ name }) => name === "is_prime").counts.cycles));
    await openTab(page, "Timeline");
    assert.equal(await page.locator("figure.hart svg").count(), 2);
    await page.getByLabel("Hart", { exact: true }).selectOption("1");
    await openTab(page, "Table");
    await assertTableShows(page, second);
    await openTab(page, "Export");
    assert.deepEqual(JSON.parse(await downloaded(page, "Download hart-1.json")).rows, second.rows);
  },

  async "a kernel's addresses keep every digit, on the page and in the download"(page) {
    await page.goto(address("high"));
    await page.getByRole("grid").getByText("dive", { exact: true }).click();
    await page.getByLabel("Disassembly").check();
    await page.getByRole("grid", { name: "Code" }).evaluate((grid) => grid.scrollTo(0, 0));
    await see(page, dive);
    await openTab(page, "Export");
    assert.match(await downloaded(page, "Download profile.json"), new RegExp(`"address": ${BigInt(dive)},`));
  },

  async "the lab lists those addresses, and counts one hart of two"(page) {
    await page.goto(login);
    await page.getByLabel("Program", { exact: true }).setInputFiles(resolve(folder, "high.elf"));
    await see(page, dive);
    await page.getByLabel("Program", { exact: true }).setInputFiles(resolve(folder, "harts.elf"));
    await see(page, "is_prime");
    await see(page, "Hart 1's program");
    await page.getByLabel("bus_contention").waitFor({ state: "attached" });
    await page.getByText("Tasks, modes and harts").click();
    await page.getByLabel("Only on hart").fill("1");
    await press(page, "Run");
    await assertTableShows(page, second);
  },
});
