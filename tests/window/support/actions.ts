// Things that a user does again and again.
import { basename } from "node:path";
import { Key } from "webdriverio";
import { desktop, page } from "./app";

export async function runSql(script: string): Promise<void> {
  await page.fill("textbox", "SQL", script);
  await page.click("button", "Run");
}

/** Commits the open review, which has to name the branch and show these counts. */
export async function commit(branch: string, counts: RegExp, message?: string): Promise<void> {
  await page.expectText("group", "Rows affected", counts);
  if (message) await page.fill("textbox", "Commit message", message);
  await page.click("button", `Commit to ${branch}`);
  await page.expectNo("dialog");
}

export async function write(statement: string, branch: string, counts: RegExp, message?: string): Promise<void> {
  await runSql(statement);
  await commit(branch, counts, message);
}

export async function createBranch(name: string): Promise<void> {
  await page.click("button", "New branch…");
  await page.fill("textbox", "Branch name", name);
  await page.click("button", "Create branch");
  await page.find("button", `Version: branch ${name}`);
}

export async function switchTo(branch: string): Promise<void> {
  await page.click("button", /^Version: /);
  await page.click("menuitemradio", branch);
  await page.find("button", `Version: branch ${branch}`);
}

export async function openFolder(path: string): Promise<void> {
  await page.click("button", "Open folder…");
  await desktop.answerFileDialog("Open a warehouse folder", path);
}

export async function pickFile(button: string, path: string): Promise<void> {
  await page.click("button", button);
  await desktop.answerFileDialog("Import files", path);
  await page.find("dialog", `Import ${basename(path)}`);
}

export async function chooseFromMenu(button: string, item: string): Promise<void> {
  await page.click("button", button);
  await page.click("menuitem", item);
}

/** Types over the one cell that reads `old`. */
export async function editCell(old: string, column: string, text: string): Promise<void> {
  await page.click("gridcell", old);
  await page.press(Key.F2);
  await page.fill("textbox", `Edit ${column}`, text);
  await page.press(Key.Enter);
  await page.expectNo("textbox", `Edit ${column}`);
}
