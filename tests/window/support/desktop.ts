// A private X display with a window manager, and the real pointer and keyboard on it.
import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "./eventually";

export interface Point {
  x: number;
  y: number;
}

export class Desktop {
  private readonly started: ChildProcess[] = [];

  constructor(private readonly environment: NodeJS.ProcessEnv) {}

  async start(): Promise<void> {
    const server = this.launch("Xvfb", [
      "-displayfd",
      "1",
      "-screen",
      "0",
      "1920x1200x24",
      "-noreset",
      "-nolisten",
      "tcp",
    ]);
    const [display] = (await Promise.race([once(server.stdout!, "data"), once(server, "exit")])) as unknown[];
    if (!(display instanceof Buffer)) throw new Error("Xvfb did not start.");
    this.environment.DISPLAY = `:${display.toString().trim()}`;
    this.launch("openbox", []);
    await eventually(() => this.xdotool("get_num_desktops"));
  }

  /** In a process group of its own, so that stopping it also stops what it started. */
  launch(program: string, args: string[]): ChildProcess {
    const child = spawn(program, args, { env: this.environment, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    child.stdout.resume();
    this.started.push(child);
    return child;
  }

  stop(): void {
    for (const child of this.started.splice(0).reverse()) signalGroup(child, "SIGTERM");
  }

  /** Ends something that `launch` started, and all that it started, with no chance to tidy up. */
  async kill(child: ChildProcess): Promise<void> {
    if (signalGroup(child, "SIGKILL")) await once(child, "exit");
  }

  xdotool(...args: (string | number)[]): string {
    return execFileSync("xdotool", args.map(String), { env: this.environment, encoding: "utf8", stdio: "pipe" }).trim();
  }

  /** WebDriver's own screenshot does not return when the page is drawn with no GPU. */
  screenshot(path: string): void {
    execFileSync("/usr/bin/python3", [`${import.meta.dirname}/screenshot.py`, path], { env: this.environment });
  }

  findWindow(title: string): Promise<string> {
    return eventually(() => this.xdotool("search", "--onlyvisible", "--name", `^${title}$`).split("\n")[0]);
  }

  /** Types a path into the GTK file dialog that has this title, and accepts it. */
  async answerFileDialog(title: string, path: string): Promise<void> {
    const dialog = await this.findWindow(title);
    this.xdotool("windowactivate", "--sync", dialog);
    await sleep(500);
    this.xdotool("key", "ctrl+l", "ctrl+a");
    this.xdotool("type", path);
    await eventually(async () => {
      // GTK ignores Enter until it has looked the path up.
      await sleep(700);
      if (this.xdotool("getactivewindow") !== dialog) return;
      this.xdotool("key", "Return");
      throw new Error(`The dialog "${title}" did not accept ${path}.`);
    });
  }

  /** Drags a file out of another program's window to a point in `window`, and lets go once `isOver` has passed. */
  async dragFile(path: string, window: string, to: Point, isOver: () => Promise<unknown>): Promise<void> {
    // Debian's own interpreter is the one that has the GTK bindings.
    const source = this.launch("/usr/bin/python3", [`${import.meta.dirname}/drag_source.py`, path]);
    this.xdotool("mousemove", "--window", await this.findWindow("Drag source"), 60, 40);
    await sleep(500);
    this.xdotool("mousedown", 1);
    for (let step = 0; step < 5; step++) this.xdotool("mousemove_relative", 8, 4, "sleep", 0.1);
    for (let left = 8; left >= 0; left--)
      this.xdotool("mousemove", "--window", window, to.x - left * 3, to.y, "sleep", 0.1);
    await isOver();
    this.xdotool("mouseup", 1);
    await once(source, "exit");
  }
}

/** Returns whether it was still running. */
function signalGroup({ pid, exitCode, signalCode }: ChildProcess, signal: NodeJS.Signals): boolean {
  return pid !== undefined && exitCode === null && signalCode === null && process.kill(-pid, signal);
}
