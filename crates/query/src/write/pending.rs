//! The loop under every write: stage, perhaps preview, publish, and start again if another writer won.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anabranch_lake::{Branch, FastForward, Publication, State, Transaction};
use anabranch_model::{Error, ErrorKind, Result, RowCounts, Written};
use async_trait::async_trait;

use crate::{RowDiff, Rows, Session, Undo};

/// A change stops trying once it has lost this often and for this long.
const PATIENCE: (u32, Duration) = (10, Duration::from_secs(120));

#[async_trait]
pub trait Change: Send + Sync {
    /// Works the change out against the branch as it is now. May be called again.
    async fn stage(&self, session: &Session) -> Result<Staging>;
}

pub enum Staging<T = Staged> {
    Ready(Box<T>),
    /// With the columns `key`, `column`, `base`, `source` and `target`.
    Conflicts(Rows),
}

pub struct Staged {
    work: Work,
    pub counts: RowCounts,
    /// In place of the counts, where they say nothing.
    pub summary: Option<String>,
    /// Unless the user gives one.
    pub message: Option<String>,
    diff: Option<RowDiff>,
}

enum Work {
    Commit(Box<Transaction>),
    FastForward(Box<FastForward>),
}

/// Staged, and discarded when dropped.
pub struct Pending {
    change: Arc<dyn Change>,
    staged: Box<Staged>,
    is_previewed: bool,
}

pub enum Committed {
    Done(Receipt),
    /// The branch moved, and the change would no longer do what was previewed.
    Changed(Staging<Pending>),
}

pub struct Receipt {
    pub written: Written,
    pub message: Option<String>,
    pub undo: Vec<Undo>,
}

impl Staged {
    pub fn new(transaction: Transaction, counts: RowCounts) -> Self {
        Self { work: Work::Commit(Box::new(transaction)), counts, summary: None, message: None, diff: None }
    }

    /// For a change whose effect is known only by comparing the branch before and after.
    pub async fn counted(session: &Session, transaction: Transaction) -> Result<Self> {
        Self::new(transaction, RowCounts::default()).with_counts_of_diff(session).await
    }

    pub(crate) async fn fast_forward(session: &Session, plan: FastForward) -> Result<Self> {
        let staged = Self {
            work: Work::FastForward(Box::new(plan)),
            counts: RowCounts::default(),
            summary: None,
            message: None,
            diff: None,
        };
        staged.with_counts_of_diff(session).await
    }

    pub fn ready(self) -> Result<Staging> {
        Ok(Staging::Ready(Box::new(self)))
    }

    pub fn described(self, message: impl Into<String>) -> Self {
        Self { message: Some(message.into()), ..self }
    }

    pub fn summarised(self, summary: Option<String>) -> Self {
        Self { summary, ..self }
    }

    pub fn note(&mut self, note: String) {
        if let Work::Commit(transaction) = &mut self.work {
            transaction.notes.push(note);
        }
    }

    pub async fn diff(&mut self, session: &Session) -> Result<&RowDiff> {
        let diff = match self.diff.take() {
            Some(diff) => diff,
            None => {
                let (before, after) = self.before_and_after();
                RowDiff::between(session, &before, &after).await?
            }
        };
        Ok(self.diff.insert(diff))
    }

    async fn with_counts_of_diff(mut self, session: &Session) -> Result<Self> {
        let (before, after) = self.before_and_after();
        self.counts = match session.will_preview {
            true => self.diff(session).await?.counts,
            false => RowDiff::counts(session, &before, &after).await?,
        };
        Ok(self)
    }

    fn before_and_after(&self) -> (State, State) {
        match &self.work {
            Work::Commit(transaction) => transaction.before_and_after(),
            Work::FastForward(plan) => (plan.target.clone(), plan.source.clone()),
        }
    }

    fn summary(&self) -> String {
        self.summary.clone().unwrap_or_else(|| self.counts.to_string())
    }
}

impl Pending {
    pub async fn stage(session: &Session, change: Arc<dyn Change>) -> Result<Staging<Self>> {
        let staging = match session.job.cancellable(change.stage(session)).await {
            Err(error) if error.kind == ErrorKind::OutOfMemory => {
                session.job.cancellable(change.stage(&session.frugal())).await?
            }
            other => other?,
        };
        Ok(match staging {
            Staging::Ready(staged) => Staging::Ready(Box::new(Self { change, staged, is_previewed: false })),
            Staging::Conflicts(conflicts) => Staging::Conflicts(conflicts),
        })
    }

    /// From here on, only this diff can be committed.
    pub async fn preview(&mut self, session: &Session) -> Result<&RowDiff> {
        self.is_previewed = true;
        session.job.report("Comparing rows", None);
        // A statement counts the rows that it matched, and some of those may stay as they were.
        self.staged.counts = session.job.cancellable(self.staged.diff(session)).await?.counts;
        self.staged.diff(session).await
    }

    /// Whether there is anything to look at: not for an empty new table, or a statement that matched no row.
    pub fn changes_something(&self) -> bool {
        match &self.staged.work {
            Work::Commit(transaction) => transaction.has_change(),
            Work::FastForward(_) => true,
        }
    }

    /// A fast-forward's commits keep their own.
    pub fn takes_a_message(&self) -> bool {
        matches!(self.staged.work, Work::Commit(_))
    }

    pub fn can_branch(&self) -> bool {
        matches!(&self.staged.work, Work::Commit(transaction) if !transaction.is_new_table())
    }

    /// Makes the branch from the state that was previewed, so the change needs no second look.
    pub async fn commit_to_new_branch(
        mut self: Box<Self>,
        session: &Session,
        name: &str,
        message: Option<String>,
    ) -> Result<Receipt> {
        let Work::Commit(transaction) = &mut self.staged.work else {
            return Err(Error::refused("A fast-forward cannot go to a new branch."));
        };
        transaction.divert_to_new_branch(name).await?;
        let taken = || {
            Error::conflict(format!(
                "Someone else has just written to the new branch '{name}'. Your change was not committed."
            ))
        };
        self.publish(session, message).await?.ok_or_else(taken)
    }

    pub fn default_message(&self) -> Option<&str> {
        self.staged.message.as_deref()
    }

    /// What it would do. It has no snapshot yet.
    pub fn report(&self) -> Written {
        let notes = match &self.staged.work {
            Work::Commit(transaction) => transaction.notes.clone(),
            Work::FastForward(plan) => plan.notes.clone(),
        };
        let (branch, staged) = (self.branch(), &self.staged);
        Written {
            table: branch.table().id().clone(),
            branch: branch.name().to_owned(),
            snapshot_id: None,
            counts: staged.counts,
            summary: staged.summary(),
            notes,
        }
    }

    pub async fn commit(mut self: Box<Self>, session: &Session, message: Option<String>) -> Result<Committed> {
        let started = Instant::now();
        for losses in 1.. {
            session.job.check()?;
            let attempt = Instant::now();
            if let Some(receipt) = self.publish(session, message.clone()).await? {
                return Ok(Committed::Done(receipt));
            }
            if losses >= PATIENCE.0 && started.elapsed() > PATIENCE.1 {
                break;
            }
            session.job.report("Another writer got there first; trying again", None);
            let longest = (attempt.elapsed() + Duration::from_millis(5)) * 2_u32.pow(losses.min(6));
            tokio::time::sleep(longest.min(Duration::from_secs(2)).mul_f64(fastrand::f64())).await;

            let base = self.staged.before_and_after().0;
            if let Some(base) = base.snapshot().filter(|_| self.is_previewed)
                && !self.branch().still_has(base).await?
            {
                let stale = format!(
                    "The preview is stale: {} was rolled back since. Nothing was changed.",
                    self.branch().name()
                );
                return Err(Error::conflict(stale).hint("Look at the table, then make the change again."));
            }
            if let Work::Commit(transaction) = &mut self.staged.work
                && transaction.rebase().await?
            {
                continue;
            }
            let mut fresh = match Self::stage(session, self.change.clone()).await? {
                Staging::Ready(fresh) => fresh,
                conflicts => return Ok(Committed::Changed(conflicts)),
            };
            if self.is_previewed && !self.preview(session).await?.equals(fresh.preview(session).await?).await? {
                return Ok(Committed::Changed(Staging::Ready(fresh)));
            }
            self = fresh;
        }
        Err(Error::conflict(format!("{} kept changing under this write. Nothing was changed.", self.branch()))
            .hint("Try again when it is quieter, or make the change on a branch."))
    }

    pub fn branch(&self) -> &Branch {
        match &self.staged.work {
            Work::Commit(transaction) => transaction.branch(),
            Work::FastForward(plan) => plan.target.branch(),
        }
    }

    /// Nothing if another writer won.
    async fn publish(&mut self, session: &Session, message: Option<String>) -> Result<Option<Receipt>> {
        let (summary, branch) = (self.staged.summary(), self.branch().name().to_owned());
        let message = message.filter(|message| !message.trim().is_empty()).or(self.staged.message.clone());
        let (snapshot_id, undo) = match &mut self.staged.work {
            Work::Commit(transaction) => {
                let provenance = &mut transaction.provenance;
                (provenance.message, provenance.summary, provenance.author) =
                    (message.clone(), Some(summary), Some(session.author.clone()));
                let Publication::Done(snapshot) = transaction.publish().await? else { return Ok(None) };
                let undo = snapshot.as_ref().map(|made| Undo::Revert {
                    branch,
                    snapshot_id: made.id(),
                    commit: made.key().to_owned(),
                });
                (snapshot.map(|made| made.id()), undo)
            }
            Work::FastForward(plan) => {
                plan.run().await?;
                let head = plan.source.snapshot().filter(|_| plan.commit_count() > 0);
                let back_to = plan.target.snapshot().map(|snapshot| snapshot.id());
                let undo = head.map(|head| Undo::Restore { branch, snapshot_id: back_to, head: head.key().to_owned() });
                (head.map(|head| head.id()), undo)
            }
        };
        Ok(Some(Receipt { written: Written { snapshot_id, ..self.report() }, message, undo: Vec::from_iter(undo) }))
    }
}
