//! Fast-forward: the branch's new commits become the target's, one by one, each only if its id is
//! still free. Nothing of the target's is deleted, so a commit that lands meanwhile is never lost.

use anabranch_model::{Error, Result};
use bytes::Bytes;
use paimon::spec::CommitKind;

use super::Tag;
use crate::{Branch, Schema, Snapshot, State};

pub struct FastForward {
    pub source: State,
    pub target: State,
    pub notes: Vec<String>,
    snapshots: Vec<Snapshot>,
    schemas: Vec<(Schema, Bytes)>,
    tags: Vec<Tag>,
}

impl FastForward {
    /// Checks everything, and writes nothing.
    pub async fn plan(source: &Branch, target: &Branch) -> Result<Self> {
        let (source, target) = (source.head().await?, target.head().await?);
        target.schema().require_snapshots()?;
        target.branch().table().require_writable()?;
        let (from, onto) = (source.branch(), target.branch());
        let refusal = |why: String| {
            Error::conflict(format!(
                "Cannot fast-forward '{}' to '{}': {why}. Nothing was changed.",
                onto.name(),
                from.name()
            ))
            .hint("Merge instead (merge_branch), which keeps the changes of both.")
        };
        let id_of = |state: &State| state.snapshot().map_or(0, |snapshot| snapshot.id());
        let moved = || refusal(format!("'{}' has moved, and has commits that '{}' lacks", onto.name(), from.name()));
        if id_of(&target) > id_of(&source) {
            return Err(moved());
        }
        let (mut line, is_whole) = line_since(&source, id_of(&target).max(1)).await?;
        if let Some(head) = target.snapshot() {
            let theirs = if is_whole { Some(line.remove(0)) } else { from.find_kept_snapshot(head.id()).await? };
            if theirs.as_ref() != Some(head) {
                return Err(moved());
            }
        }
        if line.len() as i64 != id_of(&source) - id_of(&target) {
            return Err(refusal(format!("some commits of '{}' have expired", from.name())));
        }

        let (theirs, ours) = (from.schemas().await?, onto.schemas().await?);
        if ours.iter().any(|schema| !theirs.contains(schema)) {
            return Err(refusal(format!("'{}' has a schema change that '{}' lacks", onto.name(), from.name())));
        }
        let mut schemas = Vec::new();
        for schema in
            theirs.into_iter().filter(|schema| (target.schema().id() + 1..=source.schema().id()).contains(&schema.id()))
        {
            let content = from.schema_file(schema.id()).await?;
            schemas.push((schema, content));
        }

        let mut tags = Vec::new();
        for tag in from.tags_and_pins().await?.into_iter().filter(|tag| tag.snapshot.id() <= id_of(&source)) {
            match onto.find_tag(&tag.name).await? {
                Some(own) if own.snapshot != tag.snapshot => {
                    return Err(refusal(format!("tag '{}' means a different snapshot on each", tag.name)));
                }
                None if !tag.is_pin() || tag.snapshot.id() > id_of(&target) => tags.push(tag),
                _ => {}
            }
        }
        let overwrites = line.iter().any(|snapshot| *snapshot.commit_kind() == CommitKind::OVERWRITE);
        let notes = Vec::from_iter(if overwrites { onto.overwrite_warning(source.schema()).await? } else { None });
        Ok(Self { source, target, notes, snapshots: line, schemas, tags })
    }

    pub fn commit_count(&self) -> usize {
        self.snapshots.len()
    }

    pub async fn run(&self) -> Result<()> {
        let (from, onto) = (self.source.branch(), self.target.branch());
        let mut reached = None;
        let outcome = self.publish(&mut reached).await;
        outcome.map_err(|error| match reached {
            Some(id) => Error {
                message: format!(
                    "The fast-forward stopped with '{}' at snapshot {id} of '{}': {}",
                    onto.name(),
                    from.name(),
                    error.message
                ),
                hint: Some("Run it again, or merge, to finish.".to_owned()),
                ..error
            },
            None => error,
        })
    }

    async fn publish(&self, reached: &mut Option<i64>) -> Result<()> {
        let (from, onto) = (self.source.branch(), self.target.branch());
        let overtaken = || {
            Error::conflict(format!("Another writer has just changed '{}'.", onto.name()))
                .hint("Merge instead (merge_branch).")
        };
        if onto.latest_snapshot().await?.as_ref() != self.target.snapshot()
            || onto.latest_schema_id().await? != self.target.schema().id()
        {
            return Err(overtaken());
        }
        // Both sides are about to share files, and either one's expiry could delete them.
        if let Some(head) = self.snapshots.last() {
            from.pin(head).await?;
        }
        let (keeper, mut schemas, mut base) =
            (onto.table().keeper()?, self.schemas.iter().peekable(), self.target.snapshot());
        for snapshot in self.snapshots.iter().map(Some).chain([None]) {
            while let Some((schema, content)) =
                schemas.next_if(|(schema, _)| snapshot.is_none_or(|snapshot| schema.id() <= snapshot.schema_id()))
            {
                if !keeper.add_schema(onto, schema, content.clone()).await? {
                    return Err(overtaken());
                }
            }
            if let Some(snapshot) = snapshot {
                if !onto.publish_snapshot(snapshot, base.replace(snapshot)).await? {
                    if let Some(last) = self.snapshots.iter().find(|published| Some(published.id()) == *reached) {
                        futures::try_join!(from.pin(last), onto.pin(last))?;
                    }
                    return Err(overtaken());
                }
                *reached = Some(snapshot.id());
            }
        }
        if let Some(head) = self.source.snapshot() {
            onto.pin(head).await?;
        }
        for tag in &self.tags {
            keeper.add_tag(onto, tag).await?;
        }
        Ok(())
    }
}

/// The head's line from id `first` on, oldest first, as far back as it is unbroken, and whether it
/// reaches `first`. What came before a branch's own fork is looked for on the other branches.
async fn line_since(head: &State, first: i64) -> Result<(Vec<Snapshot>, bool)> {
    let Some(newest) = head.snapshot() else { return Ok((Vec::new(), false)) };
    let mut line = vec![newest.clone()];
    let mut others = head.branch().table().branches().await?;
    let mut holder = head.branch().clone();
    loop {
        let oldest = line[line.len() - 1].id();
        let earlier = holder.snapshots((first..oldest).rev().collect()).await?;
        line.extend(
            earlier
                .into_iter()
                .zip(1..)
                .take_while(|(snapshot, back)| snapshot.id() == oldest - back)
                .map(|(snapshot, _)| snapshot),
        );
        let oldest = line[line.len() - 1].clone();
        others.retain(|other| other.name() != holder.name());
        let mut parent = None;
        for other in others.iter().filter(|_| oldest.id() > first) {
            if other.snapshot(oldest.id()).await?.as_ref() == Some(&oldest)
                && other.snapshot(oldest.id() - 1).await?.is_some()
            {
                parent = Some(other.clone());
            }
        }
        match parent {
            Some(parent) => holder = parent,
            None => {
                line.reverse();
                return Ok((line, oldest.id() == first));
            }
        }
    }
}
