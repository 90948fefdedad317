// A real OpenID provider on loopback. Its sign-in page takes the name of an account, and no password.

import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

import Provider from "oidc-provider";

const CLIENT = { client_id: "stoa", client_secret: "a-secret-of-the-client" };

export class IdentityProvider {
  /** The groups of each account. */
  groups: Record<string, string[]> = {};
  issuer = "";
  private readonly server = http.createServer();

  async start(stoaUrl: string): Promise<Record<string, string>> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    // Another site than Stoa's, as a real one is.
    this.issuer = `http://localhost:${(this.server.address() as AddressInfo).port}`;
    const provider = new Provider(this.issuer, {
      clients: [{ ...CLIENT, redirect_uris: [`${stoaUrl}/login/oidc/callback`] }],
      pkce: { required: () => true },
      features: { devInteractions: { enabled: false } },
      claims: { profile: ["preferred_username"], email: ["email"], groups: ["groups"] },
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      findAccount: (_, id) => ({
        accountId: id,
        claims: () => ({ sub: id, preferred_username: id, groups: this.groups[id] ?? [] }),
      }),
    });
    const serve = provider.callback();
    this.server.on("request", (request, response) => {
      if (request.url === "/favicon.ico") response.writeHead(204).end();
      else if (request.url?.startsWith("/interaction/")) void interact(provider, request, response);
      else void serve(request, response);
    });
    return {
      STOA_OIDC_ISSUER: this.issuer,
      STOA_OIDC_CLIENT_ID: CLIENT.client_id,
      STOA_OIDC_CLIENT_SECRET: CLIENT.client_secret,
      STOA_OIDC_NAME: "Example ID",
    };
  }

  close(): void {
    this.server.closeAllConnections();
    this.server.close();
  }
}

async function interact(provider: Provider, request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
  if (request.method === "GET") {
    response.setHeader("content-type", "text/html");
    response.end('<form method="post"><label>Account <input name="account"></label><button>Continue</button></form>');
    return;
  }
  const accountId = new URLSearchParams(await text(request)).get("account");
  if (!accountId) return provider.interactionFinished(request, response, { error: "access_denied", error_description: "Cancelled" });
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
  grant.addOIDCScope(String(params.scope));
  await provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
}
