// A connection between the browser and Stoa that a test can cut.

import { once } from "node:events";
import net from "node:net";

export class Proxy {
  url = "";
  /** All that the browser has sent. */
  sent = "";
  private open = true;
  private readonly sockets = new Set<net.Socket>();
  private readonly server = net.createServer();

  async start(target: string): Promise<void> {
    this.server.on("connection", (browser) => {
      if (!this.open) return browser.destroy();
      browser.on("data", (bytes) => (this.sent += bytes.toString("latin1")));
      const stoa = net.connect(Number(new URL(target).port), "127.0.0.1");
      for (const [from, to] of [[browser, stoa], [stoa, browser]]) {
        this.sockets.add(from);
        from.pipe(to);
        from.on("error", () => to.destroy()).on("close", () => this.sockets.delete(from));
      }
    });
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.server.address() as net.AddressInfo).port}`;
  }

  cut(): void {
    this.open = false;
    this.sockets.forEach((socket) => socket.destroy());
  }

  mend(): void {
    this.open = true;
  }

  close(): void {
    this.cut();
    this.server.close();
  }
}
