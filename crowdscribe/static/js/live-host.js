// The host's page. Its forms post without leaving it, so that the microphone stays on.
import { Captions } from "./live-captions.js";
import { Microphone } from "./live-microphone.js";
import { Player } from "./live-player.js";
import { LiveSocket } from "./live-socket.js";

const STATES = {
  typing: ["Typing", "good"],
  mending: ["Mending", "good"],
  reading: ["Reading", ""],
  idle: ["Not attending", "warning"],
  waiting: ["Not typing", "warning"],
  away: ["Away", ""],
};
const RECOGNISER = { off: "Off", downloading: "Downloading", starting: "Loading", listening: "Listening", failed: "Restarting" };
const byId = (id) => document.getElementById(id);
const root = byId("event");
const captions = new Captions(byId("captions"));
const player = new Player();
let soundUntil = 0;

const socket = new LiveSocket(root, {
  captions: (message) => captions.show(message),
  sound: (samples) => player.play(samples),
  ready: () => microphone.sendAgain(soundUntil),
  report: showReport,
  status(message) {
    soundUntil = message.soundUntil;
    if (message.status === "closing") setSound(false);
    if (message.status === "ended") location.reload();
  },
});
const microphone = new Microphone(socket);
const soundIsOn = () => byId("sound")?.ariaPressed === "true";

function showProblem(text) {
  byId("problem").textContent = text;
  byId("problem").hidden = !text;
}

function showReport(report) {
  const seconds = (value) => (value === null ? "–" : `${Math.max(value, 0).toFixed(1)} s`);
  const time = Math.max(Math.floor(socket.eventTime()), 0);
  const figures = {
    clock: `${Math.floor(time / 60)}:${String(time % 60).padStart(2, "0")}`,
    coverage: report.coverage === null ? "–" : `${Math.round(100 * report.coverage)}%`,
    "shown-after": seconds(report.delays[0]),
    "fixed-after": seconds(report.delays[1]),
    viewers: report.viewers,
    names: report.names.join(", "),
  };
  for (const [id, text] of Object.entries(figures)) byId(id).textContent = text;
  showRecogniser(report.recogniser, report.ready);
  showCorrections(report.corrections);
  root.dataset.task = report.task;
  byId("learned").hidden = report.names.length === 0;
  byId("no-guests").hidden = report.takesGuests;
  byId("not-keeping")?.toggleAttribute("hidden", report.keeping);
  byId("no-sound")?.toggleAttribute("hidden", report.sounding || root.dataset.status !== "live" || time < 3);
  if (report.problem) showProblem(report.problem);
  showTypists(report.typists);
}

function showRecogniser({ state, model, downloaded, strain, skipped, problem }, ready) {
  const coming = state === "downloading" || state === "starting";
  byId("recogniser").textContent = strain && state === "listening" ? "Behind" : RECOGNISER[state];
  byId("model").textContent = model || byId("model").dataset.none;
  byId("preparing").hidden = ready && !coming;
  const doing = state === "downloading" ? `Downloading ${model}, once: ${Math.floor(100 * downloaded)}%.` : `Loading ${model}.`;
  byId("doing").textContent = coming ? doing : "Getting ready. The first time, this takes up to half a minute.";
  if (state === "downloading") byId("progress").value = downloaded;
  else byId("progress").removeAttribute("value");
  byId("start").querySelector("button").disabled = !ready || coming;
  byId("start-anyway").hidden = !ready;
  byId("slow").hidden = strain !== "slow";
  byId("skipping").hidden = strain !== "skipping";
  byId("skipped").textContent = skipped;
  byId("no-model").hidden = !problem;
  byId("no-model").textContent = `${problem.replace(/\.?$/, ".")} ${model ? "Sphinx listens instead, and needs typists." : "The typists work alone."}`;
}

function showCorrections(corrections) {
  const made = (tag, textContent, className = "") => Object.assign(document.createElement(tag), { textContent, className });
  const items = corrections.map(({ name, heard, text }) => {
    const item = Object.assign(made("li", ""), { dir: "auto" });
    item.append(heard === text ? "✓" : made("del", heard), ` ${text} `, made("span", name, "help"));
    return item;
  });
  if (items.map((one) => one.textContent).join("") !== byId("mended").textContent) byId("mended").replaceChildren(...items);
  byId("corrections").hidden = items.length === 0;
}

// Rows are kept, so that a button does not vanish from under the keyboard's focus.
const rows = new Map();
function showTypists(typists) {
  byId("no-typists").hidden = typists.length > 0;
  byId("crew").hidden = typists.length === 0;
  for (const [id, row] of rows) row.hidden = !typists.some((typist) => typist.id === id);
  for (const { id, name, state, latest, words } of typists) {
    if (!rows.has(id)) {
      const row = byId("typist").content.firstElementChild.cloneNode(true);
      row.querySelector("[name=typist]")?.setAttribute("value", id);
      rows.set(id, byId("crew").tBodies[0].appendChild(row));
    }
    const [nameCell, stateCell, latestCell, wordsCell] = rows.get(id).cells;
    const [label, tone] = STATES[state];
    Object.assign(stateCell.firstElementChild, { textContent: label, className: `badge ${tone}` });
    [nameCell.textContent, latestCell.textContent, wordsCell.textContent] = [name, latest, words];
  }
}

async function setSound(on) {
  if (!byId("sound") || on === soundIsOn()) return true;
  if (root.dataset.sound === "recording") {
    on ? player.start() : player.stop();
  } else if (on) {
    try {
      await microphone.start(root.dataset.worklet, (level) => (byId("level").value = level));
    } catch (error) {
      microphone.stop();
      const advice = isSecureContext ? error.message : "a browser allows it only over HTTPS";
      showProblem(`The microphone cannot be used: ${advice}.`);
      return false;
    }
  } else microphone.stop();
  showProblem("");
  byId("level")?.toggleAttribute("hidden", !on);
  byId("sound").ariaPressed = on;
  return true;
}

byId("sound")?.addEventListener("click", () => setSound(!soundIsOn()));

byId("task").addEventListener("change", ({ target }) => target.form.requestSubmit());

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (event.defaultPrevented || !("inPlace" in form.dataset)) return;
  event.preventDefault();
  if (form === byId("start") && !(await setSound(true))) return;
  const response = await fetch(form.action, { method: "POST", body: new FormData(form) }).catch(() => null);
  if (!response?.ok) return showProblem("That did not reach the site. Try again.");
  if (new URL(response.url).pathname !== location.pathname) {
    return showProblem("You have been signed out, so nothing was done. Reload this page, and sign in.");
  }
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  showProblem(page.querySelector("main > .notice.error")?.textContent ?? "");
  if (form.closest("#links") && page.getElementById("links")) {
    byId("links").replaceWith(page.getElementById("links"));
    byId(form.querySelector("button").id).focus();
  }
});

addEventListener("beforeunload", (event) => {
  const sending = root.dataset.sound === "microphone" && soundIsOn();
  if (sending && root.dataset.status === "live") event.preventDefault();
});
