// Building the page. Text only ever becomes text nodes.

/** @typedef {Node | string} Child */
/** @typedef {"good" | "doubt" | "bad" | "plain"} Tone */

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [root]
 */
export function find(selector, type, root = document) {
  const found = root.querySelector(selector);
  if (found instanceof type) return found;
  throw new Error(`the page has no ${selector}`);
}

/** @param {string} id */
export const part = (id) => find(`#${id}`, HTMLElement);

/** @param {string} id */
export const copyOf = (id) => document.importNode(find(`#${id}`, HTMLTemplateElement).content, true);

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} classes
 * @param {Child[]} children
 */
export function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  element.append(...children);
  return element;
}

/**
 * A subject's or a file's name, whose direction of writing cannot reorder the words around it.
 * @param {string} text
 */
export const named = (text) => make("bdi", "", text);

/**
 * @param {string} classes
 * @param {() => unknown} action
 * @param {Child[]} children
 */
export function button(classes, action, ...children) {
  return Object.assign(make("button", classes, ...children), { type: "button", onclick: action });
}

/**
 * A button in a row, whose label a screen reader gives with what it acts on.
 * @param {string} classes
 * @param {() => unknown} action
 * @param {string} verb
 * @param {string} object
 */
export function rowButton(classes, action, verb, object) {
  return Object.assign(button(`quiet ${classes}`, action, verb), { ariaLabel: `${verb} ${object}` });
}

/**
 * @param {Child} title
 * @param {string} detail
 * @param {Child[]} controls
 */
export function row(title, detail, ...controls) {
  return make("li", "row", make("div", "", make("strong", "", title), make("span", "muted small", detail)), ...controls);
}

/**
 * @param {Tone} tone
 * @param {Child[]} title
 * @param {string[]} lines
 */
export function notice(tone, title, ...lines) {
  return make("div", `notice ${tone}`, make("strong", "", ...title), ...lines.map((line) => make("p", "", line)));
}

/**
 * Shows why `work` failed, unless it was called off.
 * @param {HTMLElement} status
 * @param {string} title
 * @param {() => Promise<unknown>} work
 */
export async function attempt(status, title, work) {
  try {
    await work();
  } catch (error) {
    if (error instanceof Error && error.name !== "AbortError") status.replaceChildren(notice("bad", [title], error.message));
  }
}

/** Gives a source of signals that each call off the one before, so that a late answer never replaces a newer one. */
export function latestOnly() {
  let controller = new AbortController();
  return () => {
    controller.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

/**
 * @param {Tone} tone
 * @param {number} share From 0 to 1.
 * @param {number} [mark] Likewise.
 */
export function bar(tone, share, mark) {
  const element = make("span", `bar ${tone} ${mark === undefined ? "" : "marked"}`);
  element.style.setProperty("--share", String(share));
  element.style.setProperty("--mark", String(mark ?? 0));
  return element;
}

/**
 * A picture that is ready to show. The browser keeps no other copy of it.
 * @param {Blob} blob
 * @param {string} alt
 */
export async function picture(blob, alt) {
  const image = Object.assign(make("img", "drawing"), { src: URL.createObjectURL(blob), alt });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  return image;
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} [many]
 */
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** @param {string} text */
export const sentence = (text) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

/** @param {string} time As in RFC 3339. */
export const date = (time) => new Date(time).toLocaleDateString(undefined, { dateStyle: "medium" });
