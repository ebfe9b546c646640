// Steps that the grid's tests share.
import { act, screen, waitFor } from "@testing-library/react";
import { expect } from "vitest";
import type { Value } from "../src/kit/grid/source";
import { ORDER_COLUMNS } from "./fixtures";
import { backend, showOrders } from "./page";

export async function findGrid(): Promise<HTMLElement> {
  return waitFor(() => {
    const grid = document.querySelector<HTMLElement>("[role=grid][aria-label='Rows of sales.orders']");
    expect(grid).toHaveAttribute("aria-busy", "false");
    return grid!;
  });
}

export async function focusGrid(show?: Parameters<typeof showOrders>[0]): Promise<HTMLElement> {
  showOrders(show);
  const grid = await findGrid();
  act(() => grid.focus());
  return grid;
}

/** Serves these as the table's rows. Any sort reverses them, and a filter tests for equal text. */
export function serveRows(rows: Value[][], primaryKey = ["order_id"]): void {
  const hold = (held: Value[][]) => backend.rowSet(ORDER_COLUMNS, held.length, (index) => held[index]!);
  const table = { columns: ORDER_COLUMNS, primaryKey, partitionKeys: [], options: {}, comment: null, snapshotId: 6 };
  backend.on({
    describe_table: () => table,
    open_rows: () => hold(rows),
    view_rows: ({ filters, sort }) => {
      const kept = rows.filter((row) => filters.every(({ column, value }) => row[column] === value));
      return hold(sort.length > 0 ? kept.toReversed() : kept);
    },
  });
}

/** Each drawn row as its header and cells, with spaces between. */
export async function expectRows(...expected: string[]): Promise<void> {
  await waitFor(() => {
    const rows = [...screen.getByLabelText("Rows of sales.orders").querySelectorAll("[role=rowgroup] [role=row]")];
    expect(rows.map((row) => [...row.children].map((cell) => cell.textContent).join(" "))).toEqual(expected);
  });
}
