import fs from "node:fs";

import type { Locator, Page } from "@playwright/test";

import { button, expect, goTo, idle, log, open, replies, send, test, tool } from "../support";

async function save(page: Page, form: Locator, verb: string, shown: string | RegExp): Promise<void> {
  await button(form, verb).click();
  await expect(page.getByRole("dialog").locator(".diff").first()).toContainText(shown);
  await button(page.getByRole("dialog"), "Save").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
}

test("a profile is created and set up on the page, chats, runs a job, and shows the file that it wrote", async ({ page, stoa }) => {
  const form = (name: string) => page.getByRole("form", { name, exact: true });
  const workspace = `${stoa.folder}/research`;
  fs.mkdirSync(workspace);
  await open(page, `${stoa.url}/settings/profiles`);

  await button(page, "New profile").click();
  await page.getByLabel("Name").fill("research");
  await page.getByLabel("Start as").selectOption("a");
  await page.getByLabel("Keys").uncheck();
  await button(page, "Create").click();
  const card = page.getByRole("region", { name: "research" });
  await expect(card).toContainText("Stopped");
  stoa.keepOffline("research");
  await card.getByRole("link", { name: "Settings" }).click();

  await button(page, "Change").click();
  await page.getByLabel("Another OpenAI-compatible URL").check();
  await page.getByLabel("Address").fill(stoa.modelUrl);
  await page.getByLabel("API key").fill("key-of-research");
  await button(page, "Test").click();
  await expect(page.getByText("It works")).toBeVisible();
  await save(page, page.getByRole("region", { name: "Provider" }), "Review", "CUSTOM_PROVIDER_API_KEY");
  await expect(form("Keys").getByRole("listitem").filter({ hasText: "CUSTOM_PROVIDER_API_KEY" })).toContainText("Set");
  await page.getByLabel("Working directory").fill(workspace);
  await save(page, form("Terminal"), "Review", workspace);
  await page.getByLabel("Threshold").fill("0.1");
  await expect(form("Compression")).toContainText("really fire at 96000 tokens");
  await save(page, form("Compression"), "Review", "0.1");
  await expect(page.getByLabel("YAML", { exact: true })).toHaveValue(/threshold"?: 0\.1/);
  expect(await page.content()).not.toContain("key-of-research");

  await page.getByRole("link", { name: "New chat" }).click();
  await send(page, `${tool("write_file", { path: "plan.md", content: "# The plan" })}[[say It is in \`plan.md\`.]]`);
  await expect(replies(page)).toHaveText(["It is in plan.md."]);
  await idle(page);
  await expect(log(page)).toContainText("Changed 1 file");
  await button(replies(page), "plan.md").click();
  await expect(page.getByRole("complementary", { name: "Files" }).getByRole("heading", { name: "The plan" })).toBeVisible();

  await goTo(page, "Jobs");
  await expect(page.getByText("Nothing is running that would fire these jobs")).toBeVisible();
  await button(page, "New job").click();
  await page.getByLabel("Name").fill("Digest");
  await page.getByLabel("What the agent should do").fill(tool("write_file", { path: "digest.txt", content: "from the job" }));
  await page.getByLabel("Repeat").selectOption("Every day");
  await expect(form("Job")).toContainText("At 08:00 every day");
  await button(page, "Save").click();
  await button(page, "Run now").click();
  await expect(page.getByRole("link", { name: "Open and reply" })).toHaveCount(1);
  await expect(button(page, "Run now")).toBeEnabled();

  await goTo(page, "Files");
  await button(page, "digest.txt").click();
  await expect(page.locator(".viewer pre").last()).toHaveText("from the job");
  await goTo(page, "Usage");
  await expect(page.getByRole("region", { name: "By source" }).getByRole("listitem")).toHaveText([/tokens · cost unknown/, /tokens · cost unknown/]);
  await goTo(page, "Logs");
  await expect(page.getByRole("region", { name: "Logs" }).locator("pre")).not.toBeEmpty();
});

test("a broken config is mended on the page, and a save is undone with one click", async ({ page, stoa }) => {
  const file = stoa.home("a", "config.yaml");
  fs.writeFileSync(file, "model:\n  default: scripted\n\tprovider: custom\n");
  await open(page, `${stoa.url}/settings/profiles/a`);
  const form = (name: string) => page.getByRole("form", { name, exact: true });

  await expect(page.getByRole("alert")).toContainText("line 3");
  await page.getByLabel("YAML", { exact: true }).fill("model:\n  default: scripted\n  provider: custom\n");
  await save(page, form("config.yaml"), "Review", "provider");
  await form("Personality").getByRole("combobox").selectOption("concise");
  await expect(form("Personality")).toContainText("You are a concise assistant");
  await save(page, form("Personality"), "Review", "personality: concise");
  await page.getByLabel("Task Planning").uncheck();
  await save(page, form("Toolsets"), "Review", "platform_toolsets");
  await page.getByLabel("Server name").fill("notes");
  await page.getByLabel("Command, URL or JSON").fill('notes-mcp --from "My Notes"');
  await save(page, form("Add a server"), "Add", '["--from", "My Notes"]');
  await expect(page.getByRole("switch", { name: "notes" })).toBeChecked();
  await button(page, "Restore the previous version").click();

  await expect(page.getByRole("switch", { name: "notes" })).toHaveCount(0);
  await expect(page.getByLabel("Task Planning")).not.toBeChecked();
  expect(fs.readFileSync(file, "utf8")).not.toContain("mcp_servers");
});

test("a profile made in a terminal appears, and is renamed, exported, imported and deleted", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/settings/profiles`);
  const [cards, dialog] = [page.locator(".profile-cards h2"), page.getByRole("dialog")];

  fs.mkdirSync(stoa.home("made"));
  fs.writeFileSync(stoa.home("made", "SOUL.md"), "Be kind.");
  await button(page, "More for made").click();
  await button(page, "Rename").click();
  await dialog.getByLabel("New name").fill("named");
  await button(dialog, "Rename").click();
  await button(page, "More for named").click();
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "Export", exact: true }).click()]);
  const buffer = fs.readFileSync(await download.path());
  await page.locator(".top-bar input[type=file]").setInputFiles({ name: "copy.tar.gz", mimeType: "application/gzip", buffer });
  await button(dialog, "Import").click();
  await expect(cards).toHaveText(["default", "a", "b", "copy", "named"]);
  await button(page, "More for named").click();
  await button(page, "Delete").click();
  await dialog.getByLabel("Type its name").fill("named");
  await button(dialog, "Delete").click();

  await expect(cards).toHaveText(["default", "a", "b", "copy"]);
});

test("a file is created, edited past a conflict, renamed and deleted, and an upload is previewed", async ({ page, stoa, tolerated }) => {
  tolerated.push(/status of 40[49]/);
  await open(page, `${stoa.url}/p/a/files`);
  const dialog = page.getByRole("dialog");

  await button(page, "Actions for the workspace").click();
  await button(page, "New file").click();
  await dialog.getByLabel("Name").fill("list.txt");
  await button(dialog, "Create").click();
  await button(page, "Edit the file").click();
  await page.getByLabel("File text").fill("mine");
  fs.writeFileSync(stoa.workspace("a", "list.txt"), "theirs");
  await button(page, "Save").click();
  await expect(page.locator(".viewer .result")).toHaveText("theirs");
  await button(page, "Save mine over it").click();
  await button(page, "Rename the file").click();
  await dialog.getByLabel("Path").fill("kept.txt");
  await button(dialog, "Rename").click();
  await expect(page).toHaveURL(/kept\.txt/);
  await expect(page.locator(".viewer pre").last()).toHaveText("mine");
  await button(page, "Delete the file").click();
  await button(dialog, "Delete").click();
  await expect(page.getByText("No file is open")).toBeVisible();

  const buffer = Buffer.from('<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>');
  await page.locator(".tree input[type=file]").setInputFiles({ name: "dot.svg", mimeType: "image/svg+xml", buffer });
  await button(page, "dot.svg").click();
  await expect(page.getByRole("img", { name: "dot.svg" })).toHaveJSProperty("naturalWidth", 7);
  expect(fs.readdirSync(stoa.workspace("a"))).toEqual(["dot.svg"]);
});
