// Selects, reveals and copies cells with the pointer and the keyboard.
import { useState, type KeyboardEvent, type PointerEvent, type RefObject } from "react";
import { Failure } from "../../backend/call";
import { clamp, formatCount } from "../format";
import { columnAt, HEADER_HEIGHT, ROW_HEIGHT } from "./geometry";
import { boundsOf, moved, toTabSeparated, within, type Address, type Bounds, type Selection } from "./selection";
import { pageSize, type Row, type RowSource } from "./source";
import type { Viewport } from "./useViewport";

const MOST_COPIED_CELLS = 1_000_000;

interface Layout {
  scroller: RefObject<HTMLDivElement | null>;
  viewport: Viewport;
  edges: number[];
  gutter: number;
}

interface Selecting {
  selection: Selection | null;
  copyFailure: Error | null;
  onKeyDown: (event: KeyboardEvent) => void;
  onPointerDown: (event: PointerEvent) => void;
  onPointerMove: (event: PointerEvent) => void;
}

export function useSelection(source: RowSource, { scroller, viewport, edges, gutter }: Layout): Selecting {
  const [chosen, setChosen] = useState<Selection | null>(null);
  const [copyFailure, setCopyFailure] = useState<Error | null>(null);
  const last = { row: source.rowCount - 1, column: source.columns.length - 1 };
  const selection =
    chosen && last.row >= 0 ? { anchor: within(chosen.anchor, last), focus: within(chosen.focus, last) } : null;

  function select(focus: Address, extend: boolean): void {
    setChosen({ anchor: extend && selection ? selection.anchor : focus, focus });
    setCopyFailure(null);
    viewport.setTop(clamp(viewport.top, focus.row - viewport.fitting + 1, focus.row));
    const showsRightEdge = edges[focus.column + 1]! + gutter - viewport.width;
    scroller.current?.scrollTo({ left: Math.min(edges[focus.column]!, Math.max(viewport.left, showsRightEdge)) });
  }

  function addressAt({ clientX, clientY }: PointerEvent): Address {
    const box = scroller.current!.getBoundingClientRect();
    const row = viewport.top + Math.floor((clientY - box.top - HEADER_HEIGHT) / ROW_HEIGHT);
    return within({ row, column: columnAt(edges, clientX - box.left - gutter + viewport.left) }, last);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget || last.row < 0 || event.altKey) return;
    const command = event.ctrlKey || event.metaKey;
    const start = { row: viewport.top, column: columnAt(edges, viewport.left) };
    const next = moved(selection?.focus ?? start, event.key, command, viewport.fitting, last);
    if (next) select(selection || command || !event.key.startsWith("Arrow") ? next : start, event.shiftKey);
    else if (command && event.key === "a") setChosen({ anchor: last, focus: { row: 0, column: 0 } });
    else if (command && event.key === "c" && selection) copy(source, boundsOf(selection)).catch(setCopyFailure);
    else return;
    event.preventDefault();
  }

  function onPointerDown(event: PointerEvent): void {
    if (event.button !== 0) return;
    const address = addressAt(event);
    if ((event.target as Element).closest("[role=rowheader]")) {
      const anchorRow = event.shiftKey && selection ? selection.anchor.row : address.row;
      setChosen({ anchor: { row: anchorRow, column: last.column }, focus: { row: address.row, column: 0 } });
    } else {
      event.currentTarget.setPointerCapture(event.pointerId);
      select(address, event.shiftKey);
    }
  }

  function onPointerMove(event: PointerEvent): void {
    if (event.currentTarget.hasPointerCapture(event.pointerId)) select(addressAt(event), true);
  }

  return { selection, copyFailure, onKeyDown, onPointerDown, onPointerMove };
}

async function copy(source: RowSource, bounds: Bounds): Promise<void> {
  if ((bounds.bottom - bounds.top + 1) * (bounds.right - bounds.left + 1) > MOST_COPIED_CELLS) {
    const message = `At most ${formatCount(MOST_COPIED_CELLS)} cells can be copied at once.`;
    throw new Failure({ kind: "refused", message, hint: "Select fewer rows or columns." });
  }
  // WebKit allows the write only during the key press, so it is handed a promise of the text.
  const text = readText(source, bounds).then((text) => new Blob([text], { type: "text/plain" }));
  await navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]);
}

async function readText(source: RowSource, bounds: Bounds): Promise<string> {
  const size = pageSize(source.columns.length);
  const parts: string[] = [];
  for (let offset = bounds.top; offset <= bounds.bottom; offset += size) {
    const rows: Row[] = await source.read(offset, Math.min(size, bounds.bottom - offset + 1));
    parts.push(toTabSeparated(rows, source.columns, bounds));
  }
  return parts.join("\n");
}
