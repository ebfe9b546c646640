// Tag a version and export it, by keyboard alone. No SQL is typed.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Key } from "webdriverio";
import { expectAccessible } from "./support/accessibility";
import { desktop, makeFolder, page, scratch, step, useApp } from "./support/app";
import { queryRows, sql } from "./support/cli";

const warehouse = makeFolder("depot");
sql(
  warehouse,
  `CREATE DATABASE finance; CREATE TABLE finance.ledger (id INT PRIMARY KEY, amount DECIMAL(8, 2));
   INSERT INTO finance.ledger VALUES (1, 10), (2, 20.5)`,
  "Close April",
);
sql(warehouse, "INSERT INTO finance.ledger VALUES (2, 21), (3, 30)", "Start May");
useApp(warehouse);

const APRIL = [
  ["1", "10.00"],
  ["2", "20.50"],
];

async function press(button: string | RegExp): Promise<void> {
  await page.reach("button", button);
  await page.press(Key.Enter);
}

async function choose(role: "menuitem" | "menuitemradio", item: string): Promise<void> {
  await page.reach(role, item, [Key.ArrowDown]);
  await page.press(Key.Enter);
}

step("the table and its history are opened", async () => {
  await page.find("treeitem", "ledger");
  await page.press(Key.Control, "k");
  await page.type("ledg\n");
  await page.find("grid", "Rows of finance.ledger");
  await page.reach("tab", "Data");
  await page.press(Key.ArrowRight);
  await page.reach("listbox", "Commits");
  await page.reach("option", /^Close April/, [Key.ArrowDown]);
  await page.expectRows("Changed rows", APRIL);
});

step("an earlier commit is tagged from its menu", async () => {
  await page.press(Key.Shift, Key.F10);
  await choose("menuitem", "New tag here…");
  await page.find("dialog", "New tag");
  await expectAccessible();
  await page.type("april\n");
  await page.find("option", /^Close April tag april/);
  assert.deepEqual(queryRows(warehouse, "SELECT * FROM finance.ledger@tag(april) ORDER BY id"), APRIL);
});

step("the tag is opened, read-only", async () => {
  await press("Version: branch main");
  await choose("menuitemradio", "april");
  await page.find("button", "Version: tag april");
  await page.press(Key.Alt, "1");
  await page.expectRows("Rows of finance.ledger", APRIL);
  await expectAccessible();
});

step("its rows are exported, and not those of today", async () => {
  const file = join(scratch, "april.csv");
  await press("Export…");
  await expectAccessible();
  await press("Save as…");
  await desktop.answerFileDialog("Export rows", file);
  await page.expectText("status", "Last action", /Exported 2 rows to april\.csv/);
  assert.deepEqual(readFileSync(file, "utf8").trim().split(/\r?\n/), ["id,amount", ...APRIL.map(String)]);
});
