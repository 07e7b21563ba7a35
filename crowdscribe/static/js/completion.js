// Completes the glossary's terms as they are typed. Tab takes the first; typing on takes none.

const LEAST_LETTERS = 2;
const MOST_OFFERS = 4;
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

export function offerTerms(form, row, spellings) {
  const terms = spellings.map((spelling) => ({ spelling, key: folded(spelling) }));
  const longest = Math.max(...spellings.map(({ length }) => length));

  // The longest beginning first, so that "New Y" finds "New York" before "Yonkers".
  function offersFor(box) {
    const caret = box.selectionStart;
    if (caret !== box.selectionEnd || /^[\p{L}\p{N}]/u.test(box.value.slice(caret))) return [];
    const offers = [];
    for (let start = Math.max(caret - longest, 0); start <= caret - LEAST_LETTERS; start++) {
      const typed = box.value.slice(start, caret);
      if (/[\p{Lu}\p{Ll}\p{N}]$/u.test(box.value.slice(0, start)) || /\s$/.test(typed)) continue;
      const key = folded(typed);
      const fitting = terms.filter((term) => term.key.startsWith(key) && term.spelling !== typed);
      offers.push(...fitting.map(({ spelling }) => ({ spelling, start, caret })));
    }
    return offers.slice(0, MOST_OFFERS);
  }

  function buttonFor(box, { spelling, start, caret }) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: spelling, dir: "auto", tabIndex: -1 });
    button.addEventListener("pointerdown", (event) => event.preventDefault()); // The caret stays.
    button.addEventListener("click", () => {
      box.setRangeText(spelling, start, caret, "end");
      box.dispatchEvent(new Event("input", { bubbles: true }));
      row.replaceChildren();
    });
    return button;
  }

  form.addEventListener("input", ({ target, isComposing }) => {
    const isText = target.matches("textarea, [type=text]") && !isComposing;
    row.replaceChildren(...(isText ? offersFor(target) : []).map((offer) => buttonFor(target, offer)));
  });
  form.addEventListener("keydown", (event) => {
    if (event.key === "Tab" && !event.shiftKey && row.firstChild) {
      event.preventDefault();
      row.firstChild.click();
    } else if (/^(Arrow|Home|End|Enter)/.test(event.key)) row.replaceChildren();
  });
  for (const name of ["focusout", "pointerup"]) form.addEventListener(name, ({ target }) => row.contains(target) || row.replaceChildren());
}
