// Cached reads of the backend, and the rules for when they go stale.
import { hashKey, QueryClient, useQuery, type UseQueryOptions, type UseQueryResult } from "@tanstack/react-query";
import { call, releaseRows, type CallOptions } from "./call";
import type { Commands, Diff, DiffVersions, History, RowSet, TableId, TableInfo, Version } from "./model";

export const queryClient = new QueryClient({
  // The backend is in this process: it is never offline, and it does its own retrying.
  defaultOptions: { queries: { retry: false, networkMode: "always", staleTime: 2000 } },
});

/** Options for `useQuery` that run a command which only reads. */
export function read<C extends keyof Commands>(
  command: C,
  request: Commands[C]["request"],
  { isQuiet }: Pick<CallOptions, "isQuiet"> = {},
): UseQueryOptions<Commands[C]["reply"]> {
  return {
    queryKey: ["read", request, command],
    queryFn: ({ signal }) => call(command, request, { signal, isQuiet }),
  };
}

/** Reads again what a write to `table` can have changed or, without one, everything. */
export async function refresh(table?: TableId): Promise<void> {
  await queryClient.invalidateQueries({ queryKey: table ? ["read", { table }] : ["read"] });
}

/** Empty until the list has loaded. */
export function useCatalogNames(): string[] {
  return useQuery(read("list_catalogs", null)).data?.map(({ name }) => name) ?? [];
}

export function useTableInfo(table: TableId, version: Version, enabled = true): UseQueryResult<TableInfo> {
  return useQuery({ ...read("describe_table", { table, version }), enabled });
}

export const HISTORY_STEP = 500;

export function useHistory(table: TableId, depth = HISTORY_STEP): UseQueryResult<History> {
  return useQuery({ ...read("read_history", { table, depth }), placeholderData: (previous) => previous });
}

/** The rows are opened anew whenever the table is refreshed. */
export function useRows(table: TableId, version: Version): UseQueryResult<{ rows: RowSet }> {
  return useHeldRows(["read", { table, version }, "open_rows"], async (signal) => ({
    rows: await call("open_rows", { table, version }, { signal }),
  }));
}

export function useDiff(request: DiffVersions): UseQueryResult<Diff> {
  return useHeldRows(["diff", request], (signal) => call("diff_versions", request, { signal }));
}

const heldRows = new Map<string, RowSet>();

function hold(queryHash: string, rows: RowSet | null): void {
  const previous = heldRows.get(queryHash);
  if (previous) releaseRows(previous);
  if (rows) heldRows.set(queryHash, rows);
  else heldRows.delete(queryHash);
}

queryClient.getQueryCache().subscribe((event) => {
  if (event.type === "removed") hold(event.query.queryHash, null);
});

/** A query whose row set the backend holds only for as long as something shows it. */
function useHeldRows<T extends { rows: RowSet }>(
  queryKey: unknown[],
  open: (signal: AbortSignal) => Promise<T>,
): UseQueryResult<T> {
  return useQuery({
    queryKey,
    queryFn: async ({ signal }) => {
      const opened = await open(signal);
      if (signal.aborted) releaseRows(opened.rows);
      else hold(hashKey(queryKey), opened.rows);
      return opened;
    },
    staleTime: Infinity,
    gcTime: 0,
  });
}
