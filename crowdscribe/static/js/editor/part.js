// The part of the recording that a command is about: a stretch that was chosen, or else one clip.

import { $, clock, emit, on } from "./page.js";
import { clipsDuring, current, standing } from "./transcript.js";

export let part = null;
let marked = [];

// Those that lie mostly within it. A part that is shorter than that stands for the clips it touches.
export function chosenClips() {
  if (!part) return [current];
  const touched = clipsDuring(part.start, part.end);
  const within = touched.filter(({ start, end }) => part.start <= (start + end) / 2 && (start + end) / 2 <= part.end);
  return within.length ? within : touched;
}

export function choose(stretch) {
  part = stretch;
  for (const clip of marked) clip.element.classList.remove("chosen");
  marked = part ? chosenClips() : [];
  for (const clip of marked) clip.element.classList.add("chosen");
  describe();
  emit("part");
}

export function extendTo(clip) {
  const from = part ?? current;
  choose({ start: Math.min(from.start, clip.start), end: Math.max(from.end, clip.end) });
}

function describe() {
  const { start, end } = part ?? current;
  $("about").textContent = `${clock(start)} to ${clock(end)} · ${part ? "Selected" : standing(current)}`;
}

on("current", describe);
on("dressed", (clip) => clip === current && describe());
