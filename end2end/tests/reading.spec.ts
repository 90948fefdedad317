import fs from "node:fs";

import { button, choose, composer, expect, idle, log, open, replies, run, say, send, test, words } from "../support";
import { RICH_REPLY } from "../support/rich-reply";

test.use({ permissions: ["clipboard-read", "clipboard-write"] });
const copied = (page) => () => page.evaluate(() => navigator.clipboard.readText());

test("a streamed reply keeps its prices and cells, shows maths, code and diagrams, and is the same after a reload", async ({ page, stoa }) => {
  const elsewhere = [];
  page.on("request", (request) => request.url().startsWith(stoa.url) || elsewhere.push(request.url()));
  await open(page, `${stoa.url}/p/a/c/${await stoa.submit("a", "hello")}`);
  await send(page, `[[pace 10]]${say(RICH_REPLY)}`);
  const reply = replies(page).nth(1);
  await expect(reply).toContainText("Before fees.");
  await idle(page);

  await expect(reply).toContainText("It costs $5 to $10 a month.");
  await expect(reply.locator("math")).toHaveText([/4\s*∈\s*A/, /r\s*=\s*0.05/, /^P/]);
  await expect(reply.getByRole("cell")).toHaveText(["Count", "ls | wc -l", "$1 is the folder"]);
  await expect(reply.locator("ins")).toHaveText("+rate = 0.05");
  await expect(reply.getByText("שלום")).toHaveCSS("direction", "rtl");
  await expect(reply.getByText("This diagram could not be drawn")).toHaveCount(1);
  const drawnWidth = () => reply.getByRole("img", { name: "A diagram" }).evaluate((image: HTMLImageElement) => image.naturalWidth);
  await expect.poll(drawnWidth).toBeGreaterThan(100);
  const streamed = await reply.innerHTML();
  await open(page, page.url());
  await expect.poll(drawnWidth).toBeGreaterThan(100);
  expect((await reply.innerHTML()).replace(/<!--.*?-->/g, "")).toBe(streamed.replace(/<!--.*?-->/g, ""));

  const code = reply.locator("figure").first();
  const colour = (text) => code.getByText(text, { exact: true }).first().evaluate((part) => getComputedStyle(part).color);
  expect(await colour("def")).not.toBe(await colour("payment"));
  const overflows = () => code.locator("pre").evaluate((pre) => pre.scrollWidth > pre.clientWidth);
  expect(await overflows()).toBe(true);
  await button(code, "Wrap").click();
  expect(await overflows()).toBe(false);
  await button(code, "Copy").click();
  await expect.poll(copied(page)).toMatch(/^def payment.*\n {4}return/);
  await reply.getByText("Source", { exact: true }).click();
  await expect(reply.getByText("Apply --> Review")).toBeVisible();
  await button(reply, "[1]").click();
  await expect(reply.locator(".footnote")).toBeFocused();
  expect(elsewhere).toEqual([]);
});

test("the agent's pictures and a terminal's colours are shown in place", async ({ page, stoa }) => {
  fs.writeFileSync(stoa.workspace("a", "plot_1.svg"), '<svg xmlns="http://www.w3.org/2000/svg" width="120" height="80"/>');
  const reply = `Here. MEDIA:${stoa.workspace("a", "plot_1.svg")}\n\n\`\`\`\n\x1b[31mfailed\x1b[0m once\n\`\`\``;
  await open(page, `${stoa.url}/p/a`);
  await send(page, `go ${run("echo ran")}${say(reply)}`);

  await expect.poll(() => log(page).getByAltText("plot_1.svg").evaluate((image: HTMLImageElement) => image.naturalWidth)).toBe(120);
  await expect(replies(page).locator("code .red")).toHaveText("failed");
});

test("a picture that is gone says so", async ({ page, stoa, tolerated }) => {
  tolerated.push(/status of 404/);
  stoa.store("a", { chat: ["Show it", `MEDIA:${stoa.workspace("a", "gone.png")}`] });
  await open(page, `${stoa.url}/p/a/c/chat`);

  await expect(log(page).getByRole("link", { name: /^gone.png is no longer there/ })).toBeVisible();
});

test("a selection outlasts the stream, in a finished block and in the open one, and can be quoted", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/p/a/c/${await stoa.submit("a", "hello")}`);
  await send(page, `${say("Finished.\n\n")}[[stream 120 40]]`);
  const reply = replies(page).nth(1);
  await expect(reply).toContainText("w3 ");

  await reply.evaluate((prose) => {
    const [first, second] = prose.querySelectorAll("p");
    getSelection().setBaseAndExtent(first.firstChild, 0, second.firstChild, 5);
  });

  await idle(page);
  await expect(reply).toContainText(words(120));
  await button(page, "Quote").click();
  await expect(composer(page)).toHaveValue(/^> Finished.\n(> \n)?> w1 w2\n\n$/);
});

test("the outline, find and a link reach any message, and the whole can be copied and printed", async ({ page, stoa }) => {
  stoa.store("a", { long: Array.from({ length: 300 }, (_, n) => (n === 21 ? "the needle" : `line ${n}.`)) });
  await open(page, `${stoa.url}/p/a/c/long`);
  const line = (text) => log(page).locator("article", { hasText: text });

  await button(page, "Outline and find").click();
  await button(page, "line 100.").click();
  await expect(line("line 100.")).toBeInViewport();
  await page.getByLabel("Find in this conversation").fill("NEEDLE");
  await button(page, "the needle").click();
  await expect(line("the needle")).toBeInViewport();

  await line("the needle").hover();
  await button(line("the needle"), "Copy a link to it").click();
  await expect.poll(copied(page)).toContain("?m=");
  await page.evaluate(() => localStorage.clear());
  await open(page, await copied(page)());
  await expect(line("the needle")).toBeInViewport();

  await choose(page, "Copy as Markdown");
  await expect.poll(copied(page)).toMatch(/line 0\.[^]*the needle[^]*line 299\./);
  await page.emulateMedia({ media: "print" });
  await expect(composer(page)).toBeHidden();
  expect(await page.evaluate(() => document.documentElement.scrollHeight)).toBeGreaterThan(2000);
});

test("a very long paragraph and block of code stream in whole, and copy as they were written", async ({ page, stoa }) => {
  const code = Array.from({ length: 400 }, (_, n) => `if a${n} < b && c:\n`).join("");
  await open(page, `${stoa.url}/p/a/c/${await stoa.submit("a", "hello")}`);

  await send(page, `[[pace 2]]${say(`${words(1500)}\n\n\`\`\`\n${code}\`\`\``)}`);

  const reply = replies(page).nth(1);
  await expect(reply).toContainText("a399");
  await idle(page);
  expect(await reply.locator("p").textContent()).toBe(words(1500));
  await expect(reply.locator("code .run")).not.toHaveCount(0);
  await button(reply, "Copy").click();
  await expect.poll(async () => (await copied(page)()).trimEnd()).toBe(code.trimEnd());
  const { height } = await reply.locator("code").boundingBox();
  await open(page, page.url());
  expect((await reply.locator("code").boundingBox()).height).toBeCloseTo(height, 0);
});
