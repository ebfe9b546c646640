// Reads one row's history as a list of events, with the before and after of each update folded into one.
import { call, releaseRows } from "../../backend/call";
import type { BranchId } from "../../backend/model";
import { formatMoment } from "../../kit/format";
import type { Cell, Value } from "../../kit/grid/source";

export interface KeyPart {
  column: string;
  value: string;
}

export interface RowEvent {
  snapshotId: number;
  time: string | null;
  author: Value;
  message: Value;
  change: "added" | "changed" | "removed";
  /** Of an update, only those that changed. */
  cells: { column: string; cell: Cell }[];
}

/** `_snapshot`, `_time`, `_author`, `_message` and `_change` come before the table's own columns. */
const LEADING_COLUMNS = 5;

/** Newest first. */
export async function readRowEvents(of: BranchId, key: KeyPart[], signal: AbortSignal): Promise<RowEvent[]> {
  const found = await call("read_row_history", { of, key: key.map(({ value }) => value) }, { signal });
  try {
    const rows: Value[][] = [];
    while (rows.length < found.rowCount) {
      const page = await call("read_rows", { id: found.id, offset: rows.length, limit: 1000 }, { signal });
      rows.push(...page.rows);
    }
    const names = found.columns.slice(LEADING_COLUMNS).map(({ name }) => name);
    return rows.flatMap((row, index) => eventOf(names, row, rows[index - 1])).reverse();
  } finally {
    releaseRows(found);
  }
}

function eventOf(names: string[], row: Value[], previous: Value[] | undefined): RowEvent[] {
  const [snapshot, time = null, author = null, message = null, change] = row;
  if (change === "update_before") return [];
  const cells = names.flatMap((column, index): RowEvent["cells"] => {
    const [before = null, after = null] = [previous?.[LEADING_COLUMNS + index], row[LEADING_COLUMNS + index]];
    if (change !== "update_after") return [{ column, cell: after }];
    return before === after ? [] : [{ column, cell: { before, after } }];
  });
  const word = change === "insert" ? "added" : change === "delete" ? "removed" : "changed";
  const millis = Date.parse(time?.replace(" ", "T") ?? "");
  const moment = Number.isNaN(millis) ? time : formatMoment(millis);
  return [{ snapshotId: Number(snapshot), time: moment, author, message, change: word, cells }];
}
