// Goes from one doubtful word to the next, and offers its rivals.

import { fetchMarks, marksOf, MOST_AT_ONCE, wordAt } from "./marks.js";
import { $, make, on, Refusal, say } from "./page.js";
import { choose } from "./part.js";
import { playStretch } from "./playback.js";
import { selectionIn } from "./text.js";
import { clipOf, current, goTo, isChecked, order, typed } from "./transcript.js";
import { typeOver } from "./typing.js";

const CONTEXT_SECONDS = 0.8;
let offered = null;

export async function nextDoubt(step) {
  const from = current;
  const caret = selectionIn(from.box);
  const ahead = step > 0 ? order.slice(from.index) : order.slice(0, from.index + 1).reverse();
  const open = ahead.filter((clip) => ["machine", "crowd"].includes(clip.basis) && !isChecked(clip));
  const isAhead = (doubt) => {
    if (!caret) return true;
    if (step < 0) return doubt.start < caret.start;
    // One that starts at the caret is next, unless the caret is there because of it.
    return doubt.start > caret.start || (doubt.start === caret.end && !(offered?.clip === from && offered.visited));
  };
  for (const [at, clip] of open.entries()) {
    if (at % MOST_AT_ONCE === 0) await fetchMarks(open.slice(at, at + MOST_AT_ONCE));
    if (!clip.marks) throw new Refusal("The doubts could not be fetched.");
    const doubts = marksOf(clip).doubts.filter((doubt) => clip !== from || isAhead(doubt));
    if (doubts.length) return visit(clip, doubts.at(step > 0 ? 0 : -1));
  }
  say(`There is no doubt ${step > 0 ? "after" : "before"} this place.`);
}

function visit(clip, doubt) {
  choose(null);
  goTo(clip, doubt.start, doubt.end);
  offer(clip, doubt, true);
  const word = wordAt(clip, doubt.start) ?? { from: clip.start, to: clip.end };
  playStretch(Math.max(word.from - CONTEXT_SECONDS, clip.start), Math.min(word.to + CONTEXT_SECONDS, clip.end));
}

function offer(clip, doubt, visited) {
  offered = doubt && { clip, doubt, visited };
  const buttons = (doubt?.options ?? []).map(({ text, chance }, at) => {
    const words = text ? make("bdi", {}, text) : make("em", {}, "no word");
    const odds = make("span", { className: "help" }, ` ${Math.round(100 * chance)}%`);
    return make("button", { disabled: !clip.editable, onclick: () => takeRival(at) }, make("kbd", {}, at + 1), " ", words, odds);
  });
  $("rivals").replaceChildren(...buttons);
}

// A digit is a choice only straight after a jump. Anywhere else it is typed.
export const isChoice = (key) => offered?.visited && offered.clip.editable && /^[1-9]$/.test(key) && key <= offered.doubt.options.length;

export function takeRival(at) {
  const { clip, doubt } = offered;
  let [{ start, end }, words] = [doubt, doubt.options[at].text];
  if (at && start === end) words = start ? ` ${words}` : `${words} `;
  else if (at && !words && typed(clip)[start - 1] === " ") start--;
  else if (at && !words && typed(clip)[end] === " ") end++;
  if (at) typeOver(clip, start, end, words);
  goTo(clip, start + words.length);
  offer(null, null);
}

function follow() {
  const clip = clipOf(getSelection().anchorNode);
  const caret = clip && !isChecked(clip) && selectionIn(clip.box);
  const doubt = caret && marksOf(clip).doubts.find(({ start, end }) => start <= caret.start && caret.end <= end);
  const still = doubt && offered?.clip === clip && caret.start === offered.doubt.start && caret.end === offered.doubt.end;
  if (doubt || offered) offer(clip, doubt || null, still && offered.visited);
}

document.addEventListener("selectionchange", follow);
for (const name of ["marks", "text"]) on(name, (clip) => clip === current && follow());
