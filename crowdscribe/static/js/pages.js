// What every page does: mark its tab, confirm, copy, close menus, and keep focus while it updates.

for (const tab of document.querySelectorAll(".tabs a")) {
  const here = location.pathname;
  if ("exact" in tab.dataset ? here === tab.pathname : here.startsWith(tab.pathname)) {
    tab.setAttribute("aria-current", "page");
  }
}

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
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
    target.textContent = "Copied";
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
