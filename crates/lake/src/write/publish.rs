//! Makes a staged change part of its branch, or finds that another writer got there first.

use std::collections::BTreeSet;

use anabranch_model::{Error, Result};
use paimon::spec::CommitKind;

use super::compact::Effort;
use super::transaction::Step;
use crate::{Branch, Provenance, Snapshot, Transaction};

/// How often a compaction that rows need, to be seen, is tried again after losing a race.
const COMPACTION_ATTEMPTS: usize = 20;

pub enum Publication {
    /// With the change's snapshot, unless there was nothing to change.
    Done(Option<Snapshot>),
    /// The branch has moved. No row has changed.
    Lost,
}

impl Transaction {
    pub async fn publish(&mut self) -> Result<Publication> {
        if self.new_table.is_some() {
            return self.publish_new_table().await;
        }
        let Some(change) = self.steps.iter().position(|step| step.is_change) else {
            return Ok(Publication::Done(None));
        };
        let branch = self.branch().clone();
        // Creating the file proves only that its id was free, as it also is after a rollback or expiry.
        if branch.latest_snapshot().await?.as_ref() != self.base.snapshot()
            || branch.latest_schema_id().await? != self.base.schema().id()
        {
            return Ok(Publication::Lost);
        }
        for step in &self.steps[..change] {
            if self.publish_step(step).await?.is_none() {
                return Ok(Publication::Lost);
            }
        }
        if let Some((source, head)) =
            self.source.as_ref().and_then(|source| Some((source.branch(), source.snapshot()?)))
        {
            source.pin(head).await?;
        }
        let changes_schema = self.schema() != self.base.schema();
        if changes_schema && !branch.publish_schema(self.schema()).await? {
            return Ok(Publication::Lost);
        }
        let Some(published) = self.publish_step(&self.steps[change]).await? else {
            if changes_schema {
                let old = self.base.schema();
                branch
                    .publish_schema(&self.schema().followed_by(
                        old.fields().to_vec(),
                        old.options().clone(),
                        old.comment(),
                    )?)
                    .await?;
            }
            return Ok(Publication::Lost);
        };
        // The change is committed: whatever fails from here on must not be reported as its failure.
        if let Err(error) = self.follow_up(change, &published).await {
            self.notes.push(format!("The change is committed, but the tidying after it failed: {}", error.message));
        }
        Ok(Publication::Done(Some(published)))
    }

    /// Moves a blind append onto the branch's new head, without writing its rows again. Says
    /// whether it could; any other change has to be worked out afresh.
    pub async fn rebase(&mut self) -> Result<bool> {
        if !self.is_blind_append || self.schema() != self.base.schema() {
            return Ok(false);
        }
        let head = self.branch().head().await?;
        if head.schema() != self.base.schema() {
            return Ok(false);
        }
        (self.tip, self.base) = (head.with_uncompacted(), head);
        self.steps.clear();
        let edit = std::mem::take(&mut self.edit);
        self.stage(edit, CommitKind::APPEND).await?;
        Ok(true)
    }

    async fn follow_up(&self, change: usize, published: &Snapshot) -> Result<()> {
        if self.source.is_some() || !self.provenance.cancels.is_empty() {
            self.branch().pin(published).await?;
        }
        for step in &self.steps[change + 1..] {
            if self.publish_step(step).await?.is_none() && self.schema().hides_new_rows() {
                return self.compact_until_visible().await;
            }
        }
        Ok(())
    }

    async fn compact_until_visible(&self) -> Result<()> {
        for _ in 0..COMPACTION_ATTEMPTS {
            let mut retry = self.branch().begin(true).await?;
            let buckets: BTreeSet<_> = self.edit.added.iter().map(|file| file.bucket.clone()).collect();
            retry.stage_compaction(buckets, Effort::Required).await?;
            match retry.steps.last() {
                Some(step) if retry.steps.len() > 1 || retry.publish_step(step).await?.is_none() => {}
                _ => return Ok(()),
            }
        }
        Err(Error::conflict("other writers kept winning, so its rows are not visible until the next compaction."))
    }

    async fn publish_step(&self, step: &Step) -> Result<Option<Snapshot>> {
        let branch = self.branch();
        let provenance = if step.is_change { self.provenance.clone() } else { Provenance::default() };
        let author = self.provenance.author.clone();
        let snapshot =
            step.snapshot.stamped(Provenance { branch: Some(branch.name().to_owned()), author, ..provenance })?;
        let outcome = branch.publish_snapshot(&snapshot).await;
        // After an error the file may be there, and then it needs its files.
        let is_absent = match &outcome {
            Ok(created) => !created,
            Err(_) => branch.snapshot(snapshot.id()).await.is_ok_and(|found| found.as_ref() != Some(&snapshot)),
        };
        if !is_absent {
            step.scratch.keep();
            if step.is_change {
                self.data.keep();
            }
        }
        let may_be_committed = |error: Error| {
            if is_absent {
                error
            } else {
                error.hint("The commit may have been made. Look at the history before trying again.")
            }
        };
        Ok(outcome.map_err(may_be_committed)?.then_some(snapshot))
    }

    /// Completes the table where it was staged, then moves it into place in one step.
    async fn publish_new_table(&mut self) -> Result<Publication> {
        let Some((directory, destination)) = &self.new_table else { return Ok(Publication::Lost) };
        let staging = self.branch();
        staging.storage().create_directory(staging.table().path()).await?;
        staging.publish_schema(self.schema()).await?;
        let mut change = None;
        for step in &self.steps {
            let published = self.publish_step(step).await?;
            change = if step.is_change { published } else { change };
        }
        staging.table().move_to(destination).await?;
        directory.keep();
        Ok(Publication::Done(change))
    }
}

impl Branch {
    /// Says whether its id was still free.
    pub(crate) async fn publish_snapshot(&self, snapshot: &Snapshot) -> Result<bool> {
        if !self.storage().create(&self.snapshot_path(snapshot.id()), snapshot.to_bytes()).await? {
            return Ok(false);
        }
        if let Err(error) = self.write_hints(snapshot.id()).await {
            tracing::warn!("{}", error.message);
        }
        Ok(true)
    }

    /// Some readers trust `LATEST`, so a slow writer that has put an old id there mends it.
    async fn write_hints(&self, mut id: i64) -> Result<()> {
        if id == 1 {
            self.storage().replace(&self.path("snapshot/EARLIEST"), "1".into()).await?;
        }
        loop {
            self.storage().replace(&self.path("snapshot/LATEST"), id.to_string().into()).await?;
            if !self.storage().exists(&self.snapshot_path(id + 1)).await? {
                return Ok(());
            }
            id += 1;
        }
    }
}
