// The fixtures, and the steps that most tests take. Any error or warning in the console fails a test.

import { type Locator, type Page, expect, test as base } from "@playwright/test";

import { Proxy } from "./proxy";
import { Stoa, TOKEN } from "./stoa";

export { expect, TOKEN };

interface Fixtures {
  stoa: Stoa;
  wire: Proxy;
  /** A test adds what it expects the console to say, such as a request that it made fail. */
  tolerated: RegExp[];
}

export const test = base.extend<Fixtures>({
  stoa: async ({ context }, use) => {
    const stoa = new Stoa();
    await stoa.furnish();
    await stoa.start();
    await context.request.get(`${stoa.url}/login?token=${TOKEN}`);
    await use(stoa);
    await Promise.all(context.pages().map((page) => page.close()));
    await stoa.remove();
  },
  wire: async ({ stoa }, use) => {
    const proxy = new Proxy();
    await proxy.start(stoa.url);
    await use(proxy);
    proxy.close();
  },
  tolerated: [
    async ({ context }, use) => {
      const tolerated: RegExp[] = [];
      const complaints: string[] = [];
      context.on("console", (message) => ["error", "warning"].includes(message.type()) && complaints.push(message.text()));
      context.on("weberror", (error) => complaints.push(String(error.error())));
      await use(tolerated);
      expect(complaints.filter((complaint) => !tolerated.some((pattern) => pattern.test(complaint)))).toEqual([]);
    },
    { auto: true },
  ],
});

export async function ready(page: Page): Promise<void> {
  await page.locator(".shell[data-connected=true]").waitFor();
}

export async function open(page: Page, url: string): Promise<void> {
  await page.goto(url);
  await ready(page);
}

export const composer = (page: Page): Locator => page.getByRole("textbox", { name: "Message" });
export const sidebar = (page: Page): Locator => page.getByRole("navigation", { name: "Conversations" });
export const log = (page: Page): Locator => page.getByRole("log");
export const said = (page: Page): Locator => log(page).locator(".said");
export const replies = (page: Page): Locator => log(page).locator("[data-role=assistant] .prose");
export const button = (within: Page | Locator, name: string): Locator => within.getByRole("button", { name, exact: true });

export async function send(page: Page, text: string): Promise<void> {
  await composer(page).fill(text);
  await button(page, "Send").click();
}

export async function idle(page: Page): Promise<void> {
  await expect(log(page)).toHaveAttribute("aria-busy", "false");
}

export async function choose(page: Page, action: string): Promise<void> {
  await button(page, "More actions").click();
  await button(page.locator(".popup.right"), action).click();
}

/** Opens the side panel by its button, which on a phone is in the menu. */
export async function openPanel(page: Page, name: string): Promise<void> {
  if (await button(page, name).isVisible()) await button(page, name).click();
  else await choose(page, name);
}

/** Goes to one of the profile's pages by the sidebar. */
export async function goTo(page: Page, name: string): Promise<void> {
  const entry = page.locator(".profile-pages");
  if ((await entry.getAttribute("open")) === null) await button(page, "This profile").click();
  await entry.getByRole("link", { name, exact: true }).click();
}

/** Unfolds the last run of tool calls. */
export async function unfold(page: Page): Promise<void> {
  await log(page).getByRole("button", { name: /^Worked/, expanded: false }).last().click();
}

export const tool = (name: string, args: object): string => `[[tool ${name} ${JSON.stringify(args)}]]`;
export const run = (command: string): string => tool("terminal", { command });
export const words = (count: number): string => Array.from({ length: count }, (_, index) => `w${index + 1}`).join(" ");
export const say = (text: string): string => `[[say ${JSON.stringify(text)}]]`;
