import { setUpComposer } from "./composer.js";
import { copy } from "./copy.js";
import { submit } from "./forms.js";
import { goLive } from "./stream.js";
import { setUpSuggestions } from "./suggestions.js";
import { refresh, toast } from "./view.js";

// Follows a growing conversation, unless the owner has scrolled up to read.
function followEnd(scroller) {
  const sought = scroller.querySelector(".sought");
  sought?.scrollIntoView({ block: "center" });
  let following = !sought;
  let position = scroller.scrollTop;
  function toEnd() {
    if (!following) return;
    // It stops short at a waiting card, whose buttons must not be in view without its subject.
    const latest = [...scroller.querySelectorAll(".message:not(.unread)")].at(-1);
    const card = latest?.querySelector(".approval");
    const gap = card && card.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
    scroller.scrollTo(0, card ? scroller.scrollTop + gap - 8 : scroller.scrollHeight);
    position = scroller.scrollTop;
  }
  scroller.addEventListener("scroll", () => {
    const nearEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 60;
    following = nearEnd || (following && scroller.scrollTop >= position);
    position = scroller.scrollTop;
    scroller.toggleAttribute("data-reading", !following);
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

// A second click may land on whatever took the first one's place, and a tap beside the phone's
// menu is meant only to close it.
function dropStrayClicks() {
  const menu = document.getElementById("sidebar");
  let menuWasOpen = false;
  addEventListener("pointerdown", () => (menuWasOpen = menu.matches(":popover-open")), true);
  addEventListener(
    "click",
    (event) => {
      const repeated = event.detail > 1 && event.target.closest("form button");
      const besideMenu = event.detail > 0 && menuWasOpen && !menu.contains(event.target);
      if (!repeated && !besideMenu) return;
      event.preventDefault();
      event.stopPropagation();
      if (besideMenu && menu.matches(":popover-open")) menu.hidePopover();
    },
    true,
  );
}

function onClick(event) {
  if (event.target.closest(".copy")) copy(event.target.closest(".copy"));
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
document.querySelectorAll("#composer").forEach(setUpSuggestions);
document.querySelectorAll("#scroll").forEach(followEnd);
document.querySelectorAll(".editor").forEach(guardUnsaved);
dropStrayClicks();
goLive();
