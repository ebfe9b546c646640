//! Notices a streaming job that writes to the same branch, and keeps out of its way.

use anabranch_model::{Error, ErrorKind, Result};

use super::next_snapshot::BATCH_COMMIT;
use crate::{Branch, FastForward, State, Transaction};

/// A streaming job commits only when it has rows, so one may be running long after its last commit.
const QUIET_MILLIS: i64 = 60 * 60 * 1000;
/// Of other writers' batch commits, between which a job's would be seen.
const COMMITS_SEARCHED: usize = 10;

// In a commit's details.
pub(super) const JOB_STOPPED: &str = "job-stopped";
pub(super) const STREAM_SEEN: &str = "stream-seen";

/// When a streaming job last committed, if that was lately. Each change of ours passes on what it
/// saw, so that no number of them hides a quiet job.
pub(super) async fn last_streamed(head: &State) -> Result<Option<i64>> {
    let (branch, since) = (head.branch(), chrono::Utc::now().timestamp_millis() - QUIET_MILLIS);
    let (mut next, mut searched) = (head.snapshot().cloned(), 0);
    while let Some(snapshot) = next.filter(|snapshot| snapshot.millis() > since && searched < COMMITS_SEARCHED) {
        let (ours, is_batch) = (snapshot.provenance(), snapshot.commit_identifier() == BATCH_COMMIT);
        if is_batch && ours.branch.as_deref() == Some(branch.name()) && ours.summary.is_some() {
            return Ok(ours
                .details
                .get(STREAM_SEEN)
                .and_then(|millis| millis.parse().ok())
                .filter(|millis| *millis > since));
        }
        searched += usize::from(ours.branch.is_none());
        next = branch.snapshot(snapshot.id() - 1).await?;
        // A branch's first snapshot is usually its parent's, whose job does not write here.
        if !is_batch && (branch.is_main() || next.is_some()) {
            return Ok(Some(snapshot.millis()));
        }
    }
    Ok(None)
}

impl Transaction {
    /// A streaming job keeps sequence numbers and its bucket index in memory. Rows written beside
    /// it could win over its later ones, and files taken from under it make it fail.
    pub(super) fn guard_against_stream(&self, only_adds_files: bool) -> Result<()> {
        let schema = self.schema();
        let is_safe = only_adds_files
            && !schema.sequence_columns().is_empty()
            && schema.core_options().bucket() != -1
            && !schema.hides_new_rows();
        if !self.is_beside_stream || !schema.is_keyed() || is_safe { Ok(()) } else { Err(refusal(self.branch())) }
    }
}

impl FastForward {
    /// No table is safe from this, since the branch's commits may have compacted the job's files.
    pub async fn guard_against_stream(&self) -> Result<()> {
        let is_at_risk = self.commit_count() > 0 && self.target.schema().is_keyed();
        if is_at_risk && last_streamed(&self.target).await?.is_some() {
            return Err(refusal(self.target.branch()));
        }
        Ok(())
    }
}

fn refusal(branch: &Branch) -> Error {
    let message =
        format!("{branch} has recent commits from a streaming job, whose later updates this write could override.");
    Error::new(ErrorKind::StreamingJob, message)
        .hint("Stop the job and confirm it (--job-stopped), or work on a branch.")
}
