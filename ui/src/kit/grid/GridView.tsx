// Draws the part of a grid that is in view.
import { useId, useMemo, type KeyboardEvent, type MouseEvent, type ReactNode } from "react";
import type { Column } from "../../backend/model";
import { Button } from "../Button";
import { plural } from "../format";
import { FailureNote } from "../states";
import { ColumnHeader, type Heading } from "./ColumnHeader";
import { columnAt, columnsInView, HEADER_HEIGHT } from "./geometry";
import "./grid.css";
import { GridRow, type Slot } from "./GridRow";
import { boundsOf } from "./selection";
import { SelectionSummary } from "./SelectionSummary";
import type { Row } from "./source";
import type { GridState } from "./useGrid";

export interface GridLook {
  label: string;
  keyColumns?: string[];
  typeControl?: (column: Column) => ReactNode;
  /** The start of the line below the grid; the row count by default. */
  summary?: string;
  /** Shown under the header when there are no rows. */
  empty?: ReactNode;
  /** The end of the line below the grid. */
  action?: ReactNode;
}

interface Props extends GridLook {
  grid: GridState;
  isEditable?: boolean;
  /** Other rows are about to take the place of these. */
  isBusy?: boolean;
  headingOf?: (column: number) => Heading;
  /** Comes before the grid's own keys, which `preventDefault` switches off. */
  onKeyDown?: (event: KeyboardEvent) => void;
  onCellMenu?: (event: MouseEvent) => void;
  onDoubleClick?: () => void;
  /** Lies over the cells. */
  children?: ReactNode;
}

export function GridView(props: Props): ReactNode {
  const { label, keyColumns = [], typeControl, summary, empty, action, isEditable, headingOf } = props;
  const { scroller, ...grid } = props.grid;
  const { viewport, columns, shown, widths, edges, gutter, rowCount, rows, selection, failure } = grid;
  const { top } = viewport;
  const id = useId();
  const inView = columnsInView(edges, viewport.left, viewport.width);
  const bounds = selection && boundsOf(selection);
  const focus = selection?.focus;
  const isFocusDrawn = focus && focus.row >= top && focus.row < top + rows.length && inView.includes(focus.column);
  // A screen reader speaks when the active id changes, so each cell has its own.
  const focusId = `${id}-${focus?.row}-${focus?.column}`;
  const slots = useSame(
    inView.map((place): Slot => {
      const index = shown[place]!;
      return {
        index,
        place,
        left: gutter + edges[place]!,
        width: widths[place]!,
        isNumeric: columns[index]!.isNumeric,
      };
    }),
  );

  function onKeyDown(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget) return;
    props.onKeyDown?.(event);
    if (!event.defaultPrevented) grid.onKeyDown(event);
  }

  function onKeyUp({ key, target, currentTarget }: KeyboardEvent): void {
    // Whoever arrives by Tab needs to see where they are.
    if (key === "Tab" && target === currentTarget && !selection) {
      grid.select({ row: top, column: columnAt(edges, viewport.left) });
    }
  }

  function drawRow(row: Row | undefined, rowIndex: number): ReactNode {
    const isSelected = bounds && rowIndex >= bounds.top && rowIndex <= bounds.bottom;
    return (
      <GridRow
        key={rowIndex}
        {...{ row, rowIndex, slots, gutter }}
        {...(isSelected && { selectedFrom: bounds.left, selectedTo: bounds.right })}
        {...(focus?.row === rowIndex && { focusPlace: focus.column, focusId })}
        strikesDeleted={isEditable ?? false}
      />
    );
  }

  function drawHeader({ index, place, left, width }: Slot): ReactNode {
    const column = columns[index]!;
    return (
      <ColumnHeader
        key={index}
        column={column}
        place={place}
        left={left}
        width={width}
        isKey={keyColumns.includes(column.name)}
        isCurrent={focus?.column === place}
        heading={headingOf?.(index)}
        typeControl={typeControl?.(column)}
        onResize={(width) => grid.resize(place, width)}
      />
    );
  }

  return (
    <div className="grid-frame">
      <div className="grid-body">
        <div
          ref={scroller}
          className="grid"
          role="grid"
          aria-label={label}
          aria-rowcount={rowCount + 1}
          aria-colcount={shown.length + 1}
          aria-multiselectable
          aria-readonly={!isEditable}
          aria-busy={props.isBusy || (!failure && rows.includes(undefined))}
          aria-activedescendant={isFocusDrawn ? focusId : undefined}
          tabIndex={0}
          onScroll={viewport.onScroll}
          onKeyDown={onKeyDown}
          onKeyUp={onKeyUp}
        >
          <div
            className="grid-spacer"
            style={{ width: gutter + edges.at(-1)!, height: viewport.height + viewport.scrollRange }}
          >
            <div className="grid-sheet" style={{ height: viewport.height }}>
              <div role="row" aria-rowindex={1} className="grid-header" style={{ height: HEADER_HEIGHT }}>
                <div role="columnheader" className="grid-gutter" style={{ width: gutter }}>
                  <span className="unseen">Row</span>
                </div>
                {slots.map(drawHeader)}
              </div>
              <div
                role="rowgroup"
                onPointerDown={grid.onPointerDown}
                onPointerMove={grid.onPointerMove}
                onContextMenu={props.onCellMenu}
                onDoubleClick={props.onDoubleClick}
              >
                {rows.map((row, offset) => drawRow(row, top + offset))}
              </div>
            </div>
          </div>
        </div>
        {rowCount === 0 && <div className="grid-empty">{empty}</div>}
        {props.children}
      </div>
      <FailureNote failure={failure} action={<Button onPress={grid.retry}>Try again</Button>} />
      <FailureNote failure={grid.copyFailure} />
      <div className="grid-footer">
        <span className="fill">{summary ?? `${plural(rowCount, "row")} · ${plural(columns.length, "column")}`}</span>
        <SelectionSummary grid={props.grid} />
        {action}
      </div>
    </div>
  );
}

/** One object for as long as its content, which must be JSON, stays the same. */
function useSame<T>(value: T): T {
  const json = JSON.stringify(value);
  return useMemo(() => JSON.parse(json) as T, [json]);
}
