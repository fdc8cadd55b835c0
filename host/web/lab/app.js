/** The lab's entry: it logs the user in, and draws the page that the address names. */

import { button, empty } from "../views/controls.js";
import { fill, h } from "../views/dom.js";
import { frame } from "../views/frame.js";
import { recall, remember } from "../views/storage.js";
import { hideTip } from "../views/tooltip.js";
import { get, messageOf, REFUSED } from "./api.js";
import { boardsPage } from "./boards.js";
import { comparisonPage } from "./comparison.js";
import { historyPage } from "./history.js";
import { loginForm, takeTokenFromAddress } from "./login.js";
import { newRunPage } from "./new-run.js";
import { go, setTitle } from "./parts.js";
import { patiently } from "./poll.js";
import { runPage } from "./run.js";

/** @import {Session, Visit} from "./types.js" */

/** @type {[RegExp, (visit: Visit, ...ids: string[]) => Promise<void>][]} */
const PAGES = [
  [/^\/$/, newRunPage],
  [/^\/runs$/, historyPage],
  [/^\/runs\/(\d+)$/, runPage],
  [/^\/compare\/(\d+)\/(\d+)$/, comparisonPage],
  [/^\/boards$/, boardsPage],
];

const links = Object.entries({ "/": "New run", "/runs": "History", "/boards": "Boards" }).map(([href, label]) =>
  h("a", { href }, label),
);
const account = h("span", { class: "account" });
const outlet = frame(h("nav", { class: "grow", "aria-label": "Lab" }, ...links), account);

/** @type {Session | undefined} */
let session;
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
  session = undefined;
  fill(account);
  setTitle("Log in");
  fill(begin().main, loginForm(refused, route)).querySelector("input")?.focus();
}

async function route() {
  takeTokenFromAddress();
  if (!recall("token")) return askForToken(false);
  const { main, signal } = begin();
  try {
    session ??= /** @type {Session} */ (await patiently({ main, signal }, () => get("/session", signal)));
    fill(account, h("span", { class: "muted" }, session.user), button("Log out", logOut, "quiet"));
    const [pattern, page] = PAGES.find(([pattern]) => pattern.test(location.pathname)) ?? [];
    if (!pattern || !page) throw new Error("The lab has no such page.");
    await page({ main, signal, session }, ...(pattern.exec(location.pathname)?.slice(1) ?? []));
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
addEventListener("popstate", () => {
  if (location.hash.startsWith("#token=")) session = undefined;
  // The tabs see to a change of the fragment alone.
  else if (location.pathname + location.search === address) return;
  outlet.focus();
  route();
});
addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a[href^='/']");
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  address = "";
  go(link.href);
});
// The browser would leave the lab to open a file that misses its drop zone.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
route();
