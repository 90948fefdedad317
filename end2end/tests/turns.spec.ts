import fs from "node:fs";

import { button, composer, expect, idle, log, open, ready, replies, run, said, send, sidebar, test, tool, words } from "../support";

test("send, and reload at once: the message is there once, and the reply follows", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/p/a`);

  for (const [index, text] of ["first", "second"].entries()) {
    await send(page, text);
    await page.reload();
    await expect(replies(page).nth(index)).toHaveText(`You said: ${text}`);
    await ready(page);
  }

  await expect(said(page)).toHaveText(["first", "second"]);
  expect(await stoa.listed("a")).toHaveLength(1);
});

test("the last of eight tabs can send, and the first shows the same turn", async ({ context, stoa }) => {
  stoa.store("a", { chat: ["hello", "hi"] });
  const tabs = [];
  for (let count = 0; count < 8; count++) {
    tabs.push(await context.newPage());
    await open(tabs[count], `${stoa.url}/p/a/c/chat`);
  }

  await send(tabs[7], "[[stream 30 20]]");

  for (const tab of [tabs[7], tabs[0]]) await expect(replies(tab)).toHaveText(["hi", words(30)]);
});

test("text, tool and text keep their order when the user leaves and comes back", async ({ page, stoa }) => {
  stoa.store("a", { other: ["the other one", "hi"], chat: ["this one", "hi"] });
  await open(page, `${stoa.url}/p/a/c/chat`);
  await send(page, `[[say Before]]${run("echo between")}[[say After]][[sleep 100000]]`);
  await expect(replies(page).last()).toHaveText("After");

  await sidebar(page).getByRole("link", { name: "the other one" }).click();
  await expect(said(page)).toHaveText(["the other one"]);
  await sidebar(page).locator("a[href$='/c/chat']").click();

  await expect(log(page).locator("article")).toHaveText([/this one/, /hi/, /\[\[say/, /Before/, /echo between/, /After/]);
  await button(page, "Stop").click();
  await idle(page);
});

test("a connection that drops in mid-reply comes back to the whole answer, and sends what waited", async ({ page, stoa, wire, tolerated }) => {
  tolerated.push(/WebSocket connection|Failed to load resource/);
  await open(page, `${wire.url}/p/a`);
  await send(page, "[[stream 60 40]]");
  await expect(replies(page)).toContainText("w2");

  wire.cut();
  await send(page, "typed offline");
  await expect(page.getByText("Waiting for the connection")).toBeVisible();
  const [id] = await stoa.listed("a");
  await expect.poll(async () => (await stoa.call("read_conversation", { profile: "a", id })).running).toBe(false);
  wire.mend();

  await expect(replies(page)).toHaveText([words(60), "You said: typed offline"]);
  await idle(page);
  await expect(page.locator(".toast, .spinner:visible, [role=alert]")).toHaveCount(0);
});

test("an approval docks by the composer wherever the reader is, and another tab can answer it", async ({ page, context, stoa }) => {
  stoa.store("a", { chat: Array.from({ length: 40 }, (_, index) => `message ${index}`) });
  fs.writeFileSync(stoa.workspace("a", "doomed"), "");
  await open(page, `${stoa.url}/p/a/c/chat`);
  await said(page).first().scrollIntoViewIfNeeded();

  await stoa.submit("a", run("rm -rf doomed"), "chat");

  const card = page.getByRole("group", { name: "Run this command?" });
  await expect(card.getByText("rm -rf doomed")).toBeInViewport();
  await expect(card.getByRole("button")).toHaveText(["Allow once", "Allow in this conversation", "Always allow", "Deny"]);
  await expect(said(page).first()).toBeInViewport();
  await expect(page).toHaveTitle(/^\(1\) /);
  const inbox = await context.newPage();
  await open(inbox, `${stoa.url}/inbox`);
  await button(inbox, "Allow once").click();
  await expect(card).toHaveCount(0);
  await expect.poll(() => fs.existsSync(stoa.workspace("a", "doomed"))).toBe(false);
  await expect(inbox.getByText("Nothing is waiting")).toBeVisible();
});

test("an approval that times out leaves nothing to click", async ({ page, stoa }) => {
  stoa.configure("a", { approvals: { timeout: 2 } });
  await open(page, `${stoa.url}/p/a`);

  await send(page, run("rm -rf anything"));

  await expect(log(page)).toContainText("The approval expired, so this was not run: rm -rf anything");
  await expect(button(page, "Allow once")).toHaveCount(0);
});

test("during a turn a message can be queued, taken back and sent as an interruption", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/p/a`);
  await send(page, `${tool("clarify", { questions: [{ question: "Which?", choices: ["Red", "Blue"] }] })}[[stream 5000 50]]`);
  await button(page, "Blue").click();
  await expect(replies(page)).toContainText("w2");

  await send(page, "never mind");
  await button(page, "Take it back to edit").click();
  await expect(composer(page)).toHaveValue("never mind");
  await button(page, "Interrupt").click();

  await expect(replies(page).last()).toHaveText("You said: never mind");
});

test("a failed turn shows the provider's reason, and Retry works", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/p/a`);

  await send(page, "try [[fail-once 402 The credit has run out]]");
  await expect(log(page).locator(".failure")).toContainText("The credit has run out");
  await button(page, "Retry").click();

  await expect(log(page).locator("article")).toHaveText([/^try/, /You said: try/]);
});

test("files come by picker, paste and drop", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/p/a`);

  await page.locator(".composer input[type=file]").setInputFiles({ name: "picked.txt", mimeType: "text/plain", buffer: Buffer.from("text-of-picked") });
  await composer(page).evaluate((field) => {
    const holding = (name: string) => {
      const data = new DataTransfer();
      data.items.add(new File([`text-of-${name}`], `${name}.txt`));
      return data;
    };
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData: holding("pasted"), bubbles: true }));
    field.dispatchEvent(new DragEvent("drop", { dataTransfer: holding("dropped"), bubbles: true }));
  });
  await expect(page.getByRole("button", { name: /^Remove/ })).toHaveCount(3);
  await send(page, "read these");

  await expect(replies(page)).toContainText("You said");
  await expect(log(page).getByRole("link")).toHaveCount(3);
  expect(JSON.stringify(await stoa.turns()).match(/text-of-\w+/g)?.sort()).toEqual(["text-of-dropped", "text-of-pasted", "text-of-picked"]);
});

test("the model and the effort that were picked are used, also after a reload", async ({ page, stoa }) => {
  stoa.configure("a", { providers: { second: { base_url: stoa.modelUrl, api_key: "second-key", models: ["scripted-large"] } } });
  await open(page, `${stoa.url}/p/a`);

  await page.getByTitle("Model and reasoning effort").click();
  await page.getByRole("combobox", { name: "Reasoning effort" }).selectOption("high");
  await button(page.getByRole("group", { name: "second" }), "scripted-large").click();
  await send(page, "hello");
  await expect(replies(page)).toHaveText(["You said: hello"]);
  await page.reload();

  await expect(page.getByTitle("Model and reasoning effort")).toHaveText("scripted-large · high");
  expect(await stoa.turns()).toMatchObject([{ model: "scripted-large", reasoning_effort: "high" }]);
});

test("Enter that confirms an IME candidate sends nothing, in either order of events", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/p/a`);
  await composer(page).fill("日本語");

  await composer(page).dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await composer(page).dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await expect(composer(page)).toHaveValue("日本語");
  await composer(page).press("Enter");

  await expect(said(page)).toHaveText(["日本語"]);
});
