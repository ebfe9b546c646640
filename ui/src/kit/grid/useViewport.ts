// Keeps the grid's top row as state, and the scrollbar and the wheel in step with it.
import { useEffect, useLayoutEffect, useRef, useState, type RefObject } from "react";
import { clamp } from "../format";
import { ROW_HEIGHT, rowWindow, scrollTopOf, topRowAt, type RowWindow } from "./geometry";
import { useSize } from "./useSize";

export interface Viewport extends RowWindow {
  width: number;
  height: number;
  top: number;
  left: number;
  setTop: (row: number) => void;
  onScroll: () => void;
}

export function useViewport(scroller: RefObject<HTMLDivElement | null>, rowCount: number): Viewport {
  const size = useSize(scroller);
  const [wantedTop, setTop] = useState(0);
  const [left, setLeft] = useState(0);
  const rows = rowWindow(rowCount, size.height);
  const { lastTop } = rows;
  const top = clamp(wantedTop, 0, lastTop);
  // The scrollbar is too coarse to name a row, so a position that we gave it must not be read back.
  const knownScrollTop = useRef(0);

  useLayoutEffect(() => {
    const element = scroller.current!;
    if (topRowAt(knownScrollTop.current, rows) === top) return;
    element.scrollTo({ top: scrollTopOf(top, rows) });
    knownScrollTop.current = element.scrollTop;
  });

  useEffect(() => {
    const element = scroller.current!;
    let spare = 0;
    function onWheel(event: WheelEvent): void {
      if (event.shiftKey || event.ctrlKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) return;
      event.preventDefault();
      spare += event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY / ROW_HEIGHT : event.deltaY;
      const whole = Math.trunc(spare);
      spare -= whole;
      setTop((row) => clamp(clamp(row, 0, lastTop) + whole, 0, lastTop));
    }
    element.addEventListener("wheel", onWheel, { passive: false });
    return () => element.removeEventListener("wheel", onWheel);
  }, [scroller, lastTop]);

  function onScroll(): void {
    const { scrollTop, scrollLeft } = scroller.current!;
    setLeft(scrollLeft);
    if (scrollTop === knownScrollTop.current) return;
    knownScrollTop.current = scrollTop;
    setTop(topRowAt(scrollTop, rows));
  }

  return { ...size, ...rows, top, left, setTop, onScroll };
}
