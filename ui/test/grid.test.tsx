// The grid draws and reads only what is in view, however large the table.
import { fireEvent, screen, waitFor, within } from "@testing-library/react";
import { expect, test } from "vitest";
import { diffSource } from "../src/features/review/diffSource";
import { rowWindow, scrollTopOf, topRowAt } from "../src/kit/grid/geometry";
import { sumOf } from "../src/kit/grid/sum";
import { column } from "./fixtures";
import { focusGrid } from "./gridSteps";
import { backend, user } from "./page";

test("the scrollbar spans a hundred million rows within a height that a browser can lay out", () => {
  const rows = rowWindow(100_000_000, 562);
  expect(rows.scrollRange).toBeLessThan(17_000_000);
  expect([0, rows.scrollRange].map((position) => topRowAt(position, rows))).toEqual([0, 100_000_000 - 20]);
  expect(scrollTopOf(rows.lastTop, rows)).toBe(rows.scrollRange);
});

test("a table that fits does not scroll", () => {
  expect(topRowAt(0, rowWindow(5, 562))).toBe(0);
  expect(scrollTopOf(0, rowWindow(0, 562))).toBe(0);
});

test("Ctrl+End reaches the last of a hundred million rows, reading only the pages at each end", async () => {
  const grid = await focusGrid();
  await user.keyboard("{Control>}{End}{/Control}");
  expect(await within(grid).findByRole("gridcell", { name: "100000000" })).toBeVisible();
  expect(within(grid).getAllByRole("row").length).toBeLessThan(15);
  expect(new Set(backend.requests("read_rows").map(({ offset }) => offset))).toEqual(new Set([0, 99_999_800]));
});

test("the wheel moves by rows even where a pixel of scrollbar is many", async () => {
  const grid = await focusGrid();
  fireEvent.wheel(grid, { deltaY: 78 });
  expect(within(grid).getAllByRole("rowheader")[0]).toHaveTextContent(/^4$/);
});

test("of five hundred columns, only those in view are drawn", async () => {
  const columns = Array.from({ length: 500 }, (_, index) => column(`c${index}`));
  backend.on({ open_rows: () => backend.rowSet(columns, 1000, () => columns.map(() => "x")) });
  const grid = await focusGrid();
  fireEvent.scroll(grid, { target: { scrollLeft: 80 * 100 + 88 * 300 } });
  expect(within(grid).getByRole("columnheader", { name: /^c401 / })).toBeVisible();
  expect(within(grid).getAllByRole("columnheader").length).toBeLessThan(20);
});

test("Shift and the arrows select a range", async () => {
  const grid = await focusGrid();
  await user.keyboard("{ArrowDown}{Shift>}{ArrowDown}{ArrowDown}{ArrowRight}{/Shift}");
  expect(within(grid).getAllByRole("gridcell", { selected: true })).toHaveLength(6);
  expect(screen.getByText("3 rows × 2 columns selected")).toBeVisible();
});

test("selected numbers are summed exactly", async () => {
  expect(sumOf(["9007199254740993", "0.1", "0.20", null])).toBe("9007199254740993.30");
  expect(sumOf(["-0.05", "0.01"])).toBe("-0.04");
  expect(sumOf(["1", "NaN"])).toBeUndefined();
  await focusGrid();
  await user.keyboard("{Home}{Shift>}{ArrowDown}{ArrowDown}{/Shift}");
  expect(screen.getByText("Sum 6")).toBeVisible();
});

test("NULL differs from empty text, and markup is shown as text", async () => {
  const notes = (await focusGrid()).querySelectorAll("[role=gridcell][aria-colindex='5']");
  expect([...notes].slice(0, 3).map((cell) => cell.textContent)).toEqual(["NULL", "", "<b>rush</b>"]);
});

test("closing a table lets go of its rows", async () => {
  await focusGrid();
  await user.keyboard("{Control>}w{/Control}");
  await waitFor(() => expect(backend.openRows.size).toBe(0));
});

test("a diff folds each update into one row, from any offset, with changed columns after the key", async () => {
  const source = diffSource(backend.diff(), ["order_id"]);
  expect(source.rowCount).toBe(2);
  expect(await source.read(0, 1)).toEqual([
    { change: "update", cells: ["1041", { before: "99.90", after: "89.90" }, "Acme", null] },
  ]);
  expect(await source.read(1, 1)).toEqual([{ change: "insert", cells: ["2000", "35.00", "Borel", ""] }]);
});
