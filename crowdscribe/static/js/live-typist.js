// A typist's page, for mending the captions or typing in turns.
import { Captions } from "./live-captions.js";
import { Mending } from "./live-mending.js";
import { Outbox } from "./live-outbox.js";
import { Player } from "./live-player.js";
import { LiveSocket } from "./live-socket.js";

const CORRECTIONS_SHOWN = 4;
const WORDS_SHOWN = 20;
const FORGOTTEN_MS = 2500; // A word left without its space is sent after this.
const WARNING = 1; // seconds before a turn
const ASK_AHEAD = 60; // seconds before a mender's pay stops
const TOUCH_MS = 1000; // at least, between reports of a key or a tap
const RESTING_VOLUME = 0.45;
const byId = (id) => document.getElementById(id);
const root = byId("event");
const input = byId("typing");
const captions = new Captions(byId("captions"));
const player = new Player();
const mending = new Mending(byId("words"), byId("mend"), correct);
let turns = null;
let asked = null; // the task that they chose, until the server has heard
let touchedAt = Date.now();

const socket = new LiveSocket(root, {
  captions(message) {
    captions.show(message);
    mending.show(message);
  },
  sound: (samples) => player.play(samples),
  turns(message) {
    turns = message;
    byId("attending").hidden = message.paidFor > ASK_AHEAD || root.dataset.task !== "mend";
    if (message.task === asked) asked = null;
    if (asked) socket.send({ type: "task", task: asked });
    else showTask(message.task);
  },
  ready() {
    socket.send({ type: "touch", ago: (Date.now() - touchedAt) / 1000 });
    words.sendAgain();
    corrections.sendAgain();
  },
  saved(receipt) {
    words.saved(receipt, byId("sent").children);
    corrections.saved(receipt, byId("mended").children);
  },
  dropped({ stream, number }) {
    byId("dropped").hidden = false;
    if (stream === corrections.stream) [...byId("mended").children].find((one) => one.number === number)?.remove();
  },
  status({ status }) {
    const opening = input.disabled;
    input.disabled = !["live", "closing"].includes(status);
    if (opening && !input.disabled) focusWork();
  },
});
const words = new Outbox(socket, "words", `outbox-${root.dataset.typist}-`);
const corrections = new Outbox(socket, "corrections", `corrections-${root.dataset.typist}-`);

// A mender may have nothing to type for a long while, so any key or tap shows that they attend.
for (const kind of ["keydown", "pointerdown"]) {
  addEventListener(kind, () => {
    if (Date.now() - touchedAt < TOUCH_MS) return;
    touchedAt = Date.now();
    socket.send({ type: "touch", ago: 0 });
  });
}

function focusWork() {
  if (!input.disabled) (root.dataset.task === "mend" ? byId("words") : input).focus();
}

function showTask(task) {
  if (root.dataset.task === task) return;
  take(true);
  root.dataset.task = task;
  for (const button of byId("tasks").children) button.ariaPressed = button.value === task;
  mending.keepUp();
  focusWork();
}

for (const button of byId("tasks").children) {
  button.addEventListener("click", () => {
    showTask((asked = button.value));
    socket.send({ type: "task", task: asked });
  });
}

function correct(start, end, heard, text) {
  const number = corrections.add(Date.now() / 1000, start, end, heard, text);
  const shown = Object.assign(document.createElement("li"), { className: "unsaved", number });
  shown.append(text === heard ? "✓" : Object.assign(document.createElement("del"), { textContent: heard }), ` ${text}`);
  byId("mended").prepend(shown);
  byId("mended").children[CORRECTIONS_SHOWN]?.remove();
  byId("dropped").hidden = true;
}

let lastKey = 0;
function take(all) {
  const typed = input.value.split(/\s+/);
  input.value = all ? "" : typed.pop();
  for (const word of typed.filter(Boolean)) {
    const shown = { textContent: `${word} `, className: "unsaved", number: words.add(lastKey, word) };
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
  focusWork();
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
  player.setVolume(turn === "on" || root.dataset.task === "mend" ? 1 : RESTING_VOLUME);
}
setInterval(showCue, 100);
