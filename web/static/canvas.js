// A canvas can visit nothing. Where it links to, the owner is shown the address, and may open it.
const GREETING_WAIT_MS = 500;
const bar = document.getElementById("canvas-link");
const frame = () => document.querySelector("#canvas iframe");
const isInUse = () => document.activeElement === frame();
let greetedAt = -Infinity;

function tell(words, address = "", canOpen = false) {
  const link = bar.querySelector("a");
  bar.querySelector("p").textContent = words;
  bar.querySelector("code").textContent = address;
  link.href = canOpen ? address : "";
  link.hidden = !canOpen;
  bar.hidden = false;
}

function offer(address) {
  const url = /^(https?:\/\/|mailto:)/i.test(address) && URL.canParse(address) && new URL(address);
  // It is shown as the browser reads it, so that no character can pose as another.
  if (url && url.origin !== location.origin) tell(bar.dataset.textOutside, url.href, true);
  else tell(bar.dataset.textNowhere, address.slice(0, 200));
}

// A load with no greeting is the browser's error page: a script, or an SVG's link, tried to leave.
function bringBackIfGone({ target }) {
  if (target !== frame()) return;
  const [wasInUse, loadedAt] = [isInUse(), performance.now()];
  setTimeout(() => {
    const hasGreeted = greetedAt > loadedAt - GREETING_WAIT_MS;
    if (!wasInUse || hasGreeted || !target.isConnected) return;
    target.replaceWith(target.cloneNode());
    tell(bar.dataset.textLeft);
  }, GREETING_WAIT_MS);
}

addEventListener("message", ({ source, data }) => {
  if (source !== frame()?.contentWindow) return;
  if (data?.greeting) greetedAt = performance.now();
  if (isInUse() && typeof data?.link === "string") offer(data.link);
});
document.addEventListener("load", bringBackIfGone, true);
bar.addEventListener("click", ({ target }) => target.closest("a, button") && (bar.hidden = true));
