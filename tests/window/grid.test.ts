// The grid in the real window: exploring rows, and editing them through a crash and a conflict to a commit.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { before } from "node:test";
import { expectAccessible } from "./support/accessibility";
import { commit } from "./support/actions";
import { desktop, home, killApp, launchApp, makeFolder, page, step, useApp } from "./support/app";
import { queryRows, sql } from "./support/cli";
import { copiedText, offerText } from "./support/clipboard";
import { eventually } from "./support/eventually";

const warehouse = makeFolder("depot");
const PRICES = "Rows of shop.prices";

before(() =>
  sql(
    warehouse,
    `CREATE DATABASE shop;
     CREATE TABLE shop.prices (id BIGINT PRIMARY KEY, name STRING, price DECIMAL(6, 2));
     INSERT INTO shop.prices VALUES (1, 'Apple', 1.20), (2, '=1+1', -2.50), (3, 'Plum', NULL), (4, 'Fig', 4.00);
     ALTER TABLE shop.prices CREATE TAG april;
     CREATE TABLE shop.visits (who STRING, spent DOUBLE);
     INSERT INTO shop.visits VALUES ('Ana', 0.1), ('Ana', 0.1), ('Ana', 0.1), (NULL, 2);
     CREATE TABLE shop.events (id INT, body VARIANT, raw BYTES, place VECTOR<FLOAT, 2>);
     INSERT INTO shop.events VALUES (1, parse_json('{"id":9007199254740993}'), X'4869', [3, 4]);`,
  ),
);
useApp(warehouse);

const keys = (...names: string[]): void => void desktop.xdotool("key", ...names);
const type = (text: string): void => void desktop.xdotool("type", "--", text);
const storedPrices = (): string[][] => queryRows(warehouse, "SELECT * FROM shop.prices ORDER BY id");

async function expectOrder(grid: string, firstCells: string[]): Promise<void> {
  await eventually(async () =>
    assert.deepEqual(
      (await page.rows(grid)).map(([first]) => first),
      firstCells,
    ),
  );
}

async function open(table: string): Promise<void> {
  await page.click("treeitem", table);
  await eventually(() => page.rows(`Rows of shop.${table}`));
}

step("a heading sorts numbers as numbers, with NULL last", async () => {
  await open("prices");
  await page.click("columnheader", /^price/);
  await expectOrder(PRICES, ["2", "1", "4", "3"]);
  await page.click("columnheader", /^price/);
  await expectOrder(PRICES, ["4", "1", "2", "3"]);
  await page.click("button", "Remove descending sort by price");
});

step("a filter and a bar of the profile each keep their rows", async () => {
  await page.click("gridcell", "Apple");
  keys("ctrl+f");
  await page.find("form", "Filter");
  await expectAccessible();
  type("pl");
  keys("Return");
  await expectOrder(PRICES, ["1", "3"]);
  await page.expectNo("form", "Filter");
  keys("alt+Return");
  await page.click("option", /^Plum/);
  await expectOrder(PRICES, ["3"]);
  await expectAccessible();
  await page.click("button", "Remove filter name = Plum");
  await page.click("button", "Remove filter name contains pl");
  await page.click("button", "Profile");
  await expectOrder(PRICES, ["1", "2", "3", "4"]);
});

step("another program gets copied cells with formulas guarded, and the grid gets them back exactly", async () => {
  await page.click("gridcell", "=1+1");
  keys("shift+Right", "ctrl+c");
  await eventually(async () => assert.equal(await copiedText(), "'=1+1\t-2.50"));
  keys("Down", "Left", "ctrl+v");
  await eventually(async () => assert.deepEqual((await page.rows(PRICES))[2], ["3", "=1+1", "-2.50"]));
  keys("ctrl+z");
  await page.expectNo("region", "Unsaved edits");
});

step("a value is checked as it is typed, and never rounded", async () => {
  keys("ctrl+Home", "End");
  type("1.239");
  await eventually(async () => {
    const box = await page.find("textbox", "Edit price");
    assert.equal(await page.browser.execute((element) => element.ariaInvalid, box), "true");
  });
  await expectAccessible();
  keys("BackSpace", "BackSpace", "BackSpace");
  type("5");
  keys("Return");
});

const EDITED = [
  ["1", "Apple", "1.50"],
  ["2", "=1+1", "-2.50"],
  ["3", "Plum", "NULL"],
  ["4", "Figue", "4.10"],
  ["5", "Lime\ngreen", "NULL"],
];

step("keys alone delete a row and paste another program's block past the last one", async () => {
  await offerText('4\tFigue\t4.1\r\n5\t"Lime\ngreen"\t\r\n');
  keys("ctrl+Delete", "Down", "Down", "Home", "ctrl+v");
  await page.expectText("region", "Unsaved edits", /2 rows changed, 1 row added, 1 row deleted/);
  await expectAccessible();
  assert.equal(storedPrices()[0][2], "1.20");
});

step("the edits are back after a crash", async () => {
  const saved = readdirSync(home, { recursive: true, encoding: "utf8" }).find((name) => name.endsWith("edits.json"));
  await eventually(() => assert.match(readFileSync(join(home, saved!), "utf8"), /4\.10/));
  await killApp();
  await launchApp(warehouse);
  await page.expectRows(
    PRICES,
    EDITED.map((row) => row.map((cell) => cell.replace("\n", "↵"))),
  );
});

step("someone else's change to an edited row is a conflict, and both survive its settling", async () => {
  sql(warehouse, "UPDATE shop.prices SET name = 'Apfel' WHERE id = 1");
  await page.find("rowheader", /^Someone else has changed this row/);
  keys("ctrl+s");
  await page.expectText("dialog", "1 edit in conflict", /Apfel/);
  await expectAccessible();
  await page.click("radio", "Keep my cells");
  await page.click("button", "Continue");
  await commit("main", /1 added.*2 changed.*1 removed/, "Fix prices");
  await page.expectNo("region", "Unsaved edits");
  assert.deepEqual(storedPrices(), [["1", "Apfel", "1.50"], ...EDITED.slice(2)]);
});

step("a row's menu opens its history", async () => {
  await page.click("gridcell", "1.50");
  keys("shift+F10");
  await page.find("menu", "Cell actions");
  await expectAccessible();
  await page.click("menuitem", "History of this row");
  await page.expectText("dialog", "History of id 1", /Fix prices/);
  keys("Escape");
});

step("a tag says why it cannot be edited", async () => {
  await page.click("button", /^Version: /);
  await page.click("menuitemradio", /^april/);
  await page.click("gridcell", "Apple");
  type("x");
  await page.expectText("alert", undefined, /tag april, which cannot change/);
});

step("of three identical rows, one is changed and one deleted", async () => {
  await open("visits");
  await page.click("rowheader", "2");
  type("Bo");
  keys("Return");
  keys("ctrl+Delete", "ctrl+s");
  await commit("main", /1 added.*2 removed/);
  assert.deepEqual(queryRows(warehouse, "SELECT who FROM shop.visits ORDER BY who"), [["Ana"], ["Bo"], ["NULL"]]);
});

step("the inspector lays out VARIANT, bytes and vectors", async () => {
  await open("events");
  await page.click("gridcell", "1");
  keys("Right", "space");
  await page.expectText("region", "Value of body", /\{\n {2}"id": 9007199254740993\n\}/);
  keys("Right");
  await page.expectText("region", "Value of raw", /2 bytes.*48 69 +Hi/);
  keys("Right");
  await page.expectText("region", "Value of place", /2 dimensions, norm 5/);
  await expectAccessible();
});

step("a column is hidden by name, from the keyboard", async () => {
  await page.click("button", "Columns");
  await page.find("dialog", "Columns");
  type("raw");
  await page.expectNo("option", /^body/);
  await expectAccessible();
  keys("Return", "Escape");
  await page.find("button", "Columns (1 hidden)");
  await page.expectNo("columnheader", /^raw/);
});
