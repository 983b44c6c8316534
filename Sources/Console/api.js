// Calls the service, and keeps the session.

/** An error with its cause and what to do about it, as the service words them. */
export class Problem extends Error {
  /** @param {{message: string, hint?: string, reason?: string, request?: string}} fields */
  constructor({ message, hint, reason, request }) {
    super(message);
    this.hint = hint;
    /** The request that waits for approval, if that is why this one was refused. */
    this.waiting = reason === "needsApproval" ? request : undefined;
  }
}

/**
 * Only this tab has the session, and it is no cookie, so no other site can have the browser send it.
 * @returns {Session | null}
 */
export const session = () => JSON.parse(sessionStorage.getItem("session") ?? "null");

/**
 * Signs in or out, and tells the page.
 * @param {Session | null} next
 * @param {string} [notice] Why the last session ended.
 */
export function setSession(next, notice) {
  sessionStorage.setItem("session", JSON.stringify(next));
  dispatchEvent(new CustomEvent("session", { detail: notice }));
}

/** @param {User["role"]} role */
export function hasRole(role) {
  const roles = ["viewer", "approver", "admin"];
  return roles.indexOf(session()?.user.role ?? "") >= roles.indexOf(role);
}

/**
 * Any answer but a success is thrown as a `Problem`.
 * @param {string} path
 * @param {string} [body] JSON to post.
 * @param {number[]} [expected] Other statuses that are no failure.
 */
export async function call(path, body, expected = []) {
  const token = session()?.token;
  const response = await fetch(path, {
    method: body === undefined ? "GET" : "POST",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body,
    cache: "no-store",
  }).catch(() => {
    throw new Problem({ message: "the service does not answer", hint: "check your connection, and that it runs" });
  });
  if (response.ok || expected.includes(response.status)) return response;
  if (response.status === 401 && token === session()?.token) setSession(null, "Your session has ended.");
  const answer = await response.json().catch(() => null);
  throw new Problem(answer?.error ?? { message: `the service answered with the status ${response.status}` });
}

/**
 * @param {string} path
 * @param {Record<string, string>} [query]
 */
export async function get(path, query) {
  const response = await call(query ? `${path}?${queryString(query)}` : path);
  return parse(await response.text());
}

/**
 * @param {string} path
 * @param {unknown} body
 */
export const post = async (path, body) => parse(await (await call(path, stringify(body))).text());

/**
 * Parameters without a value are left out.
 * @param {Record<string, string>} query
 */
export function queryString(query) {
  const present = Object.entries(query).filter(([, value]) => value);
  return present.map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("&");
}

// JavaScript's numbers would round an amount in wei. So a long integer crosses JSON's own functions as a string with a
// mark that no text from the service has, since it is half of a surrogate pair.
const LONG = "\ud800";

/**
 * Reads JSON, with each long integer as a BigInt.
 * @param {string} text
 * @returns {any}
 */
function parse(text) {
  const marked = text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, (token) =>
    /^-?\d{16,}$/.test(token) ? `"${LONG}${token}"` : token,
  );
  const isMarked = new RegExp(`^${LONG}-?\\d+$`);
  return JSON.parse(marked, (_, value) =>
    typeof value === "string" && isMarked.test(value) ? BigInt(value.slice(1)) : value,
  );
}

/**
 * @param {unknown} value
 * @param {number} [indent]
 */
export function stringify(value, indent) {
  const text = JSON.stringify(value, (_, each) => (typeof each === "bigint" ? LONG + each : each), indent);
  return text.replace(/"\\ud800(-?\d+)"/g, "$1");
}
