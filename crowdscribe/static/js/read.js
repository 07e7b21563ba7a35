// A recording read whole: plays clip after clip, and marks the one that is sounding.

const audio = document.getElementById("sound");
const lines = [...document.querySelectorAll(".reading li")];
let current = 0;

function open(index) {
  lines[current].removeAttribute("aria-current");
  current = index;
  lines[index].setAttribute("aria-current", "true");
  audio.src = lines[index].dataset.audio;
  if (lines[index + 1]) fetch(lines[index + 1].dataset.audio).then((reply) => reply.arrayBuffer());
}

function playFrom(index) {
  open(index);
  audio.play().catch(() => {}); // It is interrupted when another line is clicked.
  lines[index].scrollIntoView({ block: "center", behavior: "smooth" });
}

if (audio) {
  lines.forEach((line, index) => line.querySelector("button").addEventListener("click", () => playFrom(index)));
  audio.addEventListener("ended", () => {
    const more = document.querySelector("a[rel=next]");
    if (lines[current + 1]) playFrom(current + 1);
    else if (more) location.assign(`${more.href}#play`);
  });
  document.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") audio.paused ? audio.play() : audio.pause();
  });
  (location.hash === "#play" ? playFrom : open)(0);
}
