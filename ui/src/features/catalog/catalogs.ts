// Opens and closes catalogs, and remembers which parts of the tree are unfolded.
import { useQuery } from "@tanstack/react-query";
import { create } from "zustand";
import { call, Failure } from "../../backend/call";
import { pickFolder } from "../../backend/desktop";
import { read, refresh } from "../../backend/queries";
import { closeTabs, goTo, placeOf, useWorkspace, type Place } from "../workspace/tabs";

interface Sidebar {
  /** By `placeKey`; only what differs from how the tree starts. */
  expanded: Record<string, boolean>;
  /** Why the last folder did not open, or catalog did not close. */
  failure: Failure | null;
}

export const useSidebar = create<Sidebar>(() => ({ expanded: {}, failure: null }));

export function placeKey({ catalog, database, table }: Place): string {
  return JSON.stringify([catalog, database, table]);
}

export function setExpanded(place: Place, isExpanded: boolean): void {
  useSidebar.setState(({ expanded }) => ({ expanded: { ...expanded, [placeKey(place)]: isExpanded } }));
}

/** Unfolds the tree down to a table. */
export function reveal({ catalog, database }: Place): void {
  setExpanded({ catalog }, true);
  setExpanded({ catalog, database }, true);
}

/** Where the user is working: the first catalog until they pick something. Null if none is open. */
export function useCurrentPlace(): Place | null {
  const first = useQuery(read("list_catalogs", null)).data?.[0];
  return useWorkspace(({ place }) => place) ?? (first ? { catalog: first.name } : null);
}

function reportingFailure(work: () => Promise<void>): void {
  useSidebar.setState({ failure: null });
  work().catch((thrown) => useSidebar.setState({ failure: Failure.from(thrown) }));
}

export function openFolder(): void {
  reportingFailure(async () => {
    const location = await pickFolder();
    if (location === null) return;
    const { name: catalog } = await call("open_warehouse", { location });
    setExpanded({ catalog }, true);
    goTo({ catalog });
    await refresh();
  });
}

export function closeCatalog(catalog: string): void {
  reportingFailure(async () => {
    await call("close_catalog", { catalog });
    // Queries stay open: they hold text that the user wrote.
    closeTabs((tab) => tab.kind === "table" && placeOf(tab).catalog === catalog);
    if (useWorkspace.getState().place?.catalog === catalog) useWorkspace.setState({ place: null });
    await refresh();
  });
}
