import dgram from "node:dgram";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";

import type { Page } from "@playwright/test";

import { button, expect, goTo, idle, log, open, openPanel, replies, run, say, send, test, tool } from "../support";

const write = (path: string, content: string) => tool("write_file", { path, content });
const fence = (language: string, code: string) => `\`\`\`${language}\n${code}\n\`\`\`\n`;
const preview = (page: Page) => page.frameLocator("iframe");

/** A second of silence, as a WAV file. */
function silence(): Buffer {
  const header = Buffer.from("52494646641f000057415645666d74201000000001000100401f0000401f00000100080064617461401f0000", "hex");
  return Buffer.concat([header, Buffer.alloc(8000, 128)]);
}

test("a page runs with its own files, is listed, and refreshes while the agent works on it", async ({ page, stoa }) => {
  const html = '<link rel="stylesheet" href="../look.css"><h1>Wait</h1><script type="module" src="my app.js"></script>';
  const script = 'document.querySelector("h1").textContent = (await (await fetch("data.json")).json()).title';
  await open(page, `${stoa.url}/p/a`);
  await send(page, write("look.css", "h1 { color: rgb(1, 2, 3) }") + write("site/index.html", html) + write("site/my app.js", script) + write("site/data.json", '{"title": "One"}') + say("Done."));
  await expect(replies(page).last()).toHaveText("Done.");
  await idle(page);

  await openPanel(page, "Artefacts");
  const panel = page.getByRole("complementary", { name: "Artefacts" });
  await expect(panel.getByRole("listitem")).toHaveCount(4);
  await panel.getByRole("button", { name: /^index.html/ }).click();
  await expect(preview(page).getByRole("heading")).toHaveText("One");
  await expect(preview(page).getByRole("heading")).toHaveCSS("color", "rgb(1, 2, 3)");

  const entries = await page.evaluate(() => history.length);
  await send(page, run(`echo '{"title": "Two"}' > site/data.json`) + run("sleep 600"));
  await expect(preview(page).getByRole("heading")).toHaveText("Two");
  await expect(log(page)).toHaveAttribute("aria-busy", "true");
  await preview(page).getByRole("heading").evaluate((heading) => (heading.textContent = "Kept"));
  await button(page, "Stop").click();
  await idle(page);
  await expect(preview(page).getByRole("heading")).toHaveText("Kept");
  expect(await page.evaluate(() => history.length)).toBe(entries);

  await button(panel, "Source").click();
  await expect(panel.locator(".listing > pre")).toHaveText(["1", html]);
  await button(panel, "Back to the list").click();
  await expect(panel.getByRole("listitem")).toHaveCount(4);
});

test("a preview stays on the page that a link led to, and says why a link leads nowhere", async ({ page, stoa, tolerated }) => {
  tolerated.push(/status of 404/);
  fs.writeFileSync(stoa.workspace("a", "index.html"), '<a href="about.html">About</a>');
  fs.writeFileSync(stoa.workspace("a", "about.html"), "First");
  await open(page, `${stoa.url}/p/a/files?path=index.html`);
  await preview(page).getByRole("link").click();
  await expect(preview(page).getByText("First")).toBeVisible();

  await stoa.submit("a", run("echo '<a href=gone.html>Second</a>' > about.html"));

  await preview(page).getByText("Second").click();
  await expect(preview(page).getByText("There is no gone.html in the workspace.")).toBeVisible();
  await button(page, "Start over").click();
  await expect(preview(page).getByText("About")).toBeVisible();
});

test("a preview reaches neither Stoa nor anything else", async ({ page, stoa, wire, tolerated }) => {
  tolerated.push(/./);
  const heard: string[] = [];
  const tcp = net.createServer((socket) => heard.push("tcp") && socket.destroy()).listen(0, "127.0.0.1");
  const udp = dgram.createSocket("udp4", () => heard.push("udp")).bind(0, "127.0.0.1");
  await Promise.all([once(tcp, "listening"), once(udp, "listening")]);
  const outside = `http://127.0.0.1:${(tcp.address() as net.AddressInfo).port}`;
  stoa.store("a", { chat: ["Make a page", fence("html", "<h1>Mine</h1>")] });
  await open(page, `${wire.url}/p/a/c/chat`);
  await button(log(page), "Preview").click();
  await expect(preview(page).getByRole("heading")).toHaveText("Mine");

  // Each way out of a page is tried with an address that holds the word "escaped".
  const tryToLeave = async (body: HTMLElement, [targets, stun]: [string[], string]) => {
    const worked: string[] = [];
    const attempt = (name: string, act: () => unknown) => Promise.try(act).then(() => worked.push(name), () => {});
    await attempt("parent", () => parent.document.title);
    await attempt("cookie", () => document.cookie);
    await attempt("storage", () => localStorage.length);
    for (const url of targets) {
      await attempt("fetch", () => fetch(url, { mode: "no-cors", credentials: "include" }));
      await attempt("module", () => import(url));
      await attempt("socket", () => new Promise((onopen, onerror) => Object.assign(new WebSocket(url), { onopen, onerror })));
      await attempt("top", () => (top.location = url));
      if (window.open(url)) worked.push("window");
      navigator.sendBeacon(url);
      const links = ["stylesheet", "prefetch", "preconnect"].map((rel) => `<link rel="${rel}" href="${url}">`);
      const rest = `<img src="${url}"><iframe src="${url}"></iframe><video src="${url}"></video>`;
      body.insertAdjacentHTML("beforeend", links.join("") + rest);
    }
    await Promise.try(async () => {
      const peer = new RTCPeerConnection({ iceServers: [{ urls: stun }] });
      peer.createDataChannel("");
      await peer.setLocalDescription();
    }).catch(() => {});
    await new Promise((resolve) => setTimeout(resolve, 1000));
    return [self.origin, ...worked];
  };
  const targets = [`${wire.url}/health?escaped`, `${outside}/escaped`];
  const stun = `stun:127.0.0.1:${udp.address().port}`;
  expect(await preview(page).locator("body").evaluate(tryToLeave, [targets, stun])).toEqual(["null"]);
  const navigate = (_, action) => void setTimeout(() => (location.href = action));
  const submit = (body, action) => void setTimeout(() => body.appendChild(Object.assign(document.createElement("form"), { action, method: "post" })).submit());
  for (const [leave, url] of targets.flatMap((url) => [[navigate, url] as const, [submit, url] as const])) {
    const shown = await page.locator("iframe").getAttribute("src");
    await button(page, "Start over").click();
    await expect(page.locator("iframe")).not.toHaveAttribute("src", shown);
    await preview(page).getByRole("heading", { name: "Mine" }).evaluate(leave, url);
    await expect(preview(page).getByText("Mine")).toHaveCount(0);
  }

  expect(heard).toEqual([]);
  expect(wire.sent).not.toContain("escaped");
  // The listeners do hear a page that is not held.
  const free = await page.context().newPage();
  await free.locator("body").evaluate(tryToLeave, [[], stun]);
  await free.goto(targets[0]);
  await free.goto(outside).catch(() => {});
  expect([...new Set(heard)].sort()).toEqual(["tcp", "udp"]);
  expect(wire.sent).toContain("escaped");
  tcp.close();
  udp.close();
});

test("a table sorts, source has colours and numbers, and media and documents open in place", async ({ page, stoa }) => {
  const files = {
    "sales.csv": `\ufeffCity;Sales\r\n${Array.from({ length: 150 }, (_, n) => `c${n};${n},5\r\n`).join("")}`,
    "sum.py": "def total():\n    return 1\n",
    "tone.wav": silence(),
    "broken.mp4": "not a film",
    "plot.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="120" height="80"/>',
    "read.md": `![Plot](./plot.svg)\n\n[Go on](#whats-next)\n\n${"Words.\n\n".repeat(60)}## What's next?\n\n[The script](sum.py)`,
    "paper.pdf": await page.pdf(),
  };
  for (const [name, content] of Object.entries(files)) fs.writeFileSync(stoa.workspace("a", name), content);
  await open(page, `${stoa.url}/p/a`);
  await goTo(page, "Files");

  await button(page, "sales.csv").click();
  await button(page, "Sales").click();
  await expect(page.getByRole("columnheader", { name: "Sales" })).toHaveAttribute("aria-sort", "ascending");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("row").nth(1)).toHaveText("c149149,5");
  await button(page, "Next").click();
  await expect(page.getByText("Rows 101 to 150 of 150 · sorted as numbers with a decimal comma")).toBeVisible();

  await button(page, "tone.wav").click();
  await expect.poll(() => page.locator("audio").evaluate((audio: HTMLAudioElement) => audio.duration)).toBe(1);
  await button(page, "broken.mp4").click();
  await expect(page.getByRole("alert")).toContainText("cannot play it");
  const [paper] = await Promise.all([page.waitForResponse("**/paper.pdf"), button(page, "paper.pdf").click()]);
  expect([paper.status(), paper.headers()["content-type"]]).toEqual([200, "application/pdf"]);

  await button(page, "read.md").click();
  await page.getByAltText("Plot").click();
  const large = page.getByRole("dialog", { name: "Plot" });
  await expect(large.getByRole("status")).toHaveText("200%");
  await button(large, "Zoom in").click();
  await expect(large.getByRole("img")).toHaveCSS("width", "360px");
  await page.keyboard.press("Escape");
  await button(page, "Go on").click();
  await expect(button(page, "The script")).toBeInViewport();
  await button(page, "The script").click();
  await expect(page.locator(".listing > pre")).toHaveText(["1 2", files["sum.py"]]);
  await expect(page.locator(".listing .magenta").first()).toHaveText("def");
});

test("a diagram follows the theme, and one that cannot be drawn stays as its source", async ({ page, stoa }) => {
  const sources = ["sequenceDiagram\n  A->>+B: Hello\n  B-->>-A: Hi", "block-beta\n  columns 99999999999999\n  a space:99999999999 b"];
  stoa.store("a", { chat: ["Draw", sources.map((source) => fence("mermaid", source)).join("\n")] });
  await open(page, `${stoa.url}/p/a/c/chat`);

  const picture = log(page).getByRole("img", { name: "A diagram" });
  const light = await picture.getAttribute("src");
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(picture).not.toHaveAttribute("src", light);
  await picture.click();
  await expect(page.getByRole("dialog").getByRole("img")).toHaveAttribute("src", await picture.getAttribute("src"));
  await button(page, "Close").click();

  await expect(log(page).getByText("This diagram could not be drawn")).toHaveCount(1);
  await expect(log(page).getByText("columns 99999999999999")).toBeVisible();
});
