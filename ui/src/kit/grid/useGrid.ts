// Everything that a grid knows: what is in view, loaded and selected. `GridView` draws it.
import { useRef, useState, type KeyboardEvent, type RefObject } from "react";
import { Failure } from "../../backend/call";
import type { Column } from "../../backend/model";
import { formatCount } from "../format";
import { copyBlock, type Block } from "./clipboard";
import { columnEdges, gutterWidth, LEAST_WIDTH } from "./geometry";
import { boundsOf, span, type Bounds } from "./selection";
import { readRange, useRowsAround, valueOf } from "./source";
import type { LoadedRows, Overlay, Row, RowSource } from "./source";
import { useSelection, type Selecting } from "./useSelection";
import { useViewport, type Viewport } from "./useViewport";
import { useWidths } from "./useWidths";

const MOST_COPIED_CELLS = 1_000_000;
const RESIZE_STEP = 24;

interface Options {
  /** The source's columns that are shown; all by default. */
  shown?: number[];
  overlay?: Overlay;
  /** Names the grid, so that it keeps its widths when it is shown again. */
  memory?: string;
}

export interface GridState extends Selecting, LoadedRows {
  scroller: RefObject<HTMLDivElement | null>;
  viewport: Viewport;
  /** All of the source's. `shown` has the index here of each place that an address, width or edge counts. */
  columns: Column[];
  shown: number[];
  widths: number[];
  edges: number[];
  gutter: number;
  rowCount: number;
  /** Those drawn, from the viewport's top. */
  rows: (Row | undefined)[];
  resize: (place: number, width: number | undefined) => void;
  /** The source's own rows in a range, without the overlay or its extra rows. */
  readStored: (top: number, bottom: number) => Promise<Row[]>;
  copy: (withNames: boolean) => Promise<void>;
  copyFailure: Error | null;
  takeFocus: () => void;
}

export function useGrid(source: RowSource, { overlay, memory, ...options }: Options = {}): GridState {
  const { columns } = source;
  const shown = options.shown ?? span(0, columns.length - 1);
  const rowCount = source.rowCount + (overlay?.extraRows ?? 0);
  const scroller = useRef<HTMLDivElement>(null);
  const viewport = useViewport(scroller, rowCount);
  const { top } = viewport;
  const drawnCount = Math.min(viewport.fitting + 1, rowCount - top);
  const stored = useRowsAround(source, top, drawnCount);
  const present = (index: number, row: Row | undefined): Row | undefined => (overlay ? overlay.rowAt(index, row) : row);
  const rowAt = (index: number): Row | undefined => present(index, stored.rowAt(index));
  const rows = span(top, top + drawnCount - 1).map(rowAt);

  const sizes = useWidths(columns, rows, memory);
  const widths = shown.map((index) => sizes.widths[index]!);
  const edges = columnEdges(widths);
  const gutter = gutterWidth(rowCount);
  const last = { row: rowCount - 1, column: shown.length - 1 };
  const selecting = useSelection(scroller, last, { viewport, edges, gutter });
  const { selection } = selecting;
  const [copyFailure, setCopyFailure] = useState<Error | null>(null);
  const resize = (place: number, width: number | undefined): void => sizes.resize(shown[place]!, width);

  async function readStored(first: number, bottom: number): Promise<Row[]> {
    const loaded = span(first, Math.min(bottom, source.rowCount - 1)).map(stored.rowAt);
    return loaded.every((row) => row !== undefined) ? loaded : readRange(source, first, bottom);
  }

  async function readBlock(bounds: Bounds, copied: number[]): Promise<Block> {
    const read = await readStored(bounds.top, bounds.bottom);
    return span(bounds.top, bounds.bottom).map((index, offset) => {
      const { cells } = present(index, read[offset])!;
      return copied.map((column) => valueOf(cells[column] ?? null));
    });
  }

  async function copy(withNames: boolean): Promise<void> {
    if (!selection) return;
    const bounds = boundsOf(selection);
    const copied = shown.slice(bounds.left, bounds.right + 1);
    const names = withNames ? [copied.map((index) => columns[index]!.name)] : [];
    const isNumeric = copied.map((index) => columns[index]!.isNumeric);
    try {
      if ((bounds.bottom - bounds.top + 1) * copied.length > MOST_COPIED_CELLS) {
        const message = `At most ${formatCount(MOST_COPIED_CELLS)} cells can be copied at once.`;
        throw new Failure({ kind: "refused", message, hint: "Select fewer rows or columns, or export them." });
      }
      const reading = readBlock(bounds, copied).then((block) => [...names, ...block]);
      await copyBlock(reading, isNumeric);
      setCopyFailure(null);
    } catch (thrown) {
      setCopyFailure(Failure.from(thrown));
    }
  }

  function onKeyDown(event: KeyboardEvent): void {
    const place = selection?.focus.column;
    const step = { ArrowLeft: -RESIZE_STEP, ArrowRight: RESIZE_STEP }[event.key];
    if (event.altKey && step && place !== undefined) resize(place, Math.max(LEAST_WIDTH, widths[place]! + step));
    else if ((event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "c") void copy(event.shiftKey);
    else if (event.key === "Escape" && copyFailure) setCopyFailure(null);
    else return selecting.onKeyDown(event);
    event.preventDefault();
  }

  return {
    ...stored,
    ...selecting,
    ...{ scroller, viewport, columns, shown, widths, edges, gutter, rowCount, rows, copyFailure },
    ...{ rowAt, resize, readStored, copy, onKeyDown },
    takeFocus: () => scroller.current?.focus(),
  };
}
