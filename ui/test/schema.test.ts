// How a column form becomes schema edits, and how sizes read.
import { expect, test } from "vitest";
import { formatBytes } from "../src/features/files/sizes";
import { editsFor, formOf } from "../src/features/schema/columnEdits";
import { ORDER_COLUMNS as COLUMNS } from "./fixtures";

const AMOUNT = COLUMNS[2]!;

test("an untouched form changes nothing", () => {
  expect(editsFor(formOf(COLUMNS, AMOUNT), COLUMNS, AMOUNT)).toEqual([]);
});

test("edits after a rename use the new name", () => {
  const form = { ...formOf(COLUMNS, AMOUNT), name: "total ", sqlType: "DECIMAL(12, 2)", after: null };
  expect(editsFor(form, COLUMNS, AMOUNT)).toEqual([
    { kind: "rename", column: "amount", to: "total" },
    { kind: "retype", column: "total", sqlType: "DECIMAL(12, 2)" },
    { kind: "move", column: "total", after: null },
  ]);
});

test("a new column goes last unless it is given a place", () => {
  const form = { ...formOf(COLUMNS), name: "tax" };
  expect(editsFor(form, COLUMNS).map(({ kind }) => kind)).toEqual(["add"]);
  expect(editsFor({ ...form, after: "amount" }, COLUMNS)[1]).toEqual({ kind: "move", column: "tax", after: "amount" });
});

test("a size has at most three figures", () => {
  expect([0, 999, 1000, 999_600, 123_456_789].map(formatBytes)).toEqual(["0 B", "999 B", "1.0 kB", "1.0 MB", "123 MB"]);
});
