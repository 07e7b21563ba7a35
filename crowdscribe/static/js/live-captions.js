// Shows captions. A message replaces the words from its first on: mostly just the provisional ones.

const MOST_PARAGRAPHS = 400;
const LONGEST_PARAGRAPH = 400; // characters

export class Captions {
  following = true;
  #element;
  #count = 0; // the most words that have been fixed

  constructor(element) {
    this.#element = element;
    let top = 0;
    element.addEventListener("scroll", () => {
      // Only scrolling up stops it following: larger text also leaves the end out of sight.
      const atEnd = element.scrollHeight - element.scrollTop - element.clientHeight < 40;
      this.following = atEnd || (this.following && element.scrollTop >= top);
      top = element.scrollTop;
    });
    new ResizeObserver(() => this.keepUp()).observe(element);
  }

  // Each word starts with its separator. Returns the newly fixed text.
  show({ first, fixed, provisional, afresh }) {
    const top = this.#element.scrollTop;
    if (afresh) this.#element.replaceChildren();
    const standing = this.#cutFrom(first);
    this.#write(first - standing.length, [...standing, ...fixed], "fixed");
    this.#write(first + fixed.length, provisional, "provisional");
    const fresh = fixed.slice(Math.max(this.#count - first, 0));
    this.#count = Math.max(this.#count, first + fixed.length);
    this.#element.scrollTop = top;
    while (this.following && this.#element.children.length > MOST_PARAGRAPHS) {
      this.#element.firstElementChild.remove();
    }
    this.keepUp();
    return fresh.join("");
  }

  keepUp() {
    if (this.following) this.#element.scrollTop = this.#element.scrollHeight;
  }

  // Whole paragraphs go. Returns their words before `first`, to be written again.
  #cutFrom(first) {
    let standing = [];
    for (let last; (last = this.#element.lastElementChild) && !(last.first + last.words?.length <= first); ) {
      standing = last.words?.slice(0, Math.max(first - last.first, 0)) ?? [];
      last.remove();
    }
    return standing;
  }

  #write(first, words, kind) {
    for (const [at, word] of words.entries()) {
      let paragraph = this.#element.lastElementChild;
      const follows = paragraph && paragraph.first + paragraph.words.length === first + at;
      if (!follows || word[0] === "\n" || (word && paragraph.textContent.length > LONGEST_PARAGRAPH)) {
        paragraph = Object.assign(document.createElement("p"), { dir: "auto", first: first + at, words: [] });
        this.#element.append(paragraph);
      }
      if (paragraph.lastElementChild?.className !== kind) {
        paragraph.append(Object.assign(document.createElement("span"), { className: kind }));
      }
      paragraph.words.push(word);
      paragraph.lastElementChild.append(word);
      paragraph.lastElementChild.normalize();
    }
  }
}
