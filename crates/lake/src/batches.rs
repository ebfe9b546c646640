//! Streams of Arrow batches.

use std::pin::pin;
use std::sync::{Arc, LazyLock};

use anabranch_model::{Error, OrBug, Result};
use arrow::array::{ArrayRef, RecordBatch, RecordBatchOptions};
use arrow::datatypes::SchemaRef;
use futures::future::select;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use tokio::sync::{Semaphore, mpsc};

pub type Batches = BoxStream<'static, Result<RecordBatch>>;

pub(crate) const BATCH_ROWS: usize = 8192;

/// How far a stream runs ahead of its reader. In bytes, so that one which filters out most rows gets far.
const AHEAD_BYTES: usize = 12 << 20;

pub fn cores() -> usize {
    // Each look reads several of the system's files.
    static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// How many streams or row groups are worked on at once, where each holds memory.
pub fn lanes() -> usize {
    cores().min(8)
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

/// Runs the stream on another task, somewhat ahead, from the first poll until the result is dropped.
pub fn prefetched(batches: Batches) -> Batches {
    lazily(async { Ok(started(batches)) })
}

/// One stream after another, with the next few already running.
pub fn in_order(streams: Vec<Batches>) -> Batches {
    if streams.len() == 1 {
        return stream::iter(streams).flatten().boxed();
    }
    let start = |(mut waiting, mut running): (std::vec::IntoIter<Batches>, std::collections::VecDeque<Batches>)| async move {
        running.extend(waiting.by_ref().take(lanes() - running.len()).map(started));
        Some((running.pop_front()?, (waiting, running)))
    };
    stream::unfold((streams.into_iter(), Default::default()), start).flatten().boxed()
}

fn started(mut batches: Batches) -> Batches {
    let (sender, mut receiver) = mpsc::unbounded_channel();
    let producer = tokio::spawn(async move {
        let room = Arc::new(Semaphore::new(AHEAD_BYTES));
        let produce = async {
            while let Some(batch) = batches.next().await {
                let bytes = batch.as_ref().map_or(0, memory_size).clamp(AHEAD_BYTES / 256, AHEAD_BYTES);
                _ = sender.send((batch, room.clone().acquire_many_owned(bytes as u32).await));
            }
        };
        // The next batch may never come, so this cannot wait for it to learn that nobody wants it.
        select(pin!(sender.closed()), pin!(produce)).await;
    });
    // A producer that panics closes the channel too, and that must not pass for the end of the rows.
    let failure = stream::once(producer)
        .filter_map(async |ended| ended.err().map(|cause| Err(Error::internal(cause.to_string()))));
    stream::poll_fn(move |context| receiver.poll_recv(context)).map(|(batch, _room)| batch).chain(failure).boxed()
}
