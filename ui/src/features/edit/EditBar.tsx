// Below the grid while there are edits: how many, what is wrong with them, and the way to commit them.
import { CircleAlert, Pencil } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../../kit/Button";
import { Checkbox } from "../../kit/fields";
import { plural } from "../../kit/format";
import { BranchBadge } from "../../kit/VersionBadge";
import type { Problems } from "./Checker";
import { describeEdits, type Edit } from "./edits";

interface Props {
  branch: string;
  edits: Edit[];
  problems: Problems;
  isWorking: boolean;
  showsOnlyEdits: boolean;
  onShowOnlyEdits: (shows: boolean) => void;
  onShowProblems: () => void;
  onDiscard: () => void;
  onReview: () => void;
}

export function EditBar({ branch, edits, problems, isWorking, showsOnlyEdits, ...on }: Props): ReactNode {
  const unfit = [...problems.values()].reduce((count, { size }) => count + size, 0);
  return (
    <section className="edit-bar row" aria-label="Unsaved edits">
      <Pencil />
      <span className="truncate" role="status">
        <strong>Not committed:</strong> {describeEdits(edits)}
      </span>
      <BranchBadge branch={branch} />
      {unfit > 0 && (
        <Button icon={CircleAlert} onPress={on.onShowProblems}>
          {plural(unfit, "value")} to fix
        </Button>
      )}
      <span className="fill" />
      <Checkbox label="Only edited rows" value={showsOnlyEdits} onChange={on.onShowOnlyEdits} />
      <Button isDisabled={isWorking} onPress={on.onDiscard}>
        Discard
      </Button>
      <Button look="primary" isPending={isWorking} onPress={on.onReview}>
        Review and commit…
      </Button>
    </section>
  );
}
