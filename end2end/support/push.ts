// A push service on loopback. It decrypts by RFC 8291 with Node's own primitives, and hands each push to the service worker.

import crypto from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

import type { BrowserContext, Page } from "@playwright/test";

export class PushService {
  origin = "";
  private readonly keys = crypto.createECDH("prime256v1");
  private readonly auth = crypto.randomBytes(16);
  private deliver?: (data: string) => Promise<unknown>;
  private readonly server = http.createServer(async (request, response) => {
    await this.deliver?.(this.decrypt(await buffer(request)));
    response.writeHead(201).end();
  });

  /** Chromium would subscribe at Google's service, so its pages are given a subscription at this one. */
  async start(context: BrowserContext): Promise<void> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.origin = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    const keys = { p256dh: this.keys.generateKeys().toString("base64url"), auth: this.auth.toString("base64url") };
    await context.grantPermissions(["notifications"]);
    await context.addInitScript(
      (json) => {
        if (!("PushManager" in window)) return;
        const unsubscribe = async (): Promise<void> => localStorage.removeItem("subscribed");
        const subscription = { endpoint: json.endpoint, toJSON: () => json, unsubscribe } as unknown as PushSubscription;
        PushManager.prototype.getSubscription = async () => (localStorage.getItem("subscribed") ? subscription : null);
        PushManager.prototype.subscribe = async () => {
          localStorage.setItem("subscribed", "yes");
          return subscription;
        };
      },
      { endpoint: `${this.origin}/browser`, keys },
    );
  }

  /** From now on, pushes reach the service worker at `origin`. The page may be blank. */
  async connect(page: Page, origin: string): Promise<void> {
    const session = await page.context().newCDPSession(page);
    const registered = new Promise<string>((resolve) => {
      session.on("ServiceWorker.workerRegistrationUpdated", ({ registrations }) => {
        for (const registration of registrations) resolve(registration.registrationId);
      });
    });
    await session.send("ServiceWorker.enable");
    const registrationId = await registered;
    this.deliver = (data) => session.send("ServiceWorker.deliverPushMessage", { origin, registrationId, data });
  }

  close(): void {
    this.server.close();
  }

  private decrypt(body: Buffer): string {
    const salt = body.subarray(0, 16);
    const sender = body.subarray(21, 21 + body[20]);
    const sealed = body.subarray(21 + body[20]);
    const derive = (secret: Buffer, salt: Buffer, info: Buffer | string, length: number): Buffer =>
      Buffer.from(crypto.hkdfSync("sha256", secret, salt, info, length));
    const info = Buffer.concat([Buffer.from("WebPush: info\0"), this.keys.getPublicKey(), sender]);
    const secret = derive(this.keys.computeSecret(sender), this.auth, info, 32);
    const key = derive(secret, salt, "Content-Encoding: aes128gcm\0", 16);
    const cipher = crypto.createDecipheriv("aes-128-gcm", key, derive(secret, salt, "Content-Encoding: nonce\0", 12));
    cipher.setAuthTag(sealed.subarray(-16));
    const padded = Buffer.concat([cipher.update(sealed.subarray(0, -16)), cipher.final()]);
    return padded.subarray(0, padded.lastIndexOf(2)).toString();
  }
}
