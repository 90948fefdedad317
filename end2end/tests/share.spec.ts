import { button, choose, expect, goTo, idle, open, run, say, send, test } from "../support";

test("a link is previewed, opened by a stranger, listed and revoked", async ({ page, stoa, browser, tolerated }) => {
  tolerated.push(/status of 409/);
  await open(page, `${stoa.url}/p/a`);
  await send(page, `Look${run("echo tool-$((6 * 7))")}${say("It is **done**.\n\n```mermaid\ngraph TD; A-->B\n```")}`);
  await expect(page.getByRole("log")).toContainText("It is done.");
  await idle(page);
  await choose(page, "Share a link");
  const preview = page.getByRole("region", { name: "What will be public" });
  await expect(preview).toContainText("It is done.");
  await expect(preview).not.toContainText("tool-42");
  await page.getByLabel("Tool calls and their output").check();
  await expect(preview).toContainText("tool-42");

  await send(page, "Said after the preview");
  await expect(page.getByRole("log")).toContainText("You said: Said after");
  await idle(page);
  await button(page, "Make a public link").click();
  await expect(page.getByText("Nothing was shared.")).toBeVisible();
  await expect(preview).toContainText("Said after the preview");
  await button(page, "Make a public link").dblclick();

  const link = (await page.locator(".success code").textContent()) ?? "";
  const stranger = await browser.newPage();
  await stranger.goto(link);
  await expect(stranger.locator("article")).toHaveText(await preview.locator("article").allTextContents());
  await expect(stranger.getByRole("img", { name: /A diagram/ })).toBeVisible();
  await goTo(page, "Channels");
  await button(page.getByRole("region", { name: "Share links" }), "Revoke the link").click();
  await button(page.getByRole("dialog"), "Revoke").click();
  await expect(page.getByText("Nothing is public.")).toBeVisible();
  await stranger.reload();
  await expect(stranger.getByRole("heading")).toHaveText("Not available");
  await stranger.close();
});
