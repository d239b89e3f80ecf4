// Runs inside an HTML canvas, before its own scripts.
(() => {
  // No policy covers WebRTC. This stops its plain use, but not one from a frame inside the canvas.
  window.RTCPeerConnection = window.webkitRTCPeerConnection = null;

  parent.postMessage({ greeting: true }, "*");

  // The frame may go nowhere, so the page around it offers the address to the owner.
  const offer = (address) => parent.postMessage({ link: String(address) }, "*");
  window.open = (address) => (offer(address), null);
  addEventListener("click", (event) => {
    const link = event.composedPath().find((node) => node.matches?.("a[href], area[href]"));
    const address = link?.getAttribute("href").trim();
    if (!link || event.defaultPrevented || /^(#|javascript:)/i.test(address)) return;
    event.preventDefault();
    if (address) offer(address);
  });
})();
