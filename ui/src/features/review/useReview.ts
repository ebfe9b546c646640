// A staged write on its way to being committed or discarded.
import { useState } from "react";
import { call, releaseRows } from "../../backend/call";
import type { CommitReview, Outcome, Review } from "../../backend/model";
import { useTask, type Task } from "../../backend/tasks";
import { headOf, tableName } from "../../backend/versions";
import { ask } from "../../kit/ask";
import { moveView } from "../refs/moveView";
import type { Settled } from "./outcomes";

export interface Reviewing {
  review: Review | null;
  /** Whether the review came back from a commit, because the branch had moved. */
  isSecondLook: boolean;
  /** A commit failed, which closes the review in the backend. */
  isSpent: boolean;
  message: string;
  setMessage: (message: string) => void;
  task: Task;
  commit: () => void;
  commitToNewBranch: () => void;
  discard: () => void;
  /** For a review that is staged later, or after a discard. */
  show: (review: Review) => void;
}

export function discardReview({ id, diff }: Review): void {
  releaseRows(diff.rows);
  // Staged files that cannot be deleted are in no version, so the table is unchanged either way.
  call("discard_review", { id }).catch(() => undefined);
}

export function useReview(first: Review | null, onSettled: (settled: Settled) => void): Reviewing {
  const [review, setReview] = useState(first);
  const [isSecondLook, setSecondLook] = useState(false);
  const [typed, setMessage] = useState<string>();
  const task = useTask();
  const message = typed ?? review?.message ?? "";
  const isSpent = task.failure !== null;
  // The suggested message may be only the summary, which the history shows anyway.
  const request = (id: number): CommitReview => ({ id, message: typed?.trim() || null });

  function take(committed: Review, outcome: Outcome): void {
    releaseRows(committed.diff.rows);
    setSecondLook(outcome.kind === "staged");
    setReview(outcome.kind === "staged" ? outcome.review : null);
    if (outcome.kind !== "staged") onSettled(outcome);
  }

  async function commit(): Promise<void> {
    if (!review || task.job || isSpent) return;
    const outcome = await task.run(`Committing to ${review.branch}`, (options) =>
      call("commit_review", request(review.id), options),
    );
    if (outcome) take(review, outcome);
  }

  function commitToNewBranch(): void {
    if (!review) return;
    void ask({
      title: "Commit to a new branch",
      explanation: `The new branch of ${tableName(review.table)} gets these changes, and ${review.branch} stays as it is until you promote it.`,
      input: { label: "Branch name", placeholder: "fix-prices" },
      verb: "Create branch and commit",
      act: async (newBranch, options) => {
        const outcome = await call("commit_review", { ...request(review.id), newBranch }, options);
        take(review, outcome);
        if (outcome.kind === "written") moveView(review.table, () => headOf(outcome.write.branch));
      },
    });
  }

  function discard(): void {
    if (review) discardReview(review);
    task.clearFailure();
    setSecondLook(false);
    setReview(null);
  }

  return {
    review,
    isSecondLook,
    isSpent,
    message,
    setMessage,
    task,
    commit: () => void commit(),
    commitToNewBranch,
    discard,
    show: setReview,
  };
}
