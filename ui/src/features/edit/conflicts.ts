// Edits whose rows someone else has changed, and what keeping each would mean.
import type { StaleEdit } from "../../backend/model";
import type { Value } from "../../kit/grid/source";
import { identityOf, newEdit, typedColumns, withChanged, type Edit } from "./edits";

export interface Conflict {
  edit: Edit;
  reason: string;
  stored: Value[] | null;
  /** The edit made anew on the table as it is now. Null where that would destroy another row, or do nothing. */
  kept: { edit: Edit; label: string } | null;
}

export type Choice = "mine" | "theirs";

export function conflictOf({ edit: place, reason, stored }: StaleEdit, edits: Edit[], key: number[]): Conflict {
  const edit = edits[place]!;
  return { edit, reason, stored, kept: kept(edit, stored, key) };
}

function kept(edit: Edit, stored: Value[] | null, key: number[]): Conflict["kept"] {
  const { before, after } = edit;
  if (!stored) return before && after && { edit: newEdit(null, after), label: "Add mine as a new row" };
  if (!before) return { edit: newEdit(stored, after), label: "Replace their row with mine" };
  if (identityOf(before, key) !== identityOf(stored, key)) return null;
  if (!after) return { edit: newEdit(stored, null), label: "Delete it anyway" };
  // Their changes to cells that I left alone stay.
  const mine = typedColumns(edit);
  const merged = stored.map((value, column) => (mine.includes(column) ? (after[column] ?? null) : value));
  return { edit: newEdit(stored, merged), label: "Keep my cells" };
}

/** `choices` go by the id of the edit. A conflict with none stays as it is. */
export function settled(edits: Edit[], conflicts: Conflict[], choices: Map<number, Choice>): Edit[] {
  const mine = conflicts.flatMap(({ edit, kept }) => (kept && choices.get(edit.id) === "mine" ? [kept.edit] : []));
  return withChanged(
    edits.filter(({ id }) => !choices.has(id)),
    mine,
  );
}
