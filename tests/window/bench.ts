// Times the real window on the tables that tests/bench/lineitem.py leaves in the folder given.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Key } from "webdriverio";
import { pickFile } from "./support/actions";
import { desktop, killApp, page, scratch, startApp } from "./support/app";
import { drive } from "./support/driver";
import { programIn } from "./support/programs";

const folder = process.argv[2];
const warehouse = join(folder, "warehouse");
const RUNS = 5;

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Until the page holds `selector`, with the resident memory of all the app's processes. */
async function start(program: string, selector: string): Promise<string> {
  const [times, sizes]: number[][] = [[], []];
  const home = `ANABRANCH_HOME=${join(scratch, "new")}`;
  for (let run = 0; run < RUNS; run++) {
    const { page, driver, startedMillis } = await drive(desktop, "/usr/bin/env", [home, program, warehouse]);
    while (!(await page.browser.execute((selector) => !!document.querySelector(selector), selector))) await sleep(10);
    times.push(Date.now() - startedMillis);
    await sleep(1500);
    const processes = execFileSync("ps", ["-o", "pid=,rss=", "-g", String(driver.pid)], { encoding: "utf8" });
    const own = [...processes.matchAll(/(\d+) +(\d+)/g)].filter(([, pid]) => Number(pid) !== driver.pid);
    sizes.push(own.reduce((sum, [, , size]) => sum + Number(size), 0) >> 10);
    await desktop.kill(driver);
  }
  return `${median(times)} ms, ${median(sizes)} MB`;
}

/** Notes each frame, each key or click, and the frames in which the grid shows rows. */
function record(): void {
  const log = { input: 0, shown: 0, gaps: [] as number[] };
  let [last, text] = [performance.now(), ""];
  for (const kind of ["keydown", "pointerdown"]) addEventListener(kind, () => (log.input = performance.now()), true);
  const frame = (): void => {
    const now = performance.now();
    const grid = [...document.querySelectorAll("[role=grid]:not([aria-busy=true])")].find((it) => it.clientHeight);
    const drawn = grid?.querySelector("[role=rowgroup]")?.textContent ?? text;
    if (drawn !== text) [log.shown, text] = [now, drawn];
    log.gaps.push(now - last);
    last = now;
    requestAnimationFrame(frame);
  };
  requestAnimationFrame(frame);
  Object.assign(window, { log });
}

async function untilRows(act: () => Promise<void>): Promise<string> {
  await act();
  await sleep(2500);
  return `${Math.round(await page.browser.execute<number, []>("return log.shown - log.input"))} ms`;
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

await pickFile("Import…", join(folder, "scale-1", "lineitem.csv"));
await page.find("grid", "Preview");
await page.click("radio", "Overwrite");
await page.click("button", "Review import");
await page.click("button", "Run in background");
await page.browser.execute("log.gaps = []");
for (let turn = 0; turn < 40; turn++) {
  desktop.xdotool("mousemove", 700, 500, "click", turn % 10 < 5 ? 5 : 4);
  await sleep(60);
}
const stall = await page.browser.execute<number, []>("return Math.max(...log.gaps)");
console.log(`| The longest frame while scrolling during an import | ${Math.round(stall)} ms |`);
await killApp();

const app = programIn("ANABRANCH_DESKTOP", "anabranch-desktop");
console.log(`| Start, to a listed catalog | ${await start(app, "[role=treeitem]")} |`);
console.log(`| Start of an empty Tauri window | ${await start(join(dirname(app), "examples", "empty"), "main")} |`);
desktop.stop();
rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
