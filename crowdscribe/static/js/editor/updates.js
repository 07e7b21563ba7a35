// Keeps the page in step with the site, as drafts, answers and other people's changes come in.

import { $, emit, make, quantity, say } from "./page.js";
import { changes, get, Trouble } from "./site.js";
import { select, selectionIn, tidy } from "./text.js";
import { arrange, clipOf, clips, clipsDuring, drop, take, typed, unsaved } from "./transcript.js";

const EVERY_MS = 3000;
const JOBS = { drafts: "The machine is drafting", sound: "Preparing the sound" };

export let hidden = [];
let windows = new Map();
let [timer, composing, asked] = [null, false, 0];

export function apply(state) {
  windows = new Map(state.windows.map(({ name, lines }) => [name, lines ?? windows.get(name)]));
  const lines = [...windows.values()].flat();
  const present = new Set(lines.map((line) => line.id));
  const gone = [...clips.values()].filter((clip) => !present.has(clip.id));
  const focused = clipOf(document.activeElement);
  const caret = gone.includes(focused) && typed(focused).slice(0, selectionIn(focused.box)?.start);
  // A clip that someone has recut stays, in place of its heirs, until its typing is saved.
  const held = gone.filter(unsaved);
  const waits = (line) => !clips.has(line.id) && held.some((clip) => clip.start < line.end && line.start < clip.end);
  for (const clip of gone) if (!held.includes(clip)) drop(clip.id);
  const regrouped = lines.filter((line) => !waits(line) && take(line)).length;
  if (regrouped || gone.length > held.length) arrange();
  if (caret !== false && !clips.has(focused.id)) followCaret(focused, tidy(caret));
  hidden = state.hidden;
  showFigures(state.figures);
  showJobs(state.jobs);
  emit("news", state);
}

// Into whichever new clip has the words that were before it.
function followCaret(old, before) {
  const heirs = clipsDuring(old.start, old.end - 0.01).filter((clip) => clip.channel === old.channel);
  const whole = heirs.map(typed).join(" ");
  let offset = Math.max(whole.indexOf(before), 0) + before.length;
  const heir = heirs.find((clip) => offset <= typed(clip).length || ((offset -= typed(clip).length + 1), false));
  if (heir) select(heir.box, offset);
  say("Someone else has split, joined or retimed the clip that you were in.");
}

function showFigures({ clips: count, unchecked, expected_wer: wer }) {
  const who =
    unchecked === count
      ? "This is the machine's draft. No person has checked it."
      : unchecked
        ? `People have checked ${(count - unchecked).toLocaleString("en")} of ${quantity(count, "transcribed clip")}.`
        : "People have had a say in every transcribed clip.";
  const text = count ? `Expected WER ${(100 * wer).toFixed(1)}%. ${who}` : "There is no transcript yet.";
  if ($("figures").textContent !== text) $("figures").textContent = text;
}

function showJobs(jobs) {
  const rows = Object.entries(jobs).map(([name, { share, error }]) =>
    error
      ? make("p", { className: "help problem" }, `${JOBS[name]}, but stopped. ${error}`)
      : make("label", { className: "help" }, JOBS[name], make("progress", share ? { value: share } : {})),
  );
  $("jobs").replaceChildren(...rows);
}

export async function refresh() {
  clearTimeout(timer);
  const [turn, ended] = [++asked, changes.ended];
  try {
    if (document.hidden) return;
    const state = await get("lines", { known: [...windows.keys()] });
    const crossed = changes.begun !== ended || turn !== asked;
    if (!crossed && !composing) apply(state);
  } catch (error) {
    if (!(error instanceof Trouble)) throw error;
  } finally {
    if (turn === asked) timer = setTimeout(refresh, EVERY_MS);
  }
}

timer = setTimeout(refresh, EVERY_MS);
document.addEventListener("visibilitychange", refresh);
document.addEventListener("compositionstart", () => (composing = true));
document.addEventListener("compositionend", () => (composing = false));
