// What every review shows: the rows that would change, and the way to commit them.
import { GitBranchPlus } from "lucide-react";
import type { ReactNode } from "react";
import { Input } from "react-aria-components";
import type { Review } from "../../backend/model";
import { headOf } from "../../backend/versions";
import { Button } from "../../kit/Button";
import { FailureNote, JobProgress, Note, Notes } from "../../kit/states";
import { DiffView } from "./DiffView";
import type { Reviewing } from "./useReview";

interface Props {
  review: Review;
  reviewing: Reviewing;
}

export function ReviewBody({ review, reviewing, retry }: Props & { retry?: ReactNode }): ReactNode {
  const { table, branch, diff, notes } = review;
  return (
    <>
      <div className="inset stack review-notes">
        {reviewing.isSecondLook && (
          <Note tone="warning">
            Someone else wrote to {branch} while you were looking, so this write now changes different rows. Nothing is
            committed yet: look again, then commit.
          </Note>
        )}
        <FailureNote failure={reviewing.task.failure} action={retry} />
        <Notes notes={notes} />
      </div>
      <DiffView key={diff.rows.id} diff={diff} table={table} version={headOf(branch)} />
    </>
  );
}

interface FooterProps extends Props {
  takesFocus: boolean;
  onDiscard: () => void;
}

export function ReviewFooter({ review, reviewing, takesFocus, onDiscard }: FooterProps): ReactNode {
  const { task, isSpent } = reviewing;
  return (
    <>
      {review.message === null ? (
        <span className="muted fill">The branch’s commits keep their own messages.</span>
      ) : (
        <Input
          className="input fill"
          aria-label="Commit message"
          placeholder="Say why, for whoever reads the history"
          value={reviewing.message}
          onChange={(event) => reviewing.setMessage(event.target.value)}
          onFocus={(event) => event.target.select()}
          // The Enter that ran the statement may still be held down.
          onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
          autoFocus={takesFocus}
        />
      )}
      {task.job && <JobProgress job={task.job} />}
      <Button onPress={onDiscard}>{task.job ? "Cancel" : isSpent ? "Back" : "Discard"}</Button>
      {review.canBranch && (
        <Button
          icon={GitBranchPlus}
          isDisabled={isSpent || task.job !== undefined}
          onPress={reviewing.commitToNewBranch}
        >
          Commit to a new branch…
        </Button>
      )}
      <Button type="submit" look="primary" isDisabled={isSpent} isPending={task.job !== undefined}>
        Commit to {review.branch}
      </Button>
    </>
  );
}
