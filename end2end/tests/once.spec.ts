// No action is done twice by a double click, or by a second press while it is under way.

import type { Page } from "@playwright/test";

import { button, choose, expect, log, open, sidebar, test } from "../support";

/** Holds each call of a server function until `release`, and counts them. */
async function hold(page: Page, name: string): Promise<{ calls: number; release: () => void }> {
  const held = { calls: 0, release: () => {} };
  const released = new Promise<void>((done) => (held.release = done));
  await page.route(`**/api/${name}`, async (route) => {
    held.calls++;
    await released;
    await route.continue();
  });
  return held;
}

test("Branch makes one branch, however it is pressed", async ({ page, stoa }) => {
  stoa.store("a", { chat: ["one", "1"] });
  await open(page, `${stoa.url}/p/a/c/chat`);
  const held = await hold(page, "branch");
  const branch = button(log(page), "Branch from here").last();

  await branch.dblclick();
  await expect(branch).toBeDisabled();
  await branch.click({ force: true });
  await page.keyboard.press("Enter");
  held.release();

  await expect(page.getByText("Branched from")).toBeVisible();
  expect(held.calls).toBe(1);
  expect(await stoa.listed("a")).toHaveLength(2);
});

test("a form is sent once, and again when its request is over", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/p/a/channels`);
  const held = await hold(page, "create_api_key");
  const name = page.getByLabel("What the key is for");
  const keys = page.getByRole("button", { name: /^Revoke/ });

  await name.fill("first");
  await button(page, "Make a key").dblclick();
  await name.press("Enter");
  held.release();
  await expect(name).toHaveValue("");
  await name.fill("second");
  await button(page, "Make a key").click();

  await expect(button(page, "Revoke second")).toBeVisible();
  await expect(keys).toHaveCount(2);
  expect(held.calls).toBe(2);
});

test("the second half of a double click does not press what has come under the pointer", async ({ page, stoa }) => {
  stoa.store("a", { one: ["one"], two: ["two"] });
  await open(page, `${stoa.url}/p/a/c/one`);
  const rows = sidebar(page).getByRole("link");

  await rows.first().hover();
  await button(sidebar(page), "Archive").first().click();
  await expect(rows).toHaveText([/one/]);
  const held = await hold(page, "mark");
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });

  await choose(page, "Rename");
  await expect(page.getByRole("dialog")).toBeVisible();
  expect(held.calls).toBe(0);
});
