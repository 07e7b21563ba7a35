// The last two lines, on a transparent page. They leave the picture when nobody speaks.
import { Captions } from "./live-captions.js";
import { LiveSocket } from "./live-socket.js";

const LINGER_MS = 8000;
const element = document.getElementById("captions");
const captions = new Captions(element);
const size = Number(new URLSearchParams(location.search).get("size"));
if (size > 0) document.body.style.setProperty("--size", `${size}px`);

let leaving;
new LiveSocket(document.getElementById("event"), {
  captions(message) {
    captions.following = true;
    captions.show(message);
    element.classList.remove("stale");
    clearTimeout(leaving);
    leaving = setTimeout(() => element.classList.add("stale"), LINGER_MS);
  },
});
