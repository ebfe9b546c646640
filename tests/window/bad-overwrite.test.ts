// Undo a bad overwrite: one's own from the activity list, and another program's from the history. No SQL is typed.
import assert from "node:assert/strict";
import { expectAccessible } from "./support/accessibility";
import { commit, pickFile } from "./support/actions";
import { makeFile, makeFolder, page, step, useApp } from "./support/app";
import { queryRows, sql } from "./support/cli";

const warehouse = makeFolder("depot");
sql(
  warehouse,
  `CREATE DATABASE web; CREATE TABLE web.visits (page STRING, seconds INT);
   INSERT INTO web.visits VALUES ('/boats', 30), ('/boats', 30), ('/paddles', NULL)`,
  "Load visits",
);
useApp(warehouse);

const GOOD = [
  ["/boats", "30"],
  ["/boats", "30"],
  ["/paddles", "NULL"],
];
const stored = (): string[][] => queryRows(warehouse, "SELECT * FROM web.visits ORDER BY page");

step("the wrong file overwrites the table", async () => {
  await page.click("treeitem", "visits");
  await pickFile("Import…", makeFile("wrong.csv", "page,seconds\n/test,1\n"));
  await page.click("radio", "Overwrite");
  await page.click("button", "Review import");
  await commit("main", /1 added.*3 removed/, "Reload visits");
  assert.deepEqual(stored(), [["/test", "1"]]);
});

step("Undo in the activity list brings back every row, the repeated one too", async () => {
  await page.click("button", "Activity and undo");
  await page.find("button", /^Undo: Reload visits/);
  await expectAccessible();
  await page.click("button", /^Undo: Reload visits/);
  await page.expectText("group", "Rows affected", /3 added.*1 removed/);
  await page.click("button", "Commit to main");
  await page.click("button", "Done");
  await page.expectRows("Rows of web.visits", GOOD);
  assert.deepEqual(stored(), GOOD);
});

step("another program's overwrite shows by itself, and a restore takes it back and keeps the history", async () => {
  sql(warehouse, "INSERT OVERWRITE web.visits VALUES ('/oops', 0)", "Broken job");
  await page.expectRows("Rows of web.visits", [["/oops", "0"]]);
  await page.click("tab", "History");
  await page.click("option", /^Load visits/);
  await page.click("button", "Restore…");
  await commit("main", /3 added.*1 removed/);
  assert.deepEqual(stored(), GOOD);
  await page.expectText("status", "Commits listed", /^5 commits$/);
});
