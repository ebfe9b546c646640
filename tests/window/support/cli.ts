// The command line, as another writer and as a second opinion on what the window did.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { scratch } from "./app";
import { programIn } from "./programs";

/** Returns standard output. Its home is not the window's, so its writes are not in the window's activity. */
export function cli(warehouse: string, ...args: string[]): string {
  return execFileSync(programIn("ANABRANCH", "anabranch"), ["-w", warehouse, ...args], {
    env: { ...process.env, ANABRANCH_HOME: join(scratch, "command-line-home") },
    encoding: "utf8",
    stdio: "pipe",
  });
}

export function sql(warehouse: string, script: string, message?: string): void {
  cli(warehouse, "sql", script, ...(message ? ["-m", message] : []));
}

/** Each value as text, and NULL as "NULL", as a grid shows them. */
export function queryRows(warehouse: string, query: string): string[][] {
  const text = cli(warehouse, "sql", query, "--format", "csv");
  const rows: string[][] = [[]];
  for (const [, quoted, plain, end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^,\r\n]*))(,|\r?\n)/g)) {
    rows.at(-1)!.push(quoted?.replaceAll('""', '"') ?? (plain || "NULL"));
    if (end !== ",") rows.push([]);
  }
  return rows.slice(1, -1);
}
