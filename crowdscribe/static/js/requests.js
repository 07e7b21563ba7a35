// The workbench's requests, each with the cause if it failed.

const PATIENCE_MS = 30_000; // A dead connection does not fail by itself.
const TROUBLES = { 403: "signedOut", 404: "gone", 410: "withdrawn", 429: "failing" };

// `trouble` is one of those, "offline", "busy", or undefined if the site itself answered.
export async function ask(address, options = {}) {
  try {
    const reply = await fetch(address, { ...options, redirect: "manual" });
    if (reply.type === "opaqueredirect") return { reply, trouble: "signedOut" };
    const json = reply.headers.get("Content-Type") === "application/json" ? await reply.json() : null;
    if (json?.busy) return { reply, trouble: "busy" };
    return { reply, json, trouble: reply.status >= 500 ? "failing" : TROUBLES[reply.status] };
  } catch {
    return { trouble: "offline" };
  }
}

export function post(address, form, values = {}) {
  // Signing in again, in any tab, changes the token that the page came with.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1];
  if (token) form.elements.csrfmiddlewaretoken.value = token;
  const body = new URLSearchParams(values);
  body.set("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
  const signal = AbortSignal.timeout?.(PATIENCE_MS);
  return ask(address, { method: "POST", body, signal, headers: { Accept: "application/json" } });
}
