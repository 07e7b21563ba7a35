// Saves as one types. Until the site has said that it has the words, the browser keeps them too.

import { askAbout } from "./conflicts.js";
import { $, clock, emit, on, Refusal, say, settings } from "./page.js";
import { act, Trouble } from "./site.js";
import { tidy } from "./text.js";
import { clips, dress, show, take, typed, unsaved } from "./transcript.js";

const AFTER_TYPING_MS = 600;
const AT_LEAST_EVERY_MS = 4000;
const RETRY_MS = 3000;
const MOST_UNANSWERED = 20;
const MOST_AT_ONCE = 100;
const PREFIX = `editor:${settings.user}:${settings.recording}:`;

const waiting = new Set();
let [timer, since, sending, trouble] = [null, null, null, null];
let atOnce = MOST_AT_ONCE;

const sendable = () => [...waiting].filter((clip) => !clip.disputed && !clip.refusal);

function obstacle() {
  if (trouble) return trouble;
  if ($("conflicts").childElementCount) return new Trouble("Choose which text to keep.");
  return [...waiting].find((clip) => clip.refusal)?.refusal;
}

const request = (clip) => ({
  clip_id: clip.id,
  base: clip.text,
  text: typed(clip),
  checked: clip.checking ?? null,
  unanswered: clip.unanswered ?? [],
});

function keep(clip) {
  try {
    if (unsaved(clip)) localStorage.setItem(PREFIX + clip.id, JSON.stringify(request(clip)));
    else localStorage.removeItem(PREFIX + clip.id);
  } catch {
    // It is full. Leaving the page is still asked about.
  }
}

function report() {
  const why = obstacle();
  const state = why ? "unsaved" : waiting.size ? "saving" : "saved";
  const kept = trouble ? " Your typing is kept on this device." : "";
  const text = { saved: "Saved", saving: "Saving…", unsaved: `Not saved. ${why?.message}${kept}` }[state];
  if ($("saved").textContent !== text) $("saved").textContent = text;
  $("saved").dataset.state = state;
}

export function changed(clip) {
  waiting.add(clip);
  clip.refusal = null;
  keep(clip);
  report();
  since ??= Date.now();
  clearTimeout(timer);
  timer = setTimeout(send, Math.min(AFTER_TYPING_MS, since + AT_LEAST_EVERY_MS - Date.now()));
}

function send() {
  clearTimeout(timer);
  since = null;
  return (sending ??= sendWaiting().finally(() => {
    sending = null;
    report();
    if (sendable().length) timer = setTimeout(send, trouble ? RETRY_MS : AFTER_TYPING_MS);
  }));
}

async function sendWaiting() {
  for (const clip of waiting) if (!unsaved(clip) && !clip.disputed) waiting.delete(clip);
  const batch = sendable().slice(0, atOnce);
  const texts = batch.map(request);
  for (const clip of batch) {
    clip.unanswered = [...new Set([...(clip.unanswered ?? []), typed(clip)])].slice(-MOST_UNANSWERED);
    keep(clip);
  }
  try {
    const replies = batch.length ? await act("save", { texts }) : [];
    trouble = null;
    replies.forEach((reply, at) => settle(batch[at], texts[at], reply));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    trouble = error instanceof Trouble ? error : null;
    // One clip that the site refuses must not hold up the others.
    if (!trouble && batch.length > 1) atOnce = 1;
    else if (!trouble) batch[0].refusal = new Trouble(`At ${clock(batch[0].start)}: ${error.message}`);
  }
}

function settle(clip, sent, { outcome, line }) {
  clip.unanswered = undefined;
  if (outcome === "conflict") return dispute(clip, line);
  if (clip.checking === sent.checked) clip.checking = undefined;
  clip.text = tidy(sent.text); // Whatever has been typed since starts from this.
  if (line.id === clip.id) take(line);
  if (outcome === "merged" && sent.checked && line.basis !== "checked") {
    say("That clip changed as you checked it. Read it again.", { trouble: true });
  } else if (outcome === "merged") say("Your typing was merged with a change from elsewhere.");
  if (!unsaved(clip)) waiting.delete(clip);
  keep(clip);
  dress(clip);
  emit("saved", clip);
}

async function dispute(clip, line) {
  clip.disputed = true;
  const recut = line.text === clip.text; // Nobody typed in it, so it has given way to others.
  const mine = await askAbout({ line, mine: () => typed(clip), recut });
  Object.assign(clip, { disputed: false, checking: undefined, text: line.text });
  if (!mine) show(clip, line.text);
  take(line);
  changed(clip);
}

// A change of the clips themselves must start from what the site has.
export async function saveNow() {
  await sending;
  while (waiting.size) {
    await send();
    if (obstacle()) throw obstacle();
  }
}

// Typing that an earlier visit could not send.
export function resume() {
  for (const key of Object.keys(localStorage).filter((name) => name.startsWith(PREFIX))) {
    const kept = JSON.parse(localStorage.getItem(key));
    const clip = clips.get(kept.clip_id);
    if (clip) {
      Object.assign(clip, { text: kept.base, checking: kept.checked ?? undefined, unanswered: kept.unanswered });
      show(clip, kept.text);
      changed(clip);
    } else resumeRecut(key, kept);
  }
  report();
}

async function resumeRecut(key, kept) {
  const [reply] = await act("save", { texts: [kept] }).catch(() => []);
  if (reply?.outcome === "conflict") await askAbout({ line: reply.line, mine: () => kept.text, recut: true });
  if (reply) localStorage.removeItem(key);
}

on("conflicts", report);
addEventListener("online", send);
document.addEventListener("visibilitychange", () => waiting.size && send());
addEventListener("beforeunload", (event) => {
  if (waiting.size) send();
  if (waiting.size && obstacle()) event.preventDefault();
});
