// Takes the pictures of the README and the manual from the demo: `scripts/screenshots`.

import fs from "node:fs";
import path from "node:path";

import type { Page } from "@playwright/test";

import { TOKEN, button, expect, goTo, idle, log, open, openPanel, replies, send, sidebar, test } from "./support";

const DOCS = path.join(import.meta.dirname, "../docs");
const MAX_BYTES = 120_000;

test.use({ viewport: { width: 1360, height: 760 }, deviceScaleFactor: 1.5, reducedMotion: "reduce" });

async function shoot(page: Page, file: string): Promise<void> {
  await expect(page.locator(".loading:visible")).toHaveCount(0);
  await page.mouse.move(0, 0);
  const target = path.join(DOCS, file);
  const format = file.endsWith(".webp") ? ({ type: "webp", quality: 85 } as const) : ({ scale: "css" } as const);
  await page.screenshot({ path: target, animations: "disabled", ...format });
  expect.soft(fs.statSync(target).size, file).toBeLessThan(MAX_BYTES);
}

async function inbox(page: Page): Promise<void> {
  await page.getByRole("link", { name: "Inbox" }).click();
  await expect(page.getByRole("region", { name: "Create the skill release-notes" })).toBeVisible();
  await expect(page.getByText("Renew the domain first.")).toBeVisible();
  await expect(page.getByText("Nothing is running.")).toBeVisible();
  await page.setViewportSize({ width: 1200, height: 872 });
  await expect(button(page, "Approve")).toBeEnabled();
  await shoot(page, "images/inbox.webp");
  await page.setViewportSize({ width: 1360, height: 760 });
}

async function sidePanels(page: Page): Promise<void> {
  await sidebar(page).getByRole("link", { name: /^Fix the recipe scaler/ }).click();
  await button(log(page), "Review").click();
  await expect(page.getByText("check 250 4 2 125")).toBeVisible();
  await shoot(page, "images/review.webp");

  await button(page, "Uncommitted").click();
  await button(page, "Write it for me").click();
  await expect(page.getByLabel("Commit text")).toHaveValue(/^Multiply first/);
  await shoot(page, "images/commit.webp");

  await button(log(page), "Rewind").click();
  await expect(page.locator(".rewind-file")).toHaveCount(2);
  await shoot(page, "images/rewind.webp");
  await button(page, "Cancel").click();

  await openPanel(page, "Terminal");
  const panel = page.getByRole("complementary", { name: "Terminal" });
  await expect(panel).toContainText(/[$#]/);
  // The usual prompt and the directory above it name the user and the machine.
  await page.keyboard.type("PS1='$ '; clear\n");
  await expect(panel).not.toContainText("PS1");
  await page.keyboard.type("sh test.sh\n");
  await expect(panel).toContainText("All passed");
  await panel.getByText(/stoa-demo-/).evaluate((directory) => (directory.textContent = "…/personal/recipes"));
  await shoot(page, "images/terminal.webp");
  await button(page, "Close the panel").click();
}

async function profilePages(page: Page): Promise<void> {
  await goTo(page, "Jobs");
  await expect(page.getByText("Open and reply")).toBeVisible();
  await shoot(page, "images/jobs.webp");

  await goTo(page, "Settings");
  await expect(page.getByLabel("Reasoning effort")).toBeVisible();
  await shoot(page, "images/settings.webp");
}

async function goalOnAPhone(page: Page): Promise<void> {
  await send(page, "/goal Plan three dinners");
  await expect(page.getByText("There is more to do.")).toBeVisible();
  await shoot(page, "images/goal.webp");
  await expect(log(page)).toContainText("The goal is reached.");
}

async function chart(page: Page): Promise<void> {
  await page.setViewportSize({ width: 1360, height: 860 });
  await send(page, "Chart the build times");
  await expect(log(page).getByRole("img", { name: "A diagram" })).toBeVisible();
  await idle(page);
  await button(replies(page), "build-times.html").click();
  await expect(page.frameLocator("iframe").getByText("Upload: 74 s")).toBeVisible();
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await shoot(page, `chat-${colorScheme}.png`);
  }
}

test("screenshots", async ({ browser, context, page, stoa }) => {
  test.setTimeout(400_000);
  await stoa.start(["demo"]);
  await open(page, `${stoa.url}/login?token=${TOKEN}`);
  await inbox(page);
  await sidePanels(page);
  await profilePages(page);

  const phone = await browser.newPage({ viewport: { width: 390, height: 844 }, hasTouch: true, storageState: await context.storageState() });
  await open(phone, `${stoa.url}/p/default`);
  await goalOnAPhone(phone);
  await phone.close();

  await open(page, `${stoa.url}/p/work`);
  await chart(page);
});
