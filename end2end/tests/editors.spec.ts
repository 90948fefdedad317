// Drafts, saves and conflicts in every editor, and the addresses of files and skills.

import fs from "node:fs";
import path from "node:path";

import type { Page } from "@playwright/test";

import { button, expect, goTo, open, ready, run, test } from "../support";

const skill = (name: string, body: string) => `---\nname: ${name}\ndescription: About it\n---\n\n${body}\n`;
const field = (page: Page, name: string) => page.getByRole("textbox", { name, exact: true });
const form = (page: Page, name: string) => page.getByRole("form", { name, exact: true });
const link = (page: Page, name: string) => page.getByRole("link", { name, exact: true });
const read = (file: string) => fs.readFileSync(file, "utf8");

function write(file: string, text: string): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}

/** Holds back the calls of a server function, until the function that it returns is called. */
async function hold(page: Page, name: string): Promise<() => void> {
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route(`**/api/${name}`, async (route) => {
    await released;
    await route.continue();
  });
  return release;
}

const EDITORS = [
  { address: "/p/a/files?path=note.txt", opener: "Edit the file", name: "File text" },
  { address: "/p/a/skills?skill=tea", opener: "Edit", name: "Text" },
  { address: "/p/a/skills", opener: "New skill", name: "Instructions" },
  { address: "/p/a/memory", name: "SOUL.md" },
  { address: "/settings/profiles/a", name: "YAML" },
  { address: "/settings/profiles/a", name: "What to add to the agent's prompt" },
];

for (const { address, opener, name } of EDITORS) {
  test(`a draft in "${name}" survives leaving, Back and a reload, in its own profile, until it is discarded`, async ({ page, stoa }) => {
    for (const profile of ["a", "b"]) {
      write(stoa.workspace(profile, "note.txt"), "a note");
      write(stoa.home(profile, "skills/drinks/tea/SKILL.md"), skill("tea", "Brew."));
    }
    const begin = async (url: string) => {
      await open(page, stoa.url + url);
      if (opener) await button(page, opener).click();
    };
    await begin(address);
    const stored = await field(page, name).inputValue();
    const typed = `${stored}\n# typed <&>`;
    await field(page, name).fill(typed);

    await link(page, "New chat").click();
    await expect(field(page, "Message")).toBeVisible();
    await page.goBack();
    await expect(field(page, name)).toHaveValue(typed);
    await begin(address.replace(/\/a\b/, "/b"));
    await expect(field(page, name)).not.toHaveValue(/typed/);
    await open(page, stoa.url + address);
    await expect(field(page, name)).toHaveValue(typed);
    await expect(page.locator(".draft-notice")).toContainText("draft");

    await button(page, "Discard").click();
    if (opener === "New skill") await button(page.getByRole("dialog"), "Discard").click();
    await expect(page.locator(".draft-notice")).toHaveCount(0);
    await begin(address);
    await expect(field(page, name)).toHaveValue(stored);
  });
}

test("each tab keeps its own draft, one that may hold a key ends with its tab, and signing out ends all", async ({ page, context, stoa }) => {
  await open(page, `${stoa.url}/settings/profiles/a`);
  await field(page, "YAML").fill("api_key: typed-secret");
  await goTo(page, "Memory");
  await field(page, "USER.md").fill("first tab");
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain("typed-secret");

  const other = await context.newPage();
  await open(other, `${stoa.url}/p/a/memory`);
  await expect(field(other, "USER.md")).toHaveValue("first tab");
  await field(other, "USER.md").fill("second tab");
  await button(form(other, "USER.md"), "Discard").click();
  await expect(field(other, "USER.md")).toHaveValue("");
  await button(other, "Undo").click();
  await expect(field(other, "USER.md")).toHaveValue("second tab");
  await other.close();
  await page.reload();
  await ready(page);
  await expect(field(page, "USER.md")).toHaveValue("first tab");

  await page.locator(".switcher > summary").click();
  await button(page, "Sign out").click();
  await page.waitForURL(/login/);
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toMatch(/ tab|typed-secret/);
});

test("what is typed while a save is in flight stays, and is saved next", async ({ page, stoa }) => {
  write(stoa.home("a", "skills/tea/SKILL.md"), skill("tea", "Brew."));
  write(stoa.workspace("a", "note.txt"), "a note");
  const saves = [
    { ...EDITORS[0], call: "change_file", file: stoa.workspace("a", "note.txt") },
    { ...EDITORS[1], call: "change_skill", file: stoa.home("a", "skills/tea/SKILL.md") },
    { ...EDITORS[3], call: "save_memory", file: stoa.home("a", "SOUL.md") },
  ];
  for (const { address, opener, name, call, file } of saves) {
    await open(page, stoa.url + address);
    if (opener) await button(page, opener).click();
    const save = button(page.locator("form", { has: field(page, name) }), "Save");
    const release = await hold(page, call);

    await field(page, name).fill(skill("tea", "Sent."));
    await save.click();
    await field(page, name).fill(skill("tea", "Sent. And more."));
    release();

    await expect(save).toBeEnabled();
    expect(read(file)).toBe(skill("tea", "Sent."));
    await expect(field(page, name)).toHaveValue(skill("tea", "Sent. And more."));
    await expect(page.getByRole("alert")).toHaveCount(0);
    await save.click();
    await expect.poll(() => read(file)).toBe(skill("tea", "Sent. And more."));
  }
});

test("what is typed while a skill is being created goes on as an edit of it", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/p/a/skills`);
  await button(page, "New skill").click();
  await page.getByLabel("Name").fill("tea");
  await page.getByLabel("Category").fill("drinks");
  await page.getByLabel("When the agent should use it").fill("Brewing");
  await page.getByLabel("Instructions").fill("Sent.");
  const release = await hold(page, "change_skill");

  await button(page, "Create").click();
  await page.getByLabel("Instructions").fill("Sent. And more.");
  release();

  await expect(field(page, "Text")).toHaveValue(/Sent\. And more\./);
  await expect(page.getByRole("alert")).toHaveCount(0);
  await link(page, "All skills").click();
  await expect(page.getByRole("link", { name: "tea Unsaved edit" })).toBeVisible();
  await expect(form(page, "New skill")).toHaveCount(0);
});

test("a skill that changes on disk during an edit is shown, and merged, replaced or taken", async ({ page, stoa, tolerated }) => {
  tolerated.push(/status of 409/);
  const file = stoa.home("a", "skills/tea/SKILL.md");
  const steps = (first: string, last: string) => skill("tea", `${first}\n\nWait.\n\n${last}`);
  write(file, steps("Boil.", "Pour."));
  await open(page, `${stoa.url}/p/a/skills?skill=tea`);
  const collide = async (mine: string, theirs: string) => {
    await button(page, "Edit").click();
    await field(page, "Text").fill(mine);
    write(file, theirs);
    await page.reload();
  };

  await collide(steps("Heat.", "Pour."), steps("Boil.", "Serve."));
  await expect(page.locator(".conflict ins")).toHaveText(["Serve."]);
  await button(page, "Merge").click();
  await expect(field(page, "Text")).toHaveValue(steps("Heat.", "Serve."));
  await button(page, "Save").click();
  await expect(page.locator(".prose p")).toHaveText(["Heat.", "Wait.", "Serve."]);

  await collide(steps("Mine.", "Serve."), steps("Theirs.", "Serve."));
  await button(page, "Save").click();
  await expect(page.getByText("both versions change the same lines")).toBeVisible();
  await button(page, "Take theirs").click();
  await expect(page.locator(".prose p").first()).toHaveText("Theirs.");

  await button(page, "Edit").click();
  await field(page, "Text").fill(steps("Mine.", "Serve."));
  write(file, steps("Theirs again.", "Serve."));
  await button(page, "Save").click();
  await expect(page.locator(".conflict ins")).toHaveText(["Theirs again."]);
  await button(page, "Save mine over it").click();
  await expect.poll(() => read(file)).toBe(steps("Mine.", "Serve."));
});

test("an edit of the YAML is merged with a change on disk, and each secret stays in its place", async ({ page, stoa }) => {
  const file = stoa.home("a", "config.yaml");
  const model = "model:\n  default: scripted\n  api_key: sk-first-0123456789\n";
  write(file, `# top\n${model}\n# end\n`);
  await open(page, `${stoa.url}/settings/profiles/a`);
  const yaml = form(page, "config.yaml");
  await field(page, "YAML").fill((await field(page, "YAML").inputValue()).replace("# end", "# mine"));

  const theirs = `# top\nother:\n  token: sk-second-0123456789\n${model}`;
  write(file, `${theirs}\n# end\n`);
  await expect(yaml.locator(".conflict ins").first()).toHaveText("other:");
  await expect(button(yaml, "Save mine over it")).toHaveCount(0);
  await button(yaml, "Review").click();
  await button(page.getByRole("dialog"), "Save").click();

  await expect.poll(() => read(file)).toBe(`${theirs}\n# mine\n`);
  await expect(button(yaml, "Discard")).toHaveCount(0);
});

test("a file's draft follows its folder, and outlives the file", async ({ page, stoa, tolerated }) => {
  tolerated.push(/status of 404/);
  write(stoa.workspace("a", "old/plan.txt"), "one\r\ntwo\r\n");
  await open(page, `${stoa.url}/p/a/files?path=old/plan.txt`);
  await button(page, "Edit the file").click();
  await expect(button(page, "Save")).toBeDisabled();
  await field(page, "File text").fill("mine");

  await button(page, "Actions for old").click();
  await button(page, "Rename").click();
  await page.getByRole("dialog").getByLabel("Path").fill("new");
  await button(page.getByRole("dialog"), "Rename").click();
  await expect(page.locator(".viewer h2")).toHaveText("new/plan.txt");
  await expect(field(page, "File text")).toHaveValue("mine");
  fs.rmSync(stoa.workspace("a", "new/plan.txt"));
  await open(page, `${stoa.url}/p/a/files`);
  await page.getByText("1 unsaved edit").click();
  await button(page, "Draft of new/plan.txt").click();
  await expect(page.getByText("has been deleted since you began")).toBeVisible();
  await button(page, "Save").click();

  await expect(page.locator(".viewer pre").last()).toHaveText("mine");
  expect(read(stoa.workspace("a", "new/plan.txt"))).toBe("mine");
});

test("a deleted skill is brought back by Undo, or from the list", async ({ page, stoa, tolerated }) => {
  // A refresh of the skill's page may be under way at its deletion.
  tolerated.push(/status of 404/);
  for (const category of ["devops", "web"]) write(stoa.home("a", `skills/${category}/ship/SKILL.md`), skill("ship", category));
  await open(page, `${stoa.url}/p/a/skills`);
  const listed = page.getByRole("link", { name: "ship" });
  const deleteSecond = async () => {
    await listed.nth(1).click();
    await expect(page.locator(".prose p")).toHaveText("web");
    await button(page, "Delete").click();
    await button(page.getByRole("dialog"), "Delete").click();
    await expect(listed).toHaveCount(1);
  };

  await deleteSecond();
  await button(page, "Undo").click();
  await expect(listed).toHaveCount(2);
  await deleteSecond();
  await page.reload();
  await ready(page);
  await button(page.getByRole("region", { name: "Recently deleted" }), "Restore").click();

  await expect(listed).toHaveCount(2);
  expect(read(stoa.home("a", "skills/web/ship/SKILL.md"))).toBe(skill("ship", "web"));
});

test("a picture that the agent replaces is shown anew", async ({ page, stoa }) => {
  const picture = (width: number) => `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="7"/>`;
  write(stoa.workspace("a", "plot.svg"), picture(10));
  write(stoa.workspace("a", "next.svg"), picture(20));
  await open(page, `${stoa.url}/p/a/files?path=plot.svg`);
  await expect(page.getByRole("img", { name: "plot.svg" })).toHaveJSProperty("naturalWidth", 10);

  await stoa.submit("a", run("cat next.svg | tee plot.svg"));

  await expect(page.getByRole("img", { name: "plot.svg" })).toHaveJSProperty("naturalWidth", 20);
});

test("a file or a skill with an awkward name is the one that its address shows", async ({ page, stoa }) => {
  const names = ["My%20Report", "My Report", "a#b?c=d&e", "1+1", "100%", "%2525", "résumé 日本語"];
  for (const name of names) {
    write(stoa.workspace("a", `${name}.txt`), `in ${name}`);
    write(stoa.home("a", `skills/${name}/SKILL.md`), skill(JSON.stringify(name), `in ${name}`));
  }
  const served = async (url: string) => (await page.request.get(url)).text();

  await open(page, `${stoa.url}/p/a/files`);
  for (const name of names) {
    await button(page, `${name}.txt`).click();
    await expect(page.locator(".viewer pre").last()).toHaveText(`in ${name}`);
    expect(await served(stoa.url + (await link(page, "Download").getAttribute("href")))).toBe(`in ${name}`);
    await page.reload();
    await expect(page.locator(".viewer pre").last()).toHaveText(`in ${name}`);
  }
  await goTo(page, "Skills");
  for (const name of names) {
    await link(page, `${name} About it`).click();
    await expect(page.locator(".prose p")).toHaveText(`in ${name}`);
    expect(await served(page.url())).toContain(`in ${name.replace("&", "&amp;")}`);
    await page.goBack();
  }
});

test("a workspace that is refused says why, and opens once the settings allow it", async ({ page, stoa, tolerated }) => {
  tolerated.push(/status of 403/);
  stoa.configure("a", { terminal: { cwd: stoa.home("a") } });
  await open(page, `${stoa.url}/p/a/files`);

  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Files");
  await expect(page.getByRole("alert")).toContainText("holds a Hermes home");
  await expect(link(page, "Open the settings")).toBeVisible();
  stoa.configure("a", { terminal: { cwd: stoa.workspace("a") } });
  await expect(page.getByRole("navigation", { name: "Workspace" })).toBeVisible();
});
