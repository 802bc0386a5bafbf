// Whose a print is.

import { json } from "./api.js";
import { comparison, show } from "./dialog.js";
import { attempt, bar, button, make, named, notice, part, sentence } from "./dom.js";
import { Picker } from "./picker.js";

/** @import { Candidate, Identification, Upload } from "./api.js" */

const status = part("identify-status");

/** @param {boolean} isAdmin Only then may enrolled prints be drawn. */
export function setUp(isAdmin) {
  const hint = isAdmin ? "Open one to see the prints side by side." : "An admin token can see the prints side by side.";
  part("candidate-hint").textContent = `The mark is the score that a match needs. ${hint}`;
  new Picker("identify", (upload, signal) => {
    part("candidates").hidden = true;
    status.replaceChildren(notice("plain", ["Searching…"]));
    attempt(status, "No search was made", async () => {
      /** @type {Identification} */
      const found = await json("POST identify", { upload, signal });
      status.replaceChildren(verdict(found));
      part("candidate-list").replaceChildren(...found.candidates.map((one) => candidate(one, found, isAdmin && upload)));
      part("candidates").hidden = found.candidates.length === 0;
    });
  });
  return () => {};
}

/** @param {Identification} found */
function verdict({ outcome, match, threshold, candidates, reason }) {
  const [best, needed] = [candidates[0]?.score.toFixed(1), threshold.toFixed(1)];
  if (match !== null) {
    const chance = `The score is ${best}. A match needs ${needed}, which a stranger reaches in about 1 search in 1,000.`;
    const rivals = candidates.filter(({ score }) => score >= threshold).length > 1;
    const twice = "More than one subject has this finger, so this person may be enrolled twice.";
    return notice(rivals ? "doubt" : "good", ["This is ", named(match)], chance, ...(rivals ? [twice] : []));
  } else if (outcome === "inconclusive") {
    const doubt = "No one matches, but with this print that cannot be trusted.";
    return notice("doubt", ["Cannot tell"], doubt, sentence(reason ?? "take another"));
  }
  const nearest = best ? ` The nearest candidate scores ${best}, and a match needs ${needed}.` : "";
  return notice("plain", ["No match"], `No enrolled subject matches this print.${nearest}`);
}

/**
 * @param {Candidate} candidate
 * @param {Identification} found
 * @param {Upload | false} upload
 */
function candidate({ subject, score }, { threshold, candidates }, upload) {
  const tone = score >= threshold ? "good" : "plain";
  const scale = Math.max(2 * threshold, ...candidates.map((other) => other.score));
  const cells = [named(subject), bar(tone, score / scale, threshold / scale), make("span", "number", score.toFixed(1))];
  if (!upload) return make("li", "", make("div", `candidate ${tone}`, ...cells));
  const open = () => {
    const tag = make("span", `tag ${tone}`, `${tone === "good" ? "Match" : "No match"}, score ${score.toFixed(1)}`);
    const view = comparison("POST drawings/match", { query: { subject }, upload }, [
      ["This print", "as it was sent"],
      [named(subject), "redrawn from its template"],
    ]);
    show([named(subject), " ", tag], [view], "wide");
  };
  return make("li", "", button(`candidate ${tone}`, open, ...cells));
}
