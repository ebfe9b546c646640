// The real window around the tables: the tree, the palette, menus, queries, and what a restart keeps.
import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { before } from "node:test";
import { Key } from "webdriverio";
import { expectAccessible } from "./support/accessibility";
import { runSql } from "./support/actions";
import { appWindow, desktop, home, killApp, launchApp, makeFolder, page, step, useApp } from "./support/app";
import { queryRows, sql } from "./support/cli";
import { eventually } from "./support/eventually";

const warehouse = makeFolder("depot");
const QUERY = "SELECT region, sum(amount) AS total FROM orders GROUP BY region";

before(() => {
  sql(
    warehouse,
    `CREATE DATABASE shop; CREATE DATABASE wide; CREATE TABLE wide.t_0 (id INT);
     CREATE TABLE shop.orders (id INT PRIMARY KEY, region STRING, amount INT);
     INSERT INTO shop.orders VALUES (1, 'EU', 10), (2, 'EU', 5), (3, 'US', 7);
     ALTER TABLE shop.orders CREATE BRANCH fix-prices;
     UPDATE shop.orders@branch(fix-prices) SET amount = 1 WHERE id = 3`,
  );
  const table = (number: number) => join(warehouse, "wide.db", `t_${number}`);
  for (let number = 1; number < 5000; number++) cpSync(table(0), table(number), { recursive: true });
});
useApp(warehouse);

async function usePalette(text: string, option: string | RegExp) {
  await page.press(Key.Control, "p");
  await page.find("dialog", "Command palette");
  await page.type(text);
  await page.find("option", option);
  await page.press(Key.Enter);
}

/** The tree's menu for a row, by keyboard. */
async function chooseInTree(row: string, item: string) {
  await page.click("treeitem", row);
  await page.press(Key.Shift, Key.F10);
  await page.click("menuitem", item);
}

async function sidebarWidth() {
  return page.browser.execute((sidebar) => sidebar.clientWidth, await page.find("navigation", "Tables"));
}

step("5,000 tables are listed with only those in view drawn, and a search opens any of them", async () => {
  await page.find("treeitem", "t_0");
  await page.browser.$("[data-count='5,000']").waitForExist();
  assert.ok((await page.all("treeitem")).length < 60);
  await expectAccessible();
  await page.press(Key.Control, "k");
  await page.type("t_4321");
  await page.press(Key.Enter);
  await page.find("tab", "t_4321");
  await page.click("searchbox", "Search tables");
  await page.press(Key.Escape);
  await page.press(Key.ArrowDown);
  await page.press(Key.ArrowLeft);
  await page.press(Key.ArrowLeft);
  await page.expectNo("treeitem", /^t_/);
});

step("the palette opens a table, and the real Ctrl+T starts exactly one query on its branch", async () => {
  await usePalette("shop.ord", "orders depot.shop");
  await page.click("button", "Version: branch main");
  await page.click("menuitemradio", "fix-prices");
  await page.find("button", "Version: branch fix-prices");
  // Through the window system, where the menu bar and the page both have this shortcut.
  desktop.xdotool("windowactivate", "--sync", await appWindow(), "key", "ctrl+t");
  await page.expectText("list", /touches/, /^Reads shop\.orders on fix-prices$/);
  assert.equal((await page.all("tab", /^Query/)).length, 1);
});

step("the editor completes tables, branches and columns from the catalog", async () => {
  await page.fill("textbox", "SQL", "SELECT * FROM ord");
  await page.find("option", /^orders/);
  await page.press(Key.Tab);
  await page.type("@branch(fi");
  await page.find("option", /^fix-prices/);
  await page.press(Key.Tab);
  await page.type(") WHERE regi");
  await page.find("option", /^region/);
  await expectAccessible();
  await page.press(Key.Tab);
  await page.expectText("textbox", "SQL", /^SELECT \* FROM orders@branch\(fix-prices\) WHERE region$/);
});

step("a result is charted, and its query is saved as a plain file", async () => {
  await runSql(QUERY);
  await page.expectRows("Query result", [
    ["EU", "15"],
    ["US", "1"],
  ]);
  await page.click("radio", "Chart");
  await eventually(async () => assert.equal(await page.browser.$$(".quick-chart rect").length, 2));
  await expectAccessible();
  await page.press(Key.Control, "s");
  await page.fill("textbox", "Query name", "Totals");
  await page.press(Key.Enter);
  await page.find("option", "Totals");
  const file = readdirSync(home, { recursive: true, encoding: "utf8" }).find((path) => path.endsWith("Totals.sql"));
  assert.equal(readFileSync(join(home, file!), "utf8"), QUERY);
});

step("quitting keeps the tabs, their versions, the sidebar's width and the query history", async () => {
  const narrow = await sidebarWidth();
  await page.reach("separator", "Resize the sidebar", [Key.Shift, Key.Tab]);
  await page.press(Key.ArrowRight);
  const wide = await sidebarWidth();
  assert.ok(wide > narrow);
  desktop.xdotool("windowactivate", "--sync", await appWindow(), "key", "ctrl+q");
  await eventually(() => assert.throws(() => desktop.xdotool("search", "--onlyvisible", "--name", "Anabranch$")));
  await killApp();
  await launchApp(warehouse);
  await page.expectText("tablist", "Open tables and queries", /^t_4321ordersfix-pricesTotalsfix-prices$/);
  await page.expectText("textbox", "SQL", /GROUP BY region$/);
  assert.ok(Math.abs((await sidebarWidth()) - wide) <= 1);
  await usePalette("query hist", "Query history…");
  await page.find("option", /^SELECT region.* 2 rows/);
  await expectAccessible();
  await page.press(Key.Escape);
});

step("a crash keeps what was typed and not saved", async () => {
  await page.fill("textbox", "SQL", "SELECT 42");
  await page.browser.pause(1500);
  await killApp();
  await launchApp(warehouse);
  await page.expectText("textbox", "SQL", /^SELECT 42$/);
});

step("a database and a table are created, renamed and dropped without SQL", async () => {
  await usePalette("new datab", "New database…");
  await page.fill("textbox", "Database name", "books");
  await page.press(Key.Enter);
  await chooseInTree("books", "New table…");
  await page.fill("textbox", "Table name", "it's; odd");
  await page.click("button", "Add column");
  await page.type("title");
  await expectAccessible();
  await page.click("button", "Create table");
  await page.find("tab", "it's; odd");

  await chooseInTree("it's; odd", "Rename…");
  await page.fill("textbox", "New name", "titles");
  await page.press(Key.Enter);
  await page.find("tab", "titles");
  assert.deepEqual(queryRows(warehouse, "SELECT count(title) FROM books.titles"), [["0"]]);

  await chooseInTree("books", "Drop database…");
  await page.expectText("dialog", "Drop database books", /its 1 table/);
  await page.fill("textbox", "Type books to confirm", "books");
  await page.press(Key.Enter);
  await page.expectNo("tab", "titles");
  assert.ok(!existsSync(join(warehouse, "books.db")));
});
