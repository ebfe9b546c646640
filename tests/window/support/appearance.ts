// The window's size and colour scheme, and pictures of it.
import assert from "node:assert/strict";
import { appWindow, desktop, menuBarHeight, page } from "./app";
import { eventually } from "./eventually";

export interface Appearance {
  dark?: boolean;
  /** Of the page. */
  width?: number;
  height?: number;
}

export async function setAppearance({ dark, width, height }: Appearance): Promise<void> {
  if (dark !== undefined) await page.browser.execute(forceScheme, dark);
  if (width && height) await resize(width, height);
}

/** Switches the page's dark rules on or off, since GTK changes its theme only at a start or through a daemon. */
function forceScheme(isDark: boolean): void {
  const rules = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules]);
  for (const rule of rules) {
    if (!(rule instanceof CSSMediaRule && /prefers-color-scheme:\s*dark/.test(rule.media.mediaText))) continue;
    rule.media.mediaText = `(prefers-color-scheme: dark) and (max-width: 0px), ${isDark ? "screen" : "print"}`;
  }
  document.documentElement.style.colorScheme = isDark ? "dark" : "light";
}

async function resize(width: number, height: number): Promise<void> {
  const window = await appWindow();
  const pageSize = (): Promise<number[]> => page.browser.execute(() => [innerWidth, innerHeight]);
  desktop.xdotool("windowmove", window, 0, 0, "windowsize", window, width, height + (await menuBarHeight()));
  await eventually(async () => assert.deepEqual(await pageSize(), [width, height]));
}
