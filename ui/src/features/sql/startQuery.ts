// Opens a query tab on a catalog, a database, or the version of a table that is in view.
import { StandardSQL } from "@codemirror/lang-sql";
import type { Version } from "../../backend/model";
import { openQuery, tableAt, versionInView, type Place } from "../workspace/tabs";

export function startQuery(place: Place): void {
  const scope = { catalog: place.catalog, database: place.database ?? null };
  const table = tableAt(place);
  if (!table) return openQuery({ ...scope, checkout: null }, "");
  const version = versionInView(table);
  const text = `SELECT * FROM ${quoteName(table.table)}${asOf(version)} LIMIT 100;`;
  openQuery({ ...scope, checkout: { table, branch: version.branch } }, text);
}

function asOf(version: Version): string {
  if (version.kind === "branch") return "";
  return ` FOR VERSION AS OF ${version.kind === "tag" ? `'${version.tag.replaceAll("'", "''")}'` : version.id}`;
}

function quoteName(name: string): string {
  const isPlain =
    /^[a-z_][a-z0-9_]*$/.test(name) && StandardSQL.language.parser.parse(name).resolve(0, 1).name === "Identifier";
  return isPlain ? name : `\`${name.replaceAll("`", "``")}\``;
}
