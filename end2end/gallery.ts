// Takes a picture of every page, at three widths and in both themes: `scripts/screenshots gallery`.
// A page that scrolls sideways fails it.

import path from "node:path";

import type { Page } from "@playwright/test";

import { button, expect, log, open, openPanel, test } from "./support";
import { fill } from "./support/showcase";

const FOLDER = path.join(import.meta.dirname, "../target/gallery");
const SIZES = [
  { viewport: { width: 1440, height: 900 } },
  { viewport: { width: 390, height: 844 }, hasTouch: true },
  { viewport: { width: 320, height: 640 }, hasTouch: true },
];
const OWN_PAGES = ["files", "skills", "memory", "cron", "approvals", "usage", "channels", "logs"];
const FILES = ["sales.csv", "totals.py", "report/index.html", "notes/plan.md", "chart.svg"];
const SETTINGS = ["profiles", "profiles/a", "account", "people", "telegram"];

async function shoot(page: Page, name: string): Promise<void> {
  await expect(page.locator(".loading:visible, .diagram:not(:has(img, .warning))")).toHaveCount(0);
  await page.waitForLoadState("networkidle");
  const width = page.viewportSize()?.width;
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: path.join(FOLDER, `${name.replaceAll("/", "-")}.${width}.${colorScheme}.png`) });
  }
  const boxes = page.locator("html, .page, .viewer, .sections, .suggestions");
  expect.soft(await boxes.evaluateAll((all) => all.some((box) => box.scrollWidth > box.clientWidth)), `${name} at ${width}`).toBe(false);
}

test("gallery", async ({ browser, context, stoa }) => {
  test.setTimeout(900_000);
  const { work, rich, waiting } = await fill(stoa);
  for (const size of SIZES) {
    const page = await browser.newPage({ ...size, reducedMotion: "reduce", storageState: await context.storageState() });
    const visit = async (name: string, address: string) => {
      await open(page, stoa.url + address);
      await shoot(page, name);
    };
    await visit("chat-new", "/p/a");
    await visit("chat-waiting", `/p/a/c/${waiting}`);
    await visit("chat-rich", `/p/a/c/${rich}`);
    await log(page).getByRole("heading").first().scrollIntoViewIfNeeded();
    await shoot(page, "chat-rich-start");
    await visit("chat-work", `/p/a/c/${work}`);
    await log(page).getByRole("button", { name: "A diagram" }).click();
    await expect(button(page, "Zoom in")).toBeVisible();
    await shoot(page, "lightbox");
    await page.keyboard.press("Escape");
    await log(page).getByRole("button", { name: /^Worked/ }).click();
    await log(page).locator("summary", { hasText: "Edit" }).click();
    await shoot(page, "chat-steps");
    for (const panel of ["Status, context and tasks", "Outline and find", "Artefacts", "Changes", "Terminal", "Goal", "Send to another profile"]) {
      await openPanel(page, panel);
      await shoot(page, `panel-${panel.split(/\W/)[0]}`);
      await button(page, "Close the panel").click();
    }
    await button(log(page), "Rewind").last().click();
    await expect(page.locator(".rewind-file").first()).toBeVisible();
    await shoot(page, "panel-rewind");
    await button(page, "Cancel").click();
    await button(log(page), "report/index.html").last().click();
    await expect(page.frameLocator("iframe").getByText("North 82")).toBeVisible();
    await shoot(page, "panel-preview");
    for (const name of OWN_PAGES) await visit(name, `/p/a/${name}`);
    for (const file of FILES) await visit(`file-${file}`, `/p/a/files?path=${file}`);
    for (const name of SETTINGS) await visit(`settings-${name}`, `/settings/${name}`);
    await open(page, `${stoa.url}/p/a/skills`);
    await page.getByRole("link", { name: /^reconcile/ }).click();
    await expect(page.getByRole("heading", { name: "Monthly report" })).toBeVisible();
    await shoot(page, "skill");
    await visit("search", "/search?q=report");
    await visit("inbox", "/inbox?show=all");
    await visit("notifications", "/inbox?view=notifications");
    await visit("missing", "/p/a/c/missing");
    if (size.hasTouch) await button(page, "Open the sidebar").click();
    await button(page, "This profile").click();
    await shoot(page, "sidebar");
    await page.context().clearCookies();
    await page.goto(`${stoa.url}/login`);
    await shoot(page, "login");
    await page.close();
  }
});
