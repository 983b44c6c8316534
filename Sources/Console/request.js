// One request that needs approval: what it would do in plain words, the statement beside that, and the decision.

import { Problem, get, post, session } from "./api.js";
import { asker, needsMe, statePill } from "./approvals.js";
import { h, quoted } from "./dom.js";
import { Task, card, facts, icon, listing, notice, pill } from "./parts.js";
import * as passkey from "./passkey.js";
import { address, capitalized, clock, coins, counted, grouped, relative, sentence } from "./words.js";

const MOST_DETAILS = 20;

/**
 * The changes that the console can ask for, and so can ask for again once they are approved.
 * @type {Record<string, (payload: Proposal["payload"]) => object>}
 */
const REPEATS = {
  "policy.set": ({ action, after }) => ({ action, policy: after }),
  "wallet.unfreeze": ({ action }) => ({ action }),
};

/**
 * @param {Page} page
 * @param {string} id
 * @returns {View}
 */
export function requestView(page, id) {
  const task = new Task(page);
  const path = `/v1/requests/${encodeURIComponent(id)}`;
  const { user } = /** @type {Session} */ (session());
  /** @type {Proposal} */
  let request;

  function buttons() {
    // The buttons sign the statement that is drawn with them, whatever is loaded after that.
    const { state, statement, payload, approvers } = request;
    const decide = (/** @type {"approve" | "reject"} */ decision) => async () =>
      post(`${path}/${decision}`, { signature: await passkey.sign(statement, decision, user) });
    const repeat = state === "approved" && request.user === user.name && REPEATS[payload.action];
    const mayDecide = ["waiting", "approved"].includes(state) && approvers.includes(user.name);
    if (mayDecide && !user.keys.some((key) => key.kind === "passkey")) {
      return h("p.note", {}, "You have no passkey. Ask an admin for an invitation, or use ",
        h("code", {}, "coffer request approve"), " with your SSH key.");
    }
    if (state === "waiting" && !mayDecide) return h("p.note", {}, "This request is not yours to decide.");
    return h("div.buttons", {},
      mayDecide && task.button("button.reject", "Reject", decide("reject")),
      needsMe(request) && task.button("button.primary", [icon("passkey"), "Approve"], decide("approve")),
      repeat && task.button("button.primary", "Make the change", () => post("/v1/changes", repeat(payload))));
  }

  return {
    title: "Request",
    async load() {
      const answer = await get(path, { review: "true" });
      if (!answer.statement) throw new Problem({ message: "that request needed no approval", hint: "see the journal" });
      request = answer;
    },
    draw: () => [
      h("a.back", { href: "#/approvals" }, icon("back"), "Approvals"),
      h("div.review", {},
        h("section.card.request", { "aria-label": "In plain words" },
          h("header", {},
            h("span.muted", {}, "From ", asker(request), ", ", relative(request.created)), statePill(request)),
          plainWords(request),
          request.warnings.map((warning) => notice("warning", sentence(capitalized(warning)))),
          terms(request),
          h("div.decision", {}, votes(request), task.failure(), buttons())),
        card("Statement", h("span.note", {}, "Your passkey signs exactly this"), listing(request.statement))),
    ],
  };
}

/** @param {Proposal} request */
function plainWords({ review: { movements, recipients, details }, summary, difference, intent }) {
  const known = new Map(recipients.map((recipient) => [recipient.address, recipient]));
  // A request that holds no calls is its own one movement, and the summary says what that is.
  const only = movements.length === 1 && !intent?.callCount ? movements[0] : undefined;
  if (only?.amount) return movement(only, known, "h1");
  return [
    h("h1.summary", {}, sentence(summary)),
    difference && differenceOf(difference),
    only?.recipient && party(only.recipient, known),
    !only && movements.length > 0 &&
      h("ol.movements", {}, movements.map((each) => h("li", {}, movement(each, known, "h3")))),
    details.length > 0 && (movements.length === 0 || movements.some(({ amount }) => !amount)) && detailsOf(details),
  ];
}

/** @param {string[]} lines */
const detailsOf = (lines) => [
  listing(lines.slice(0, MOST_DETAILS).join("\n")),
  lines.length > MOST_DETAILS &&
    h("p.note", {}, `The statement has ${counted(lines.length - MOST_DETAILS, "more line")}.`),
];

/**
 * A payment is shown by its amount. Anything else, such as a call, is shown by the service's sentence.
 * @param {Movement} movement
 * @param {Map<string, Recipient>} known
 * @param {string} heading
 */
function movement({ amount, token, recipient, description }, known, heading) {
  return [
    amount ? h(`${heading}.amount`, {}, grouped(amount)) : h("p", {}, sentence(description)),
    token && h("div.party", {}, h("span.muted", {}, "of the token"), address(token)),
    recipient && party(recipient, known),
  ];
}

/**
 * @param {string} recipient
 * @param {Map<string, Recipient>} known
 */
const party = (recipient, known) =>
  h("div.party", {}, h("span.muted", {}, "to"), address(recipient), standing(known.get(recipient)));

/** @param {Recipient} [recipient] */
function standing(recipient) {
  if (!recipient) return h("div.pills", {}, pill("plain", "Not looked up"));
  const { lists, paid } = recipient;
  return h("div.pills", {},
    lists.length === 0 && pill("plain", "On no list"),
    lists.map((list) => pill("plain", h("span", {}, "On the list ", h("strong", {}, quoted(list))))),
    paid === null && pill("warning", icon("warning"), "Never paid before"),
    paid === undefined && pill("plain", "Earlier payments are not known"),
    paid && pill("plain", h("span", {}, "Paid before: ",
      paid.first !== paid.last && ["first ", relative(paid.first), ", last "], relative(paid.last))));
}

/** @param {string[]} lines Each begins with "+ ", "- " or two spaces. */
const differenceOf = (lines) =>
  h("div.difference", { role: "group", "aria-label": "What changes" }, lines.map((line) =>
    h({ "+": "ins", "-": "del" }[line[0]] ?? "div", {}, h("span", {}, line[0]), h("span", {}, line.slice(2)))));

/** @param {Proposal} request */
function terms({ id, state, key, review, intent, maxFee, needs, expires, hash }) {
  const rules = needs.flatMap(({ rule }) => (rule ? [rule] : [])).join(", ");
  const expiry = clock(expires, { dateStyle: "medium", timeStyle: "short" });
  return facts([
    ["Key", key && quoted(key)],
    ["Chain", review.chain && capitalized(review.chain)],
    ["Fee, at most", intent && maxFee && coins(maxFee, intent)],
    ["Rule", rules && quoted(rules)],
    ["Expires", ["waiting", "approved"].includes(state) &&
      [relative(expires), " ", h("time.muted", {}, `(${expiry})`)]],
    ["Hash", hash && address(hash)],
    ["History", h("a", { href: `#/journal?requestId=${encodeURIComponent(id)}` }, "In the journal")],
  ]);
}

/** @param {Proposal} request */
function votes(request) {
  const { state, needs, approvers, approvals, rejection, notBefore } = request;
  const pending = state === "waiting" ? approvers.filter((name) => !approvals.some(({ user }) => user === name)) : [];
  const wanted = needs.map(({ quorum, rule }) =>
    counted(quorum, "approval") + (needs.length > 1 && rule ? ` for ${rule}` : ""));
  return [
    h("h2", {}, "Needs ", quoted(wanted.join(" and "))),
    h("ul.checks", { "aria-live": "polite" },
      approvals.map(({ user, time }) =>
        h("li.row.good", {}, icon("good"), h("span.grow", {}, quoted(user), " approved"), relative(time))),
      rejection && h("li.row.bad", {},
        icon("bad"), h("span.grow", {}, quoted(rejection.user), " rejected"), relative(rejection.time)),
      pending.length > 0 && h("li.row.muted", {},
        icon("waiting"), h("span.grow", {}, "Not yet: ", quoted(pending.join(", "))))),
    state === "approved" && h("p.note", {}, "It goes ahead when ", asker(request), " asks again",
      notBefore && [", and no sooner than ", relative(notBefore)], ". Until then it can still be rejected."),
  ];
}
