// Flattens the catalog tree into rows, listing only what is unfolded or being searched.
import { useQueries, type UseQueryResult } from "@tanstack/react-query";
import { useState } from "react";
import type { CatalogInfo } from "../../backend/model";
import { read } from "../../backend/queries";
import type { Place } from "../workspace/tabs";
import { placeKey, useSidebar } from "./catalogs";

export interface TreeRow {
  key: string;
  kind: "catalog" | "database" | "table" | "loading" | "empty" | "failure";
  label: string;
  level: number;
  /** For a row that only says something, the place that it speaks of. */
  place: Place;
  isExpanded?: boolean;
  catalog?: CatalogInfo;
}

/** With no more databases than this, a catalog shows its tables at once. */
const FEW_DATABASES = 3;

export function useTreeRows(catalogs: CatalogInfo[], search: string): TreeRow[] {
  const expanded = useSidebar((sidebar) => sidebar.expanded);
  const [startingCatalog] = useState(catalogs[0]?.name);
  const needle = search.trim().toLowerCase();
  const isOpen = (place: Place, atFirst: boolean): boolean => needle !== "" || (expanded[placeKey(place)] ?? atFirst);
  const matches = (name: string): boolean => name.toLowerCase().includes(needle);

  const openCatalogs = catalogs
    .map(({ name }) => name)
    .filter((name) => isOpen({ catalog: name }, name === startingCatalog));
  const databaseLists = useQueries({ queries: openCatalogs.map((catalog) => read("list_databases", { catalog })) });
  const openDatabases = openCatalogs.flatMap((catalog, index) => {
    const names = databaseLists[index]?.data ?? [];
    return names
      .map((database) => ({ catalog, database }))
      .filter((place) => isOpen(place, names.length <= FEW_DATABASES));
  });
  const tableLists = useQueries({ queries: openDatabases.map((place) => read("list_tables", place)) });
  const tablesByDatabase = new Map(openDatabases.map((place, index) => [placeKey(place), tableLists[index]]));

  function rowsUnder(
    parent: TreeRow,
    list: UseQueryResult<string[]> | undefined,
    whenEmpty: string,
    child: (name: string) => TreeRow[],
  ): TreeRow[] {
    const head = { ...parent, isExpanded: list !== undefined };
    const saying = (kind: TreeRow["kind"], label: string): TreeRow[] => [
      head,
      { key: `${parent.key}:${kind}`, kind, label, level: parent.level + 1, place: parent.place },
    ];
    if (!list) return [head];
    if (list.isError) return saying("failure", list.error.message);
    if (list.isPending) return saying("loading", "Loading…");
    const children = list.data.flatMap(child);
    if (children.length > 0) return [head, ...children];
    return matches(parent.label) && list.data.length === 0 ? saying("empty", whenEmpty) : [];
  }

  return catalogs.flatMap((info) => {
    const catalog = info.name;
    const databases = databaseLists[openCatalogs.indexOf(catalog)];
    return rowsUnder(
      { ...node("catalog", 1, catalog, { catalog }), catalog: info },
      databases,
      "No databases yet",
      (database) => {
        const row = node("database", 2, database, { catalog, database });
        return rowsUnder(row, tablesByDatabase.get(row.key), "No tables yet", (table) =>
          matches(`${database}.${table}`) ? [node("table", 3, table, { catalog, database, table })] : [],
        );
      },
    );
  });
}

function node(kind: TreeRow["kind"], level: number, label: string, place: Place): TreeRow {
  return { key: placeKey(place), kind, label, level, place };
}
