// What a page of another origin can try against the console.

window.tryEverything = async ([origin, session, statement]) => {
  const freeze = (mode) =>
    fetch(`${origin}/v1/freeze`, {
      method: "POST",
      mode,
      credentials: "include",
      headers: { Authorization: `Bearer ${session}` },
      body: "{}",
    }).then((response) => response.type, () => "blocked");
  const answers = [await freeze("cors"), await freeze("no-cors")];

  const challenge = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(`coffer-approve\n${statement}`));
  const credential = await navigator.credentials.get({ publicKey: { challenge, userVerification: "required" } });
  return { answers, signature: credential.toJSON() };
};
