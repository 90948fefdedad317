import { button, choose, composer, expect, idle, log, open, ready, replies, run, said, send, sidebar, test } from "../support";

test("a tab stays on its profile whatever another tab switches to", async ({ page, context, stoa }) => {
  const other = await context.newPage();
  await open(page, `${stoa.url}/p/a`);
  await open(other, `${stoa.url}/p/a`);

  await button(other, "Profile: a").click();
  await other.getByRole("link", { name: "b scripted" }).click();
  await expect(composer(other)).toHaveAttribute("placeholder", "Message b");
  await page.reload();
  await ready(page);
  await send(page, "for a");

  await expect(replies(page)).toHaveText(["You said: for a"]);
  expect(await Promise.all(["default", "a", "b"].map(async (name) => (await stoa.listed(name)).length))).toEqual([0, 1, 0]);
});

test("a link to another profile's conversation opens under that profile, with its own draft", async ({ page, stoa }) => {
  stoa.store("a", { same: ["said in a", "hi"] });
  stoa.store("b", { same: ["said in b", "hi"] });
  await open(page, `${stoa.url}/p/a/c/same`);
  await composer(page).fill("a draft for a");

  await button(page, "Profile: a").click();
  await page.getByRole("switch", { name: "List all profiles' chats" }).click();
  await page.keyboard.press("Escape");
  await sidebar(page).getByRole("link", { name: "said in b" }).click();

  await expect(said(page)).toHaveText(["said in b"]);
  await expect(button(page, "Profile: b")).toBeVisible();
  await expect(composer(page)).toHaveValue("");
  await page.goBack();
  await expect(composer(page)).toHaveValue("a draft for a");
});

test("rename, edit, undo, branch and delete work from the page", async ({ page, stoa }) => {
  stoa.store("a", { chat: ["one", "1", "two", "2", "three", "3"] });
  await open(page, `${stoa.url}/p/a/c/chat`);
  const dialog = page.getByRole("dialog");

  await choose(page, "Rename");
  await dialog.getByLabel("Title").fill("Counting");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Counting");

  await choose(page, "Undo the last turn");
  await button(dialog, "Undo").click();
  await expect(composer(page)).toHaveValue("three");

  await button(log(page), "Edit").last().click();
  await page.getByLabel("What you said").fill("deux");
  await button(page, "Save and run").click();
  await expect(replies(page)).toHaveText(["1", "You said: deux"]);
  await idle(page);

  await button(log(page), "Branch from here").nth(1).click();
  await expect(page.getByText("Branched from Counting")).toBeVisible();
  await expect(said(page)).toHaveText(["one"]);

  await choose(page, "Delete");
  await button(dialog, "Delete").click();
  await expect(page).toHaveURL(`${stoa.url}/p/a`);
  await expect(sidebar(page).getByRole("link")).toHaveText([/Counting/]);
});

test("a conversation compressed twice into children has one row, one address and folded dividers", async ({ page, stoa }) => {
  stoa.configure("a", { compression: { in_place: false, protect_last_n: 2 } });
  // Hermes keeps no summary that is longer than what it sums up.
  const filler = " and so on".repeat(500);
  const history = Array.from({ length: 20 }, (_, index) => `message ${index}${index % 2 ? filler : ""}`);
  stoa.store("a", { first: history });
  await open(page, `${stoa.url}/p/a/c/first`);
  const dividers = log(page).locator("details:not([open])", { hasText: "Earlier turns were compressed" });

  for (const round of [1, 2]) {
    for (let turn = 0; turn < 4 * (round - 1); turn++) {
      await send(page, `more ${turn} [[stream 1500 0]]`);
      await expect(said(page).last()).toContainText(`more ${turn}`);
      await expect(replies(page)).toHaveCount(11 + turn);
      await idle(page);
    }
    await choose(page, "Compress now");
    await button(page.getByRole("dialog"), "Compress").click();
    await expect(dividers).toHaveCount(round);
    await idle(page);
  }
  const { sessions } = await stoa.call<{ sessions: string[] }>("status", { profile: "a", id: "first" });
  await open(page, `${stoa.url}/p/a/c/${sessions[2]}`);

  await expect(page).toHaveURL(`${stoa.url}/p/a/c/first`);
  await expect(said(page)).toHaveText([...history.filter((_, index) => index % 2 === 0), /^more 0/, /^more 1/, /^more 2/, /^more 3/]);
  await expect(sidebar(page).getByRole("link")).toHaveCount(1);
});

test("after an overflow the tab moves to a clean conversation, and gets its message back", async ({ page, stoa }) => {
  stoa.store("a", { old: ["long ago", "hi"] });
  await open(page, `${stoa.url}/p/a/c/old`);

  await send(page, "too much [[overflow]]");

  await expect(log(page)).toContainText("so this one starts clean");
  await expect(composer(page)).toHaveValue("too much [[overflow]]");
  await send(page, "fresh");
  await expect(replies(page)).toHaveText(["You said: fresh"]);
  await page.getByRole("link", { name: "Read the old conversation" }).click();
  await expect(said(page).first()).toHaveText("long ago");
});

test("the panel shows status, context and tasks, and a directory can be chosen", async ({ page, stoa }) => {
  stoa.store("a", { chat: ["hello", "hi"] });
  await open(page, `${stoa.url}/p/a/c/chat`);
  const panel = page.getByRole("complementary", { name: "Details" });

  await button(page, "Status, context and tasks").click();
  await expect(panel.getByRole("img", { name: /of 128k tokens/ })).toBeVisible();
  await button(page, "Working directory").click();
  await page.getByLabel("Path").fill("/usr");
  await button(page, "Use it").click();
  await expect(panel.getByText("/usr", { exact: true })).toBeVisible();
  await button(panel, "Start a background task").click();
  await page.getByLabel("What to do").fill(`wait ${run("sleep 100")}`);
  await button(page, "Start").click();
  await button(panel, "End this task").click();

  await expect(log(page)).toContainText("Background task interrupted");
  await button(sidebar(page), "1 task").click();
  await sidebar(page).getByRole("link", { name: /^wait/ }).click();
  await expect(page.getByText("A task of hello")).toBeVisible();
});

test("Answer again is offered after a command, a compression and a stop", async ({ page, stoa }) => {
  stoa.configure("a", { compression: { protect_last_n: 4 } });
  const filler = " and so on".repeat(500);
  stoa.store("a", { chat: Array.from({ length: 20 }, (_, index) => `message ${index}${index % 2 ? filler : ""}`) });
  await open(page, `${stoa.url}/p/a/c/chat`);
  const again = button(log(page), "Answer again");

  await choose(page, "Compress now");
  await button(page.getByRole("dialog"), "Compress").click();
  await expect(log(page)).toContainText("Earlier turns were compressed");
  await idle(page);
  await send(page, "/status");
  await expect(log(page)).toContainText("Conversation: chat");
  await again.click();
  await expect(replies(page).last()).toHaveText("You said: message 18");

  await send(page, `wait ${run("sleep 600")}`);
  await expect(log(page).getByRole("img", { name: "Running" })).toBeVisible();
  await button(page, "Stop").click();
  await expect(log(page).locator("[data-role=tool] .aside")).toHaveText("Stopped");
  await again.click();
  await expect(log(page).getByRole("img", { name: "Running" })).toBeVisible();
  await expect(said(page).filter({ hasText: "wait" })).toHaveCount(1);
});
