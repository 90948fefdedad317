// The forms for settings, the provider and jobs keep what is typed, and say only what is so.

import fs from "node:fs";

import type { Page } from "@playwright/test";

import { button, composer, expect, goTo, idle, open, ready, replies, send, test, tool } from "../support";

const form = (page: Page, name: string) => page.getByRole("form", { name, exact: true });
const setting = (path: string, value: unknown) => ({ profile: "a", edit: { values: [{ path: path.split("."), value }] } });

test("a setting that is being typed outlives another save, a closed dialog and a reload", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/settings/profiles/a`);
  const seconds = page.getByLabel("Seconds to answer in");
  const model = page.getByLabel("Model", { exact: true });
  await seconds.fill("77");

  await stoa.call("save_settings", setting("approvals.timeout", 5));
  await stoa.call("save_settings", setting("model.default", "scripted-large"));
  await expect(model).toHaveValue("scripted-large");
  await button(form(page, "Approvals"), "Review").click();
  await button(page.getByRole("dialog"), "Cancel").click();
  await page.reload();
  await ready(page);
  await expect(seconds).toHaveValue("77");

  await button(form(page, "Approvals"), "Revert").click();
  await expect(seconds).toHaveValue("5");
  await model.fill(" scripted ");
  await button(form(page, "Model and reasoning"), "Review").click();
  await button(page.getByRole("dialog"), "Save").click();
  await expect(model).toHaveValue("scripted");
  await expect(page.getByText("Not saved yet")).toHaveCount(0);
});

test("a restore shows the hand edit that it would undo", async ({ page, stoa, tolerated }) => {
  tolerated.push(/status of 409/);
  await stoa.call("save_settings", setting("approvals.timeout", 5));
  await open(page, `${stoa.url}/settings/profiles/a`);
  const file = stoa.home("a", "config.yaml");
  fs.appendFileSync(file, "# by hand\n");

  await button(page, "Restore the previous version").click();

  await expect(page.getByRole("dialog")).toContainText("# by hand");
  expect(fs.readFileSync(file, "utf8")).toContain("# by hand");
  await button(page.getByRole("dialog"), "Restore").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  expect(fs.readFileSync(file, "utf8")).not.toContain("timeout");
});

test("the provider's form says that it works only of what was tested, and keeps all but the key", async ({ page, stoa }) => {
  stoa.configure("a", { model: { api_key: "${MY_KEY}" } });
  await open(page, `${stoa.url}/settings/profiles/a`);
  await expect(form(page, "Keys").getByRole("listitem").filter({ hasText: "MY_KEY" })).toContainText("Needed");
  await button(page, "Change").click();
  await expect(page.getByLabel("Another OpenAI-compatible URL")).toBeChecked();
  await expect(page.getByLabel("Address")).toHaveValue(stoa.modelUrl);
  await page.getByLabel("API key").fill("typed-key");
  await button(page, "Test").click();
  await expect(page.getByText("It works")).toBeVisible();

  await page.getByLabel("Address").fill("http://127.0.0.1:1/v1");
  await expect(page.getByText("It works")).toHaveCount(0);

  await page.getByLabel("Ollama", { exact: true }).check();
  await expect(page.getByLabel("API key")).toHaveValue("");
  await page.getByLabel("Another OpenAI-compatible URL").check();
  await expect(page.getByLabel("API key")).toHaveValue("typed-key");
  await page.reload();
  await expect(page.getByLabel("Address")).toHaveValue("http://127.0.0.1:1/v1");
  await expect(page.getByLabel("Another OpenAI-compatible URL")).toBeChecked();
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain("typed-key");
});

test("a job's form outlives a reload and its job, and a one-time job stays after it has run", async ({ page, stoa }) => {
  const job = { name: "Once", prompt: "first", schedule: "2099-01-31T09:00" };
  const id = await stoa.call<string>("save_job", { profile: "a", job });
  await open(page, `${stoa.url}/p/a/cron`);
  const prompt = page.getByLabel("What the agent should do");
  await button(page, "Edit").click();
  await expect(page.getByLabel("Schedule")).toHaveValue("2099-01-31 09:00");
  await prompt.fill("[[say Done]]");

  await page.reload();
  await ready(page);
  await expect(prompt).toHaveValue("[[say Done]]");
  await stoa.call("act_on_job", { profile: "a", id, action: "delete" });
  await expect(page.getByRole("alert")).toContainText("has been deleted");
  await expect(prompt).toHaveValue("[[say Done]]");
  await button(page, "Save").click();
  await expect(form(page, "Job")).toHaveCount(0);

  await button(page, "Run now").click();
  const card = page.getByRole("region", { name: "Once" });
  await expect(card).toContainText("Finished");
  await expect(card.getByRole("link", { name: "Open and reply" })).toHaveCount(1);
  await page.reload();
  await ready(page);
  await expect(form(page, "Job")).toHaveCount(0);
});

test("an edit of a message, an answer and a new server outlast another page", async ({ page, stoa }) => {
  const leaveAndReturn = async () => {
    await goTo(page, "Memory");
    await expect(page.getByRole("heading", { name: "Memory", exact: true })).toBeVisible();
    await page.goBack();
  };
  await open(page, `${stoa.url}/p/a`);
  await send(page, "hello");
  await expect(replies(page)).toHaveText(["You said: hello"]);
  await idle(page);

  await button(page, "Edit").click();
  await page.getByLabel("What you said").fill("rewritten");
  await leaveAndReturn();
  await expect(page.getByLabel("What you said")).toHaveValue("rewritten");
  await button(page, "Cancel").click();
  await send(page, tool("clarify", { questions: [{ question: "Who?" }] }));
  await page.getByLabel("Your own answer").fill("the heron");
  await leaveAndReturn();
  await expect(page.getByLabel("Your own answer")).toHaveValue("the heron");
  await expect(page.getByLabel("What you said")).toHaveCount(0);

  await goTo(page, "Settings");
  await page.getByLabel("Server name").fill("mine");
  await leaveAndReturn();
  await expect(page.getByLabel("Server name")).toHaveValue("mine");
});

test("an undo gives its message back although the page is reloaded meanwhile", async ({ page, stoa }) => {
  stoa.store("a", { chat: ["hello", "hi"] });
  await open(page, `${stoa.url}/p/a/c/chat`);
  // The server carries it out, and its answer never arrives.
  await page.route("**/api/submit", (route) => route.fetch(), { times: 1 });

  await button(page, "More actions").click();
  await button(page, "Undo the last turn").click();
  await button(page.getByRole("dialog"), "Undo").click();
  await expect(replies(page)).toHaveCount(0);
  await page.reload();

  await expect(composer(page)).toHaveValue("hello");
});
