// Choosing one person's files, and showing what is found in them.

import { Problem, json, send } from "./api.js";
import { bar, button, copyOf, counted, find, latestOnly, make, named, notice, part, picture, sentence } from "./dom.js";

/** @import { Findings, Upload } from "./api.js" */

const UNREADABLE = 422;

/** @type {Promise<File[]> | undefined} */
let samples;

async function loadSamples() {
  /** @type {{name: string, png: string}[]} */
  const listed = await json("GET samples");
  return listed.map(({ name, png }) => new File([Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0))], name));
}

export class Picker {
  /** @type {Upload | undefined} */
  upload;
  #root;
  #findings;
  #status;
  #chosen;
  #nextSignal = latestOnly();

  /**
   * @param {string} view The id of the section that it is in. Files can be dropped anywhere while that shows.
   * @param {(upload: Upload, signal: AbortSignal) => unknown} chosen
   */
  constructor(view, chosen) {
    this.#root = part(`${view}-picker`);
    this.#findings = part(`${view}-findings`);
    this.#status = part(`${view}-status`);
    this.#chosen = chosen;
    this.#root.append(copyOf("picker"));
    const input = find("[type=file]", HTMLInputElement, this.#root);
    input.onchange = () => {
      this.#choose([...(input.files ?? [])]);
      // So that the same file can be chosen again.
      input.value = "";
    };
    find("details", HTMLElement, this.#root).onchange = () => {
      this.#showOptions();
      this.#choose(this.upload?.files ?? []);
    };
    addEventListener("drop", (event) => part(view).hidden || this.#choose([...(event.dataTransfer?.files ?? [])]));
    (samples ??= loadSamples()).then((files) => this.#offer(files), () => {});
  }

  /** Forgets the files and what was said of them, which must not carry over to the next person. */
  clear() {
    this.#nextSignal();
    this.upload = undefined;
    this.#findings.hidden = true;
    this.#findings.replaceChildren();
    this.#press();
    find("select", HTMLSelectElement, this.#root).value = "";
    this.#showOptions();
  }

  /** @returns {Record<string, string>} */
  #options() {
    const finger = find("select", HTMLSelectElement, this.#root).value;
    const dpi = find(".dpi", HTMLInputElement, this.#root).value;
    return { ...(finger && { finger }), ...(dpi && { dpi }) };
  }

  /** A forgotten position would hide a match, so it shows even while its field is folded away. */
  #showOptions() {
    const { finger, dpi } = this.#options();
    find("summary strong", HTMLElement, this.#root).textContent = [finger, dpi && `${dpi} dpi`].filter(Boolean).join(", ");
  }

  /** @param {File[]} files */
  async #offer(files) {
    /** @param {File} file */
    const offer = async (file) => {
      const image = Object.assign(await picture(file, ""), { className: "" });
      const label = file.name.replace(/_.*/, "");
      return Object.assign(button("", () => this.#choose([file]), image, label), { value: file.name, ariaPressed: "false" });
    };
    const group = find(".samples", HTMLElement, this.#root);
    group.append(...(await Promise.all(files.map(offer))));
    group.hidden = files.length === 0;
  }

  /** @param {string} [name] */
  #press(name) {
    this.#root.querySelectorAll("button").forEach((sample) => (sample.ariaPressed = String(sample.value === name)));
  }

  /** @param {File[]} files */
  async #choose(files) {
    if (files.length === 0) return;
    const upload = (this.upload = { files, options: this.#options() });
    const signal = this.#nextSignal();
    const title = make("h2", "", named(files.map((file) => file.name).join(", ")));
    this.#press(files[0]?.name);
    this.#findings.replaceChildren(title, make("p", "muted", "Reading…"));
    this.#findings.hidden = false;
    this.#chosen(upload, signal);
    const shown = await findings(upload, signal).catch((error) => {
      if (error instanceof Problem && error.status === UNREADABLE && !signal.aborted) {
        this.#status.replaceChildren(notice("bad", ["No print was read"], error.message));
        this.#findings.hidden = true;
      }
      return [make("p", "muted", `It cannot be shown: ${error.message}`)];
    });
    if (!signal.aborted) this.#findings.replaceChildren(title, ...shown);
  }
}

/**
 * @param {Upload} upload
 * @param {AbortSignal} signal
 */
async function findings(upload, signal) {
  /** @type {{prints: Findings[], notes: string[]}} */
  const { prints, notes } = await json("POST inspect", { upload, signal });
  const drawing = await send("POST drawings/findings", { upload, signal });
  const image = await picture(await drawing.blob(), "The print, with its minutiae and the flow of its ridges");
  return [...prints.map(measure), ...notes.map((note) => make("p", "small", note)), image, copyOf("legend")];
}

/** @param {Findings} print */
function measure({ finger, minutiae, quality, reason }) {
  const facts = [finger, counted(minutiae, "minutia", "minutiae")].filter(Boolean).join(", ");
  const words = make("p", "muted small", [facts, reason].flatMap((text) => (text ? sentence(text) : [])).join(" "));
  const level = bar(reason ? "doubt" : "good", quality / 100);
  return make("div", "measure", "Quality", level, make("span", "number", `${quality} / 100`), words);
}
