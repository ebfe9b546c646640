// A column's heading: its name, type and order, and the edge that resizes it.
import { ArrowDown, ArrowUp, ChevronDown, KeyRound, ListFilter } from "lucide-react";
import { useRef, type MouseEvent, type ReactNode } from "react";
import type { Column } from "../../backend/model";
import { LEAST_WIDTH } from "./geometry";

/** What a grid that sorts and filters adds to a heading. */
export interface Heading {
  /** `rank` counts from 1, and is given where several columns are sorted. */
  order: { descending: boolean; rank: number | undefined } | undefined;
  isFiltered: boolean;
  onClick: (event: MouseEvent) => void;
  onMenu: (event: MouseEvent) => void;
}

interface Props {
  column: Column;
  place: number;
  left: number;
  width: number;
  isKey: boolean;
  isCurrent: boolean;
  heading: Heading | undefined;
  /** Stands in for the plain name of the type. */
  typeControl: ReactNode;
  /** Undefined goes back to the width that fits. */
  onResize: (width: number | undefined) => void;
}

export function ColumnHeader(props: Props): ReactNode {
  const { column, place, left, width, isKey, isCurrent, heading, typeControl, onResize } = props;
  const leftOnScreen = useRef(0);
  const order = heading?.order;

  function openMenu(event: MouseEvent): void {
    event.preventDefault();
    event.stopPropagation();
    heading?.onMenu(event);
  }

  return (
    <div
      role="columnheader"
      aria-colindex={place + 2}
      aria-sort={order && (order.descending ? "descending" : "ascending")}
      className={column.isNumeric ? "grid-heading numeric" : "grid-heading"}
      data-current={isCurrent || undefined}
      title={[`${column.name} ${column.sqlType}`, column.comment].filter(Boolean).join("\n")}
      style={{ left, width }}
      onClick={heading?.onClick}
      onContextMenu={openMenu}
    >
      <span className="grid-name">
        {isKey && <KeyRound role="img" aria-label="Key" />}
        <span className="truncate">{column.name}</span>
        {(order || heading?.isFiltered) && (
          <span className="grid-order" aria-hidden>
            {heading?.isFiltered && <ListFilter />}
            {order && (order.descending ? <ArrowDown /> : <ArrowUp />)}
            {order?.rank}
          </span>
        )}
      </span>{" "}
      {typeControl ?? <span className="grid-type truncate">{column.sqlType}</span>}
      {/* The keyboard finds the same actions in a cell's menu. */}
      {heading && (
        <span className="grid-opener" aria-hidden onClick={openMenu}>
          <ChevronDown />
        </span>
      )}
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
        onClick={(event) => event.stopPropagation()}
        onDoubleClick={() => onResize(undefined)}
      />
    </div>
  );
}
