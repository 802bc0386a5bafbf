// Browsing and removing subjects.

import { json, send } from "./api.js";
import { confirm, show } from "./dialog.js";
import { attempt, counted, date, find, latestOnly, make, named, notice, part, row, rowButton } from "./dom.js";

/** @import { Print, Subject } from "./api.js" */

const PAGE_SUBJECTS = 25;

const status = part("subjects-status");
const nextSignal = latestOnly();

/** Where each page up to the current one starts. */
let starts = [0];

export function setUp() {
  part("find-form").onsubmit = (event) => {
    event.preventDefault();
    open(find("#find-name", HTMLInputElement).value);
  };
  return () => {
    status.replaceChildren();
    load();
  };
}

/** @returns {Promise<void>} */
function load() {
  return attempt(status, "The subjects could not be listed", async () => {
    const query = { after: String(starts.at(-1)), limit: String(PAGE_SUBJECTS) };
    /** @type {{subjects: Subject[], next: ?number, total: number}} */
    const { subjects, next, total } = await json("GET subjects", { query, signal: nextSignal() });
    if (subjects.length === 0 && starts.length > 1) return turnTo(starts.slice(0, -1));
    if (total === 0) status.append(notice("plain", ["No one is enrolled"]));
    part("subject-count").textContent = total.toLocaleString("en");
    part("subject-list").replaceChildren(...subjects.map(subjectRow));
    part("pager").hidden = starts.length === 1 && next === null;
    part("page-number").textContent = `Page ${starts.length}`;
    link("previous-page", starts.length > 1 && starts.slice(0, -1));
    link("next-page", next !== null && [...starts, next]);
  });
}

/** @param {number[]} pages */
function turnTo(pages) {
  starts = pages;
  status.replaceChildren();
  return load();
}

/**
 * A disabled button would lose the keyboard's focus, so one that leads nowhere only says so.
 * @param {string} id
 * @param {number[] | false} pages
 */
function link(id, pages) {
  Object.assign(part(id), { ariaDisabled: String(!pages), onclick: () => pages && turnTo(pages) });
}

/** @param {Subject} summary */
function subjectRow({ subject, prints, fingers, enrolled_at }) {
  const facts = [counted(prints, "print"), fingers.join(", "), date(enrolled_at)].filter(Boolean).join(" · ");
  const controls = [rowButton("", () => open(subject), "Open", subject), rowButton("removes", () => remove(subject), "Remove", subject)];
  return row(named(subject), facts, ...controls);
}

/** @param {string} subject */
function open(subject) {
  status.replaceChildren();
  attempt(status, "The subject could not be opened", async () => {
    /** @type {{prints: Print[]}} */
    const { prints } = await json("GET subject", { query: { subject } });
    const rows = prints.map(({ print, finger, enrolled_at }) => {
      const removal = rowButton("removes", () => remove(subject, print), "Remove", `print ${print}`);
      return row(`Print ${print}`, `${finger ?? "Unknown finger"} · ${date(enrolled_at)}`, removal);
    });
    const all = rowButton("removes", () => remove(subject), "Remove the subject", subject);
    show([named(subject)], [make("ul", "rows", ...rows), make("div", "actions", all)]);
  });
}

/**
 * @param {string} subject
 * @param {number} [print]
 */
function remove(subject, print) {
  const what = [print ? `print ${print} of ` : "", named(subject)];
  const lost = print ? "The print is erased, and the subject too if they have no other." : "Their name and prints are erased.";
  confirm({
    title: ["Remove ", ...what, "?"],
    text: [`${lost} This cannot be undone.`],
    verb: "Remove",
    change: () => send("DELETE subject", { query: { subject, ...(print && { print: String(print) }) } }),
    after: () => {
      status.replaceChildren(notice("good", ["Removed ", ...what]));
      find("#subjects h1", HTMLElement).focus();
      return load();
    },
  });
}
