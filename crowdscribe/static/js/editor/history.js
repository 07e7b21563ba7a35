// Undo and redo. Each step is plain data, so that it outlasts a reload of the tab.

import { $, quantity, say, settings } from "./page.js";
import { changed, saveNow } from "./saving.js";
import { act, Trouble } from "./site.js";
import { difference, tidy } from "./text.js";
import { arrange, clips, dress, drop, goTo, show, take, typed } from "./transcript.js";
import { refresh } from "./updates.js";

const MOST_STEPS = 300;
const ONE_BURST_MS = 1200;
const MOST_SAVED_AT_ONCE = 500;
const KEY = `editor-history:${settings.user}:${settings.recording}`;

const { done, undone } = JSON.parse(sessionStorage.getItem(KEY)) ?? { done: [], undone: [] };

function enable() {
  $("undo").disabled = !done.length;
  $("redo").disabled = !undone.length;
}

export function remember(step) {
  done.push(step);
  done.splice(0, done.length - MOST_STEPS);
  undone.length = 0;
  enable();
}

// With `goesOn`, it is one step with the typing just before it.
export function rememberTyping(clip, before, goesOn) {
  const last = done.at(-1);
  const [after, at] = [typed(clip), Date.now()];
  const inBurst = goesOn && !undone.length && last?.id === clip.id && at - last.at < ONE_BURST_MS;
  if (inBurst) Object.assign(last, { after, at });
  else remember({ kind: "typing", id: clip.id, before, after, at: goesOn ? at : 0 });
}

export const seenAs = ({ id, text }) => ({ clip_id: id, text });

export function showRecut({ old, new: made }) {
  old.forEach((line) => drop(line.id));
  made.forEach(take);
  arrange();
  refresh();
  return { kind: "recut", present: made.map(seenAs), absent: old.map((line) => line.id) };
}

// The site merges each with what has changed since, or leaves it alone.
async function putBack(changes) {
  await saveNow();
  const texts = changes.map(({ clip_id, before, after }) => ({ clip_id, base: after, text: before }));
  let left = 0;
  for (let at = 0; at < texts.length; at += MOST_SAVED_AT_ONCE) {
    const replies = await act("save", { texts: texts.slice(at, at + MOST_SAVED_AT_ONCE) });
    left += replies.filter(({ outcome }) => outcome === "conflict").length;
    replies.forEach(({ line }) => clips.has(line.id) && take(line));
  }
  if (left) say(`${quantity(left, "clip")} stayed, since someone has changed the same words.`, { trouble: true });
}

const swapped = (change) => ({ ...change, before: change.after, after: change.before, at: 0 });

// Each takes a step back, and gives the step that would take that back in turn.
const REVERSE = {
  async typing(step) {
    const clip = clips.get(step.id);
    if (clip && tidy(typed(clip)) === tidy(step.after)) {
      show(clip, step.before);
      changed(clip);
    } else await putBack([{ ...step, clip_id: step.id }]);
    const { end, growth } = difference(step.after, step.before);
    if (clip) goTo(clip, end + growth);
    return swapped(step);
  },
  async checking(step) {
    for (const { id, before } of step.changes) {
      const clip = clips.get(id);
      if (!clip) continue;
      clip.checking = before;
      dress(clip);
      changed(clip);
      goTo(clip);
    }
    return { ...step, changes: step.changes.map(swapped) };
  },
  async replace(step) {
    say(`Put back the words in ${quantity(step.changes.length, "clip")}.`);
    await putBack(step.changes);
    return { ...step, changes: step.changes.map(swapped) };
  },
  async recut({ present, absent }) {
    await saveNow();
    const step = showRecut(await act("swap", { clips: present, back: absent }));
    goTo(clips.get(step.present[0].clip_id));
    return step;
  },
  async speakers(step) {
    const back = step.clips.map(({ clip_id, was, name }) => ({ clip_id, was: name, name: was }));
    (await act("speakers", { clips: back })).forEach(take);
    arrange();
    return { ...step, clips: back };
  },
  async hide({ stretch }) {
    await act("show", { stretch_id: stretch.id });
    await refresh();
    return { kind: "show", stretch };
  },
  async show({ stretch: { start, end, tag } }) {
    const id = await act("hide", { start, end, tag });
    await refresh();
    return { kind: "hide", stretch: { id, start, end, tag } };
  },
};

async function move(from, to) {
  const step = from.pop();
  if (!step) return;
  try {
    to.push(await REVERSE[step.kind](step));
  } catch (error) {
    // A step that the site has refused for good would bar the way to those before it.
    if (error instanceof Trouble) from.push(step);
    throw error;
  } finally {
    enable();
  }
}

export const undo = () => move(done, undone);
export const redo = () => move(undone, done);

if (settings.editable) enable();
addEventListener("pagehide", () => {
  try {
    sessionStorage.setItem(KEY, JSON.stringify({ done, undone }));
  } catch {
    sessionStorage.removeItem(KEY); // Too long to keep.
  }
});
