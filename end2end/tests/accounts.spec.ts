import { button, composer, expect, log, open, ready, replies, send, sidebar, test } from "../support";

test("a member is invited, reads, is let chat, and loses the profile and then the sign-in while the tab is open", async ({ page, browser, stoa }) => {
  stoa.store("a", { shared: ["asked in a", "answered in a"] });
  stoa.store("b", { hidden: ["asked in b"] });
  await open(page, `${stoa.url}/settings/people`);
  await expect(page.getByText("An agent with a local terminal can read whatever Stoa's own user can")).toBeVisible();
  await page.getByLabel("Their name").fill("Sam");
  await button(page, "Invite").click();
  const card = page.getByRole("region", { name: "sam" });
  const link = await card.locator("code").innerText();
  await card.getByLabel("Access to a").selectOption("read");
  await expect(page.getByRole("region", { name: "Audit log" })).toContainText("Let sam read");

  const theirs = await browser.newPage();
  await theirs.goto(link);
  await theirs.getByLabel("Choose a password").fill("long enough");
  await button(theirs, "Join").click();
  await ready(theirs);
  await expect(sidebar(theirs).getByRole("link")).toHaveText([/asked in a/]);
  await sidebar(theirs).getByRole("link").click();
  await expect(replies(theirs)).toHaveText(["answered in a"]);
  await expect(theirs.getByText("You may read this profile, but not chat in it.")).toBeVisible();
  await button(theirs, "This profile").click();
  await expect(composer(theirs).or(button(theirs, "Branch from here")).or(theirs.getByRole("link", { name: "Settings" }))).toHaveCount(0);

  await card.getByLabel("Access to a").selectOption("chat");
  await expect(card).toContainText("As good as a shell here");
  await send(theirs, "mine");
  await expect(replies(theirs).last()).toHaveText("You said: mine");

  await card.getByLabel("Access to a").selectOption("");
  await expect(log(theirs)).toHaveCount(0);
  await expect(theirs.getByRole("alert")).toContainText("There is no profile named a");
  await expect(sidebar(theirs).getByRole("link")).toHaveCount(0);

  await open(page, `${stoa.url}/settings/account`);
  await page.getByRole("button", { name: "Sign out sam" }).click();
  await button(page.getByRole("dialog"), "Sign out").click();
  await theirs.getByLabel("Name").fill("sam");
  await theirs.getByLabel("Password").fill("long enough");
  await button(theirs, "Sign in").click();
  await ready(theirs);
  await theirs.close();
});

test("each one-time link and key stays until it is dismissed, also across a visit to another page", async ({ page, stoa }) => {
  stoa.configure("a", { terminal: { cwd: "~" } });
  await open(page, `${stoa.url}/settings/people`);
  const links = page.getByRole("main").locator(".success code");
  for (const name of ["kim", "sam"]) {
    await page.getByLabel("Their name").fill(name);
    await button(page, "Invite").click();
    await expect(page.getByRole("region", { name }).locator("code")).toContainText("/join?token=");
  }
  const shown = await links.allInnerTexts();
  expect(shown).toHaveLength(2);

  const sam = page.getByRole("region", { name: "sam" });
  await sam.getByLabel("Access to b").selectOption("read");
  await sam.getByLabel("Access to a").selectOption("read");
  await expect(sam.getByText("They see no files here")).toHaveCount(1);
  await sam.getByRole("link", { name: "choose a working directory" }).click();
  await expect(page).toHaveURL(/settings\/profiles\/a$/);
  await page.goBack();
  await expect(links).toHaveText(shown);
  await button(sam, "Dismiss").click();
  await expect(links).toHaveText([shown[0]]);

  await open(page, `${stoa.url}/p/a/channels`);
  const banners = page.getByRole("form", { name: "API" }).getByRole("status");
  for (const name of ["Editor", "Script"]) {
    await page.getByLabel("What the key is for").fill(name);
    await button(page, "Make a key").dblclick();
    await expect(banners.last()).toContainText(name);
  }
  await expect(banners).toHaveText([/Editor/, /Script/]);
  await button(page, "Revoke Editor").click();
  await button(page.getByRole("dialog"), "Revoke").click();
  await expect(banners).toHaveText([/Script/]);
});
