// Opens a query tab on a catalog, a database, or the version of a table that is in view.
import type { SqlScope, Version } from "../../backend/model";
import { openQuery, tableAt, versionInView, type Place } from "../workspace/tabs";
import { quoteName, quoteText } from "./names";

function scopeAt(place: Place): SqlScope {
  const table = tableAt(place);
  const checkout = table && { table, branch: versionInView(table).branch };
  return { catalog: place.catalog, database: place.database ?? null, checkout };
}

export function startQuery(place: Place): void {
  const table = tableAt(place);
  openQuery(
    scopeAt(place),
    table ? `SELECT * FROM ${quoteName(table.table)}${asOf(versionInView(table))} LIMIT 100;` : "",
  );
}

function asOf(version: Version): string {
  if (version.kind === "branch") return "";
  return ` FOR VERSION AS OF ${version.kind === "tag" ? quoteText(version.tag) : version.id}`;
}
