// Creates, renames and drops databases and tables, each after saying what that will do.
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { call, type CallOptions } from "../../backend/call";
import type { DatabaseId, TableId } from "../../backend/model";
import { read, refresh, useHistory, useRows } from "../../backend/queries";
import { headOf, MAIN, tableName } from "../../backend/versions";
import { ask } from "../../kit/ask";
import { plural } from "../../kit/format";
import { pendingEditCount } from "../edit/drafts";
import { announce } from "../workspace/announcements";
import { followDrop, followRename } from "../workspace/following";
import { showNew } from "./catalogs";

export function createDatabase(catalog: string): void {
  void ask({
    title: "New database",
    explanation: `A database groups tables in ${catalog}.`,
    input: { label: "Database name", placeholder: "sales" },
    verb: "Create database",
    act: async (database, options) => {
      await call("manage", { kind: "createDatabase", database: { catalog, database } }, options);
      showNew({ catalog, database });
      announce(`Created database ${database}`);
    },
  });
}

export function renameTable(table: TableId): void {
  void ask({
    title: `Rename ${tableName(table)}`,
    explanation: "Its rows, branches, tags and history stay. Queries and jobs that use the old name will fail.",
    input: { label: "New name", initial: table.table },
    verb: "Rename",
    act: async (to, options) => {
      if (to === table.table) return;
      await call("manage", { kind: "renameTable", table, to }, options);
      followRename(table, { ...table, table: to });
      void refresh();
      announce(`Renamed ${tableName(table)} to ${to}`);
    },
  });
}

type Target = DatabaseId | TableId;

/** Resolves to whether the user typed the name and went ahead. */
export function confirmDrop(target: Target, act?: (options: CallOptions) => Promise<void>): Promise<boolean> {
  const [what, name] = "table" in target ? ["table", target.table] : ["database", target.database];
  return ask({
    title: `Drop ${what} ${"table" in target ? tableName(target) : name}`,
    explanation: (
      <>
        This deletes {"table" in target ? <TableExtent table={target} /> : <DatabaseExtent database={target} />} from{" "}
        {target.catalog}. <strong>It cannot be undone.</strong>
      </>
    ),
    input: { label: `Type ${name} to confirm`, mustBe: name },
    verb: `Drop ${what}`,
    isDangerous: true,
    act: (_, options) => act?.(options),
  });
}

export function drop(target: Target): void {
  void confirmDrop(target, async (options) => {
    const isTable = "table" in target;
    await call(
      "manage",
      isTable ? { kind: "dropTable", table: target } : { kind: "dropDatabase", database: target },
      options,
    );
    followDrop(target);
    void refresh();
    announce(isTable ? `Dropped table ${tableName(target)}` : `Dropped database ${target.database}`);
  });
}

function TableExtent({ table }: { table: TableId }): ReactNode {
  const rows = useRows(table, headOf(MAIN)).data?.rows.rowCount;
  const history = useHistory(table).data;
  if (rows === undefined || !history) return "the table with all of its rows, branches, tags and history";
  const others = history.branches.length - 1;
  const parts = [
    `${plural(rows, "row")} on main`,
    others > 0 && `${others} other ${others === 1 ? "branch" : "branches"}`,
    history.tags.length > 0 && plural(history.tags.length, "tag"),
    pendingEditCount(table) > 0 && plural(pendingEditCount(table), "unsaved edit"),
  ];
  return `${parts.filter(Boolean).join(", ")} and the table’s whole history`;
}

function DatabaseExtent({ database }: { database: DatabaseId }): ReactNode {
  const count = useQuery(read("list_tables", database)).data?.length;
  if (count === 0) return "the empty database";
  return `the database and ${count === undefined ? "all of its tables" : `its ${plural(count, "table")}`}, with their history,`;
}
