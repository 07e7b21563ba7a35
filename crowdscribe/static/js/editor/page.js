// What the editor's modules share: its settings, its events, and its way of speaking up.

export const { settings, state: firstState } = JSON.parse(document.getElementById("start").textContent);
export const $ = (id) => document.getElementById(id);

const events = new EventTarget();
export const emit = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));
export const on = (name, listener) => events.addEventListener(name, ({ detail }) => listener(detail));

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function clock(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const two = (number) => String(number).padStart(2, "0");
  return hours ? `${hours}:${two(minutes)}:${two(rest)}` : `${minutes}:${two(rest)}`;
}

export const quantity = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

const SHOWN_MS = 6000;
let fading;
export function say(message, { trouble = false } = {}) {
  $("said").textContent = message;
  $("said").className = `notice${trouble ? " error" : ""}`;
  clearTimeout(fading);
  fading = setTimeout(() => ($("said").textContent = ""), SHOWN_MS);
}

// Something that the person can mend. Its message is shown to them.
export class Refusal extends Error {}

export async function refusing(work) {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    say(error.message, { trouble: true });
  }
}
