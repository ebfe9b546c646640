//! Streams of Arrow batches.

use std::ops::Range;
use std::pin::pin;
use std::sync::LazyLock;

use anabranch_model::{Error, OrBug, Result};
use arrow::array::{ArrayRef, RecordBatch, RecordBatchOptions};
use arrow::compute::{concat_batches, interleave_record_batch};
use arrow::datatypes::SchemaRef;
use futures::future::{Either, select};
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};

pub type Batches = BoxStream<'static, Result<RecordBatch>>;

pub(crate) const BATCH_ROWS: usize = 8192;

/// Below this length, gathering rows one by one beats copying stretches.
const LONG_STRETCH: usize = 64;

/// Some rows of the batch with this index.
pub(crate) type Stretch = (usize, Range<usize>);

pub fn cores() -> usize {
    // Each look reads several of the system's files.
    static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

pub fn from_batches(batches: Vec<RecordBatch>) -> Batches {
    stream::iter(batches).map(Ok).boxed()
}

pub fn lazily(open: impl Future<Output = Result<Batches>> + Send + 'static) -> Batches {
    stream::once(open).try_flatten().boxed()
}

/// Also right with no columns.
pub fn batch_of(schema: &SchemaRef, columns: Vec<ArrayRef>, rows: usize) -> Result<RecordBatch> {
    let options = RecordBatchOptions::new().with_row_count(Some(rows));
    RecordBatch::try_new_with_options(schema.clone(), columns, &options).or_bug()
}

/// Counts only what the batch shows of its buffers, as a slice shares a larger one.
pub fn memory_size(batch: &RecordBatch) -> usize {
    let size = |column: &ArrayRef| column.to_data().get_slice_memory_size().unwrap_or(column.get_array_memory_size());
    batch.columns().iter().map(size).sum()
}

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

/// Runs the stream on another task, a few batches ahead, until the result is dropped.
pub fn prefetched(mut batches: Batches) -> Batches {
    let (sender, mut receiver) = tokio::sync::mpsc::channel(4);
    let producer = tokio::spawn(async move {
        // The next batch may never come, so this cannot wait for it to learn that nobody wants it.
        while let Either::Right((Some(batch), _)) = select(pin!(sender.closed()), batches.next()).await {
            _ = sender.send(batch).await;
        }
    });
    // A producer that panics closes the channel too, and that must not pass for the end of the rows.
    let failure = stream::once(producer)
        .filter_map(async |ended| ended.err().map(|cause| Err(Error::internal(cause.to_string()))));
    stream::poll_fn(move |context| receiver.poll_recv(context)).chain(failure).boxed()
}

/// One stream after another, with the next few already running.
pub fn in_order(streams: Vec<Batches>) -> Batches {
    if streams.len() == 1 {
        return stream::iter(streams).flatten().boxed();
    }
    let start = |(mut waiting, mut running): (std::vec::IntoIter<Batches>, std::collections::VecDeque<Batches>)| async move {
        running.extend(waiting.by_ref().take(cores() - running.len()).map(prefetched));
        Some((running.pop_front()?, (waiting, running)))
    };
    stream::unfold((streams.into_iter(), Default::default()), start).flatten().boxed()
}
