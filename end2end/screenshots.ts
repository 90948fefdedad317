// Takes the README's screenshots from the demo: `scripts/screenshots`.

import path from "node:path";

import { TOKEN, button, expect, idle, log, open, replies, send, test } from "./support";

test.use({ viewport: { width: 1360, height: 860 }, deviceScaleFactor: 1.25 });

test("screenshots", async ({ page, stoa }) => {
  await stoa.start(["demo"]);
  await open(page, `${stoa.url}/login?token=${TOKEN}&next=/p/work`);
  await send(page, "Chart the build times");
  await expect(log(page).getByRole("img", { name: "A diagram" })).toBeVisible();
  await idle(page);
  await button(replies(page), "build-times.html").click();
  await expect(page.frameLocator("iframe").getByText("Upload: 74 s")).toBeVisible();
  await page.mouse.move(0, 0);
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: path.join(import.meta.dirname, `../docs/chat-${colorScheme}.png`), animations: "disabled" });
  }
});
