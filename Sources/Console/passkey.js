// The three things that a passkey does: it is enrolled, it signs in, and it signs a statement.

import { Problem, post } from "./api.js";

/** @param {ArrayBuffer} bytes */
const encode = (bytes) =>
  btoa(String.fromCharCode(...new Uint8Array(bytes))).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");

/** @param {string} text */
const decode = (text) =>
  Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (character) => character.charCodeAt(0));

/**
 * Shows the browser's prompt, and gives the credential in the JSON form that the service reads.
 * @param {(credentials: CredentialsContainer) => Promise<Credential | null>} ask
 */
async function prompt(ask) {
  if (!window.PublicKeyCredential) {
    throw new Problem({ message: "this browser offers no passkeys here", hint: "open the console over HTTPS" });
  }
  const credential = await ask(navigator.credentials).catch((error) => {
    if (error.name === "InvalidStateError") {
      throw new Problem({ message: "this device already has a passkey of yours", hint: "sign in with it" });
    }
    // A browser does not tell a cancelled prompt from one that found no passkey.
    if (error.name !== "NotAllowedError") throw error;
    throw new Problem({ message: "no passkey answered", hint: "the prompt was closed, or it could not verify you" });
  });
  const { rawId, response } = /** @type {{rawId: ArrayBuffer, response: any}} */ (/** @type {unknown} */ (credential));
  const parts = response.signature
    ? { authenticatorData: encode(response.authenticatorData), signature: encode(response.signature) }
    : { authenticatorData: encode(response.getAuthenticatorData()), publicKey: encode(response.getPublicKey()) };
  return { id: encode(rawId), response: { clientDataJSON: encode(response.clientDataJSON), ...parts } };
}

/** @param {string} origin Where the service takes passkeys. */
function requireOrigin(origin) {
  if (origin === location.origin) return;
  throw new Problem({ message: "passkeys do not work at this address", hint: `open ${origin}/console` });
}

/**
 * @param {string} invitation
 * @param {{origin: string, publicKey: any}} options What `/v1/enrol/options` gave.
 * @returns {Promise<Session>}
 */
export async function enrol(invitation, { origin, publicKey: json }) {
  requireOrigin(origin);
  const publicKey = {
    ...json,
    challenge: decode(json.challenge),
    user: { ...json.user, id: decode(json.user.id) },
    excludeCredentials: json.excludeCredentials.map((/** @type {any} */ each) => ({ ...each, id: decode(each.id) })),
  };
  return post("/v1/enrol", { invitation, credential: await prompt((browser) => browser.create({ publicKey })) });
}

/** @returns {Promise<Session>} */
export async function signIn() {
  const { challenge, origin } = await post("/v1/sign-in/challenge", {});
  requireOrigin(origin);
  return post("/v1/sign-in", { assertion: await assert(decode(challenge), []) });
}

/**
 * Signs the statement with one of the user's passkeys. The challenge is worked out here, from the text on the screen.
 * @param {string} statement
 * @param {"approve" | "reject"} decision
 * @param {User} user
 */
export async function sign(statement, decision, user) {
  const challenge = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(`coffer-${decision}\n${statement}`));
  return assert(challenge, user.keys.flatMap((key) => (key.id ? [key.id] : [])));
}

/**
 * @param {BufferSource} challenge
 * @param {string[]} ids The passkeys that may answer. With none, the browser offers all that it has for this site.
 */
function assert(challenge, ids) {
  const allowCredentials = ids.map((id) => ({ type: /** @type {const} */ ("public-key"), id: decode(id) }));
  return prompt((browser) => browser.get({ publicKey: { challenge, allowCredentials, userVerification: "required" } }));
}
