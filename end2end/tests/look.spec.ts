import { execFileSync } from "node:child_process";
import fs from "node:fs";

import { button, composer, expect, goTo, idle, log, open, openPanel, replies, run, say, send, sidebar, test, tool, unfold } from "../support";

test("thirty calls fold to one line, an edit opens on its diff, and find reaches into the fold", async ({ page, stoa }) => {
  fs.writeFileSync(stoa.workspace("a", "list.txt"), "one\ntwo\n");
  const looks = Array.from({ length: 27 }, (_, n) => run(`echo step$((${n} + 100))`));
  const edit = tool("patch", { path: "list.txt", old_string: "two", new_string: "three\nfour" });
  await open(page, `${stoa.url}/p/a`);
  await send(page, `${looks.join("")}${say("Now the list.")}${tool("read_file", { path: "list.txt" })}${edit}${run("exit 3")}${say("Done.")}`);
  const calls = log(page).locator("[data-role=tool] > details");
  await expect(calls.nth(2)).toBeVisible();
  await expect(replies(page).last()).toHaveText("Done.", { timeout: 120_000 });
  await idle(page);

  const line = log(page).getByRole("button", { name: /^Worked \d+ (s|min) · 30 steps · 1 file · 1 failed$/ });
  await expect(line).toBeVisible();
  await open(page, page.url());
  await expect(line).toBeVisible();
  await expect(calls).toHaveCount(0);
  await expect(log(page).locator(".changed")).toHaveText(/Changed 1 file[^]*list.txt \+2 −1/);

  await unfold(page);
  await expect(calls).toHaveCount(30);
  await calls.getByText("+2 −1").click();
  await expect(calls.locator("ins:visible, del:visible")).toHaveText(["-two", "+three", "+four"]);
  await expect(calls.getByText('"old_string"')).toBeHidden();
  await calls.nth(28).getByText("Raw call").click();
  await expect(calls.getByText('"old_string"')).toBeVisible();

  await line.click();
  await openPanel(page, "Outline and find");
  await page.getByLabel("Find in this conversation").fill("step107");
  await button(page, "step107").click();
  await expect(calls.getByText("step107")).toBeInViewport();
});

test("a run that is longer than several pages is loaded whole", async ({ page, stoa }) => {
  stoa.storeCalls("a", "long", 160);
  await open(page, `${stoa.url}/p/a/c/long`);

  await expect(log(page).getByRole("button", { name: /· 160 steps$/ })).toBeVisible();
  await expect(log(page).getByText("Go", { exact: true })).toBeVisible();
});

test("the composer says where and on what terms a message runs, and a new chat offers recent projects", async ({ page, stoa }) => {
  execFileSync("git", ["init", "-qb", "draft", stoa.workspace("a", "site")]);
  execFileSync("git", ["-c", "user.name=x", "-c", "user.email=x@example.com", "commit", "-qm", "x", "--allow-empty"], { cwd: stoa.workspace("a", "site") });
  await open(page, `${stoa.url}/p/a`);
  const line = page.locator(".environment");
  await expect(line).toHaveText("hermes-a-workspaceAsks first");
  const { y } = await composer(page).boundingBox();
  expect(Math.abs(y - 400)).toBeLessThan(120);

  await button(page, "Working directory").click();
  await page.getByLabel("Path").fill("site");
  await button(page, "Use it").click();
  await send(page, "[[usage 50000]] hello");
  await expect(line).toHaveText(/site\s*draftAsks first39%/);
  await send(page, "/yolo");
  await expect(line).toContainText("Never asks");

  await page.getByRole("link", { name: "New chat" }).click();
  await expect(line).toHaveText("hermes-a-workspaceAsks first");
  await page.locator(".projects").getByRole("button", { name: /^site/ }).click();
  await expect(line).toHaveText(/site\s*draftAsks first$/);
});

test("a dangerous command has no inviting button, in a profile of any colour", async ({ page, stoa }) => {
  const colours = [];
  for (const profile of ["a", "b"]) {
    await open(page, `${stoa.url}/p/${profile}/c/${await stoa.submit(profile, run("rm -rf build"))}`);
    const look = (name) => button(page, name).evaluate((one) => [getComputedStyle(one).color, getComputedStyle(one).backgroundColor]);
    colours.push([await look("Allow once"), await look("Deny")]);
  }

  const allow = ["rgb(173, 46, 33)", "rgb(255, 255, 255)"];
  const deny = ["rgb(252, 251, 248)", "rgb(38, 36, 31)"];
  expect(colours).toEqual([[allow, deny], [allow, deny]]);
  await page.setViewportSize({ width: 320, height: 560 });
  await expect(button(page, "Deny")).toBeInViewport({ ratio: 1 });
});

test("a row is marked while its last turn has failed, and the settings can be searched", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/p/a`);
  await send(page, "[[fail 401 No such key]]");
  await expect(sidebar(page).getByRole("img", { name: "Failed" })).toBeVisible();
  await expect(sidebar(page).getByRole("link")).not.toContainText("Web");
  await send(page, "hello");
  await expect(replies(page).last()).toContainText("hello");
  await idle(page);
  await expect(sidebar(page).getByRole("img", { name: "Failed" })).toHaveCount(0);

  await goTo(page, "Settings");
  const sections = page.locator(".settings .card h2:visible");
  const jumps = page.getByRole("navigation", { name: "Sections" }).getByRole("button");
  await expect(jumps).toHaveText(await sections.allTextContents());
  await jumps.getByText("Keys").click();
  await expect(page.getByLabel("Key name")).toBeInViewport();
  await page.getByLabel("Search the settings").fill("YOLO");
  await expect(sections).toHaveText(["Approvals"]);
  await page.getByLabel("Search the settings").fill("heron");
  await expect(page.getByText("No setting of this profile matches that.")).toBeVisible();
});

test("the smallest phone shows the title and one menu, and Back closes a sheet", async ({ page, stoa }) => {
  await page.setViewportSize({ width: 320, height: 640 });
  stoa.store("a", { chat: ["Plan a week in Lisbon", "Yes."] });
  await open(page, `${stoa.url}/p/a`);
  await button(page, "Open the sidebar").click();
  await sidebar(page).getByRole("link").click();

  const title = page.getByRole("heading", { name: "Plan a week in Lisbon" });
  expect(await title.evaluate((heading) => heading.scrollWidth - heading.clientWidth)).toBe(0);
  await expect(page.locator(".chat > .top-bar").getByRole("button")).toHaveCount(2);
  await openPanel(page, "Artefacts");
  await expect(page.getByText("Nothing made yet")).toBeVisible();

  await page.goBack();
  await expect(page.getByText("Nothing made yet")).toBeHidden();
  await expect(title).toBeVisible();
  await openPanel(page, "Artefacts");
  await button(page, "Close the panel").click();
  await page.waitForFunction(() => history.state !== 1);
  await page.goBack();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("New chat");
});
