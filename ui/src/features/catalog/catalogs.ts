// Opens folders as catalogs, and remembers which parts of the tree are unfolded.
import { useQuery } from "@tanstack/react-query";
import { create } from "zustand";
import { call } from "../../backend/call";
import { pickFolder } from "../../backend/desktop";
import { keep } from "../../backend/kept";
import { read, refresh } from "../../backend/queries";
import { reportingFailure } from "../workspace/announcements";
import { goTo, useWorkspace, type Place } from "../workspace/tabs";

interface Sidebar {
  /** By `placeKey`; only what differs from how the tree starts. */
  expanded: Record<string, boolean>;
  areQueriesShown: boolean;
}

export const useSidebar = create<Sidebar>(() => ({ expanded: {}, areQueriesShown: true }));
keep<Sidebar, Sidebar>(useSidebar, {
  name: "tree",
  title: "unfolded databases",
  format: 1,
  save: (sidebar) => sidebar,
  restore: ({ expanded, areQueriesShown }) => ({ expanded: { ...expanded }, areQueriesShown }),
});

export function placeKey({ catalog, database, table }: Place): string {
  return JSON.stringify([catalog, database, table]);
}

export function setExpanded(place: Place, isExpanded: boolean): void {
  useSidebar.setState(({ expanded }) => ({ expanded: { ...expanded, [placeKey(place)]: isExpanded } }));
}

/** Unfolds the tree down to a place. */
export function reveal({ catalog, database }: Place): void {
  setExpanded({ catalog }, true);
  if (database !== undefined) setExpanded({ catalog, database }, true);
}

/** Where the user is working: the first catalog until they pick something. Null if none is open. */
export function useCurrentPlace(): Place | null {
  const catalogs = useQuery(read("list_catalogs", null)).data;
  const place = useWorkspace((workspace) => workspace.place);
  if (place && (!catalogs || catalogs.some(({ name }) => name === place.catalog))) return place;
  return catalogs?.[0] ? { catalog: catalogs[0].name } : null;
}

/** Shows a catalog or database that has just been added. */
export function showNew(place: Place): void {
  reveal(place);
  goTo(place);
  // Not awaited: it also waits for every other catalog, and one may be unreachable.
  void refresh();
}

export function openFolder(): void {
  reportingFailure(async () => {
    const location = await pickFolder();
    if (location !== null) showNew({ catalog: (await call("open_warehouse", { location })).name });
  });
}
