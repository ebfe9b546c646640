// The saved connection behind a catalog's name.
import { useQuery } from "@tanstack/react-query";
import type { CatalogInfo } from "../../backend/model";
import { read } from "../../backend/queries";

/** Undefined until the list has loaded, and for a catalog that is no longer open. */
export function useConnection(catalog: string | undefined): CatalogInfo | undefined {
  return useQuery(read("list_catalogs", null)).data?.find(({ name }) => name === catalog);
}
