/**
 * The offline report, opened as a file: node tests/browser/report.js FOLDER
 *
 * FOLDER holds full, power, hostile, partial and large, each as .html and .json, and diff.html of before.json and after.json.
 */

import assert from "node:assert/strict";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { downloaded, grouped, hottest, isDark, openTab, press, readJson, rowsOf, run, see } from "./browser.js";
import { assertComparisonShows, assertHostileNameIsText, viewSteps } from "./views.js";

const [folder] = process.argv.slice(2);
assert(folder, "usage: node report.js FOLDER");
const profile = (name) => readJson(resolve(folder, `${name}.json`));
const address = (name) => pathToFileURL(resolve(folder, `${name}.html`)).href;
const full = profile("full");

await run((url) => ["full", "power", "hostile", "partial", "diff", "large"].map(address).includes(url.split("#")[0]), {
  async "a link opens the view that it names"(page) {
    await page.goto(`${address("full")}#flame`);
    await page.getByRole("tree").waitFor();
    await see(page.locator(".summary"), grouped(full.total.cycles));
    assert.equal(await page.locator(".summary .badge").textContent(), "exact");
  },

  ...viewSteps(() => full),

  async "the profile can be taken out again"(page) {
    await openTab(page, "Export");
    assert.deepEqual(JSON.parse(await downloaded(page, "Download profile.json")), full);
  },

  async "the theme follows the system until it is switched"(page) {
    assert(!(await isDark(page)));
    await page.emulateMedia({ colorScheme: "dark" });
    assert(await isDark(page));
    await press(page, "Switch between light and dark");
    assert(!(await isDark(page)));
  },

  async "a name that is markup stays text"(page) {
    await page.goto(address("hostile"));
    await assertHostileNameIsText(page);
  },

  async "a profile that is not exact says so on every view"(page) {
    await page.goto(address("partial"));
    await page.getByRole("tablist").waitFor();
    for (const tab of await page.getByRole("tab").all()) {
      await tab.click();
      await see(page.getByRole("alert"), "NOT EXACT");
    }
  },

  async "energy comes with its margin, and the timeline with the power"(page) {
    await page.goto(`${address("power")}#energy`);
    await see(page.getByRole("alert"), "the power is simulated");
    const [[top], [{ name, energy_j }]] = [await rowsOf(page, "Energy"), hottest(profile("power"))];
    assert.deepEqual([top.get("function"), top.get("energy")], [name, `${Number((1e3 * energy_j).toPrecision(4))} mJ`]);
    assert.match(top.get("95% within"), /^±\d+\.\d%$/);
    await openTab(page, "Timeline");
    await see(page.getByRole("application"), "simulated power");
  },

  async "a view with no data names the option that gives it"(page) {
    await page.goto(address("large"));
    await openTab(page, "Timeline");
    await see(page, "--interval");
    await openTab(page, "Source");
    await see(page, "--annotate");
  },

  async "a comparison has both profiles' counts"(page) {
    await page.goto(address("diff"));
    await assertComparisonShows(page, profile("before"), profile("after"));
  },

  async "ten thousand rows scroll and sort, with few in the document"(page) {
    const large = profile("large");
    assert(large.rows.length >= 10_000);
    await page.goto(address("large"));
    await page.getByRole("grid").waitFor();
    if (hottest(large).length < large.rows.length) await page.getByLabel(/^Show .* idle$/).check();
    const other = Object.values(large.other).some(Boolean) ? [large.other] : [];
    const rising = [...large.rows.map(({ counts }) => counts), ...other]
      .map(({ cycles }) => cycles)
      .sort((a, b) => a - b)
      .map(grouped);
    async function assertShown(order, atEnd) {
      const shown = (await rowsOf(page, "Counts")).slice(0, -1).map((row) => row.get("cycles"));
      assert(shown.length > 10 && shown.length < 60, `${shown.length} rows are in the document`);
      assert.deepEqual(shown, atEnd ? order.slice(-shown.length) : order.slice(0, shown.length));
    }
    await assertShown([...rising].reverse(), false);
    await page.getByRole("grid").evaluate((grid) => grid.scrollTo(0, grid.scrollHeight));
    await assertShown([...rising].reverse(), true);
    await page.getByRole("button", { name: "cycles", exact: true }).press("Enter");
    await assertShown(rising, false);
    await page.getByRole("grid").press("End");
    await assertShown(rising, true);
  },
});
