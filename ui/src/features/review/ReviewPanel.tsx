// The one panel in which every staged write is looked at, then committed or discarded.
import { useState, type ReactNode } from "react";
import { Input } from "react-aria-components";
import { call, releaseRows } from "../../backend/call";
import type { Outcome, Review, Written } from "../../backend/model";
import { refresh } from "../../backend/queries";
import { useTask } from "../../backend/tasks";
import { headOf, tableName } from "../../backend/versions";
import { Button } from "../../kit/Button";
import { Dialog, showDialog } from "../../kit/Dialog";
import { FailureNote, JobProgress, Note, Notes } from "../../kit/states";
import { BranchBadge } from "../../kit/VersionBadge";
import { announce } from "../workspace/announcements";
import { DiffView } from "./DiffView";

export type Settled = Exclude<Outcome, { kind: "staged" }> | { kind: "discarded" };

/** Takes an outcome to its end: has it reviewed if it is staged, then refreshes and announces what changed. */
export async function settle(outcome: Outcome, title = "Review changes"): Promise<Settled> {
  const settled =
    outcome.kind === "staged"
      ? await showDialog<Settled>((close) => <ReviewPanel title={title} staged={outcome.review} close={close} />)
      : outcome;
  if (settled.kind === "written") announce(describeWrite(settled.write));
  if (settled.kind === "done") announce(settled.message);
  if (settled.kind === "discarded") announce("Discarded. Nothing was changed.");
  if (settled.kind === "written" || settled.kind === "done") void refresh();
  return settled;
}

export function describeWrite({ table, branch, snapshotId, summary }: Written): string {
  const target = `${tableName(table)} on ${branch}`;
  return snapshotId === null ? `No rows to change in ${target}` : `Committed #${snapshotId} to ${target}: ${summary}`;
}

interface Props {
  title: string;
  staged: Review;
  close: (settled: Settled) => void;
}

function ReviewPanel({ title, staged, close }: Props): ReactNode {
  const [review, setReview] = useState(staged);
  const [message, setMessage] = useState(staged.message ?? "");
  const task = useTask();
  const { id, table, branch, diff } = review;
  const takesMessage = review.message !== null;

  async function commit(): Promise<void> {
    if (task.job) return;
    const request = { id, message: message.trim() || null };
    const outcome = await task.run(`Committing to ${branch}`, (options) => call("commit_review", request, options));
    if (!outcome) return;
    releaseRows(diff.rows);
    if (outcome.kind === "staged") setReview(outcome.review);
    else close(outcome);
  }

  function discard(): void {
    // A commit under way may already be published, so the panel stays to tell how it ended.
    if (task.job) return task.job.cancel();
    releaseRows(diff.rows);
    // Staged files that cannot be deleted are in no version, so the table is unchanged either way.
    call("discard_review", { id }).catch(() => undefined);
    close({ kind: "discarded" });
  }

  return (
    <Dialog
      title={title}
      size="large"
      subtitle={
        <>
          {tableName(table)} on <BranchBadge branch={branch} />
        </>
      }
      onDismiss={discard}
      onSubmit={() => void commit()}
      footer={
        <>
          {takesMessage ? (
            <Input
              className="input fill"
              aria-label="Commit message"
              placeholder="Say why, for whoever reads the history"
              value={message}
              onChange={(event) => setMessage(event.target.value)}
              onFocus={(event) => event.target.select()}
              // The Enter that ran the statement may still be held down.
              onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
              autoFocus
            />
          ) : (
            <span className="muted fill">The branch’s commits keep their own messages.</span>
          )}
          {task.job && <JobProgress job={task.job} />}
          <Button onPress={discard}>{task.job ? "Cancel" : "Discard"}</Button>
          <Button type="submit" look="primary" isPending={task.job !== undefined}>
            Commit to {branch}
          </Button>
        </>
      }
    >
      <div className="inset stack review-notes">
        {review !== staged && (
          <Note tone="warning">
            Someone else wrote to {branch} while you were looking, so this write now changes different rows. Nothing is
            committed yet: look again, then commit.
          </Note>
        )}
        <FailureNote failure={task.failure} />
        <Notes notes={review.notes} />
      </div>
      <DiffView key={diff.rows.id} diff={diff} table={table} version={headOf(branch)} />
    </Dialog>
  );
}
