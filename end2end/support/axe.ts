// Checks a page with axe, in both themes.

import AxeBuilder from "@axe-core/playwright";
import { type Page, expect } from "@playwright/test";

const WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];

export async function audit(page: Page, name: string): Promise<void> {
  await expect(page.locator(".loading:visible")).toHaveCount(0);
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations, passes } = await new AxeBuilder({ page }).withTags(WCAG).analyze();
    const found = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 140)}: ${node.any[0]?.message}`));
    expect(passes.map((rule) => rule.id)).toContain("color-contrast");
    expect.soft(found, `${name}, ${colorScheme}`).toEqual([]);
  }
}
