// A person who clicks around, and what they may expect to see after each step.

import { type Locator, type Page, expect, test } from "@playwright/test";

import { open, ready } from ".";

export const PROFILES = ["default", "a", "b"];
export const titleOf = (profile: string, id: string): string => `About ${id} of ${profile}`;

/** The heading of each page, by the last part of its path. */
const HEADINGS: Record<string, string> = {
  approvals: "Approvals",
  skills: "Skills",
  memory: "Memory",
  files: "Files",
  cron: "Scheduled jobs",
  usage: "Usage",
  logs: "Logs",
  channels: "Channels",
  inbox: "Inbox",
  search: "Search",
  profiles: "Profiles",
  people: "People",
  telegram: "Telegram",
  account: "Account: owner",
};

/** What a page says of where it is. */
interface Place {
  heading: string | null;
  profile: string | null;
  switcher: string | null;
  query: string | null;
}

/** What the page at an address must say. */
function placeAt(address: URL): Place {
  const parts = address.pathname.split("/").slice(1);
  const isSettings = parts[0] === "settings" && parts.length === 3;
  const profile = parts[0] === "p" ? parts[1] : isSettings ? parts[2] : null;
  const last = parts[parts.length - 1];
  let heading = address.searchParams.get("skill") ?? HEADINGS[last];
  if (isSettings) heading = "Settings";
  else if (profile && parts.length === 2) heading = "New chat";
  else if (profile && parts[2] === "c") heading = titleOf(profile, last);
  const query = last === "search" ? (address.searchParams.get("q") ?? "") : null;
  return { heading, profile, switcher: profile ?? "All profiles", query };
}

/** Runs in the browser. It reads the open page, or with `html` the page that a reload would get. */
function readPlace(html: string | null): Place {
  const page = html === null ? document : new DOMParser().parseFromString(html, "text/html");
  const text = (selector: string) => page.querySelector(selector)?.textContent ?? null;
  return {
    heading: text("main .top-bar h1"),
    profile: text("main .top-bar .profile-chip"),
    switcher: text(".switcher > summary strong"),
    query: page.querySelector<HTMLInputElement>("[role=search] [type=search]")?.value ?? null,
  };
}

export class Wanderer {
  private readonly history: string[];
  private position = 0;
  private steps = 0;
  /** What was left in text areas: by page, and then by the field's name. */
  private readonly typed = new Map<string, Map<string, string>>();

  constructor(
    private readonly page: Page,
    private seed: number,
  ) {
    this.history = [page.url()];
  }

  async step(): Promise<void> {
    const moves = [
      ...[this.sidebarLink, this.sidebarLink, this.conversation, this.conversation, this.pageLink, this.pageLink],
      ...[this.switcher, this.palette, this.paletteSearch, this.back, this.back, this.forward, this.reload],
    ];
    const move = this.pick(moves);
    await test.step(`${++this.steps}: ${move.name} at ${this.page.url()}`, async () => {
      await move.call(this);
      await this.check();
      if (this.below(2) === 0) await this.type();
    });
  }

  /** Loads each page that text was left in. */
  async revisitAllText(): Promise<void> {
    for (const address of this.typed.keys()) {
      await open(this.page, address);
      await this.checkText();
    }
  }

  private async check(): Promise<void> {
    const address = this.history[this.position];
    const place = placeAt(new URL(address));
    await expect(this.page).toHaveURL(address);
    await expect.poll(() => this.page.evaluate(readPlace, null)).toEqual(place);
    await expect(this.page.getByRole("progressbar")).toHaveCount(0);
    await this.checkText();
    // A real reload at each step would clear the state in which faults build up.
    const reloaded = await this.page.request.get(address);
    expect(await this.page.evaluate(readPlace, await reloaded.text())).toEqual(place);
  }

  private async checkText(): Promise<void> {
    for (const [name, text] of this.typed.get(this.textKey()) ?? []) {
      await expect(this.page.getByRole("textbox", { name, exact: true })).toHaveValue(text);
    }
  }

  /** The address without the message to scroll to, which is no other page. */
  private textKey(): string {
    const address = new URL(this.page.url());
    if (address.pathname.includes("/c/")) address.search = "";
    return address.href;
  }

  private async type(): Promise<void> {
    const main = this.page.getByRole("main");
    const key = this.textKey();
    const fields = main.locator("textarea:visible");
    // A file and a skill are shown for reading until Edit is pressed.
    if (/[?&](path|skill)=/.test(key)) {
      const edit = main.getByRole("button", { name: /^Edit/ });
      await expect(edit.or(fields).first()).toBeVisible();
      if (await edit.count()) await edit.first().click();
      await fields.first().waitFor();
    }
    const field = await this.oneOf(fields);
    if (!field) return;
    const name = await field.evaluate((area: HTMLTextAreaElement) => area.ariaLabel ?? area.labels[0].innerText.trim());
    const text = `${await field.inputValue()}\n# step ${this.steps}`;
    await field.fill(text);
    this.typed.set(key, (this.typed.get(key) ?? new Map()).set(name, text));
  }

  private async sidebarLink(): Promise<void> {
    const closed = this.page.locator(".profile-pages:not([open]) > summary");
    if (await closed.isVisible()) await closed.click();
    await this.follow(this.page.locator(".sidebar :is(.pages, .profile-pages) a"));
  }

  private async conversation(): Promise<void> {
    await this.follow(this.page.locator(".sidebar .row > a"));
  }

  /** Opens a search hit, a skill or a file, on a page that lists them. */
  private async pageLink(): Promise<void> {
    const address = new URL(this.page.url());
    if (!address.pathname.endsWith("/files")) return this.follow(this.page.locator("main .hits a"));
    await this.press(this.page.locator(".tree").getByRole("button", { name: /^notes.txt/ }));
    this.arrive(`${address.pathname}?path=notes.txt`);
  }

  private async switcher(): Promise<void> {
    await this.page.locator(".switcher > summary").click();
    await this.follow(this.page.locator(".switcher a:not([download])"));
  }

  private async palette(): Promise<void> {
    const profile = placeAt(new URL(this.page.url())).profile;
    const other = this.pick(PROFILES);
    const choices = [
      [`${other} Profile`, `/p/${other}`],
      [`${titleOf(other, "chat_1")} ${other}`, `/p/${other}/c/chat_1`],
    ];
    if (profile) {
      choices.push(["Settings Page", `/settings/profiles/${profile}`]);
      for (const name of ["Memory", "Files", "Skills"]) choices.push([`${name} Page`, `/p/${profile}/${name.toLowerCase()}`]);
    }
    const [name, address] = this.pick(choices);
    await this.page.keyboard.press("Control+k");
    // The conversations come last, and move the other entries.
    await this.page.getByRole("option", { name: "About" }).first().waitFor();
    await this.press(this.page.getByRole("option", { name, exact: true }));
    this.arrive(address);
  }

  private async paletteSearch(): Promise<void> {
    const query = this.pick(["otter", "an otter", "50%25 & more"]);
    await this.page.keyboard.press("Control+k");
    await this.page.getByRole("combobox", { name: "Go to" }).fill(query);
    // The conversations that are found move the last entry down.
    if (query.includes("otter")) await this.page.getByRole("option", { name: "About" }).first().waitFor();
    await this.page.getByRole("option", { name: "Search for" }).click();
    this.arrive(`/search?q=${encodeURIComponent(query)}`);
  }

  private async back(): Promise<void> {
    if (this.position === 0) return;
    this.position--;
    await this.page.goBack();
    await ready(this.page);
  }

  private async forward(): Promise<void> {
    if (this.position === this.history.length - 1) return this.back();
    this.position++;
    await this.page.goForward();
    await ready(this.page);
  }

  private async reload(): Promise<void> {
    await this.page.reload();
    await ready(this.page);
  }

  private async follow(links: Locator): Promise<void> {
    const link = await this.oneOf(links);
    if (!link) return;
    const href = await link.evaluate((anchor: HTMLAnchorElement) => anchor.href);
    await this.press(this.page.locator(`a[href="${href.replace(new URL(href).origin, "")}"]`).and(links).first());
    this.arrive(href);
  }

  /** Clicks, and now and then twice. */
  private async press(control: Locator): Promise<void> {
    await control.click({ clickCount: this.below(4) === 0 ? 2 : 1 });
  }

  /** Notes where a click should have led. Going to the open page adds nothing to the history. */
  private arrive(href: string): void {
    const address = new URL(href, this.history[0]).href;
    if (address !== this.history[this.position]) this.history.splice(++this.position, Infinity, address);
  }

  private async oneOf(all: Locator): Promise<Locator | undefined> {
    const count = await all.count();
    const index = this.below(count);
    return count ? all.nth(index) : undefined;
  }

  private pick<Item>(items: Item[]): Item {
    return items[this.below(items.length)];
  }

  /** The next number below `limit`, from a linear congruential generator. */
  private below(limit: number): number {
    this.seed = (Math.imul(this.seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.seed / 2 ** 32) * limit);
  }
}
