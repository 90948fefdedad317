// Providers, MCP servers, skills and platforms are set up on the page.

import fs from "node:fs";
import path from "node:path";

import type { Locator, Page } from "@playwright/test";

import { button, composer, expect, goTo, idle, open, replies, send, test, tool } from "../support";
import { audit } from "../support/axe";
import { MCP_SERVER } from "../support/stoa";

const region = (page: Page, name: string): Locator => page.getByRole("region", { name, exact: true });
const form = (page: Page, name: string): Locator => page.getByRole("form", { name, exact: true });

async function confirm(page: Page, verb: string, shown: string): Promise<void> {
  await expect(page.getByRole("dialog")).toContainText(shown);
  await button(page.getByRole("dialog"), verb).click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
}

test("a profile signs in to a subscription by device code, chats, and fails over to a fallback", async ({ page, context, stoa, tolerated }) => {
  // The portal has no icon.
  tolerated.push(/status of 404/);
  const portal = stoa.modelUrl.replace(/\/v1$/, "");
  fs.appendFileSync(stoa.home("a", ".env"), `HERMES_PORTAL_BASE_URL=${portal}\nNOUS_INFERENCE_BASE_URL=${stoa.modelUrl}\n`);
  stoa.configure("a", { providers: { second: { base_url: stoa.modelUrl, api_key: "second-key" } } });
  const untouched = stoa.files("b");
  await open(page, `${stoa.url}/p/a`);
  await send(page, "/login");
  if (process.env.STOA_TEST_HERMES === "0.19") await goTo(page, "Settings");

  await button(page, "Change").click();
  await page.getByLabel("Find a provider").fill("nous");
  await page.getByRole("radio", { name: "Nous Research" }).check();
  await button(page, "Sign in to Nous Research").click();
  await expect(page.getByRole("group", { name: "Signing in" })).toContainText("CODE-1");
  await page.reload();
  await expect(page.getByRole("group", { name: "Signing in" })).toContainText("CODE-1");
  await audit(page, "a sign-in");
  const [approval] = await Promise.all([context.waitForEvent("page"), page.getByRole("group", { name: "Signing in" }).getByRole("link").click()]);
  await expect(region(page, "Provider")).toContainText(/Signed in\. Its token's expiry: .+ Hermes renews it\./);
  await approval.close();
  await page.getByPlaceholder("Load models to choose one").fill("scripted");
  await button(region(page, "Provider"), "Review").click();
  await confirm(page, "Save", "nous");
  await page.getByLabel("Provider of the fallback").fill("secnod");
  await page.getByLabel("Name of the fallback").fill("spare");
  await button(form(page, "Fallback models"), "Add").click();
  await expect(page.getByText("Hermes knows no provider named secnod.")).toBeVisible();
  await page.getByLabel("Provider of the fallback").fill("second");
  await button(form(page, "Fallback models"), "Add").click();
  await confirm(page, "Save", "fallback_providers");
  await expect(form(page, "Fallback models").getByRole("listitem")).toContainText("spare");
  expect(await page.content()).not.toContain("portal-access-token");

  await page.getByRole("link", { name: "New chat" }).click();
  await send(page, "hello");
  await expect(replies(page)).toHaveText(["You said: hello"]);
  await idle(page);
  await send(page, "[[fail-once 404 The model is gone]][[say The spare one answers.]]");
  await expect(replies(page).last()).toHaveText("The spare one answers.");
  expect((await stoa.turns()).map((turn) => turn.model)).toEqual(["scripted", "scripted", "spare"]);

  await page.getByTitle("Model and reasoning effort").click();
  await page.getByLabel("Find a model").fill("spare");
  await button(page, "Favourite: spare").click();
  await page.reload();
  await page.getByTitle("Model and reasoning effort").click();
  await expect(page.getByRole("group", { name: "Favourites" })).toContainText("spare");
  await page.getByLabel("Find a model").fill("spare");
  await page.keyboard.press("Enter");
  await expect(page.getByTitle("Model and reasoning effort")).toHaveText("spare");
  expect(stoa.files("b")).toEqual(untouched);
});

test("an MCP server is added and its tool is called, and a broken one shows its own error", async ({ page, stoa, tolerated }) => {
  tolerated.push(/status of 400/);
  stoa.configure("a", { tools: { tool_search: { enabled: "off" } } });
  await open(page, `${stoa.url}/settings/profiles/a`);
  const server = (name: string) => region(page, "MCP servers").getByRole("listitem", { name });
  const add = async (name: string, command: string) => {
    await page.getByLabel("Command, URL or JSON").fill(command);
    await page.getByLabel("Variables, one a line").fill("SUMS_API_KEY=key-of-the-server");
    await page.getByLabel("Server name").fill(name);
    await button(form(page, "Add a server"), "Add").click();
    await confirm(page, "Save", `MCP_${name.toUpperCase()}_SUMS_API_KEY`);
  };

  await page.getByLabel("Command, URL or JSON").fill('{"a": "b" "c"}');
  await button(form(page, "Add a server"), "Add").click();
  await expect(form(page, "Add a server").getByRole("alert")).toContainText("not valid JSON");
  await add("broken", `${MCP_SERVER} --broken`);
  await button(server("broken"), "Test").click();
  await expect(server("broken").getByRole("alert")).toContainText("The database at /nowhere refused");
  await expect(server("broken")).toContainText("Failed");
  expect(await page.content()).not.toContain("key-of-the-server");
  await button(page, "Remove broken").click();
  await confirm(page, "Save", "broken");
  await add("sums", MCP_SERVER);
  await expect(server("sums")).toContainText("Connected");
  await button(server("sums"), "Test").click();
  await page.getByRole("switch", { name: "erase" }).click();
  await confirm(page, "Save", "exclude");
  await expect(page.getByRole("switch", { name: "erase" })).not.toBeChecked();
  await expect(server("sums")).toContainText("Connected");
  await audit(page, "MCP servers");

  await page.getByRole("link", { name: "New chat" }).click();
  await send(page, `${tool("mcp__sums__add", { a: 2, b: 3 })}[[result]]`);
  await expect(replies(page)).toContainText(["The sum is 5, with the key."]);
});

test("a skill is shown, installed, run, updated and copied, and a platform is turned on, on a phone", async ({ page, stoa }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  const file = path.join(stoa.folder, "roses/SKILL.md");
  const write = (body: string) => fs.writeFileSync(file, `---\nname: roses\ndescription: Grows roses\n---\n\n${body}\n`);
  fs.mkdirSync(path.dirname(file));
  write("Prune in March.");
  await open(page, `${stoa.url}/p/a/skills`);

  await button(page, "Install").click();
  await page.getByLabel("Words, URL or path").fill(path.dirname(file));
  await button(page, "Find").click();
  await expect(page.getByRole("dialog")).toContainText("Hermes' scan found nothing");
  await audit(page, "a skill's preview");
  await confirm(page, "Install", "Prune in March.");
  await page.getByRole("link", { name: /^roses/ }).click();
  write("Prune in April.");
  await button(page, "Check for an update").click();
  await confirm(page, "Update", "April");
  await button(page, "Copy to b").click();
  await confirm(page, "Install", "April");
  await button(page, "Compare and restore").click();
  await confirm(page, "Restore", "March");
  await expect(region(page, "SKILL.md")).toContainText("Prune in March.");
  expect(fs.readFileSync(stoa.home("b", "skills/roses/SKILL.md"), "utf8")).toContain("April");

  await open(page, `${stoa.url}/p/a`);
  await composer(page).pressSequentially("/ros");
  await page.getByRole("option", { name: /roses/ }).click();
  await button(page, "Send").click();
  await expect(replies(page)).toHaveCount(1);
  expect(JSON.stringify(await stoa.turns())).toContain("Prune in March.");
  await idle(page);

  await send(page, "/platforms");
  await region(page, "Other platforms").getByText("Discord", { exact: true }).click();
  await form(page, "Discord").getByPlaceholder("DISCORD_BOT_TOKEN").fill("a-bot-token");
  await button(form(page, "Discord"), "Turn on").click();
  await confirm(page, "Save", "DISCORD_BOT_TOKEN");
  await expect(button(form(page, "Discord"), "Turn off")).toBeVisible();
  await audit(page, "a platform's form");
});
