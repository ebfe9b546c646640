// Fix bad rows on a branch, and merge through a conflict after main has moved. No SQL is typed.
import assert from "node:assert/strict";
import { Key } from "webdriverio";
import { expectAccessible } from "./support/accessibility";
import { commit, editCell } from "./support/actions";
import { makeFolder, page, step, useApp } from "./support/app";
import { setAppearance } from "./support/appearance";
import { cli, queryRows, sql } from "./support/cli";

const warehouse = makeFolder("depot");
const LOADED = [
  ["1", "Acme", "-99.90", "open"],
  ["2", "Borell", "3500.00", "late"],
  ["3", "Test", "0.00", "void"],
  ["4", "Dunn", "12.00", "sent"],
];
sql(
  warehouse,
  `CREATE DATABASE shop;
   CREATE TABLE shop.orders (id INT PRIMARY KEY, customer STRING, amount DECIMAL(8, 2), status STRING);
   INSERT INTO shop.orders VALUES ${LOADED.map(([id, name, amount, status]) => `(${id}, '${name}', ${amount}, '${status}')`).join()}`,
  "Load orders",
);
useApp(warehouse);

const rowsOn = (branch: string): string[][] =>
  queryRows(warehouse, `SELECT * FROM shop.orders@branch(${branch}) ORDER BY id`);

step("bad rows are fixed in the grid, in a small window", async () => {
  await setAppearance({ width: 1280, height: 720 });
  await page.click("treeitem", "orders");
  await editCell("-99.90", "amount", "99.90");
  await editCell("Borell", "customer", "Borel");
  await editCell("3500.00", "amount", "35");
  await page.click("gridcell", "Test");
  await page.press(Key.Control, Key.Delete);
  await expectAccessible();
});

step("the edits are committed to a new branch, and main stays as it was", async () => {
  await page.click("button", "Review and commit…");
  await page.expectText("group", "Rows affected", /0 added.*2 changed.*1 removed/);
  await page.fill("textbox", "Commit message", "Fix bad orders");
  await expectAccessible();
  await page.click("button", "Commit to a new branch…");
  await page.fill("textbox", "Branch name", "fix");
  await page.click("button", "Create branch and commit");
  await page.find("button", "Version: branch fix");
  assert.deepEqual(rowsOn("main"), LOADED);
  assert.deepEqual(rowsOn("fix"), [["1", "Acme", "99.90", "open"], ["2", "Borel", "35.00", "late"], LOADED[3]]);
});

step("another program's commit to main appears by itself", async () => {
  await page.click("tab", "History");
  await page.find("option", /^Fix bad orders branch fix/);
  sql(
    warehouse,
    `INSERT INTO shop.orders VALUES
     (1, 'Acme', 0, 'paid'), (2, 'Borel SA', 350, 'late'), (3, 'Test', 1, 'void'), (5, 'Eck', 7, 'open')`,
    "Nightly load",
  );
  await page.find("option", /^Nightly load branch main/);
  await expectAccessible();
});

step("dragging the branch onto main shows why it cannot fast-forward, and the conflicts", async () => {
  await page.drag(
    await page.centreOf("option", /^Fix bad/, "[data-draggable]"),
    await page.centreOf("option", /^Nightly load/),
    () => page.expectText("status", "Dragging", /fix.*main/),
  );
  await page.expectText("radiogroup", "How to bring it in", /'main' has moved/);
  await page.expectText("table", "Conflicts", /id=1amount-99\.9099\.900\.00/);
  await page.expectText("alert", undefined, /^4 conflicts/);
});

step("they are settled for all, for a row and for a cell", async () => {
  await page.click("radio", "fix", await page.find("radiogroup", "Keep for all"));
  await page.click("radio", "main", await page.find("radiogroup", "Keep for every cell of id=2"));
  await page.click("radio", "fix", await page.find("radiogroup", "Keep for id=2, amount"));
  await expectAccessible();
  await page.click("button", "Review merge");
  await commit("main", /0 added.*2 changed.*1 removed/, "Bring in the fixes");
  assert.deepEqual(rowsOn("main"), [
    ["1", "Acme", "99.90", "paid"],
    ["2", "Borel SA", "35.00", "late"],
    LOADED[3],
    ["5", "Eck", "7.00", "open"],
  ]);
  assert.match(cli(warehouse, "log", "shop.orders"), /Bring in the fixes/);
  await page.find("option", /^Bring in the fixes branch main/);
});
