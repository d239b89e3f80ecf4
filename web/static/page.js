import { setUpComposer } from "./composer.js";
import { submit } from "./forms.js";
import { goLive } from "./stream.js";
import { refresh, toast } from "./view.js";

// Follows a growing conversation, unless the owner has scrolled up to read.
function followEnd(scroller) {
  let following = true;
  let position = 0;
  const toEnd = () => following && scroller.scrollTo(0, scroller.scrollHeight);
  scroller.addEventListener("scroll", () => {
    const nearEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 60;
    following = nearEnd || (following && scroller.scrollTop >= position);
    position = scroller.scrollTop;
  });
  scroller.addEventListener("click", ({ target }) => target.closest("summary") && (following = false));
  const observer = new ResizeObserver(toEnd);
  observer.observe(scroller);
  observer.observe(scroller.firstElementChild);
  addEventListener("sent", () => ((following = true), toEnd()));
}

function guardUnsaved(editor) {
  let dirty = false;
  editor.addEventListener("input", () => (dirty = true));
  editor.addEventListener("sent", () => (dirty = false));
  editor.addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    editor.requestSubmit();
  });
  addEventListener("beforeunload", (event) => dirty && event.preventDefault());
}

function onClick(event) {
  if (event.target.closest("#toast button")) toast(null);
  const link = event.target.closest("a[data-in-place]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    history.replaceState(null, "", link.href);
    refresh();
  }
}

document.addEventListener("submit", submit);
document.addEventListener("click", onClick);
document.addEventListener("keydown", (event) => event.key === "Escape" && toast(null));
document.querySelectorAll("#composer").forEach(setUpComposer);
document.querySelectorAll("#scroll").forEach(followEnd);
document.querySelectorAll(".editor").forEach(guardUnsaved);
goLive();
