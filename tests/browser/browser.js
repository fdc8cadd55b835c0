/** Headless Chromium for the tests, with a watch for everything that a page must never do. */

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** Only a bound on a wait for something that never happens. A busy machine simulates slowly. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 120_000);

export const HOSTILE_NAME = "<script>alert(1)</script>";

export const SCREENS = [
  { viewport: { width: 1280, height: 800 }, colorScheme: "light" },
  { viewport: { width: 375, height: 667 }, colorScheme: "dark", hasTouch: true },
];

export const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

export const grouped = (count) => String(count).replace(/\B(?=(\d{3})+$)/g, ",");

/** The rows in which something happened, with the most cycles first. */
export const hottest = ({ rows }) =>
  rows.filter((row) => Object.values(row.counts).some(Boolean)).sort((a, b) => b.counts.cycles - a.counts.cycles);

export function launch() {
  const executablePath = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
  assert(executablePath, "there is no `chromium` on PATH; install it");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Runs `steps`, an object of sentences and functions, in order on one page. It may load only from `isOurs` addresses. */
export async function run(isOurs, steps, screen = SCREENS[0]) {
  const browser = await launch();
  try {
    const page = await (await browser.newContext(screen)).newPage();
    page.context().setDefaultTimeout(PATIENCE_MS);
    const fault = new Promise((_, reject) => {
      const fail = (what) => reject(new Error(what));
      page.on("pageerror", (error) => fail(`the page threw ${error.stack}`));
      page.on("dialog", (dialog) => fail(`the page opened a dialog: ${dialog.message()}`));
      page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && fail(message.text()));
      page.on("request", (request) => {
        const url = request.url();
        if (!/^(data|blob):/.test(url) && !isOurs(url)) fail(`the page asked for ${url}`);
      });
    });
    for (const [sentence, step] of Object.entries(steps)) {
      try {
        await Promise.race([fault, step(page)]);
      } catch (error) {
        const shown = await page
          .locator("body")
          .innerText({ timeout: 5000 })
          .catch(() => "");
        console.error(
          `FAILED: ${sentence}\nThe page at ${page.url()} shows:\n${shown.replace(/\s+/g, " ").slice(0, 2000)}`,
        );
        throw error;
      }
      console.log(`ok: ${sentence}`);
    }
  } finally {
    await browser.close();
  }
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

export const openTab = (page, name) => page.getByRole("tab", { name, exact: true }).click();

export const see = (scope, text) => scope.getByText(text).first().waitFor();

/** The rows of a grid that are in the document, its total included. Each is a Map from headings to text. */
export async function rowsOf(page, name) {
  const grid = page.getByRole("grid", { name, exact: true });
  await grid.locator(".grid-body > *").first().waitFor();
  const [headings, ...rows] = await grid.evaluate(async (grid) => {
    // A grid draws what a scroll or a new size brings in sight at the next frame.
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    return [...grid.querySelectorAll("[role=row]")].map((row) => [...row.children].map((cell) => cell.textContent));
  });
  return rows.map((cells) => new Map(cells.map((text, at) => [headings[at], text])));
}

/** Pages through the table, and checks every count of every row against `profile`. */
export async function assertTableShows(page, profile) {
  const shown = new Map();
  for (let known = -1; known < shown.size; ) {
    known = shown.size;
    for (const row of await rowsOf(page, "Counts")) shown.set(row.get("function"), row);
    await page.getByRole("grid").evaluate((grid) => grid.scrollBy(0, grid.clientHeight));
  }
  const other = { name: "(other)", counts: profile.other };
  const expected = [...hottest({ rows: [...profile.rows, other] }), { name: "total", counts: profile.total }];
  assert.deepEqual([...shown.keys()].sort(), expected.map(({ name }) => name).sort());
  for (const { name, counts } of expected) {
    for (const event of profile.events)
      assert.equal(shown.get(name).get(event), grouped(counts[event]), `${event} of ${name}`);
  }
}

/** Clicks the button `name`, and gives the text that it downloads. */
export async function downloaded(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
  return readFileSync(await download.path(), "utf8");
}

export async function isDark(page) {
  const colour = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  return Number(colour.match(/\d+/)[0]) < 128;
}

export async function assertFitsWidth(page) {
  const spill = (element) => element.scrollWidth - element.clientWidth;
  for (const selector of ["html", "main"]) assert.equal(await page.locator(selector).evaluate(spill), 0, page.url());
}
