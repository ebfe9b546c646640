// The edits that are not committed yet, for each branch of each table. They are kept on disk as they are made.
import { create } from "zustand";
import { useShallow } from "zustand/react/shallow";
import { keep } from "../../backend/kept";
import type { BranchId, RowEdit, TableId } from "../../backend/model";
import { sameTable } from "../../backend/versions";
import { newEdit, type Edit } from "./edits";

export interface Draft {
  of: BranchId;
  /** The names of the cells in each edit. */
  columns: string[];
  edits: Edit[];
  /** Earlier and later lists of edits, the nearest last. They do not outlive the window. */
  past: Edit[][];
  future: Edit[][];
  /** `interrupted`: the app ended during the review, so the commit may have gone through. */
  phase: "editing" | "staging" | "review" | "interrupted";
}

interface SavedDraft extends Pick<Draft, "of" | "columns"> {
  edits: RowEdit[];
  isInReview: boolean;
}

const MOST_UNDO_STEPS = 200;
const NO_EDITS: Omit<Draft, "of"> = { columns: [], edits: [], past: [], future: [], phase: "editing" };

const useDrafts = create<{ drafts: Draft[] }>(() => ({ drafts: [] }));

export const keptDrafts = keep(useDrafts, {
  name: "edits",
  title: "unsaved edits",
  format: 1,
  save: ({ drafts }): SavedDraft[] =>
    drafts
      .filter(({ edits }) => edits.length > 0)
      .map(({ of, columns, edits, phase }) => ({
        of,
        columns,
        edits: edits.map(({ before, after }) => ({ before, after })),
        isInReview: phase === "review" || phase === "interrupted",
      })),
  restore: (saved) => ({ drafts: saved.map(restored) }),
});

function restored({ of, columns, edits, isInReview }: SavedDraft): Draft {
  const isRow = (cells: RowEdit["before"]): boolean =>
    cells === null ||
    (cells.length === columns.length && cells.every((cell) => cell === null || typeof cell === "string"));
  if (!of.table.table || !edits.every(({ before, after }) => isRow(before) && isRow(after) && (before ?? after))) {
    throw new Error("An edit is not a whole row.");
  }
  const phase = isInReview ? "interrupted" : "editing";
  return { ...NO_EDITS, of, columns, phase, edits: edits.map(({ before, after }) => newEdit(before, after)) };
}

function isOf(draft: Draft, { table, branch }: BranchId): boolean {
  return draft.of.branch === branch && sameTable(draft.of.table, table);
}

export function draftOf(of: BranchId): Draft {
  return useDrafts.getState().drafts.find((draft) => isOf(draft, of)) ?? { ...NO_EDITS, of };
}

/** A version that is not a branch has no edits. */
export function useDraft(of: BranchId | null): Omit<Draft, "of"> {
  return useDrafts(({ drafts }) => drafts.find((draft) => of && isOf(draft, of))) ?? NO_EDITS;
}

export function updateDraft(of: BranchId, change: Partial<Draft>): void {
  const next = { ...draftOf(of), ...change };
  useDrafts.setState(({ drafts }) => ({ drafts: [...drafts.filter((draft) => !isOf(draft, of)), next] }));
}

/** One step that can be undone. Steps made with other columns no longer can. */
export function recordEdits(of: BranchId, columns: string[], edits: Edit[]): void {
  const draft = draftOf(of);
  if (edits === draft.edits) return;
  const past = hasColumns(draft, columns) ? [...draft.past, draft.edits].slice(-MOST_UNDO_STEPS) : [[]];
  const phase = draft.phase === "interrupted" && draft.edits.length === 0 ? "editing" : draft.phase;
  updateDraft(of, { columns, edits, past, future: [], phase });
}

export function hasColumns(draft: Pick<Draft, "columns">, names: string[]): boolean {
  return draft.columns.length === names.length && names.every((name, place) => name === draft.columns[place]);
}

export function undoEdits(of: BranchId): void {
  const { edits, past, future } = draftOf(of);
  if (past.length > 0) updateDraft(of, { edits: past.at(-1), past: past.slice(0, -1), future: [...future, edits] });
}

export function redoEdits(of: BranchId): void {
  const { edits, past, future } = draftOf(of);
  if (future.length > 0) updateDraft(of, { edits: future.at(-1), past: [...past, edits], future: future.slice(0, -1) });
}

export function useUnsavedBranches(table: TableId | null): string[] {
  const isUnsaved = ({ of, edits }: Draft): boolean => !!table && sameTable(of.table, table) && edits.length > 0;
  return useDrafts(useShallow(({ drafts }) => drafts.filter(isUnsaved).map(({ of }) => of.branch)));
}

export function tablesWithDrafts(): TableId[] {
  return useDrafts.getState().drafts.map(({ of }) => of.table);
}

/** Edited rows, on one branch or on all. */
export function pendingEditCount(table: TableId, branch?: string): number {
  return useDrafts
    .getState()
    .drafts.filter(({ of }) => sameTable(of.table, table) && (branch ?? of.branch) === of.branch)
    .reduce((count, { edits }) => count + edits.length, 0);
}

/** `moved` answers null for a draft to drop, and undefined for one that stays. */
function move(moved: (draft: Draft) => BranchId | null | undefined): void {
  const { drafts } = useDrafts.getState();
  const arrivals = drafts.flatMap((draft) => {
    const of = moved(draft);
    return of ? [{ ...draft, of }] : [];
  });
  const staying = drafts.filter((draft) => moved(draft) === undefined && !arrivals.some(({ of }) => isOf(draft, of)));
  useDrafts.setState({ drafts: [...staying, ...arrivals] });
}

/** Follows a table that was renamed or, with null, dropped. */
export function moveDrafts(from: TableId, to: TableId | null): void {
  move(({ of }) => (sameTable(of.table, from) ? to && { ...of, table: to } : undefined));
}

/** Follows a branch that was renamed or, with null, dropped or committed. */
export function moveBranchDraft(from: BranchId, to: string | null): void {
  move((draft) => (isOf(draft, from) ? (to === null ? null : { ...from, branch: to }) : undefined));
}
