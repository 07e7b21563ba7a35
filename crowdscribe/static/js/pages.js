// What every page does: confirm, copy, close menus, and keep focus while it updates.

// On a phone the tabs scroll sideways.
for (const tab of document.querySelectorAll("header [aria-current]")) {
  tab.scrollIntoView({ block: "nearest", inline: "center" });
}

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("click", async ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(target)) menu.open = false;
  }
  if (target.dataset.copy) {
    const field = document.getElementById(target.dataset.copy);
    field.select();
    await navigator.clipboard.writeText(field.value);
    target.textContent = target.dataset.copied ?? "Copied";
  }
});

document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") document.querySelector(".menu[open]")?.removeAttribute("open");
});

const focusable = () => [...document.querySelectorAll("#live :is(a, button, input, summary, [tabindex])")];
let focusedAt = -1;
document.addEventListener("htmx:beforeSwap", () => {
  focusedAt = focusable().indexOf(document.activeElement);
});
document.addEventListener("htmx:afterSwap", () => focusable()[focusedAt]?.focus({ preventScroll: true }));

// A form that came back with errors opens at the first of them.
document.querySelector("[aria-invalid=true]")?.focus();
