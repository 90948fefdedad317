import { execFileSync } from "node:child_process";
import fs from "node:fs";

import type { Page } from "@playwright/test";

import { button, composer, expect, idle, log, open, openPanel, ready, replies, run, said, say, send, test, tool } from "../support";

const write = (path: string, content: string) => tool("write_file", { path, content });
const remember = (content: string) => tool("memory", { action: "add", target: "memory", content });
const cards = (page: Page) => log(page).locator(".card.changed");
const panel = (page: Page) => page.getByRole("complementary", { name: /Changes|[Rr]ewind/ });

async function turn(page: Page, work: string, reply: string): Promise<void> {
  await send(page, work + say(reply));
  await expect(replies(page).last()).toHaveText(reply);
  await idle(page);
}

test("two turns show their own changes, the second is rewound past a hand edit, and the first is committed", async ({ page, stoa }) => {
  const at = (file: string) => stoa.workspace("a", file);
  const read = (file: string) => fs.readFileSync(at(file), "utf8");
  const git = (...args: string[]) => execFileSync("git", args, { cwd: at(""), encoding: "utf8" });
  const other = () => execFileSync("find", [stoa.workspace("b"), stoa.home("b"), "-type", "f", "-printf", "%p %C@\n"], { encoding: "utf8" });
  stoa.configure("a", { approvals: { mode: "off" } });
  for (const file of ["main.py", "old.txt", "notes.txt"]) fs.writeFileSync(at(file), "a = 1\r\nb = 2\r\n");
  for (const command of ["init -q", "config user.name Test", "config user.email test@localhost", "add .", "commit -qm Start"]) git(...command.split(" "));
  await open(page, `${stoa.url}/p/a`);
  const untouched = other();

  await turn(page, write("src/new.py", "print(1)\n") + run("sed -i s/2/3/ main.py; rm old.txt") + remember("Likes tea."), "First done.");
  await expect(cards(page).locator(".paths > *")).toHaveText(["main.py+1 −1", "old.txtDeleted −2", "src/new.pyNew+1", "Memory: MEMORY.md"]);
  const memory = fs.readFileSync(stoa.home("a", "memories/MEMORY.md"));
  await turn(page, run("echo c = 4 >> main.py; echo agent >> notes.txt; rm src/new.py") + remember("Likes jam."), "Second done.");
  await expect(cards(page).last().locator(".paths > *")).toHaveText(["main.py+1", "notes.txt+1", "src/new.pyDeleted −1", "Memory: MEMORY.md"]);

  fs.writeFileSync(at("notes.txt"), "By hand.\n");
  await button(cards(page).last(), "Rewind").click();
  await expect(panel(page).locator(".warning")).toContainText("Somebody else has changed it since.");
  await expect(panel(page).getByRole("checkbox", { name: "Rewind notes.txt" })).not.toBeChecked();
  await expect(panel(page).locator("pre")).toContainText("rm src/new.py");
  await button(panel(page), "Rewind").dblclick();
  await expect(log(page)).toContainText("Rewound 1 turn, 2 files and the memory.");
  await expect(said(page)).toHaveCount(1);
  await expect(composer(page)).toHaveValue(/Second done/);
  expect(["main.py", "src/new.py", "notes.txt"].map(read)).toEqual(["a = 1\r\nb = 3\r\n", "print(1)\n", "By hand.\n"]);
  expect(fs.readFileSync(stoa.home("a", "memories/MEMORY.md"))).toEqual(memory);

  await openPanel(page, "Changes");
  await button(panel(page), "Uncommitted").click();
  for (const file of ["main.py", "old.txt", "src/new.py"]) await button(panel(page), `Stage ${file}`).click();
  await expect(panel(page).getByRole("button", { name: /^Unstage .*\./ })).toHaveCount(3);
  await panel(page).getByLabel("Commit text").fill("The first turn");
  await button(panel(page), "Commit staged").click();
  await expect.poll(() => git("show", "--name-status", "--format=%s")).toBe("The first turn\n\nM\tmain.py\nD\told.txt\nA\tsrc/new.py\n");
  expect(git("status", "--short")).toBe(" M notes.txt\n");
  expect(other()).toEqual(untouched);
});

test("comments on lines outlast a reload and go with the next message, and a rewind is undone", async ({ page, stoa }) => {
  fs.writeFileSync(stoa.workspace("a", "sum.py"), "total = 0\nreturn total\n");
  await open(page, `${stoa.url}/p/a`);
  await turn(page, write("other.txt", "x") + tool("patch", { path: "sum.py", old_string: "= 0", new_string: "= 10" }), "Edited.");

  await cards(page).getByRole("button", { name: /^sum.py/ }).click();
  const file = panel(page).locator("[data-file='sum.py']");
  await expect(file.locator("mark")).toHaveText(["0", "10"]);
  await expect(file.locator(".magenta")).toHaveText("return");
  await button(panel(page), "Side by side").click();
  const [left, right] = await Promise.all(["del", "ins"].map((side) => file.locator(side).boundingBox()));
  expect(left?.y).toBe(right?.y);
  await button(file, "Comment on line 1").click();
  await page.keyboard.type("Why ten?");
  await page.reload();
  await ready(page);
  await expect(composer(page)).toHaveValue("`sum.py` line 1:\n> total = 10\nWhy ten?\n\n");
  await expect(file.locator(".line-comment")).toHaveText("Why ten?");
  await button(page, "Send").click();
  await expect(said(page).last()).toContainText("Why ten?");
  await expect(file.locator(".line-comment")).toHaveCount(0);
  await idle(page);

  await page.setViewportSize({ width: 390, height: 800 });
  await button(page, "Close the panel").click();
  await said(page).first().hover();
  await button(page, "Rewind to here").first().click();
  await panel(page).getByRole("checkbox", { name: "Rewind other.txt" }).uncheck();
  await button(panel(page), "Rewind").click();
  await expect(log(page)).toContainText("Rewound 2 turns and 1 file.");
  expect(fs.existsSync(stoa.workspace("a", "other.txt"))).toBe(true);
  await button(log(page), "Undo the rewind").click();
  await button(panel(page), "Undo the rewind").click();
  await expect(said(page)).toHaveCount(2);
  await expect(cards(page)).toHaveCount(1);
  await expect(composer(page)).toHaveValue("");
  await expect(button(page, "Undo the rewind")).toHaveCount(0);
  expect(fs.readFileSync(stoa.workspace("a", "sum.py"), "utf8")).toContain("10");
});
