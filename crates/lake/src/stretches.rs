//! Rows chosen from several batches, in some order, without copying them until they are needed.

use std::ops::Range;

use anabranch_model::{OrBug, Result};
use arrow::array::RecordBatch;
use arrow::compute::{concat_batches, interleave_record_batch};

use crate::memory_size;

/// Below this length, gathering rows one by one beats copying stretches.
const LONG_STRETCH: usize = 64;

/// Some rows of the batch with this index.
pub(crate) type Stretch = (usize, Range<usize>);

/// The stretches, one after another, as one batch.
pub(crate) fn gather(batches: &[RecordBatch], stretches: &[Stretch]) -> Result<RecordBatch> {
    let slice = |(batch, rows): &Stretch| batches[*batch].slice(rows.start, rows.len());
    if let [only] = stretches {
        return Ok(slice(only));
    }
    if stretches.iter().map(|(_, rows)| rows.len()).sum::<usize>() >= stretches.len() * LONG_STRETCH {
        return concat_batches(&batches[0].schema(), &stretches.iter().map(slice).collect::<Vec<_>>()).or_bug();
    }
    let rows: Vec<_> = stretches.iter().flat_map(|(batch, rows)| rows.clone().map(|row| (*batch, row))).collect();
    interleave_record_batch(&batches.iter().collect::<Vec<_>>(), &rows).or_bug()
}

/// Adds a row, to the last stretch if it follows on.
pub(crate) fn extend_stretches(stretches: &mut Vec<Stretch>, batch: usize, row: usize) {
    match stretches.last_mut() {
        Some((last, rows)) if *last == batch && rows.end == row => rows.end += 1,
        _ => stretches.push((batch, row..row + 1)),
    }
}

/// Cuts the stretches into groups of `rows` rows.
pub(crate) fn in_groups(stretches: Vec<Stretch>, rows: usize) -> Vec<Vec<Stretch>> {
    let (mut groups, mut room) = (Vec::<Vec<Stretch>>::new(), 0);
    for (batch, mut range) in stretches {
        while !range.is_empty() {
            if room == 0 {
                groups.push(Vec::new());
                room = rows;
            }
            let length = range.len().min(room);
            let last = groups.len() - 1;
            groups[last].push((batch, range.start..range.start + length));
            range.start += length;
            room -= length;
        }
    }
    groups
}

/// About how many rows of the batches take up `bytes`. At least one.
pub(crate) fn rows_within(bytes: usize, batches: &[RecordBatch]) -> usize {
    let row_bytes = batches.first().map_or(1, |batch| memory_size(batch) / batch.num_rows().max(1));
    (bytes / row_bytes.max(1)).max(1)
}
