// An event's socket. It comes back after a drop, and knows the server's clock.

const LAST_WORDS = { 4403: "refused", 4410: "removed" }; // Closed with these, it stays closed.
const PING_MS = 2000;
const SILENT_MS = 7000; // A dead link does not close by itself.

export class LiveSocket {
  began = 0;
  #root;
  #handlers;
  #socket;
  #heardAt = 0;
  #trips = [];
  #ready = false;

  // `handlers` has a function for each type of message, `sound` for blocks, and `ready`.
  constructor(root, handlers) {
    this.#root = root;
    this.#handlers = handlers;
    this.#connect();
    setInterval(() => this.#ping(), PING_MS);
  }

  get ready() {
    return this.#ready;
  }

  // The quickest of the recent round trips says most about the difference between the clocks.
  serverTime(localTime = Date.now() / 1000) {
    const [quickest] = [...this.#trips].sort((a, b) => a.took - b.took);
    return localTime + (quickest?.offset ?? 0);
  }

  eventTime() {
    return this.serverTime() - this.began;
  }

  send(content) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return;
    this.#socket.send(content instanceof ArrayBuffer ? content : JSON.stringify(content));
  }

  #connect() {
    const socket = (this.#socket = new WebSocket(this.#root.dataset.socket));
    this.#heardAt = performance.now();
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      socket.send(this.#root.dataset.ticket);
      this.#ping();
    };
    socket.onmessage = ({ data }) => this.#receive(data);
    socket.onclose = ({ code }) => this.#drop(code);
  }

  #drop(code) {
    const socket = this.#socket;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    this.#socket = null;
    this.#setReady(false, !LAST_WORDS[code]);
    if (LAST_WORDS[code]) this.#root.dataset.status = LAST_WORDS[code];
    else setTimeout(() => this.#connect(), 300 + 1200 * Math.random());
  }

  #setReady(ready, warn) {
    this.#ready = ready;
    document.getElementById("offline")?.toggleAttribute("hidden", !warn);
  }

  #ping() {
    if (!this.#socket) return;
    // A hidden tab's timers are slowed, so its silence may be its own.
    const patience = document.hidden ? 20 * SILENT_MS : SILENT_MS;
    if (performance.now() - this.#heardAt > patience) this.#drop();
    else this.send({ type: "ping", sent: Date.now() / 1000 });
  }

  #receive(data) {
    this.#heardAt = performance.now();
    if (data instanceof ArrayBuffer) return this.#handlers.sound?.(new Int16Array(data));
    const message = JSON.parse(data);
    if (message.type === "status") {
      this.began = message.began;
      this.#root.dataset.status = message.status;
    }
    if (message.type === "pong") this.#learnClock(message);
    this.#handlers[message.type]?.(message);
  }

  #learnClock({ sent, now }) {
    const took = Date.now() / 1000 - sent;
    if (took >= 0) this.#trips = [...this.#trips.slice(-7), { took, offset: now - sent - took / 2 }];
    if (!this.#ready) {
      this.#setReady(true, false);
      this.#handlers.ready?.();
    }
  }
}
