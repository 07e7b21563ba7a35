// The editor for a whole recording: its buttons and keys, and its start.

import { changeSpeaker, hide, join, retime, sendToCrowd, split } from "./commands.js";
import { isChoice, nextDoubt, takeRival } from "./doubts.js";
import { openFinding } from "./finding.js";
import { redo, undo } from "./history.js";
import { $, firstState, on, refusing, settings } from "./page.js";
import { chosenClips } from "./part.js";
import { changeSpeed, lastPlace, step, toggle } from "./playback.js";
import { resume } from "./saving.js";
import { current, isChecked } from "./transcript.js";
import { setChecked } from "./typing.js";
import { apply } from "./updates.js";
import { jumpTo, zoom } from "./waveform.js";

const LISTENING = {
  play: toggle,
  back: () => step(-1),
  forward: () => step(1),
  faster: () => changeSpeed(1),
  slower: () => changeSpeed(-1),
  closer: () => zoom(0.5),
  wider: () => zoom(2),
  "next-doubt": () => nextDoubt(1),
  "previous-doubt": () => nextDoubt(-1),
};
const EDITING = {
  check: () => setChecked(!chosenClips().every(isChecked)),
  speaker: changeSpeaker,
  find: openFinding,
  crowd: sendToCrowd,
  ...{ undo, redo, split, join, retime, hide },
};
const KEYS = {
  Escape: "play",
  PageUp: "back",
  PageDown: "forward",
  "Shift+PageUp": "faster",
  "Shift+PageDown": "slower",
  "Alt+ArrowDown": "next-doubt",
  "Alt+ArrowUp": "previous-doubt",
  "Ctrl+Enter": "split",
  "Ctrl+j": "join",
  F2: "speaker",
  F4: "retime",
  F9: "hide",
  "Ctrl+f": "find",
  "Ctrl+z": "undo",
  "Ctrl+y": "redo",
  "Ctrl+Shift+z": "redo",
};

// One change at a time, each on what the one before it left.
let queue = Promise.resolve();
function run(name, ...values) {
  if (LISTENING[name]) return refusing(LISTENING[name]);
  const done = queue.then(() => refusing(() => EDITING[name](...values)));
  queue = done.catch(reportError);
}

function commandFor({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  // On a keyboard for another script, a letter is known by its place.
  const letter = /^[a-z]$/i.test(key) || !/^Key/.test(code) ? key : code.slice(3);
  const held = [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && "Shift"].filter(Boolean);
  return KEYS[[...held, letter.length === 1 ? letter.toLowerCase() : letter].join("+")];
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || !event.key || event.target.closest("dialog")) return;
  const inField = event.target.matches("input:not([type=range]), select");
  if (!inField && !event.ctrlKey && !event.metaKey && !event.altKey && isChoice(event.key)) {
    event.preventDefault();
    return takeRival(event.key - 1);
  }
  const name = commandFor(event);
  if (!name || !(LISTENING[name] || settings.editable) || (inField && ["undo", "redo"].includes(name))) return;
  event.preventDefault();
  run(name);
});

// The caret stays in the text.
$("editor").addEventListener("mousedown", (event) => event.target.closest(".tools button, .turn button, #rivals button") && event.preventDefault());
$("editor").addEventListener("click", ({ target }) => {
  if (target.dataset.does) run(target.dataset.does);
  if (target.matches("button.who")) run("speaker", target.closest(".turn").clips);
});
on("command", run);
on("retime", (times) => run("retime", times));
for (const name of settings.editable ? ["current", "dressed", "part"] : []) {
  on(name, () => current && ($("check").ariaPressed = chosenClips().every(isChecked)));
}

const placeInAddress = () => Number(new URLSearchParams(location.hash.slice(1)).get("at"));
addEventListener("hashchange", () => placeInAddress() && jumpTo(placeInAddress()));

history.scrollRestoration = "manual";
apply(firstState);
if (settings.editable) resume();
if (placeInAddress() || lastPlace()) jumpTo(placeInAddress() || lastPlace());
