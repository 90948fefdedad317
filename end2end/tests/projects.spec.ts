// Choosing a directory, working in a worktree, and committing from the panel.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

import { button, composer, expect, idle, log, open, openPanel, ready, run, send, test } from "../support";

function git(folder: string, ...words: string[]): string {
  return execFileSync("git", words, { cwd: folder, encoding: "utf8" }).trimEnd();
}

/** Makes a repository in which these files are committed. */
function repository(folder: string, files: Record<string, string>): string {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
  git(folder, "init", "-b", "main");
  git(folder, "config", "user.name", "Ada");
  git(folder, "config", "user.email", "ada@example.com");
  git(folder, "add", ".");
  git(folder, "commit", "-m", "First");
  return folder;
}

test("a chat starts in a worktree of a chosen project, and its files follow it elsewhere", async ({ page, stoa }) => {
  repository(stoa.workspace("a", "code/shop"), { "notes.txt": "of the shop\n" });
  repository(stoa.workspace("a", "code/blog"), { "notes.txt": "of the blog\n", "post.txt": "" });
  const dialog = page.getByRole("dialog");
  const panel = page.getByRole("complementary", { name: "Files" });
  await open(page, `${stoa.url}/p/a`);

  await button(page, "Working directory").click();
  await dialog.getByLabel("Path").fill("shop");
  await expect(dialog.locator(".project")).toHaveCount(1);
  await page.keyboard.press("Enter");
  await page.getByRole("switch", { name: "Worktree" }).click();
  await composer(page).fill("Add a basket");
  await page.reload();
  await ready(page);
  await button(page, "Send").click();
  await expect(log(page)).toContainText("code/shop/.stoa-worktrees/add-a-basket-");
  await expect(page.locator(".environment")).toContainText("stoa/add-a-basket-");
  await idle(page);

  await openPanel(page, "Workspace files");
  await button(panel, "notes.txt").click();
  await button(panel, "Edit the file").click();
  await panel.getByLabel("File text").fill("a draft for the shop");
  await button(page, "Working directory").click();
  await button(dialog, "Browse").click();
  await dialog.getByLabel("Path").fill(stoa.workspace("a", "co"));
  await button(dialog, "code").click();
  await dialog.getByRole("button", { name: /^blog/ }).click();
  await button(dialog, "Use it").click();

  await expect(button(panel, "post.txt")).toBeVisible();
  await button(panel, "notes.txt").click();
  await expect(panel.locator(".listing")).toContainText("of the blog");
  await open(page, `${stoa.url}/p/a/files`);
  await page.getByText("1 unsaved edit").click();
  await page.getByRole("button", { name: /^Draft of code\/shop/ }).click();
  await expect(page.getByLabel("File text")).toHaveValue("a draft for the shop");
});

test("changes are discarded, staged and committed, and a message outlasts a reload and a hook", async ({ page, stoa, tolerated }) => {
  tolerated.push(/409/);
  const folder = repository(stoa.workspace("a"), { "kept.txt": "one\n", "spoilt.txt": "good\n" });
  const hook = path.join(folder, ".git/hooks/pre-commit");
  fs.writeFileSync(hook, "#!/bin/sh\necho '<b>lint</b> failed'; exit 1", { mode: 0o755 });
  const pane = page.locator(".uncommitted");
  const message = pane.getByLabel("Commit text");
  const showPane = async () => {
    await openPanel(page, "Changes");
    await button(page, "Uncommitted").click();
  };
  await open(page, `${stoa.url}/p/a/c/${await stoa.submit("a", "hello")}`);
  await showPane();
  await expect(pane).toContainText("Nothing to commit");

  await send(page, run("echo two >> kept.txt; echo bad > spoilt.txt; echo new > later.txt"));
  await button(pane, "Discard spoilt.txt").click();
  await button(page.getByRole("dialog"), "Discard").click();
  await expect(button(pane, "Discard spoilt.txt")).toBeHidden();
  await button(pane, "Stage kept.txt").click();
  await expect(message).toHaveValue("Update kept.txt");
  await expect(pane.locator(":focus")).toContainText("later.txt");
  await message.fill("Count to two");
  await page.reload();
  await ready(page);

  await button(pane, "Commit staged").click();
  await expect(pane.getByRole("alert")).toContainText("<b>lint</b> failed");
  await expect(message).toHaveValue("Count to two");
  fs.rmSync(hook);
  await button(pane, "Commit staged").dblclick();
  await expect(message).toHaveValue("Add later.txt");
  expect(git(folder, "log", "--format=%s")).toBe("Count to two\nFirst");
  expect(git(folder, "status", "--short")).toBe("?? later.txt");
});
