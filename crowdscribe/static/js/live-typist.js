// A typist's page. Each word stays in the outbox, even over a reload, until the server has saved it.
import { Captions } from "./live-captions.js";
import { Player } from "./live-player.js";
import { LiveSocket } from "./live-socket.js";

const WORDS_A_MESSAGE = 100;
const WORDS_SHOWN = 20;
const FORGOTTEN_MS = 2500; // A word left without its space is sent after this.
const WARNING = 1; // seconds before a turn
const RESTING_VOLUME = 0.45;
const byId = (id) => document.getElementById(id);
const root = byId("event");
const input = byId("typing");
const captions = new Captions(byId("captions"));
const player = new Player();

// Each load of the page is a new stream, so that two tabs never give two words one number.
const stream = crypto.getRandomValues(new Uint32Array(2)).join("-");
const prefix = `outbox-${root.dataset.typist}-`;
const outboxes = { [stream]: [] };
for (const [key, words] of Object.entries(localStorage)) {
  if (key.startsWith(prefix)) outboxes[key.slice(prefix.length)] = JSON.parse(words);
}
let count = 0;
let turns = null;

const socket = new LiveSocket(root, {
  captions: (message) => captions.show(message),
  sound: (samples) => player.play(samples),
  turns: (message) => (turns = message),
  ready() {
    const waiting = Object.entries(outboxes).filter(([, words]) => words.length);
    for (const [name, words] of waiting.sort(([, a], [, b]) => a[0][1] - b[0][1])) send(name, words);
  },
  saved({ stream: name, through }) {
    keep(name, outboxes[name].filter(([number]) => number > through));
    if (name !== stream) return;
    for (const word of byId("sent").children) word.classList.toggle("unsaved", word.number > through);
  },
  status({ status }) {
    const opening = input.disabled;
    input.disabled = !["live", "closing"].includes(status);
    if (opening && !input.disabled) input.focus();
  },
});

function keep(name, words) {
  outboxes[name] = words;
  if (words.length) localStorage.setItem(prefix + name, JSON.stringify(words));
  else localStorage.removeItem(prefix + name);
}

function send(name, words) {
  for (let first = 0; socket.ready && first < words.length; first += WORDS_A_MESSAGE) {
    const some = words.slice(first, first + WORDS_A_MESSAGE);
    const timed = some.map(([number, time, word]) => [number, socket.serverTime(time), word]);
    socket.send({ type: "words", stream: name, words: timed });
  }
}

let lastKey = 0;
function take(all) {
  const words = input.value.split(/\s+/);
  input.value = all ? "" : words.pop();
  for (const word of words.filter(Boolean)) {
    const entry = [count++, lastKey, word];
    keep(stream, [...outboxes[stream], entry]);
    send(stream, [entry]);
    const shown = { textContent: `${word} `, className: "unsaved", number: entry[0] };
    byId("sent").append(Object.assign(document.createElement("span"), shown));
    if (byId("sent").children.length > WORDS_SHOWN) byId("sent").firstElementChild.remove();
  }
}

let forgotten;
function typed({ isComposing }) {
  lastKey = Date.now() / 1000;
  clearTimeout(forgotten);
  if (isComposing) return;
  if (/\s/.test(input.value)) take(false);
  forgotten = setTimeout(() => take(true), FORGOTTEN_MS);
}
input.addEventListener("input", typed);
input.addEventListener("compositionend", typed);
input.addEventListener("keydown", ({ key, isComposing }) => key === "Enter" && !isComposing && take(true));
addEventListener("pagehide", () => take(true));

byId("muted")?.firstElementChild.removeAttribute("disabled");
byId("muted")?.addEventListener("click", () => {
  player.start();
  byId("muted").hidden = true;
  input.focus();
});

function showCue() {
  if (!turns) return;
  const { offset, length, cycle } = turns;
  const into = (((socket.eventTime() - offset) % cycle) + cycle) % cycle;
  const turn = into < length ? "on" : cycle - into < WARNING ? "soon" : "off";
  const [cue, bar] = [byId("cue"), byId("cue").querySelector("progress")];
  bar.hidden = length >= cycle;
  bar.value = turn === "on" ? 1 - into / length : (into - length) / (cycle - length);
  if (cue.dataset.turn !== turn) {
    cue.dataset.turn = turn;
    cue.firstElementChild.textContent = cue.dataset[turn];
  }
  player.setVolume(turn === "on" ? 1 : RESTING_VOLUME);
}
setInterval(showCue, 100);
