// Keeps a table's tab on the right version when a branch or tag is made, renamed or dropped.
import type { TableId, Version } from "../../backend/model";
import { sameTable } from "../../backend/versions";
import { updateTab, useWorkspace } from "../workspace/tabs";

/** Leaves alone which tab is in front. */
export function moveView(table: TableId, next: (inView: Version) => Version): void {
  for (const tab of useWorkspace.getState().tabs) {
    if (tab.kind === "table" && sameTable(tab.table, table)) updateTab(tab, { version: next(tab.version) });
  }
}
