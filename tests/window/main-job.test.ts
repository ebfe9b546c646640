// A new user's first hour in the real window: browse, import, branch, change, look back and promote.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Key } from "webdriverio";
import { commit, createBranch, openFolder, pickFile, runSql, switchTo, write } from "./support/actions";
import { desktop, filesIn, makeFile, makeFolder, page, scratch, step, useApp } from "./support/app";
import { eventually } from "./support/eventually";

useApp();

const warehouse = makeFolder("depot");
const PRICES = "Rows of shop.prices";
const [APPLE, PEAR, PLUM] = [
  ["1", "Apple", "1.20"],
  ["2", "Pear", "2.50"],
  ["3", "Plum", "NULL"],
];
const IMPORTED = [APPLE, PEAR, PLUM, ["4", "Fig", "4.00"]];
const FIXED = [APPLE, ["2", "Pear", "2.75"], ["4", "Fig", "4.00"], ["5", "Lime", "0.40"]];

const mainSnapshots = (): string[] => filesIn(join(warehouse, "shop.db", "prices", "snapshot"));

step("the first start shows a sample warehouse with history, a branch and a tag", async () => {
  await page.click("treeitem", "orders");
  await page.click("tab", "History");
  await page.find("option", / branch main/);
  assert.ok((await page.all("option", / branch (?!main)/)).length > 0);
  assert.ok((await page.all("option", / tag /)).length > 0);
});

step("a table's rows scroll to the last one", async () => {
  await page.click("tab", "Data");
  const grid = /^Rows of .*orders$/;
  const [first] = await eventually(() => page.rows(grid));
  const count = await page.browser.execute(
    (element) => Number(element.ariaRowCount) - 1,
    await page.find("grid", grid),
  );
  await page.click("rowheader", "1");
  await page.press(Key.Control, Key.ArrowDown);
  await page.find("rowheader", count.toLocaleString("en"));
  assert.notDeepEqual((await eventually(() => page.rows(grid)))[0], first);
  await page.press(Key.Control, "w");
});

step("a folder opens as a warehouse through the native dialog, and is not written to", async () => {
  await openFolder(warehouse);
  await page.find("treeitem", "depot");
  await page.find("treeitem", "No databases yet");
  assert.deepEqual(filesIn(warehouse), []);
});

step("a file dragged from another window becomes a table with a key", async () => {
  const file = makeFile("prices.csv", "id,fruit,price\n1,Apple,1.20\n2,Pear,2.50\n3,Plum,NA\n");
  const isOver = (): Promise<unknown> => page.expectText("status", "Where the file will go", /new table in depot/);
  await desktop.dragFile(file, await desktop.findWindow("Anabranch"), await page.centreOf("main"), isOver);
  await page.expectRows("Preview", [APPLE, PEAR, PLUM]);
  await page.find("button", /^Type of price: DECIMAL/);
  await page.fill("combobox", "Database", "shop");
  await page.choose(/Key$/, "id");
  await page.click("button", "Review import");
  await commit("main", /3 added/);
  await page.expectRows(PRICES, [APPLE, PEAR, PLUM]);
  await page.find("columnheader", /^Key id/);
});

step("a picked file is added to the existing table", async () => {
  await pickFile("Import…", makeFile("more.csv", "id;fruit;price\n4;Fig;4.00\n"));
  await page.click("button", "Review import");
  await commit("main", /1 added/, "Add figs");
  await page.expectRows(PRICES, IMPORTED);
});

step("writes on a new branch leave main untouched", async () => {
  await createBranch("fix");
  const before = mainSnapshots();
  await page.click("button", "Query");
  await page.expectText("group", "Branch that statements touch", /shop\.prices.*fix/);
  await write("INSERT OVERWRITE prices SELECT * FROM prices WHERE id <> 4", "fix", /0 added.*0 changed.*1 removed/);
  await write("INSERT INTO prices VALUES (4, 'Fig', 4), (5, 'Lime', 0.4)", "fix", /2 added/, "Add limes");
  await runSql("UPDATE prices SET price = 2.75 WHERE id = 2");
  await page.expectRows("Changed rows", [["2", "2.50 → 2.75", "Pear"]]);
  await commit("fix", /1 changed/, "Raise pears");
  await write("DELETE FROM prices WHERE price IS NULL", "fix", /1 removed/, "Drop plums");
  await runSql("SELECT * FROM prices");
  await page.expectRows("Query result", FIXED);

  await page.click("tab", /^prices/);
  await page.expectRows(PRICES, FIXED);
  await switchTo("main");
  await page.expectRows(PRICES, IMPORTED);
  assert.deepEqual(mainSnapshots(), before);
});

step("the graph shows commits, branches and tags, and opens any commit's data", async () => {
  await page.click("tab", "History");
  await page.find("option", /^Drop plums branch fix/);
  await page.click("option", /^Add figs branch main/);
  await page.click("button", "More for this commit");
  await page.click("menuitem", "New tag here…");
  await page.fill("textbox", "Tag name", "before-fix");
  await page.click("button", "Create tag");
  await page.find("option", /^Add figs branch main tag before-fix/);

  await page.click("option", /^Raise pears/);
  await page.expectRows("Changed rows", [["2", "2.50 → 2.75", "Pear"]]);
  await page.click("button", "View data");
  await page.expectRows(PRICES, [...FIXED, PLUM]);
  await page.expectText("note", undefined, /Read-only/);
});

step("main is fast-forwarded to the branch", async () => {
  await switchTo("fix");
  await page.click("button", "Promote to main…");
  await page.expectText("dialog", "Promote fix to main", /commits keep their own messages/);
  await commit("main", /1 added.*1 changed.*1 removed/);
  await switchTo("main");
  await page.expectRows(PRICES, FIXED);
});

step("once main has moved, a fast-forward is refused and nothing changes", async () => {
  await createBranch("late");
  await page.click("button", "Query");
  await write("UPDATE prices SET price = 1.50 WHERE id = 1", "late", /1 changed/);
  await switchTo("main");
  await write("UPDATE prices SET price = 1.30 WHERE id = 1", "main", /1 changed/);
  const before = filesIn(warehouse);

  await page.click("tab", /^prices/);
  await page.click("button", "Promote to main…");
  await page.expectText("radiogroup", "How to bring it in", /'main' has moved/);
  await page.find("table", "Conflicts");
  assert.deepEqual(filesIn(warehouse), before);
});

step("a merge goes through instead, once its conflict is settled", async () => {
  await page.expectText("table", "Conflicts", /price1\.201\.501\.30/);
  await page.click("radio", "late", await page.find("radiogroup", "Keep for all"));
  await page.click("button", "Review merge");
  await commit("main", /0 added.*1 changed/);
  await switchTo("main");
  await page.expectRows(PRICES, [["1", "Apple", "1.50"], ...FIXED.slice(1)]);
});

step("a messy file is upserted with its new column added and its bad row set aside", async () => {
  await pickFile("Import…", makeFile("vendor.csv", "id,fruit,price,origin\n4,Fig,4.50,TR\n6,Date,dear,TN\n"));
  await page.click("radio", "Upsert");
  await page.click("radio", "Add to the table");
  await page.click("checkbox", /^Set bad rows aside/);
  await desktop.answerFileDialog("Set bad rows aside", join(scratch, "bad.csv"));
  await page.find("checkbox", /bad\.csv/);
  await page.click("button", "Review import");
  await page.expectText("list", "Schema changes", /origin/);
  await commit("main", /0 added.*1 changed/);
  await page.find("gridcell", "TR");
  assert.match(readFileSync(join(scratch, "bad.csv"), "utf8"), /dear/);
});

step("a write is undone from the activity list", async () => {
  await page.click("button", "Query");
  await write("DELETE FROM prices", "main", /4 removed/);
  await page.click("button", "Activity and undo");
  await page.click("button", "Undo: 4 deleted on main");
  await page.expectText("group", "Rows affected", /4 added/);
  await page.click("button", "Commit to main");
  await page.click("button", "Done");
  await page.click("tab", /^prices/);
  await page.find("gridcell", "Lime");
});

step("the rows in view are exported to a file", async () => {
  await page.click("button", "Export…");
  await page.click("button", "Save as…");
  await desktop.answerFileDialog("Export rows", join(scratch, "out.csv"));
  await page.expectText("status", "Last action", /Exported 4 rows to out\.csv/);
  assert.match(readFileSync(join(scratch, "out.csv"), "utf8"), /^4,Fig,4\.50,TR\r?$/m);
});
