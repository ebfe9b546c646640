//! The rows that differ between two versions, grouped by key, in key order.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use anabranch_lake::{Batches, Changed, from_batches};
use anabranch_model::{OrBug, Result};
use arrow::array::{ArrayRef, AsArray, Int64Array, LargeBinaryArray, RecordBatch, UInt32Array};
use arrow::datatypes::{Int64Type, UInt32Type};
use arrow::row::Rows;
use datafusion::datasource::provider_as_source;
use datafusion::logical_expr::{LogicalPlanBuilder, col};
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt, stream};

use super::{CHUNK_ROWS, Side};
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
    /// Row, key length and change in the number of copies.
    sorted: Batches,
    current: Option<RecordBatch>,
    at: usize,
}

impl Groups {
    pub async fn of(session: &Session, sides: [Side; 2], changed: &Changed) -> Result<Self> {
        let [before, after] = changed.read();
        let [old, new] = sides;
        let cancelling = Cancelling {
            sides: [Cursor::new(before, old), Cursor::new(after, new)],
            unmatched: HashMap::new(),
            bytes: 0,
            budget: session.executor.memory_limit / 16,
        };
        let unmatched = stream::try_unfold(cancelling, async |mut cancelling| {
            Ok(cancelling.next().await?.map(|batches| (from_batches(batches), cancelling)))
        });
        let unmatched = Mutex::new(Some(unmatched.try_flatten().boxed()));
        let once = move || {
            unmatched.lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or_else(|| from_batches(Vec::new()))
        };
        let table = provider_as_source(stream_table(batch_of(&[])?.schema(), once)?);
        let plan = LogicalPlanBuilder::scan("changes", table, None)
            .and_then(|rows| rows.sort_by([col("row")])?.build())
            .ours()?;
        let mut state = session.frugal().state()?;
        state.config_mut().options_mut().execution.target_partitions = 1;
        Ok(Self { sorted: run(state, plan).await?.batches, current: None, at: 0 })
    }

    pub async fn next(&mut self) -> Result<Option<Group>> {
        loop {
            let (mut key, mut rows) = (None::<Vec<u8>>, Vec::<(Arc<[u8]>, i64)>::new());
            while let Some((row, key_length, change)) = self.peek().await? {
                if key.get_or_insert_with(|| row[..key_length].to_vec()) != &row[..key_length] {
                    break;
                }
                match rows.last_mut() {
                    Some((last, total)) if **last == *row => *total += change,
                    _ => rows.push((row.into(), change)),
                }
                self.at += 1;
            }
            let Some(key) = key else { return Ok(None) };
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

struct Unmatched {
    key_length: u32,
    change: i64,
}

/// Reads both sides in step. While their rows come in the same order, it holds only the differences.
struct Cancelling {
    sides: [Cursor; 2],
    unmatched: HashMap<Box<[u8]>, Unmatched>,
    bytes: usize,
    budget: usize,
}

struct Cursor {
    encoded: BoxStream<'static, Result<(Rows, Option<Rows>)>>,
    current: Option<(Rows, Option<Rows>)>,
    at: usize,
}

impl Cursor {
    fn new(batches: Batches, side: Side) -> Self {
        let encode = move |batch: Result<RecordBatch>| {
            let side = side.clone();
            async move { side.encode(batch?).await }
        };
        Self { encoded: batches.map(encode).buffered(2).fuse().boxed(), current: None, at: 0 }
    }

    async fn fill(&mut self) -> Result<()> {
        while self.row().is_none() {
            (self.current, self.at) = (self.encoded.try_next().await?, 0);
            if self.current.is_none() {
                break;
            }
        }
        Ok(())
    }

    fn row(&self) -> Option<&[u8]> {
        self.current.as_ref().filter(|(rows, _)| self.at < rows.num_rows()).map(|(rows, _)| rows.row(self.at).data())
    }

    fn is_spent(&self) -> bool {
        self.current.is_some() && self.row().is_none()
    }
}

impl Cancelling {
    /// Gives up what is unmatched when it outgrows the budget, and at the end. The sort cancels the rest.
    async fn next(&mut self) -> Result<Option<Vec<RecordBatch>>> {
        while self.bytes < self.budget {
            self.sides[0].fill().await?;
            self.sides[1].fill().await?;
            if self.sides.iter().all(|side| side.current.is_none()) {
                break;
            }
            while !self.sides.iter().any(Cursor::is_spent) {
                self.step();
            }
        }
        self.bytes = 0;
        let rows: Vec<_> = self.unmatched.drain().collect();
        (!rows.is_empty()).then(|| rows.chunks(CHUNK_ROWS).map(batch_of).collect()).transpose()
    }

    fn step(&mut self) {
        if self.sides[0].row() == self.sides[1].row() {
            return self.sides.iter_mut().for_each(|side| side.at += 1);
        }
        // A row that the other side has already passed lets this side catch up alone.
        let catches_up = |side: usize| {
            self.sides[side]
                .row()
                .and_then(|row| self.unmatched.get(row))
                .is_some_and(|seen| (seen.change > 0) == (side == 0))
        };
        match (0..2).find(|side| catches_up(*side)) {
            Some(side) => self.take(side),
            None => (0..2).for_each(|side| self.take(side)),
        }
    }

    fn take(&mut self, side: usize) {
        let (cursor, change) = (&self.sides[side], if side == 0 { -1 } else { 1 });
        let (Some(row), Some((_, keys))) = (cursor.row(), &cursor.current) else { return };
        match self.unmatched.get_mut(row) {
            Some(seen) if seen.change == -change => {
                self.unmatched.remove(row);
                self.bytes -= row.len() + 64;
            }
            Some(seen) => seen.change += change,
            None => {
                let key_length = keys.as_ref().map_or(row.len(), |keys| keys.row(cursor.at).data().len()) as u32;
                self.unmatched.insert(row.into(), Unmatched { key_length, change });
                self.bytes += row.len() + 64;
            }
        }
        self.sides[side].at += 1;
    }
}

fn batch_of(rows: &[(Box<[u8]>, Unmatched)]) -> Result<RecordBatch> {
    RecordBatch::try_from_iter([
        ("row", Arc::new(LargeBinaryArray::from_iter_values(rows.iter().map(|(row, _)| row))) as ArrayRef),
        ("key_length", Arc::new(UInt32Array::from_iter_values(rows.iter().map(|(_, of)| of.key_length)))),
        ("change", Arc::new(Int64Array::from_iter_values(rows.iter().map(|(_, of)| of.change)))),
    ])
    .or_bug()
}
