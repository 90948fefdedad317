// An open page tells the present truth, whoever has changed it.

import { execFileSync } from "node:child_process";
import fs from "node:fs";

import type { Page } from "@playwright/test";

import { button, choose, composer, expect, goTo, idle, log, open, ready, replies, said, send, sidebar, test } from "../support";
import type { Stoa } from "../support/stoa";

const hits = (page: Page) => page.getByRole("list", { name: "Results" }).getByRole("link");

/** Changes a profile's state.db as another program would. */
function write(stoa: Stoa, profile: string, sql: string): void {
  const code = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.stdin.read())";
  execFileSync("python3", ["-c", code, stoa.home(profile, "state.db")], { input: sql });
}

/** The marked words that a reader can see. */
function marksInSight(page: Page): Promise<string[]> {
  return page.evaluate(() => {
    const inSight = (range: Range) => {
      const { x, y, width, height } = range.getBoundingClientRect();
      return document.elementFromPoint(x + width / 2, y + height / 2) === range.startContainer.parentElement;
    };
    return ([...(CSS.highlights.get("found") ?? [])] as Range[]).filter(inSight).map(String);
  });
}

test("an edit at a hit in the middle of 300 messages cuts the page too, in each tab", async ({ page, context, stoa }) => {
  stoa.store("a", { long: Array.from({ length: 300 }, (_, n) => (n === 100 ? "the needle" : `line ${n}.`)) });
  await open(page, `${stoa.url}/search?q=needle`);
  await hits(page).click();
  const other = await context.newPage();
  await open(other, page.url());

  await button(log(page).locator(".target"), "Edit").click();
  await page.getByLabel("What you said").fill("the thread");
  await button(page, "Save and run").click();

  for (const tab of [page, other]) {
    await expect(replies(tab).last()).toHaveText("You said: the thread");
    await expect(replies(tab).last()).toBeInViewport();
    await expect(log(tab)).toContainText("line 99.");
    await expect(log(tab)).not.toContainText(/needle|line 101/);
  }
});

test("a hit deep in a long message, or in a tool's long output, is scrolled to and marked", async ({ page, stoa }) => {
  const filler = "A paragraph about nothing.\n\n".repeat(200);
  stoa.store("a", { long: ["ask", `${filler}Meet at the **Café** Noir.\n\n${filler}`, "more", "output"] });
  write(stoa, "a", `UPDATE messages SET role = 'tool', content = '${filler}a (heron) here\n${filler}' WHERE content = 'output'`);

  for (const [query, word] of [["cafe", "Café"], ["(heron)", "(heron)"]]) {
    await open(page, `${stoa.url}/search?q=${query}`);
    await hits(page).click();
    await expect.poll(() => marksInSight(page)).toEqual([word]);
    await page.reload();
    await expect.poll(() => marksInSight(page)).toEqual([word]);
  }

  await button(page, "Outline and find").click();
  await page.getByLabel("Find in this conversation").fill("noir");
  await page.getByRole("button", { name: "Noir" }).click();
  await expect.poll(() => marksInSight(page)).toEqual(["Noir"]);
});

test("the menu undoes a pin and the archive, and writing brings a conversation back", async ({ page, stoa }) => {
  stoa.store("a", { chat: ["hello", "hi"] });
  for (const marking of [{ pin: true }, { archive: true }]) await stoa.call("mark", { profile: "a", ids: ["chat"], marking });
  await open(page, `${stoa.url}/p/a/c/chat`);
  const listed = sidebar(page).locator("h2, .title");
  const archived = page.locator(".top-bar").getByText("Archived", { exact: true });
  await expect(archived).toBeVisible();

  await choose(page, "Unarchive");
  await expect(listed).toHaveText(["Pinned", "hello"]);
  await choose(page, "Unpin");
  await expect(listed).toHaveText(["Today", "hello"]);
  await choose(page, "Archive");
  await expect(archived).toBeVisible();
  await send(page, "again");

  await expect(archived).toBeHidden();
  await expect(sidebar(page).getByRole("link")).toHaveCount(1);
});

test("tabs follow a renamed profile with their drafts, also when a terminal renames it", async ({ page, context, stoa, tolerated }) => {
  tolerated.push(/status of 404/);
  stoa.store("a", { chat: ["hello", "hi"] });
  await open(page, `${stoa.url}/p/a/c/chat`);
  await composer(page).fill("half a thought");
  const other = await context.newPage();
  await open(other, `${stoa.url}/settings/profiles/a`);

  await stoa.call("rename_profile", { profile: "a", name: "work" });
  await expect(page).toHaveURL(`${stoa.url}/p/work/c/chat`);
  await expect(other).toHaveURL(`${stoa.url}/settings/profiles/work`);
  await expect(page.locator("main .profile-chip")).toHaveText("work");
  await expect(composer(page)).toHaveValue("half a thought");

  fs.renameSync(stoa.home("work"), stoa.home("play"));
  await expect(page.locator("main .profile-chip")).toHaveText("play");
  await expect(composer(page)).toHaveValue("half a thought");
  await button(page, "Send").click();
  await expect(replies(page).last()).toHaveText("You said: half a thought");
  await idle(page);
});

test("a page leaves the screen with its grant, and comes back with it", async ({ page, browser, stoa }) => {
  fs.writeFileSync(stoa.home("a", "SOUL.md"), "Keep this close.");
  await open(page, `${stoa.url}/settings/people`);
  await page.getByLabel("Their name").fill("sam");
  await button(page, "Invite").click();
  const card = page.getByRole("region", { name: "sam" });
  const theirs = await browser.newPage();
  await theirs.goto(await card.locator("code").innerText());
  await theirs.getByLabel("Choose a password").fill("long enough");
  await button(theirs, "Join").click();
  await ready(theirs);
  const grant = (access: string) => card.getByLabel("Access to a").selectOption(access);
  const soul = theirs.getByRole("textbox", { name: "SOUL.md" });

  await open(theirs, `${stoa.url}/p/a/memory`);
  await grant("manage");
  await expect(soul).toHaveValue("Keep this close.");
  await grant("");
  await expect(theirs.getByRole("alert")).toContainText("There is no profile named a");
  await expect(soul).toHaveCount(0);

  await grant("manage");
  await goTo(theirs, "Settings");
  await expect(theirs.getByLabel("YAML", { exact: true })).toBeVisible();
  await grant("read");
  await expect(theirs.getByLabel("YAML", { exact: true })).toHaveCount(0);
  await theirs.close();
});

test("a conversation that Hermes deletes leaves the page, the list and the results, but not its draft", async ({ page, context, stoa, tolerated }) => {
  tolerated.push(/status of 404/);
  stoa.store("a", { old: ["an otter", "hi"], kept: ["another otter"] });
  const other = await context.newPage();
  await open(other, `${stoa.url}/search?q=otter`);
  await expect(hits(other)).toHaveCount(2);
  await open(page, `${stoa.url}/p/a/c/old`);
  await composer(page).fill("half a thought");

  write(stoa, "a", "DELETE FROM messages WHERE session_id = 'old'; DELETE FROM sessions WHERE id = 'old'");

  await expect(page).toHaveURL(`${stoa.url}/p/a`);
  await expect(said(page)).toHaveCount(0);
  await expect(composer(page)).toHaveValue("half a thought");
  await expect(sidebar(page).getByRole("link")).toHaveText([/another otter/]);
  await expect(hits(other)).toHaveCount(1);
});

test("a refresh that fails says so, until one succeeds", async ({ page, stoa, tolerated }) => {
  tolerated.push(/ERR_FAILED/);
  await open(page, `${stoa.url}/p/a`);
  const notice = page.getByText("This page may be out of date.");
  // It fails until the click, so that no refresh of the page's own takes the button away.
  await page.evaluate(() => addEventListener("click", () => sessionStorage.setItem("clicked", "yes"), true));
  const hasClicked = () => page.evaluate(() => sessionStorage.getItem("clicked"));
  await page.route("**/api/read_sidebar", async (route) => ((await hasClicked()) ? route.continue() : route.abort()));

  stoa.store("a", { fresh: ["just now"] });

  await expect(notice).toBeVisible();
  await button(page, "Refresh").click();
  await expect(sidebar(page).getByRole("link")).toHaveText([/just now/]);
  await expect(notice).toBeHidden();
  await page.unrouteAll({ behavior: "ignoreErrors" });
});
