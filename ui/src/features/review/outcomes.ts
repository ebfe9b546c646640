// How a write ends, and what the window does then.
import type { Outcome, Written } from "../../backend/model";
import { refresh } from "../../backend/queries";
import { tableName } from "../../backend/versions";
import { announce } from "../workspace/announcements";

export type Settled = Exclude<Outcome, { kind: "staged" }> | { kind: "discarded" };

/** Says what happened, and reads again what it can have changed. */
export function report(settled: Settled): void {
  if (settled.kind === "written") announce(describeWrite(settled.write));
  if (settled.kind === "done") announce(settled.message);
  if (settled.kind === "discarded") announce("Discarded. Nothing was changed.");
  if (settled.kind === "written" || settled.kind === "done") void refresh();
}

export function describeWrite({ table, branch, snapshotId, summary }: Written): string {
  const target = `${tableName(table)} on ${branch}`;
  return snapshotId === null ? `No rows to change in ${target}` : `Committed #${snapshotId} to ${target}: ${summary}`;
}
