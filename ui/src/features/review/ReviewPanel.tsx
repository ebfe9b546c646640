// The one panel in which every staged write is looked at, then committed or discarded.
import type { ReactNode } from "react";
import type { Outcome, Review } from "../../backend/model";
import { tableName } from "../../backend/versions";
import { Dialog, showDialog } from "../../kit/Dialog";
import { BranchBadge } from "../../kit/VersionBadge";
import { report, type Settled } from "./outcomes";
import { ReviewBody, ReviewFooter } from "./ReviewParts";
import { hasTypedSinceStaging } from "./stage";
import { useReview } from "./useReview";

/** Takes an outcome to its end: has it reviewed if it is staged, then refreshes and announces what changed. */
export async function settle(outcome: Outcome, title = "Review changes", isBackground = false): Promise<Settled> {
  const interrupts = isBackground || hasTypedSinceStaging();
  const settled =
    outcome.kind === "staged"
      ? await showDialog<Settled>((close) => (
          <ReviewPanel title={title} interrupts={interrupts} staged={outcome.review} close={close} />
        ))
      : outcome;
  report(settled);
  return settled;
}

interface Props {
  title: string;
  /** The user may be typing something else, whose Enter must not commit. */
  interrupts: boolean;
  staged: Review;
  close: (settled: Settled) => void;
}

function ReviewPanel({ title, interrupts, staged, close }: Props): ReactNode {
  const reviewing = useReview(staged, close);
  const review = reviewing.review ?? staged;

  function discard(): void {
    // A commit under way may already be published, so the panel stays to tell how it ended.
    if (reviewing.task.job) return reviewing.task.job.cancel();
    reviewing.discard();
    close({ kind: "discarded" });
  }

  return (
    <Dialog
      title={title}
      size="large"
      subtitle={
        <>
          {tableName(review.table)} on <BranchBadge branch={review.branch} />
        </>
      }
      onDismiss={discard}
      onSubmit={reviewing.commit}
      footer={<ReviewFooter review={review} reviewing={reviewing} takesFocus={!interrupts} onDiscard={discard} />}
    >
      <ReviewBody review={review} reviewing={reviewing} />
    </Dialog>
  );
}
