// Connections in the real window: a read-only folder, and a store that wants a key and then stops answering.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { after, before } from "node:test";
import { Key } from "webdriverio";
import { expectAccessible } from "./support/accessibility";
import { runSql } from "./support/actions";
import { desktop, filesIn, home, killApp, launchApp, makeFolder, page, step, useApp } from "./support/app";
import { sql } from "./support/cli";

const ACCESS_KEY = "right-key";
const SECRET = "not-for-any-file";

/** Just enough of S3 to list a warehouse with one database. */
let isAnswering = true;
const store = createServer((request, response) => {
  if (!isAnswering) return;
  if (!request.headers.authorization?.includes(`Credential=${ACCESS_KEY}/`)) {
    return void response.writeHead(403).end("<Error><Code>InvalidAccessKeyId</Code></Error>");
  }
  const prefix = new URL(request.url!, "http://127.0.0.1").searchParams.get("prefix");
  const inside = prefix === "lake/" ? "<CommonPrefixes><Prefix>lake/remote.db/</Prefix></CommonPrefixes>" : "";
  response.end(prefix === null ? "" : `<ListBucketResult><IsTruncated>false</IsTruncated>${inside}</ListBucketResult>`);
});

const archive = makeFolder("archive");
before(async () => {
  // With a single subfolder, GTK would complete the typed path into it.
  sql(
    archive,
    "CREATE DATABASE empty; CREATE DATABASE old; CREATE TABLE old.ledger (id INT); INSERT INTO old.ledger VALUES (1)",
  );
  await once(store.listen(0, "127.0.0.1"), "listening");
});
after(() => store.close().closeAllConnections());
useApp(makeFolder("depot"));

async function fillSecret(text: string) {
  await page.browser.$("input[type=password]", { strict: false }).click();
  await page.type(text);
}

step("a folder is picked, tested and connected read-only, and then refuses a write", async () => {
  await page.click("button", "New connection…");
  await page.click("radio", "Local folder");
  await page.click("button", "Choose folder…");
  await desktop.answerFileDialog("Open a warehouse folder", archive);
  await page.click("radio", "red");
  await page.click("checkbox", /^Read-only/);
  const untouched = filesIn(archive);
  await page.click("button", "Test connection");
  await page.expectText("note", undefined, /The connection works/);
  await page.click("button", "Connect");
  await page.click("treeitem", "ledger");
  await page.expectRows("Rows of old.ledger", [["1"]]);
  await page.press(Key.Control, "t");
  await runSql("DELETE FROM ledger");
  await page.expectText("alert", undefined, /read-only/i);
  assert.deepEqual(filesIn(archive), untouched);
});

step("a folder's connection is edited without picking the folder again, and its tabs follow", async () => {
  await page.click("treeitem", "archive");
  await page.press(Key.F2);
  await page.fill("textbox", "Name", "attic");
  await page.click("button", "Save");
  await page.find("treeitem", "attic");
  await page.find("button", "attic Catalog");
});

step("a wrong key is named, and with the right one the store's databases are listed", async () => {
  await page.click("button", "New connection…");
  await page.fill("textbox", "Name", "lake");
  await page.fill("textbox", "Warehouse URL", "s3://bucket/lake");
  await page.fill("textbox", /^Endpoint/, `http://127.0.0.1:${(store.address() as AddressInfo).port}`);
  await page.fill("textbox", /^Region/, "us-east-1");
  await page.click("checkbox", /^Path-style/);
  await page.fill("textbox", "Access key ID", "wrong-key");
  await fillSecret(SECRET);
  await page.click("checkbox", /^Read-only/);
  await page.click("button", "Test connection");
  await page.expectText("alert", undefined, /key|credential/i);
  await expectAccessible();
  await page.fill("textbox", "Access key ID", ACCESS_KEY);
  await page.click("button", "Connect");
  await page.find("treeitem", "remote");
});

step("with no keychain the secret is in no file, and is asked for after a restart", async () => {
  await killApp();
  await launchApp();
  await page.find("dialog", "Unlock lake");
  await expectAccessible();
  await fillSecret(SECRET);
  await page.press(Key.Enter);
  await page.find("treeitem", "remote");
  const files = readdirSync(home, { recursive: true, encoding: "utf8" }).map((path) => join(home, path));
  const holding = (text: string) =>
    files.filter((path) => statSync(path).isFile() && readFileSync(path).includes(text));
  assert.notDeepEqual(holding(ACCESS_KEY), []);
  assert.deepEqual(holding(SECRET), []);
});

step("a store that stops answering holds up no other catalog, and can be removed", async () => {
  isAnswering = false;
  await page.click("button", "Refresh");
  await runSql("SELECT id + 1 FROM ledger");
  await page.expectRows("Query result", [["2"]]);
  await page.click("treeitem", "lake");
  await page.press(Key.Delete);
  await page.click("button", "Remove connection");
  await page.expectNo("treeitem", "lake");
});
