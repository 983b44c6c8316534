// The wallet at a glance: its limits, its last day, its outbox and its health.

import { call, get } from "./api.js";
import { activityChart } from "./chart.js";
import { h, quoted } from "./dom.js";
import { card, empty, icon, pill, problem } from "./parts.js";
import { capitalized, counted, gist, grouped, relative, shortened } from "./words.js";

/** The most transactions that the outbox lists, and the most of each state that it asks for. */
const [MOST_LISTED, MOST_FETCHED] = [8, 1000];

/** @returns {View} */
export function overviewView() {
  /** @type {PromiseSettledResult<any>[]} */
  let answers;
  return {
    title: "Overview",
    // Each card fails by itself, since the health matters most when the rest cannot be read.
    async load() {
      const health = call("/healthcheck", undefined, [503]).then((response) => response.json());
      const sends = ["sent", "mined"].map((state) => get("/v1/requests", { state, limit: String(MOST_FETCHED) }));
      const [usage, status] = [get("/v1/usage", { forecast: "true" }), get("/v1/status", { activity: "true" })];
      const settled = await Promise.allSettled([usage, status, Promise.all(sends), health]);
      await health;
      answers = settled;
    },
    draw() {
      const [usage, status, sends, health] = answers;
      const known = status.status === "fulfilled" ? status.value : undefined;
      return [
        h("h1", {}, "Overview"),
        h("div.columns", {},
          h("div.stack", {},
            card("Limits", null, drawn(usage, limits)),
            card("Outbox", null, drawn(sends, outbox))),
          h("div.stack", {},
            card("Last 24 hours", null, drawn(status, ({ activity }) =>
              activity ? activityChart(activity) : empty("The journal cannot be read"))),
            card("Health", null, drawn(health, ({ checks }) => checklist(checks, known))))),
      ];
    },
  };
}

/**
 * @param {PromiseSettledResult<any>} answer
 * @param {(value: any) => Child} draw
 */
const drawn = (answer, draw) => (answer.status === "fulfilled" ? draw(answer.value) : problem(answer.reason));

/** @param {Usage[]} usage */
function limits(usage) {
  if (usage.length === 0) return empty("No limits", "No rule of the policy has a limit over time.");
  return h("ul.limits", {}, usage.map(limit));
}

/** @param {Usage} usage */
function limit({ rule, measure, path, by, per, text, roomReturns, ...amounts }) {
  const what = { amount: "", count: "", fee: "fees ", unapproved: "without approval ", argument: `${path} ` }[measure];
  const title = h("span.grow", {}, h("strong", {}, quoted(rule)), " ", h("span.muted", {}, quoted(what), `per ${per}`));
  if (amounts.spent === null) {
    const each = `${grouped(text.limit)} for each ${by === "to" ? "recipient" : by}`;
    return h("li", {}, h("div.row", {}, title, h("span", {}, each)));
  }
  const percent = amounts.remaining === "0" ? 100 : (100 * Number(amounts.spent)) / Number(amounts.limit);
  const left = amounts.remaining === "0" ? "Used up" : `${grouped(text.remaining ?? "")} left`;
  const used = `${grouped(text.spent ?? "")} of ${grouped(text.limit)} used`;
  return h("li", {},
    h("div.row", {}, title, h("strong", {}, left)),
    h(`div.meter.${percent >= 95 ? "bad" : percent >= 75 ? "warning" : "good"}`,
      { role: "meter", "aria-valuenow": Math.round(percent), "aria-label": used },
      percent > 0 && h("div", { style: `width: ${percent}%` })),
    h("div.row.note", {},
      h("span.grow", {}, used),
      roomReturns && h("span", {}, "Room returns ", relative(roomReturns.next), ", all ", relative(roomReturns.all))));
}

/** @param {{requests: WalletRequest[], next: string | null}[]} pages */
function outbox(pages) {
  // Stuck ones come first, and of those the oldest, which holds up the later nonces.
  const sends = pages.flatMap((page) => page.requests.slice().reverse());
  sends.sort((one, other) => Number(!one.stuck) - Number(!other.stuck));
  if (sends.length === 0) return empty("Nothing is on its way", "Every transaction that Coffer sent is final.");
  const more = sends.length - MOST_LISTED;
  return [
    h("ul.list", {}, sends.slice(0, MOST_LISTED).map(({ id, state, stuck, intent, client, nonce, hash, created }) =>
      h("li", {}, h("a.row", { href: `#/journal?requestId=${encodeURIComponent(id)}` },
        h("div.grow", {},
          h("div", {}, intent && gist(intent)),
          h("div.note", {}, quoted(client ?? "the operator"), ` · nonce ${nonce} · `, shortened(hash ?? ""), " · ",
            relative(created)),
          stuck && h("div.reason", {}, quoted(capitalized(stuck)))),
        stuck ? pill("bad", "Stuck") : pill(state === "mined" ? "good" : "plain", capitalized(state)))))),
    more > 0 && h("p.note", {}, `And ${pages.some((page) => page.next) ? "over " : ""}${more} more.`),
  ];
}

/**
 * @param {Health["checks"]} checks
 * @param {Status} [status]
 */
function checklist(checks, status) {
  /** @type {["good" | "bad" | "warning", string, string][]} */
  const rows = checks.map(({ id, status }) => (status === "UP" ? ["good", id, "Up"] : ["bad", id, "Down"]));
  if (status) {
    const exposed = status.keysSinceBackup;
    rows.push(exposed > 0
      ? ["warning", "backup", `${counted(exposed, "key")} without a backup`]
      : ["good", "backup", "Holds every key"]);
    if (!status.recovery) rows.push(["warning", "recovery key", "None"]);
  }
  return [
    h("ul.checks", {}, rows.map(([tone, name, words]) =>
      h(`li.row.${tone}`, {}, icon(tone), h("span.grow", {}, capitalized(name)), h("span.verdict", {}, words)))),
    status && h("p.note", {}, "Wallet ", h("code", {}, status.walletId.slice(0, 8)),
      ` · ${counted(status.keys, "key")}`,
      status.quorum > 0 && ` · changes need ${counted(status.quorum, "admin")}`),
  ];
}
