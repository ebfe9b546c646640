// Takes tabs, saved queries and unsaved edits along when a catalog, database or table is renamed or dropped.
import { moveDrafts, tablesWithDrafts } from "../edit/drafts";
import { moveSavedQueries } from "../sql/savedQueries";
import { isWithin, leavePlace, movePlace, type Place } from "./tabs";

export function followRename(from: Place, to: Place): void {
  for (const table of tablesWithDrafts()) if (isWithin(table, from)) moveDrafts(table, { ...table, ...to });
  movePlace(from, to);
  moveSavedQueries(from, to);
}

/** Edits left behind would turn up in the next table to get the name. */
export function followDrop(dropped: Place): void {
  for (const table of tablesWithDrafts()) if (isWithin(table, dropped)) moveDrafts(table, null);
  leavePlace(dropped);
}
