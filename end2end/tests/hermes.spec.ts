import fs from "node:fs";

import { button, expect, idle, log, open, ready, replies, run, said, send, sidebar, test, tool } from "../support";

test("a command, a staged skill, a staged memory and a compression, behind Hermes' launcher", async ({ page, stoa }) => {
  const gate = { write_approval: true };
  stoa.configure("a", { skills: gate, memory: gate, compression: { protect_last_n: 4 } });
  const earlier = Array.from({ length: 16 }, (_, index) => `line ${index} ${"and more ".repeat(300)}`.trim());
  stoa.store("a", { earlier });
  fs.mkdirSync(stoa.workspace("a", "build"));
  await open(page, `${stoa.url}/p/a`);
  await sidebar(page).getByRole("link", { name: /^line 0/ }).click();
  await expect(page).toHaveURL(`${stoa.url}/p/a/c/earlier`);
  await expect(said(page)).toHaveCount(8);

  await send(page, `tidy ${run("rm -rf build")}`);
  await button(page, "Allow once").click();
  await expect(replies(page).last()).toHaveText("Done.");
  expect(fs.existsSync(stoa.workspace("a", "build"))).toBe(false);

  const skill = "---\nname: notes\ndescription: Takes notes\n---\n\nWrite short notes.\n";
  const operations = [{ action: "create", name: "notes", content: skill }];
  await send(page, `learn ${tool("skill_manage", { operations })}${tool("memory", { action: "add", target: "memory", content: "Likes tea" })}`);
  const [skillCard, memoryCard] = ["Create the skill notes", "Add to MEMORY.md"].map((name) => page.getByRole("region", { name }));
  await expect(memoryCard).toContainText("Likes tea");
  await idle(page);
  expect(fs.existsSync(stoa.home("a", "memories/MEMORY.md"))).toBe(false);
  await button(skillCard, "Approve").click();
  await expect(skillCard).toHaveCount(0);
  await button(memoryCard, "Reject").click();
  await expect(memoryCard).toHaveCount(0);
  expect(fs.readFileSync(stoa.home("a", "skills/notes/SKILL.md"), "utf8")).toBe(skill);

  await send(page, "/compress");
  await expect(log(page).getByText("A scripted summary")).toBeAttached();
  await idle(page);
  await send(page, "and on");
  await expect(replies(page).last()).toHaveText("You said: and on");
  await page.reload();
  await ready(page);
  await expect(said(page)).toHaveText([...[0, 2, 4, 6, 8, 10, 12, 14].map((n) => new RegExp(`^line ${n} `)), /^tidy/, /^learn/, "and on"]);
  expect([await stoa.listed("a"), await stoa.listed("default")]).toEqual([["earlier"], []]);
  expect(fs.existsSync(stoa.home("a", "memories/MEMORY.md"))).toBe(false);
});

test("several questions are asked one at a time, and one takes several choices", async ({ page, stoa }) => {
  const questions = [{ question: "Your name?" }, { question: "Toppings?", choices: ["ham", "egg", "kale"], multi_select: true }];
  await open(page, `${stoa.url}/p/a`);
  await send(page, `${tool("clarify", { questions })}[[result]]`);
  const card = page.getByRole("group", { name: "The agent asks" });

  await expect(card).toContainText("Question 1 of 2");
  await card.getByLabel("Your own answer").fill("Ada");
  await button(card, "Answer").click();
  await expect(card).toContainText("Question 2 of 2");
  await card.getByLabel("egg").check();
  await card.getByLabel("kale").check();
  await card.getByLabel("Something else").fill("olives");
  await button(card, "Answer").click();

  await expect(replies(page)).toContainText(/Ada.*\["egg", "kale", "olives"\]\}/);
});

test("a double click answers one question, and not the next as well", async ({ page, stoa }) => {
  const questions = ["Back up first?", "Delete everything?"].map((question) => ({ question, choices: ["Yes", "No"] }));
  await open(page, `${stoa.url}/p/a`);
  await send(page, tool("clarify", { questions }));
  const card = page.getByRole("group", { name: "The agent asks" });
  await expect(card).toContainText("Back up first?");
  // No time passes on the page between the two clicks.
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 1000);

  await button(card, "No").click();

  await expect(card).toContainText("Delete everything?");
  await expect(button(card, "No")).toBeDisabled();
  await page.clock.resume();
  await expect(button(card, "No")).toBeEnabled();
});

test("Settings names the Hermes in use, and says that it prunes until that is switched off", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/settings/profiles/a`);
  const hermes = page.getByRole("region", { name: "Hermes", exact: true });
  const pruning = page.getByRole("form", { name: "Old conversations" });

  await expect(hermes).toContainText(/Version0\.22\.2.*TestedYes.*Switched offNothing/);
  await expect(pruning).toContainText("idle for 90 days. Pin one to keep it.");
  await pruning.getByRole("switch").click();
  await button(pruning, "Review").click();
  await button(page.getByRole("dialog"), "Save").click();

  await expect(pruning).toContainText("Hermes keeps every conversation.");
});
