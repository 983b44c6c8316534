// The policy in force, and for admins a way to propose another.

import { get, hasRole, post, stringify } from "./api.js";
import { h } from "./dom.js";
import { Task, card, listing, submitted } from "./parts.js";

const WIDEST_VALUE = 72;

/**
 * JSON as a person would write it: a value that fits on a line has only one.
 * @param {unknown} value
 * @returns {string}
 */
function laidOut(value, indent = "") {
  if (typeof value !== "object" || value === null) return stringify(value);
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  const parts = Object.entries(value).map(([name, each]) =>
    (open === "{" ? `${stringify(name)}: ` : "") + laidOut(each, `${indent}  `));
  const line = parts.join(", ");
  if (line.length <= WIDEST_VALUE && !line.includes("\n")) return open + line + close;
  return `${open}\n${parts.map((part) => `${indent}  ${part}`).join(",\n")}\n${indent}${close}`;
}

/**
 * @param {Page} page
 * @returns {View}
 */
export function policyView(page) {
  const task = new Task(page);
  let policy = "";
  /** @type {string | undefined} The policy as it was when editing began. */
  let draft;

  /** @param {string} [text] */
  function edit(text) {
    [draft, task.error] = [text, undefined];
    page.redraw();
    document.querySelector("textarea")?.focus();
  }

  // The policy goes as the text that was typed, so that the service judges its spelling and names the line of a fault.
  const onsubmit = task.handler((event) =>
    post("/v1/changes", { action: "policy.set", policy: submitted(event).policy }));

  /** @param {string} text */
  const editor = (text) => card("Propose a change", null, h("form.stack", { onsubmit },
    h("p.note", {}, "Nothing changes until admins have approved the difference, which you see next."),
    h("textarea", { name: "policy", "aria-label": "The policy, as JSON", rows: 24, spellcheck: "false" },
      new Text(text)),
    task.failure(),
    h("div.buttons", {},
      h("button", { type: "button", onclick: () => edit() }, "Cancel"),
      task.button("button.primary", "Propose"))));

  return {
    title: "Policy",
    async load() {
      policy = laidOut(await get("/v1/policy"));
    },
    draw: () => [
      h("div.row.title", {},
        h("h1.grow", {}, "Policy"),
        hasRole("admin") && draft === undefined && h("button", { onclick: () => edit(policy) }, "Propose a change")),
      draft === undefined ? card("In force", null, listing(policy)) : editor(draft),
    ],
  };
}
