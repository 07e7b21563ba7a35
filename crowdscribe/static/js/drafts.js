// Keeps an unfinished answer on the server, and on this device until the server has it.
// Only what changed here is sent, so a page that was left open never writes its old text back.

import { post } from "./requests.js";

const PAUSE_MS = 800;
const RETRY_MS = 3000;
const LEAST_GAP_MS = 10_000; // between saves, which would else be most of what a crowd asks for
const CONDUCT = ["listened", "pasted"];

function fill(form, values) {
  for (const [name, value] of Object.entries(values)) {
    const field = form.elements[name];
    if (field && field.value !== value) field.value = value;
  }
  form.dispatchEvent(new Event("filled"));
}

// Devices disagree about the time, so typing is dated by the server's clock.
function measureClockError() {
  const sinceReply = performance.now() - (performance.getEntriesByType("navigation")[0]?.responseStart ?? 0);
  const error = Date.now() - sinceReply - 1000 * document.getElementById("server-time").dataset.seconds - 500;
  return Math.abs(error) < 1500 ? 0 : Math.round(error); // The server's time is in whole seconds.
}

export function keepDrafts(form, say) {
  const address = form.dataset.draft;
  const clockError = measureClockError();
  let editedAt = Number(form.dataset.editedAt);
  let unsent = null;
  let timer;
  let sending = false;
  let sentAt = -Infinity;

  function sendAfter(pause) {
    clearTimeout(timer);
    timer = setTimeout(send, pause);
  }
  const whenDue = () => Math.max(PAUSE_MS, sentAt + LEAST_GAP_MS - performance.now());

  // One request at a time, so that an older draft never overtakes a newer one.
  async function send() {
    if (!unsent || sending) return;
    sending = true;
    sentAt = performance.now();
    const sent = unsent;
    const { reply, trouble, json } = await post(address, form, sent);
    sending = false;
    if (!unsent) return; // It has been submitted or skipped meanwhile.
    if (trouble === "withdrawn") forget();
    else if (trouble) sendAfter(trouble === "busy" ? LEAST_GAP_MS : RETRY_MS);
    else if (unsent !== sent) sendAfter(document.hidden ? 0 : whenDue());
    else if (reply.ok) forget();
    if (trouble || !reply.ok) return say(trouble ?? "failing", json?.withdrawn);
    const differs = json?.edited_at > editedAt && json.text !== form.elements.text.value;
    if (json?.edited_at > editedAt && !unsent) {
      editedAt = json.edited_at;
      fill(form, Object.fromEntries(Object.entries(json).filter(([name]) => !CONDUCT.includes(name))));
      if (differs) return say("newer");
    }
    if (form.elements.text.value && !unsent) say("saved");
  }

  function changed(name, pause = whenDue()) {
    if (name === "text") editedAt = Math.max(Date.now() - clockError, editedAt + 1);
    const names = name ? [name, ...CONDUCT] : CONDUCT;
    const values = Object.fromEntries(names.map((one) => [one, form.elements[one].value]));
    unsent = { ...unsent, ...values, edited_at: editedAt };
    sendAfter(pause);
    if (name) localStorage.setItem(address, JSON.stringify(unsent));
  }

  function forget() {
    clearTimeout(timer);
    // Another tab's newer typing may be waiting under the same key.
    if (!(JSON.parse(localStorage.getItem(address))?.edited_at > editedAt)) localStorage.removeItem(address);
    unsent = null;
  }

  const kept = JSON.parse(localStorage.getItem(address));
  if (kept?.edited_at >= editedAt) {
    fill(form, kept);
    [unsent, editedAt] = [kept, kept.edited_at];
    send();
  } else forget();

  form.addEventListener("input", ({ target }) => target.name && changed(target.name));
  // Someone who leaves this page, or comes back to it, goes on from their newest typing.
  const catchUp = () => (document.hidden ? send() : changed(null, 0));
  document.addEventListener("visibilitychange", catchUp);
  addEventListener("focus", catchUp);
  return { listened: () => changed(null), forget };
}

// A change to a submitted answer has no draft on the server. This tab keeps it until it is saved.
export function keepAmendment(form) {
  const key = location.pathname;
  fill(form, JSON.parse(sessionStorage.getItem(key)) ?? {});
  function keep() {
    const values = Object.fromEntries(new FormData(form));
    delete values.csrfmiddlewaretoken;
    sessionStorage.setItem(key, JSON.stringify(values));
  }
  for (const name of ["input", "submit"]) form.addEventListener(name, keep);
  return { listened() {}, forget: () => sessionStorage.removeItem(key) };
}
