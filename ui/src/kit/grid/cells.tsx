// What the grid draws inside a cell, a row header and a column header.
import { KeyRound } from "lucide-react";
import { useRef, type ReactNode } from "react";
import type { Column } from "../../backend/model";
import { formatCount } from "../format";
import { LEAST_WIDTH } from "./geometry";
import { isChanged, type Cell, type Change } from "./source";

const LONGEST_SHOWN = 400;

export function CellText({ cell }: { cell: Cell }): ReactNode {
  if (isChanged(cell)) {
    return (
      <>
        <del>
          <CellText cell={cell.before} />
        </del>
        <span className="arrow"> → </span>
        <ins>
          <CellText cell={cell.after} />
        </ins>
      </>
    );
  }
  if (cell === null) return <span className="null">NULL</span>;
  return cell.slice(0, LONGEST_SHOWN).replace(/\r\n|[\r\n]/g, "↵");
}

const CHANGES = { insert: ["+", "Added"], delete: ["−", "Removed"], update: ["~", "Changed"] } as const;

export function RowHeader({ index, change, width }: { index: number; change?: Change; width: number }): ReactNode {
  const [sign, name] = change ? CHANGES[change] : [formatCount(index + 1)];
  return (
    <div role="rowheader" className="grid-gutter" aria-label={name} title={name} style={{ width }}>
      {sign}
    </div>
  );
}

interface HeaderProps {
  column: Column;
  index: number;
  left: number;
  width: number;
  isKey: boolean;
  /** Stands in for the plain name of the type. */
  typeControl?: ReactNode;
  /** Undefined goes back to the width that fits. */
  onResize: (width: number | undefined) => void;
}

export function ColumnHeader({ column, index, left, width, isKey, typeControl, onResize }: HeaderProps): ReactNode {
  const leftOnScreen = useRef(0);
  return (
    <div
      role="columnheader"
      aria-colindex={index + 2}
      className={column.isNumeric ? "grid-heading numeric" : "grid-heading"}
      title={column.comment ?? undefined}
      style={{ left, width }}
    >
      <span className="grid-name">
        {isKey && <KeyRound role="img" aria-label="Key" />}
        <span className="truncate">{column.name}</span>
      </span>{" "}
      {typeControl ?? <span className="grid-type truncate">{column.sqlType}</span>}
      <span
        className="grid-resizer"
        onPointerDown={(event) => {
          leftOnScreen.current = event.clientX - width;
          event.currentTarget.setPointerCapture(event.pointerId);
        }}
        onPointerMove={(event) => {
          if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
          onResize(Math.max(LEAST_WIDTH, event.clientX - leftOnScreen.current));
        }}
        onDoubleClick={() => onResize(undefined)}
      />
    </div>
  );
}
