// Jumps to a row by its number, or to a column by its name.
import { Failure } from "../../backend/call";
import { ask } from "../../kit/ask";
import { formatCount } from "../../kit/format";
import type { GridState } from "../../kit/grid/useGrid";

export async function askWhereToGo(grid: GridState): Promise<void> {
  const { columns, shown, rowCount, selection, viewport } = grid;
  const from = selection?.focus ?? { row: viewport.top, column: 0 };

  function go(answer: string): void {
    const row = /^\d[\d, _]*$/.test(answer) ? Number(answer.replace(/\D/g, "")) : 0;
    if (row >= 1 && row <= rowCount) return grid.select({ ...from, row: row - 1 });
    const wanted = answer.toLowerCase();
    const names = shown.map((index) => columns[index]!.name.toLowerCase());
    const column = names.includes(wanted) ? names.indexOf(wanted) : names.findIndex((name) => name.includes(wanted));
    if (column >= 0) return grid.select({ ...from, column });
    const message = `“${answer}” is neither a row from 1 to ${formatCount(rowCount)} nor the name of a shown column.`;
    throw new Failure({ kind: "notFound", message });
  }

  await ask({
    title: "Go to a row or column",
    explanation: "Give a row’s number, or any part of a column’s name.",
    input: { label: "Row or column" },
    verb: "Go",
    act: go,
  });
}
