// What the line below a grid says about the selection.
import type { ReactNode } from "react";
import { formatCount, plural } from "../format";
import { CellText, describeMark } from "./cells";
import { boundsOf, span, type Bounds } from "./selection";
import { isChanged } from "./source";
import { sumOf } from "./sum";
import type { GridState } from "./useGrid";

export function SelectionSummary({ grid }: { grid: GridState }): ReactNode {
  const { selection, columns, shown, rowAt } = grid;
  if (!selection) return null;
  const { top, bottom, left, right } = boundsOf(selection);
  if (top !== bottom || left !== right) {
    const sum = selectedSum(grid, boundsOf(selection));
    return (
      <>
        {sum && <span className="grid-value">Sum {sum}</span>}
        <span>{`${plural(bottom - top + 1, "row")} × ${plural(right - left + 1, "column")} selected`}</span>
      </>
    );
  }
  const index = shown[left]!;
  const row = rowAt(top);
  const cell = row?.cells[index];
  const mark = row?.marks?.get(index);
  const problem = mark?.problem ?? row?.warning;
  if (problem) return <span className="truncate grid-problem">{problem}</span>;
  return (
    <span className="truncate" title={isChanged(cell) ? undefined : cell?.slice(0, 2000)}>
      Row {formatCount(top + 1)}, {columns[index]?.name}:{" "}
      <span className="grid-value">
        {cell === "" ? <i className="muted">empty text</i> : cell !== undefined && <CellText cell={cell} />}
      </span>
      {mark && ` · ${describeMark(mark)}`}
    </span>
  );
}

const MOST_SUMMED_ROWS = 2000;

/** Of part of one numeric column, once it has all been read. Removed rows and a diff's pairs have no sum. */
function selectedSum({ columns, shown, rowAt }: GridState, { top, bottom, left, right }: Bounds): string | undefined {
  const index = shown[left]!;
  if (right > left || bottom - top >= MOST_SUMMED_ROWS || !columns[index]!.isNumeric) return undefined;
  const cells = span(top, bottom)
    .map(rowAt)
    .map((row) => (row?.change === "delete" ? undefined : row?.cells[index]));
  return cells.every((cell) => cell === null || typeof cell === "string") ? sumOf(cells) : undefined;
}
