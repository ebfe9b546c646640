// Mistakes in the real window: each is met with its cause, and nothing is written.
import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { Key } from "webdriverio";
import { pickFile, runSql, write } from "./support/actions";
import { filesIn, makeFile, makeFolder, page, step, useApp } from "./support/app";
import { eventually } from "./support/eventually";

const warehouse = makeFolder("depot");
useApp(warehouse);

let untouched: string[];

/** A step after which the warehouse has to be exactly as it was. */
function harmlessStep(name: string, run: () => Promise<void>): void {
  step(name, async () => {
    await run();
    assert.deepEqual(filesIn(warehouse), untouched);
  });
}

step("plain CREATE DATABASE and CREATE TABLE work in the warehouse named on the command line", async () => {
  await page.find("treeitem", "No databases yet");
  await page.click("button", /^Write a query/);
  await runSql(
    "CREATE DATABASE shop; CREATE TABLE shop.keyed (id INT PRIMARY KEY, n INT); CREATE TABLE shop.plain (id INT, n INT)",
  );
  await page.find("treeitem", "keyed");
  await page.find("treeitem", "plain");
  await write("INSERT INTO shop.keyed VALUES (1, 10)", "main", /1 added/);
  await write("INSERT INTO shop.plain VALUES (1, 10), (1, 10)", "main", /2 added/);
  untouched = filesIn(warehouse);
});

harmlessStep("a SQL error names its cause and is underlined", async () => {
  await runSql("SELECT id,\nnumbr FROM shop.keyed");
  await page.expectText("alert", undefined, /numbr/);
  assert.equal(await page.browser.$(".cm-lintRange-error").getText(), "numbr");
});

harmlessStep("a write to a missing branch is refused, and does not fall back to main", async () => {
  await runSql("INSERT INTO shop.keyed@branch(nowhere) VALUES (2, 20)");
  await page.expectText("alert", undefined, /nowhere/);
});

harmlessStep("a write that would never end can be cancelled", async () => {
  await runSql("INSERT INTO shop.plain SELECT 1, max(value % 7) FROM generate_series(1, 9000000000000)");
  await page.click("button", "Cancel: Running Query 1");
  await page.expectText("note", undefined, /Cancelled/);
});

step("a discarded write leaves no file behind", async () => {
  await runSql("DELETE FROM shop.keyed");
  await page.expectText("group", "Rows affected", /1 removed/);
  await page.click("button", "Discard");
  await eventually(() => assert.deepEqual(filesIn(warehouse), untouched));
});

harmlessStep("a file that is neither CSV nor Parquet is turned away", async () => {
  await page.click("treeitem", "keyed");
  const picture = Uint8Array.from([
    0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a, 0, 0, 0, 0x0d, 0x49, 0x48, 0x44, 0x52, 0, 0, 1, 0,
  ]);
  await pickFile("Import…", makeFile("picture.csv", picture));
  await page.expectText("alert", undefined, /picture\.csv/);
  await page.press(Key.Escape);
  await page.expectNo("dialog");
});

harmlessStep("a value that does not fit its column is named with its line", async () => {
  await pickFile("Import…", makeFile("counts.csv", "id,n\n2,20\n3,many\n"));
  await page.click("button", "Review import");
  await page.expectText("alert", undefined, /(?=.*many)(?=.*line 3)/i);
  await page.click("button", "Cancel");
});

harmlessStep("the page can neither run inline script nor use a permission that it was not given", async () => {
  const ranInline = await page.browser.execute(() => {
    document.head.append(Object.assign(document.createElement("script"), { text: "document.title = 'ran'" }));
    return document.title === "ran";
  });
  assert.equal(ranInline, false);
  const refusal = await page.browser.execute(
    "return window.__TAURI_INTERNALS__.invoke('plugin:window|set_title', { label: 'main', value: 'x' }).catch(String)",
  );
  assert.match(String(refusal), /not allowed/);
});

// Permissions would not stop a test that runs as root, so the folder is swapped for a file.
step("a folder that can no longer be read says so", async () => {
  rmSync(warehouse, { recursive: true });
  writeFileSync(warehouse, "");
  await page.click("button", "Refresh");
  await page.find("treeitem", /depot.*(not a|Not a) (folder|directory)/);
});
