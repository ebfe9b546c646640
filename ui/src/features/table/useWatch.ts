// Notices commits, branches, tags and schemas that other programs make, while a table is on screen.
import { useQuery } from "@tanstack/react-query";
import { useContext } from "react";
import { call } from "../../backend/call";
import type { TableId } from "../../backend/model";
import { refresh } from "../../backend/queries";
import { IsInFront } from "../../kit/commands";

const POLL_MILLIS = 2000;

export function useWatch(table: TableId): void {
  const isInFront = useContext(IsInFront);
  // A table that cannot be read has changed too. The refresh then shows why.
  const fingerprint = (): Promise<string> => call("fingerprint_table", table).catch(() => "unreadable");
  // Every refresh reads this again, so the app's own writes do not cause a second one.
  const shown = useQuery({
    queryKey: ["read", { table }, "fingerprint_table"],
    queryFn: fingerprint,
    staleTime: Infinity,
    gcTime: 0,
  });
  useQuery({
    queryKey: ["watch", table, shown.data],
    queryFn: async () => {
      const now = await fingerprint();
      if (now !== shown.data) await refresh(table);
      return now;
    },
    enabled: isInFront && shown.isSuccess && !shown.isFetching,
    initialData: shown.data,
    refetchInterval: POLL_MILLIS,
    gcTime: 0,
  });
}
