// Settling doubts. The form's text holds a line for each gap, so it is saved and sent as typing is.

const UNSETTLED = "?";

export function openGaps(form, play) {
  const text = form.elements.text;
  const gaps = [...form.querySelectorAll(".doubt")].map((root) => ({
    root,
    radios: [...root.querySelectorAll("[type=radio]")],
    other: root.querySelector("[data-other]"),
    box: root.querySelector("[type=text]"),
    start: root.dataset.start ? Number(root.dataset.start) : null,
    end: Number(root.dataset.end),
  }));
  let current;

  function line({ radios, other, box }) {
    return (other.checked ? box.value.trim() : radios.find((radio) => radio.checked)?.value) || UNSETTLED;
  }

  function showText() {
    const lines = text.value.split(/\r?\n/);
    gaps.forEach((gap, at) => {
      const said = lines[at] || UNSETTLED;
      if (said === line(gap)) return;
      const chosen = said === UNSETTLED ? null : (gap.radios.find((radio) => radio.value === said) ?? gap.other);
      for (const radio of gap.radios) radio.checked = radio === chosen;
      gap.box.value = chosen === gap.other ? said : "";
    });
  }

  function visit(gap) {
    current = gap;
    for (const { root } of gaps) root.classList.toggle("current", root === gap.root);
    play(gap, { stay: true });
  }

  for (const gap of gaps) {
    gap.root.addEventListener("input", (event) => {
      event.stopPropagation();
      if (event.target === gap.box) gap.other.checked = true;
      text.value = gaps.map(line).join("\n");
      text.dispatchEvent(new Event("input", { bubbles: true }));
    });
    // An arrow key passes over this choice, and must not be caught in its box.
    gap.other.addEventListener("click", ({ detail }) => detail && gap.box.focus());
    gap.root.addEventListener("focusin", () => gap !== current && visit(gap));
    gap.root.querySelector(".plays").addEventListener("click", () => visit(gap));
  }
  document.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || !event.altKey) return;
    event.preventDefault();
    const { radios } = gaps.at((gaps.indexOf(current) + step) % gaps.length);
    (radios.find((radio) => radio.checked) ?? radios[0]).focus();
  });
  form.addEventListener("filled", showText);
  showText();
  const first = gaps.find((gap) => line(gap) === UNSETTLED) ?? gaps[0];
  first.radios[0].focus({ preventScroll: true });
  return { stretches: gaps, box: () => (current ?? first).box, begin: () => visit(current ?? first) };
}
