//! Rows by position, without reading the rows before them.

use std::ops::Range;

use anabranch_model::{OrBug, Result};
use arrow::array::{ArrayRef, RecordBatch, Scalar};
use arrow::compute::{concat_batches, kernels::cmp};
use futures::{StreamExt, TryStreamExt, stream};

use super::part::{Limit, Source};
use super::{Comparison, Part};
use crate::{Batches, cores};

pub struct Pages {
    parts: Vec<Part>,
    /// Where each part ends.
    ends: Vec<u64>,
}

impl Pages {
    pub async fn of(parts: Vec<Part>) -> Result<Self> {
        let count = async |part: Part| match part.known_rows() {
            Some(rows) => Ok(rows),
            None => tokio::spawn(async move { part.count().await }).await.or_bug()?,
        };
        let counts: Vec<_> = parts.iter().cloned().map(count).collect();
        let mut ends: Vec<u64> = stream::iter(counts).buffered(cores()).try_collect().await?;
        (1..ends.len()).for_each(|part| ends[part] += ends[part - 1]);
        Ok(Self { parts, ends })
    }

    pub fn row_count(&self) -> u64 {
        self.ends.last().copied().unwrap_or(0)
    }

    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    pub async fn read(&self, rows: Range<u64>) -> Result<Vec<RecordBatch>> {
        let mut batches = Vec::new();
        for index in self.ends.partition_point(|end| *end <= rows.start)..self.parts.len() {
            let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
            if start >= rows.end {
                break;
            }
            let within = rows.start.saturating_sub(start)..rows.end.min(self.ends[index]) - start;
            if !within.is_empty() {
                batches.extend(read_range(&self.parts[index], within).await?);
            }
        }
        Ok(batches)
    }
}

async fn read_range(part: &Part, rows: Range<u64>) -> Result<Vec<RecordBatch>> {
    let schema = part.state.schema();
    let columns = schema.all_columns();
    match &part.source {
        _ if part.has_positions() => part.read_rows(&columns, vec![rows]).try_collect().await,
        Source::Merged { files, limits } if !schema.arrow().field(schema.sort_columns()[0]).is_nullable() => {
            // The first key column alone finds the page; the others are read only around it.
            let keys = take(part.read(&schema.sort_columns()[..1], &[]), 0..rows.end).await?;
            let Some(first) = keys.first() else { return Ok(keys) };
            let keys: ArrayRef = concat_batches(&first.schema(), &keys).or_bug()?.column(0).clone();
            let (from, to) = (keys.slice(rows.start as usize, 1), keys.slice(keys.len() - 1, 1));
            let skipped = cmp::lt(&keys, &Scalar::new(&from)).or_bug()?.true_count() as u64;
            let limits = limits
                .iter()
                .cloned()
                .chain([Limit(Comparison::AtLeast, from), Limit(Comparison::AtMost, to)])
                .collect();
            let around = Part { source: Source::Merged { files: files.clone(), limits }, ..part.clone() };
            take(around.read(&columns, &[]), rows.start - skipped..rows.end - skipped).await
        }
        _ => take(part.read(&columns, &[]), rows).await,
    }
}

async fn take(mut batches: Batches, rows: Range<u64>) -> Result<Vec<RecordBatch>> {
    let (mut taken, mut start) = (Vec::new(), 0);
    while start < rows.end
        && let Some(batch) = batches.try_next().await?
    {
        let end = start + batch.num_rows() as u64;
        let (from, to) = (rows.start.max(start), rows.end.min(end));
        if from < to {
            taken.push(batch.slice((from - start) as usize, (to - from) as usize));
        }
        start = end;
    }
    Ok(taken)
}
