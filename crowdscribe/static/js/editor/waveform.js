// Half a minute of the sound with its clips, and the whole recording under it.

import { $, clamp, emit, on, settings } from "./page.js";
import { choose, part } from "./part.js";
import { now, playing, seek } from "./playback.js";
import { bringIntoView, clipsDuring, current, indexAt, order, setCurrent } from "./transcript.js";
import { hidden } from "./updates.js";

const BAR = 3; // pixels
const GRIP = 9;
const LEAST_DRAG = 5;
const [canvas, overview, slider] = [$("wave"), $("overview"), $("position")];
const style = getComputedStyle(canvas);
const colours = Object.fromEntries(
  ["ink", "edge", "line", "bar", "accent", "accent-wash", "paper", "error"].map((name) => [name, style.getPropertyValue(`--${name}`)]),
);

let [peaks, asked, frame, drag] = [new Uint8Array(), false, null, null];
let [left, span] = [0, Math.min(innerWidth < 640 ? 12 : 30, settings.seconds)];
let [width, height] = [0, 0];

const xOf = (seconds) => ((seconds - left) / span) * width;
const timeAt = (event) => clamp(left + ((event.clientX - canvas.getBoundingClientRect().left) / width) * span, 0, settings.seconds);

function cleared(surface, across, down) {
  [surface.width, surface.height] = [across * devicePixelRatio, down * devicePixelRatio];
  const pen = surface.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

function drawBars(pen, from, seconds, down) {
  const each = (seconds * settings.peaksASecond * BAR) / width;
  const first = Math.floor((from * settings.peaksASecond) / each); // so that bars keep their heights as they move
  for (let bar = first; bar <= first + width / BAR + 1; bar++) {
    let peak = 4;
    for (let at = Math.floor(bar * each); at < Math.min((bar + 1) * each, peaks.length); at++) peak = Math.max(peak, peaks[at]);
    const [x, tall] = [(bar - (from * settings.peaksASecond) / each) * BAR, (peak / 255) * down];
    pen.fillRect(x, (down - tall) / 2, BAR - 1, tall);
  }
}

function draw() {
  const pen = cleared(canvas, width, height);
  const band = (colour, start, end, top = 0, tall = height) => {
    pen.fillStyle = colour;
    pen.fillRect(xOf(start), top, Math.max(xOf(end) - xOf(start), 1), tall);
  };
  const held = drag?.edge ? { ...current, [drag.edge]: drag.to } : current;
  for (const clip of clipsDuring(left, left + span)) {
    band(colours.paper, clip.start, clip.end);
    band(colours.edge, clip.start, clip.start);
  }
  band(colours["accent-wash"], held.start, held.end);
  pen.fillStyle = colours.bar;
  drawBars(pen, left, span, height);
  for (const { start, end } of hidden) band(`${colours.error}33`, start, end), band(colours.error, start, end, height - 3, 3);
  if (part) band("#2b7fd433", part.start, part.end);
  pen.fillStyle = colours.accent;
  for (const x of settings.editable ? [xOf(held.start), xOf(held.end)] : []) {
    pen.fillRect(x - 1, 0, 2, height);
    pen.fillRect(x - 3, height / 2 - 9, 6, 18);
  }
  pen.fillStyle = colours.ink;
  pen.fillRect(xOf(now()) - 0.75, 0, 1.5, height);
}

function drawOverview() {
  const pen = cleared(overview, width, overview.clientHeight);
  pen.fillStyle = colours.line;
  drawBars(pen, 0, settings.seconds, overview.clientHeight);
}

function later() {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(draw);
}

function moveTo(seconds) {
  left = clamp(seconds, 0, settings.seconds - span);
  later();
}

function keepInSight(start, end = start) {
  if (!drag && (start < left || end > left + span * 0.95)) moveTo(start - span * 0.1);
}

export function zoom(factor) {
  const middle = clamp(now(), left, left + span);
  const wanted = clamp(span * factor, Math.min(2, settings.seconds), Math.min(600, settings.seconds));
  const start = middle - ((middle - left) * wanted) / span;
  span = wanted;
  moveTo(start);
}

export function jumpTo(seconds) {
  const clip = clipsDuring(seconds, seconds)[0] ?? order[indexAt(seconds)];
  setCurrent(clip);
  seek(seconds);
  bringIntoView(clip);
}

function edgeUnder(event) {
  const reach = event.pointerType === "touch" ? 2 * GRIP : GRIP;
  return current.editable && ["start", "end"].find((edge) => Math.abs(xOf(current[edge]) - xOf(timeAt(event))) < reach);
}

canvas.addEventListener("mousedown", (event) => event.preventDefault()); // The keyboard stays in the text.
canvas.addEventListener("pointerdown", (event) => {
  canvas.setPointerCapture(event.pointerId);
  drag = { from: timeAt(event), grip: edgeUnder(event) };
});
canvas.addEventListener("pointermove", (event) => {
  if (!drag) return canvas.classList.toggle("gripping", !!edgeUnder(event));
  const to = timeAt(event);
  if (drag.to === undefined && Math.abs(xOf(to) - xOf(drag.from)) < LEAST_DRAG) return;
  Object.assign(drag, { to, edge: drag.grip });
  if (!drag.edge) choose({ start: Math.min(drag.from, to), end: Math.max(drag.from, to) });
  later();
});
canvas.addEventListener("pointerup", () => {
  if (drag?.edge) emit("retime", { start: current.start, end: current.end, [drag.edge]: drag.to });
  else if (drag && drag.to === undefined) choose(null), jumpTo(drag.from);
});
canvas.addEventListener("lostpointercapture", () => ((drag = null), later()));
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  if (event.ctrlKey) zoom(Math.exp(event.deltaY / 200));
  else moveTo(left + ((event.deltaX || event.deltaY) / width) * span);
});
slider.addEventListener("input", () => jumpTo(Number(slider.value)));

new ResizeObserver(() => {
  [width, height] = [canvas.clientWidth, canvas.clientHeight];
  drawOverview();
  later();
}).observe(canvas);

let shownAt;
on("time", (seconds) => {
  if (seconds === shownAt) return;
  slider.value = shownAt = seconds;
  keepInSight(seconds);
  if (playing()) draw();
  else later();
});
on("current", (clip) => playing() || keepInSight(clip.start, clip.end));
for (const name of ["current", "part", "arranged", "news"]) on(name, later);
on("news", async ({ hasSound }) => {
  if (!hasSound || asked) return;
  asked = true;
  const reply = await fetch("../peaks/", { redirect: "error" }).catch(() => null);
  if (!reply?.ok) return (asked = false);
  peaks = new Uint8Array(await reply.arrayBuffer());
  drawOverview();
  later();
});
