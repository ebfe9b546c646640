//! Finds rows by a few columns first, so that the others are decoded only where they are wanted.

use std::ops::Range;
use std::sync::Arc;

use anabranch_model::{OrBug, Result};
use arrow::array::RecordBatch;
use futures::{StreamExt, TryStreamExt};

use super::{Condition, FileRead, Part};
use crate::batches::BATCH_ROWS;
use crate::{Batches, batch_of, from_batches, lazily};

/// Opening the file for each of more stretches would cost more than it saves.
const MOST_STRETCHES: usize = 8;

impl Part {
    /// Whether its rows are one file's, with none hidden.
    pub(crate) fn has_positions(&self) -> bool {
        self.file().is_some_and(|file| file.deletions.is_none())
    }

    pub fn has_positions_to(&self, count: u64) -> bool {
        self.has_positions() && (1..=self.estimated_rows()).contains(&count)
    }

    /// For a part that has positions. `rows` are in order, and apart.
    pub fn read_rows(&self, columns: &[usize], rows: Vec<Range<u64>>) -> Batches {
        let Some(file) = self.file().filter(|_| !rows.is_empty()) else { return from_batches(Vec::new()) };
        let layout = self.state.schema().arrow().project(columns).map(Arc::new).or_bug();
        let read = FileRead::new(&self.state, if columns.is_empty() { &[0] } else { columns });
        let batches = read.only_rows(rows).raw(file.clone());
        lazily(async move {
            let layout = layout?;
            let trim = move |batch: RecordBatch| {
                batch_of(&layout, batch.columns()[..layout.fields().len()].to_vec(), batch.num_rows())
            };
            Ok(batches.map(move |batch| trim(batch?)).boxed())
        })
    }

    /// The positions of the rows that `pick` chooses from each batch of `columns`.
    pub(crate) async fn find_rows(
        &self,
        columns: &[usize],
        pick: impl Fn(&RecordBatch) -> Result<Vec<Range<usize>>>,
    ) -> Result<Vec<Range<u64>>> {
        let (mut batches, mut found, mut start) = (self.read(columns, &[]), Vec::<Range<u64>>::new(), 0);
        while let Some(batch) = batches.try_next().await? {
            for rows in pick(&batch)? {
                let rows = start + rows.start as u64..start + rows.end as u64;
                match found.last_mut() {
                    Some(last) if last.end == rows.start => last.end = rows.end,
                    _ => found.push(rows),
                }
            }
            start += batch.num_rows() as u64;
        }
        Ok(found)
    }

    /// Nothing where it is as quick to read the whole part.
    pub(crate) async fn stretches_that_may_pass(&self, conditions: &[Condition]) -> Result<Option<Vec<Range<u64>>>> {
        if conditions.is_empty() || !self.has_positions() || self.estimated_rows() <= BATCH_ROWS as u64 {
            return Ok(None);
        }
        let mut columns: Vec<_> = conditions.iter().map(|condition| condition.column).collect();
        columns.sort_unstable();
        columns.dedup();
        let pick = |batch: &RecordBatch| {
            let values =
                |condition: &Condition| batch.column(columns.partition_point(|column| *column < condition.column));
            let may_pass = conditions.iter().all(|condition| condition.admits_one_of(values(condition)));
            Ok(Vec::from_iter(may_pass.then(|| 0..batch.num_rows())))
        };
        Ok(Some(self.find_rows(&columns, pick).await?).filter(|stretches| stretches.len() <= MOST_STRETCHES))
    }
}
