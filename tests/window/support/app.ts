// Runs the real desktop app, with a home of its own, for the tests of one file.
import assert from "node:assert/strict";
import type { ChildProcess } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { Desktop } from "./desktop";
import { drive } from "./driver";
import { eventually } from "./eventually";
import type { Page } from "./page";
import { programIn } from "./programs";

export const scratch = mkdtempSync(join(tmpdir(), "anabranch-window-"));
export const home = join(scratch, "home");

export const desktop = new Desktop({
  ...process.env,
  ANABRANCH_HOME: home,
  TAURI_WEBVIEW_AUTOMATION: "true",
  GDK_BACKEND: "x11",
  // Keeps GTK's dialogs on the test display, and out of the user's recent files and settings.
  DBUS_SESSION_BUS_ADDRESS: "disabled:",
  GSETTINGS_BACKEND: "memory",
  XDG_DATA_HOME: join(scratch, "data"),
  XDG_CONFIG_HOME: join(scratch, "config"),
  XDG_CACHE_HOME: join(scratch, "cache"),
  NO_AT_BRIDGE: "1",
});

export let page: Page;
let driver: ChildProcess | undefined;

export function appWindow(): Promise<string> {
  return desktop.findWindow(".*Anabranch");
}

export async function startApp(args: string[]): Promise<void> {
  // The display and the driver are in process groups of their own, which would outlive this process.
  process.once("exit", () => desktop.stop());
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
  await desktop.start();
  await launchApp(...args);
}

/** Starts the app again after `killApp`, with the same home. */
export async function launchApp(...args: string[]): Promise<void> {
  ({ page, driver } = await drive(desktop, programIn("ANABRANCH_DESKTOP", "anabranch-desktop"), args));
  await page.prepare();
  // The menu bar comes last, and moves the page from under a click.
  await eventually(async () => assert.ok((await menuBarHeight()) > 0, "There is no menu bar."));
}

export async function menuBarHeight(): Promise<number> {
  const windowHeight = Number(/x(\d+)$/.exec(desktop.xdotool("getwindowgeometry", await appWindow()))![1]);
  return windowHeight - (await page.browser.execute(() => innerHeight));
}

/** As a crash or a power cut would. */
export async function killApp(): Promise<void> {
  if (driver) await desktop.kill(driver);
  driver = undefined;
}

export function useApp(...args: string[]): void {
  before(() => startApp(args));
  after(async () => {
    await killApp();
    desktop.stop();
    if (!hasFailed) rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  });
}

let hasFailed = false;

/** A test that builds on those before it. The first to fail leaves a screenshot, and the rest are skipped. */
export function step(name: string, run: () => Promise<void>): void {
  test(name, async (context) => {
    if (hasFailed) return context.skip("an earlier step failed");
    try {
      await run();
    } catch (error) {
      hasFailed = true;
      if (driver) desktop.screenshot(join(scratch, "failure.png"));
      context.diagnostic(`A screenshot and the app's log are in ${scratch}`);
      throw error;
    }
  });
}

export function makeFolder(name: string): string {
  const path = join(scratch, name);
  mkdirSync(path);
  return path;
}

export function makeFile(name: string, content: string | Uint8Array): string {
  const path = join(scratch, name);
  writeFileSync(path, content);
  return path;
}

/** Every file under a folder with its size and time, to show that nothing there was written. */
export function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((name) => ({ name, stats: statSync(join(folder, name)) }))
    .filter(({ stats }) => stats.isFile())
    .map(({ name, stats }) => `${name} ${stats.size} ${stats.mtimeMs}`)
    .sort();
}
