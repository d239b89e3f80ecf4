// The copy buttons of replies and of code.
import { toast } from "./view.js";

const SHOWN_MS = 1500;
let hiding;

export async function copy(button) {
  const text = button.parentElement.dataset.source ?? button.closest(".copyable").querySelector("code").textContent;
  // Over plain HTTP from another machine, there is no navigator.clipboard.
  const written = navigator.clipboard?.writeText(text).then(() => true, () => false);
  if ((written && (await written)) || copyBySelection(text)) sayCopied();
  else toast(document.body.dataset.textNotCopied);
}

// Safari copies only what is selected. Read-only, the box brings up no keyboard on a phone.
function copyBySelection(text) {
  const focused = document.activeElement;
  const box = Object.assign(document.createElement("textarea"), { value: text, readOnly: true, className: "copy-source" });
  document.body.append(box);
  box.focus({ preventScroll: true });
  box.setSelectionRange(0, box.value.length);
  const isCopied = document.execCommand("copy");
  box.remove();
  focused?.focus({ preventScroll: true });
  return isCopied;
}

// Outside the live regions, where a refresh would wipe it.
function sayCopied() {
  const note = document.getElementById("copied");
  note.textContent = document.body.dataset.textCopied;
  clearTimeout(hiding);
  hiding = setTimeout(() => (note.textContent = ""), SHOWN_MS);
}
