// Beside the grid: the selected cell's whole value, or its column's profile.
import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { Filter, RowSet } from "../../backend/model";
import { IconButton } from "../../kit/Button";
import { valueOf } from "../../kit/grid/source";
import type { GridState } from "../../kit/grid/useGrid";
import { ColumnProfile } from "./ColumnProfile";
import { Inspector } from "./Inspector";

export type Side = "value" | "profile";

interface Props {
  side: Side;
  grid: GridState;
  rows: RowSet | undefined;
  /** The column to tell about. */
  index: number;
  onFilter: (filters: Filter[]) => void;
  onClose: () => void;
}

export function SidePanel({ side, grid: { columns, selection, rowAt }, rows, index, ...on }: Props): ReactNode {
  const column = columns[index]!;
  const row = selection && rowAt(selection.focus.row);
  const cell = row?.cells[index];
  const was = row?.marks?.get(index)?.was;
  return (
    <section
      className="side-panel"
      aria-label={`${side === "value" ? "Value" : "Profile"} of ${column.name}`}
      onKeyDownCapture={({ key }) => key === "Escape" && on.onClose()}
    >
      <header className="row">
        <strong className="truncate">{column.name}</strong>
        <span className="grid-type truncate fill" title={column.sqlType}>
          {column.sqlType}
        </span>
        <IconButton icon={X} label="Close the panel" excludeFromTabOrder onPress={on.onClose} />
      </header>
      <div className="side-content" tabIndex={0}>
        {column.comment && <p className="muted">{column.comment}</p>}
        {side === "profile" && rows && <ColumnProfile rows={rows} column={index} onFilter={on.onFilter} />}
        {side === "value" && cell === undefined && <p className="muted">Select a cell to see all of its value.</p>}
        {side === "value" && cell !== undefined && <Inspector column={column} value={valueOf(cell)} />}
        {side === "value" && was !== undefined && (
          <>
            <strong>Before your edit</strong>
            <Inspector column={column} value={was} />
          </>
        )}
      </div>
    </section>
  );
}
