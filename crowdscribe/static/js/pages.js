// What every page does: confirm, send once, copy, close menus, show refusals, and keep focus while it updates.

// On a phone the tabs scroll sideways.
for (const tab of document.querySelectorAll("header [aria-current]")) {
  tab.scrollIntoView({ block: "nearest", inline: "center" });
}

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// A form that is on its way ignores further clicks, for a while: the person may have stopped it.
// On the window, this runs after every script that sends a form by itself.
const BUSY_MS = 8000;
addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), BUSY_MS);
});
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) for (const form of document.forms) form.ariaBusy = null;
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
const invalid = document.querySelector("[aria-invalid=true]");
const error = invalid ?? document.querySelector("form .errorlist, form .notice.error:not([hidden])");
for (let fold = error?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
invalid?.focus();
error?.scrollIntoView({ block: "center" });
