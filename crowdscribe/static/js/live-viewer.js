// The audience's page.
import { Captions } from "./live-captions.js";
import { LiveSocket } from "./live-socket.js";

const SIZES = [1.1, 1.35, 1.65, 2, 2.5, 3.2, 4, 5]; // rem
const PHRASE_MS = 2000;
const byId = (id) => document.getElementById(id);
const captions = new Captions(byId("captions"));

const looks = { size: innerWidth < 640 ? 2 : 3, contrast: "dark" };
function restyle(changes) {
  Object.assign(looks, changes);
  looks.size = Math.min(Math.max(looks.size, 0), SIZES.length - 1);
  document.body.style.setProperty("--size", `${SIZES[looks.size]}rem`);
  document.body.dataset.contrast = byId("contrast").value = looks.contrast;
  captions.keepUp();
  localStorage.setItem("caption-looks", JSON.stringify(looks));
}
byId("smaller").addEventListener("click", () => restyle({ size: looks.size - 1 }));
byId("larger").addEventListener("click", () => restyle({ size: looks.size + 1 }));
byId("contrast").addEventListener("change", ({ target }) => restyle({ contrast: target.value }));

// A screen reader is given fixed words only, once each, and in phrases.
let unspoken = null;
function speak() {
  if (!unspoken) return;
  const log = byId("spoken");
  log.append(Object.assign(document.createElement("p"), { textContent: unspoken }));
  if (log.children.length > 5) log.firstElementChild.remove();
  unspoken = "";
}

// The finished captions take the place of the live ones, and so does each later edition of them.
let [wanted, finished] = [0, false];
async function showFinished(edition, within) {
  await new Promise((resolve) => setTimeout(resolve, 1000 * within * Math.random()));
  const response = await fetch(location.href).catch(() => null);
  const text = response?.ok && (await response.text().catch(() => null));
  if (edition !== wanted || response?.status === 404) return;
  if (!text) return showFinished(edition, within + 10);
  const page = new DOMParser().parseFromString(text, "text/html");
  byId("captions").replaceChildren(...page.getElementById("captions").children);
  finished = true;
  byId("finished").hidden = false;
  captions.keepUp();
}

captions.following = "socket" in byId("event").dataset; // A finished event is read from its top.
if (captions.following) {
  new LiveSocket(byId("event"), {
    status({ finishedBy, fetchWithin }) {
      if (finishedBy && finishedBy !== wanted) showFinished((wanted = finishedBy), fetchWithin);
    },
    captions(message) {
      if (finished) return;
      const fixed = captions.show(message);
      unspoken = unspoken === null ? "" : unspoken + fixed; // The first message is history.
    },
  });
  setInterval(speak, PHRASE_MS);
  byId("captions").addEventListener("scroll", () => (byId("latest").hidden = captions.following));
  byId("latest").addEventListener("click", () => {
    captions.following = true;
    captions.keepUp();
    byId("captions").focus();
  });
  const stayAwake = () => navigator.wakeLock?.request().catch(() => {});
  document.addEventListener("visibilitychange", stayAwake);
  stayAwake();
}
restyle(JSON.parse(localStorage.getItem("caption-looks")));
