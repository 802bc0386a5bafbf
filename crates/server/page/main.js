// Signing in, and moving between the views that the token allows.

import { hasToken, json, keepToken, signOut } from "./api.js";
import { attempt, find, notice, part } from "./dom.js";
import * as duplicates from "./duplicates.js";
import * as enroll from "./enroll.js";
import * as identify from "./identify.js";
import * as subjects from "./subjects.js";

/** @import { Scope, Token } from "./api.js" */

/**
 * Each view's scope, and what sets it up and gives the function to call whenever it is shown.
 * @type {Record<string, [Scope, (isAdmin: boolean) => () => unknown]>}
 */
const VIEWS = {
  identify: ["search", identify.setUp],
  enroll: ["enroll", enroll.setUp],
  subjects: ["admin", subjects.setUp],
  duplicates: ["admin", duplicates.setUp],
};

const status = part("sign-in-status");

/** @param {string} view */
const linkTo = (view) => find(`nav [href="#${view}"]`, HTMLElement);

async function signIn() {
  await attempt(status, "Not signed in", async () => enter(await json("GET token")));
  part("sign-in").hidden = !part("views").hidden;
}

/** @param {Token} token */
function enter({ name, scopes }) {
  const isAdmin = scopes.includes("admin");
  const allowed = Object.entries(VIEWS).filter(([, [scope]]) => isAdmin || scopes.includes(scope));
  const refreshers = new Map(allowed.map(([view, [, setUp]]) => [view, setUp(isAdmin)]));
  const route = () => {
    const current = [location.hash.slice(1), ...refreshers.keys()].find((view) => refreshers.has(view)) ?? "";
    for (const view of Object.keys(VIEWS)) {
      part(view).hidden = view !== current;
      Object.assign(linkTo(view), { hidden: !refreshers.has(view), ariaCurrent: view === current ? "page" : null });
    }
    document.title = `${linkTo(current).textContent} · ridgetree`;
    find("#dialog", HTMLDialogElement).close();
    find("h1", HTMLElement, part(current)).focus();
    scrollTo(0, 0);
    refreshers.get(current)?.();
  };
  part("token-name").textContent = name;
  part("views").hidden = part("session").hidden = false;
  addEventListener("hashchange", route);
  route();
}

part("sign-out").onclick = () => signOut();
part("sign-in-form").onsubmit = (event) => {
  event.preventDefault();
  const input = find("#token", HTMLInputElement);
  keepToken(input.value);
  input.value = "";
  signIn();
};

// The browser would leave the page to show a dropped file.
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", type === "dragover");
  });
}

// The demo's link has its token after the #, which a browser sends nowhere.
const linked = new URLSearchParams(location.hash.slice(1)).get("token");
if (linked) keepToken(linked);
if (location.hash === "#refused") status.append(notice("bad", ["The token is unknown or was revoked"]));
if (linked || location.hash === "#refused") history.replaceState(null, "", location.pathname);

if (hasToken()) {
  signIn();
} else {
  part("sign-in").hidden = false;
  part("token").focus();
}
