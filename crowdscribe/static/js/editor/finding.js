// Find and replace, in this recording or in the whole project.

import { remember } from "./history.js";
import { markMatches } from "./marks.js";
import { $, clock, make, quantity, refusing, say, settings } from "./page.js";
import { seek } from "./playback.js";
import { saveNow } from "./saving.js";
import { act } from "./site.js";
import { tidy, toUnits } from "./text.js";
import { clips, current, goTo } from "./transcript.js";
import { refresh } from "./updates.js";

const AFTER_TYPING_MS = 350;
const CONTEXT = innerWidth < 640 ? 12 : 40; // characters before a match
const form = $("finding");
let [timer, turn] = [null, 0];

const search = () => ({
  words: form.words.value,
  match_case: form.match_case.checked,
  whole_words: form.whole_words.checked,
  recording_id: form.everywhere.checked ? null : settings.recording,
});

function patternOf({ words, match_case, whole_words }) {
  const unspaced = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u.test(words);
  const [before, after] = whole_words && !unspaced ? ["(?<![\\p{L}\\p{N}])", "(?![\\p{L}\\p{N}])"] : ["", ""];
  return new RegExp(before + tidy(words).replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&") + after, match_case ? "gu" : "giu");
}

async function replaceOne({ clip_id, text }, start, end) {
  await saveNow();
  const after = text.slice(0, start) + form.new.value + text.slice(end);
  const [{ outcome }] = await act("save", { texts: [{ clip_id, base: text, text: after }] });
  if (outcome === "conflict") say("Someone else has just changed those words.", { trouble: true });
  else remember({ kind: "replace", changes: [{ clip_id, before: text, after }] });
  await refresh();
  await find();
}

function row(match) {
  const { clip_id, recording_id, text, seconds } = match;
  const [start, end] = [toUnits(text, match.start), toUnits(text, match.end)];
  const { editor, clip } = form.dataset;
  const address = recording_id ? `${editor.replace(/\/0\/read\/$/, `/${recording_id}/read/`)}#at=${seconds}` : clip.replace(/0\/$/, `${clip_id}/`);
  const link = make("a", { href: address }, recording_id === settings.recording ? clock(seconds) : `${match.where}${recording_id ? `, ${clock(seconds)}` : ""}`);
  link.addEventListener("click", (event) => {
    if (!clips.has(clip_id)) return;
    event.preventDefault();
    seek(seconds);
    goTo(clips.get(clip_id), start, end);
  });
  const before = start > CONTEXT ? text.slice(start - CONTEXT, start).replace(/^\S* |^/, "…") : text.slice(0, start);
  const around = [before, make("mark", {}, text.slice(start, end)), text.slice(end)];
  const button = make("button", { type: "button", className: "link", onclick: () => refusing(() => replaceOne(match, start, end)) }, "Replace");
  return make("li", {}, link, make("span", { dir: "auto" }, ...around), button);
}

async function find() {
  const [asked, own] = [search(), ++turn];
  clearTimeout(timer);
  const sought = asked.words.trim();
  markMatches(sought ? patternOf(asked) : null);
  if (sought) await saveNow();
  const { times, clips: count, matches } = sought ? await act("find", asked) : { times: 0, matches: [] };
  if (own !== turn) return;
  const some = times > matches.length ? ` The first ${matches.length} are listed.` : "";
  $("times").textContent = times ? `${quantity(times, "time")} in ${quantity(count, "clip")}.${some}` : sought ? "Not found." : "";
  $("matches").replaceChildren(...matches.map(row));
  $("replace-all").disabled = !times;
}

async function replaceAll() {
  await saveNow();
  const changes = await act("replace", { ...search(), new: form.new.value });
  if (changes.length) remember({ kind: "replace", changes });
  say(`Replaced in ${quantity(changes.length, "clip")}. Undo puts it back.`);
  await refresh();
  await find();
}

export function openFinding() {
  const selected = tidy(getSelection().toString());
  if (selected && !form.contains(document.activeElement)) form.words.value = selected;
  form.hidden = false;
  form.words.focus();
  form.words.select();
  return find();
}

function close() {
  form.hidden = true;
  markMatches(null);
  current.box.focus({ preventScroll: true });
}

form?.addEventListener("input", ({ target }) => {
  if (target === form.new) return;
  $("replace-all").disabled = true; // until it is known what would be replaced
  clearTimeout(timer);
  timer = setTimeout(() => refusing(find), AFTER_TYPING_MS);
});
form?.addEventListener("submit", (event) => event.preventDefault());
form?.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target === form.words) $("matches").querySelector("a")?.focus(), event.preventDefault();
  if (event.key === "Escape") event.stopPropagation(), close();
});
$("replace-all")?.addEventListener("click", () => refusing(replaceAll));
$("close-finding")?.addEventListener("click", close);
