// Runs in the page before Stoa's own scripts, and notes what page.py and interaction.py report.

const observed = { shift: 0, tasks: [], tokens: [] };
const observe = (type, note) => new PerformanceObserver((list) => list.getEntries().forEach(note)).observe({ type, buffered: true });
observe("layout-shift", (entry) => (observed.shift += entry.hadRecentInput ? 0 : entry.value));
observe("longtask", (entry) => observed.tasks.push(entry.duration));

// The first listener hears of a token before Stoa does. The last runs when its effects have, and adds the layout.
const Socket = window.WebSocket;
window.WebSocket = class extends Socket {
  constructor(...given) {
    super(...given);
    let at = 0;
    const settle = ({ data }) => {
      if (!data.includes('"delta"')) return;
      document.body.getBoundingClientRect();
      observed.tokens.push({ at, cost: performance.now() - at });
    };
    this.addEventListener("message", () => (at = performance.now()));
    this.addEventListener("open", () => this.addEventListener("message", settle));
  }
};

// Notes the time from the next press to the frame that has a paragraph with this text on screen.
// The browser times only an element that is marked before its first paint, and only once it is in view.
const watchFor = (text) => {
  let pressed = 0;
  addEventListener("pointerdown", (event) => (pressed = event.timeStamp), { capture: true, once: true });
  const changes = new MutationObserver(() => {
    const paragraph = [...document.querySelectorAll("[role=log] .prose > :last-child > p")].find((each) => each.textContent === text);
    if (!paragraph) return;
    paragraph.setAttribute("elementtiming", text);
    changes.disconnect();
  });
  changes.observe(document.querySelector("main"), { childList: true, subtree: true });
  observed.shown = new Promise((resolve, reject) => {
    observe("element", (entry) => entry.identifier === text && resolve(entry.renderTime - pressed));
    setTimeout(() => reject(new Error(`"${text}" was not shown`)), 30_000);
  });
};

Object.assign(window, {
  observed,
  watchFor,
  forget: () => Object.assign(observed, { tasks: [], tokens: [] }),
  bytesFetched: () => performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0),
});
