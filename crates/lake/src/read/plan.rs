//! Chooses the files that a read needs, and divides them into parts.

use std::collections::BTreeSet;

use anabranch_model::Result;
use paimon::spec::Predicate;

use super::part::{Limit, Source};
use super::{Comparison, Condition, Part};
use crate::file_set::{DataFile, sections};
use crate::partition::{Bucket, Partitions};
use crate::values::datum_array;
use crate::{Batches, Explain, State, lazily};

impl State {
    /// Every part that may hold a row which passes all the conditions.
    pub async fn parts(&self, conditions: &[Condition]) -> Result<Vec<Part>> {
        let mut parts = self.own_parts(conditions, |_| true).await?;
        if let Some(fallback) = self.fallback() {
            let files = self.files().await?;
            let present: BTreeSet<_> = files.buckets.keys().map(|bucket| &bucket.partition.values).collect();
            parts.extend(fallback.own_parts(conditions, |bucket| !present.contains(&bucket.partition.values)).await?);
        }
        Ok(parts)
    }

    pub fn read(&self, columns: &[usize]) -> Batches {
        let (state, columns) = (self.clone(), columns.to_vec());
        lazily(async move { Ok(Part::read_all(&state.parts(&[]).await?, &columns, &[])) })
    }

    pub(crate) async fn own_parts(
        &self,
        conditions: &[Condition],
        wanted: impl Fn(&Bucket) -> bool,
    ) -> Result<Vec<Part>> {
        self.schema().require_snapshots()?;
        if self.schema().special_layout().is_some() {
            return self.stock_parts(conditions, wanted).await;
        }
        let mut parts = Vec::new();
        for files in self.files().await?.buckets.values() {
            let files = files.iter().filter(|file| self.shows(file) && wanted(&file.bucket));
            parts.extend(self.parts_of(files.cloned().collect(), conditions).await?);
        }
        Ok(parts)
    }

    /// `files` are of one bucket, and include every file that shares a key with one of them.
    pub(crate) async fn parts_of(&self, mut files: Vec<DataFile>, conditions: &[Condition]) -> Result<Vec<Part>> {
        let schema = self.schema();
        files.retain(|file| conditions.iter().all(|condition| condition.admits_place(schema, file)));
        let groups =
            if !schema.is_keyed() { files.into_iter().map(|file| vec![file]).collect() } else { sections(files) };
        let mut parts = Vec::new();
        for source in groups.into_iter().flat_map(|group| self.sources(group)) {
            if self.may_match(&source, conditions).await? {
                parts.push(Part::new(self, source));
            }
        }
        Ok(parts)
    }

    fn sources(&self, mut files: Vec<DataFile>) -> Vec<Source> {
        let schema = self.schema();
        if files.len() == 1 && !(schema.is_keyed() && files[0].may_hold_retractions()) {
            return vec![Source::File(files.remove(0))];
        }
        // One small file of scattered edits overlaps every large file. Cut where those begin.
        let large = files.iter().map(DataFile::size).max().unwrap_or(0) / 2;
        let can_cut = !schema.arrow().field(schema.sort_columns()[0]).is_nullable();
        let mut cuts: Vec<&DataFile> = Vec::new();
        for file in files.iter().filter(|file| can_cut && file.size() >= large) {
            if cuts.last().is_none_or(|last| last.keys.1 < file.keys.0) {
                cuts.push(file);
            }
        }
        let cuts: Vec<_> = cuts.iter().skip(1).filter_map(|file| datum_array(file.keys.0.first()?)).collect();
        let range = |index: usize| {
            let from = index.checked_sub(1).map(|before| Limit(Comparison::AtLeast, cuts[before].clone()));
            let limits: Vec<_> =
                from.into_iter().chain(cuts.get(index).map(|cut| Limit(Comparison::Below, cut.clone()))).collect();
            let within: Vec<_> = limits.iter().filter_map(|limit| limit.condition(self)).collect();
            let files = files.iter().filter(|file| within.iter().all(|limit| limit.admits_place(schema, file)));
            Source::Merged { files: files.cloned().collect(), limits }
        };
        (0..=cuts.len()).map(range).collect()
    }

    async fn may_match(&self, source: &Source, conditions: &[Condition]) -> Result<bool> {
        let files = match source {
            Source::File(file) => std::slice::from_ref(file),
            // A folded row may hold a value that none of its files does.
            Source::Merged { files, .. } if !self.schema().folds_rows() => files,
            _ => return Ok(true),
        };
        for file in files {
            if conditions.is_empty() {
                return Ok(true);
            }
            let written = self.schema_of(file).await?;
            if conditions.iter().all(|condition| condition.admits_values(self.schema(), &written, file)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn stock_parts(&self, conditions: &[Condition], wanted: impl Fn(&Bucket) -> bool) -> Result<Vec<Part>> {
        let Some(snapshot) = self.snapshot() else { return Ok(Vec::new()) };
        let table = self.stock_table(self.file_io()?, &[])?.copy_with_pinned_snapshot(snapshot);
        let on_partitions =
            conditions.iter().filter(|condition| self.schema().partition_columns().contains(&condition.column));
        let predicates =
            on_partitions.map(|condition| condition.predicates(self.schema())).collect::<Result<Vec<_>>>()?;
        let mut read = table.new_read_builder();
        if !predicates.is_empty() {
            read.with_filter(Predicate::and(predicates.concat()));
        }
        let (mut parts, mut partitions) = (Vec::new(), Partitions::new(self.branch().table(), self.schema()));
        for split in read.new_scan().plan().await.explain()?.into_splits() {
            if wanted(&Bucket {
                partition: partitions.get(&split.partition().to_serialized_bytes())?,
                number: split.bucket(),
            }) {
                parts.push(Part::new(self, Source::Split(Box::new(split))));
            }
        }
        Ok(parts)
    }
}
