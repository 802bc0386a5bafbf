// Adding a person's prints.

import { Problem, json } from "./api.js";
import { attempt, counted, find, named, notice, part, sentence } from "./dom.js";
import { Picker } from "./picker.js";

/** @import { Enrolment } from "./api.js" */

const status = part("enroll-status");
const name = find("#enroll-name", HTMLInputElement);

export function setUp() {
  const picker = new Picker("enroll", () => status.replaceChildren());
  part("enroll-form").onsubmit = (event) => {
    event.preventDefault();
    // Spaces count in a name, and those around a typed one are never meant.
    const [subject, { upload }] = [name.value.trim(), picker];
    if (!upload) return status.replaceChildren(notice("doubt", ["Choose a print first"]));
    const query = { subject, unique: String(find("#enroll-unique", HTMLInputElement).checked) };
    status.replaceChildren(notice("plain", ["Enrolling…"]));
    attempt(status, "The enrolment failed", async () => {
      /** @type {{prints: Enrolment[]}} */
      const { prints } = await json("POST enroll", { query, upload }).catch((error) => {
        if (error instanceof Problem && error.prints.length > 0) return error;
        throw error;
      });
      status.replaceChildren(summary(subject, prints));
      if (picker.upload === upload && prints.every(isStored)) {
        picker.clear();
        name.value = "";
      }
    });
  };
  return () => {};
}

/** @param {Enrolment} print */
const isStored = ({ outcome }) => outcome === "enrolled" || outcome === "already_enrolled";

/**
 * @param {string} subject
 * @param {Enrolment[]} prints
 */
function summary(subject, prints) {
  const added = prints.filter(({ outcome }) => outcome === "enrolled").length;
  const remarks = prints.flatMap((print, index) => {
    const which = prints.length > 1 ? `${print.finger ?? `print ${index + 1}`}: ` : "";
    const remark = print.reason ?? print.error;
    return remark ? sentence(which + remark) : [];
  });
  const stored = added > 0 ? `${counted(added, "print")} added.` : "Nothing was added.";
  if (prints.every(isStored)) {
    const title = added > 0 ? ["Enrolled ", named(subject)] : [named(subject), " has these prints already"];
    return notice(remarks.length > 0 ? "doubt" : "good", title, ...remarks, stored);
  }
  return notice("bad", [added > 0 ? "Only partly enrolled" : "Not enrolled"], ...remarks, stored);
}
