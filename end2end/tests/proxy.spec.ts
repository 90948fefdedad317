import { button, expect, goTo, ready, replies, said, send, test } from "../support";
import { behindNginx } from "../support/nginx";

const args = ["--host-resolver-rules=MAP stoa.test 127.0.0.1", "--ignore-certificate-errors", "--no-proxy-server"];
test.use({ launchOptions: { executablePath: process.env.STOA_CHROMIUM, args } });

test("behind nginx at /hermes/, signing in, chatting, a deep link and signing out never leave the prefix", async ({ page, context, stoa }) => {
  const flags = "--base-path /hermes/ --allowed-hosts stoa.test --trusted-proxies 127.0.0.1";
  await stoa.start(flags.split(" "), { STOA_PASSWORD: "open sesame" });
  const nginx = await behindNginx(stoa);
  const site = `stoa.test:${nginx.port}/hermes/`;
  const urls: string[] = [];
  context.on("request", (request) => urls.push(request.url()));
  page.on("websocket", (socket) => urls.push(socket.url()));

  try {
    await page.goto(`https://${site}p/a`);
    await page.getByLabel("Password").fill("open sesame");
    await button(page, "Sign in").click();
    await ready(page);
    await send(page, "hello");
    await expect(replies(page)).toHaveText(["You said: hello"]);
    await page.reload();
    await ready(page);
    await expect(said(page)).toHaveText(["hello"]);
    await goTo(page, "Memory");
    await expect(page.getByRole("form", { name: "SOUL.md" })).toBeVisible();
    expect(await context.cookies(`https://${site}`)).toMatchObject([{ path: "/hermes", secure: true, httpOnly: true, sameSite: "Lax" }]);
    await button(page, "Profile: a").click();
    await button(page, "Sign out").click();

    await expect(page.getByLabel("Password")).toBeVisible();
    expect(urls.filter((url) => !url.split("://")[1].startsWith(site))).toEqual([]);
  } finally {
    nginx.stop();
  }
});
