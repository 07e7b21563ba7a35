// Typing in the clips, and moving among them as if they were one text.

import { remember, rememberTyping } from "./history.js";
import { fetchMarks, wordAt } from "./marks.js";
import { $, emit } from "./page.js";
import { choose, chosenClips, extendTo } from "./part.js";
import { playFrom, playStretch } from "./playback.js";
import { changed } from "./saving.js";
import { selectionIn } from "./text.js";
import { clipOf, current, dress, goTo, isChecked, neighbour, setCurrent, show, typed } from "./transcript.js";

const AROUND_A_WORD = 0.08; // seconds
const page = $("transcript");

export function typeOver(clip, start, end, words) {
  const before = typed(clip);
  show(clip, before.slice(0, start) + words + before.slice(end));
  rememberTyping(clip, before, false);
  changed(clip);
}

export function setChecked(checked) {
  const changing = chosenClips().filter((clip) => clip.editable && isChecked(clip) !== checked);
  // An empty clip that is checked says that nobody speaks, which a passing Enter should not.
  const meant = changing.filter((clip) => !checked || clip.basis !== "nothing" || typed(clip).trim());
  for (const clip of meant) {
    clip.checking = checked;
    dress(clip);
    changed(clip);
  }
  if (meant.length) remember({ kind: "checking", changes: meant.map(({ id }) => ({ id, before: !checked, after: checked })) });
}

function checkAndGoOn() {
  setChecked(true);
  const next = neighbour(chosenClips().at(-1) ?? current, 1);
  choose(null);
  if (next) goTo(next);
}

function lineOfCaret(box) {
  const [lines, caret] = [box.getClientRects(), getSelection().getRangeAt(0).getClientRects()[0]];
  const on = (line) => !caret || Math.abs(line.bottom - caret.bottom) < caret.height / 2;
  return { first: on(lines[0]), last: on(lines[lines.length - 1]) };
}

function leavingBy(key, clip) {
  const { start, end } = selectionIn(clip.box) ?? {};
  if (start === undefined || !clip.editable) return { ArrowUp: -1, ArrowDown: 1 }[key];
  const [back, on] = clip.box.parentElement.matches(":dir(rtl)") ? ["ArrowRight", "ArrowLeft"] : ["ArrowLeft", "ArrowRight"];
  if ((key === back && end === 0) || (key === "ArrowUp" && lineOfCaret(clip.box).first)) return -1;
  if ((key === on && start === typed(clip).length) || (key === "ArrowDown" && lineOfCaret(clip.box).last)) return 1;
}

page.addEventListener("keydown", (event) => {
  const clip = clipOf(event.target);
  if (!clip || !event.key.startsWith("Arrow") || event.altKey || event.ctrlKey || event.metaKey || event.isComposing) return;
  const step = leavingBy(event.key, clip);
  const next = step && neighbour(clip, step);
  if (!next) return;
  event.preventDefault();
  if (event.shiftKey) extendTo(next);
  else choose(null);
  goTo(next, step < 0 ? typed(next).length : 0);
});

page.addEventListener("beforeinput", (event) => {
  const command = { historyUndo: "undo", historyRedo: "redo" }[event.inputType];
  const entered = ["insertParagraph", "insertLineBreak"].includes(event.inputType);
  if (command || entered) event.preventDefault();
  if (command) emit("command", command);
  if (entered) checkAndGoOn();
});

page.addEventListener("paste", (event) => {
  event.preventDefault();
  document.execCommand("insertText", false, event.clipboardData.getData("text").replace(/[\s\0]+/g, " "));
});

page.addEventListener("input", ({ target }) => {
  const clip = clipOf(target);
  if (!typed(clip)) clip.box.replaceChildren(); // A browser leaves a line break.
  choose(null);
  rememberTyping(clip, clip.shown, true);
  clip.shown = typed(clip);
  changed(clip);
  emit("text", clip);
});

page.addEventListener("focusin", ({ target }) => clipOf(target) && setCurrent(clipOf(target)));

page.addEventListener("mousedown", (event) => {
  const clip = clipOf(event.target);
  if (!event.shiftKey || !clip || clip === current) return clip && choose(null);
  event.preventDefault();
  extendTo(clip);
});

page.addEventListener("click", async ({ target, shiftKey }) => {
  if (target.matches(".time")) return playFrom(target.closest(".turn").clips[0].start);
  const clip = clipOf(target);
  const caret = clip && !shiftKey && selectionIn(clip.box);
  if (clip && !shiftKey && !clip.marks) await fetchMarks([clip]);
  const word = caret && wordAt(clip, caret.start);
  if (word && caret.start === caret.end) playStretch(word.from, word.to + AROUND_A_WORD);
  else if (clip && !shiftKey && !typed(clip)) playStretch(clip.start, clip.end);
});
