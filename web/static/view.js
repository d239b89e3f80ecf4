// Keeps the page's live regions equal to what the server would render now.
import { morphChildren } from "./morph.js";

const PAUSE_MS = 200;
const SETTLE_MS = 600;
const parse = (html) => new DOMParser().parseFromString(html, "text/html");
let lastShown = 0;
let lastAsked = 0;
let refreshing = false;
let askedAgain = false;
const drafts = new Map();

// Numbers each request, so that a slow answer cannot undo a newer one.
export const ticket = () => ++lastAsked;

// While the owner reads further up, the oldest message stays, though newer ones come.
export function kept() {
  const first = document.querySelector("#scroll[data-reading] #first-shown");
  return first ? { "X-Crew-First-Shown": first.dataset.message } : {};
}

export function show(html, number) {
  if (number < lastShown) return;
  lastShown = number;
  const fresh = parse(html);
  document.title = fresh.title;
  const before = new Map(decisiveButtons().map((button) => [button, place(button)]));
  for (const region of document.querySelectorAll("[data-live]")) {
    const replacement = fresh.getElementById(region.id);
    if (replacement) morphChildren(region, replacement);
  }
  for (const id of drafts.keys()) drawDraft(id) || drafts.delete(id);
  for (const button of decisiveButtons()) {
    if (before.get(button) !== place(button)) settle(button);
  }
  markSeen();
}

// A failure needs no telling: the mark stays, and the next refresh tries again.
function markSeen() {
  const form = document.getElementById("seen");
  if (!form || document.hidden) return;
  fetch(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)) }).catch(() => {});
}

const decisiveButtons = () => [...document.querySelectorAll(".approval button, .actions button")];
const place = (element) => Math.round(element.getBoundingClientRect().top);

// A button that has just slid under the pointer takes no click that was meant for another.
function settle(button) {
  button.animate({ pointerEvents: ["none", "none"], opacity: [0.4, 1] }, SETTLE_MS);
}

export function showDraft({ step, attempt, html }) {
  const id = `draft-${step}-${attempt}`;
  drafts.set(id, html);
  drawDraft(id);
}

function drawDraft(id) {
  const draft = document.getElementById(id);
  if (draft) morphChildren(draft, parse(drafts.get(id)).body);
  return draft;
}

export async function refresh() {
  askedAgain = refreshing;
  if (refreshing) return;
  refreshing = true;
  try {
    const number = ticket();
    const response = await fetch(location.href, { headers: kept(), signal: AbortSignal.timeout(15_000) });
    if (new URL(response.url).pathname === "/login") location.assign(response.url);
    else if (response.ok && !response.redirected) show(await response.text(), number);
    setReachable(response.status < 502);
  } catch {
    setReachable(false);
  }
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  refreshing = false;
  if (askedAgain) refresh();
}

export async function refreshCount() {
  const { prefix } = await (await fetch("/approvals/count")).json();
  document.title = prefix + document.title.replace(/^(\(\d+\) )?(• )?/, "");
}

function setReachable(reachable) {
  const banner = document.getElementById("offline");
  const toldOffline = document.querySelector("#toast p").textContent === document.body.dataset.textOffline;
  if (reachable && !banner.hidden && toldOffline) toast(null);
  banner.hidden = reachable;
}

export function toast(message) {
  const box = document.getElementById("toast");
  box.querySelector("p").textContent = message ?? "";
  box.hidden = !message;
}
