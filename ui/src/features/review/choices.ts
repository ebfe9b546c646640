// Conflicts grouped by row, and the user's choices among them.
import { call } from "../../backend/call";
import type { CellChoice, MergeChoices, RowSet, Side } from "../../backend/model";
import type { Value } from "../../kit/grid/source";

export type Sides = Record<Side, string>;
export type Choices = Pick<MergeChoices, "all" | "cells">;

export const NO_CHOICES: Choices = { all: null, cells: [] };

export interface Conflict extends Record<"base" | Side, Value> {
  key: string;
  /** Null where the whole row conflicts. */
  column: Value;
}

export interface ConflictPage {
  /** The conflicts of each row. */
  rows: Conflict[][];
  /** Where the next page starts. */
  end: number;
}

const PAGE = 50;

/** Reads on past a page to the end of its last row, so that a choice for a row covers all of it. */
export async function readConflicts(
  { id, rowCount }: RowSet,
  start: number,
  signal?: AbortSignal,
): Promise<ConflictPage> {
  const rows: Conflict[][] = [];
  let end = start;
  while (end < rowCount) {
    const page = await call("read_rows", { id, offset: end, limit: Math.min(2 * PAGE, rowCount - end) }, { signal });
    for (const [key, column = null, base = null, source = null, target = null] of page.rows) {
      const isNewRow = rows.at(-1)?.[0]?.key !== key;
      if (isNewRow && end - start >= PAGE) return { rows, end };
      if (isNewRow) rows.push([]);
      rows.at(-1)!.push({ key: key ?? "", column, base, source, target });
      end++;
    }
  }
  return { rows, end };
}

function settles(choice: CellChoice, { key, column }: Conflict): boolean {
  return choice.key === key && choice.column === column;
}

/** The side that all of `conflicts` take, if they take the same. */
export function sideOf(conflicts: Conflict[], { all, cells }: Choices): Side | null {
  const sides = conflicts.map((conflict) => cells.find((choice) => settles(choice, conflict))?.side ?? all);
  return sides.every((side) => side === sides[0]) ? (sides[0] ?? null) : null;
}

export function choose(choices: Choices, conflicts: Conflict[], side: Side): Choices {
  const others = choices.cells.filter((choice) => !conflicts.some((conflict) => settles(choice, conflict)));
  return { ...choices, cells: [...others, ...conflicts.map(({ key, column }) => ({ key, column, side }))] };
}

export function countOpen(conflicts: RowSet, { all, cells }: Choices): number {
  return all === null ? conflicts.rowCount - cells.length : 0;
}
