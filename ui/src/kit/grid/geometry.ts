// The arithmetic of the grid: which rows and columns are in view, and how wide each column is.
import type { Column } from "../../backend/model";
import { clamp, formatCount } from "../format";
import { span } from "./selection";
import { isChanged, type Cell, type Row } from "./source";

export const ROW_HEIGHT = 26;
export const HEADER_HEIGHT = 42;
export const LEAST_WIDTH = 48;

/** Browsers cannot lay out an element much taller, so past this one pixel stands for several rows. */
const MOST_SCROLL = 8_000_000;
const CHARACTER_WIDTH = 8;
const PADDING = 24;

export interface RowWindow {
  /** Rows that fit whole. */
  fitting: number;
  lastTop: number;
  /** How far the scrollbar can travel, in pixels. */
  scrollRange: number;
}

export function rowWindow(rowCount: number, height: number): RowWindow {
  const fitting = Math.max(1, Math.floor((height - HEADER_HEIGHT) / ROW_HEIGHT));
  const lastTop = Math.max(0, rowCount - fitting);
  return { fitting, lastTop, scrollRange: Math.min(lastTop * ROW_HEIGHT, MOST_SCROLL) };
}

export function topRowAt(scrollTop: number, { lastTop, scrollRange }: RowWindow): number {
  // On a scaled display the scrollbar can stop a fraction of a pixel short of its end.
  if (scrollTop > scrollRange - 1) return lastTop;
  return Math.max(0, Math.round((scrollTop / scrollRange) * lastTop));
}

export function scrollTopOf(topRow: number, { lastTop, scrollRange }: RowWindow): number {
  return lastTop === 0 ? 0 : Math.round((topRow / lastTop) * scrollRange);
}

/** The left edge of each column, then the right edge of the last. */
export function columnEdges(widths: number[]): number[] {
  const edges = [0];
  for (const width of widths) edges.push(edges.at(-1)! + width);
  return edges;
}

export function columnAt(edges: number[], x: number): number {
  const next = edges.findIndex((edge) => edge > x);
  return next < 0 ? edges.length - 2 : Math.max(0, next - 1);
}

/** The columns in view, with two more either side. */
export function columnsInView(edges: number[], left: number, width: number): number[] {
  const first = Math.max(0, columnAt(edges, left) - 2);
  const last = Math.min(edges.length - 2, columnAt(edges, left + width) + 2);
  return span(first, last);
}

export function gutterWidth(rowCount: number): number {
  return Math.max(40, formatCount(rowCount).length * 7 + 18);
}

export function fitWidths(columns: Column[], sample: Row[]): number[] {
  return columns.map(({ name, sqlType }, index) => {
    const longest = Math.max(name.length + 4, sqlType.length, ...sample.map((row) => lengthOf(row.cells[index])));
    const most = sample.some((row) => isChanged(row.cells[index])) ? 480 : 340;
    return Math.round(clamp(longest * CHARACTER_WIDTH + PADDING, 80, most));
  });
}

function lengthOf(cell: Cell | undefined): number {
  return isChanged(cell) ? lengthOf(cell.before) + lengthOf(cell.after) + 5 : (cell ?? "NULL").length;
}
