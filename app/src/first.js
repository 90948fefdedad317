// Runs before the first paint, so that a chosen theme never flashes.
{
  const root = document.documentElement;
  try {
    for (const name of ["theme", "size", "motion", "send"]) root.dataset[name] = localStorage.getItem(`stoa-${name}`) ?? "";
  } catch {
    // A private window may have no storage.
  }
  // Safari lays its keyboard over the page, and does not resize it.
  const fit = () => {
    const { height, offsetTop, scale } = visualViewport;
    root.style.setProperty("--covered", scale === 1 ? `${offsetTop}px 0 ${Math.max(0, root.clientHeight - height - offsetTop)}px` : "0");
  };
  for (const type of ["resize", "scroll"]) visualViewport.addEventListener(type, fit);
  // Before the WebAssembly has arrived, submitting a form would reload the page and lose what was typed.
  addEventListener("submit", (event) => event.target.method === "get" && event.preventDefault());
  // A picture of the agent's may fail to load before the WebAssembly has arrived.
  const markMissing = ({ target }) => {
    if (!target.matches?.("a.media > img")) return;
    target.parentElement.classList.add("missing");
    target.parentElement.dataset.missing = root.dataset.missing;
    target.replaceWith(target.alt);
  };
  addEventListener("error", markMissing, true);
  const manifest = document.querySelector("link[rel=manifest]").href;
  // A preview must not send its frame to Stoa's other addresses. Only the browser knows the host for
  // certain, and a policy cannot name one such as an IPv6 address.
  if (/^[a-z0-9.-]+$/.test(location.hostname)) {
    const content = `frame-src ${new URL("preview/", manifest)}`;
    document.head.append(Object.assign(document.createElement("meta"), { httpEquiv: "Content-Security-Policy", content }));
  }
  const worker = new URL("service-worker.js", manifest);
  addEventListener("load", () => navigator.serviceWorker?.register(worker).catch(() => {}));
}
