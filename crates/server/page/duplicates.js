// Finding the subjects who are enrolled twice, and deciding on each pair.

import { json, send } from "./api.js";
import { comparison, confirm, show } from "./dialog.js";
import { attempt, button, counted, find, latestOnly, make, named, notice, part, row, rowButton } from "./dom.js";

/** @import { Job, Pair } from "./api.js" */
/** @import { Child } from "./dom.js" */

const POLL_MILLISECONDS = 1000;

/** More come into view as these are settled. */
const SHOWN_PAIRS = 100;

const status = part("duplicates-status");
const progress = find("#dedup-progress", HTMLProgressElement);
const nextSignal = latestOnly();

export function setUp() {
  return () => follow("GET dedup");
}

/** @param {string} line The request that gives the job's state, and may change it. */
function follow(line) {
  const signal = nextSignal();
  return attempt(status, "The search for duplicates failed", async () => {
    /** @type {Job} */
    const { state, done, total, error } = await json(line, { signal });
    const [isRunning, share] = [state === "running", `${Math.floor((100 * done) / total)}%`];
    Object.assign(progress, { hidden: !isRunning, max: total, value: done });
    Object.assign(part("dedup"), {
      textContent: isRunning ? "Stop" : "Search for duplicates",
      onclick: () => follow(isRunning ? "DELETE dedup" : "POST dedup"),
    });
    if (error) throw new Error(error.detail);
    if (isRunning) {
      status.replaceChildren(notice("plain", [`Searching: ${share}`], "It goes on if you close this page."));
      setTimeout(() => signal.aborted || part("duplicates").hidden || follow("GET dedup"), POLL_MILLISECONDS);
      return;
    }
    /** @type {{complete: boolean, pairs: Pair[]}} */
    const { complete, pairs } = await json("GET duplicates", { signal });
    part("pair-list").replaceChildren(...pairs.slice(0, SHOWN_PAIRS).map(pairRow));
    const reach = complete ? "Every print has been searched for." : `${share} of the gallery has been searched.`;
    if (pairs.length > 0) {
      const more = pairs.length > SHOWN_PAIRS ? ` The first ${SHOWN_PAIRS} pairs are shown.` : "";
      status.replaceChildren(notice("doubt", [`${counted(pairs.length, "pair")} to review`], reach + more));
    } else if (complete) {
      status.replaceChildren(notice("good", ["No duplicates"], reach));
    } else {
      status.replaceChildren(notice("plain", ["Is anyone enrolled twice?"], `${reach} A search goes on from there.`));
    }
  });
}

/** @param {Pair} pair */
const both = ({ subject, other }) => make("span", "", named(subject), make("span", "count", " and "), named(other));

/** @param {Pair} pair */
const tag = ({ band }) => (band === "certain" ? make("span", "tag bad", "Certain") : make("span", "tag doubt", "Possible"));

/** @param {Pair} pair */
function pairRow(pair) {
  const open = rowButton("", () => review(pair), "Review", `${pair.subject} and ${pair.other}`);
  return row(both(pair), `Score ${pair.score.toFixed(1)}`, tag(pair), open);
}

/** @param {Pair} pair */
function review(pair) {
  const { subject, other } = pair;
  const after = () => {
    find("#duplicates h1", HTMLElement).focus();
    return follow("GET dedup");
  };
  /**
   * @param {string} to
   * @param {string} from
   */
  const keep = (to, from) => {
    const text = ["The prints of ", named(from), " go to ", named(to), ", and the first name is erased. This cannot be undone."];
    const change = () => send("POST merge", { query: { from, to } });
    return button("", () => confirm({ title: ["Merge into ", named(to), "?"], text, verb: "Merge", change, after }), "One person: keep ", named(to));
  };
  const dismiss = () => {
    const change = () => send("POST not-duplicate", { query: { subject, other } });
    confirm({ title: ["Different people?"], text: [both(pair), " will not be reported again."], verb: "Dismiss the pair", change, after });
  };
  /** @type {[Child, string][]} */
  const captions = [subject, other].map((name) => [named(name), "redrawn from its template"]);
  const actions = make("div", "actions", button("", dismiss, "Different people"), keep(subject, other), keep(other, subject));
  show([both(pair), " ", tag(pair)], [comparison("GET drawings/duplicate", { query: { subject, other } }, captions), actions], "wide");
}
