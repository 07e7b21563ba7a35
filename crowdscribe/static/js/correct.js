// The correction editor: each doubtful word is selected in turn, and a digit puts a rival there.

import { openPlayer } from "./player.js";

const form = document.getElementById("correction");
const text = form.elements.text;
const rivals = document.getElementById("rivals");
const doubts = JSON.parse(document.getElementById("doubts").textContent);
const player = document.getElementById("player");
let current = -1;
let before = text.value;

if (player) openPlayer(player, { autoplay: true });

const selected = () => {
  const doubt = doubts[current];
  return doubt && text.selectionStart === doubt.start && text.selectionEnd === doubt.end ? doubt : null;
};

function note(words) {
  return Object.assign(document.createElement("span"), { className: "help", textContent: words });
}

function visit(index) {
  current = Math.min(Math.max(index, 0), doubts.length);
  const doubt = doubts[current];
  text.focus();
  if (!doubt) {
    text.setSelectionRange(text.value.length, text.value.length);
    return rivals.replaceChildren(note(doubts.length ? "No more doubtful words." : "No doubtful words."));
  }
  text.setSelectionRange(doubt.start, doubt.end);
  const buttons = doubt.options.map((option, at) => {
    const button = Object.assign(document.createElement("button"), { type: "button", dir: "auto" });
    const key = Object.assign(document.createElement("kbd"), { textContent: at + 1, className: "keys" });
    button.append(key, ` ${option.text || "(no word)"} `, note(`${Math.round(100 * option.chance)}%`));
    button.addEventListener("click", () => choose(doubt, option.text));
    return button;
  });
  const where = doubt.start === doubt.end ? `after “${text.value.slice(0, doubt.start).split(" ").at(-1)}”` : "";
  rivals.replaceChildren(note(`Doubt ${current + 1} of ${doubts.length} ${where}`), ...buttons);
}

// Doubts after a change move with it, and those that it touches cover the new text.
function shift(start, end, length) {
  const growth = length - (end - start);
  doubts.forEach((doubt, index) => {
    if (index > current ? doubt.start >= end : doubt.start > end) {
      doubt.start += growth;
      doubt.end += growth;
    } else if (doubt.end >= start) {
      doubt.start = Math.min(doubt.start, start);
      doubt.end = Math.max(doubt.end, end) + growth;
    }
  });
  before = text.value;
}

function choose(doubt, word) {
  let { start, end } = doubt;
  if (start === end && word) word = start ? ` ${word}` : `${word} `;
  if (start < end && !word) {
    if (text.value[start - 1] === " ") start--;
    else if (text.value[end] === " ") end++;
  }
  text.setRangeText(word, start, end);
  shift(start, end, word.length);
  if (word.startsWith(" ")) doubt.start++;
  visit(current + 1);
}

text.addEventListener("input", () => {
  const after = text.value;
  const tail = Math.min(after.length - text.selectionEnd, before.length);
  let head = 0;
  while (head < Math.min(before.length, after.length) - tail && before[head] === after[head]) head++;
  shift(head, before.length - tail, after.length - tail - head);
});

document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.keyCode === 229 || event.shiftKey) return;
  const { key } = event;
  const option = selected()?.options[Number(key) - 1];
  if (key === "F9") document.getElementById("following")?.click();
  else if (event.target !== text) return;
  else if (key === "Enter") event.repeat || form.requestSubmit();
  else if (key === "ArrowDown" && doubts.length) visit(current + 1);
  else if (key === "ArrowUp" && doubts.length) visit(current - 1);
  else if (option) choose(selected(), option.text);
  else return;
  event.preventDefault();
});

// The server counts in code points, and a text box in UTF-16 units.
const points = [...text.value];
for (const doubt of doubts) {
  for (const end of ["start", "end"]) doubt[end] = points.slice(0, doubt[end]).join("").length;
}
visit(0);
