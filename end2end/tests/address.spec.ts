// The address names what is shown, however one got there.

import type { Page } from "@playwright/test";

import { button, composer, expect, goTo, open, ready, said, sidebar, test } from "../support";

const heading = (page: Page) => page.getByRole("heading", { level: 1 });
const link = (page: Page, name: string) => page.getByRole("complementary").getByRole("link", { name }).first();

async function reload(page: Page): Promise<void> {
  await page.reload();
  await ready(page);
}

test("the address follows each click, and a reload and Back agree with it", async ({ page, stoa }) => {
  stoa.store("a", { chat: ["said in a", "hi"] });
  await open(page, `${stoa.url}/p/a`);

  await link(page, "said in a").click();
  await expect(page).toHaveURL(`${stoa.url}/p/a/c/chat`);
  await link(page, "New chat").click();
  await expect(heading(page)).toHaveText("New chat");
  await composer(page).fill("half a thought");
  await reload(page);
  await expect(composer(page)).toHaveValue("half a thought");

  await page.goBack();
  await expect(said(page)).toHaveText(["said in a"]);
  await button(page, "Profile: a").click();
  await page.locator(".switcher").getByRole("link", { name: "default" }).click();
  await reload(page);
  await expect(page).toHaveURL(`${stoa.url}/p/default`);
});

test("after Back and Forward, a link to the page before still changes the address", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/p/a`);
  for (const name of ["Memory", "Files"]) {
    await goTo(page, name);
    await expect(heading(page)).toHaveText(name);
  }
  await page.goBack();
  await expect(heading(page)).toHaveText("Memory");
  await page.goForward();
  await expect(heading(page)).toHaveText("Files");

  await goTo(page, "Memory");

  await expect(page).toHaveURL(`${stoa.url}/p/a/memory`);
  await page.goBack();
  await expect(heading(page)).toHaveText("Files");
});

test("the search box, its filters, the address and the results agree", async ({ page, stoa }) => {
  stoa.store("a", { chat: ["an otter", "a heron in My%20Report"] });
  await open(page, `${stoa.url}/search?q=otter&role=user&since=86400`);
  const box = page.getByRole("searchbox");
  const marks = page.getByRole("list", { name: "Results" }).locator("mark");
  await expect(marks).toHaveText(["otter"]);

  await link(page, "Search").click();
  await expect(page).toHaveURL(`${stoa.url}/search`);
  for (const field of [box, page.getByLabel("Said by"), page.getByLabel("From")]) await expect(field).toHaveValue("");
  await expect(marks).toHaveCount(0);

  await page.keyboard.press("Control+k");
  await page.getByRole("combobox", { name: "Go to" }).fill("my%20report");
  await expect(page.getByRole("option", { name: "an otter" })).toBeVisible();
  await page.getByRole("option", { name: "Search for" }).click();
  await expect(box).toHaveValue("my%20report");
  await expect(marks).toHaveText(["My%20Report"]);
  await reload(page);
  await expect(box).toHaveValue("my%20report");

  await page.goBack();
  await expect(box).toHaveValue("");
  await page.goBack();
  await expect(box).toHaveValue("otter");
  await expect(page.getByLabel("Said by")).toHaveValue("user");
  await expect(marks).toHaveText(["otter"]);
});

test("what the sidebar lists outlasts a reload", async ({ page, stoa }) => {
  stoa.store("b", { chat: ["said in b"] });
  await open(page, `${stoa.url}/p/a`);

  await button(page, "Profile: a").click();
  await page.getByRole("switch", { name: "List all profiles' chats" }).click();
  await expect(sidebar(page).getByRole("link")).toHaveText([/said in b/]);
  await reload(page);
  await expect(sidebar(page).getByRole("link")).toHaveText([/said in b/]);

  await button(page, "Chats").click();
  await button(page, "Archived").click();
  await expect(sidebar(page)).toContainText("Nothing is archived");
  await reload(page);
  await expect(sidebar(page)).toContainText("Nothing is archived");
});

test("a conversation's link keeps its underscores, and one with %5F still works", async ({ page, stoa }) => {
  stoa.store("a", { "2026_01-a": ["said in a", "hi"] });

  await open(page, `${stoa.url}/p/a/c/2026%5F01%2Da`);

  await expect(said(page)).toHaveText(["said in a"]);
  await expect(link(page, "said in a")).toHaveAttribute("href", "/p/a/c/2026_01-a");
  await expect(link(page, "said in a")).toHaveAttribute("aria-current", "page");
});
