// What the grid draws inside a cell and a row header.
import type { ReactNode } from "react";
import { formatCount } from "../format";
import { isChanged, type Cell, type Mark, type Row } from "./source";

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

export function RowHeader({ index, row, width }: { index: number; row: Row | undefined; width: number }): ReactNode {
  const [sign, name] = row?.warning ? ["!", row.warning] : row?.change ? CHANGES[row.change] : [formatCount(index + 1)];
  return (
    <div role="rowheader" className="grid-gutter" aria-label={name} title={name} style={{ width }}>
      {sign}
    </div>
  );
}

export function describeMark({ was, problem }: Mark): string | undefined {
  if (problem !== undefined || was === undefined) return problem;
  return `Was ${was === "" ? "empty text" : (was?.slice(0, LONGEST_SHOWN) ?? "NULL")}`;
}
