// The rows of a row set as the user has filtered and sorted them, and the columns that they have hidden.
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { call, Failure, releaseRows } from "../../backend/call";
import type { Filter, RowSet, SortKey } from "../../backend/model";
import { span } from "../../kit/grid/selection";
import { useRemembered } from "../../kit/grid/useRemembered";

export interface Arrangement {
  filters: Filter[];
  sort: SortKey[];
}

const AS_STORED: Arrangement = { filters: [], sort: [] };
const isAsStored = ({ filters, sort }: Arrangement): boolean => filters.length + sort.length === 0;

export interface View {
  all: RowSet;
  /** They stay until the next are ready. Undefined until the first are. */
  rows: RowSet | undefined;
  /** That of `rows`. */
  arrangement: Arrangement;
  /** What is being worked out, or else `arrangement`. */
  wanted: Arrangement;
  isWorking: boolean;
  failure: Failure | null;
  /** Resolves to whether the rows are now arranged so. */
  arrange: (change: Partial<Arrangement>) => Promise<boolean>;
  /** Stops the work under way, and clears a failure. */
  cancel: () => void;
  shown: number[];
  show: (columns: number[]) => void;
}

/** `all` may be replaced by newer rows with the same columns. */
export function useView(all: RowSet, memory?: string): View {
  const [arrangement, setArrangement] = useRemembered(memory, "arrangement", AS_STORED);
  const [shown, setShown] = useRemembered(memory, "shown", span(0, all.columns.length - 1));
  const [made, setMade] = useState<{ from: RowSet; rows: RowSet }>();
  const [working, setWorking] = useState<Arrangement>();
  const [failure, setFailure] = useState<Failure | null>(null);
  const running = useRef<AbortController>(null);
  const wanted = working ?? arrangement;
  useEffect(() => () => made && releaseRows(made.rows), [made]);

  function adopt(next: Arrangement, rows?: RowSet): void {
    setArrangement(next);
    setMade(rows && { from: all, rows });
    setWorking(undefined);
  }

  function giveUp(): void {
    setWorking(undefined);
    // Rows made from an earlier version must not pass for the present one.
    if (made?.from !== all) adopt(AS_STORED);
  }

  async function make(next: Arrangement): Promise<boolean> {
    running.current?.abort();
    const { signal } = (running.current = new AbortController());
    setFailure(null);
    setWorking(next);
    try {
      const rows = isAsStored(next) ? undefined : await call("view_rows", { id: all.id, ...next }, { signal });
      if (!signal.aborted) adopt(next, rows);
      else if (rows) releaseRows(rows);
      return !signal.aborted;
    } catch (thrown) {
      if (signal.aborted) return false;
      setFailure(Failure.from(thrown));
      giveUp();
      return false;
    }
  }

  const remake = useEffectEvent(() => void (isAsStored(wanted) || make(wanted)));
  useEffect(() => {
    const timer = setTimeout(remake);
    return () => {
      clearTimeout(timer);
      running.current?.abort();
    };
  }, [all]);

  const isBehind = !isAsStored(arrangement) && made?.from !== all;
  return {
    ...{ all, arrangement, wanted, failure, shown },
    rows: isAsStored(arrangement) ? all : made?.rows,
    isWorking: working !== undefined || isBehind,
    arrange: (change) => make({ ...wanted, ...change }),
    cancel: () => {
      running.current?.abort();
      setFailure(null);
      giveUp();
    },
    show: (columns) => columns.length > 0 && setShown(columns.toSorted((a, b) => a - b)),
  };
}
