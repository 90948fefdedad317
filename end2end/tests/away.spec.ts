// Leaving agents to work: pushes, the inbox, goals, caps, hand-offs and jobs.

import fs from "node:fs";

import { button, choose, expect, goTo, idle, log, open, ready, replies, run, said, say, send, test, tool } from "../support";
import { audit } from "../support/axe";
import { PushService } from "../support/push";

const region = (page, name) => page.getByRole("region", { name, exact: true });

test("with no tab open, a push reaches the service worker, and its buttons answer that approval alone", async ({ page, context, stoa }) => {
  const service = new PushService();
  await service.start(context);
  await stoa.start([], { STOA_PUSH_ORIGIN: service.origin });
  await open(page, `${stoa.url}/p/a`);
  await page.getByRole("link", { name: "Inbox" }).click();
  await page.getByRole("link", { name: "Notifications" }).click();
  const here = page.getByRole("switch", { name: "Push to this browser" });
  await here.click();
  await expect(here).toBeChecked();
  const finished = region(page, "Pushes from a").getByLabel("Finished work");
  // As from another tab, whose choice this one must not undo.
  const others = [{ profile: "b", topics: [] }];
  await stoa.call("save_push_preferences", { preferences: { shows_text: true, profiles: others } });
  await finished.uncheck();
  await expect.poll(async () => JSON.stringify(await stoa.call("read_push", {}))).toContain('["asks","problems","jobs"]');
  await page.reload();
  await ready(page);
  await expect(here).toBeChecked();
  await expect(finished).not.toBeChecked();
  await expect(region(page, "Pushes from b").getByRole("checkbox", { checked: true })).toHaveCount(0);
  await audit(page, "notifications");
  await page.goto("about:blank");
  await service.connect(page, stoa.url);
  const [worker] = context.serviceWorkers();
  const shown = () =>
    worker.evaluate(async () => {
      const all = await self["registration"].getNotifications();
      return all.map(({ title, body, actions }) => [title, body, ...actions.map((action) => action.title)]);
    });
  // No protocol presses a notification's button, so the event is made by hand.
  const press = (action, which = "newest") =>
    worker.evaluate(
      async ([action, which]) => {
        self["newest"] = (await self["registration"].getNotifications())[0];
        self["first"] ??= self["newest"];
        const event = new self["NotificationEvent"]("notificationclick", { notification: self[which], action });
        await new Promise((resolve) => self.dispatchEvent(Object.assign(event, { waitUntil: resolve })));
      },
      [action, which],
    );
  for (const folder of ["one", "two"]) fs.mkdirSync(stoa.workspace("a", folder));

  const id = await stoa.submit("a", run("rm -rf one") + run("rm -rf two"));
  await expect.poll(shown).toEqual([["a: Run this command?", "rm -rf one", "Deny", "Allow once"]]);
  await press("once");
  await expect.poll(shown).toEqual([["a: Run this command?", "rm -rf two", "Deny", "Allow once"]]);
  await worker.evaluate(() => (self["clients"].openWindow = async (url) => (self["opened"] = url)));
  await press("deny");
  await press("once", "first");

  expect(await shown()).toEqual([["Nothing was answered", "It was too late: that approval is no longer open."]]);
  await press("");
  expect(await worker.evaluate(() => self["opened"])).toBe(`${stoa.url}/p/a/c/${id}`);
  await open(page, `${stoa.url}/p/a/c/${id}`);
  await idle(page);
  expect(["one", "two"].filter((folder) => fs.existsSync(stoa.workspace("a", folder)))).toEqual(["two"]);
  service.close();
});

test("the inbox stops what is running, retries an expired approval, and forgets nothing but what was read", async ({ page, stoa }) => {
  stoa.configure("a", { approvals: { timeout: 1 } });
  fs.mkdirSync(stoa.workspace("a", "build"));
  await stoa.submit("a", `Clean up ${run("rm -rf build")}`);
  await stoa.submit("a", `Write notes ${tool("write_file", { path: "notes.md", content: "one\n" })}${say("They are <b>written</b>.")}`);
  await stoa.submit("a", `Build it ${run("sleep 600")}`);
  await open(page, `${stoa.url}/p/a`);
  await page.getByRole("link", { name: "Inbox" }).click();
  const running = region(page, "Running now");
  const items = region(page, "While you were away").getByRole("listitem");
  await expect(items).toHaveCount(2);
  await expect(running.getByRole("listitem")).toHaveText([/Run sleep 600.*tokens/]);
  await expect(items.filter({ hasText: "Write notes" })).toContainText(/They are <b>written<\/b>\..*Turn finished.*1 file/);
  await audit(page, "the inbox");

  await button(running, "Stop").click();
  await expect(running).toContainText("Nothing is running");
  await items.getByRole("link", { name: "Clean up" }).click();
  await expect(log(page)).toContainText("The approval expired");
  await page.goBack();
  await button(page, "Allow and retry").dblclick();
  await expect(items.filter({ hasText: "Clean up" })).toHaveText([/Turn finished/]);
  expect(fs.existsSync(stoa.workspace("a", "build"))).toBe(false);

  await items.getByRole("link", { name: "Write notes" }).click();
  await expect(log(page)).toContainText("They are");
  await page.goBack();
  await expect(items).toHaveCount(1);
  await button(page, "Mark all as read").click();
  await expect(page.getByText("You are up to date")).toBeVisible();
  await button(page, "All").click();
  await page.reload();
  await expect(items).toHaveCount(3);
});

test("a goal pauses at its cap and is resumed, and its result is sent to another profile, on a phone", async ({ page, stoa }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await open(page, `${stoa.url}/p/a`);
  await send(page, `Plan ${tool("write_file", { path: "plan.md", content: "The plan" })}${say("Planned.")}`);
  await expect(log(page)).toContainText("Planned.");
  await idle(page);
  await choose(page, "Goal");
  await page.getByLabel("What should be true at the end").fill(`Carry it out [[then]]${say("The goal is reached.")}`);
  await page.getByLabel("Tokens").fill("a few");
  await button(page, "Start the goal").click();
  await expect(page.getByText("a few is not a number of tokens")).toBeVisible();
  await page.getByLabel("Tokens").fill("1k");
  await button(page, "Start the goal").click();
  const banner = region(page, "Goal");
  await expect(banner).toContainText("Paused at the goal's cap of 1,000 tokens.");
  await audit(page, "a paused goal");
  await button(banner, "Cap").click();
  await page.getByLabel("Tokens").fill("1M");
  await button(page, "Save the cap").click();
  await button(banner, "Resume").click();
  await expect(log(page)).toContainText("The agent says that it is done.");
  await expect(banner).toHaveCount(0);
  await expect(log(page).getByText("Continuing toward the goal")).toBeVisible();
  await expect(said(page)).toHaveCount(2);

  await choose(page, "Send to another profile");
  await page.getByLabel("To", { exact: true }).selectOption("b");
  await page.getByLabel("What the other agent should do").fill("Review this");
  await page.getByLabel("Agent Planned.").check();
  await page.getByLabel("plan.md", { exact: true }).check();
  await expect(region(page, "What will be sent")).toContainText(/Review this\s+The agent said.*\s> Planned\.\s*plan\.md \(8 B\)/);
  await audit(page, "a hand-off");
  await button(page, "Send to b").dblclick();
  await log(page).getByRole("link", { name: /in b$/ }).click();
  await expect(said(page)).toHaveText(/^Review this\s+The agent said.*\s> Planned\./);
  await expect(log(page).getByRole("link", { name: /in a$/ })).toBeVisible();
  expect(await stoa.listed("b")).toHaveLength(1);
});

test("a running task is read, steered and stopped from its own transcript", async ({ page, stoa, tolerated }) => {
  tolerated.push(/409/);
  await open(page, `${stoa.url}/p/a`);
  await send(page, `/background Check the links ${run("sleep 600")}`);
  const line = page.locator(".dock .task");
  await expect(line).toContainText(/Run sleep 600.*k tokens/);
  await line.getByRole("link").click();
  await expect(page.getByText("A task of")).toBeVisible();
  await expect(log(page).locator(".spinner")).toBeVisible();
  await send(page, "Images too");
  await expect(page.getByText("This task is still running")).toBeVisible();

  await button(line, "Steer this task").click();
  await page.getByLabel("What it should know").fill("Images too");
  await button(page.getByRole("dialog"), "Send").click();
  await button(line, "End this task").click();

  await expect(line).toHaveCount(0);
  await page.goBack();
  await expect(log(page)).toContainText(/To the task “Check the links.*Images too/);
});

test("a job is made from a blueprint and a picked schedule, and a reply to it waits for the day's cap to be raised", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/p/a`);
  await goTo(page, "Jobs");
  await button(page, "New job").click();
  await page.getByLabel("Start from a blueprint").selectOption("Custom reminder");
  await page.getByLabel("Remind me to…").fill("water the plants");
  await button(page, "Fill in the form").click();
  await expect(page.getByLabel("What the agent should do")).toHaveValue(/water the plants/);
  await page.getByLabel("Repeat").selectOption("Every week");
  await page.getByLabel("On", { exact: true }).selectOption("Friday");
  await page.getByLabel("At", { exact: true }).fill("17:05");
  await expect(page.getByLabel("Schedule")).toHaveValue("5 17 * * 5");
  await page.getByLabel("Deliver the result").selectOption("Here, and by push");
  await page.reload();
  await ready(page);
  await expect(page.getByLabel("On", { exact: true })).toHaveValue("5");
  await audit(page, "a job's form");
  await button(page, "Save").click();
  const card = region(page, "Custom reminder");
  await expect(card).toContainText("Here, and by push");
  await button(card, "Run now").click();
  await card.getByRole("link", { name: "Open and reply" }).click();
  await expect(said(page)).toHaveText(/^Remind the user: water the plants/);

  await goTo(page, "Usage");
  const tokens = page.getByRole("group", { name: "For a day" }).getByLabel("Tokens");
  await tokens.fill("1k");
  await button(page, "Save the caps").click();
  await expect(page.getByText("Today's cap of 1,000 tokens has been reached")).toBeVisible();
  await page.goBack();
  await send(page, "Thank you");
  await expect(page.getByText("Paused at this profile's daily cap")).toBeVisible();
  await stoa.call("save_caps", { profile: "a", caps: {} });
  await expect(replies(page)).toHaveCount(2);
  await expect(said(page).last()).toHaveText("Thank you");
});
