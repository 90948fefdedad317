import fs from "node:fs";
import path from "node:path";

import type { Page } from "@playwright/test";

import { expect, idle, log, open, ready, run, say, test } from "../support";
import { audit } from "../support/axe";

const PAGES = [
  ...["files", "skills", "memory", "cron", "approvals", "usage", "channels", "logs"].map((name) => `/p/a/${name}`),
  ...["profiles", "profiles/a", "account", "people", "telegram"].map((name) => `/settings/${name}`),
  ...["/search?q=look", "/inbox?show=all", "/inbox?view=notifications", "/p/a/c/missing"],
];

/** A language's translations that have no plural, by their English. */
function catalogue(tag: string): Map<string, string> {
  const file = fs.readFileSync(path.join(import.meta.dirname, `../../locales/${tag}.po`), "utf8");
  const entries = file.replaceAll('"\n"', "").matchAll(/^msgid (".+")\nmsgstr (".*")$/gm);
  return new Map([...entries].map(([, english, translated]) => [JSON.parse(english), JSON.parse(translated)]));
}

/** The texts and labels on the page that are still in English, though the language has others for them. */
async function untranslated(page: Page, texts: Map<string, string>): Promise<string[]> {
  await expect(page.locator(".loading:visible")).toHaveCount(0);
  const shown = await page.locator("body, body *:not(script, pre, pre *, code, [lang=en])").evaluateAll((elements) =>
    elements.flatMap((element) => [
      ...[...element.childNodes].filter((node) => node instanceof Text).map((node) => node.data.trim()),
      ...["aria-label", "title", "placeholder"].map((name) => element.getAttribute(name) ?? ""),
    ]),
  );
  // One word may also be a name of Hermes'.
  return [...new Set(shown)].filter((text) => text.includes(" ") && (texts.get(text) ?? text) !== text);
}

async function submit(page: Page, text: string): Promise<void> {
  await page.locator(".composer textarea").fill(text);
  await page.keyboard.press("Enter");
}

test.describe("in an Arabic browser", () => {
  test.use({ locale: "ar-EG", viewport: { width: 360, height: 740 } });

  test("the chat and every page are in Arabic, right to left, and fit a phone", async ({ page, stoa, tolerated }) => {
    tolerated.push(/status of 404/);
    const texts = catalogue("ar");
    const fetched: string[] = [];
    page.on("request", (request) => fetched.push(...(/\/texts\/(.+)\/.+\/(.+)/.exec(request.url())?.slice(1) ?? [])));
    await open(page, `${stoa.url}/p/a`);
    await expect(page.locator("html")).toHaveAttribute("dir", "rtl");
    await submit(page, `Look${run("echo 1")}${say("Fine.\n\n```sh\nls\n```")}`);
    await expect(log(page).locator("[data-copy]").last()).toHaveText(texts.get("Copy") ?? "");
    await idle(page);
    await submit(page, "[[fail 400 no]]");
    await expect(log(page)).toContainText(texts.get("The turn failed") ?? "missing");
    expect(await untranslated(page, texts)).toEqual([]);
    expect(fetched.slice(0, 2)).toEqual(["ar", "chat"]);
    expect(fetched.filter((part) => !["ar", "chat", "pages"].includes(part))).toEqual([]);
    await audit(page, "chat");

    for (const address of PAGES) {
      await open(page, stoa.url + address);
      expect.soft(await untranslated(page, texts), address).toEqual([]);
      const overflows = await page.locator("html, .page").evaluateAll((all) => all.some((box) => box.scrollWidth > box.clientWidth));
      expect.soft(overflows, address).toBe(false);
    }
  });
});

test("a chosen language replaces the browser's, with its errors, plurals and numbers, until it is taken back", async ({ page, stoa, tolerated }) => {
  tolerated.push(/status of 40[04]/);
  const texts = catalogue("ru");
  const inRussian = (english: string): string => texts.get(english) ?? "missing";
  await open(page, `${stoa.url}/settings/account`);
  await page.getByLabel("Language", { exact: true }).selectOption({ label: "Русский" });
  await expect(page.locator("html")).toHaveAttribute("lang", "ru");
  await ready(page);
  await page.getByRole("button", { name: inRussian("Sign in a phone") }).click();
  await expect(page.getByRole("dialog")).toContainText(/ 5 минут[ ,]/);

  await open(page, `${stoa.url}/settings/people`);
  await page.getByLabel(inRussian("Their name")).fill("no spaces");
  await page.keyboard.press("Enter");
  const refusal = inRussian("A name has 1 to {limit} letters, digits and - _ . @, with no space.");
  await expect(page.locator(".toast")).toContainText(refusal.replace("{limit}", "64"));
  await open(page, `${stoa.url}/p/a/memory`);
  await expect(page.getByRole("main")).toContainText(/2\s200/);

  await open(page, `${stoa.url}/settings/account`);
  await page.getByLabel(inRussian("Language"), { exact: true }).selectOption("");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Account: owner");
});
