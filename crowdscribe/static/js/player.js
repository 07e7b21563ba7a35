// A clip's player: a waveform to seek in, speed, loop and context, with keys that work while typing.

import { ask } from "./requests.js";

const REWIND_SECONDS = 0.7;
const STEP_SECONDS = 2;

function draw(svg, name, attributes) {
  const shape = document.createElementNS(svg.namespaceURI, name);
  for (const [key, value] of Object.entries(attributes)) shape.setAttribute(key, value);
  return svg.appendChild(shape);
}

// Says why the sound failed, and returns a function that loads it anew and plays it.
function watchForFailure(audio, notice) {
  const cause = notice.querySelector("span");
  async function explain() {
    const { trouble, json } = await ask(audio.src, { headers: { Range: "bytes=0-0" }, cache: "no-store" });
    cause.textContent = json?.withdrawn ?? cause.dataset[trouble] ?? cause.dataset.failing;
    notice.hidden = !audio.error;
  }
  function reload() {
    const [at, rate] = [audio.currentTime, audio.playbackRate];
    notice.hidden = true;
    audio.load();
    [audio.currentTime, audio.playbackRate] = [at, rate];
    audio.play().catch(() => {});
  }
  audio.addEventListener("error", explain);
  if (audio.error) explain();
  notice.querySelector("button").addEventListener("click", reload);
  addEventListener("online", () => audio.error && reload());
  return reload;
}

// Plays from `start` to `end`, in seconds of the clip; all of it if they are not known. With `stay`,
// the player keeps to that stretch until the waveform is clicked.
export function playStretch(root, { start, end }, { stay = false } = {}) {
  root.dispatchEvent(new CustomEvent("stretch", { detail: { start, end, stay } }));
}

// Resolves to a function that gives the share heard so far, of the clip or of some stretches of it.
// Without its waveform, the browser's own player stays.
export async function openPlayer(root, { autoplay, waveform }) {
  const audio = root.querySelector("audio");
  const reload = watchForFailure(audio, root.querySelector(".trouble"));
  const shape = waveform ?? (await ask(root.dataset.waveform)).json;
  if (!shape?.peaks) return () => null;
  const svg = root.querySelector("svg");
  const speed = root.querySelector("select");
  const [toggler, looper, widener] = root.querySelectorAll(".controls button");
  const pressed = (button) => button.getAttribute("aria-pressed") === "true";
  const inSound = ({ start, end }) =>
    start === null ? [shape.start, shape.end] : [start, end].map((at) => Math.min(shape.start + at, shape.end));
  let stretch = null;
  const bounds = () => (stretch ? inSound(stretch) : pressed(widener) ? [0, shape.seconds] : [shape.start, shape.end]);
  const across = (seconds) => (seconds / shape.seconds) * shape.peaks.length;

  const bars = { clip: "", context: "" };
  shape.peaks.forEach((peak, x) => {
    const part = x >= Math.floor(across(shape.start)) && x < across(shape.end) ? "clip" : "context";
    bars[part] += `M${x + 0.5} ${-peak - 1}V${peak + 1}`;
  });
  svg.setAttribute("viewBox", `0 -110 ${shape.peaks.length} 220`);
  svg.setAttribute("aria-valuemax", shape.seconds.toFixed(1));
  const played = draw(svg, "rect", { x: across(shape.start), y: -110, height: 220 });
  const lit = draw(svg, "rect", { class: "stretch", y: -110, height: 220 });
  for (const [part, d] of Object.entries(bars)) draw(svg, "path", { class: part, d });
  const cursor = draw(svg, "line", { y1: -110, y2: 110 });

  function show() {
    const now = audio.currentTime;
    const within = Math.min(Math.max(now - shape.start, 0), shape.end - shape.start);
    cursor.setAttribute("transform", `translate(${across(now)})`);
    played.setAttribute("width", stretch ? 0 : across(within));
    const [from, to] = stretch ? bounds() : [0, 0];
    lit.setAttribute("x", across(from));
    lit.setAttribute("width", across(to - from));
    svg.setAttribute("aria-valuenow", now.toFixed(1));
    root.querySelector(".time").textContent = `${within.toFixed(1)} / ${(shape.end - shape.start).toFixed(1)} s`;
    toggler.textContent = audio.paused || audio.error ? toggler.dataset.play : toggler.dataset.pause;
  }

  function seek(seconds) {
    const [start, end] = bounds();
    audio.currentTime = Math.min(Math.max(seconds, start), end);
    show();
  }

  // A browser may refuse to play before the first click or key; the Play button is then there.
  const play = () => (audio.error ? reload() : audio.play().catch(() => {}));

  function follow() {
    const [start, end] = bounds();
    if (audio.ended || audio.currentTime >= end) {
      audio.currentTime = start;
      if (pressed(looper)) play();
      else audio.pause();
      if (audio.paused && !stretch?.stay) stretch = null;
    }
    show();
  }

  function toggle() {
    if (audio.paused || audio.error) return play();
    audio.pause();
    seek(audio.currentTime - REWIND_SECONDS);
  }

  function press(button, on = !pressed(button)) {
    button.setAttribute("aria-pressed", on);
    localStorage.setItem(button.dataset.does, on);
    if (button === widener) stretch = null;
    if (button === widener && (audio.paused || !on)) seek(audio.paused ? 0 : audio.currentTime);
  }

  function setSpeed(index) {
    speed.selectedIndex = Math.min(Math.max(index, 0), speed.length - 1);
    audio.playbackRate = Number(speed.value);
    localStorage.setItem("speed", speed.selectedIndex);
  }

  let frame;
  function eachFrame() {
    follow();
    if (!audio.paused && !audio.error) frame = requestAnimationFrame(eachFrame);
  }
  audio.addEventListener("play", () => {
    cancelAnimationFrame(frame);
    eachFrame();
  });
  for (const name of ["timeupdate", "pause", "ended"]) audio.addEventListener(name, follow);
  audio.addEventListener("error", show);
  toggler.addEventListener("click", toggle);
  speed.addEventListener("change", () => setSpeed(speed.selectedIndex));
  for (const button of [looper, widener]) button.addEventListener("click", () => press(button));
  // The keyboard stays in the text box.
  for (const part of [svg, toggler, looper, widener]) part.addEventListener("mousedown", (event) => event.preventDefault());
  svg.addEventListener("click", ({ clientX }) => {
    const box = svg.getBoundingClientRect();
    const seconds = ((clientX - box.left) / box.width) * shape.seconds;
    stretch = null;
    if (seconds < shape.start || seconds > shape.end) press(widener, true);
    seek(seconds);
    play();
  });

  root.addEventListener("stretch", ({ detail }) => {
    stretch = detail;
    seek(0);
    play();
  });

  const step = (direction) => seek(audio.currentTime + direction * STEP_SECONDS);
  document.addEventListener("keydown", (event) => {
    if (event.isComposing || event.ctrlKey || event.altKey || event.metaKey) return;
    const action = {
      Escape: toggle,
      PageUp: () => (event.shiftKey ? setSpeed(speed.selectedIndex + 1) : step(-1)),
      PageDown: () => (event.shiftKey ? setSpeed(speed.selectedIndex - 1) : step(1)),
      F2: () => press(looper),
      F4: () => press(widener),
      ...(event.target === svg && { ArrowLeft: () => step(-0.25), ArrowRight: () => step(0.25), " ": toggle }),
    }[event.key];
    if (action) {
      event.preventDefault();
      action();
    }
  });

  audio.controls = false;
  root.querySelector(".custom").hidden = false;
  widener.hidden = shape.seconds - (shape.end - shape.start) < 0.05;
  for (const button of [looper, widener]) press(button, localStorage.getItem(button.dataset.does) === "true");
  setSpeed(Number(localStorage.getItem("speed") ?? speed.selectedIndex));
  if (autoplay) play();

  // Loading the sound anew empties `played`, so what was heard before is kept.
  let [before, heard] = [0, 0];
  audio.addEventListener("emptied", () => (before = heard));
  return (stretches = [{ start: null }]) => {
    let whole = 0;
    heard = before;
    for (const [from, to] of stretches.map(inSound)) {
      whole += to - from;
      for (let at = 0; at < audio.played.length; at++) {
        heard += Math.max(Math.min(audio.played.end(at), to) - Math.max(audio.played.start(at), from), 0);
      }
    }
    return whole ? Math.min(heard / whole, 1) : 1;
  };
}
