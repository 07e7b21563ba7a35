// Two people changed the same words. Both texts are shown, and nothing is stored until one is chosen.

import { $, clock, emit, make } from "./page.js";

// Resolves to whether to keep the typing.
export function askAbout({ line, mine, recut }) {
  const card = $(recut ? "recut-conflict" : "text-conflict").content.firstElementChild.cloneNode(true);
  card.querySelector("time").textContent = clock(line.start);
  card.querySelector(".theirs")?.append(line.text || make("em", {}, "Nothing"));
  const showMine = () => (card.querySelector(".mine").textContent = mine());
  showMine();
  $("transcript").addEventListener("input", showMine);
  $("conflicts").append(card);
  emit("conflicts");
  return new Promise((resolve) => {
    card.addEventListener("click", ({ target }) => {
      if (!target.matches("button")) return;
      $("transcript").removeEventListener("input", showMine);
      card.remove();
      emit("conflicts");
      resolve(target.value === "mine");
    });
  });
}
