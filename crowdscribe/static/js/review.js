// The review queue: tick all, decide on one answer alone, and ask for a reason before it is missed.

const boxes = () => document.querySelectorAll("[name=answers]");

document.addEventListener("click", (event) => {
  const { target } = event;
  if (target.id === "all") for (const box of boxes()) box.checked = target.checked;
  if (target.name !== "decision") return;
  if (target.dataset.only) for (const box of boxes()) box.checked = box.value === target.dataset.only;
  const reason = document.getElementById("reason");
  reason.required = ["reject", "uphold"].includes(target.value);
  sessionStorage.setItem("review", JSON.stringify({ top: scrollY, page: location.href }));
});

// Enter in the reason would press the first button, which approves.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches("#reason, #all, [name=answers]")) return;
  event.preventDefault();
  document.querySelector("#decide button:last-of-type").focus();
});

const left = JSON.parse(sessionStorage.getItem("review"));
sessionStorage.removeItem("review");
if (left?.page === location.href) scrollTo({ top: left.top });
