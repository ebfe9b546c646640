// Starts a program under WebKit's WebDriver, on loopback.
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import { remote } from "webdriverio";
import type { Desktop } from "./desktop";
import { eventually } from "./eventually";
import { Page } from "./page";

const HOST = "127.0.0.1";

export interface Driven {
  page: Page;
  /** The program is in its process group. */
  driver: ChildProcess;
  startedMillis: number;
}

export async function drive(desktop: Desktop, binary: string, args: string[]): Promise<Driven> {
  const port = await freePort();
  const driver = desktop.launch("WebKitWebDriver", [`--host=${HOST}`, `--port=${port}`]);
  await eventually(() => fetch(`http://${HOST}:${port}/status`));
  const capabilities = { "webkitgtk:browserOptions": { binary, args }, "wdio:enforceWebDriverClassic": true };
  const startedMillis = Date.now();
  const browser = await remote({ hostname: HOST, port, capabilities, logLevel: "silent", connectionRetryCount: 0 });
  return { page: new Page(browser), driver, startedMillis };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, HOST);
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
