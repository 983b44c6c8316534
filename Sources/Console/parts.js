// The parts that several views are made of.

import { Problem } from "./api.js";
import { h } from "./dom.js";
import { capitalized } from "./words.js";

const ICONS = {
  overview: "M4 20V10m8 10V4m8 16v-7",
  approvals: "M12 3 4 6v6c0 4.5 3.2 7.7 8 9 4.8-1.3 8-4.5 8-9V6zM8.5 12l2.5 2.5 4.5-5",
  journal: "M4 6h16M4 12h16M4 18h10",
  policy: "M6 3h8l5 5v13H6zm8 0v5h5M9 13h7m-7 4h5",
  freeze: "M12 2v20M3.3 7l17.4 10M3.3 17 20.7 7M9 3.5l3 2.5 3-2.5m-6 17 3-2.5 3 2.5",
  passkey: "M15 3a6 6 0 1 1-2.2 11.6L10 17.5H8V20H6v1H3v-3.5l6.4-6.3A6 6 0 0 1 15 3zm1.5 4.5h.01",
  good: "m5 12.5 4.5 4.5L19 7.5",
  bad: "M6 6l12 12M18 6 6 18",
  warning: "M12 4 2.5 20h19zm0 6v4.5m0 2.8v.01",
  waiting: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zm0 4v5l3 2",
  next: "m9 5 7 7-7 7",
  back: "m15 5-7 7 7 7",
};

/** @param {keyof ICONS} name */
export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, h("path", { d: ICONS[name] }));

/**
 * @param {string} title
 * @param {Child} aside What stands at the right of the title.
 * @param {Child[]} content
 */
export const card = (title, aside, ...content) =>
  h("section.card", { "aria-label": title }, h("header", {}, h("h2", {}, title), aside), content);

/**
 * @param {"good" | "bad" | "warning" | "plain"} tone
 * @param {Child[]} content
 */
export const pill = (tone, ...content) => h(`span.pill.${tone}`, {}, content);

/**
 * @param {string} title
 * @param {Child} [detail]
 */
export const empty = (title, detail) => h("div.empty", {}, h("strong", {}, title), detail && h("p", {}, detail));

/**
 * @param {"good" | "bad" | "warning"} tone
 * @param {Child[]} content
 */
export const notice = (tone, ...content) =>
  h(`div.notice.${tone}`, { role: tone === "bad" ? "alert" : "status" }, icon(tone === "good" ? "good" : "warning"),
    h("div", {}, content));

/** @param {unknown} error */
export function problem(error) {
  const message = error instanceof Error ? error.message : String(error);
  const hint = error instanceof Problem && error.hint;
  return notice("bad", h("strong", {}, capitalized(message)), hint && h("p", {}, capitalized(hint)));
}

/**
 * Labels with their values. A row without a value is left out.
 * @param {[string, Child][]} rows
 */
export const facts = (rows) =>
  h("dl.facts", {}, rows.map(([label, value]) => value && h("div", {}, h("dt", {}, label), h("dd", {}, value))));

/**
 * Text with a number before each true line, so that one which only wraps cannot pass for two.
 * @param {string} text
 */
export const listing = (text) =>
  h("ol.listing", {}, text.replace(/\n$/, "").split("\n").map((line) => h("li", {}, h("span", {}, line))));

/** Something that the user has asked for, which takes a moment and may fail. Only one runs at a time. */
export class Task {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.isRunning = false;
    /** @type {unknown} */
    this.error = undefined;
  }

  /**
   * Makes an event's handler of `work`.
   * @template {Event} Cause
   * @param {(event: Cause) => Promise<unknown>} work
   */
  handler(work) {
    return async (/** @type {Cause} */ event) => {
      event.preventDefault();
      if (this.isRunning) return;
      [this.isRunning, this.error] = [true, undefined];
      try {
        this.page.redraw();
        await work(event);
      } catch (error) {
        // A change that needs approval has been proposed, which is what was wanted.
        if (error instanceof Problem && error.waiting) location.hash = `#/approvals/${error.waiting}`;
        else this.error = error;
      }
      await this.page.refresh();
      this.isRunning = false;
      this.page.redraw();
    };
  }

  /**
   * A button that runs `work`, or else submits its form. It is never disabled outright, which would drop the focus.
   * @param {string} selector
   * @param {Child} label
   * @param {() => Promise<unknown>} [work]
   */
  button(selector, label, work) {
    const attributes = { "aria-disabled": String(this.isRunning), onclick: work && this.handler(work) };
    return h(selector, { type: work ? "button" : "submit", ...attributes }, label);
  }

  /** Why it last failed, if it did. */
  failure() {
    return h("div.outcome", {}, this.error !== undefined && problem(this.error));
  }
}

/**
 * What was typed into the form that an event comes from.
 * @param {Event} event
 * @returns {Record<string, string>}
 */
export function submitted(event) {
  const data = new FormData(/** @type {HTMLFormElement} */ (event.target));
  return Object.fromEntries([...data].map(([name, value]) => [name, String(value).trim()]));
}
