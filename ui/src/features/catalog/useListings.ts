// Lists the databases and tables of the places that are wanted. Each list loads, and fails, by itself.
import { useQueries, type UseQueryResult } from "@tanstack/react-query";
import type { TableEntry } from "../../backend/model";
import { read } from "../../backend/queries";
import type { Place } from "../workspace/tabs";
import { placeKey } from "./catalogs";

const NATURAL = new Intl.Collator("en", { numeric: true });

/** `day_2` before `day_10`. */
function inOrder(tables: TableEntry[]): TableEntry[] {
  return tables.toSorted((a, b) => NATURAL.compare(a.name, b.name));
}

export interface Listings {
  /** Undefined for a place that is not wanted. */
  databases: (catalog: string) => UseQueryResult<string[]> | undefined;
  tables: (database: Place) => UseQueryResult<TableEntry[]> | undefined;
}

/**
 * `isUnfolded` also gets the number of databases beside a database. A search lists every other place too, but
 * does not interrupt the typing to ask for a catalog's secrets.
 */
export function useListings(
  catalogs: string[],
  isSearching: boolean,
  isUnfolded: (place: Place, databaseCount: number) => boolean,
): Listings {
  const wanted = catalogs.filter((catalog) => isSearching || isUnfolded({ catalog }, 0));
  const options = { isQuiet: isSearching };
  const databaseLists = useQueries({ queries: wanted.map((catalog) => read("list_databases", { catalog }, options)) });
  const databases = wanted.flatMap((catalog, index) => {
    const names = databaseLists[index]?.data ?? [];
    return names
      .map((database) => ({ catalog, database }))
      .filter((place) => isSearching || isUnfolded(place, names.length));
  });
  const tableLists = useQueries({
    queries: databases.map((place) => ({ ...read("list_tables", place, options), select: inOrder })),
  });
  const byDatabase = new Map(databases.map((place, index) => [placeKey(place), tableLists[index]]));
  return {
    databases: (catalog) => databaseLists[wanted.indexOf(catalog)],
    tables: (database) => byDatabase.get(placeKey(database)),
  };
}
