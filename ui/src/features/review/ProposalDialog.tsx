// Stages a restore, revert or undo, and shows a refusal or conflicts if it does not get as far as its review.
import { useEffect, useState, type ReactNode } from "react";
import { releaseRows, type CallOptions } from "../../backend/call";
import type { Outcome, RowSet, TableId, WriteOptions } from "../../backend/model";
import { useTask } from "../../backend/tasks";
import { tableName } from "../../backend/versions";
import { Button } from "../../kit/Button";
import { Dialog } from "../../kit/Dialog";
import { FailureNote, JobProgress } from "../../kit/states";
import { useStart } from "../../kit/useStart";
import { Conflicts } from "./Conflicts";
import { settle } from "./ReviewPanel";
import { stage } from "./stage";

export interface Proposal {
  table: TableId;
  title: string;
  send: (write: WriteOptions, options: CallOptions) => Promise<Outcome>;
}

const SIDES = { source: "It would go back to", target: "It is now" };

export function ProposalDialog({ proposal, close }: { proposal: Proposal; close: () => void }): ReactNode {
  const { table, title, send } = proposal;
  const task = useTask();
  const [conflicts, setConflicts] = useState<RowSet | null>(null);
  const [isInReview, setInReview] = useState(false);
  useEffect(() => () => void (conflicts && releaseRows(conflicts)), [conflicts]);

  useStart(async () => {
    const outcome = await task.run("Working out the changes", (options) => stage((write) => send(write, options)));
    if (!outcome) return;
    setInReview(outcome.kind === "staged");
    const settled = await settle(outcome, title);
    if (settled.kind !== "conflicts") return close();
    setInReview(false);
    setConflicts(settled.rows);
  });

  return (
    <Dialog
      title={title}
      subtitle={tableName(table)}
      size={conflicts ? "large" : "medium"}
      isHidden={isInReview}
      onDismiss={close}
      footer={<Button onPress={() => close()}>{task.job ? "Cancel" : "Back"}</Button>}
    >
      {task.job && <JobProgress job={task.job} />}
      <FailureNote failure={task.failure} />
      {conflicts && <Conflicts rows={conflicts} sides={SIDES} />}
    </Dialog>
  );
}
