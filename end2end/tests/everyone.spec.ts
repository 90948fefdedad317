import { execFileSync } from "node:child_process";
import fs from "node:fs";

import { TOKEN, button, expect, idle, log, open, openPanel, ready, replies, run, say, send, test, tool, unfold, words } from "../support";
import { audit } from "../support/axe";
import { RICH_REPLY } from "../support/rich-reply";
import { BINARY } from "../support/stoa";

test.use({ reducedMotion: "reduce" });

for (const [device, width] of [["desktop", 1280], ["phone", 390]] as const) {
  test(`axe finds nothing on any page in either theme, on a ${device}`, async ({ page, context, stoa }) => {
    test.slow();
    await page.setViewportSize({ width, height: 800 });
    stoa.configure("a", { skills: { write_approval: true }, approvals: { timeout: 900 } });
    const skill = tool("skill_manage", { action: "create", name: "notes", content: "---\nname: notes\ndescription: Notes\n---\n\n# Notes\n" });
    const id = await stoa.submit("a", `rich [[think Hm.]]${run("ls")}${skill}${say(RICH_REPLY)}`);
    await stoa.submit("a", `ask ${run("rm -rf build")}`, id);
    const invitation = await stoa.call("invite", { name: "sam", grants: [{ profile: "a", access: "chat" }] });

    await open(page, `${stoa.url}/p/a/c/${id}`);
    await expect(button(page, "Allow once")).toBeVisible();
    await audit(page, "a conversation");
    await unfold(page);
    await log(page).getByRole("button", { name: "A diagram" }).click();
    await expect(button(page, "Zoom in")).toBeVisible();
    await audit(page, "a large picture");
    await page.keyboard.press("Escape");
    await audit(page, "a run of steps");
    for (const panel of ["Outline and find", "Artefacts", "Status, context and tasks"]) {
      await openPanel(page, panel);
      await audit(page, panel);
      await page.reload();
      await ready(page);
    }
    for (const keys of ["Control+k", "Control+/"]) {
      await page.keyboard.press(keys);
      await expect(page.getByRole("dialog")).toBeVisible();
      await audit(page, keys);
      await page.keyboard.press("Escape");
    }

    execFileSync("git", ["init", "--quiet"], { cwd: stoa.workspace("a") });
    fs.writeFileSync(stoa.workspace("a", "sum.py"), 'total = f(0, "a")  # Start\n');
    await open(page, `${stoa.url}/p/a/c/${await stoa.submit("a", tool("patch", { path: "sum.py", old_string: 'f(0, "a")  # Start', new_string: 'g(1, "b")  # End' }))}`);
    await button(log(page), "Review").click();
    await expect(page.locator(".patch")).toBeVisible();
    await audit(page, "a turn's changes");
    await button(page, "Uncommitted").click();
    await expect(button(page, "Commit all")).toBeVisible();
    await audit(page, "what is uncommitted");
    await button(page, "Close the panel").click();
    fs.writeFileSync(stoa.workspace("a", "sum.py"), "by hand\n");
    await button(log(page), "Rewind").click();
    await expect(page.locator(".rewind-file")).toBeVisible();
    await audit(page, "a rewind with a conflict");
    await button(page, "Cancel").click();
    await openPanel(page, "Terminal");
    await expect(page.locator(".terminal")).toHaveAttribute("data-status", "connected");
    await audit(page, "the terminal");
    await button(page, "Close the panel").click();
    await button(page, "Working directory").click();
    await expect(page.locator(".project").first()).toBeVisible();
    await audit(page, "the directory picker");

    // Tall, because axe gives up on contrast when a box that scrolls is itself scrolled out of sight.
    await page.setViewportSize({ width, height: 2400 });
    const routes = execFileSync(BINARY, ["routes"], { encoding: "utf8" }).trim().split("\n");
    const addresses = routes.filter((route) => !/^\/(api\/.*|login.*|join|offline|)$/.test(route));
    let pages = 0;
    for (const address of addresses.map((route) => route.replace("{profile}", "a")).filter((route) => !route.includes("{"))) {
      const url = `${stoa.url}${address}?q=loan`;
      if ((await context.request.get(url)).headers()["content-type"]?.startsWith("text/html")) {
        await open(page, url);
        await audit(page, address);
        pages += 1;
      }
    }
    expect(pages).toBeGreaterThanOrEqual(16);
    for (const [name, text] of Object.entries({ "a.csv": "a,b\n1,x", "a.py": "def a(): pass  # b" })) {
      fs.writeFileSync(stoa.workspace("a", name), text);
      await open(page, `${stoa.url}/p/a/files?path=${name}`);
      await expect(page.locator(".sheet, .listing")).toBeVisible();
      await audit(page, name);
    }

    await context.clearCookies();
    for (const address of ["/login", `/join?token=${invitation}`, "/offline"]) {
      await page.goto(stoa.url + address);
      await audit(page, address);
    }
  });
}

test("a chosen theme and text size hold from the first paint, whatever the system says", async ({ page, stoa }) => {
  const look = () => page.evaluate(() => [getComputedStyle(document.body).backgroundColor, getComputedStyle(document.documentElement).fontSize]);
  await open(page, `${stoa.url}/settings/account`);
  const before = await look();
  await page.getByLabel("Theme").selectOption("Dark");
  await page.getByLabel("Text size").selectOption("Largest");
  const chosen = await look();
  expect(chosen.filter((value) => before.includes(value))).toEqual([]);

  await page.route("**/assets/*.js", (route) => route.fulfill({ contentType: "text/javascript", body: "" }));
  await page.route("**/*.wasm", (route) => route.fulfill({ body: "" }));
  await page.goto(`${stoa.url}/login?token=${TOKEN}`);

  expect(await look()).toEqual(chosen);
});

test("a screen reader hears a finished reply once", async ({ page, stoa }) => {
  stoa.store("a", { old: ["asked", "answered"] });
  const heard = [];
  await page.exposeFunction("hear", (text) => heard.push(text.trim()));
  await page.addInitScript(() => (document["ariaNotify"] = (text) => window["hear"](text)));
  await open(page, `${stoa.url}/p/a/c/old`);
  await expect(page.getByRole("log")).toHaveAttribute("aria-live", "off");

  await send(page, "[[stream 20 20]]");
  await expect(replies(page).last()).toHaveText(words(20));
  await idle(page);
  await stoa.call("rename", { profile: "a", id: "old", title: "Renamed" });
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Renamed");
  await send(page, "again");

  await expect.poll(() => heard).toEqual([words(20), "You said: again"]);
});
