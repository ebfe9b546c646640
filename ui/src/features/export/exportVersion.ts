// Exports a whole version of a table that no grid is showing.
import { call, releaseRows } from "../../backend/call";
import type { TableId, Version } from "../../backend/model";
import { reportingFailure } from "../workspace/announcements";
import { showExport } from "./ExportDialog";

export function exportVersion(table: TableId, version: Version): void {
  const suffix = version.kind === "tag" ? version.tag : version.kind === "snapshot" ? version.id : version.branch;
  reportingFailure(async () => {
    const rows = await call("open_rows", { table, version });
    await showExport({ rows, name: `${table.table}-${suffix}` });
    releaseRows(rows);
  });
}
