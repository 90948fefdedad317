import { button, composer, expect, idle, log, open, ready, replies, said, send, test } from "../support";

test("what is typed before the WebAssembly arrives is kept, and the transcript can be read meanwhile", async ({ page, stoa }) => {
  stoa.store("a", { early: ["asked", "answered"] });
  let release;
  const held = new Promise((resolve) => (release = resolve));
  await page.route("**/*.wasm", (route) => held.then(() => route.continue()));
  await page.goto(`${stoa.url}/p/a/c/early`, { waitUntil: "commit" });

  await expect(replies(page)).toHaveText(["answered"]);
  await composer(page).pressSequentially("typed early");
  release();

  await ready(page);
  await composer(page).press("Enter");
  await expect(replies(page).last()).toHaveText("You said: typed early");
});

test("Ctrl+Enter can be chosen, Up recalls, a long paste is attached and a queued message is withdrawn", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/settings/account`);
  await page.getByLabel("Send with").selectOption("Ctrl+Enter");
  await open(page, `${stoa.url}/p/a`);

  await composer(page).pressSequentially("one\ntwo");
  await expect(composer(page)).toHaveValue("one\ntwo");
  await composer(page).press("Control+Enter");
  await expect(replies(page)).toHaveCount(1);
  await idle(page);
  await composer(page).press("ArrowUp");
  await expect(composer(page)).toHaveValue("one\ntwo");

  await send(page, "[[sleep 600000]]");
  await send(page, "never mind");
  await button(page, "Withdraw").click();
  await button(page, "Stop").click();
  await idle(page);
  await expect(said(page)).toHaveCount(2);

  await composer(page).evaluate((field) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "long ".repeat(2000));
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  });
  await expect(page.locator(".composer")).toContainText("pasted.txt");
  await expect(composer(page)).toHaveValue("");
});

test("the palette leads to conversations, profiles, pages and commands, and gives the focus back", async ({ page, stoa }) => {
  stoa.store("b", { far: ["about tomatoes", "water them"] });
  await open(page, `${stoa.url}/p/a`);
  const pick = async (typed, name) => {
    await page.keyboard.press("Control+k");
    await page.getByRole("combobox", { name: "Go to" }).fill(typed);
    await expect(page.getByRole("dialog").getByRole("option", { selected: true })).toContainText(name);
    await page.keyboard.press("Enter");
  };

  await page.keyboard.press("Control+k");
  await expect(page.getByRole("combobox", { name: "Go to" })).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(composer(page)).toBeFocused();
  await pick("water", "about tomatoes");
  await expect(log(page)).toContainText("water them");
  await expect(page).toHaveURL(/\/p\/b\/c\/far$/);
  await pick("/stat", "/status");
  await expect(composer(page)).toHaveValue("/status ");
  await pick("memory", "Memory");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Memory");
  await pick("default", "default");
  await expect(page).toHaveURL(/\/p\/default$/);
  await page.keyboard.press("Control+/");
  await expect(page.getByRole("dialog")).toContainText("Recall your last message");
});

test("the palette's last entry stays chosen when results arrive above it", async ({ page, stoa }) => {
  stoa.store("a", { far: ["about tomatoes", "water them"] });
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/api/search", (route) => held.then(() => route.continue()));
  await open(page, `${stoa.url}/p/a`);
  await page.keyboard.press("Control+k");
  await page.getByRole("combobox", { name: "Go to" }).fill("water");
  await page.keyboard.press("ArrowDown");
  release();
  const options = page.getByRole("dialog").getByRole("option");
  await expect(options.first()).toContainText("about tomatoes");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/\/search\?q=water$/);
});
