// Places in a clip's text: in strings, in the page, and as the site counts them.

export const tidy = (text) => text.split(/\s+/).filter(Boolean).join(" ");

// The site counts characters. A string counts two units for some of them.
export const toCharacters = (text, offset) => [...text.slice(0, offset)].length;
export const toUnits = (text, at) => (/[\ud800-\udfff]/.test(text) ? [...text].slice(0, at).join("").length : at);

// The one stretch of `before` that differs, and by how much the text grew.
export function difference(before, after) {
  const shorter = Math.min(before.length, after.length);
  let [start, tail] = [0, 0];
  while (start < shorter && before[start] === after[start]) start++;
  while (tail < shorter - start && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { start, end: before.length - tail, growth: after.length - before.length };
}

// Where a caret belongs once words have changed around it: after the same word, if that is left.
export function moved(offset, before, after) {
  const { start, end, growth } = difference(before, after);
  if (offset <= start) return offset;
  if (offset >= end) return offset + growth;
  const lead = before.slice(0, offset).match(/\S*\s*\S*$/)[0];
  const found = after.indexOf(lead, Math.max(offset - lead.length - Math.abs(growth) - 10, 0));
  return found < 0 ? Math.min(offset, after.length) : found + lead.length;
}

function pointAt(box, offset) {
  for (const node of box.childNodes) {
    if (node.nodeType !== Node.TEXT_NODE) continue;
    if (offset <= node.length) return [node, offset];
    offset -= node.length;
  }
  return [box, box.childNodes.length];
}

export function rangeIn(box, start, end) {
  const range = new Range();
  range.setStart(...pointAt(box, start));
  range.setEnd(...pointAt(box, end));
  return range;
}

// Null if the selection does not start in this box.
export function selectionIn(box) {
  const selected = getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
  if (!selected || !box.contains(selected.startContainer)) return null;
  const before = new Range();
  before.setStart(box, 0);
  before.setEnd(selected.startContainer, selected.startOffset);
  const start = before.toString().length;
  return { start, end: Math.min(start + selected.toString().length, box.textContent.length) };
}

export function select(box, start, end = start) {
  box.focus({ preventScroll: true });
  getSelection().setBaseAndExtent(...pointAt(box, start), ...pointAt(box, end));
}
