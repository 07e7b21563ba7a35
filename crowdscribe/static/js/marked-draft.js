// Correcting a draft: its doubtful words are marked under the text, and each can be played.

const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const WORD = new RegExp(`[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}\\p{S}'’%])+`, "gu");

// For each of the draft's words, its place among the typed ones, if it is still there.
function survivors(drafted, typed) {
  const common = Array.from({ length: drafted.length + 1 }, () => new Uint16Array(typed.length + 1));
  for (let i = drafted.length - 1; i >= 0; i--) {
    for (let j = typed.length - 1; j >= 0; j--) {
      common[i][j] = drafted[i] === typed[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const places = [];
  for (let i = 0, j = 0; i < drafted.length && j < typed.length; ) {
    if (drafted[i] === typed[j]) places[i++] = j++;
    else if (common[i + 1][j] >= common[i][j + 1]) i++;
    else j++;
  }
  return places;
}

export function markDraft(form, play) {
  const text = form.elements.text;
  const backdrop = form.querySelector(".backdrop");
  const row = document.getElementById("marks");
  const { words, marks } = JSON.parse(document.getElementById("to-correct").textContent);
  const pieces = words.flatMap((word, at) => (word.match(WORD) ?? []).map((piece) => ({ piece, at })));
  let current = -1;

  function locate() {
    const typed = [...text.value.matchAll(WORD)];
    const places = survivors(pieces.map(({ piece }) => piece), typed.map(([piece]) => piece));
    const endOf = (found) => (found ? found.index + found[0].length : 0);
    const parts = [];
    let reached = 0;
    for (const mark of marks) {
      const first = pieces.findIndex(({ at }) => at >= mark.at);
      const own = places.filter((_, index) => pieces[index].at === mark.at).map((place) => typed[place]);
      const before = endOf(typed[places.slice(0, first).findLast((place) => place !== undefined)]);
      [mark.from, mark.to] = own.length ? [own[0].index, endOf(own.at(-1))] : [before, before];
      mark.button.classList.toggle("changed", !own.length);
      if (!own.length) continue;
      const marked = Object.assign(document.createElement("mark"), { textContent: text.value.slice(mark.from, mark.to) });
      parts.push(text.value.slice(reached, mark.from), marked);
      reached = mark.to;
    }
    backdrop.replaceChildren(...parts, `${text.value.slice(reached)} `);
  }

  function visit(index, select = true) {
    const mark = marks[(current = index)];
    if (select) {
      text.focus();
      text.setSelectionRange(mark.from, mark.to);
    }
    play(mark);
  }

  marks.forEach((mark, index) => {
    const label = words[mark.at].replace(/^\p{P}+|\p{P}+$/gu, "");
    mark.button = Object.assign(document.createElement("button"), { type: "button", className: "plays", textContent: label, dir: "auto" });
    // On a phone, selecting would raise the keyboard over the page.
    mark.button.addEventListener("click", ({ pointerType }) => visit(index, pointerType !== "touch"));
    row.append(mark.button);
  });
  row.hidden = !marks.length;
  text.addEventListener("click", () => {
    const index = marks.findIndex(({ from, to }) => from < to && from <= text.selectionStart && text.selectionEnd <= to);
    if (index >= 0) visit(index, false);
  });
  document.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !event.altKey || !marks.length) return;
    event.preventDefault();
    visit((Math.max(current + step, -1) + marks.length) % marks.length);
  });
  for (const name of ["input", "filled"]) form.addEventListener(name, locate);
  locate();
  text.setSelectionRange(0, 0);
}
