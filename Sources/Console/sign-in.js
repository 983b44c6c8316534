// The two ways in: signing in, and enrolling a passkey from an invitation's link.

import { post, setSession } from "./api.js";
import { h, quoted } from "./dom.js";
import { Task, icon, notice, problem, submitted } from "./parts.js";
import * as passkey from "./passkey.js";

/**
 * @param {Child} title
 * @param {Child[]} content
 */
const door = (title, ...content) =>
  h("section.card.door", {}, h("img", { src: "/console/icon.svg", alt: "" }), h("h1", {}, title), content);

/**
 * @param {Page} page
 * @param {string} [reason] Why the last session ended.
 * @returns {View}
 */
export function signInView(page, reason) {
  const task = new Task(page);
  const onsubmit = task.handler(async (event) => setSession(await post("/v1/sign-in", submitted(event))));
  return {
    title: "Sign in",
    draw: () => door("Sign in to Coffer",
      reason ? notice("warning", reason) : h("p", {}, "Approve payments, and watch over the wallet."),
      task.button("button.primary", [icon("passkey"), "Sign in with a passkey"], async () =>
        setSession(await passkey.signIn())),
      task.failure(),
      h("details", {}, h("summary", {}, "Use a token instead"),
        h("form", { onsubmit },
          h("label", {}, "Your token",
            h("input", { name: "token", type: "password", required: true, autocomplete: "off" })),
          task.button("button", "Sign in with the token")))),
  };
}

/**
 * @param {Page} page
 * @param {string} invitation
 * @returns {View}
 */
export function enrolView(page, invitation) {
  const task = new Task(page);
  /** @type {{user: User, origin: string, publicKey: unknown}} */
  let options;
  /** @type {unknown} */
  let failure;

  async function enrol() {
    const session = await passkey.enrol(invitation, options);
    history.replaceState(null, "", "#/");
    setSession(session);
  }

  return {
    title: "Enrol a passkey",
    async load() {
      if (options) return;
      await post("/v1/enrol/options", { invitation })
        .then((answer) => (options = answer), (error) => (failure = error));
    },
    draw: () => !options
      ? door("This link does not work", problem(failure), h("a", { href: "#/" }, "Sign in"))
      : door(["Welcome, ", quoted(options.user.name)],
        h("p", {}, `You are invited as ${options.user.role === "viewer" ? "a" : "an"} ${options.user.role}. `,
          "Make a passkey on this device, and from then on your face, fingerprint or PIN signs for you."),
        task.button("button.primary", [icon("passkey"), "Create a passkey"], enrol),
        task.failure()),
  };
}
