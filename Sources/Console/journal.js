// Searches the journal, newest first. The search and the page are in the URL, so a link or the back button keeps them.

import { Problem, call, get, queryString, stringify } from "./api.js";
import { h, quoted } from "./dom.js";
import { Task, empty, icon, listing, pill, problem, submitted } from "./parts.js";
import { capitalized, clock, gist, shortened } from "./words.js";

const PAGE_SIZE = 25;
/** A download is gathered in the browser's memory, so it stops after this many pages of a thousand entries. */
const MOST_CSV_PAGES = 100;

const TEXT_FILTERS = { requestId: "Request id", hash: "Hash", client: "Client", key: "Key" };
const OUTCOMES = { "": "Any", signed: "Signed", refused: "Refused", done: "Done" };
const PERIODS = { "": "Any time", "1h": "Last hour", "24h": "Last day", "7d": "Last week", "30d": "Last 30 days" };
const TONES = /** @type {const} */ ({ signed: "good", refused: "bad", done: "plain" });

/**
 * @param {Page} page
 * @param {URLSearchParams} parameters
 * @returns {View}
 */
export function journalView(page, parameters) {
  const task = new Task(page);
  const names = [...Object.keys(TEXT_FILTERS), "outcome", "since"];
  const filters = Object.fromEntries(names.map((name) => [name, parameters.get(name) ?? ""]));
  const cursor = parameters.get("cursor") ?? "";
  const link = (/** @type {Record<string, string>} */ query) => `#/journal?${queryString(query)}`;
  /** @type {{entries: Entry[], next: string | null} | Error} */
  let found;

  function form() {
    const onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      location.hash = link(submitted(event));
    };
    const choice = (/** @type {string} */ name, /** @type {string} */ label, /** @type {object} */ options) =>
      h("label", {}, label, h("select", { name }, Object.entries(options).map(([value, words]) =>
        h("option", { value, selected: value === filters[name] }, words))));
    return h("form.search", { role: "search", onsubmit },
      Object.entries(TEXT_FILTERS).map(([name, label]) =>
        h("label", {}, label, h("input", { name, value: filters[name], autocapitalize: "off", spellcheck: "false" }))),
      choice("outcome", "Outcome", OUTCOMES),
      choice("since", "Period", PERIODS),
      h("button.primary", {}, "Search"));
  }

  /** @param {{entries: Entry[], next: string | null}} result */
  function results({ entries, next }) {
    const nothing = next
      ? empty("Nothing in this stretch of the journal", "Older entries may still match.")
      : empty("No entry matches", h("a", { href: "#/journal" }, "Clear the search"));
    return [
      h("section.card.entries", { "aria-label": "Entries" }, entries.length > 0 ? entries.map(row) : nothing),
      h("div.buttons", {},
        cursor && h("a.button", { href: link(filters) }, icon("back"), "Newest"),
        next && h("a.button", { href: link({ ...filters, cursor: next }) }, "Older", icon("next"))),
    ];
  }

  return {
    title: "Journal",
    // A search that the service turns down must leave the form on the screen, to be mended.
    async load() {
      const query = { ...filters, cursor, order: "newest", limit: String(PAGE_SIZE) };
      found = await get("/v1/journal", query).catch((error) => error);
    },
    draw: () => [
      h("div.row.title", {},
        h("h1.grow", {}, "Journal"),
        task.button("button", task.isRunning ? "Downloading…" : "Download CSV", () => download(filters))),
      task.failure(),
      h("div.stack", {}, form(), found instanceof Error ? problem(found) : results(found)),
    ],
  };
}

/** @param {Entry} entry */
function row(entry) {
  const { sequence, time, outcome, client, user, key, reason, intent } = entry;
  return h("details", { id: `entry-${sequence}` },
    h("summary", {},
      h("time", { datetime: time }, h("span.muted", {}, clock(time, { day: "numeric", month: "short" })), " ",
        clock(time, { timeStyle: "medium" })),
      pill(TONES[outcome], capitalized(outcome)),
      h("span.what", {},
        intent && outcome !== "done" ? gist(intent) : deed(entry),
        reason && h(outcome === "refused" ? "span.reason" : "span.note", {}, quoted(capitalized(reason)))),
      h("span.who.muted", {}, quoted(client ?? user ?? ""), key && [" · ", quoted(key)])),
    listing(stringify(entry, 2)));
}

/**
 * What an entry did, if it is no payment. The steps of a request are put into words, and any other goes by its action.
 * @param {Entry} entry
 */
function deed({ action, outcome, name, request, state, approver }) {
  const which = request && shortened(request);
  const verb = { "request.approve": "approved", "request.reject": "rejected" }[action];
  if (verb && approver) return [h("strong", {}, quoted(approver)), ` ${verb} the request `, which];
  if (state && outcome === "done") return ["The request ", which, ` is ${state}`];
  return [h("code", {}, action), name && [" ", h("strong", {}, quoted(name))]];
}

/**
 * Saves all that the search finds as one file, or else nothing: a file that was cut short would pass for the whole.
 * @param {Record<string, string>} filters
 */
async function download(filters) {
  /** @type {string[]} */
  const parts = [];
  /** @type {string | null} */
  let cursor = "";
  while (cursor !== null) {
    if (parts.length === MOST_CSV_PAGES) {
      throw new Problem({
        message: "this search is too large for a browser to download",
        hint: "narrow it, or use `coffer journal list --csv`",
      });
    }
    /** @type {Response} */
    const response = await call(`/v1/journal?${queryString({ ...filters, cursor, limit: "1000", format: "csv" })}`);
    const table = await response.text();
    // Every page begins with the headings.
    parts.push(parts.length === 0 ? table : table.slice(table.indexOf("\n") + 1));
    cursor = response.headers.get("Coffer-Next");
  }
  const href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  h("a", { href, download: "coffer-journal.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60 * 1000);
}
