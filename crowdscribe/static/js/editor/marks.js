// The times of words, and doubts. They are fetched and drawn only for what is near the screen.

import { emit, on, Refusal } from "./page.js";
import { get } from "./site.js";
import { difference, rangeIn, toUnits } from "./text.js";
import { clips, typed } from "./transcript.js";

export const MOST_AT_ONCE = 60;

const near = new Set();
const [doubtful, chosen] = [highlight("doubt"), highlight("found")];
let frame;
let sought = null;

// Where the browser cannot draw these, the text is merely unmarked.
export function highlight(name) {
  if (!CSS.highlights) return new Set();
  CSS.highlights.set(name, new Highlight());
  return CSS.highlights.get(name);
}

const versionOf = (clip) => `${clip.basis} ${clip.confidence} ${clip.text}`;

export async function fetchMarks(wanted) {
  const stale = wanted.filter((clip) => clip.asked?.version !== versionOf(clip));
  for (let at = 0; at < stale.length; at += MOST_AT_ONCE) {
    const group = stale.slice(at, at + MOST_AT_ONCE);
    const arrival = get("marks", { clips: group.map((clip) => clip.id) }).then(
      ({ marks }) => marks.forEach(store),
      (error) => {
        if (!(error instanceof Refusal)) throw error;
        for (const clip of group) clip.asked = null;
      },
    );
    for (const clip of group) clip.asked = { version: versionOf(clip), arrival };
  }
  await Promise.all(wanted.map((clip) => clip.asked?.arrival));
}

function store({ id, text, timed, words, doubts }) {
  const clip = clips.get(id);
  if (!clip) return;
  const span = (start, end) => ({ start: toUnits(text, start), end: toUnits(text, end) });
  clip.marks = {
    text,
    timed,
    words: words.map(([start, end, from, to]) => ({ ...span(start, end), from, to })),
    doubts: doubts.map(({ start, end, options }) => ({ ...span(start, end), options })),
  };
  emit("marks", clip);
}

// Moved along with the typing. A word that is typed in keeps its time, and is no longer in doubt.
export function marksOf(clip) {
  const [marks, text] = [clip.marks ?? { words: [], doubts: [] }, typed(clip)];
  if (!clip.marks || marks.text === text) return marks;
  const { start, end, growth } = difference(marks.text, text);
  const shifted = (mark) => ({
    ...mark,
    start: mark.start < end || mark.start === start ? Math.min(mark.start, start) : mark.start + growth,
    end: mark.end < start ? mark.end : Math.max(mark.end, end) + growth,
  });
  const doubts = marks.doubts.filter((mark) => mark.end < start || mark.start > end);
  return (clip.marks = { ...marks, text, words: marks.words.map(shifted), doubts: doubts.map(shifted) });
}

export const wordAt = (clip, offset) => marksOf(clip).words.findLast((word) => word.start <= offset) ?? marksOf(clip).words[0];

export function markMatches(pattern) {
  sought = pattern;
  later();
}

function draw() {
  const shown = [...near].flatMap((paragraph) => (paragraph.isConnected ? paragraph.clips : []));
  doubtful.clear();
  chosen.clear();
  for (const clip of shown) {
    const range = (start, end) => new StaticRange(rangeIn(clip.box, start, end));
    if (clip.element.dataset.basis !== "checked") {
      // Where a word may be missing, the space is marked.
      for (const { start, end } of marksOf(clip).doubts) doubtful.add(range(start, Math.max(end, start + 1)));
    }
    for (const match of sought ? typed(clip).matchAll(sought) : []) chosen.add(range(match.index, match.index + match[0].length));
  }
  fetchMarks(shown);
}

function later() {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(draw);
}

const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) near[isIntersecting ? "add" : "delete"](target);
    later();
  },
  { rootMargin: "50% 0px" },
);

on("paragraph", (paragraph) => watcher.observe(paragraph));
on("text", marksOf);
for (const name of ["text", "marks", "arranged", "saved", "news"]) on(name, later);
on("dressed", (clip) => clip.marks && later());
