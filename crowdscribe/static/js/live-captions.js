// Shows captions: fixed words are only ever added, and the provisional ones after them replaced.

const MOST_PARAGRAPHS = 400;
const LONGEST_PARAGRAPH = 400; // characters

export class Captions {
  following = true;
  #element;
  #count = 0;
  #draft = [];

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
  show({ first, fixed, provisional }) {
    for (const node of this.#draft) node.remove();
    // After a drop, the server sends again words that are already here.
    const fresh = fixed.slice(Math.max(this.#count - first, 0));
    const ahead = Math.max(this.#count - first - fixed.length, 0);
    this.#count = Math.max(this.#count, first + fixed.length);
    this.#write(fresh, "fixed");
    this.#draft = this.#write(provisional.slice(ahead), "provisional");
    while (this.following && this.#element.children.length > MOST_PARAGRAPHS) {
      this.#element.firstElementChild.remove();
    }
    this.keepUp();
    return fresh.join("");
  }

  keepUp() {
    if (this.following) this.#element.scrollTop = this.#element.scrollHeight;
  }

  #write(words, kind) {
    const added = [];
    for (const word of words) {
      let paragraph = this.#element.lastElementChild;
      if (!paragraph || word[0] === "\n" || paragraph.textContent.length > LONGEST_PARAGRAPH) {
        paragraph = Object.assign(document.createElement("p"), { dir: "auto" });
        added.push(this.#element.appendChild(paragraph));
      }
      if (paragraph.lastElementChild?.className !== kind) {
        const span = Object.assign(document.createElement("span"), { className: kind });
        added.push(paragraph.appendChild(span));
      }
      paragraph.lastElementChild.append(word);
      paragraph.lastElementChild.normalize();
    }
    return added;
  }
}
