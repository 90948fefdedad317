import type { Page } from "@playwright/test";

import { button, choose, composer, expect, idle, log, open, replies, said, send, sidebar, test } from "../support";

const chips = (page: Page) => page.locator(".composer .chip");

async function attach(page: Page, name: string): Promise<void> {
  const file = { name, mimeType: "text/plain", buffer: Buffer.from("milk") };
  await page.locator(".composer input[type=file]").setInputFiles(file);
}

test("attachments come back after a command, an undo, a withdrawal and an overflow", async ({ page, stoa }) => {
  stoa.store("a", { chat: ["hello", "hi"] });
  await open(page, `${stoa.url}/p/a/c/chat`);
  await attach(page, "list.txt");
  await expect(chips(page)).toHaveText(["list.txt"]);

  await send(page, "/status");
  await expect(log(page)).toContainText("Conversation: chat");
  await expect(chips(page)).toHaveText(["list.txt"]);

  await send(page, "look @file:gone.txt");
  await expect(log(page)).toContainText("@file:gone.txt: file not found");
  await idle(page);
  await choose(page, "Undo the last turn");
  await button(page.getByRole("dialog"), "Undo").click();
  await expect(composer(page)).toHaveValue("look @file:gone.txt");
  await expect(chips(page)).toHaveText(["list.txt"]);

  await stoa.call("submit", { profile: "a", conversation: "chat", text: "[[sleep 600000]]", key: "k" });
  await send(page, "too much [[overflow]]");
  await expect(chips(page)).toHaveCount(0);
  await button(page, "Take it back to edit").click();
  await expect(chips(page)).toHaveText(["list.txt"]);
  await expect(button(page, "Interrupt")).toBeVisible();
  await expect(button(page, "Steer")).toHaveCount(0);
  await button(page, "Stop").click();
  await idle(page);

  await button(page, "Send").click();
  await expect(log(page)).toContainText("so this one starts clean");
  await expect(chips(page)).toHaveText(["list.txt"]);
  await button(page, "Remove list.txt").click();
  await button(page, "Put my last message back").click();
  await expect(chips(page)).toHaveText(["list.txt"]);
});

test("a message that is being edited shows its attachments", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/p/a`);
  await attach(page, "list.txt");
  await expect(chips(page)).toHaveText(["list.txt"]);
  await send(page, "[[say Seen.]]");
  await expect(replies(page)).toHaveText(["Seen."]);
  await idle(page);
  await said(page).hover();
  await button(log(page), "Edit").click();
  await expect(page.locator(".message-editor .chip")).toHaveText(["list.txt"]);
});

test("an upload ends in the draft that it began in, wherever the tab has gone", async ({ page, stoa }) => {
  stoa.store("a", { one: ["the first", "1"], two: ["the second", "2"] });
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/uploads?*", (route) => held.then(() => route.continue()));
  const visit = async (name: string) => {
    await sidebar(page).getByRole("link", { name }).click();
    await expect(said(page)).toHaveText([name]);
  };
  await open(page, `${stoa.url}/p/a/c/one`);

  await attach(page, "slow.txt");
  await visit("the second");
  await expect(chips(page)).toHaveCount(0);
  await visit("the first");
  await expect(chips(page)).toHaveText(["Uploading"]);
  await visit("the second");
  const uploaded = page.waitForResponse("**/uploads?*");
  release();
  await uploaded;

  await expect(chips(page)).toHaveCount(0);
  await visit("the first");
  await expect(chips(page)).toHaveText(["slow.txt"]);
});

test("a long paste that cannot be attached stays as text", async ({ page, stoa, tolerated }) => {
  tolerated.push(/Failed to load resource/);
  await page.route("**/uploads?*", (route) => route.abort());
  await open(page, `${stoa.url}/p/a`);

  await composer(page).evaluate((field) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "long ".repeat(2000));
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  });

  await expect(page.getByText("pasted.txt was not attached")).toBeVisible();
  await expect(composer(page)).toHaveValue("long ".repeat(2000));
});

test("a path with spaces is picked from the @ list in quotes", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/p/a`);
  await send(page, '[[tool write_file {"path": "budget 2026.txt", "content": "42"}]]');
  await expect(replies(page)).toHaveText(["Done."]);

  await composer(page).pressSequentially("see @file:budg");
  await page.getByRole("option", { name: /budget 2026/ }).click();

  await expect(composer(page)).toHaveValue("see @file:`budget 2026.txt` ");
});
