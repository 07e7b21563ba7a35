// What a typist sends stays here, even over a reload, until the server has saved it.

const ENTRIES_A_MESSAGE = 50;

export class Outbox {
  // Each load of the page is a new stream, so that two tabs never give two entries one number.
  stream = crypto.getRandomValues(new Uint32Array(2)).join("-");
  #socket;
  #type;
  #prefix;
  #streams = { [this.stream]: [] };
  #count = 0;

  // `type` is that of its messages. An entry is its number, its time, and its content.
  constructor(socket, type, prefix) {
    [this.#socket, this.#type, this.#prefix] = [socket, type, prefix];
    for (const [key, entries] of Object.entries(localStorage)) {
      if (key.startsWith(prefix)) this.#streams[key.slice(prefix.length)] = JSON.parse(entries);
    }
  }

  add(time, ...content) {
    const entry = [this.#count++, time, ...content];
    this.#keep(this.stream, [...this.#streams[this.stream], entry]);
    this.#send(this.stream, [entry]);
    return entry[0];
  }

  sendAgain() {
    const waiting = Object.entries(this.#streams).filter(([, entries]) => entries.length);
    for (const [name, entries] of waiting.sort(([, a], [, b]) => a[0][1] - b[0][1])) this.#send(name, entries);
  }

  // `shown` are the elements of this page's entries, each with its `number`.
  saved({ stream, through }, shown) {
    if (stream in this.#streams) this.#keep(stream, this.#streams[stream].filter(([number]) => number > through));
    if (stream === this.stream) for (const one of shown) one.classList.toggle("unsaved", one.number > through);
  }

  #keep(name, entries) {
    this.#streams[name] = entries;
    if (entries.length) localStorage.setItem(this.#prefix + name, JSON.stringify(entries));
    else localStorage.removeItem(this.#prefix + name);
  }

  #send(stream, entries) {
    for (let first = 0; this.#socket.ready && first < entries.length; first += ENTRIES_A_MESSAGE) {
      const some = entries.slice(first, first + ENTRIES_A_MESSAGE);
      const timed = some.map(([number, time, ...content]) => [number, this.#socket.serverTime(time), ...content]);
      this.#socket.send({ type: this.#type, stream, [this.#type]: timed });
    }
  }
}
