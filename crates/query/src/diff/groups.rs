//! The rows that differ between two versions, grouped by key, in key order.

use std::sync::{Arc, Mutex, PoisonError};

use anabranch_lake::{Batches, Changed, Spool, from_batches, in_order, lanes, lazily, prefetched};
use anabranch_model::Result;
use arrow::array::{AsArray, RecordBatch};
use arrow::datatypes::{Int64Type, UInt32Type};
use datafusion::datasource::provider_as_source;
use datafusion::logical_expr::{LogicalPlanBuilder, col};
use futures::{StreamExt, TryStreamExt};

use super::Side;
use super::cancel::{Detail, Unmatched, unmatched};
use crate::Session;
use crate::error::InOurWords;
use crate::plan::{run, stream_table};

/// A row's bytes, and how many copies of it.
pub(crate) type Copies = (Arc<[u8]>, u64);

/// With no key, a group is one distinct row.
pub(crate) struct Group {
    pub key: Vec<u8>,
    pub removed: Vec<Copies>,
    pub added: Vec<Copies>,
}

pub(crate) struct Groups {
    /// Batches of `Unmatched`.
    sorted: Batches,
    current: Option<RecordBatch>,
    at: usize,
}

impl Groups {
    pub fn of(session: &Session, sides: [Side; 2], changed: &Changed, detail: Detail) -> Self {
        let shares = changed.read();
        let budget = session.executor.memory_limit / 16 / shares.len().clamp(1, lanes());
        let rows =
            in_order(shares.into_iter().map(|rows| unmatched(rows, sides.clone(), budget, detail.clone())).collect());
        Self { sorted: lazily(sorted(session.clone(), rows)), current: None, at: 0 }
    }

    pub async fn next(&mut self) -> Result<Option<Group>> {
        loop {
            let (mut key, mut rows) = (None::<Vec<u8>>, Vec::<(Arc<[u8]>, i64)>::new());
            while let Some((row, key_length, change)) = self.peek().await? {
                if key.get_or_insert_with(|| row[..key_length].to_vec()) != &row[..key_length] {
                    break;
                }
                rows.push((row.into(), change));
                self.at += 1;
            }
            let Some(key) = key else { return Ok(None) };
            rows.sort_unstable();
            rows.dedup_by(|(row, change), (kept, total)| (row == kept).then(|| *total += *change).is_some());
            let side = |sign: i64| {
                rows.iter()
                    .filter(|(_, change)| change.signum() == sign)
                    .map(|(row, change)| (row.clone(), change.unsigned_abs()))
                    .collect()
            };
            if rows.iter().any(|(_, change)| *change != 0) {
                return Ok(Some(Group { key, removed: side(-1), added: side(1) }));
            }
        }
    }

    async fn peek(&mut self) -> Result<Option<(&[u8], usize, i64)>> {
        while self.current.as_ref().is_none_or(|batch| self.at == batch.num_rows()) {
            let Some(batch) = self.sorted.try_next().await? else {
                self.sorted = from_batches(Vec::new());
                return Ok(None);
            };
            (self.current, self.at) = (Some(batch), 0);
        }
        Ok(self.current.as_ref().map(|batch| {
            let key_length = batch.column(1).as_primitive::<UInt32Type>().value(self.at) as usize;
            (
                batch.column(0).as_binary::<i64>().value(self.at),
                key_length,
                batch.column(2).as_primitive::<Int64Type>().value(self.at),
            )
        }))
    }
}

/// Rows that come in key order, as those of one bucket do, are spared the sort.
async fn sorted(session: Session, mut rows: Batches) -> Result<Batches> {
    let (mut spool, mut last) = (Spool::default(), Vec::new());
    while let Some(batch) = rows.try_next().await? {
        let (all, lengths) = (batch.column(0).as_binary::<i64>(), batch.column(1).as_primitive::<UInt32Type>());
        let mut keys = (0..batch.num_rows()).map(|row| &all.value(row)[..lengths.value(row) as usize]);
        if !std::iter::once(last.as_slice()).chain(keys.clone()).is_sorted() {
            return sort(&session, Arc::new(spool).stream().chain(from_batches(vec![batch])).chain(rows).boxed()).await;
        }
        last = keys.next_back().unwrap_or(&last).to_vec();
        spool.push(batch)?;
    }
    // Read directly it would never wait, and so never let a cancellation be heard.
    Ok(prefetched(Arc::new(spool).stream()))
}

async fn sort(session: &Session, rows: Batches) -> Result<Batches> {
    let rows = Mutex::new(Some(rows));
    let once =
        move || rows.lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or_else(|| from_batches(Vec::new()));
    let table = provider_as_source(stream_table(Unmatched::default().finish()?.schema(), once)?);
    let plan =
        LogicalPlanBuilder::scan("changes", table, None).and_then(|rows| rows.sort_by([col("row")])?.build()).ours()?;
    let mut state = session.frugal().state()?;
    state.config_mut().options_mut().execution.target_partitions = 1;
    Ok(run(state, plan).await?.batches)
}
