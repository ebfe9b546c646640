// A small table and its history, for tests.
import type { CatalogInfo, Column, Commit, FileInspection, History, TableEntry, TableId } from "../src/backend/model";
import type { Value } from "../src/kit/grid/source";

export const ORDERS: TableId = { catalog: "sample", database: "sales", table: "orders" };

export function catalog(name: string, more: Partial<CatalogInfo> = {}): CatalogInfo {
  const location = `/data/${name}`;
  return { name, location, options: {}, secrets: [], colour: null, readOnly: false, isSample: false, ...more };
}

export function tablesNamed(...names: string[]): TableEntry[] {
  return names.map((name) => ({ name, isPaimon: true }));
}

export function column(name: string, sqlType = "STRING"): Column {
  return { name, sqlType, isNumeric: sqlType !== "STRING", nullable: true, comment: null, default: null };
}

export const ORDER_COLUMNS = [
  column("order_id", "BIGINT"),
  column("customer"),
  column("amount", "DECIMAL(10, 2)"),
  column("note"),
];

export function orderRow(index: number): Value[] {
  return [
    String(index + 1),
    `Customer ${index % 7}`,
    `${(index * 37) % 500}.50`,
    [null, "", "<b>rush</b>"][index % 3] ?? null,
  ];
}

/** The key is the branch and the snapshot id: "main:3". */
export function commit(key: string, parents: string[], more: Partial<Commit> = {}): Commit {
  const [branch = "", id] = key.split(":");
  const snapshotId = Number(id);
  return {
    key,
    branch,
    snapshotId,
    version: { kind: "snapshot", branch, id: snapshotId },
    parents,
    followsGap: false,
    kind: "append",
    message: null,
    author: "analyst",
    summary: "3 inserted",
    timeMillis: Date.UTC(2026, 4, snapshotId),
    ...more,
  };
}

export const HISTORY: History = {
  commits: [
    commit("fix:4", ["fix:3"], { message: "Fix EU prices" }),
    commit("main:6", ["main:5"], { message: "Nightly load" }),
    commit("fix:3", ["main:2"], { message: "Import may.csv" }),
    commit("main:5", ["main:4"], { kind: "compact" }),
    commit("main:4", ["main:3"], { kind: "compact" }),
    commit("main:3", ["main:2"], { kind: "compact" }),
    commit("main:2", ["main:1"], { message: "Close of April", followsGap: true }),
  ],
  branches: [
    { name: "main", head: "main:6", ahead: 0, behind: 0 },
    { name: "fix", head: "fix:4", ahead: 2, behind: 4 },
  ],
  tags: [{ name: "april", branch: "main", commit: "main:2", snapshotId: 2, expiresMillis: null }],
  hasMore: false,
};

export const INSPECTION: FileInspection = {
  layout: { kind: "csv", encoding: "UTF-8", delimiter: ",", headerLine: 1 },
  columns: ORDER_COLUMNS,
  firstRows: { rows: [0, 1, 2].map(orderRow) },
  rowCount: 1200,
  questions: [],
  notes: [],
  missingColumns: [],
  extraColumns: [],
  suggestedName: "june",
};
