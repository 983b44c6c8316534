// What surrounds every view: the tabs, the user, the freeze button, and the banner of a frozen wallet.

import { get, hasRole, post, session, setSession } from "./api.js";
import { h, quoted } from "./dom.js";
import { Task, icon, submitted } from "./parts.js";
import { relative } from "./words.js";

const TABS = /** @type {const} */ ([
  ["", "Overview", "overview"],
  ["approvals", "Approvals", "approvals"],
  ["journal", "Journal", "journal"],
  ["policy", "Policy", "policy"],
]);

/** The badge counts no further than this. */
const MOST_COUNTED = 9;

/**
 * @param {Page} page
 * @returns {View}
 */
export function frameView(page) {
  const [freezing, unfreezing] = [new Task(page), new Task(page)];
  const dialog = () => /** @type {HTMLDialogElement} */ (document.getElementById("freeze"));
  /** @type {Status | undefined} */
  let status;
  let waiting = 0;

  function tabs() {
    const section = location.hash.split(/[/?]/)[1] ?? "";
    const badge = waiting > 0 && h("span.badge", {}, waiting > MOST_COUNTED ? `${MOST_COUNTED}+` : String(waiting));
    return h("nav", { "aria-label": "Views" }, TABS.map(([path, label, picture]) =>
      h("a", { href: `#/${path}`, "aria-current": path === section && "page" },
        icon(picture), label, path === "approvals" && badge)));
  }

  function freezeDialog() {
    const onsubmit = freezing.handler(async (event) => {
      const { reason } = submitted(event);
      await post("/v1/freeze", reason ? { reason } : {});
      /** @type {HTMLFormElement} */ (event.target).reset();
      dialog().close();
    });
    return h("dialog", { id: "freeze", "aria-labelledby": "freeze-title" }, h("form", { onsubmit },
      h("h2", { id: "freeze-title" }, "Freeze the wallet?"),
      h("p", {}, "No client gets a signature, on any machine, until admins approve an end to it. ",
        "What was sent already cannot be called back."),
      h("label", {}, "Reason, for the others to read",
        h("input", { name: "reason", maxlength: 500, autocomplete: "off" })),
      freezing.failure(),
      h("div.buttons", {},
        h("button", { type: "button", onclick: () => dialog().close() }, "Cancel"),
        freezing.button("button.danger", [icon("freeze"), "Freeze now"]))));
  }

  /** @param {NonNullable<Status["frozen"]>} frozen */
  function banner({ by, since, reason }) {
    const unfreeze = () => post("/v1/changes", { action: "wallet.unfreeze" });
    return h("div.banner", { role: "alert" }, h("div.row", {},
      icon("freeze"),
      h("div.grow", {},
        h("p", {}, h("strong", {}, "The wallet is frozen. "), "Frozen by ", quoted(by ?? "the operator"), " ",
          relative(since), "."),
        reason && h("p.reason", {}, "Reason: ", quoted(reason))),
      hasRole("admin") && unfreezing.button("button", "Ask to unfreeze", unfreeze),
    ), unfreezing.failure());
  }

  return {
    title: "Coffer",
    // The two are fetched apart, since the freeze must show even while the journal cannot be read.
    async load() {
      await Promise.allSettled([
        get("/v1/status").then((answer) => (status = answer)),
        get("/v1/requests", { state: "waiting", limit: String(MOST_COUNTED + 1), brief: "true" })
          .then(({ requests }) => (waiting = requests.length)),
      ]);
    },
    draw: () => [
      freezeDialog(),
      h("div.bar", {}, h("div.row", {},
        h("span.brand", {}, h("img", { src: "/console/icon.svg", alt: "" }), "Coffer"),
        tabs(),
        h("span.user.grow", {}, quoted(session()?.user.name ?? ""), h("small", {}, session()?.user.role)),
        h("button.quiet", { onclick: () => setSession(null) }, "Sign out"),
        hasRole("approver") && !status?.frozen &&
          h("button.freeze", { onclick: () => dialog().showModal() }, icon("freeze"), "Freeze"))),
      status?.frozen && banner(status.frozen),
    ],
  };
}
