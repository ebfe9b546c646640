// What the line below a grid says about the selection.
import type { ReactNode } from "react";
import { formatCount, plural } from "../format";
import { CellText, describeMark } from "./cells";
import { boundsOf } from "./selection";
import { isChanged } from "./source";
import type { GridState } from "./useGrid";

export function SelectionSummary({ grid: { selection, columns, shown, rowAt } }: { grid: GridState }): ReactNode {
  if (!selection) return null;
  const { top, bottom, left, right } = boundsOf(selection);
  if (top !== bottom || left !== right) {
    return <span>{`${plural(bottom - top + 1, "row")} × ${plural(right - left + 1, "column")} selected`}</span>;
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
