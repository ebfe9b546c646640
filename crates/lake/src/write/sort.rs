//! Puts one bucket's buffered rows in key order, and settles rows that share a key.

use anabranch_model::Result;
use arrow::array::{AsArray, RecordBatch};
use arrow::datatypes::{Int8Type, Int64Type};
use arrow::row::{Row, Rows};

use crate::read::{Precedence, is_retraction};
use crate::stretches::{Stretch, extend_stretches};
use crate::{RowCodec, Schema};

/// Buffered batches, which end with sequence number and kind, ready to be compared.
pub(super) struct Sortable {
    batches: Vec<RecordBatch>,
    keys: Vec<Rows>,
    ranks: Vec<Option<Rows>>,
    precedence: Precedence,
}

/// By key, and within a key the winner last.
pub(super) struct Sorted<'a> {
    of: &'a Sortable,
    entries: Vec<Entry>,
}

/// A key's first bytes, which settle most comparisons without a cache miss.
type Prefix = [u64; 2];

#[derive(Clone, Copy)]
struct Entry {
    prefix: Prefix,
    batch: u32,
    row: u32,
}

impl Sortable {
    pub fn new(schema: &Schema, batches: &[RecordBatch]) -> Result<Self> {
        let columns = schema.sort_columns();
        let codec = RowCodec::of_columns(schema.arrow(), &columns)?;
        let precedence = Precedence::new(schema, schema.sequence_columns())?;
        Ok(Self {
            keys: batches
                .iter()
                .map(|batch| codec.encode(columns.iter().map(|column| batch.column(*column))))
                .collect::<Result<_>>()?,
            ranks: batches.iter().map(|batch| precedence.ranks(batch)).collect::<Result<_>>()?,
            batches: batches.to_vec(),
            precedence,
        })
    }

    pub fn sort(&self, rows: &[Stretch]) -> Sorted<'_> {
        let entry = |batch: usize, row: usize| Entry {
            prefix: prefix_of(self.keys[batch].row(row)),
            batch: batch as u32,
            row: row as u32,
        };
        let mut entries: Vec<_> =
            rows.iter().flat_map(|(batch, rows)| rows.clone().map(|row| entry(*batch, row))).collect();
        // The stable sort makes use of the order within each batch.
        entries.sort_by(|a, b| {
            a.prefix
                .cmp(&b.prefix)
                .then_with(|| self.key(a).cmp(&self.key(b)))
                .then_with(|| self.standing(a).cmp(&self.standing(b)))
        });
        Sorted { of: self, entries }
    }

    fn key(&self, entry: &Entry) -> Row<'_> {
        self.keys[entry.batch as usize].row(entry.row as usize)
    }

    fn kind(&self, entry: &Entry) -> i8 {
        let batch = &self.batches[entry.batch as usize];
        batch.column(batch.num_columns() - 1).as_primitive::<Int8Type>().value(entry.row as usize)
    }

    fn standing(&self, entry: &Entry) -> impl Ord + use<'_> {
        let (batch, row) = (&self.batches[entry.batch as usize], entry.row as usize);
        let number = batch.column(batch.num_columns() - 2).as_primitive::<Int64Type>().value(row);
        self.precedence.standing(
            self.ranks[entry.batch as usize].as_ref().map(|ranks| ranks.row(row)),
            number,
            self.kind(entry),
        )
    }
}

impl Sorted<'_> {
    pub fn all(&self) -> Vec<Stretch> {
        stretches(self.entries.iter())
    }

    pub fn winners(&self) -> Vec<Stretch> {
        stretches(self.by_key().filter_map(<[Entry]>::last))
    }

    pub fn repeats_a_key(&self) -> bool {
        self.by_key().any(|rows| rows.len() > 1)
    }

    pub fn only(&self, retractions: bool) -> Vec<Stretch> {
        stretches(self.entries.iter().filter(|entry| is_retraction(self.of.kind(entry)) == retractions))
    }

    fn by_key(&self) -> impl Iterator<Item = &[Entry]> {
        self.entries.chunk_by(|a, b| a.prefix == b.prefix && self.of.key(a) == self.of.key(b))
    }
}

/// One for each row. With no key, all are equal.
pub(super) fn key_prefixes(schema: &Schema, batch: &RecordBatch) -> Result<Vec<Prefix>> {
    let columns = schema.sort_columns();
    if columns.is_empty() {
        return Ok(vec![Prefix::default(); batch.num_rows()]);
    }
    let keys =
        RowCodec::of_columns(schema.arrow(), &columns)?.encode(columns.iter().map(|column| batch.column(*column)))?;
    Ok(keys.iter().map(prefix_of).collect())
}

fn prefix_of(key: Row) -> Prefix {
    let (key, mut start) = (key.data(), [0; 16]);
    start[..key.len().min(16)].copy_from_slice(&key[..key.len().min(16)]);
    let prefix = u128::from_be_bytes(start);
    [(prefix >> 64) as u64, prefix as u64]
}

fn stretches<'a>(entries: impl Iterator<Item = &'a Entry>) -> Vec<Stretch> {
    let mut stretches = Vec::new();
    entries.for_each(|entry| extend_stretches(&mut stretches, entry.batch as usize, entry.row as usize));
    stretches
}
