import { button, composer, expect, log, open, replies, sidebar, test, words } from "../support";

const numbered = (count: number, length = 0) => Array.from({ length: count }, (_, index) => `message ${index} of many ${words(length)}`);
const isDrawn = (element: Element) => element.checkVisibility({ contentVisibilityAuto: true });

test("a clicked conversation fills the view from its end first, and the rest of its page moves nothing", async ({ page, stoa }) => {
  stoa.store("a", { long: numbered(400) });
  await open(page, `${stoa.url}/p/a`);
  const messages = log(page).locator("article");
  const resumeFrames = await page.evaluateHandle(() => {
    const request = window.requestAnimationFrame;
    const held: FrameRequestCallback[] = [];
    window.requestAnimationFrame = (callback) => held.push(callback);
    return () => {
      window.requestAnimationFrame = request;
      for (const callback of held) requestAnimationFrame(callback);
    };
  });

  await sidebar(page).getByRole("link").click();
  await expect(replies(page).last()).toHaveText("message 399 of many");
  await expect(replies(page).last()).toBeInViewport();
  expect(await messages.count()).toBeLessThan(20);
  expect(await page.locator(".scroller").evaluate((view) => view.scrollTop)).toBeGreaterThan(0);
  const place = await replies(page).last().boundingBox();
  await replies(page).last().selectText();
  await resumeFrames.evaluate((resume) => resume());

  await expect(messages).toHaveCount(50);
  await expect.poll(() => replies(page).last().boundingBox()).toEqual(place);
  expect(await page.evaluate(() => getSelection().toString())).toContain("message 399 of many");
});

test("messages far out of sight are skipped, and are still found, printed and reached at another width", async ({ page, stoa }) => {
  stoa.store("a", { long: numbered(200, 60) });
  await page.setViewportSize({ width: 1100, height: 700 });
  await open(page, `${stoa.url}/p/a/c/long`);
  const message = (index: number) => log(page).locator("article", { hasText: `message ${index} of many` });
  const view = page.locator(".scroller");
  for (const count of [100, 150, 200]) {
    await view.evaluate((view) => (view.scrollTop = 0));
    await expect(log(page).locator("article")).toHaveCount(count);
    await expect.poll(() => view.evaluate((view) => view.scrollTop)).toBeGreaterThan(0);
  }
  const height = await view.evaluate((view) => view.scrollHeight);

  await button(page, "Go to the end").click();
  await expect.poll(() => message(40).evaluate(isDrawn)).toBe(false);
  expect(await view.evaluate((view) => view.scrollHeight)).toBe(height);

  await button(page, "Outline and find").click();
  for (const index of [98, 50]) {
    await page.locator(".outline").getByRole("button", { name: `message ${index} of many` }).click();
    await expect.poll(() => message(index - 1).evaluate(isDrawn)).toBe(true);
    await expect.poll(async () => Math.round((await message(index).boundingBox()).y - (await view.boundingBox()).y)).toBe(80);
  }

  await expect.poll(() => message(160).evaluate(isDrawn)).toBe(false);
  expect(await page.evaluate("find('message 161 of many', true, false, true)")).toBe(true);
  await page.emulateMedia({ media: "print" });
  expect(await message(140).evaluate(isDrawn)).toBe(true);
});

test("the composer grows and shrinks with its text", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/p/a`);
  const height = async () => (await composer(page).boundingBox()).height;
  const empty = await height();

  await composer(page).fill("one\ntwo\nthree");
  await expect.poll(height).toBe(empty + 2 * 24);
  await composer(page).fill("one");
  await expect.poll(height).toBe(empty);
});

test("no message shifts when a loaded page begins to skip some", async ({ page, stoa }) => {
  stoa.store("a", { long: numbered(60) });
  await open(page, `${stoa.url}/p/a/c/long`);
  await expect.poll(() => page.locator(".messages:not(.measured)").count()).toBe(0);

  const shifted = await page.evaluate(async () => {
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    const observer = new PerformanceObserver(() => {});
    observer.observe({ type: "layout-shift", buffered: true });
    return observer.takeRecords().flatMap((shift) => shift["sources"].map((source) => source.node?.nodeName));
  });
  expect(shifted).not.toContain("ARTICLE");
});

test("the message that is being read stays in view when the window becomes a phone's", async ({ page, stoa }) => {
  stoa.store("a", { long: numbered(50, 60) });
  await open(page, `${stoa.url}/p/a/c/long`);
  const message = log(page).locator("article", { hasText: "message 30 of many" });
  await message.evaluate((message) => message.scrollIntoView());
  await expect(button(page, "Go to the end")).toBeVisible();

  await page.setViewportSize({ width: 390, height: 800 });
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

  await expect(message).toBeInViewport({ timeout: 5000 });
});
