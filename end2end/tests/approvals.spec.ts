import fs from "node:fs";

import type { Locator, Page } from "@playwright/test";

import { button, composer, expect, goTo, idle, log, open, replies, run, send, test, tool } from "../support";

const skill = (name: string) => `---\nname: ${name}\ndescription: Takes notes\n---\n\n# Notes\n\nWrite short notes.\n`;
const create = (name: string) => tool("skill_manage", { action: "create", name, content: skill(name) });

test("with the gate on, a skill is reviewed, approved into its profile alone, and used as a command", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/p/a/approvals`);
  await page.getByRole("switch", { name: "Ask before writing skills" }).click();
  await expect(page.getByRole("switch", { name: "Ask before writing skills" })).toBeChecked();
  await page.getByRole("link", { name: "New chat" }).click();
  const card = (name: string) => page.getByRole("region", { name: `Create the skill ${name}` });

  await send(page, create("notes") + create("unwanted"));
  await expect(card("unwanted")).toBeVisible();
  await expect(page.getByRole("link", { name: "Inbox 2" })).toBeVisible();
  await goTo(page, "Approvals");
  await expect(card("notes").locator("ins").last()).toBeVisible();
  await expect(card("notes").locator("ins").last()).toHaveText("Write short notes.");
  await button(card("notes"), "Preview").click();
  await expect(card("notes").getByRole("heading", { name: "Notes" })).toBeVisible();
  await button(card("notes"), "Approve").click();
  await expect(card("notes")).toHaveCount(0);
  await page.keyboard.press("j");
  await page.keyboard.press("r");

  await expect(page.getByRole("list", { name: "Decided" }).getByRole("listitem")).toHaveText([/Rejected.*unwanted.*by owner/, /Approved.*notes/]);
  expect(fs.readFileSync(stoa.home("a", "skills/notes/SKILL.md"), "utf8")).toBe(skill("notes"));
  const strays = [stoa.home("a", "skills/unwanted"), stoa.home("b", "skills/notes"), stoa.home("default", "skills/notes")];
  expect(strays.filter((path) => fs.existsSync(path))).toEqual([]);
  await page.getByRole("link", { name: "New chat" }).click();
  await composer(page).pressSequentially("/not");
  await expect(page.getByRole("option", { name: "/notes" })).toBeVisible();
  await composer(page).press("Tab");
  await expect(composer(page)).toHaveValue("/notes ");
  await composer(page).press("Enter");
  await expect(replies(page)).toContainText("You said");
  expect(JSON.stringify((await stoa.turns()).at(-1))).toContain("Write short notes.");
});

test("the same is done by typing, with no request reaching the model", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/p/a`);
  const output = log(page).locator(".output pre").last();
  await send(page, "/skills approval on");
  await expect(output).toContainText("on");
  await send(page, create("notes"));
  await expect(replies(page)).toHaveText(["Done."]);
  await idle(page);
  const asked = (await stoa.turns()).length;
  const id = fs.readdirSync(stoa.home("a", "pending/skills"))[0].replace(".json", "");

  for (const [command, answer] of [["pending", id], [`diff ${id}`, "Write short notes."], [`approve ${id}`, "Approved 1"]]) {
    await send(page, `/skills ${command}`);
    await expect(output).toContainText(answer);
  }

  expect(fs.readFileSync(stoa.home("a", "skills/notes/SKILL.md"), "utf8")).toBe(skill("notes"));
  expect(await stoa.turns()).toHaveLength(asked);
});

test("Approve all leaves a write that arrived after the click", async ({ page, stoa }) => {
  stoa.configure("a", { skills: { write_approval: true } });
  await open(page, `${stoa.url}/p/a/approvals`);
  await stoa.submit("a", create("first") + create("second"));
  await expect(page.locator(".write")).toHaveCount(2);

  await button(page, "Approve all").click();
  await stoa.submit("a", create("late"));
  await expect(page.locator(".write")).toHaveCount(3);
  await button(page.getByRole("dialog"), "Approve").click();

  await expect(page.locator(".write > header")).toHaveText([/late/]);
  expect(fs.readdirSync(stoa.home("a", "skills")).filter((name) => !name.startsWith("."))).toEqual(["first", "second"]);
});

test("Approve all applies a chain of writes as shown, and leaves out one that has no diff", async ({ page, stoa }) => {
  stoa.configure("a", { skills: { write_approval: true } });
  const patch = (name: string) => tool("skill_manage", { action: "patch", name, old_string: "short", new_string: "long" });
  const script = tool("skill_manage", { action: "write_file", name: "notes", file_path: "scripts/run.sh", file_content: "echo hi" });
  await open(page, `${stoa.url}/p/a/approvals`);
  await stoa.submit("a", create("notes") + patch("notes") + script + patch("missing"));
  const cards = page.locator(".write");

  await expect(cards).toHaveCount(4);
  await expect(cards.nth(1).locator("ins")).toHaveText("Write long notes.");
  await expect(cards.nth(2).locator("ins")).toHaveText("echo hi");
  await expect(cards.nth(2)).toContainText("Shown on top of the earlier write");
  await button(page, "Approve all").click();
  await expect(page.getByRole("dialog")).toContainText(/Approve 3 writes\?.*leaves out 1 write/s);
  await button(page.getByRole("dialog"), "Approve").click();

  await expect(cards).toHaveText([/missing.*cannot be approved/s]);
  await expect(button(page, "Approve all")).toBeDisabled();
  expect(fs.readFileSync(stoa.home("a", "skills/notes/scripts/run.sh"), "utf8")).toBe("echo hi");
});

/** Clicks the first of two buttons, and clicks there again as soon as the second has taken its place. */
async function clickTwice(page: Page, buttons: Locator): Promise<void> {
  await expect(buttons).toHaveCount(2);
  await buttons.first().hover();
  // The page's time stands still but for its short delays, however long the server takes.
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 1000);
  await page.mouse.down();
  await page.mouse.up();
  await expect(async () => {
    await page.clock.runFor(100);
    expect(await buttons.count()).toBe(1);
  }).toPass();
  await page.clock.runFor(400);
  await expect(buttons).toBeDisabled();
  await page.mouse.down();
  await page.mouse.up();
  await page.clock.resume();
  await expect(buttons).toBeEnabled();
}

test("a second click does not approve the write that slides under the pointer", async ({ page, stoa }) => {
  stoa.configure("a", { skills: { write_approval: true } });
  await open(page, `${stoa.url}/p/a/approvals`);
  await stoa.submit("a", create("first") + create("second"));

  await clickTwice(page, button(page, "Approve"));

  expect(fs.readdirSync(stoa.home("a", "skills")).filter((name) => !name.startsWith("."))).toEqual(["first"]);
});

test("in the inbox a command hides no character, and a second click does not allow the next", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/inbox`);
  await stoa.submit("a", run("rm -rf one\u202e\u200b"));
  await expect(page.locator(".ask pre")).toHaveText("rm -rf one⟨U+202E⟩⟨U+200B⟩");
  await stoa.submit("a", run("rm -rf two"));

  await clickTwice(page, button(page, "Allow once"));

  await expect(page.locator(".ask pre")).toHaveText("rm -rf two");
});

test("a skill is created, edited, found, disabled and deleted on its page", async ({ page, stoa, tolerated }) => {
  // Its history may be asked for once more, between its deletion and the leaving of its page.
  tolerated.push(/status of 404/);
  await open(page, `${stoa.url}/p/a/skills`);

  await button(page, "New skill").click();
  await page.getByLabel("Name").fill("tea");
  await page.getByLabel("When the agent should use it").fill("Brewing: how long?");
  await page.getByLabel("Instructions").fill("Three minutes.");
  await button(page, "Create").click();
  await button(page, "Edit").click();
  await page.getByLabel("Text").fill((await page.getByLabel("Text").inputValue()).replace("Three", "Four"));
  await button(page, "Save").click();
  await expect(page.locator(".prose p")).toHaveText("Four minutes.");
  await page.getByRole("switch", { name: "Enabled" }).click();
  await expect(page.getByRole("switch", { name: "Enabled" })).not.toBeChecked();
  await page.getByRole("link", { name: "All skills" }).click();
  await page.getByLabel("Search skills").fill("brewing");
  await page.getByRole("link", { name: "tea Disabled" }).click();
  await button(page, "Delete").click();
  await button(page.getByRole("dialog"), "Delete").click();

  await expect(page.getByText("No skills yet")).toBeVisible();
  expect(fs.existsSync(stoa.home("a", "skills/tea"))).toBe(false);
});

test("a memory saved over the agent's change shows the conflict and keeps both", async ({ page, stoa }) => {
  const file = stoa.home("a", "memories/MEMORY.md");
  fs.writeFileSync(file, "old & <kept>");
  await open(page, `${stoa.url}/p/a/memory`);
  const form = page.getByRole("form", { name: "MEMORY.md" });

  await expect(form.getByRole("textbox")).toHaveValue("old & <kept>");
  await form.getByRole("textbox").fill("old & <kept>\n§\nmine");
  await expect(form).toContainText("19 of 2,200 characters");
  fs.appendFileSync(file, "\n§\ntheirs");
  await button(form, "Save").click();
  await expect(form.locator("ins").last()).toHaveText("theirs");
  await button(form, "Save").click();

  await expect.poll(() => fs.readFileSync(file, "utf8")).toBe("old & <kept>\n§\nmine\n§\ntheirs");
});
