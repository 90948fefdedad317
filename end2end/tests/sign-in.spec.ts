import type { Browser, Page } from "@playwright/test";
import jsQR from "jsqr";

import { TOKEN, button, expect, open, ready, test } from "../support";
import { audit } from "../support/axe";
import { IdentityProvider } from "../support/provider";

async function addAuthenticator(page: Page): Promise<void> {
  const session = await page.context().newCDPSession(page);
  await session.send("WebAuthn.enable");
  await session.send("WebAuthn.addVirtualAuthenticator", {
    options: { protocol: "ctap2", transport: "internal", hasResidentKey: true, hasUserVerification: true, isUserVerified: true },
  });
}

async function addPasskey(page: Page, site: string, name: string): Promise<void> {
  await open(page, `${site}/settings/account`);
  await button(page, "Add a passkey").click();
  await page.getByLabel("A name for it").fill(name);
  await button(page.getByRole("dialog"), "Add").click();
}

async function usePasskey(page: Page, site: string): Promise<void> {
  await page.context().clearCookies();
  await page.goto(`${site}/settings/account`);
  await button(page, "Sign in with a passkey").click();
}

const account = (page: Page) => page.getByRole("heading", { level: 1 });

test("the owner and a member each add a passkey and sign in with it, until it is removed or they are reset", async ({ page, browser, stoa, tolerated }) => {
  tolerated.push(/status of 40[013]/);
  await open(page, `${stoa.url}/settings/account`);
  await expect(page.getByText("To add a passkey, open Stoa")).toBeVisible();

  const site = stoa.url.replace("127.0.0.1", "localhost");
  await addAuthenticator(page);
  await page.goto(`${site}/login?token=${TOKEN}`);
  await addPasskey(page, site, " ");
  await expect(page.getByRole("alert")).toContainText("1 to 64 characters");
  await addPasskey(page, site, "Laptop");
  const passkeys = page.getByRole("region", { name: "Passkeys" });
  await expect(passkeys).toContainText("Laptop");
  await addPasskey(page, site, "Again");
  await expect(page.getByRole("alert")).toContainText("No passkey was made");
  const answer = page.waitForRequest("**/login/passkey");
  await usePasskey(page, site);
  await expect(account(page)).toHaveText("Account: owner");
  await expect(passkeys).toContainText("Last used");
  const form = Object.fromEntries(new URLSearchParams((await answer).postData() ?? ""));
  expect((await page.request.post(`${site}/login/passkey`, { form })).status()).toBe(401);

  const token = await (await page.request.post(`${site}/api/invite`, { data: { name: "sam" } })).json();
  const theirs = await (await browser.newContext()).newPage();
  await addAuthenticator(theirs);
  await theirs.goto(`${site}/join?token=${token}`);
  await theirs.getByLabel("Choose a password").fill("long enough");
  await button(theirs, "Join").click();
  await ready(theirs);
  await addPasskey(theirs, site, "Phone");
  await expect(theirs.getByRole("region", { name: "Passkeys" }).getByRole("listitem")).toHaveText([/Phone/]);
  await usePasskey(theirs, site);
  await expect(account(theirs)).toHaveText("Account: sam");
  await page.request.post(`${site}/api/reset_member`, { data: { name: "sam" } });
  await expect(account(theirs)).toHaveText("Sign in to Stoa");
  await button(theirs, "Sign in with a passkey").click();
  await expect(theirs.getByRole("alert")).toContainText("has been removed");
  await audit(theirs, "sign-in");
  await theirs.context().close();

  await button(page, "Remove Laptop").click();
  await button(page.getByRole("dialog"), "Remove").click();
  await expect(passkeys.getByRole("listitem")).toHaveCount(0);
});

/** What a camera would read in the dialog's picture. */
async function scan(page: Page): Promise<string> {
  const size = 400;
  const pixels = await page.getByRole("img", { name: "A QR code" }).evaluate(async (picture: HTMLImageElement, size) => {
    await picture.decode();
    const canvas = new OffscreenCanvas(size, size).getContext("2d");
    canvas?.drawImage(picture, 0, 0, size, size);
    return [...(canvas?.getImageData(0, 0, size, size).data ?? [])];
  }, size);
  return jsQR(Uint8ClampedArray.from(pixels), size, size)?.data ?? "";
}

test("a QR code signs a phone in once, and not after its dialog is closed", async ({ page, browser, stoa }) => {
  const phone = await browser.newPage({ viewport: { width: 390, height: 844 } });
  await open(page, `${stoa.url}/settings/account`);
  await button(page, "Sign in a phone").click();
  await expect(page.getByRole("dialog")).toContainText("A phone cannot reach 127.0.0.1");
  await audit(page, "QR code");
  const closed = await scan(page);
  const voided = page.waitForResponse("**/api/void_phone_code");
  await button(page, "Close").click();
  await voided;
  await phone.goto(closed);
  await expect(phone.getByRole("alert")).toContainText("has run out");

  await button(page, "Sign in a phone").click();
  const left = await scan(page);
  await open(page, `${stoa.url}/settings/account`);
  await expect.poll(async () => (await phone.goto(left))?.status()).toBe(401);

  await button(page, "Sign in a phone").click();
  const link = await scan(page);
  await phone.goto(link);
  await button(phone, "Sign in as owner").click();
  await ready(phone);
  await expect(page.getByRole("region", { name: "Devices", includeHidden: true }).locator("li")).toHaveCount(2);
  await phone.goto(link);
  await expect(phone.getByRole("alert")).toContainText("has been used");
  await phone.close();
});

test.describe("OpenID Connect", () => {
  let provider: IdentityProvider;
  test.beforeEach(async ({ stoa }) => {
    provider = new IdentityProvider();
    await stoa.start([], await provider.start(stoa.url));
  });
  test.afterEach(() => provider.close());

  async function answerProvider(page: Page, name: string): Promise<void> {
    await page.getByLabel("Account", { exact: true }).fill(name);
    await button(page, "Continue").click();
  }

  async function signIn(browser: Browser, address: string, name: string): Promise<Page> {
    const page = await browser.newPage();
    await page.goto(address);
    await page.getByRole("link", { name: "Example ID" }).click();
    await answerProvider(page, name);
    return page;
  }

  test("a mapped group gets its grant, and anyone else nothing", async ({ page, browser, stoa }) => {
    provider.groups = { owner: ["support"], kim: ["sales"] };
    const start = `${stoa.url}/settings/account`;
    await open(page, `${stoa.url}/settings/people`);
    const groups = page.getByRole("region", { name: "Groups" });
    await groups.getByLabel("Group", { exact: true }).fill("support");
    await groups.getByLabel("Profile").selectOption("a");
    await groups.getByLabel("Access").selectOption("chat");
    await button(groups, "Give access").click();
    await expect(groups.getByRole("listitem")).toContainText("support");
    await audit(page, "groups");

    const stranger = await signIn(browser, start, "kim");
    await expect(stranger.getByRole("alert")).toContainText("kim has not been invited");
    expect((await stranger.request.post(`${stoa.url}/api/list_profiles`)).status()).toBe(401);
    const refused = stranger.url();
    await stranger.getByRole("link", { name: "Use another account" }).click();
    await expect(stranger.getByLabel("Account", { exact: true })).toBeVisible();
    await stranger.goto(refused);
    await expect(stranger.getByRole("alert")).toContainText("That sign-in is over");
    await expect((await signIn(browser, start, "")).getByRole("alert")).toContainText("did not sign you in: Cancelled");

    // A name at the provider is no claim to the account of that name.
    const theirs = await signIn(browser, start, "owner");
    await expect(account(theirs)).toHaveText("Account: owner-2");
    const call = (name: string, data = {}) => theirs.request.post(`${stoa.url}/api/${name}`, { data });
    const profiles = async () => (await (await call("list_profiles")).json()).profiles;
    expect(await profiles()).toMatchObject([{ name: "a", access: "chat" }]);
    expect((await call("change_password", { new: "long enough" })).status()).toBe(403);
    expect((await call("begin_passkey", { origin: "http://localhost", name: "x" })).status()).toBe(403);
    await expect(page.getByRole("region", { name: "owner-2" })).toContainText("Through a group: Chat");

    provider.groups.owner = [];
    await expect((await signIn(browser, start, "owner")).getByRole("alert")).toContainText("has not been invited");
    await expect(account(theirs)).toHaveText("Sign in to Stoa");

    provider.groups.owner = ["support"];
    await theirs.getByRole("link", { name: "Example ID" }).click();
    await expect(account(theirs)).toHaveText("Account: owner-2");
    await button(groups, "Take a away from support").click();
    await button(page.getByRole("dialog"), "Remove").click();
    await expect.poll(profiles).toEqual([]);

    const grant = (access?: string) => stoa.call("set_group_grant", { profile: "a", group: "support", access });
    await grant("manage");
    const key = await (await call("create_api_key", { profile: "a", name: "script" })).json();
    const useKey = async () => (await fetch(`${stoa.url}/p/a/v1/models`, { headers: { authorization: `Bearer ${key}` } })).ok;
    expect(await useKey()).toBe(true);
    await grant();
    await grant("manage");
    expect(await useKey()).toBe(false);
  });

  test("an invitation and a signed-in person each link an identity, which is then theirs alone", async ({ page, browser, stoa, tolerated }) => {
    tolerated.push(/status of 40[19]/);
    const start = `${stoa.url}/settings/account`;
    const token = await stoa.call("invite", { name: "sam", grants: [{ profile: "b", access: "read" }] });
    const invitation = `${stoa.url}/join?token=${token}`;
    const lured = await page.goto(`${stoa.url}/login/oidc?invitation=${token}`);
    expect(lured?.status()).toBe(401);
    await expect(account(await signIn(browser, invitation, ""))).toHaveText("Join Stoa");
    const sam = await signIn(browser, invitation, "sam-at-work");
    await expect(sam).toHaveURL(`${stoa.url}/p/b`);
    await open(sam, start);
    await button(sam, "Unlink sam-at-work").click();
    await button(sam.getByRole("dialog"), "Unlink").click();
    await expect(sam.getByRole("alert")).toContainText("your only way to sign in");
    await expect(account(await signIn(browser, start, "sam-at-work"))).toHaveText("Account: sam");
    expect((await page.request.get(invitation)).status()).toBe(401);

    const colleague = await browser.newPage();
    await colleague.goto(`${stoa.url}/login/oidc?link=${await (await page.request.post(`${stoa.url}/api/begin_linking`)).json()}`);
    await answerProvider(colleague, "colleague");
    await expect(colleague.getByRole("alert")).toContainText("another browser");

    await open(page, start);
    await button(page, "Link an account").click();
    await answerProvider(page, "sam-at-work");
    await expect(page.getByRole("alert")).toContainText("already signs in to another account");
    await page.getByRole("link", { name: "Back to your account" }).click();
    await expect(account(page)).toHaveText("Account: owner");
    await page.context().clearCookies({ domain: "localhost" });
    // The account that a group has made for this identity gives way.
    provider.groups.boss = ["staff"];
    await stoa.call("set_group_grant", { profile: "a", group: "staff", access: "read" });
    await expect(account(await signIn(browser, start, "boss"))).toHaveText("Account: boss");
    provider.groups.boss = [];
    await open(page, start);
    await button(page, "Link an account").click();
    await answerProvider(page, "boss");
    await expect(page.getByRole("region", { name: "Single sign-on" })).toContainText("boss");
    await expect(account(await signIn(browser, start, "boss"))).toHaveText("Account: owner");

    await ready(page);
    await button(page, "Unlink boss").click();
    await button(page.getByRole("dialog"), "Unlink").click();
    await expect(button(page, "Unlink boss")).toHaveCount(0);
    await expect((await signIn(browser, start, "boss")).getByRole("alert")).toContainText("has not been invited");
  });

  // The pages that were opened beside the test's own.
  test.afterEach(async ({ browser, context }) => {
    await Promise.all(browser.contexts().filter((each) => each !== context).map((each) => each.close()));
  });
});
