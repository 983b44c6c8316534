// Chooses the view that the URL's fragment names, and keeps it and the frame around it up to date.

import { session } from "./api.js";
import { approvalsView } from "./approvals.js";
import { h, update } from "./dom.js";
import { frameView } from "./frame.js";
import { journalView } from "./journal.js";
import { overviewView } from "./overview.js";
import { empty, problem } from "./parts.js";
import { policyView } from "./policy.js";
import { requestView } from "./request.js";
import { enrolView, signInView } from "./sign-in.js";

const REFRESH_MILLISECONDS = 5000;

/** An element, and the view that it shows. */
class Pane {
  /**
   * @param {string} id
   * @param {(pane: Pane, view: View) => Child} content What to show, given how the view's loading went.
   */
  constructor(id, content) {
    this.element = /** @type {HTMLElement} */ (document.getElementById(id));
    this.content = content;
    /** @type {View | null} */
    this.view = null;
    this.isLoaded = false;
    /** @type {unknown} */
    this.error = undefined;
    this.loading = Promise.resolve();
  }

  /** @param {View | null} view */
  show(view) {
    [this.view, this.isLoaded, this.error, this.loading] = [view, !view?.load, undefined, Promise.resolve()];
    this.element.replaceChildren();
  }

  /** Loads run one after another, so that a slow answer never overwrites a newer one. */
  load() {
    const { view } = this;
    this.loading = this.loading.then(async () => {
      const error = await view?.load?.().catch((/** @type {unknown} */ error) => error);
      if (view !== this.view) return;
      this.error = error;
      this.isLoaded = this.isLoaded || error === undefined;
      this.draw();
    });
    return this.loading;
  }

  draw() {
    update(this.element, this.view && this.content(this, this.view));
  }
}

const frame = new Pane("frame", (_, view) => view.draw());

// What was loaded stays on the screen under an error, dimmed, since it may be out of date.
const main = new Pane("view", ({ isLoaded, error }, view) => [
  h("div.outcome", {}, error !== undefined && problem(error)),
  isLoaded && h(error === undefined ? "div" : "div.stale", {}, view.draw()),
  !isLoaded && error === undefined && h("p.loading", { role: "status" }, "Loading…"),
]);

/** @type {Page} */
const page = {
  redraw() {
    frame.draw();
    main.draw();
  },
  async refresh() {
    await Promise.all([frame.load(), main.load()]);
  },
};

/**
 * @param {string} [notice] Why the last session ended.
 * @returns {View}
 */
function chosenView(notice) {
  const [path, query] = location.hash.split("?");
  const [, section = "", id] = path.split("/");
  if (section === "enrol") return enrolView(page, id ?? "");
  if (!session()) return signInView(page, notice);
  if (section === "") return overviewView();
  if (section === "approvals") return id ? requestView(page, id) : approvalsView();
  if (section === "journal") return journalView(page, new URLSearchParams(query));
  if (section === "policy") return policyView(page);
  return { title: "Not found", draw: () => empty("There is no such page") };
}

/** @param {Event} [event] */
function navigate(event) {
  const view = chosenView(event instanceof CustomEvent ? event.detail : undefined);
  const hasFrame = session() !== null && !location.hash.startsWith("#/enrol");
  if (!hasFrame || !frame.view || event?.type === "session") frame.show(hasFrame ? frameView(page) : null);
  main.show(view);
  document.title = `${view.title} · Coffer`;
  page.redraw();
  page.refresh();
  if (!event) return;
  scrollTo(0, 0);
  main.element.focus({ preventScroll: true });
}

async function keepUpToDate() {
  if (!document.hidden) await page.refresh();
  setTimeout(keepUpToDate, REFRESH_MILLISECONDS);
}

addEventListener("hashchange", navigate);
addEventListener("session", navigate);
document.addEventListener("visibilitychange", () => document.hidden || page.refresh());
navigate();
setTimeout(keepUpToDate, REFRESH_MILLISECONDS);
