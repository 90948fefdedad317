import fs from "node:fs";

import { button, expect, idle, log, open, ready, replies, said, send, sidebar, test } from "../support";

const numbered = (count: number) => Array.from({ length: count }, (_, index) => `message ${index} of many`);

test("the sidebar pages as it is scrolled, and shows what the terminal writes", async ({ page, stoa }) => {
  stoa.store("a", Object.fromEntries(numbered(120).map((text, index) => [`s${index}`, [text]])));
  await open(page, `${stoa.url}/p/a`);
  const rows = sidebar(page).getByRole("link");

  for (const count of [50, 100]) {
    await expect(rows).toHaveCount(count);
    await rows.last().scrollIntoViewIfNeeded();
  }
  await expect(rows).toHaveCount(120);

  stoa.store("a", { fresh: ["just now"] });

  await expect(rows.first()).toHaveAccessibleName("just now Unread Terminal");
  await expect(rows).toHaveCount(120);
});

test("conversations are pinned, tagged and archived, singly and in bulk, with undo", async ({ page, stoa }) => {
  stoa.store("a", { one: ["one"], two: ["two"], three: ["three"] });
  await open(page, `${stoa.url}/p/a`);
  const titles = sidebar(page).locator("h2, .title");
  const selectTwo = async () => {
    await button(page, "Select several").click();
    for (const name of ["Select two", "Select three"]) await page.getByLabel(name).check();
  };

  await sidebar(page).getByRole("link", { name: "one" }).hover();
  await button(sidebar(page).locator(".row", { hasText: "one" }), "Pin").click();
  await expect(titles).toHaveText(["Pinned", "one", "Today", "three", "two"]);

  await selectTwo();
  await button(page.getByRole("group", { name: "Selection" }), "Archive").click();
  await expect(titles).toHaveText(["Pinned", "one"]);
  await expect(page.getByText("Archived 2 conversations.")).toBeVisible();
  await button(page, "Undo").click();
  await expect(titles).toHaveCount(5);

  await selectTwo();
  await button(page, "Tag").click();
  await page.getByRole("dialog").getByLabel("Tag").fill("urgent");
  await button(page, "Add").click();
  await button(page, "Chats").click();
  await button(page, "#urgent").click();
  await expect(titles).toHaveText(["Today", "three", "two"]);
});

test("a search is typed, filtered, and its hit opens at its message", async ({ page, stoa }) => {
  stoa.store("a", { long: numbered(400).with(100, 'the "C++" 50%+ needle') });
  stoa.store("b", { other: ["hello", "a needle in b"] });
  await open(page, `${stoa.url}/search`);
  const hits = page.getByRole("list", { name: "Results" }).getByRole("link");

  await page.getByRole("searchbox").fill("needle");
  await expect(hits).toHaveCount(2);
  await page.getByLabel("Said by").selectOption("You");
  await expect(hits.locator("mark")).toHaveText(["needle"]);
  await page.getByRole("searchbox").fill('"c++" 50%+');
  await expect(hits.locator("mark")).toHaveText(["C++", "50%+"]);
  await hits.click();

  await expect(log(page).locator(".target")).toContainText("needle");
  await expect(said(page).first()).not.toContainText("needle");
  await expect(log(page).locator(".target")).toBeInViewport();
  await button(page, "Go to the end").click();
  await expect(replies(page).last()).toHaveText("message 399 of many");
  await expect(replies(page).last()).toBeInViewport();
});

test("a long conversation opens at its end, loads earlier pages in place, and remembers the position", async ({ page, stoa }) => {
  stoa.store("a", { long: numbered(400) });
  await open(page, `${stoa.url}/p/a/c/long`);
  const message = (index: number) => log(page).getByText(`message ${index} of many`);
  await expect(message(399)).toBeInViewport();
  await expect(log(page).locator("article")).toHaveCount(50);

  await page.locator(".scroller").evaluate((view) => (view.scrollTop = 0));
  await expect(log(page).locator("article")).toHaveCount(100);
  await expect(message(350)).toBeInViewport();
  await message(330).scrollIntoViewIfNeeded();
  await expect.poll(() => page.evaluate(() => localStorage.getItem("stoa:position:a/long"))).toMatch(/^\[3[23]\d/);
  await page.reload();
  await ready(page);

  await expect(message(330)).toBeInViewport();
});

test("the view stays where the reader scrolled to while text streams, and when the reply ends", async ({ page, stoa }) => {
  stoa.store("a", { chat: numbered(30) });
  await open(page, `${stoa.url}/p/a/c/chat`);
  const view = page.locator(".scroller");
  await send(page, "[[stream 600 10]]");
  await expect(replies(page).last()).toContainText("w60 ");

  const top = await view.evaluate((view) => Math.round((view.scrollTop -= 40)));

  await idle(page);
  expect(await view.evaluate((view) => Math.round(view.scrollTop))).toBe(top);
});

test("a conversation is exported from one profile and imported into another", async ({ page, stoa }) => {
  stoa.store("a", { chat: ["to be moved", "hi"] });
  await open(page, `${stoa.url}/p/a/c/chat`);
  await button(page, "More actions").click();
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "Export as JSON" }).click()]);

  await open(page, `${stoa.url}/p/b`);
  const buffer = fs.readFileSync(await download.path());
  await page.locator(".switcher input[type=file]").setInputFiles({ name: download.suggestedFilename(), mimeType: "application/json", buffer });

  await expect(page.getByText("Imported 1 session into b")).toBeVisible();
  await expect(sidebar(page).getByRole("link")).toHaveText([/to be moved/]);
});

test("on a phone the sidebar is a sheet, and Send stays above the keyboard", async ({ page, stoa }) => {
  stoa.store("a", { chat: numbered(30) });
  await page.setViewportSize({ width: 390, height: 800 });
  await open(page, `${stoa.url}/p/a`);

  await expect(sidebar(page)).toBeHidden();
  await button(page, "Open the sidebar").click();
  await sidebar(page).getByRole("link").click();
  await expect(sidebar(page)).toBeHidden();
  await page.setViewportSize({ width: 390, height: 360 });

  await expect(button(page, "Send")).toBeInViewport({ ratio: 1 });
  await expect(replies(page).last()).toBeInViewport();
});
