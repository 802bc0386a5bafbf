// The one dialog: a question, or two prints side by side.

import { send } from "./api.js";
import { attempt, button, counted, find, make, notice, part, picture } from "./dom.js";

/** @import { Child } from "./dom.js" */

const dialog = find("#dialog", HTMLDialogElement);
part("dialog-close").onclick = () => dialog.close();
dialog.onclose = () => dialog.open || part("dialog-body").replaceChildren();

/**
 * @param {Child[]} title
 * @param {Child[]} body
 * @param {string} [classes]
 */
export function show(title, body, classes = "") {
  dialog.className = classes;
  part("dialog-title").replaceChildren(...title);
  part("dialog-body").replaceChildren(...body);
  if (!dialog.open) dialog.showModal();
  part("dialog-close").focus();
}

/**
 * Asks before a change that cannot be undone. `change` is made once, and `after` follows the dialog's closing.
 * @param {{title: Child[], text: Child[], verb: string, change: () => Promise<unknown>, after: () => unknown}} question
 */
export function confirm({ title, text, verb, change, after }) {
  const status = Object.assign(make("div", ""), { role: "status" });
  const agree = async () => {
    yes.disabled = true;
    await attempt(status, "That failed", () => change().then(() => (dialog.close(), after())));
    yes.disabled = false;
  };
  const yes = button("danger", agree, verb);
  show(title, [make("p", "", ...text), status, make("div", "actions", button("", () => dialog.close(), "Cancel"), yes)]);
}

/**
 * Two prints side by side, as a route draws them.
 * @param {string} line
 * @param {import("./api.js").Details} details
 * @param {[Child, string][]} captions Each side's name, and where its picture comes from.
 */
export function comparison(line, details, captions) {
  const view = make("div", "stack", notice("plain", ["Drawing…"]));
  attempt(view, "The prints could not be drawn", async () => {
    const response = await send(line, details);
    const paired = counted(Number(response.headers.get("paired-minutiae")), "minutia", "minutiae");
    const image = await picture(await response.blob(), `Two prints side by side, with ${paired} paired`);
    const sides = captions.map(([name, from]) => make("span", "", make("strong", "", name), make("span", "muted small", from)));
    const frame = make("div", "comparison", make("figure", "", make("figcaption", "", ...sides), image));
    const zoom = button("quiet", () => (zoom.textContent = frame.classList.toggle("enlarged") ? "Fit" : "Enlarge"), "Enlarge");
    const words = `${paired} paired. One finger gives many lines that run side by side; any two fingers give a few.`;
    view.replaceChildren(frame, make("div", "inline", make("p", "muted small", words), zoom));
  });
  return view;
}
