//! Writes one bucket's share of each buffer, sorted by key if the table has one.
//!
//! A share that would make a poor file waits in a temporary one for the later shares: a few rows of
//! one partition among many, or a run whose keys the later ones will overlap.

use std::sync::{Arc, PoisonError, RwLock};

use anabranch_model::{OrBug, Result};
use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use futures::{StreamExt, TryStreamExt, stream};
use tokio::task::spawn_blocking;

use super::edit::Edit;
use super::file_writer::{FileWriter, Output, Purpose};
use super::row_writer::Mode;
use super::sort::Sortable;
use crate::batches::BATCH_ROWS;
use crate::file_set::DataFile;
use crate::partition::Bucket;
use crate::read::Merge;
use crate::stretches::{Stretch, gather, in_groups, rows_within};
use crate::{Batches, Spool, lanes, prefetched};

/// A smaller row group costs more to begin and end than to fill.
const SMALL_SHARE_BYTES: usize = 1 << 20;

pub(super) struct BucketWriter {
    output: Output,
    mode: Mode,
    place: (Bucket, i32),
    /// Its rows in the buffer that is filling.
    pub share: Vec<Stretch>,
    /// Whether a row of the input named it, and not only a marker for a key that moved.
    pub has_input: bool,
    /// With no key, the file stays open from one buffer to the next.
    pub open: FileWriter,
    /// Earlier shares, oldest first.
    spilled: Vec<Batches>,
    runs: Vec<DataFile>,
    changelog: Vec<DataFile>,
}

/// A full buffer, or the last.
pub(super) struct Flush {
    pub batches: Arc<[RecordBatch]>,
    /// For a keyed table.
    pub sortable: Option<Arc<Sortable>>,
    pub keyed_layout: SchemaRef,
    /// Absent when every row has to be written now.
    pub spill: Option<Spill>,
    pub budget: usize,
    pub bucket_count: usize,
    pub is_last: bool,
}

impl BucketWriter {
    pub fn new(output: &Output, mode: Mode, place: (Bucket, i32)) -> Self {
        Self {
            open: output.writer(&place.0, place.1, Purpose::NewRows),
            output: output.clone(),
            mode,
            place,
            share: Vec::new(),
            has_input: false,
            spilled: Vec::new(),
            runs: Vec::new(),
            changelog: Vec::new(),
        }
    }

    pub async fn write_share(&mut self, flush: &Flush) -> Result<()> {
        let rows = std::mem::take(&mut self.share);
        match &flush.sortable {
            Some(sortable) => self.write_run(flush, sortable.clone(), rows).await,
            None => self.append(flush, rows).await,
        }
    }

    /// After the last flush.
    pub async fn finish(self, edit: &mut Edit) -> Result<()> {
        edit.added.extend(self.runs.into_iter().chain(self.open.finish().await?));
        edit.changelog.extend(self.changelog);
        Ok(())
    }

    async fn append(&mut self, flush: &Flush, rows: Vec<Stretch>) -> Result<()> {
        let count: usize = rows.iter().map(|(_, rows)| rows.len()).sum();
        if let Some(spill) = &flush.spill
            && count < rows_within(SMALL_SHARE_BYTES, &flush.batches)
        {
            self.spilled.push(spill.keep(flush.gathered(rows)).await?);
            return Ok(());
        }
        if self.spilled.is_empty() {
            self.open.write_stretches(&flush.batches, rows).await?;
        } else {
            let earlier = stream::iter(std::mem::take(&mut self.spilled)).flatten();
            self.open.write_each(earlier.chain(flush.gathered(rows)).boxed()).await?;
        }
        let is_too_large = self.open.drain().await? > flush.budget / flush.bucket_count;
        if is_too_large || flush.is_last { self.open.close_file().await } else { Ok(()) }
    }

    /// A sorted run with one row per key, and its changelog.
    async fn write_run(&mut self, flush: &Flush, sortable: Arc<Sortable>, rows: Vec<Stretch>) -> Result<()> {
        let (output, schema) = (&self.output, self.output.schema());
        let logs = self.mode == Mode::Append && schema.changelog_producer() == "input";
        let folds = schema.folds_rows() && self.mode != Mode::Exact;
        let sorting = spawn_blocking(move || {
            let sorted = sortable.sort(&rows);
            let changelog = if logs { sorted.all() } else { Vec::new() };
            if folds && sorted.repeats_a_key() {
                (sorted.only(true), sorted.only(false), changelog)
            } else {
                (sorted.winners(), Vec::new(), changelog)
            }
        });
        let (settled, to_fold, changelog) = sorting.await.or_bug()?;
        let writer = |purpose| output.writer(&self.place.0, self.place.1, purpose);
        let write = |purpose, rows| {
            let mut writer = writer(purpose);
            async move {
                writer.write_stretches(&flush.batches, rows).await?;
                writer.finish().await
            }
        };
        self.changelog.extend(write(Purpose::Changelog, changelog).await?);

        // Each batch was put in order, so it takes a few of them to show that the input is.
        let may_be_shuffled =
            flush.batches.len() < 3 || settled.array_windows().any(|[(batch, _), (next, _)]| next + 1 < *batch);
        // Once one share waits, all later ones do: compaction relies on each run being newer than the last.
        if !self.spilled.is_empty() || may_be_shuffled && flush.spill.is_some() && !folds && self.mode != Mode::Exact {
            match &flush.spill {
                Some(spill) => self.spilled.push(spill.keep(flush.gathered(settled)).await?),
                None => {
                    self.spilled.push(flush.gathered(settled));
                    let merged = Merge::runs(schema, flush.keyed_layout.clone(), std::mem::take(&mut self.spilled))?;
                    self.runs.extend(writer(Purpose::NewRows).write_all(prefetched(merged)).await?);
                }
            }
            return Ok(());
        }
        self.runs.extend(write(Purpose::NewRows, settled).await?);
        // A file may hold a key only once, and only the crate's reader can combine a key's rows.
        let unfolded = write(Purpose::NewRows, to_fold).await?;
        if !unfolded.is_empty() {
            let folded = Merge::of(&output.state, unfolded.clone()).rows(&schema.all_columns(), |_| Vec::new())?;
            self.runs.extend(writer(Purpose::NewRows).write_all(folded).await?);
            unfolded.iter().for_each(|file| output.scratch.discard(&file.path()));
        }
        Ok(())
    }
}

impl Flush {
    /// In batches small enough for a merge to hold one of each share.
    fn gathered(&self, rows: Vec<Stretch>) -> Batches {
        let groups = in_groups(rows, rows_within(self.budget / 128, &self.batches).min(BATCH_ROWS));
        let batches = self.batches.clone();
        let start = move |rows: Vec<Stretch>| {
            let batches = batches.clone();
            spawn_blocking(move || gather(&batches, &rows))
        };
        stream::iter(groups).map(start).buffered(lanes() + 1).map(|ended| ended.or_bug()?).boxed()
    }
}

/// A temporary file that all the buckets share.
#[derive(Clone)]
pub(super) struct Spill(Arc<RwLock<Spool>>);

impl Spill {
    pub fn new() -> Self {
        Self(Arc::new(RwLock::new(Spool::in_file())))
    }

    /// Takes all the rows now, and returns them as a stream for later.
    async fn keep(&self, mut rows: Batches) -> Result<Batches> {
        let mut places = Vec::new();
        while let Some(batch) = rows.try_next().await? {
            let mut spool = self.0.write().unwrap_or_else(PoisonError::into_inner);
            let start = spool.count();
            spool.push(batch)?;
            places.push(start..spool.count());
        }
        let spool = self.0.clone();
        let read = move |rows| spool.read().unwrap_or_else(PoisonError::into_inner).read(rows).map(crate::from_batches);
        Ok(stream::iter(places).map(read).try_flatten().boxed())
    }
}
