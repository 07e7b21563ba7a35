// The captions as words to choose and type over. What is chosen is held by its times, since
// provisional words come and go under it.

const MOST_WORDS = 600;
const KEPT_WORDS = 300;
const MOST_SECONDS = 15;

export class Mending {
  #list;
  #form;
  #input;
  #words = new Map(); // by number: {text, start, end, element}
  #anchor = null; // where the choice began, and where it has reached: {start, end}
  #head = null;
  #heard = "";
  #following = true;

  // `send` takes a correction's start, its end, what was there and what is to be.
  constructor(list, form, send) {
    [this.#list, this.#form, this.#input] = [list, form, form.querySelector("input")];
    list.addEventListener("mousedown", (event) => event.target !== list && event.preventDefault());
    list.addEventListener("click", ({ target }) => this.#tap(target));
    list.addEventListener("keydown", (event) => this.#key(event));
    let top = 0;
    list.addEventListener("scroll", () => {
      const atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 40;
      this.#following = atEnd || (this.#following && list.scrollTop >= top);
      top = list.scrollTop;
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.#head) send(...this.#span(), this.#heard, this.#input.value.trim());
      this.#release();
    });
    form.addEventListener("reset", () => this.#release());
    form.addEventListener("keydown", ({ key }) => key === "Escape" && this.#release());
    this.#offer();
  }

  show({ first, fixed, provisional, details, afresh }) {
    const texts = [...fixed, ...provisional];
    const crowded = this.#words.size > MOST_WORDS && !this.#head;
    const oldest = afresh ? first : crowded ? first - KEPT_WORDS : 0;
    const late = first < Math.min(...this.#words.keys());
    for (const [number, { element }] of this.#words) {
      if (!late && number >= oldest && number < first + texts.length) continue;
      element.remove();
      this.#words.delete(number);
    }
    for (const [at, text] of texts.entries()) {
      const [start, end, doubtful] = details[at];
      const element = this.#words.get(first + at)?.element ?? this.#add(first + at);
      Object.assign(element, { textContent: text.trim(), hidden: !text });
      element.className = `${at < fixed.length ? "" : "provisional"} ${doubtful ? "doubtful" : ""}`;
      element.ariaDescription = doubtful ? this.#list.dataset.doubtful : null;
      this.#words.set(first + at, { text, start, end, doubtful, element });
    }
    this.#mark();
    this.keepUp();
  }

  keepUp() {
    if (this.#following && !this.#head) this.#list.scrollTop = this.#list.scrollHeight;
  }

  #add(number) {
    const element = Object.assign(document.createElement("span"), { id: `word-${number}`, role: "option" });
    return this.#list.appendChild(element);
  }

  // One written word may stand for several that were said, as "$25" does.
  #written() {
    const written = [];
    for (const word of this.#words.values()) {
      if (word.text) written.push({ ...word });
      else if (written.length && word.end - written.at(-1).start < MOST_SECONDS) written.at(-1).end = word.end;
    }
    return written;
  }

  #span(head = this.#head) {
    return [Math.min(this.#anchor.start, head.start), Math.max(this.#anchor.end, head.end)];
  }

  #chosen(head = this.#head) {
    if (!head) return [];
    const [start, end] = this.#span(head);
    const isEdge = (word) => [head, this.#anchor].some((one) => one.start === word.start && one.end === word.end);
    const isWithin = (word) => word.start + word.end > 2 * start && word.start + word.end < 2 * end;
    return this.#written().filter((word) => isEdge(word) || isWithin(word));
  }

  #text(head) {
    return this.#chosen(head).map(({ text }) => text.replace("\n", " ")).join("").trim();
  }

  #choose(word, extending) {
    if (!word) return;
    const [start, end] = this.#head ? this.#span(word) : [];
    const fits = end - start <= MOST_SECONDS && this.#text(word).length <= this.#input.maxLength;
    if (!(extending && fits)) this.#anchor = word;
    this.#head = word;
    this.#heard = this.#text(word);
    this.#offer();
    this.#list.setAttribute("aria-activedescendant", word.element.id);
    word.element.scrollIntoView({ block: "nearest" });
  }

  #release() {
    this.#anchor = this.#head = null;
    [this.#heard, this.#following] = ["", true];
    this.#list.removeAttribute("aria-activedescendant");
    this.#list.focus({ preventScroll: true });
    this.#offer();
    this.keepUp();
  }

  #offer() {
    for (const control of this.#form.elements) control.disabled = !this.#head;
    this.#input.value = this.#heard;
    this.#mark();
  }

  #mark() {
    const chosen = new Set(this.#chosen().map(({ element }) => element));
    for (const { element } of this.#words.values()) element.ariaSelected = chosen.has(element);
  }

  #edit() {
    this.#input.focus();
    this.#input.select();
  }

  #tap(element) {
    const word = this.#written().find((one) => one.element === element);
    if (!word) return;
    if (element.ariaSelected === "true" && this.#chosen().length === 1) return this.#release();
    this.#choose(word, element.ariaSelected !== "true");
    this.#edit();
  }

  #key(event) {
    const { key, shiftKey, ctrlKey, metaKey } = event;
    if (key === "Escape") return this.#release();
    if (key.startsWith("Arrow")) {
      event.preventDefault();
      const toDoubt = key === "ArrowUp" || key === "ArrowDown";
      const back = key === "ArrowUp" || key === (this.#list.matches(":dir(rtl)") ? "ArrowRight" : "ArrowLeft");
      const middle = (word) => (word ? word.start + word.end : Infinity);
      const words = this.#written().filter((word) => word.doubtful || !toDoubt);
      const next = back
        ? words.findLast((word) => middle(word) < middle(this.#head))
        : words.find((word) => middle(word) > middle(this.#head));
      this.#choose(next, shiftKey);
    } else if (this.#head && key === "Enter") {
      event.preventDefault();
      this.#edit();
    } else if (this.#head && !metaKey && (!ctrlKey || event.altKey)) {
      // The key then lands in the field, over what was there.
      if (key.length === 1 || ["Backspace", "Delete", "Dead", "Process"].includes(key)) this.#edit();
    }
  }
}
