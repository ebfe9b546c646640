// The selected range of cells, and how keys move it.
import { clamp } from "../format";

/** `column` counts the columns that are shown. */
export interface Address {
  row: number;
  column: number;
}

export interface Selection {
  anchor: Address;
  focus: Address;
}

export interface Bounds {
  top: number;
  bottom: number;
  left: number;
  right: number;
}

export function boundsOf({ anchor, focus }: Selection): Bounds {
  return {
    top: Math.min(anchor.row, focus.row),
    bottom: Math.max(anchor.row, focus.row),
    left: Math.min(anchor.column, focus.column),
    right: Math.max(anchor.column, focus.column),
  };
}

export function within(address: Address, last: Address): Address {
  return { row: clamp(address.row, 0, last.row), column: clamp(address.column, 0, last.column) };
}

/** Where a key takes the focus, or undefined if it is not one that moves. `jump` is Ctrl or Cmd. */
export function moved(from: Address, key: string, jump: boolean, page: number, last: Address): Address | undefined {
  const step = jump ? Infinity : 1;
  const moves: Record<string, [number, number]> = {
    ArrowUp: [-step, 0],
    ArrowDown: [step, 0],
    ArrowLeft: [0, -step],
    ArrowRight: [0, step],
    PageUp: [-page, 0],
    PageDown: [page, 0],
    Home: [jump ? -Infinity : 0, -Infinity],
    End: [jump ? Infinity : 0, Infinity],
  };
  const move = moves[key];
  return move && within({ row: from.row + move[0], column: from.column + move[1] }, last);
}

export function span(first: number, last: number): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}
