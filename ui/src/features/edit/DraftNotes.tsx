// What can befall edits while they wait: the table's columns change, or the app ends in the middle of their commit.
import type { ReactNode } from "react";
import { ask } from "../../kit/ask";
import { Button } from "../../kit/Button";
import { Note } from "../../kit/states";
import { hasColumns, moveBranchDraft, recordEdits, updateDraft, type Draft } from "./drafts";
import type { EditedTable } from "./EditedTable";
import { carriedOver, describeEdits, typedValues } from "./edits";

export function DraftNotes({ table, draft }: { table: EditedTable; draft: Omit<Draft, "of"> }): ReactNode {
  const { of, names } = table;
  const { edits, columns } = draft;
  if (edits.length === 0) return null;

  if (!hasColumns(draft, names)) {
    const edited = new Set(typedValues(edits).map(({ column }) => columns[column]!));
    const lost = [...edited].filter((name) => !names.includes(name));
    const discard = (): void =>
      void ask({
        title: "Discard these edits",
        explanation: `${describeEdits(edits)}. This cannot be undone.`,
        verb: "Discard",
        isDangerous: true,
        act: () => moveBranchDraft(of, null),
      });
    const actions = (
      <>
        <Button onPress={discard}>Discard…</Button>
        <Button onPress={() => recordEdits(of, names, carriedOver(edits, columns, names))}>Carry them over</Button>
      </>
    );
    return (
      <Note tone="warning" action={actions}>
        The table’s columns have changed since you made your edits ({describeEdits(edits)}).{" "}
        {lost.length > 0
          ? `It no longer has ${lost.join(", ")}, so what you typed there cannot be carried over.`
          : "All of them can be carried over."}
      </Note>
    );
  }

  return (
    draft.phase === "interrupted" && (
      <Note tone="warning" action={<Button onPress={() => updateDraft(of, { phase: "editing" })}>Dismiss</Button>}>
        Anabranch ended while these edits were in review. If History shows their commit, discard them.
      </Note>
    )
  );
}
