/** The lab's entry: it logs the user in, and draws the page that the address names. */

import { button, empty, notice, setWording } from "../views/controls.js";
import { fill, h } from "../views/dom.js";
import { frame } from "../views/frame.js";
import { onChange, recall, remember } from "../views/storage.js";
import { hideTip } from "../views/tooltip.js";
import { get, messageOf, REFUSED } from "./api.js";
import { boardsPage } from "./boards.js";
import { comparisonPage } from "./comparison.js";
import { historyPage } from "./history.js";
import { inLabels } from "./labels.js";
import { loginForm, takeTokenFromAddress } from "./login.js";
import { newRunPage } from "./new-run.js";
import { go, setTitle } from "./parts.js";
import { patiently } from "./poll.js";
import { runPage } from "./run.js";
import { trendPage } from "./trend.js";

/** @import {Visit} from "./types.js" */

/** @type {[RegExp, (visit: Visit, ...ids: string[]) => Promise<void>][]} */
const PAGES = [
  [/^\/$/, newRunPage],
  [/^\/runs$/, historyPage],
  [/^\/runs\/(\d+)$/, runPage],
  [/^\/runs\/(\d+)\/trend$/, trendPage],
  [/^\/compare\/(\d+)\/(\d+)$/, comparisonPage],
  [/^\/boards$/, boardsPage],
];

const links = Object.entries({ "/": "New run", "/runs": "History", "/boards": "Boards" }).map(([href, label]) =>
  h("a", { href }, label),
);
const account = h("span", { class: "account" });
const outlet = frame(h("nav", { class: "grow", "aria-label": "Lab" }, ...links), account);

/** What the daemon said to this token. @type {Pick<Visit, "session" | "offers"> & {token: string} | undefined} */
let known;
let current = new AbortController();
let address = "";

/** Ends the last page's work. Whatever it still draws goes to an element that has left the document. */
function begin() {
  current.abort();
  current = new AbortController();
  address = location.pathname + location.search;
  hideTip();
  for (const link of links) link.setAttribute("aria-current", link.pathname === location.pathname ? "page" : "false");
  const main = h("div", { class: "page" }, h("p", { class: "loading muted" }, "Loading…"));
  fill(outlet, main).scrollTop = 0;
  return { main, signal: current.signal };
}

function logOut() {
  remember("token", null);
  location.assign("/");
}

/** @param {boolean} refused */
function askForToken(refused) {
  fill(account);
  setTitle("Log in");
  fill(begin().main, loginForm(refused, route)).querySelector("input")?.focus();
}

/** @param {string} token @param {AbortSignal} signal */
async function meet(token, signal) {
  const [session, offers] = await Promise.all([get("/session", signal), get("/options", signal)]);
  setWording(inLabels(offers));
  return { token, session, offers };
}

async function route() {
  const visit = begin();
  const { main, signal } = visit;
  try {
    const isStale = await patiently(visit, takeTokenFromAddress);
    const token = recall("token");
    if (!token) return askForToken(isStale);
    if (known?.token !== token) known = await patiently(visit, () => meet(token, signal));
    const { user, role } = known.session;
    fill(account, h("span", { class: "muted" }, `${user} (${role})`), button("Log out", logOut, "quiet"));
    if (isStale) main.before(notice("warning", `That link's token is unknown or revoked. You are still ${user}.`));
    const [pattern, page] = PAGES.find(([pattern]) => pattern.test(location.pathname)) ?? [];
    if (!pattern || !page) throw new Error("The lab has no such page.");
    await page({ ...visit, ...known }, ...(pattern.exec(location.pathname)?.slice(1) ?? []));
  } catch (error) {
    if (signal.aborted) return;
    setTitle("Error");
    const problem = empty(
      "This page cannot be shown",
      messageOf(error),
      h("a", { href: "/runs" }, "Go to the history"),
    );
    fill(main, h("div", { role: "alert" }, problem));
  }
}

addEventListener(REFUSED, () => askForToken(true));
// All tabs of a browser are one user's.
onChange("token", route);
addEventListener("popstate", ({ isTrusted }) => {
  // The views see to a change of the fragment alone. An event that is not the browser's is from `go`.
  if (isTrusted && location.pathname + location.search === address && !location.hash.startsWith("#token=")) return;
  outlet.focus();
  route();
});
addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a[href^='/']");
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.href);
});
// The browser would leave the lab to open a file that misses its drop zone.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
route();
