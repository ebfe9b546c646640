// Looking after a table in the real window: its history, branches, tags, schema and files.
import assert from "node:assert/strict";
import { Key } from "webdriverio";
import { expectAccessible } from "./support/accessibility";
import { chooseFromMenu, commit, switchTo } from "./support/actions";
import { makeFolder, page, step, useApp } from "./support/app";
import { cli, queryRows, sql } from "./support/cli";

const warehouse = makeFolder("depot");
sql(
  warehouse,
  `CREATE DATABASE shop;
   CREATE TABLE shop.stock (region STRING, sku INT, units INT, PRIMARY KEY (region, sku)) PARTITIONED BY (region);
   INSERT INTO shop.stock VALUES ('eu', 1, 10), ('us', 1, 20);
   ALTER TABLE shop.stock CREATE TAG counted`,
  "First count",
);
sql(warehouse, "INSERT INTO shop.stock VALUES ('eu', 1, 11), ('us', 2, 5)", "Second count");
sql(warehouse, "INSERT INTO shop.stock VALUES ('eu', 1, 12)", "Third count");
sql(
  warehouse,
  "ALTER TABLE shop.stock CREATE BRANCH draft; DELETE FROM shop.stock@branch(draft) WHERE sku = 2",
  "Drop 2",
);
useApp(warehouse);

const column = (query: string): string[] => queryRows(warehouse, query).map(([value]) => value);
const branches = (): string[] => column("SELECT branch_name FROM shop.`stock$branches`");
const tag = (name: string): string[] =>
  queryRows(warehouse, `SELECT snapshot_id, time_retained FROM shop.\`stock$tags\` WHERE tag_name = '${name}'`)[0];

async function answer(field: string, text: string): Promise<void> {
  await page.fill("textbox", field, `${text}\n`);
  await page.expectNo("dialog");
}

step("commits are searched, and two are compared", async () => {
  await page.click("treeitem", "stock");
  await page.click("tab", "History");
  await page.fill("searchbox", "Search commits", "count");
  await page.expectText("status", "Commits listed", /^3 of 4 commits$/);
  await page.click("option", /^Third count/);
  await page.click("button", "Compare…");
  await page.click("option", /^First count/);
  await page.expectRows("Changed rows", [
    ["eu", "1", "10 → 12"],
    ["us", "2", "5"],
  ]);
  await expectAccessible();
  await page.click("button", "Stop comparing");
  await page.click("searchbox", "Search commits");
  await page.press(Key.Escape);
  await page.find("option", /^Drop 2/);
});

step("a tag is given a retention on the graph, and keeps it when it is dragged to another commit", async () => {
  await chooseFromMenu("Actions for tag counted", "Set retention…");
  await expectAccessible();
  await answer("How long", "7");
  await page.find("option", /^First count tag counted Expires in 7 days/);
  const from = await page.centreOf("option", /^First count/, "[data-draggable]");
  await page.drag(from, await page.centreOf("option", /^Second count/), () =>
    page.expectText("status", "Dragging", /#2/),
  );
  await page.click("button", "Move tag");
  await page.find("option", /^Second count tag counted Expires in 7 days/);
  assert.equal(tag("counted")[0], "2");
  assert.notEqual(tag("counted")[1], "NULL");
});

step("a tag and the branch in view are renamed in the list", async () => {
  await switchTo("draft");
  await page.click("tab", "Branches & tags");
  await page.find("row", /draft.*1 ahead/);
  await expectAccessible();
  await chooseFromMenu("More for counted", "Rename tag…");
  await answer("Tag name", "audited");
  await chooseFromMenu("More for draft", "Rename branch…");
  await answer("Branch name", "tidy");
  await page.find("button", "Version: branch tidy");
  assert.deepEqual([branches(), tag("audited")[0]], [["tidy"], "2"]);
});

step("the schema is changed on the branch alone, and a change that would lose values is refused", async () => {
  await page.click("tab", "Schema");
  await page.click("button", "Add a column…");
  await page.fill("textbox", "Comment", "Where it's kept");
  await answer("Name", "shelf");
  await page.click("button", "Edit column units");
  await page.fill("combobox", "Type", "SMALLINT");
  await page.press(Key.Tab);
  await page.expectText("alert", undefined, /SMALLINT/);
  await expectAccessible();
  await page.fill("combobox", "Type", "BIGINT");
  await page.press(Key.Tab);
  await answer("Name", "quantity");
  await page.click("button", "Set an option…");
  await page.fill("textbox", "Option", "snapshot.time-retained");
  await answer("Value", "7 d");
  await page.click("button", "Edit the table’s comment");
  await answer("Comment", "Stock by region");
  await page.expectText("table", "Schema history of tidy", /snapshot\.time-retained.*quantity.*shelf/);
  await expectAccessible();
  assert.doesNotMatch(cli(warehouse, "sql", "SHOW CREATE TABLE shop.stock"), /shelf|quantity/);
});

step("dragging the branch onto main in the list fast-forwards its rows and schema", async () => {
  await page.click("tab", "Branches & tags");
  const from = await page.centreOf("row", /^branch tidy/, "[data-draggable]");
  await page.drag(from, await page.centreOf("row", /^branch main/), () =>
    page.expectText("status", "Dragging", /main/),
  );
  await page.expectText("list", "Schema changes", /shelf/);
  await commit("main", /0 added.*1 removed/);
  assert.deepEqual(column("SELECT quantity FROM shop.stock ORDER BY 1"), ["12", "20"]);
  const created = cli(warehouse, "sql", "SHOW CREATE TABLE shop.stock", "--format", "csv");
  for (const part of [/quantity`? BIGINT/, /s kept/, /Stock by region/, /7 d/]) assert.match(created, part);
});

step("a dropped branch comes back from the activity list", async () => {
  await chooseFromMenu("More for tidy", "Drop branch…");
  await page.click("button", "Drop branch");
  await page.find("button", "Version: branch main");
  assert.deepEqual(branches(), []);
  await page.click("button", "Activity and undo");
  await page.click("button", /^Undo: Drop.*tidy/);
  await page.expectText("list", "Latest changes", /tidy.*Drop.*tidy/);
  await page.click("button", "Done");
  assert.deepEqual(branches(), ["tidy"]);
});

step("one partition is compacted, and the other is left alone", async () => {
  const filesByPartition = (): string[] =>
    column("SELECT count(*) FROM shop.`stock$files` GROUP BY `partition` ORDER BY `partition`");
  assert.deepEqual(filesByPartition(), ["3", "3"]);
  await page.click("tab", "Files");
  await page.expectText("region", "Totals", /Files6/);
  await expectAccessible();
  await page.click("button", "Compact region=eu");
  await page.click("button", "Compact");
  await page.expectText("region", "Totals", /Files4/);
  assert.deepEqual(filesByPartition(), ["1", "3"]);
});
