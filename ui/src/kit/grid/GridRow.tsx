// One drawn row. Scrolling draws only the rows that come into view, because the others' props stay the same.
import { memo, type ReactNode } from "react";
import { CellText, describeMark, RowHeader } from "./cells";
import { ROW_HEIGHT } from "./geometry";
import type { Row } from "./source";

/** A column in view. `index` is its place in the row, and `place` among the shown columns. */
export interface Slot {
  index: number;
  place: number;
  left: number;
  width: number;
  isNumeric: boolean;
}

interface Props {
  row: Row | undefined;
  rowIndex: number;
  slots: Slot[];
  gutter: number;
  strikesDeleted: boolean;
  /** The places of this row's first and last selected cells. */
  selectedFrom?: number;
  selectedTo?: number;
  focusPlace?: number;
  focusId?: string;
}

export const GridRow = memo(function GridRow(props: Props): ReactNode {
  const { row, rowIndex, slots, gutter, strikesDeleted, selectedFrom = 0, selectedTo = -1, focusPlace } = props;

  function drawCell({ index, place, left, width, isNumeric }: Slot): ReactNode {
    const cell = row?.cells[index];
    const mark = row?.marks?.get(index);
    return (
      <div
        key={index}
        id={place === focusPlace ? props.focusId : undefined}
        role="gridcell"
        aria-colindex={place + 2}
        aria-selected={place >= selectedFrom && place <= selectedTo}
        aria-invalid={mark?.problem ? true : undefined}
        title={mark && describeMark(mark)}
        className={isNumeric ? "grid-cell numeric" : "grid-cell"}
        data-focus={place === focusPlace || undefined}
        data-mark={mark && (mark.problem ? "unfit" : "edited")}
        style={{ left, width }}
      >
        {cell === undefined ? <span className="grid-waiting" /> : <CellText cell={cell} />}
      </div>
    );
  }

  return (
    <div
      role="row"
      aria-rowindex={rowIndex + 2}
      className="grid-row"
      data-change={row?.change}
      data-warning={row?.warning && true}
      data-struck={(strikesDeleted && row?.change === "delete") || undefined}
      style={{ height: ROW_HEIGHT, lineHeight: `${ROW_HEIGHT - 1}px` }}
    >
      <RowHeader index={rowIndex} row={row} width={gutter} />
      {slots.map(drawCell)}
    </div>
  );
});
