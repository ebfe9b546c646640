// Upsert a monthly CSV twice. No SQL is typed.
import assert from "node:assert/strict";
import { Key } from "webdriverio";
import { expectAccessible } from "./support/accessibility";
import { commit, pickFile } from "./support/actions";
import { makeFile, makeFolder, page, step, useApp } from "./support/app";
import { queryRows, sql } from "./support/cli";

const warehouse = makeFolder("depot");
sql(
  warehouse,
  `CREATE DATABASE finance;
   CREATE TABLE finance.balances (account STRING PRIMARY KEY, balance DECIMAL(10, 2));
   INSERT INTO finance.balances VALUES ('007', 10), ('012', 20)`,
);
useApp(warehouse);

const balances = (): string[] =>
  queryRows(warehouse, "SELECT * FROM finance.balances ORDER BY account").map((row) => row.join(" "));
const june = makeFile("june.csv", "account,balance\n012,25.50\n031,33.00\n044,4.00\n");
const AFTER_JUNE = ["007 10.00", "012 25.50", "031 33.00", "044 4.00"];

step("May's file updates one account and adds another", async () => {
  await page.click("treeitem", "balances");
  await pickFile("Import…", makeFile("may.csv", "account,balance\n012,25.50\n031,30.00\n"));
  await page.click("radio", "Upsert");
  await page.find("gridcell", "25.50");
  await expectAccessible();
  await page.click("button", "Review import");
  await commit("main", /1 added.*1 changed.*0 removed/, "May");
  assert.deepEqual(balances(), ["007 10.00", "012 25.50", "031 30.00"]);
});

step("June's file is upserted without being told again, and only what differs counts", async () => {
  await pickFile("Import…", june);
  await page.find("gridcell", "33.00");
  await page.click("button", "Review import");
  await commit("main", /1 added.*1 changed.*0 removed/, "June");
  await page.find("gridcell", "044");
  assert.deepEqual(balances(), AFTER_JUNE);
});

step("the same file once more changes no row", async () => {
  await pickFile("Import…", june);
  await page.find("gridcell", "33.00");
  await page.click("button", "Review import");
  await page.expectText("group", "Rows affected", /0 added.*0 changed.*0 removed/);
  await page.click("button", "Discard");
  await page.click("button", "Cancel");
  assert.deepEqual(balances(), AFTER_JUNE);
});

step("a row's history shows both months, and leads to the commit", async () => {
  await page.click("gridcell", "031");
  await page.press(Key.Shift, Key.F10);
  await page.click("menuitem", /history/i);
  await page.expectText("list", "Commits that touched the row", /changedJune.*30\.00 → 33\.00.*addedMay/);
  await expectAccessible();
  await page.click("button", "Show commit #2");
  await page.expectText("region", "Selected commit", /^May.*20\.00 → 25\.50/);
});
