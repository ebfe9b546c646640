// A grid over any number of rows and columns, which draws and reads only those in view.
import { useId, useRef, type KeyboardEvent, type ReactNode } from "react";
import type { Column } from "../../backend/model";
import { Button } from "../Button";
import { formatCount, plural } from "../format";
import { FailureNote } from "../states";
import { CellText, ColumnHeader, RowHeader } from "./cells";
import { columnEdges, columnsInView, gutterWidth, HEADER_HEIGHT, LEAST_WIDTH, ROW_HEIGHT } from "./geometry";
import "./grid.css";
import { boundsOf, type Selection } from "./selection";
import { isChanged, useRowsAround, type Row, type RowSource } from "./source";
import { useSelection } from "./useSelection";
import { useViewport } from "./useViewport";
import { useWidths } from "./useWidths";

interface Props {
  label: string;
  source: RowSource;
  keyColumns?: string[];
  typeControl?: (column: Column) => ReactNode;
  /** The start of the line below the grid; the row count by default. */
  summary?: string;
  /** Shown under the header when there are no rows. */
  empty?: ReactNode;
  /** The end of the line below the grid. */
  action?: ReactNode;
}

export function Grid({ label, source, keyColumns = [], typeControl, summary, empty, action }: Props): ReactNode {
  const { columns, rowCount } = source;
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const viewport = useViewport(scroller, rowCount);
  const { top } = viewport;
  const shownCount = Math.min(viewport.fitting + 1, rowCount - top);
  const { rowAt, failure, retry } = useRowsAround(source, top, shownCount);
  const rows = Array.from({ length: shownCount }, (_, index) => rowAt(top + index));

  const { widths, resize } = useWidths(source, rows);
  const edges = columnEdges(widths);
  const gutter = gutterWidth(rowCount);
  const inView = columnsInView(edges, viewport.left, viewport.width);
  const { selection, copyFailure, ...handlers } = useSelection(source, { scroller, viewport, edges, gutter });
  const bounds = selection && boundsOf(selection);
  const focus = selection?.focus;
  const isFocusDrawn = focus && focus.row >= top && focus.row < top + shownCount && inView.includes(focus.column);

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowLeft: -24, ArrowRight: 24 }[event.key];
    if (!event.altKey || !step || !focus) return handlers.onKeyDown(event);
    event.preventDefault();
    resize(focus.column, Math.max(LEAST_WIDTH, widths[focus.column]! + step));
  }

  function drawCell(row: Row | undefined, rowIndex: number, index: number): ReactNode {
    const cell = row?.cells[index];
    const isSelected =
      !!bounds && rowIndex >= bounds.top && rowIndex <= bounds.bottom && index >= bounds.left && index <= bounds.right;
    const isFocus = focus?.row === rowIndex && focus.column === index;
    return (
      <div
        key={index}
        id={isFocus ? id : undefined}
        role="gridcell"
        aria-colindex={index + 2}
        aria-selected={isSelected}
        className={columns[index]!.isNumeric ? "grid-cell numeric" : "grid-cell"}
        data-focus={isFocus || undefined}
        style={{ left: gutter + edges[index]!, width: widths[index] }}
      >
        {cell === undefined ? <span className="grid-waiting" /> : <CellText cell={cell} />}
      </div>
    );
  }

  return (
    <div className="grid-frame">
      <div
        ref={scroller}
        className="grid"
        role="grid"
        aria-label={label}
        aria-rowcount={rowCount + 1}
        aria-colcount={columns.length + 1}
        aria-multiselectable
        aria-readonly
        aria-busy={!failure && rows.includes(undefined)}
        aria-activedescendant={isFocusDrawn ? id : undefined}
        tabIndex={0}
        onScroll={viewport.onScroll}
        onKeyDown={onKeyDown}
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
              {inView.map((index) => (
                <ColumnHeader
                  key={index}
                  column={columns[index]!}
                  index={index}
                  left={gutter + edges[index]!}
                  width={widths[index]!}
                  isKey={keyColumns.includes(columns[index]!.name)}
                  typeControl={typeControl?.(columns[index]!)}
                  onResize={(width) => resize(index, width)}
                />
              ))}
            </div>
            <div role="rowgroup" onPointerDown={handlers.onPointerDown} onPointerMove={handlers.onPointerMove}>
              {rows.map((row, slot) => (
                <div
                  key={top + slot}
                  role="row"
                  aria-rowindex={top + slot + 2}
                  className="grid-row"
                  data-change={row?.change}
                  style={{ height: ROW_HEIGHT, lineHeight: `${ROW_HEIGHT - 1}px` }}
                >
                  <RowHeader index={top + slot} change={row?.change} width={gutter} />
                  {inView.map((index) => drawCell(row, top + slot, index))}
                </div>
              ))}
            </div>
          </div>
        </div>
      </div>
      {rowCount === 0 && <div className="grid-empty">{empty}</div>}
      <FailureNote failure={failure} action={<Button onPress={retry}>Try again</Button>} />
      <FailureNote failure={copyFailure} />
      <div className="grid-footer">
        <span className="fill">{summary ?? `${plural(rowCount, "row")} · ${plural(columns.length, "column")}`}</span>
        {selection && <SelectionSummary selection={selection} columns={columns} row={rowAt(selection.focus.row)} />}
        {action}
      </div>
    </div>
  );
}

function SelectionSummary(props: { selection: Selection; columns: Column[]; row: Row | undefined }): ReactNode {
  const { top, bottom, left, right } = boundsOf(props.selection);
  if (top !== bottom || left !== right) {
    return <span>{`${plural(bottom - top + 1, "row")} × ${plural(right - left + 1, "column")} selected`}</span>;
  }
  const cell = props.row?.cells[left];
  return (
    <span className="truncate" title={isChanged(cell) ? undefined : cell?.slice(0, 2000)}>
      Row {formatCount(top + 1)}, {props.columns[left]?.name}:{" "}
      <span className="grid-value">
        {cell === "" ? <i className="muted">empty text</i> : cell !== undefined && <CellText cell={cell} />}
      </span>
    </span>
  );
}
