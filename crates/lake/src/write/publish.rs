//! Makes a staged change part of its branch, or finds that another writer got there first.

use std::collections::BTreeSet;

use anabranch_model::{Error, ErrorKind, Result};
use paimon::spec::CommitKind;

use super::Scratch;
use super::compact::Effort;
use super::transaction::Step;
use crate::storage::{is_local, is_object};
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
        let (head, schema_id) = futures::try_join!(branch.latest_snapshot(), branch.latest_schema_id())?;
        if head.as_ref() != self.base.snapshot() || schema_id != self.base.schema().id() {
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
        let published = match self.publish_step(&self.steps[change]).await {
            Ok(Some(published)) => published,
            lost_or_failed => {
                let staged = &self.steps[change].snapshot;
                let may_be_committed =
                    async || !branch.snapshot(staged.id()).await.is_ok_and(|found| found.as_ref() != Some(staged));
                if changes_schema && (lost_or_failed.is_ok() || !may_be_committed().await) {
                    let old = self.base.schema();
                    let restored =
                        self.schema().followed_by(old.fields().to_vec(), old.options().clone(), old.comment())?;
                    branch.publish_schema(&restored).await?;
                }
                return lost_or_failed.map(|_| Publication::Lost);
            }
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
        let scratches = || [&step.scratch].into_iter().chain(step.is_change.then_some(&self.data));
        let error = match branch.publish_snapshot(&snapshot, step.base.as_ref()).await {
            Ok(false) => return Ok(None),
            Ok(true) => {
                scratches().for_each(Scratch::keep);
                return Ok(Some(snapshot));
            }
            Err(error) => error,
        };
        // Over a network, a request that failed here can still arrive there.
        let is_settled = is_local(branch.table().path()) || error.kind == ErrorKind::Refused;
        if is_settled && branch.snapshot(snapshot.id()).await.is_ok_and(|found| found != Some(snapshot)) {
            return Err(error);
        }
        scratches().for_each(Scratch::keep_for_now);
        Err(error.hint("The commit may have been made. Look at the history before trying again."))
    }

    /// Completes the table where it was staged, then hands it to the catalog.
    async fn publish_new_table(&mut self) -> Result<Publication> {
        let staging = self.branch();
        staging.storage().create_directory(staging.table().path()).await?;
        staging.publish_schema(self.schema()).await?;
        let mut change = None;
        for step in &self.steps {
            let published = self.publish_step(step).await?;
            change = if step.is_change { published } else { change };
        }
        staging.table().warehouse.add(staging.table()).await?;
        Ok(Publication::Done(change))
    }
}

impl Branch {
    /// Says whether its id was still free. `base` is the snapshot that it follows.
    pub(crate) async fn publish_snapshot(&self, snapshot: &Snapshot, base: Option<&Snapshot>) -> Result<bool> {
        self.table().keeper()?.add_snapshot(self, snapshot, base).await
    }

    pub(crate) async fn create_snapshot_file(&self, snapshot: &Snapshot) -> Result<bool> {
        let path = self.snapshot_path(snapshot.id());
        if !self.storage().create(&path, snapshot.to_bytes()).await? {
            return Ok(false);
        }
        // With no directories, nothing stops a file from landing in a branch that has gone.
        if is_object(&path) && !self.storage().exists(&self.schema_path(snapshot.schema_id())).await? {
            self.storage().delete(&path).await?;
            return Err(Error::conflict(format!("{self} was renamed or dropped during the commit.")));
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
            if !self.has_snapshot(id + 1).await? {
                return Ok(());
            }
            id += 1;
        }
    }
}
