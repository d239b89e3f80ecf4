// A canvas can visit nothing. Where it links to, the owner is shown the address, and may open it.
const GREETING_WAIT_MS = 300;
const SHORTEST_LIFE_MS = 2000;
const bar = document.getElementById("canvas-link");
const frame = () => document.querySelector("#canvas iframe");
const records = new WeakMap();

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

function recordOf(element) {
  if (!records.has(element)) records.set(element, { loads: 0, greetings: 0, since: performance.now() });
  return records.get(element);
}

// A later load with no greeting is the browser's error page: the canvas tried to leave or reload.
function restartIfGone({ target }) {
  if (target !== frame()) return;
  const record = recordOf(target);
  if (++record.loads === 1) return;
  // One that leaves as soon as it loads would be restarted for ever.
  if (performance.now() - record.since < SHORTEST_LIFE_MS && !navigator.userActivation?.isActive) return;
  setTimeout(() => {
    if (record.greetings >= record.loads || !target.isConnected) return;
    target.replaceWith(target.cloneNode());
    tell(bar.dataset.textLeft);
  }, GREETING_WAIT_MS);
}

// The editor shows the whole of the other change, so the message need not repeat its start.
function showClash({ target, detail }) {
  const over = target.id === "canvas-editor" && !detail.ok && target.querySelector("#canvas-meanwhile button");
  if (!over) return;
  const message = document.querySelector("#toast p");
  message.textContent = message.textContent.split("\n")[0].replace(/:$/, ".");
  over.scrollIntoView({ block: "nearest" });
}

document.addEventListener("settled", showClash, true);
addEventListener("message", ({ source, data }) => {
  if (source !== frame()?.contentWindow) return;
  if (data?.greeting) recordOf(frame()).greetings++;
  if (document.activeElement === frame() && typeof data?.link === "string") offer(data.link);
});
document.addEventListener("load", restartIfGone, true);
bar.addEventListener("click", ({ target }) => target.closest("a, button") && (bar.hidden = true));
