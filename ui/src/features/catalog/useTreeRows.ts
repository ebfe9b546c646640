// Flattens the catalog tree into rows, listing only what is unfolded or being searched.
import type { UseQueryResult } from "@tanstack/react-query";
import { useState } from "react";
import { Failure } from "../../backend/call";
import type { CatalogInfo } from "../../backend/model";
import { matcher } from "../../kit/matching";
import type { Place } from "../workspace/tabs";
import { placeKey, useSidebar } from "./catalogs";
import { useListings } from "./useListings";

export interface TreeRow {
  key: string;
  /** A `foreign` table is not Paimon's. */
  kind: "catalog" | "database" | "table" | "foreign" | "loading" | "empty" | "locked" | "failure";
  label: string;
  level: number;
  /** For a row that cannot be opened, the place that holds it. */
  place: Place;
  catalog: CatalogInfo;
  isExpanded?: boolean;
  /** Of the rows under it. */
  count?: number;
  failure?: Failure;
}

/** With no more databases than this, a catalog shows its tables at once. */
const FEW_DATABASES = 3;

export function useTreeRows(catalogs: CatalogInfo[], search: string): TreeRow[] {
  const expanded = useSidebar((sidebar) => sidebar.expanded);
  const [startingCatalog] = useState(catalogs[0]?.name);
  const matches = matcher(search);
  const listings = useListings(
    catalogs.map(({ name }) => name),
    search.trim() !== "",
    (place, databaseCount) =>
      expanded[placeKey(place)] ??
      (place.database === undefined ? place.catalog === startingCatalog : databaseCount <= FEW_DATABASES),
  );

  function rowsUnder<T>(
    parent: TreeRow,
    list: UseQueryResult<T[]> | undefined,
    whenEmpty: string,
    child: (item: T) => TreeRow[],
  ): TreeRow[] {
    const head = { ...parent, isExpanded: list !== undefined };
    const saying = (kind: TreeRow["kind"], label: string, failure?: Failure): TreeRow[] => [
      head,
      { ...parent, key: `${parent.key}:${kind}`, kind, label, level: parent.level + 1, failure },
    ];
    if (!list) return [head];
    if (list.isError) {
      const failure = Failure.from(list.error);
      if (failure.kind === "needsSecret") return saying("locked", "Unlock…", failure);
      return list.isFetching ? saying("loading", "Trying again…") : saying("failure", failure.message, failure);
    }
    if (list.isPending) return saying("loading", "Loading…");
    const children = list.data.flatMap(child);
    if (children.length > 0) return [{ ...head, count: children.length }, ...children];
    return matches(parent.label) && list.data.length === 0 ? saying("empty", whenEmpty) : [];
  }

  return catalogs.flatMap((info) => {
    const catalog = info.name;
    const row = (kind: TreeRow["kind"], level: number, label: string, place: Place): TreeRow => ({
      key: placeKey(place),
      catalog: info,
      ...{ kind, level, label, place },
    });
    const databases = listings.databases(catalog);
    return rowsUnder(row("catalog", 1, catalog, { catalog }), databases, "No databases yet", (database) => {
      const place = { catalog, database };
      return rowsUnder(row("database", 2, database, place), listings.tables(place), "No tables yet", (table) => {
        if (!matches(`${database}.${table.name}`)) return [];
        const tableRow = row("table", 3, table.name, { ...place, table: table.name });
        return [table.isPaimon ? tableRow : { ...tableRow, kind: "foreign", place }];
      });
    });
  });
}
