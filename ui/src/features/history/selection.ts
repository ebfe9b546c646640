// What is selected in a table's history, and the way for any view to select a commit there.
import type { BranchId, Commit, History } from "../../backend/model";
import { pageState } from "../table/pageState";
import { openTable, useWorkspace } from "../workspace/tabs";
import { lineOf } from "./lines";

export interface Selection {
  /** An entry's key, or a commit as other views know it. Absent until the user picks one. */
  chosen?: string | { branch: string; snapshotId: number };
  /** The key of the commit that the chosen one is compared with. */
  pinned?: string;
  /** Whether the pin stays through a plain click. One that Ctrl or Shift made does not. */
  isPinHeld?: boolean;
}

export const selectionState = pageState<Selection>("history selection", {});

export function showCommit({ table, branch }: BranchId, snapshotId: number): void {
  openTable(table, { page: "history" });
  selectionState.set(useWorkspace.getState().activeId!, { chosen: { branch, snapshotId } });
}

export function chosenCommit(history: History, { chosen }: Selection): Commit | undefined {
  if (typeof chosen !== "object") return history.commits.find(({ key }) => key === chosen);
  return lineOf(history, chosen.branch).find(({ snapshotId }) => snapshotId === chosen.snapshotId);
}
