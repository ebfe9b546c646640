//! Writes a merge's result: rows to remove and rows to add, given by value.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anabranch_lake::{Part, RowChanges, State, batch_of};
use anabranch_model::{Error, Result, RowCounts};
use arrow::array::{AsArray, RecordBatch};
use arrow::datatypes::UInt64Type;
use futures::TryStreamExt;

use crate::diff::{CHUNK_ROWS, Copies, Layout};

pub(super) struct Patch<'a> {
    changes: RowChanges<'a>,
    target: &'a State,
    layout: &'a Layout,
    inserts: Vec<Arc<[u8]>>,
    deleted_keys: Vec<Arc<[u8]>>,
    /// With no key, these have to be found in the target's files.
    removals: HashMap<Arc<[u8]>, u64>,
    /// Of keys.
    counts: RowCounts,
}

impl<'a> Patch<'a> {
    pub fn new(changes: RowChanges<'a>, target: &'a State, layout: &'a Layout) -> Self {
        Self {
            changes,
            target,
            layout,
            inserts: Vec::new(),
            deleted_keys: Vec::new(),
            removals: HashMap::new(),
            counts: RowCounts::default(),
        }
    }

    pub async fn insert_rows(&mut self, rows: RecordBatch) -> Result<()> {
        self.changes.insert(rows).await
    }

    /// Rows of one key, or of none.
    pub async fn replace(&mut self, removed: Vec<Copies>, added: Vec<Copies>) -> Result<()> {
        match (removed.is_empty(), added.is_empty()) {
            (true, true) => {}
            (true, false) => self.counts.inserted += 1,
            (false, false) => self.counts.updated += 1,
            (false, true) => self.counts.deleted += 1,
        }
        if !self.target.schema().is_keyed() {
            removed.into_iter().for_each(|(row, copies)| *self.removals.entry(row).or_default() += copies);
        } else if added.is_empty() {
            self.deleted_keys.extend(removed.into_iter().map(|(row, _)| row));
        }
        self.inserts.extend(added.into_iter().flat_map(|(row, copies)| std::iter::repeat_n(row, copies as usize)));
        if self.inserts.len() + self.deleted_keys.len() >= CHUNK_ROWS { self.flush().await } else { Ok(()) }
    }

    /// The rows to remove are looked for in `likely` first, if the target still has those parts.
    pub async fn finish(mut self, likely: &[Part]) -> Result<RowCounts> {
        self.flush().await?;
        if !self.removals.is_empty() {
            let likely: HashSet<_> = likely.iter().map(Part::content).collect();
            let mut parts = self.target.parts_with_row_ids(&[]).await?;
            parts.sort_by_cached_key(|part| !likely.contains(&part.content()));
            for part in parts {
                self.remove_from(&part).await?;
            }
        }
        if !self.removals.is_empty() {
            return Err(Error::internal("The merge could not find a row that it has to remove. Nothing was changed."));
        }
        self.changes.finish().await.map(|()| self.counts)
    }

    async fn remove_from(&mut self, part: &Part) -> Result<()> {
        let mut batches = part.read_with_row_ids(&self.target.schema().all_columns(), &[]);
        while !self.removals.is_empty()
            && let Some(batch) = batches.try_next().await?
        {
            let ids = batch.column(self.layout.width()).as_primitive::<UInt64Type>().values();
            for (row, id) in self.layout.encode(batch.columns())?.iter().zip(ids) {
                match self.removals.get_mut(row.data()) {
                    Some(1) => _ = self.removals.remove(row.data()),
                    Some(copies) => *copies -= 1,
                    None => continue,
                }
                self.changes.delete_rows(&[*id]);
            }
        }
        Ok(())
    }

    async fn flush(&mut self) -> Result<()> {
        let (deleted, inserted) = (std::mem::take(&mut self.deleted_keys), std::mem::take(&mut self.inserts));
        let rows = |rows: &[Arc<[u8]>]| {
            batch_of(self.target.schema().arrow(), self.layout.decode(rows.iter().map(|row| &**row))?, rows.len())
        };
        let (deleted, inserted) = (rows(&deleted)?, rows(&inserted)?);
        self.changes.delete_keys(deleted).await?;
        self.changes.insert(inserted).await
    }
}
