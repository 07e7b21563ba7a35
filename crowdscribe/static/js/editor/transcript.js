// The clips, and their paragraphs on the page. A clip's `text` is the site's; its box has the typing.

import { $, clock, emit, make, settings } from "./page.js";
import { moved, rangeIn, select, selectionIn, tidy } from "./text.js";

const PAUSE_BETWEEN_PARAGRAPHS = 3;
const LONGEST_PARAGRAPH = 60; // seconds
const MOST_OVERLAPPING = 32;
const BASES = {
  nothing: "No transcript yet",
  machine: "Unchecked draft",
  crowd: "By the crowd",
  gold: "Gold",
  checked: "Checked",
  "in-hand": "Hidden while you transcribe it",
};

export const clips = new Map();
export let order = [];
export let current = null;
const ofBox = new WeakMap();
let paragraphs = new Map(); // by their first clips

export const typed = (clip) => clip.box.textContent;
export const unsaved = (clip) => tidy(typed(clip)) !== clip.text || clip.checking !== undefined || !!clip.unanswered;
export const isChecked = (clip) => clip.checking ?? clip.basis === "checked";
export const clipOf = (node) => ofBox.get((node?.closest ? node : node?.parentElement)?.closest(".words"));
export const neighbour = (clip, step) => order[clip.index + step];
export const standing = (clip) => `${BASES[clip.basis]}${clip.edited ? ", edited" : ""}`;

// The last clip that has begun by then.
export function indexAt(seconds) {
  let [low, high] = [0, order.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (order[middle].start <= seconds) low = middle;
    else high = middle;
  }
  return low;
}

export function clipsDuring(start, end) {
  const near = order.slice(Math.max(indexAt(start) - MOST_OVERLAPPING, 0), indexAt(end) + 1);
  return near.filter((clip) => clip.start <= end && clip.end > start);
}

export function setCurrent(clip) {
  if (clip === current) return;
  for (const [one, is] of [[current, false], [clip, true]]) {
    one?.element.classList.toggle("current", is);
    if (one) one.box.tabIndex = is ? 0 : -1; // Tab passes the transcript in one step.
  }
  current = clip;
  emit("current", clip);
}

export function reveal(range) {
  const { top, bottom } = range.getBoundingClientRect();
  const [from, to] = [$("dock").getBoundingClientRect().bottom, visualViewport.height];
  if (top < from + 8 || bottom > to - 24) scrollBy(0, top - $("dock").offsetHeight - (to - $("dock").offsetHeight) / 3);
}

export function bringIntoView(clip, start = 0, end = start) {
  const { top, bottom } = clip.element.closest(".turn").getBoundingClientRect();
  if (bottom < 0 || top > innerHeight) clip.element.scrollIntoView({ block: "center" }); // It lays it out.
  const range = rangeIn(clip.box, start, end);
  reveal(range.getClientRects().length ? range : clip.box);
}

export function goTo(clip, start = 0, end = start) {
  setCurrent(clip);
  bringIntoView(clip, start, end);
  select(clip.box, start, end);
}

export function show(clip, text) {
  const before = typed(clip);
  if (text === before) return;
  const selected = document.activeElement === clip.box && selectionIn(clip.box);
  clip.box.textContent = clip.shown = text;
  if (selected) select(clip.box, moved(selected.start, before, text), moved(selected.end, before, text));
  emit("text", clip);
}

export function dress(clip) {
  clip.element.dataset.basis = isChecked(clip) ? "checked" : clip.basis === "checked" ? "machine" : clip.basis;
  clip.box.ariaLabel = `${clock(clip.start)}, ${standing(clip)}`;
  const editable = settings.editable && clip.basis !== "in-hand";
  if (editable !== clip.editable) clip.box.contentEditable = editable ? "plaintext-only" : "false";
  if (!settings.editable) clip.box.ariaReadOnly = "true";
  clip.editable = editable;
  emit("dressed", clip);
}

function add(line) {
  const box = make("span", { className: "words", role: "textbox", tabIndex: -1 }, line.text);
  const clip = { ...line, box, shown: line.text, element: make("span", { className: "clip" }, box, " ") };
  ofBox.set(box, clip);
  clips.set(clip.id, clip);
  dress(clip);
}

// What is being typed stays as it is, and is merged when it is saved. Says whether to `arrange`.
export function take(line) {
  const clip = clips.get(line.id);
  if (!clip) return add(line), true;
  if (Object.keys(line).every((key) => line[key] === clip[key])) return false;
  const [typing, regrouped] = [unsaved(clip), line.speaker !== clip.speaker];
  Object.assign(clip, line, typing && { text: clip.text });
  if (!typing && tidy(typed(clip)) !== line.text) show(clip, line.text);
  dress(clip);
  return regrouped;
}

export function drop(id) {
  clips.get(id)?.element.remove();
  clips.delete(id);
}

function groups() {
  const found = [];
  order.forEach((clip, index) => {
    const last = order[index - 1];
    const minute = (one) => Math.floor(one.start / LONGEST_PARAGRAPH);
    const goesOn = last?.speaker === clip.speaker && clip.start - last.end < PAUSE_BETWEEN_PARAGRAPHS;
    if (goesOn && minute(last) === minute(clip)) found.at(-1).push(clip);
    else found.push([clip]);
    clip.index = index;
  });
  return found;
}

function paragraphFrom(first) {
  const time = make("button", { className: "link time", tabIndex: -1 }, clock(first.start));
  time.ariaLabel = `Play from ${time.textContent}`;
  const name = settings.editable ? make("button", { className: "link who", tabIndex: -1 }) : make("span", { className: "who" });
  const paragraph = make("section", { className: "turn" }, make("div", {}, name, time), make("p", { dir: "auto" }));
  emit("paragraph", paragraph);
  return paragraph;
}

// Moves no more than it must, since a box that is moved loses the caret.
function fill(parent, wanted) {
  const kept = new Set(wanted);
  for (const child of [...parent.children]) if (!kept.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of wanted) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

export function arrange() {
  const focused = clipOf(document.activeElement);
  const selected = focused && selectionIn(focused.box);
  order = [...clips.values()].sort((a, b) => a.start - b.start || a.id - b.id);
  const before = paragraphs;
  paragraphs = new Map();
  for (const group of groups()) {
    const paragraph = before.get(group[0]) ?? paragraphFrom(group[0]);
    const [name, label] = [paragraph.querySelector(".who"), group[0].speaker ?? (settings.editable ? "Who speaks?" : "")];
    if (name.textContent !== label) name.textContent = label;
    name.classList.toggle("unknown", !group[0].speaker);
    fill(paragraph.lastChild, group.map((clip) => clip.element));
    paragraph.clips = group;
    paragraphs.set(group[0], paragraph);
  }
  fill($("transcript"), [...paragraphs.values()]);
  if (selected && clips.has(focused.id) && document.activeElement !== focused.box) {
    select(focused.box, selected.start, selected.end);
  }
  if (!clips.has(current?.id)) setCurrent(order[indexAt(current?.start ?? 0)]);
  emit("arranged");
}
