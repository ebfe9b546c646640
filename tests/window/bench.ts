// Times the real window on the tables that tests/bench/lineitem.py leaves in the folder given.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Key } from "webdriverio";
import { pickFile } from "./support/actions";
import { desktop, killApp, page, scratch, startApp } from "./support/app";
import { drive } from "./support/driver";
import { programIn } from "./support/programs";

const folder = process.argv[2];
const warehouse = join(folder, "warehouse");
const RUNS = 9;

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

interface Start {
  millis: number;
  megabytes: number;
}

/** Until the page holds `selector`, with the memory (PSS) of all the app's processes. */
async function start(program: string, selector: string): Promise<Start> {
  const home = `ANABRANCH_HOME=${join(scratch, "new")}`;
  const { page, driver, startedMillis } = await drive(desktop, "/usr/bin/env", [home, program, warehouse]);
  while (!(await page.browser.execute((selector) => !!document.querySelector(selector), selector))) await sleep(10);
  const millis = Date.now() - startedMillis;
  await sleep(1500);
  const group = execFileSync("pgrep", ["-g", String(driver.pid)], { encoding: "utf8" })
    .trim()
    .split("\n");
  const size = (pid: string): number =>
    Number(/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))![1]);
  const megabytes = group.filter((pid) => Number(pid) !== driver.pid).reduce((sum, pid) => sum + size(pid), 0) >> 10;
  await desktop.kill(driver);
  return { millis, megabytes };
}

function typical(starts: Start[]): string {
  return `${median(starts.map(({ millis }) => millis))} ms, ${median(starts.map(({ megabytes }) => megabytes))} MB`;
}

/** Notes each frame, each key or click, and the frames in which the grid shows rows. */
function record(): void {
  const log = { input: 0, shown: 0, frame: performance.now(), gaps: [] as number[] };
  let text = "";
  for (const kind of ["keydown", "pointerdown"]) addEventListener(kind, () => (log.input = performance.now()), true);
  const frame = (): void => {
    const now = performance.now();
    const grid = [...document.querySelectorAll("[role=grid]")].at(-1);
    const drawn = (grid?.ariaBusy === "false" && grid.querySelector("[role=rowgroup]")?.textContent) || text;
    if (drawn !== text) [log.shown, text] = [now, drawn];
    log.gaps.push(now - log.frame);
    log.frame = now;
    requestAnimationFrame(frame);
  };
  requestAnimationFrame(frame);
  Object.assign(window, { log });
}

async function untilRows(act: () => Promise<void>): Promise<string> {
  await act();
  await sleep(2500);
  const millis = await page.browser.execute<number, []>("return log.shown - log.input");
  assert.ok(millis > 0, "No new rows were shown.");
  return `${Math.round(millis)} ms`;
}

async function frames(act: (turn: number) => void): Promise<string> {
  // Finding elements by their role holds the page up, which is not the app's doing.
  await page.browser.execute("log.gaps = []; log.frame = performance.now()");
  for (let turn = 0; turn < 20; turn++) {
    act(turn);
    await sleep(80);
  }
  const gaps = await page.browser.execute<number[], []>("return [...log.gaps, performance.now() - log.frame]");
  return [Math.max(...gaps), median(gaps)].map((gap) => `${Math.round(gap)} ms`).join("; ");
}

await startApp([warehouse]);
await page.browser.execute(`window.__name = (it) => it; (${record.toString()})()`);
console.log("\n| In the window | |\n|---|---|");
for (const [table, kind] of [
  ["plain0", "An append table"],
  ["edited", "A keyed table after 1,000 edits"],
]) {
  const first = await untilRows(() => page.click("treeitem", table));
  await page.browser.action("pointer").move({ x: 600, y: 300 }).down().up().perform();
  const last = await untilRows(() => page.press(Key.Control, Key.End));
  console.log(`| ${kind}: its first page, and a jump to its last | ${first}; ${last} |`);
}

await page.press(Key.Control, "t");
await page.find("textbox", "SQL");
const scroll = (turn: number): string => desktop.xdotool("mousemove", 700, 500, "click", turn % 10 < 5 ? 5 : 4);
for (const [doing, act] of [
  ["scrolling", scroll],
  ["typing", (turn: number) => desktop.xdotool("type", "select sum(l_tax) from edited "[turn % 30])],
] as const) {
  const turnTo = async (): Promise<void> => {
    if (doing === "scrolling") return page.click("tab", /edited/);
    await page.click("tab", /Query/);
    await page.click("textbox", "SQL");
  };
  await turnTo();
  console.log(`| Frames while ${doing}: the longest, and the median | ${await frames(act)} |`);
  await page.click("tab", /edited/);
  await pickFile("Import…", join(folder, "scale-1", "lineitem.csv"));
  await page.find("grid", "Preview");
  await page.click("radio", "Overwrite");
  await page.click("button", "Review import");
  await page.click("button", "Run in background");
  if (doing === "typing") await turnTo();
  const during = await frames(act);
  const isRunning = await page.browser.execute(() => !!document.querySelector(".status-bar [role=progressbar]"));
  assert.ok(isRunning, "The import ended too soon.");
  console.log(`| The same during an import | ${during} |`);
  for (let waits = 0; waits < 60 && (await page.all("button", "Discard")).length === 0; waits++) await sleep(2000);
  await page.click("button", "Discard");
  await page.click("button", "Cancel");
}
await killApp();

const app = programIn("ANABRANCH_DESKTOP", "anabranch-desktop");
const [ours, empty]: Start[][] = [[], []];
// In turns, since a shared machine's speed drifts.
for (let run = 0; run < RUNS; run++) {
  ours.push(await start(app, "[role=treeitem]"));
  empty.push(await start(join(dirname(app), "examples", "empty"), "main"));
}
console.log(`| Start, to a listed catalog | ${typical(ours)} |`);
console.log(`| Start of an empty Tauri window | ${typical(empty)} |`);
desktop.stop();
rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
