import fs from "node:fs";

import type { Locator, Page } from "@playwright/test";

import { button, expect, idle, log, open, openPanel, ready, run, send, test, tool } from "../support";

const panel = (page: Page): Locator => page.getByRole("complementary", { name: "Terminal" });
const screen = (page: Page): Locator => page.locator(".terminal-screen");

async function openTerminal(page: Page): Promise<void> {
  await openPanel(page, "Terminal");
  await expect(page.locator(".terminal")).toHaveAttribute("data-status", "connected");
}

async function enter(page: Page, command: string): Promise<void> {
  await page.keyboard.type(`${command}\n`);
}

/** What a program that reads the terminal's keys prints for them, in hexadecimal. */
async function readKeys(page: Page, bytes: number): Promise<void> {
  await enter(page, `printf '\\033[?1h'; stty raw -echo; echo keys$((1+1)); head -c ${bytes} | od -An -tx1 | tr -d ' '; stty sane`);
  await expect(screen(page)).toContainText("keys2");
}

test("a terminal takes keys, pastes and composed text, and outlasts a reload", async ({ page, context, stoa }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  stoa.store("a", { chat: ["asked", "answered"] });
  await open(page, `${stoa.url}/p/a/c/chat`);
  await openTerminal(page);

  await enter(page, "kept=yes; seq 100; printf '\\033[31mred-%s\\033[0m\\n' 1");
  await expect(screen(page).getByText("red-1")).toHaveCSS("color", "rgb(179, 54, 42)");
  await expect(page.locator(".terminal-view")).toContainText("1 2 3 4");

  await readKeys(page, 8);
  for (const key of ["ArrowUp", "Control+k", "Escape"]) await page.keyboard.press(key);
  const devtools = await context.newCDPSession(page);
  await devtools.send("Input.imeSetComposition", { text: "か", selectionStart: 1, selectionEnd: 1 });
  await devtools.send("Input.insertText", { text: "界" });
  await expect(screen(page)).toContainText("1b4f410b1be7958c");

  await enter(page, "clear; printf 'x%.0s' $(seq 150); echo");
  await screen(page).getByText("x".repeat(20)).first().dblclick();
  await page.keyboard.press("Control+c");
  await expect(page.getByRole("textbox", { name: "Terminal input" })).toBeFocused();
  await page.keyboard.type("printf ");
  await page.keyboard.press("Control+v");
  await enter(page, " | wc -c | sed s/^/copied-/");
  await expect(screen(page)).toContainText("copied-150");

  await enter(page, "printf '\\033[?1049hfull-%s' screen; read line; printf '\\033[?1049l'");
  await expect(screen(page)).toHaveText("full-screen");
  await page.reload();
  await ready(page);
  await expect(screen(page)).toHaveText("full-screen");
  await page.keyboard.press("Enter");
  await expect(screen(page)).toContainText("copied-150");

  await button(page, "Widen the panel").click();
  await expect(page.locator(".terminal-view")).toHaveAttribute("style", /--columns: 1\d\d/);
  await screen(page).click();
  await enter(page, "echo $kept-$(stty size)");
  await expect(screen(page)).toContainText(/yes-\d\d 1\d\d/);

  await button(panel(page), "End the shell").click();
  await button(page.getByRole("dialog"), "End the shell").click();
  await button(page, "New shell").click();
  await expect(page.locator(".terminal")).toHaveAttribute("data-status", "connected");
  await enter(page, 'echo "[$kept]"');
  await expect(screen(page)).toContainText("[]");
});

test("a running command shows its output, and a background process can be stopped", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/p/a`);
  const server = tool("terminal", { command: "echo serving-$((1+1)); sleep 600", background: true });
  await send(page, server + run("echo building-$((1+1)); until [ -e go ]; do sleep 0.05; done"));

  await expect(log(page).getByText("building-2")).toBeVisible();
  await expect(log(page).locator("summary").filter({ has: page.getByRole("img", { name: "Running" }) })).toContainText(/\d s$/);
  fs.writeFileSync(stoa.workspace("a", "go"), "");
  await idle(page);

  const line = page.getByText("1 process is running in the background");
  await expect(line).toBeVisible();
  await button(page, "Show").click();
  const processes = page.getByRole("region", { name: "Background processes" });
  await expect(processes).toContainText("serving-2");
  await button(processes, "Stop this process").click();
  await expect(processes).toContainText("Stopped");
  await expect(line).toBeHidden();
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 780 }, isMobile: true, hasTouch: true });

  test("a terminal has the keys that a soft keyboard lacks", async ({ page, context, stoa }) => {
    stoa.store("a", { chat: ["asked", "answered"] });
    await open(page, `${stoa.url}/p/a/c/chat`);
    await openTerminal(page);
    await readKeys(page, 13);

    // As when the network has changed.
    await Promise.all([
      page.waitForEvent("websocket", (socket) => socket.url().endsWith("/terminal")),
      page.evaluate(() => window.dispatchEvent(new Event("online"))),
    ]);
    await expect(page.locator(".terminal")).toHaveAttribute("data-status", "connected");

    for (const name of ["Esc", "Tab"]) await button(panel(page), name).tap();
    await button(panel(page), "Up").dblclick();
    await button(panel(page), "Ctrl").tap();
    // A soft keyboard composes each word, and may correct it.
    const devtools = await context.newCDPSession(page);
    for (const text of ["c", "a", "ab", "ac"]) {
      await devtools.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
    }

    await expect(screen(page)).toContainText("1b091b4f411b4f410361627f63");
    await expect(page.getByRole("textbox", { name: "Terminal input" })).toBeFocused();
  });
});
