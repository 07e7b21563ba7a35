// The editor's requests. Their addresses lie beside the page's.

import { ask } from "../requests.js";
import { $, Refusal } from "./page.js";

const PATIENCE_MS = 60_000;
const MOST_KEPT_ALIVE = 15_000; // characters, of the 64 kB that may outlive a tab
const TROUBLES = {
  offline: "There is no connection",
  signedOut: "You are signed out, or may no longer edit. Sign in again in another tab",
  gone: "This has been deleted",
};

// It may work later.
export class Trouble extends Refusal {}

// Counts both ends of each change, so that news which crossed one can be told and dropped.
export const changes = { begun: 0, ended: 0 };

async function json(address, options = {}) {
  const { reply, json, trouble } = await ask(address, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });
  if (trouble) throw new Trouble(`${TROUBLES[trouble] ?? "The site is not answering"}.`);
  if (!reply.ok) throw new Refusal(json?.detail ?? "The site refused that.");
  return json;
}

export const get = (name, query) => json(`../${name}/?${new URLSearchParams(query)}`);

export async function act(action, values) {
  // Signing in again, in any tab, changes the token that the page came with.
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? $("editor").dataset.token;
  const headers = { "Content-Type": "application/json", "X-CSRFToken": token };
  const body = JSON.stringify(values, (_, value) => value?.toWellFormed?.() ?? value);
  changes.begun++;
  try {
    const keepalive = body.length < MOST_KEPT_ALIVE;
    return (await json(`../edit/${action}/`, { method: "POST", headers, body, keepalive })).done;
  } finally {
    changes.ended++;
  }
}
