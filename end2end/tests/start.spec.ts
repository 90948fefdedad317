import { execFileSync } from "node:child_process";
import fs from "node:fs";

import { TOKEN, button, composer, expect, idle, log, open, ready, replies, run, say, send, sidebar, test, unfold } from "../support";
import { BINARY } from "../support/stoa";

test("the demo has work to review, answers what it suggests, and runs a tool after an approval", async ({ page, stoa }) => {
  await stoa.start(["demo"]);
  await open(page, `${stoa.url}/login?token=${TOKEN}`);
  await expect(page.getByText("Demo: real agent, scripted model")).toBeVisible();
  await expect(sidebar(page).getByRole("link")).toHaveCount(5);

  await page.getByRole("button", { name: "Clear out the build folder" }).click();
  await expect(page.getByRole("group", { name: "Run this command?" })).toContainText("rm -rf build");
  await button(page, "Allow once").click();

  await expect(replies(page).last()).toContainText("Hermes asked you before it ran");
  await idle(page);
  await unfold(page);
  await log(page).getByText("rm -rf build && ls").first().click();
  await expect(log(page).locator("details[open] pre").first()).toHaveText(/^notes.md\s+recipes$/);

  await sidebar(page).getByRole("link", { name: /^Fix the recipe scaler.*Kitchen/ }).click();
  await expect(log(page).locator(".card.changed .paths > *")).toHaveText(["scale.sh+2 −1", "test.sh+1"]);
  await button(log(page), "Review").click();
  await button(page, "Uncommitted").click();
  await button(page, "Write it for me").click();
  await expect(page.getByLabel("Commit text")).toHaveValue(/^Multiply first/);

  await sidebar(page).getByRole("link", { name: /^Start here/ }).click();
  await expect(replies(page)).toContainText("/goal Plan three dinners");
  await send(page, "/goal plan three dinners.");
  await expect(log(page)).toContainText("The goal is reached.");
  await expect(log(page).locator(".card.changed .paths > *")).toHaveText(["dinners.csvNew+2", "dinners.csv+2"]);

  await page.getByRole("link", { name: "Inbox" }).click();
  await expect(page.getByRole("region", { name: "Create the skill release-notes" })).toBeVisible();
  await expect(page.getByText("Renew the domain first.")).toBeVisible();
});

test("a conversation begun in the terminal is listed and goes on", async ({ page, stoa }) => {
  stoa.store("default", { earlier: ["asked in the terminal", "answered there"] });
  await open(page, stoa.url);

  await sidebar(page).getByRole("link", { name: /^asked in the terminal .*Terminal$/ }).click();
  await expect(replies(page)).toHaveText(["answered there"]);
  await send(page, "and here");

  await expect(replies(page)).toHaveText(["answered there", "You said: and here"]);
  await log(page).getByText(/^Today, \d\d:\d\d · \d+ s$/).click();
  await expect(log(page).getByText(stoa.home("default", "state.db"))).toBeVisible();
});

test("a profile with no model gets the first-run page, and then chats", async ({ page, stoa, tolerated }) => {
  tolerated.push(/status of 400/);
  stoa.configure("a", { model: null });
  await open(page, `${stoa.url}/p/a`);

  await button(page, "Load models").click();
  await expect(page.getByRole("alert")).toContainText("needs an API key");
  await page.getByLabel("Ollama", { exact: true }).check();
  await expect(page.getByLabel("Address")).toHaveValue("http://localhost:11434/v1");
  await page.getByLabel("Address").fill(stoa.modelUrl);
  await page.getByLabel("API key").fill("typed-key");
  await button(page, "Load models").click();
  await expect(page.getByText("It works, and offers 2 models.")).toBeVisible();
  await button(page, "Save and chat").click();
  await send(page, "hello");

  await expect(replies(page)).toHaveText(["You said: hello"]);
  expect(fs.readFileSync(stoa.home("a", ".env"), "utf8")).toContain("typed-key");
});

test("a draft outlasts an expired sign-in", async ({ page, context, stoa, tolerated }) => {
  tolerated.push(/status of 401/);
  await open(page, `${stoa.url}/p/a`);
  await context.clearCookies();

  await send(page, "not to be lost");
  await page.getByLabel("Sign-in link").fill(TOKEN);
  await button(page, "Sign in").click();

  await expect(composer(page)).toHaveValue("not to be lost");
  await expect(page).toHaveURL(`${stoa.url}/p/a`);
});

test("the server draws every page, also when it is the first that a tab loads", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/p/a`);
  await send(page, `${run("echo hello")}${say("Some **text**, and `code`.")}`);
  await expect(replies(page)).toHaveText(["Some text, and code."]);
  await idle(page);
  const [id] = await stoa.listed("a");
  const profilePages = ["", `/c/${id}`, "/approvals", "/skills", "/memory", "/cron", "/files", "/usage", "/channels", "/logs"];
  const settings = ["account", "people", "telegram", "profiles", "profiles/a"];
  const addresses = [...profilePages.map((rest) => `/p/a${rest}`), ...settings.map((name) => `/settings/${name}`), "/inbox", "/search"];

  for (const address of addresses) {
    const response = await page.goto(stoa.url + address);
    expect(await response?.text(), address).toContain("<h1");
    await ready(page);
  }

  const routes = execFileSync(BINARY, ["routes"], { encoding: "utf8" }).split("\n");
  const pages = routes.filter((route) => /^\/(p\/\{profile\}|settings|inbox|search)/.test(route));
  const notPages = /\/(v1|raw|uploads|export|import|media|upload|archive|terminal|transcribe|speak)\b/;
  const filled = pages.filter((route) => !notPages.test(route)).map((route) => route.replace("{profile}", "a").replace("{id}", id).replace(/\/$/, ""));
  expect(filled.filter((address) => !addresses.includes(address))).toEqual([]);
});
