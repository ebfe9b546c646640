// One row's edit, and what follows from a list of them.
import type { Column, EditRules, RowEdit, TypedValue } from "../../backend/model";
import { plural } from "../../kit/format";
import type { Change, Value } from "../../kit/grid/source";

export interface Edit extends RowEdit {
  /** Tells apart the edits of identical rows. */
  id: number;
}

let lastId = 0;

export function newEdit(before: Value[] | null, after: Value[] | null): Edit {
  return { id: ++lastId, before, after };
}

export function sameCells(a: Value[] | null, b: Value[] | null): boolean {
  return a === b || (a !== null && b !== null && a.every((value, column) => value === b[column]));
}

/** `key` holds the places of the key's columns. Without any, a row is all of its values. */
export function identityOf(cells: Value[], key: number[]): string {
  return JSON.stringify(key.length > 0 ? key.map((column) => cells[column]) : cells);
}

export function changeOf({ before, after }: RowEdit): Change {
  return before === null ? "insert" : after === null ? "delete" : "update";
}

/** The columns whose values the user gave: all of a new row's. */
export function typedColumns({ before, after }: RowEdit): number[] {
  return after?.flatMap((value, column) => (before === null || before[column] !== value ? [column] : [])) ?? [];
}

export function typedValues(edits: Edit[]): TypedValue[] {
  return edits.flatMap((edit) => typedColumns(edit).map((column) => ({ column, text: edit.after![column] ?? null })));
}

/** Puts each of `changed` in the place of the edit with its id, or last. Gives `edits` itself if nothing differs. */
export function withChanged(edits: Edit[], changed: Edit[]): Edit[] {
  const byId = new Map(edits.map((edit) => [edit.id, edit]));
  let differs = false;
  for (const edit of changed) {
    const old = byId.get(edit.id) ?? { before: edit.before, after: edit.before };
    if (sameCells(old.before, edit.before) && sameCells(old.after, edit.after)) continue;
    differs = true;
    if (sameCells(edit.before, edit.after)) byId.delete(edit.id);
    else byId.set(edit.id, edit);
  }
  return differs ? [...byId.values()] : edits;
}

/** Why the table does not allow this edit. */
export function refusalOf(edit: RowEdit, rules: EditRules): string | null {
  if (sameCells(edit.before, edit.after)) return null;
  const change = changeOf(edit);
  if (change !== "update") return rules[change];
  return rules.update ?? typedColumns(edit).flatMap((column) => rules.columns[column] ?? [])[0] ?? null;
}

/** Each column's default, which Paimon keeps as an SQL literal. */
export function blankRow(columns: Column[]): Value[] {
  return columns.map(({ default: literal }) =>
    literal === null || literal === "NULL" ? null : literal.replace(/^'(.*)'$/s, "$1"),
  );
}

/** "2 rows changed, 1 row added". */
export function describeEdits(edits: RowEdit[]): string {
  const words = { update: "changed", insert: "added", delete: "deleted" };
  return Object.entries(words)
    .map(([change, word]) => ({ word, count: edits.filter((edit) => changeOf(edit) === change).length }))
    .filter(({ count }) => count > 0)
    .map(({ word, count }) => `${plural(count, "row")} ${word}`)
    .join(", ");
}

/** Moves each value to the column with its name. A new column is NULL. */
export function carriedOver(edits: Edit[], from: string[], to: string[]): Edit[] {
  const sources = to.map((name) => from.indexOf(name));
  const moved = (cells: Value[] | null): Value[] | null => cells && sources.map((source) => cells[source] ?? null);
  return withChanged(
    [],
    edits.map(({ before, after }) => newEdit(moved(before), moved(after))),
  );
}
