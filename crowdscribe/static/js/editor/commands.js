// What can be done to clips: split, join, retime, change the speaker, hide, and send to the crowd.

import { remember, seenAs, showRecut } from "./history.js";
import { fetchMarks, marksOf } from "./marks.js";
import { $, clock, make, Refusal, say, settings } from "./page.js";
import { choose, chosenClips, part } from "./part.js";
import { now } from "./playback.js";
import { saveNow } from "./saving.js";
import { act } from "./site.js";
import { selectionIn, tidy, toCharacters } from "./text.js";
import { arrange, clips, current, goTo, order, take, typed } from "./transcript.js";
import { hidden, refresh } from "./updates.js";

const round = (seconds) => Math.round(seconds * 1000) / 1000;

// Resolves to the form's values, or to null if it is dismissed.
function askIn(dialog, values) {
  const form = dialog.querySelector("form");
  for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
  dialog.returnValue = "";
  dialog.showModal();
  form.querySelector("input").select();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue ? { ...Object.fromEntries(new FormData(form)), button: dialog.returnValue } : null);
  });
}

// What is typed while the site replaces the clips is held back, and goes where `place` puts the caret.
async function recut(action, values, place) {
  let early = "";
  function hold(event) {
    event.preventDefault();
    early = event.inputType === "deleteContentBackward" ? early.slice(0, -1) : early + (event.data ?? "");
  }
  $("transcript").addEventListener("beforeinput", hold);
  try {
    await saveNow();
    const step = showRecut(await act(action, await values()));
    remember(step);
    choose(null);
    place(step.present.map(({ clip_id }) => clips.get(clip_id)));
  } finally {
    $("transcript").removeEventListener("beforeinput", hold);
    if (early) document.execCommand("insertText", false, early);
  }
}

export async function split() {
  const clip = current;
  const [text, offset] = [typed(clip), selectionIn(clip.box)?.start ?? 0];
  const inText = text.slice(0, offset).trim() && text.slice(offset).trim();
  const inSound = clip.start < now() && now() < clip.end;
  if (!inText && !inSound) throw new Refusal("Put the caret between two words, or click the waveform within the clip.");
  const position = inText ? toCharacters(text, tidy(`${text.slice(0, offset)}.`).length - 1) : null;
  async function values() {
    await fetchMarks([clip]);
    const seconds = inSound && !(inText && marksOf(clip).timed) ? round(now()) : null;
    return { clip_id: clip.id, text: tidy(text), position, seconds };
  }
  await recut("split", values, ([, second]) => goTo(second));
}

export async function join() {
  const [first, ...others] = chosenClips();
  const next = first && order.slice(first.index + 1).find((clip) => clip.channel === first.channel);
  if (!next) throw new Refusal("There is no later clip to join this one to.");
  const old = [first, ...(others.length ? others : [next])];
  await recut("join", () => ({ clips: old.map(seenAs) }), ([made]) => goTo(made, first.text.length));
}

export async function retime(times) {
  const clip = current;
  const asked = times ?? (await askIn($("retiming"), { start: round(clip.start), end: round(clip.end) }));
  if (!asked) return;
  const [start, end] = [asked.start, asked.end].map((seconds) => round(Number(seconds)));
  if (start === round(clip.start) && end === round(clip.end)) return;
  await recut("retime", () => ({ ...seenAs(clip), start, end }), (made) => goTo(made.find((one) => one.start === start)));
}

export async function changeSpeaker(chosen = chosenClips()) {
  if (!chosen.length) throw new Refusal("No clip lies in this part.");
  const before = chosen.map(({ id, speaker }) => ({ clip_id: id, was: speaker }));
  const known = new Set([...order.map((clip) => clip.speaker), ...[...$("speakers").options].map(({ value }) => value)]);
  $("speakers").replaceChildren(...[...known].filter(Boolean).map((value) => make("option", { value })));
  $("whose").textContent = `${clock(chosen[0].start)} to ${clock(chosen.at(-1).end)}`;
  const asked = await askIn($("speaking"), { speaker: chosen[0].speaker ?? "" });
  if (!asked) return;
  const changes = before.map((change) => ({ ...change, name: tidy(asked.speaker) || null }));
  (await act("speakers", { clips: changes })).forEach(take);
  remember({ kind: "speakers", clips: changes });
  arrange();
}

async function stretchOfWords() {
  const [clip, caret] = [current, selectionIn(current.box)];
  await fetchMarks([clip]);
  const { words, timed } = marksOf(clip);
  const touches = ({ start, end }) => (caret.start === caret.end ? start <= caret.start && caret.end <= end : start < caret.end && caret.start < end);
  const chosen = caret ? words.filter(touches) : [];
  if (!chosen.length || !timed) throw new Refusal(`${timed ? "Select the words, or drag" : "These words have no times. Drag"} over the stretch in the waveform.`);
  return { start: chosen[0].from, end: chosen.at(-1).to };
}

export async function hide() {
  const { start, end } = part ?? (await stretchOfWords());
  const already = hidden.find((stretch) => stretch.start < end && start < stretch.end);
  $("show-again").hidden = !already;
  const asked = await askIn($("hiding"), { start: round(start), end: round(end) });
  if (!asked) return;
  await saveNow();
  if (asked.button === "show") {
    await act("show", { stretch_id: already.id });
    remember({ kind: "show", stretch: already });
  } else {
    const stretch = { start: Number(asked.start), end: Number(asked.end), tag: asked.tag };
    remember({ kind: "hide", stretch: { ...stretch, id: await act("hide", stretch) } });
    say("Hidden. Transcribers, researchers and exports get a tone and a tag.");
  }
  choose(null);
  await refresh();
}

export async function sendToCrowd() {
  const chosen = chosenClips();
  if (!chosen.length) throw new Refusal("No clip lies in this part.");
  await saveNow();
  const [start, end] = [chosen[0].start, Math.max(...chosen.map((clip) => clip.end))].map(round);
  location.assign(`${$("editor").dataset.launch}?${new URLSearchParams({ recording: settings.recording, start, end })}`);
}

for (const button of document.querySelectorAll("[data-playhead]")) {
  button.addEventListener("click", () => (button.form.elements[button.dataset.playhead].value = round(now())));
}
for (const button of document.querySelectorAll("[data-dismiss]")) {
  button.addEventListener("click", () => button.closest("dialog").close());
}
