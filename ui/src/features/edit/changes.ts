// What each editing command does to the rows that it is given.
import { Failure } from "../../backend/call";
import type { Column } from "../../backend/model";
import { plural } from "../../kit/format";
import { guarded, type Block } from "../../kit/grid/clipboard";
import type { Value } from "../../kit/grid/source";
import { blankRow, newEdit, type Edit } from "./edits";

export function refused(message: string, hint?: string): Failure {
  return new Failure({ kind: "refused", message, hint });
}

export const IS_DELETED = "This row is to be deleted. Restore it first, from its menu.";

/** `values` go to `columns`, one each. A column past the last value keeps its own. */
export function withCells(edit: Edit, columns: number[], values: Value[]): Edit {
  if (!edit.after) throw refused(IS_DELETED);
  const after = [...edit.after];
  values.forEach((value, place) => (after[columns[place]!] = value));
  return { ...edit, after };
}

export function filled(rows: Edit[], columns: number[], value: Value): Edit[] {
  const values = columns.map(() => value);
  // A range may well pass over deleted rows.
  const living = rows.filter(({ after }) => after !== null);
  return (living.length > 0 ? living : rows).map((edit) => withCells(edit, columns, values));
}

/** Lines past the last of `rows` become new rows. `targets` are the shown columns from the first pasted into. */
export function pasted(rows: Edit[], block: Block, targets: number[], columns: Column[]): Edit[] {
  const width = block.reduce((most, line) => Math.max(most, line.length), 0);
  if (width > targets.length) {
    const message = `The copied block is ${plural(width, "column")} wide, and there is room for ${targets.length}.`;
    throw refused(message, "Nothing was pasted. Start further left, or copy fewer columns.");
  }
  const blank = blankRow(columns);
  return block.map((line, place) => {
    const edit = rows[place] ?? newEdit(null, blank);
    // A trip through a spreadsheet keeps a formula's guard, and turns empty text into nothing. Neither is an edit.
    const values = line.map((value, offset) => {
      const present = edit.after?.[targets[offset]!] ?? null;
      return present !== null && guarded(present, false) === (value ?? "") ? present : value;
    });
    return withCells(edit, targets, values);
  });
}

export function deleted(rows: Edit[]): Edit[] {
  return rows.map((edit) => ({ ...edit, after: null }));
}

export function restored(rows: Edit[]): Edit[] {
  return rows.map((edit) => ({ ...edit, after: edit.before }));
}

/** A copy has no key yet. */
export function duplicated(rows: Edit[], key: number[]): Edit[] {
  return rows.map(({ before, after }) =>
    newEdit(
      null,
      (after ?? before)!.map((value, column) => (key.includes(column) ? null : value)),
    ),
  );
}
