// Keys that work while typing.

const form = document.getElementById("answer");
const player = document.getElementById("player");
const REWIND_SECONDS = 0.7;

document.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Escape") {
    if (player.paused) {
      player.play();
    } else {
      player.pause();
      player.currentTime = Math.max(player.currentTime - REWIND_SECONDS, 0);
    }
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    form.requestSubmit();
  }
});
