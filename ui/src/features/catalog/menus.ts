// What can be done to a catalog, a database or a table from the tree.
import { Copy, Database, FileUp, GitBranch, GitGraph, KeyRound, Pencil, RefreshCw } from "lucide-react";
import { Settings2, SquareTerminal, Table2, TableProperties, Trash2, Unplug } from "lucide-react";
import type { CatalogInfo } from "../../backend/model";
import { refresh } from "../../backend/queries";
import type { Action } from "../../kit/Menu";
import { editConnection, removeConnection } from "../connections/actions";
import { askForSecrets } from "../connections/unlock";
import { pickAndImport } from "../import/startImport";
import { quoteName } from "../sql/names";
import { startQuery } from "../sql/startQuery";
import { announce, reportingFailure } from "../workspace/announcements";
import { openTable, tableAt, type Place } from "../workspace/tabs";
import { createDatabase, drop, renameTable } from "./manage";
import { createTable } from "./NewTableDialog";

export function actionsAt(place: Place, connection: CatalogInfo): Action[] {
  const { catalog, database } = place;
  const table = tableAt(place);
  const writing = (action: Action): Action => ({ ...action, isDisabled: connection.readOnly });
  const dropping = (label: string, run: () => void): Action =>
    writing({ label, icon: Trash2, keys: "Delete", isDangerous: true, run });
  const query = { label: "New query", icon: SquareTerminal, run: () => startQuery(place) };
  const importing = writing({ label: "Import files…", icon: FileUp, run: () => pickAndImport(place) });
  const copy = { label: "Copy name", icon: Copy, run: () => copyName(place) };

  if (table) {
    return [
      { label: "Open data", icon: Table2, run: () => openTable(table, { page: "data" }) },
      { label: "Open history", icon: GitGraph, run: () => openTable(table, { page: "history" }) },
      { label: "Open branches and tags", icon: GitBranch, run: () => openTable(table, { page: "refs" }) },
      { label: "Open schema", icon: TableProperties, run: () => openTable(table, { page: "schema" }) },
      { ...query, startsGroup: true },
      importing,
      copy,
      writing({ label: "Rename…", icon: Pencil, keys: "F2", startsGroup: true, run: () => renameTable(table) }),
      dropping("Drop table…", () => drop(table)),
    ];
  }
  if (database !== undefined) {
    return [
      query,
      writing({ label: "New table…", icon: Table2, run: () => createTable(place) }),
      importing,
      copy,
      { ...dropping("Drop database…", () => drop({ catalog, database })), startsGroup: true },
    ];
  }
  const unlock = { label: "Enter secrets…", icon: KeyRound, run: () => void askForSecrets(connection) };
  return [
    query,
    writing({ label: "New database…", icon: Database, run: () => createDatabase(catalog) }),
    importing,
    { label: "Refresh", icon: RefreshCw, run: () => void refresh() },
    {
      label: "Edit connection…",
      icon: Settings2,
      keys: "F2",
      startsGroup: true,
      run: () => editConnection(connection),
    },
    ...(connection.secrets.length > 0 ? [unlock] : []),
    { label: "Remove connection…", icon: Unplug, keys: "Delete", run: () => removeConnection(connection) },
  ];
}

function copyName({ database, table }: Place): void {
  const name = [database, table].flatMap((part) => (part === undefined ? [] : quoteName(part))).join(".");
  reportingFailure(async () => {
    await navigator.clipboard.writeText(name);
    announce(`Copied ${name}`);
  });
}
