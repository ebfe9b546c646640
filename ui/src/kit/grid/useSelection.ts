// Selects and reveals cells with the pointer and the keyboard.
import { useEffectEvent, useLayoutEffect, useRef, useState, type KeyboardEvent, type MouseEvent } from "react";
import type { PointerEvent, RefObject } from "react";
import { clamp } from "../format";
import { columnAt, HEADER_HEIGHT, ROW_HEIGHT } from "./geometry";
import { moved, within, type Address, type Selection } from "./selection";
import type { Viewport } from "./useViewport";

interface Layout {
  viewport: Viewport;
  edges: number[];
  gutter: number;
}

export interface Selecting {
  selection: Selection | null;
  /** Scrolls to the cell too. It may be one that the next render brings. */
  select: (focus: Address, extend?: boolean) => void;
  addressAt: (event: MouseEvent) => Address;
  onKeyDown: (event: KeyboardEvent) => void;
  onPointerDown: (event: PointerEvent) => void;
  onPointerMove: (event: PointerEvent) => void;
}

export function useSelection(scroller: RefObject<HTMLElement | null>, last: Address, layout: Layout): Selecting {
  const { viewport, edges, gutter } = layout;
  const [chosen, setChosen] = useState<(Selection & { reveals?: true }) | null>(null);
  const selection =
    chosen && last.row >= 0 ? { anchor: within(chosen.anchor, last), focus: within(chosen.focus, last) } : null;

  function select(focus: Address, extend = false): void {
    setChosen({ anchor: extend && selection ? selection.anchor : focus, focus, reveals: true });
    revealRow(focus);
  }

  function revealRow({ row }: Address): void {
    viewport.setTop(clamp(viewport.top, row - viewport.fitting + 1, row));
  }

  const revealColumn = useEffectEvent((address: Address) => {
    const { column } = within(address, last);
    const showsRightEdge = edges[column + 1]! + gutter - viewport.width;
    scroller.current?.scrollTo({ left: Math.min(edges[column]!, Math.max(viewport.left, showsRightEdge)) });
  });
  useLayoutEffect(() => {
    if (chosen?.reveals) revealColumn(chosen.focus);
  }, [chosen]);

  // A panel or a bar that opens must not cover the cell that was in view.
  const { width, fitting } = viewport;
  const earlier = useRef({ width, fitting });
  const keepInView = useEffectEvent((was: { width: number; fitting: number }) => {
    if (!selection) return;
    const { row, column } = selection.focus;
    const x = edges[column]! - viewport.left;
    if (row < viewport.top || row >= viewport.top + was.fitting || x < 0 || x + gutter >= was.width) return;
    if (fitting < was.fitting) revealRow(selection.focus);
    if (width < was.width) revealColumn(selection.focus);
  });
  useLayoutEffect(() => {
    keepInView(earlier.current);
    earlier.current = { width, fitting };
  }, [width, fitting]);

  function addressAt({ clientX, clientY }: MouseEvent): Address {
    const box = scroller.current!.getBoundingClientRect();
    const row = viewport.top + Math.floor((clientY - box.top - HEADER_HEIGHT) / ROW_HEIGHT);
    return within({ row, column: columnAt(edges, clientX - box.left - gutter + viewport.left) }, last);
  }

  function selectRows(row: number, extend: boolean): void {
    const anchorRow = extend && selection ? selection.anchor.row : row;
    setChosen({ anchor: { row: anchorRow, column: last.column }, focus: { row, column: 0 } });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (last.row < 0 || event.altKey) return;
    const { key, shiftKey } = event;
    const command = event.ctrlKey || event.metaKey;
    const start = { row: viewport.top, column: columnAt(edges, viewport.left) };
    const from = selection?.focus ?? start;
    const next = moved(from, key, command, viewport.fitting, last);
    if (next) select(selection || command || !key.startsWith("Arrow") ? next : start, shiftKey);
    else if (command && key.toLowerCase() === "a") setChosen({ anchor: last, focus: { row: 0, column: 0 } });
    else if (command && key === " ") setChosen({ anchor: { ...from, row: last.row }, focus: { ...from, row: 0 } });
    else if (shiftKey && key === " ") selectRows(from.row, true);
    else return;
    event.preventDefault();
  }

  const [isDraggingRows, setDraggingRows] = useState(false);

  function onPointerDown(event: PointerEvent): void {
    if (event.button !== 0) return;
    const isOnHeader = (event.target as Element).closest("[role=rowheader]") !== null;
    setDraggingRows(isOnHeader);
    event.currentTarget.setPointerCapture(event.pointerId);
    if (isOnHeader) selectRows(addressAt(event).row, event.shiftKey);
    else select(addressAt(event), event.shiftKey);
  }

  function onPointerMove(event: PointerEvent): void {
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    if (isDraggingRows) selectRows(addressAt(event).row, true);
    else select(addressAt(event), true);
  }

  return { selection, select, addressAt, onKeyDown, onPointerDown, onPointerMove };
}
