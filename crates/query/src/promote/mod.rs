//! Promotion and going back: fast-forward, merge, replace, restore and revert.

mod contested;
mod patch;
mod three_way;

use anabranch_lake::{Branch, ColumnMatch, FastForward, Lineage, MergeBase, State};
use anabranch_model::{Error, MergeChoices, Promotion, Result, RowCounts};
use async_trait::async_trait;

use self::three_way::ThreeWay;
use crate::{Change, Session, Staged, Staging};

pub struct Promote {
    pub source: Branch,
    pub target: Branch,
    pub method: Promotion,
}

/// One new commit that makes `branch` read as `version` did.
pub struct Restore {
    pub branch: Branch,
    pub version: State,
    /// As a message names it: "tag 'april'".
    pub name: String,
}

/// One new commit that takes back an earlier one, and keeps those after it.
pub struct Revert {
    pub branch: Branch,
    pub snapshot_id: i64,
}

#[async_trait]
impl Change for Promote {
    async fn stage(&self, session: &Session) -> Result<Staging> {
        let (from, onto) = (self.source.name(), self.target.name());
        if from == onto {
            return Err(Error::refused(format!("Branch '{from}' cannot be promoted onto itself.")));
        }
        let choices = match &self.method {
            Promotion::FastForward => {
                let plan = FastForward::plan(&self.source, &self.target).await?;
                if !session.job_stopped {
                    plan.guard_against_stream().await?;
                }
                let commits = plan.commit_count();
                let staged = Staged::fast_forward(session, plan).await?;
                let summary = if commits == 0 {
                    "no new commits".to_owned()
                } else {
                    format!("fast-forwarded to '{from}', {}", staged.counts)
                };
                return staged.summarised(Some(summary)).ready();
            }
            Promotion::Merge { choices } => Some(choices),
            Promotion::Replace => None,
        };
        let source = self.source.head().await?.with_uncompacted();
        let mut transaction = session.begin(&self.target).await?;
        let target = transaction.before_and_after().0;
        let lineage = Lineage::of(&self.source, &self.target).await?;
        let (took, cancels) = lineage.taken_by(&source, &target)?;
        let Some(choices) = choices else {
            transaction.take_in(&source, took);
            transaction.replace_with(&source).await?;
            return Staged::counted(session, transaction)
                .await?
                .described(format!("Replace {onto} with {from}"))
                .ready();
        };

        let (base, has_commits) = match lineage.merge_base(&source, &target).await? {
            MergeBase::Common(base) => (base, true),
            MergeBase::UpToDate(base) => (base, false),
        };
        if has_commits || !ColumnMatch::between(&base, &source).await?.changes().is_empty() {
            transaction.take_in(&source, took);
            transaction.provenance.cancels = cancels;
        }
        let merge = ThreeWay { session, base: &base.with_uncompacted(), source: &source, choices };
        let staged = match merge.stage(transaction).await? {
            Staging::Ready(staged) => staged.described(format!("Merge {from} into {onto}")),
            conflicts => return Ok(conflicts),
        };
        let is_idle = !has_commits && staged.counts == RowCounts::default();
        staged.summarised(is_idle.then(|| format!("'{onto}' already has every commit of '{from}'"))).ready()
    }
}

#[async_trait]
impl Change for Restore {
    async fn stage(&self, session: &Session) -> Result<Staging> {
        let mut transaction = session.begin(&self.branch).await?;
        let lineage = Lineage::of(&self.branch, self.version.branch()).await?;
        transaction.provenance.cancels =
            lineage.cancelled_by_restoring(&self.version, &transaction.before_and_after().0)?;
        transaction.replace_with(&self.version).await?;
        transaction.notes.push("History was kept: the restore is a new commit, and can itself be undone.".to_owned());
        Staged::counted(session, transaction).await?.described(format!("Restore {}", self.name)).ready()
    }
}

#[async_trait]
impl Change for Revert {
    async fn stage(&self, session: &Session) -> Result<Staging> {
        let snapshot = self.branch.snapshot_on_line(self.snapshot_id).await?;
        let commit = self.branch.at(snapshot.clone()).await?;
        let before = self.branch.before(&commit).await.map_err(|error| Error {
            message: format!(
                "Snapshot {} cannot be reverted without the one before it. {}",
                self.snapshot_id, error.message
            ),
            ..error
        })?;
        let mut transaction = session.begin(&self.branch).await?;
        let provenance = snapshot.provenance();
        transaction.provenance.cancels.extend(provenance.shapes_lineage().then(|| snapshot.key().to_owned()));
        let merge = ThreeWay {
            session,
            base: &commit.with_uncompacted(),
            source: &before.with_uncompacted(),
            choices: &MergeChoices::default(),
        };
        let subject = provenance
            .message
            .map_or_else(|| format!("snapshot {}", self.snapshot_id), |message| format!("\"{message}\""));
        match merge.stage(transaction).await? {
            Staging::Ready(staged) => staged.described(format!("Revert {subject}")).ready(),
            conflicts => Ok(conflicts),
        }
    }
}
