// Names and constructors for tables and their versions.
import type { TableId, Version } from "./model";

export const MAIN = "main";

export function headOf(branch: string): Version {
  return { kind: "branch", branch };
}

export function tableName({ database, table }: TableId): string {
  return `${database}.${table}`;
}

export function sameTable(a: TableId, b: TableId): boolean {
  return a.catalog === b.catalog && a.database === b.database && a.table === b.table;
}

export function versionName(version: Version): string {
  switch (version.kind) {
    case "branch":
      return version.branch;
    case "tag":
      return version.branch === MAIN ? version.tag : `${version.tag} on ${version.branch}`;
    case "snapshot":
      return `#${version.id} on ${version.branch}`;
  }
}

/** For sentences: "tag april", "snapshot #3 on main". */
export function describeVersion(version: Version): string {
  return `${version.kind} ${versionName(version)}`;
}

export function versionKey(version: Version): string {
  return JSON.stringify([version.kind, version.branch, versionName(version)]);
}
