// The requests that wait for approval, and those that were decided lately.

import { get, session } from "./api.js";
import { h, quoted } from "./dom.js";
import { card, empty, icon, pill } from "./parts.js";
import { counted, gist, relative } from "./words.js";

/** @type {Record<string, [Parameters<pill>[0], string]>} */
const STATES = {
  waiting: ["warning", "Waiting"],
  approved: ["good", "Approved"],
  rejected: ["bad", "Rejected"],
  expired: ["plain", "Expired"],
  failed: ["bad", "Failed"],
  cancelled: ["plain", "Cancelled"],
  replaced: ["plain", "Replaced"],
};

/** @param {Proposal} request */
export function statePill(request) {
  const [tone, label] = STATES[request.state] ?? ["good", request.key && request.intent ? "Signed" : "Done"];
  return pill(tone, label);
}

/** @param {Proposal} request */
export const asker = (request) => quoted(request.client ?? request.user ?? "the operator");

/**
 * Whether the request waits for the user who is signed in.
 * @param {Proposal} request
 */
export function needsMe({ state, approvers, approvals }) {
  const name = session()?.user.name ?? "";
  return state === "waiting" && approvers.includes(name) && !approvals.some(({ user }) => user === name);
}

/** @returns {View} */
export function approvalsView() {
  /** @type {{requests: Proposal[], next: string | null}[]} */
  let pages;
  return {
    title: "Approvals",
    async load() {
      const limits = Object.entries({ waiting: "1000", approved: "100", rejected: "5" });
      pages = await Promise.all(limits.map(([state, limit]) => get("/v1/requests", { state, limit, brief: "true" })));
    },
    draw() {
      const [waiting, approved, rejected] = pages.map((page) => page.requests);
      const [mine, others] = [waiting.filter(needsMe), waiting.filter((request) => !needsMe(request))];
      const section = (/** @type {string} */ title, /** @type {Proposal[]} */ requests) =>
        requests.length > 0 && card(title, null, h("ul.list", {}, requests.map(row)));
      return [
        h("h1", {}, "Approvals"),
        h("div.stack", {},
          waiting.length === 0 && h("section.card", {},
            empty("Nothing is waiting", "A request that needs approval appears here by itself.")),
          section("Waiting for you", mine),
          section("Waiting for others", others),
          section("Approved, and not yet used", approved),
          section("Rejected lately", rejected)),
      ];
    },
  };
}

/** @param {Proposal} request */
function row(request) {
  const { id, state, intent, summary, approvals, rejection, warnings, expires, needs } = request;
  const standing = needs.length === 1
    ? `${approvals.length} of ${counted(needs[0].quorum, "approval")}`
    : `${counted(approvals.length, "approval")} so far`;
  const progress = rejection
    ? ["rejected by ", quoted(rejection.user), " ", relative(rejection.time)]
    : [state === "waiting" && `${standing} · `, "expires ", relative(expires)];
  return h("li", { id }, h("a.row", { href: `#/approvals/${encodeURIComponent(id)}` },
    h("div.grow", {},
      h("strong.clamped", {}, intent ? gist(intent) : quoted(summary.replace(/\.$/, ""))),
      h("div.note", {}, "From ", asker(request), " · ", progress)),
    warnings.length > 0 && pill("warning", icon("warning"), counted(warnings.length, "warning")),
    icon("next")));
}
