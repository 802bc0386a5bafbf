// The server's routes, and the token that opens them.

/** @typedef {"search" | "enroll" | "admin"} Scope */
/** @typedef {{name: string, scopes: Scope[]}} Token */
/** @typedef {{finger: ?string, minutiae: number, quality: number, reason: ?string}} Findings */
/** @typedef {{subject: string, score: number}} Candidate */
/**
 * @typedef {object} Identification
 * @property {"match" | "no_match" | "inconclusive"} outcome
 * @property {?string} match
 * @property {number} threshold
 * @property {Candidate[]} candidates
 * @property {number} search_ms
 * @property {?string} reason
 */
/** @typedef {{outcome: string, finger: ?string, reason: ?string, error: ?string}} Enrolment */
/** @typedef {{subject: string, prints: number, fingers: string[], enrolled_at: string}} Subject */
/** @typedef {{subject: string, print: number, finger: ?string, enrolled_at: string}} Print */
/** @typedef {{subject: string, other: string, score: number, band: "certain" | "review"}} Pair */
/** @typedef {{state: string, done: number, total: number, error: ?{detail: string}}} Job */
/** @typedef {{files: File[], options: Record<string, string>}} Upload One person's files, and how to read them. */
/** @typedef {{query?: Record<string, string>, upload?: Upload, signal?: AbortSignal}} Details */

const STORED_TOKEN = "ridgetree-token";

/** A refusal by the server. */
export class Problem extends Error {
  /** @param {{status: number, detail: string, prints?: Enrolment[]}} body */
  constructor(body) {
    super(body.detail);
    this.status = body.status;
    this.prints = body.prints ?? [];
  }
}

export const hasToken = () => sessionStorage.getItem(STORED_TOKEN) !== null;

/** @param {string} secret */
export const keepToken = (secret) => sessionStorage.setItem(STORED_TOKEN, secret.trim());

/**
 * Forgets the token, and with a reload all that it has shown.
 * @param {string} [why] A fragment for the sign-in view to explain.
 */
export function signOut(why = "") {
  sessionStorage.removeItem(STORED_TOKEN);
  history.replaceState(null, "", location.pathname + why);
  location.reload();
}

/**
 * @param {string} line Such as `GET subjects`.
 * @param {Details} [details]
 */
export async function send(line, { query, upload, signal } = {}) {
  const [method, route] = line.split(" ");
  const body = upload && new FormData();
  upload?.files.forEach((file) => body?.append("file", file));
  const headers = { authorization: `Bearer ${encodeURIComponent(sessionStorage.getItem(STORED_TOKEN) ?? "")}` };
  const target = `v1/${route}?${new URLSearchParams({ ...query, ...upload?.options })}`;
  const response = await fetch(target, { method, headers, body, signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("the server did not answer");
  });
  if (response.status === 401) signOut("#refused");
  if (response.ok) return response;
  // A proxy's refusal may be in any form.
  const { status } = response;
  throw new Problem(await response.json().catch(() => ({ status, detail: `the server answered ${status}` })));
}

/**
 * @param {string} line
 * @param {Details} [details]
 */
export const json = async (line, details) => (await send(line, details)).json();
