// One event stream for the whole browser, which allows only six connections to a server.
// A visible tab holds it and tells the others. Hidden tabs only poll for their title.
import { refresh, refreshCount, showDraft } from "./view.js";

const RETRY_MS = 1000;
const SILENCE_MS = 15_000;
const tabs = new BroadcastChannel("crew");
let visit = null;

function handle({ draft }) {
  if (document.hidden) return;
  if (draft) showDraft(draft);
  else refresh();
}

function announce(news) {
  handle(news);
  tabs.postMessage(news);
}

// Resolves when the stream breaks, goes silent (as after a laptop's sleep), or is not wanted.
function listen(signal) {
  return new Promise((resolve) => {
    const source = new EventSource("/api/events?conversation=*");
    let silence;
    const end = () => {
      source.close();
      clearTimeout(silence);
      signal.removeEventListener("abort", end);
      resolve();
    };
    const heard = (news) => {
      clearTimeout(silence);
      silence = setTimeout(end, SILENCE_MS);
      if (news) announce(news);
    };
    source.addEventListener("alive", () => heard());
    source.addEventListener("reload", () => heard({}));
    source.addEventListener("draft", (event) => heard({ draft: JSON.parse(event.data) }));
    source.addEventListener("error", end);
    signal.addEventListener("abort", end);
    heard();
  });
}

async function lead(signal) {
  while (!signal.aborted) {
    await listen(signal);
    if (signal.aborted) return;
    announce({}); // While there is no stream, this is also the poll.
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

function attend() {
  visit?.abort();
  if (document.hidden) return;
  visit = new AbortController();
  const { signal } = visit;
  // Locks exist only on HTTPS and loopback. Without them, each visible tab has its own stream.
  if (navigator.locks) navigator.locks.request("crew", { signal }, () => lead(signal)).catch(() => {});
  else lead(signal);
  refresh();
}

export function goLive() {
  tabs.addEventListener("message", (event) => handle(event.data));
  document.addEventListener("visibilitychange", attend);
  addEventListener("pagehide", () => visit?.abort());
  // Times on the page age, and a wait can become stuck, with no event to say so.
  setInterval(() => (document.hidden ? refreshCount().catch(() => {}) : refresh()), 10_000);
  attend();
}
