// Editing's buttons in the grid's toolbar, or the reason why there are none.
import { Lock, Plus, Redo2, Trash2, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import type { EditRules } from "../../backend/model";
import { Button, IconButton } from "../../kit/Button";
import { describeKeys } from "../../kit/keys";
import type { Draft } from "./drafts";
import { whyReadOnly } from "./EditedTable";
import type { EditCommands } from "./useEditCommands";

interface Props {
  rules: EditRules;
  draft: Pick<Draft, "past" | "future">;
  commands: EditCommands;
  hasSelection: boolean;
  explain: (reason: string) => void;
}

export function EditTools({ rules, draft, commands, hasSelection, explain }: Props): ReactNode {
  const limit = rules.update ?? rules.delete ?? rules.insert;
  const lock = limit && (
    <Button look="quiet" icon={Lock} onPress={() => explain(limit)}>
      {whyReadOnly(rules) ? "Why read-only?" : "Limited editing"}
    </Button>
  );
  return (
    <div className="edit-tools">
      {lock}
      {!whyReadOnly(rules) && (
        <>
          <Button look="quiet" icon={Plus} onPress={commands.addRow}>
            Add row
          </Button>
          <IconButton
            icon={Trash2}
            label="Delete rows"
            keys={describeKeys("Mod+Delete")}
            isDisabled={!hasSelection}
            onPress={commands.deleteRows}
          />
          <IconButton
            icon={Undo2}
            label="Undo edit"
            keys={describeKeys("Mod+Z")}
            isDisabled={draft.past.length === 0}
            onPress={commands.undo}
          />
          <IconButton
            icon={Redo2}
            label="Redo edit"
            keys={describeKeys("Mod+Shift+Z")}
            isDisabled={draft.future.length === 0}
            onPress={commands.redo}
          />
        </>
      )}
    </div>
  );
}
