// Find the commit that broke a total, and revert it.
import assert from "node:assert/strict";
import { expectAccessible } from "./support/accessibility";
import { commit } from "./support/actions";
import { makeFolder, page, step, useApp } from "./support/app";
import { queryRows, sql } from "./support/cli";

const warehouse = makeFolder("depot");
sql(
  warehouse,
  "CREATE DATABASE shop; CREATE TABLE shop.sales (id INT PRIMARY KEY, region STRING, amount DECIMAL(10, 2))",
);
sql(warehouse, "INSERT INTO shop.sales VALUES (1, 'EU', 100), (2, 'US', 200), (3, 'EU', 50.25)", "Monday");
sql(warehouse, "INSERT INTO shop.sales VALUES (4, 'EU', 80)", "Tuesday");
sql(warehouse, "UPDATE shop.sales SET amount = amount * 100 WHERE id = 3", "Tidy up");
sql(warehouse, "INSERT INTO shop.sales VALUES (5, 'EU', 70), (6, 'US', 9000)", "Wednesday");
useApp(warehouse);

const QUERY = "Query that gives one value";

step("a total is traced from the menus, and its largest jump is selected", async () => {
  await page.click("treeitem", "sales");
  await page.click("tab", "Trace a number");
  await page.choose(/Number$/, "Total");
  await page.click("button", "Trace");
  await page.expectText("region", "Selected commit", /^Wednesday/);
});

step("a query that fails says why, and leaves no chart of the one before", async () => {
  await page.fill("textbox", QUERY, "SELECT sum(amont) FROM sales\n");
  await page.expectText("alert", undefined, /amont/);
  await page.expectNo("listbox");
});

step("a click on the jump in a typed query shows the rows that caused it", async () => {
  await page.fill("textbox", QUERY, "SELECT sum(amount) FROM sales WHERE region = 'EU'\n");
  await page.expectText("listbox", "Largest jumps", /^#3 Tidy up\+4,974\.75/);
  await page.click("option", "#2 Tuesday: 230.25");
  await page.expectText("region", "Selected commit", /^Tuesday/);
  await page.click("option", "#3 Tidy up: 5,205.00");
  await page.expectRows("Changed rows", [["3", "50.25 → 5025.00", "EU"]]);
  await expectAccessible();
});

step("reverting it mends the total, and keeps the commit after it", async () => {
  await page.click("button", "Revert…");
  await commit("main", /0 added.*1 changed.*0 removed/);
  assert.deepEqual(queryRows(warehouse, "SELECT sum(amount), count(*) FROM shop.sales"), [["9500.25", "6"]]);
  await page.click("button", "Trace again");
  await page.find("option", /^#5 Revert "Tidy up": 300\.25$/);
});
