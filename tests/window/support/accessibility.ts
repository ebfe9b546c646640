// Checks what is on screen with axe-core.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { page } from "./app";
import { setAppearance } from "./appearance";
import { eventually } from "./eventually";

declare const axe: typeof import("axe-core");

/** Fails on any serious or critical violation, in light or in dark. Leaves the page light. */
export async function expectAccessible(): Promise<void> {
  if (await page.browser.execute("return typeof axe === 'undefined'")) {
    await page.browser.execute(readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8"));
  }
  // React Aria announces a busy button by its id for some seconds, even after the button has gone.
  await eventually(async () =>
    assert.equal(await page.browser.$("[data-live-announcer] [role=img]").isExisting(), false),
  );
  await setAppearance({ dark: true });
  // Only the colours differ between the two.
  const dark = await violations(["color-contrast"]);
  await setAppearance({ dark: false });
  assert.deepEqual({ light: await violations(null), dark }, { light: [], dark: [] });
}

async function violations(onlyRules: string[] | null): Promise<string[]> {
  return await page.browser.execute(async (onlyRules) => {
    const found = await axe.run({ resultTypes: ["violations"], preload: false, runOnly: onlyRules ?? undefined });
    return found.violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
  }, onlyRules);
}
