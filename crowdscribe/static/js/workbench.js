// The transcriber's page: the way through it by keyboard, and sending the answer.

import { offerTerms } from "./completion.js";
import { keepAmendment, keepDrafts } from "./drafts.js";
import { openGaps } from "./gaps.js";
import { markDraft } from "./marked-draft.js";
import { openPlayer, playStretch } from "./player.js";
import { post } from "./requests.js";

const RETRY_MS = 2000;
const NEXT_CLIP = "next clip";
const ENOUGH_HEARD = 0.7;
const form = document.getElementById("answer");
const text = form.elements.text;
const state = document.getElementById("state");
const wayOn = document.getElementById("way-on");
const questions = [...form.querySelectorAll("fieldset")];
const inserts = [...form.querySelectorAll(".inserts button")];
const amending = !form.dataset.draft;
let submitting = false;

function say(what, words = state.dataset[what]) {
  if (submitting && !what.endsWith("Sending")) return;
  if (what === "saved" && state.textContent === state.dataset.unheard) return; // It awaits their reply.
  const isNew = state.textContent !== words;
  state.textContent = words;
  state.classList.toggle("problem", what !== "saved");
  wayOn.textContent = wayOn.dataset[what] ?? "";
  wayOn.hidden = !wayOn.textContent;
  if (isNew && !wayOn.hidden) wayOn.scrollIntoView({ block: "nearest" });
}

function refuse(what, words) {
  say(what, words);
  state.scrollIntoView({ block: "nearest" });
}

const drafts = amending ? keepAmendment(form) : keepDrafts(form, say);
const heardBefore = Number(form.elements.listened.value);
const player = document.getElementById("player");
const play = (stretch, options) => playStretch(player, stretch, options);
const gaps = form.querySelector(".doubt") && openGaps(form, play);
const correcting = form.querySelector(".marked");
const box = () => gaps?.box() ?? text;
if (correcting) markDraft(form, play);
else if (!gaps) text.setSelectionRange(text.value.length, text.value.length);

const terms = [...document.querySelectorAll("#glossary [data-word]")].map(({ dataset }) => dataset.word);
if (terms.length) offerTerms(form, document.getElementById("completions"), terms);

let shareHeard = () => null;
const untouched = correcting ? form.dataset.editedAt === "0" : !text.value;
const ahead = JSON.parse(sessionStorage.getItem(NEXT_CLIP));
sessionStorage.removeItem(NEXT_CLIP);
const waveform = ahead?.audio === form.querySelector("audio").getAttribute("src") ? ahead.waveform : null;
openPlayer(player, { autoplay: untouched && !gaps, waveform }).then((heard) => {
  shareHeard = () => heard(gaps?.stretches);
  gaps?.begin();
  if (!amending) fetchNextClip();
});

function noteListening() {
  const share = shareHeard();
  if (share !== null) form.elements.listened.value = Math.min(heardBefore + share, 1).toFixed(2);
}
form.querySelector("audio").addEventListener("timeupdate", noteListening);
form.querySelector("audio").addEventListener("pause", () => drafts.listened());

// Into the browser's cache, from which the next page plays it at once.
async function fetchNextClip() {
  try {
    const { json } = await post(form.dataset.next, form);
    if (!json.audio) return;
    sessionStorage.setItem(NEXT_CLIP, JSON.stringify(json));
    await (await fetch(json.audio)).arrayBuffer();
  } catch {
    // The next page then fetches it itself.
  }
}

// Moving one's own words around, or pasting a name, is no sign of anything.
let copied = "";
for (const name of ["copy", "cut"]) document.addEventListener(name, ({ target }) => {
  copied = target === text ? text.value.slice(text.selectionStart, text.selectionEnd) : String(getSelection());
});
form.addEventListener("paste", ({ clipboardData }) => {
  const pasted = clipboardData.getData("text");
  if (pasted !== copied && pasted.trim().length > 25) form.elements.pasted.value = "true";
});

document.addEventListener("click", ({ target }) => {
  const { word, letter } = target.dataset;
  if (!word && !letter) return;
  const into = box();
  const space = word && /\S$/.test(into.value.slice(0, into.selectionStart)) ? " " : "";
  into.setRangeText(letter ?? `${space}${word} `, into.selectionStart, into.selectionEnd, "end");
  into.dispatchEvent(new Event("input", { bubbles: true }));
  into.focus();
});

function goOn() {
  const toType = (question) => question.querySelector("label:has([data-other]:checked) + :placeholder-shown");
  const open = questions.find((question) => toType(question) || !question.querySelector(":checked"));
  (open ? (toType(open) ?? open.querySelector("input")) : document.getElementById("send")).focus();
  return open;
}

document.addEventListener("keydown", (event) => {
  // Safari ends a composition before it reports the Enter that ended it, with this key code.
  if (event.isComposing || event.keyCode === 229) return;
  const { key, target } = event;
  const question = questions.find((one) => one.contains(target));
  const choice = target.type !== "text" && question?.querySelectorAll("[type=radio]")[Number(key) - 1];
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  else if (key === "Enter" && !event.shiftKey && (target === text || question)) {
    if (!event.repeat && text.value.trim() && !goOn()) form.requestSubmit();
  } else if (choice) {
    choice.click();
    if ("other" in choice.dataset) box().focus();
    else goOn();
  } else if (key === "F8") (inserts.includes(target) ? box() : inserts[0])?.focus();
  else if (key === "F9") document.getElementById("skip")?.requestSubmit();
  else if (inserts.includes(target) && (key === "ArrowLeft" || key === "ArrowRight")) {
    inserts.at((inserts.indexOf(target) + (key === "ArrowLeft" ? -1 : 1)) % inserts.length).focus();
  } else return;
  event.preventDefault();
});

let changedAt = -Infinity;
form.addEventListener("input", () => (changedAt = performance.now()));
const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const sentTexts = new Set();

// Sends what is on the screen until the site has answered for exactly that. An answer counts once.
async function deliver(submitter) {
  for (let failed = 0; ; ) {
    const [values, sentAt] = [new FormData(form, submitter), performance.now()];
    // An earlier try may have arrived though its reply did not.
    for (const earlier of sentTexts) values.append("replaces", earlier);
    const result = await post(location.pathname, form, values);
    if (result.trouble !== "signedOut") sentTexts.add(values.get("text"));
    if (["offline", "failing"].includes(result.trouble)) {
      (failed++ ? say : refuse)(`${result.trouble}Sending`);
      await wait(RETRY_MS);
    } else if (!result.json?.next || changedAt < sentAt) return result;
    while (performance.now() - changedAt < RETRY_MS) await wait(200); // not in mid-word
  }
}

let warned = amending;
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (submitting) return;
  const listened = form.elements.listened.value;
  if (!warned && shareHeard() !== null && Number(listened) < ENOUGH_HEARD) {
    warned = true;
    return refuse("unheard");
  }
  noteListening();
  submitting = true;
  const { trouble, json } = await deliver(event.submitter);
  if (trouble === "signedOut") {
    submitting = false;
    return refuse(trouble);
  }
  if (!json?.next) return form.submit(); // The page says why not, and shows the text.
  drafts.forget();
  location.replace(json.next);
});
document.getElementById("skip")?.addEventListener("submit", () => drafts.forget());
document.getElementById("cancel")?.addEventListener("click", () => drafts.forget());

const clock = document.getElementById("clock");
const deadline = Date.now() + 1000 * clock?.dataset.seconds;
function tick() {
  const minutes = Math.ceil((deadline - Date.now()) / 60_000);
  clock.textContent = minutes > 0 ? clock.dataset.left.replace("TIME", `${minutes} min`) : clock.dataset.over;
}
if (clock) {
  tick();
  setInterval(tick, 5000);
}

for (const panel of document.querySelectorAll("aside details")) {
  panel.open = localStorage.getItem(panel.id) !== "false";
  panel.addEventListener("toggle", () => localStorage.setItem(panel.id, panel.open));
}
