// Edits find their rows in any order, and settle against other people's changes.
import { expect, test } from "vitest";
import { deleted, pasted, restored, withCells } from "../src/features/edit/changes";
import { conflictOf, settled } from "../src/features/edit/conflicts";
import { blankRow, newEdit, withChanged, type Edit } from "../src/features/edit/edits";
import { Places, Sheet } from "../src/features/edit/Sheet";
import { narrowed } from "../src/features/grid/arranging";
import type { Value } from "../src/kit/grid/source";
import { column } from "./fixtures";
import { seeded } from "./seeded";

const bag = (rows: Value[][]) => rows.map((row) => JSON.stringify(row)).sort();

/** What a commit does: each edit takes one stored row. */
function committed(stored: Value[][], edits: Edit[]): Value[][] {
  const rows = [...stored];
  for (const { before } of edits.filter(({ before }) => before)) {
    const place = rows.findIndex((row) => JSON.stringify(row) === JSON.stringify(before));
    expect(place).toBeGreaterThanOrEqual(0);
    rows.splice(place, 1);
  }
  return [...rows, ...edits.flatMap(({ after }) => (after ? [after] : []))];
}

test.each([
  ["keyless", []],
  ["keyed", [0]],
])("in a %s table, what the grid shows is what a commit gives, through sorts and undos", (_, key) => {
  const below = seeded(11);
  for (let round = 0; round < 60; round++) {
    const stored = Array.from({ length: 8 }, (_, row): Value[] => [String(key.length ? row : below(2)), "x"]);
    const views = [0, 1, 2].map(() => {
      const rows = stored.map((row) => ({ row, rank: below(100) })).sort((a, b) => a.rank - b.rank);
      return { rows: rows.map(({ row }) => row), places: new Places(stored.length) };
    });
    const steps: Edit[][] = [[]];
    let now = 0;
    for (let move = 0; move < 40; move++) {
      const { rows, places } = views[below(3)]!;
      if (below(3) === 0) now = below(steps.length);
      else {
        const row = below(rows.length);
        const edit = new Sheet(steps[now]!, key, places).open(row, rows[row])!;
        const change = [deleted([edit]), restored([edit]), edit.after && [withCells(edit, [1], [`v${move}`])]][
          below(3)
        ];
        steps.splice(now + 1, Infinity, withChanged(steps[now]!, change ?? [newEdit(null, ["new", `v${move}`])]));
        now++;
        // The change is on the row that was pointed at, and not on a twin.
        const shown = new Sheet(steps[now]!, key, places).editAt(row, undefined);
        if (change) expect(shown ? shown.after : rows[row]).toEqual(change[0]!.after);
      }
      if (below(2) === 0) continue;
      const sheet = new Sheet(steps[now]!, key, places);
      const shown = Array.from(
        { length: sheet.rowCount },
        (_, row) => sheet.editAt(row, rows[row]) ?? { after: rows[row]! },
      );
      expect(bag(shown.flatMap(({ after }) => (after ? [after] : [])))).toEqual(bag(committed(stored, steps[now]!)));
    }
  }
});

test("a paste that only went through a spreadsheet is no edit", () => {
  const row = ["=1+1", "", "a"];
  const [edit] = pasted([newEdit(row, row)], [["'=1+1", null, null]], [0, 1, 2], []);
  expect(edit!.after).toEqual(["=1+1", "", null]);
});

test("a new row starts from its columns' defaults", () => {
  const defaults = ["'open'", "0", "NULL", null].map((literal) => ({ ...column("c"), default: literal }));
  expect(blankRow(defaults)).toEqual(["open", "0", null, null]);
});

function keepMine(before: Value[] | null, after: Value[] | null, stored: Value[] | null) {
  const edits = [newEdit(before, after)];
  const conflict = conflictOf({ edit: 0, reason: "", stored }, edits, [0]);
  if (!conflict.kept) return "not offered";
  return settled(edits, [conflict], new Map([[edits[0]!.id, "mine"]])).map(({ before, after }) => [before, after]);
}

test("keeping my cells keeps their changes to the others", () => {
  const theirs = ["1", "their a", "their b"];
  expect(keepMine(["1", "a", "b"], ["1", "my a", "b"], theirs)).toEqual([[theirs, ["1", "my a", "their b"]]]);
});

test("an edit that they have made too leaves nothing to commit", () => {
  expect(keepMine(["1", "a"], ["1", "b"], ["1", "b"])).toEqual([]);
});

test("a row that has gone can be added again, and one that has changed can still be deleted", () => {
  expect(keepMine(["1", "a"], ["1", "b"], null)).toEqual([[null, ["1", "b"]]]);
  expect(keepMine(["1", "a"], null, ["1", "c"])).toEqual([[["1", "c"], null]]);
  expect(keepMine(["1", "a"], null, null)).toBe("not offered");
});

test("a changed key never takes the place of the row that has it", () => {
  expect(keepMine(["1", "a"], ["2", "a"], ["2", "other"])).toBe("not offered");
});

test("a narrower range replaces the one before, and exclusions add up", () => {
  const from = (value: string) => ({ column: 0, test: "atLeast" as const, value });
  const not = (value: string) => ({ column: 0, test: "differs" as const, value });
  expect(narrowed([from("0"), not("a")], [from("10"), not("b")])).toEqual([not("a"), from("10"), not("b")]);
});
