// Finds things in the page by ARIA role and name, as a screen reader would, and acts on them.
import type { ByRoleMatcher } from "@testing-library/dom";
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Key, type Browser } from "webdriverio";
import type { Point } from "./desktop";
import { eventually } from "./eventually";

declare const TestingLibraryDom: typeof import("@testing-library/dom");

type Name = string | RegExp;
/** Inside the page this is the element itself; out here it is WebDriver's reference to it. */
type Found = HTMLElement;

const ELEMENT_ID = "element-6066-11e4-a52e-4f735466cecf";
const MOST_PRESSES = 60;

export class Page {
  constructor(readonly browser: Browser) {}

  /** Loads the library that works out roles and names. */
  async prepare(): Promise<void> {
    await eventually(async () => assert.ok(await this.browser.execute("return !!document.querySelector('main')")));
    const library = createRequire(import.meta.url).resolve("@testing-library/dom/dist/@testing-library/dom.umd.min.js");
    await this.browser.execute(readFileSync(library, "utf8"));
  }

  /** Those that a user can reach now: not behind a dialog, and not in another tab. */
  async all(role: ByRoleMatcher, name?: Name, within?: Found): Promise<Found[]> {
    const found: unknown = await this.browser.execute(
      (role, exact, pattern, within) =>
        TestingLibraryDom.queryAllByRole(within ?? document.body, role, {
          name: pattern ? new RegExp(pattern.source, pattern.flags) : (exact ?? undefined),
        }).filter((element) => !element.closest("[inert]")),
      role,
      typeof name === "string" ? name : null,
      name instanceof RegExp ? { source: name.source, flags: name.flags } : null,
      within ?? null,
    );
    return found as Found[];
  }

  private async one(role: ByRoleMatcher, name?: Name, within?: Found): Promise<Found> {
    const found = await this.all(role, name, within);
    assert.equal(found.length, 1, `Expected one ${role} named ${name}, and found ${found.length}.`);
    return found[0];
  }

  find(role: ByRoleMatcher, name?: Name): Promise<Found> {
    return eventually(() => this.one(role, name));
  }

  async expectNo(role: ByRoleMatcher, name?: Name): Promise<void> {
    await eventually(async () => assert.equal((await this.all(role, name)).length, 0, `A ${role} ${name} is showing.`));
  }

  async click(role: ByRoleMatcher, name: Name, within?: Found): Promise<void> {
    await eventually(async () => {
      const element = await this.one(role, name, within);
      const target = await this.browser.execute(
        (element) =>
          element.matches(":disabled, [aria-disabled=true]") ? null : (element.closest("label") ?? element),
        element,
      );
      assert.ok(target, `The ${role} ${name} is disabled.`);
      await this.browser.elementClick((target as unknown as Record<string, string>)[ELEMENT_ID]);
    });
  }

  async choose(field: Name, option: string): Promise<void> {
    await this.click("button", field);
    await this.click("option", option);
  }

  /** Replaces the text of a field. */
  async fill(role: ByRoleMatcher, name: Name, text: string): Promise<void> {
    await this.click(role, name);
    await this.press(Key.Control, "a");
    await this.type(text);
  }

  /** Into whatever has the focus. */
  async type(text: string): Promise<void> {
    const typing = this.browser.action("key");
    for (const character of text.replaceAll("\n", Key.Enter)) typing.down(character).up(character);
    await typing.perform();
  }

  async press(...keys: string[]): Promise<void> {
    await this.browser.keys(keys);
  }

  /** Presses Tab, or the `keys` given, until the element has the focus. */
  async reach(role: ByRoleMatcher, name: Name, keys: string[] = [Key.Tab]): Promise<void> {
    const element = await this.find(role, name);
    for (let presses = 0; presses < MOST_PRESSES; presses++) {
      const isReached = await this.browser.execute((element) => {
        const focused = document.activeElement;
        return focused === element || (!!element.id && focused?.getAttribute("aria-activedescendant") === element.id);
      }, element);
      if (isReached) return;
      await this.press(...keys);
    }
    assert.fail(`The keyboard does not reach the ${role} ${name}.`);
  }

  /** Presses at one point and lets go at another, once `isOver` has passed. */
  async drag(from: Point, to: Point, isOver: () => Promise<unknown>): Promise<void> {
    const pointer = () => this.browser.action("pointer", { id: "mouse" });
    await pointer()
      .move(from)
      .down()
      .move({ x: from.x + 8, y: from.y + 8 })
      .move(to)
      .perform(true);
    await isOver();
    await pointer().up().perform();
  }

  async expectText(role: ByRoleMatcher, name: Name | undefined, expected: RegExp): Promise<void> {
    await eventually(async () => {
      assert.match(await this.browser.execute((element) => element.textContent, await this.one(role, name)), expected);
    });
  }

  /** The text of the cells that a grid has drawn. */
  async rows(grid: Name): Promise<string[][]> {
    const rows = await this.browser.execute(
      (grid) =>
        grid.getAttribute("aria-busy") === "true"
          ? null
          : [...grid.querySelectorAll("[role=rowgroup] [role=row]")].map((row) =>
              [...row.querySelectorAll("[role=gridcell]")].map((cell) => cell.textContent),
            ),
      await this.one("grid", grid),
    );
    assert.ok(rows, `The grid ${grid} is still loading.`);
    return rows;
  }

  /** In any order. */
  async expectRows(grid: Name, expected: string[][]): Promise<void> {
    await eventually(async () => assert.deepEqual((await this.rows(grid)).sort(), expected.toSorted()));
  }

  /** `part` is a CSS selector, for something inside it that has no role. */
  async centreOf(role: ByRoleMatcher, name?: Name, part?: string): Promise<Point> {
    return this.browser.execute(
      (element, part) => {
        const { x, y, width, height } = (part ? element.querySelector(part)! : element).getBoundingClientRect();
        return { x: Math.round(x + width / 2), y: Math.round(y + height / 2) };
      },
      await this.find(role, name),
      part ?? null,
    );
  }
}
