// Makes an element's children match a fresh copy in place, so that focus, selection, typed text
// and open cards survive. An element with an id only ever becomes the element with that same id.

export function morphChildren(present, fresh) {
  const wanted = [...fresh.childNodes];
  const wantedIds = new Set(wanted.map(idOf));
  for (const node of [...present.children]) {
    if (idOf(node) && !wantedIds.has(idOf(node))) node.remove();
  }
  let cursor = present.firstChild;
  for (const node of wanted) {
    const match = findMatch(cursor, node);
    if (!match) {
      present.insertBefore(document.importNode(node, true), cursor);
      continue;
    }
    if (match === cursor) cursor = cursor.nextSibling;
    else if (match.contains(document.activeElement)) cursor = skipTo(cursor, match);
    else present.insertBefore(match, cursor);
    morph(match, node);
  }
  skipTo(cursor, null);
}

const idOf = (node) => node.getAttribute?.("id") ?? null;

function findMatch(from, wanted) {
  for (let node = from; node; node = node.nextSibling) {
    if (node.nodeName === wanted.nodeName && idOf(node) === idOf(wanted)) return node;
    if (wanted.nodeType !== Node.ELEMENT_NODE) break;
  }
  return null;
}

// Moving a node drops its focus, so what stands before a focused one is removed and made anew.
function skipTo(from, target) {
  while (from && from !== target) {
    const next = from.nextSibling;
    from.remove();
    from = next;
  }
  return target?.nextSibling ?? null;
}

function morph(present, fresh) {
  if (present.nodeType !== Node.ELEMENT_NODE) {
    if (present.nodeValue !== fresh.nodeValue) present.nodeValue = fresh.nodeValue;
    return;
  }
  // A script shows and hides some elements, and the server knows nothing of that.
  if (present.isEqualNode(fresh) || present.hasAttribute("data-scripted")) return;
  for (const name of present.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "open") present.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (present.getAttribute(name) !== value) present.setAttribute(name, value);
  }
  morphChildren(present, fresh);
}
