// What the grid shows of a row set once the edits lie over it.
import { useMemo } from "react";
import type { RowSet } from "../../backend/model";
import { pageSource, rowSetSource } from "../../kit/grid/source";
import type { Mark, Overlay, Row, RowSource, Value } from "../../kit/grid/source";
import type { Problems } from "./Checker";
import type { EditedTable } from "./EditedTable";
import { changeOf, sameCells, typedColumns, type Edit } from "./edits";
import { Places, Sheet } from "./Sheet";

/** Outlasts a sort that is taken off again, so that an edit goes back to the twin that it was made on. */
const placesIn = new WeakMap<RowSet, Places>();

function placesOf(rows: RowSet): Places {
  if (!placesIn.has(rows)) placesIn.set(rows, new Places(rows.rowCount));
  return placesIn.get(rows)!;
}

export interface Laid {
  source: RowSource;
  overlay: Overlay;
  sheet: Sheet;
  /** The same row set under other edits. */
  sheetOf: (edits: Edit[]) => Sheet;
}

/** With no `rows`, the grid lists the edits alone. */
export function useSheet(table: EditedTable, rows: RowSet | undefined, edits: Edit[], problems: Problems): Laid {
  const { key, columns } = table;
  const places = rows ? placesOf(rows) : null;
  const sheet = useMemo(() => new Sheet(edits, key, places), [edits, key, places]);

  function rowAt(index: number, stored: Row | undefined): Row | undefined {
    const cells = stored?.cells as Value[] | undefined;
    const edit = sheet.editAt(index, cells);
    if (!edit) return stored;
    const marks = new Map<number, Mark>();
    if (edit.before) for (const column of typedColumns(edit)) marks.set(column, { was: edit.before[column] });
    for (const [column, problem] of problems.get(edit.id) ?? []) marks.set(column, { ...marks.get(column), problem });
    const isStale = cells && !sameCells(cells, edit.before);
    const warning = isStale ? "Someone else has changed this row since you edited it." : undefined;
    return { cells: edit.after ?? edit.before!, change: changeOf(edit), marks, warning };
  }

  return {
    source: rows ? rowSetSource(rows) : pageSource(["none"], columns, { rows: [] }),
    overlay: { extraRows: sheet.extra.length, rowAt },
    sheet,
    sheetOf: (others) => new Sheet(others, key, places),
  };
}
