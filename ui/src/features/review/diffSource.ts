// Reads a diff as grid rows, with the before and after of each update folded into one.
import type { Diff } from "../../backend/model";
import { rowSetSource, type Change, type Row, type RowSource, type Value } from "../../kit/grid/source";

/** Key columns come first and then the changed ones, so that a change in a wide table is in view. */
export function diffSource(diff: Diff, keyColumns: string[]): RowSource {
  const stored = rowSetSource(diff.rows);
  const { updated } = diff.counts;
  const rank = (name: string): number => (keyColumns.includes(name) ? 0 : diff.changedColumns.includes(name) ? 1 : 2);
  const shown = stored.columns
    .map((column, index) => ({ column, index }))
    .slice(1)
    .sort((a, b) => (updated > 0 ? rank(a.column.name) - rank(b.column.name) : 0));

  // The backend lists every update first, as two rows.
  const storedIndex = (row: number): number => row + Math.min(row, updated);

  async function read(offset: number, limit: number, signal?: AbortSignal): Promise<Row[]> {
    const start = storedIndex(offset);
    const page = await stored.read(start, storedIndex(offset + limit) - start, signal);
    const values = page.map(({ cells }) => cells as Value[]);
    return values.flatMap((row, position): Row[] => {
      if (row[0] === "update_before") return [];
      const earlier = row[0] === "update_after" ? values[position - 1] : undefined;
      const cells = shown.map(({ index }) => {
        const [before = null, after = null] = [(earlier ?? row)[index], row[index]];
        return before === after ? after : { before, after };
      });
      return [{ change: earlier ? "update" : (row[0] as Change), cells }];
    });
  }

  return {
    key: [...stored.key, stored.rowCount, shown.map(({ index }) => index)],
    columns: shown.map(({ column }) => column),
    rowCount: stored.rowCount - updated,
    read,
  };
}
