// Plays the recording, and lights the word that is being said.

import { fetchMarks, highlight, marksOf } from "./marks.js";
import { $, clamp, clock, emit, on, say, settings } from "./page.js";
import { rangeIn } from "./text.js";
import { bringIntoView, clipsDuring, indexAt, order } from "./transcript.js";

const REWIND_SECONDS = 1;
const STEP_SECONDS = 2;
const LEFT_ALONE_MS = 4000; // After typing or scrolling, the page does not follow the sound.
const CLIPS_AHEAD = 4;
const PLACE = `editor-place:${settings.user}:${settings.recording}`;

const audio = $("sound");
const [spoken, cued] = [highlight("spoken"), highlight("cued")];
let [stretch, lit, frame, touchedAt] = [null, [], null, 0];

export const now = () => audio.currentTime;
export const playing = () => !audio.paused && !stretch;
export const lastPlace = () => Number(localStorage.getItem(PLACE));

export function seek(seconds) {
  stretch = null;
  audio.currentTime = clamp(seconds, 0, settings.seconds);
  show();
}

function play() {
  if (!audio.src) return say("The sound is still being prepared. You can type meanwhile.");
  if (audio.error) load();
  audio.play().catch(() => {}); // A pause may come before it has begun.
}

export function playFrom(seconds) {
  seek(seconds);
  play();
}

// Then it waits at `from`. If the recording is playing, it goes on from there instead.
export function playStretch(from, to) {
  const goesOn = playing();
  seek(from);
  if (!goesOn) stretch = { from, to };
  if (audio.src) play();
}

export function toggle() {
  if (!playing() || audio.error) {
    [stretch, touchedAt] = [null, 0];
    return play(), show();
  }
  audio.pause();
  seek(now() - REWIND_SECONDS);
}

export const step = (direction) => seek(now() + direction * STEP_SECONDS);

export function changeSpeed(by) {
  const speed = $("speed");
  speed.selectedIndex = clamp(speed.selectedIndex + by, 0, speed.length - 1);
  audio.defaultPlaybackRate = audio.playbackRate = Number(speed.value);
  localStorage.setItem("editor-speed", speed.value);
}

function light(seconds) {
  const words = clipsDuring(seconds, seconds).flatMap((clip) => {
    const word = marksOf(clip).words.findLast(({ from }) => from <= seconds + 0.01);
    return word ? [{ clip, word, mark: audio.paused ? cued : spoken }] : [];
  });
  if (words.length === lit.length && words.every(({ word, mark }, at) => word === lit[at].word && mark === lit[at].mark)) return;
  lit = words;
  spoken.clear();
  cued.clear();
  for (const { clip, word, mark } of words) mark.add(rangeIn(clip.box, word.start, word.end));
  if (words.length && playing() && Date.now() - touchedAt > LEFT_ALONE_MS) {
    bringIntoView(words[0].clip, words[0].word.start, words[0].word.end);
  }
}

function show() {
  if (stretch && now() >= stretch.to) {
    audio.pause();
    return seek(stretch.from);
  }
  const [time, label] = [clock(now()), playing() ? "Pause" : "Play"];
  if ($("play").textContent !== label) $("play").textContent = label;
  if ($("now").textContent !== time) {
    $("now").textContent = time;
    localStorage.setItem(PLACE, now());
    fetchMarks(order.slice(indexAt(now()), indexAt(now()) + CLIPS_AHEAD));
  }
  light(now());
  emit("time", now());
}

function eachFrame() {
  cancelAnimationFrame(frame);
  show();
  if (!audio.paused) frame = requestAnimationFrame(eachFrame);
}

function load() {
  const at = now();
  audio.src = "../sound/";
  audio.currentTime = at;
}

audio.addEventListener("play", eachFrame);
for (const name of ["timeupdate", "pause"]) audio.addEventListener(name, show);
audio.addEventListener("error", () => {
  audio.pause();
  say("The sound did not load. Play tries again.", { trouble: true });
});
for (const name of ["wheel", "touchmove", "input"]) addEventListener(name, () => (touchedAt = Date.now()), { passive: true });
for (const name of ["marks", "text"]) on(name, () => light(now()));
on("news", ({ hasSound }) => hasSound && !audio.src && load());
$("speed").addEventListener("change", () => changeSpeed(0));
$("speed").value = localStorage.getItem("editor-speed") ?? "1";
changeSpeed(0);
