//! Carrying a change out: at once, as a dry run, or after a review.

use std::sync::Arc;

use anabranch_model::*;
use anabranch_query::{Answer, Change, Committed, Pending, Receipt, Session, Staging};

use futures::FutureExt;

use crate::{App, locked};

pub(crate) struct OpenReview {
    pending: Box<Pending>,
    rows: u32,
    write: WriteOptions,
    statement: Option<String>,
}

impl App {
    /// `statement` is for the activity log.
    pub(crate) async fn carry_out(
        &self,
        answer: Answer,
        write: &WriteOptions,
        statement: Option<&str>,
        job: &Job,
    ) -> Result<Outcome> {
        match answer {
            Answer::Rows(rows) => Ok(Outcome::Rows { rows: self.hold(rows.hold(job).await?) }),
            Answer::Said(message) => Ok(Outcome::Done { message }),
            Answer::Operation(operation) if write.mode == WriteMode::DryRun => {
                Ok(Outcome::Done { message: format!("Dry run, not done: {}", operation.describe().await?) })
            }
            Answer::Operation(operation) => {
                let done = operation.run(&self.session(job)).await?;
                self.record(done.place.clone(), done.message.clone(), statement, done.undo);
                Ok(Outcome::Done { message: done.message })
            }
            Answer::Change(change) => self.write(change, write, statement, job).await,
        }
    }

    pub(crate) async fn write(
        &self,
        change: Arc<dyn Change>,
        write: &WriteOptions,
        statement: Option<&str>,
        job: &Job,
    ) -> Result<Outcome> {
        let session = self.writing_session(write, job);
        match Pending::stage(&session, change).await? {
            Staging::Ready(pending)
                if write.mode == WriteMode::Commit
                    || write.mode == WriteMode::Review && !pending.changes_something() =>
            {
                self.commit(&session, pending, write, statement).await
            }
            staging => self.offer(&session, staging, write, statement).await,
        }
    }

    /// The review is closed, whatever comes of it. If the branch has moved and the change would
    /// now do something else, the outcome is a new review.
    pub async fn commit_review(&self, request: CommitReview, job: &Job) -> Result<Outcome> {
        let closed = || Error::not_found("This review has been closed.");
        if let Some(name) = &request.new_branch {
            let branch = locked(&self.0.reviews).get(&request.id).map(|review| review.pending.branch().clone());
            branch.ok_or_else(closed)?.table().vacant_branch(name).await?;
        }
        let review = self.close_review(request.id).ok_or_else(closed)?;
        if review.write.mode == WriteMode::DryRun {
            return Err(Error::refused("A dry run cannot be committed."));
        }
        let write = WriteOptions { message: request.message.or(review.write.message), ..review.write };
        let (session, statement) = (self.writing_session(&write, job), review.statement.as_deref());
        match &request.new_branch {
            Some(name) => Ok(self.committed(
                review.pending.commit_to_new_branch(&session, name, write.message).boxed().await?,
                statement,
            )),
            None => self.commit(&session, review.pending, &write, statement).await,
        }
    }

    pub async fn discard_review(&self, request: ReviewId, _: &Job) -> Result<()> {
        self.close_review(request.id);
        Ok(())
    }

    async fn commit(
        &self,
        session: &Session,
        pending: Box<Pending>,
        write: &WriteOptions,
        statement: Option<&str>,
    ) -> Result<Outcome> {
        match pending.commit(session, write.message.clone()).boxed().await? {
            Committed::Done(receipt) => Ok(self.committed(receipt, statement)),
            Committed::Changed(staging) => self.offer(session, staging, write, statement).await,
        }
    }

    fn committed(&self, receipt: Receipt, statement: Option<&str>) -> Outcome {
        let written = receipt.written;
        let subject = receipt.message.map(|message| format!("{message}: ")).unwrap_or_default();
        self.record(
            written.table.clone().into(),
            format!("{subject}{} on {}", written.summary, written.branch),
            statement,
            receipt.undo,
        );
        Outcome::Written { write: written }
    }

    async fn offer(
        &self,
        session: &Session,
        staging: Staging<Pending>,
        write: &WriteOptions,
        statement: Option<&str>,
    ) -> Result<Outcome> {
        let mut pending = match staging {
            Staging::Ready(pending) => pending,
            Staging::Conflicts(conflicts) => return Ok(Outcome::Conflicts { rows: self.hold(conflicts) }),
        };
        let diff = self.hold_diff(pending.preview(session).await?);
        let Written { table, branch, summary, notes, .. } = pending.report();
        let message = pending
            .takes_a_message()
            .then(|| write.message.clone().or(pending.default_message().map(String::from)).unwrap_or(summary));
        let review =
            Review { id: self.next_id(), table, branch, message, notes, diff, can_branch: pending.can_branch() };
        let open = OpenReview {
            pending,
            rows: review.diff.rows.id,
            write: write.clone(),
            statement: statement.map(String::from),
        };
        locked(&self.0.reviews).insert(review.id, open);
        Ok(Outcome::Staged { review })
    }

    fn close_review(&self, id: u32) -> Option<OpenReview> {
        let review = locked(&self.0.reviews).remove(&id)?;
        locked(&self.0.row_sets).remove(&review.rows);
        Some(review)
    }

    fn writing_session(&self, write: &WriteOptions, job: &Job) -> Session {
        let mut session = self.session(job);
        (session.job_stopped, session.will_preview) = (write.job_stopped, write.mode != WriteMode::Commit);
        session
    }
}
