// Where a grid gets its rows, and how it reads them a page at a time.
import { useQueries } from "@tanstack/react-query";
import { call } from "../../backend/call";
import type { Column, Page, RowSet } from "../../backend/model";
import { clamp } from "../format";
import { span } from "./selection";

export type Value = string | null;
export type Cell = Value | { before: Value; after: Value };
export type Change = "insert" | "delete" | "update";

export interface Row {
  cells: Cell[];
  change?: Change;
  /** Something that the user should know about the whole row. */
  warning?: string;
  /** By column. */
  marks?: Map<number, Mark>;
}

/** On a cell that is edited and not yet committed. */
export interface Mark {
  /** Undefined in a new row. */
  was?: Value;
  problem?: string;
}

export interface RowSource {
  /** Sources with one key give the same rows. */
  key: unknown[];
  columns: Column[];
  rowCount: number;
  read: (offset: number, limit: number, signal?: AbortSignal) => Promise<Row[]>;
}

/** Changes how a source's rows are shown, and adds rows after its last. */
export interface Overlay {
  extraRows: number;
  rowAt: (index: number, stored: Row | undefined) => Row | undefined;
}

export function valueOf(cell: Cell): Value {
  return isChanged(cell) ? cell.after : cell;
}

/** Equal for lists of columns with the same names and types. */
export function shapeOf(columns: Column[]): string {
  return JSON.stringify(columns.map(({ name, sqlType }) => [name, sqlType]));
}

export function isChanged(cell: Cell | undefined): cell is { before: Value; after: Value } {
  return typeof cell === "object" && cell !== null;
}

export function rowSetSource({ id, columns, rowCount }: RowSet): RowSource {
  return {
    key: ["rowSet", id],
    columns,
    rowCount,
    read: async (offset, limit, signal) => rowsOf(await call("read_rows", { id, offset, limit }, { signal })),
  };
}

export function pageSource(key: unknown[], columns: Column[], page: Page): RowSource {
  const rows = rowsOf(page);
  return {
    key,
    columns,
    rowCount: rows.length,
    read: (offset, limit) => Promise.resolve(rows.slice(offset, offset + limit)),
  };
}

function rowsOf(page: Page): Row[] {
  return page.rows.map((cells) => ({ cells }));
}

const CELLS_PER_PAGE = 20_000;
const ROWS_AHEAD = 30;
const SETTLE_MILLIS = 25;

function pageSize(columnCount: number): number {
  return clamp(Math.floor(CELLS_PER_PAGE / columnCount), 50, 200);
}

/** The pages that hold `count` rows from `first`, and a little either side. */
function pagesAround(first: number, count: number, size: number, rowCount: number): number[] {
  if (first - ROWS_AHEAD >= rowCount || rowCount === 0) return [];
  const from = Math.floor(Math.max(0, first - ROWS_AHEAD) / size);
  const to = Math.floor(Math.min(rowCount - 1, first + count + ROWS_AHEAD) / size);
  return span(from, to);
}

const CELLS_PER_READ = 200_000;

/** The rows from `first` to `last`, as far as the source has them. */
export async function readRange(source: RowSource, first: number, last: number): Promise<Row[]> {
  const size = clamp(Math.floor(CELLS_PER_READ / source.columns.length), 1, 20_000);
  const end = Math.min(last + 1, source.rowCount);
  const pages: Row[][] = [];
  for (let offset = first; offset < end; offset += size) {
    pages.push(await source.read(offset, Math.min(size, end - offset)));
  }
  return pages.flat();
}

export interface LoadedRows {
  rowAt: (index: number) => Row | undefined;
  failure: Error | null;
  retry: () => void;
}

export function useRowsAround(source: RowSource, first: number, count: number): LoadedRows {
  const size = pageSize(source.columns.length);
  const pages = pagesAround(first, count, size, source.rowCount);
  const queries = useQueries({
    queries: pages.map((page) => ({
      queryKey: ["page", source.key, page],
      queryFn: async ({ signal }: { signal: AbortSignal }) => {
        // A dragged scrollbar passes many pages; those left behind are aborted before they are asked for.
        if (page > 0) await new Promise((resolve) => setTimeout(resolve, SETTLE_MILLIS));
        return source.read(page * size, Math.min(size, source.rowCount - page * size), signal);
      },
      staleTime: Infinity,
      gcTime: 15_000,
      structuralSharing: false,
    })),
  });
  const failed = queries.filter((query) => query.isError);
  return {
    rowAt: (index) => queries[pages.indexOf(Math.floor(index / size))]?.data?.[index % size],
    failure: failed[0]?.error ?? null,
    retry: () => failed.forEach((query) => void query.refetch()),
  };
}
