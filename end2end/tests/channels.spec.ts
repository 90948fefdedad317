import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";

import { button, expect, open, test } from "../support";

test("an API key is made, opens its profile, and is revoked; the gateway is started and stopped", async ({ page, stoa }) => {
  await open(page, `${stoa.url}/p/a/channels`);
  const gateway = page.getByRole("region", { name: "Gateway" });

  await page.getByLabel("What the key is for").fill("My script");
  await button(page, "Make a key").click();
  const headers = { authorization: `Bearer ${await page.locator(".success code").textContent()}` };
  const status = async () => (await fetch(`${stoa.url}/p/a/v1/models`, { headers })).status;
  expect(await status()).toBe(200);
  await button(page, "Revoke My script").click();
  await button(page.getByRole("dialog"), "Revoke").click();
  await expect.poll(status).toBe(401);

  try {
    await button(gateway, "Start").click();
    await expect(gateway).toContainText("Running");
    await button(gateway, "Stop for this profile").click();
    await expect(gateway).toContainText("Stopped");
  } finally {
    // The host's gateway outlives Stoa.
    await stoa.call("set_gateway", { profile: "default", running: false });
  }
});

test("a bot is connected, a topic is routed, and a conversation is handed to it", async ({ page, stoa }) => {
  const updates: object[] = [];
  let isBlocked = false;
  const telegram = http.createServer((request, response) => {
    const me = { id: 1, is_bot: true, first_name: "Stoa", username: "stoa_bot", message_id: 1 };
    if (isBlocked && request.url?.endsWith("sendMessage")) {
      response.statusCode = 403;
      return response.end(JSON.stringify({ ok: false, error_code: 403, description: "Forbidden: bot was kicked" }));
    }
    response.end(JSON.stringify({ ok: true, result: request.url?.endsWith("getUpdates") ? updates.splice(0) : me }));
  });
  await once(telegram.listen(0, "127.0.0.1").unref(), "listening");
  await stoa.start([], { STOA_TELEGRAM_API: `http://127.0.0.1:${(telegram.address() as AddressInfo).port}` });
  stoa.store("a", { chat: ["said on the web", "hi"] });
  let count = 0;
  const say = (text: string) => {
    const place = { chat: { id: -100, type: "supergroup", title: "Family" }, message_thread_id: 7, is_topic_message: true };
    updates.push({ update_id: ++count, message: { message_id: 1, date: 1, text, from: { id: 42, is_bot: false, first_name: "U" }, ...place } });
  };
  await open(page, `${stoa.url}/p/a/c/chat`);
  await button(page, "More actions").click();
  await page.getByRole("link", { name: "Continue in Telegram" }).click();

  await page.getByLabel("Token").fill("1:secret");
  await button(page, "Connect").click();
  await expect(page.getByText("Listening as @stoa_bot.")).toBeVisible();
  await button(page, "Make a pairing code").click();
  say((await page.getByText(/^\/pair /).textContent()) ?? "");
  await expect(button(page, "Remove 42")).toBeVisible();
  say("/start");
  await page.getByLabel("Who answers in -100, topic 7").selectOption("a");
  await expect(page.getByText("-100, topic 7 → a")).toBeVisible();
  await button(page, "Continue here").click();
  await expect(page.getByText("The next message there goes on")).toBeVisible();
  isBlocked = true;
  say("said in Telegram");
  await expect(page.getByRole("region", { name: "Not delivered" })).toContainText("bot was kicked");

  await page.goBack();
  await expect(page.getByRole("log")).toContainText("You said: said in Telegram");
  await expect(page.getByRole("log")).toContainText("Not delivered to Telegram");
  await page.goForward();
  await stoa.call("delete_profile", { profile: "a", confirmation: "a" });
  await expect(page.getByLabel("Who answers in -100, topic 7")).toHaveValue("Nobody (deleted)");
  await expect(page.getByRole("link", { name: "Open the conversation" })).toBeHidden();
});
