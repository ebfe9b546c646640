//! Reads two versions in step, and drops the rows that both hold. It may miss some, which the sort then cancels.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use anabranch_lake::{Batches, ChangedRows, from_batches};
use anabranch_model::{OrBug, Result};
use arrow::array::{ArrayBuilder, ArrayRef, Int64Builder, LargeBinaryBuilder, RecordBatch, UInt32Builder};
use arrow::row::Rows;
use foldhash::fast::RandomState;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt, stream};

use super::{CHUNK_ROWS, Side};

/// Batches of `Unmatched`. `budget` bounds the bytes that are held while a match may still come.
pub(super) fn unmatched(rows: ChangedRows, [old, new]: [Side; 2], budget: usize, detail: Detail) -> Batches {
    let ChangedRows { sides: [before, after], is_in_key_order } = rows;
    let cancelling = Cancelling {
        sides: [Cursor::new(before, old), Cursor::new(after, new)],
        is_in_key_order,
        waiting: HashMap::default(),
        bytes: 0,
        budget,
        output: Unmatched { detail, ..Unmatched::default() },
    };
    let batches = stream::try_unfold(cancelling, async |mut cancelling| {
        Ok(cancelling.next().await?.map(|batches| (from_batches(batches), cancelling)))
    });
    batches.try_flatten().boxed()
}

/// What is kept of a row after its key.
#[derive(Clone, Default)]
pub(crate) enum Detail {
    #[default]
    Values,
    /// Enough to count the rows that differ, and far less to sort.
    Hash(foldhash::quality::RandomState),
}

/// Rows, each with the length of the key that it begins with and the change in its number of copies.
#[derive(Default)]
pub(super) struct Unmatched {
    rows: LargeBinaryBuilder,
    key_lengths: UInt32Builder,
    changes: Int64Builder,
    detail: Detail,
}

impl Unmatched {
    fn push(&mut self, row: &[u8], Count { key_length, change }: Count) {
        match (&self.detail, row.split_at(key_length as usize)) {
            (Detail::Hash(hasher), (key, values @ [_, ..])) => {
                self.rows.append_value([key, &hasher.hash_one(values).to_be_bytes()].concat());
            }
            _ => self.rows.append_value(row),
        }
        self.key_lengths.append_value(key_length);
        self.changes.append_value(change);
    }

    pub fn finish(&mut self) -> Result<RecordBatch> {
        RecordBatch::try_from_iter([
            ("row", Arc::new(self.rows.finish()) as ArrayRef),
            ("key_length", Arc::new(self.key_lengths.finish())),
            ("change", Arc::new(self.changes.finish())),
        ])
        .or_bug()
    }
}

#[derive(Clone, Copy)]
struct Count {
    key_length: u32,
    change: i64,
}

struct Cancelling {
    sides: [Cursor; 2],
    is_in_key_order: bool,
    /// In any other order, the rows that one side has passed and the other may still come to.
    waiting: HashMap<Box<[u8]>, Count, RandomState>,
    bytes: usize,
    budget: usize,
    output: Unmatched,
}

impl Cancelling {
    /// Gives up on the rows that wait when they outgrow the budget, and at the end.
    async fn next(&mut self) -> Result<Option<Vec<RecordBatch>>> {
        while self.bytes < self.budget && self.output.rows.values_slice().len() < self.budget.min(1 << 20) {
            let [before, after] = &mut self.sides;
            futures::try_join!(before.fill(), after.fill())?;
            if self.sides.iter().all(|side| side.current.is_none()) {
                break;
            }
            while !self.sides.iter().any(Cursor::is_spent) {
                self.step();
            }
        }
        self.bytes = 0;
        let mut batches = Vec::new();
        for (row, count) in self.waiting.drain() {
            self.output.push(&row, count);
            if self.output.rows.len() >= CHUNK_ROWS {
                batches.push(self.output.finish()?);
            }
        }
        if !self.output.rows.is_empty() {
            batches.push(self.output.finish()?);
        }
        Ok((!batches.is_empty()).then_some(batches))
    }

    fn step(&mut self) {
        let rows = self.sides.each_ref().map(Cursor::row);
        let lesser = match rows {
            [Some(before), Some(after)] => match before.cmp(after) {
                Ordering::Equal => return self.sides.iter_mut().for_each(|side| side.at += 1),
                order => usize::from(order.is_gt()),
            },
            [before, _] => usize::from(before.is_none()),
        };
        // A row's bytes begin with its key, so the other side is past the place where its match would be.
        if self.is_in_key_order {
            return self.take(lesser);
        }
        // A row that the other side has already passed lets this side catch up alone.
        let catches_up = |side: usize| {
            rows[side].and_then(|row| self.waiting.get(row)).is_some_and(|seen| (seen.change > 0) == (side == 0))
        };
        match (0..2).find(|side| catches_up(*side)) {
            Some(side) => self.take(side),
            None => (0..2).for_each(|side| self.take(side)),
        }
    }

    fn take(&mut self, side: usize) {
        let (cursor, change) = (&self.sides[side], if side == 0 { -1 } else { 1 });
        let (Some(row), Some((_, keys))) = (cursor.row(), &cursor.current) else { return };
        let key_length = keys.as_ref().map_or(row.len(), |keys| keys.row(cursor.at).data().len()) as u32;
        match self.waiting.get_mut(row) {
            Some(seen) if seen.change == -change => {
                self.waiting.remove(row);
                self.bytes -= row.len() + 64;
            }
            Some(seen) => seen.change += change,
            None if self.is_in_key_order => self.output.push(row, Count { key_length, change }),
            None => {
                self.waiting.insert(row.into(), Count { key_length, change });
                self.bytes += row.len() + 64;
            }
        }
        self.sides[side].at += 1;
    }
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
