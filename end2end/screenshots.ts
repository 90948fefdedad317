// Takes the README's screenshots from the demo: `scripts/screenshots`.

import path from "node:path";

import { TOKEN, button, expect, idle, open, replies, send, test } from "./support";

test.use({ viewport: { width: 1200, height: 760 }, deviceScaleFactor: 1.5 });

test("screenshots", async ({ page, stoa }) => {
  await stoa.start(["demo"]);
  await open(page, `${stoa.url}/login?token=${TOKEN}&next=/p/work`);
  await send(page, "What is on my list?");
  await expect(replies(page).last()).toContainText("whois");
  await idle(page);
  await send(page, "Clear out the build folder");
  await expect(button(page, "Allow once")).toBeVisible();
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: path.join(import.meta.dirname, `../docs/chat-${colorScheme}.png`), animations: "disabled" });
  }
});
