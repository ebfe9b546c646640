//! Work on all cores, with results in order and a bounded number of them in memory.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock, mpsc};

use anabranch_model::{Error, Result};
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// Not rayon's global pool: a caller that waits for results on one of its threads could starve it.
static POOL: LazyLock<Result<ThreadPool, ThreadPoolBuildError>> = LazyLock::new(|| {
    // A panic drops its sender, which the receiver reports; without a handler it would abort.
    ThreadPoolBuilder::new().thread_name(|n| format!("files-{n}")).panic_handler(drop).build()
});

/// Like `items.map(work)`, but running a few items ahead of the consumer.
pub(crate) fn map_ahead<T: Send + 'static, U: Send + 'static>(
    items: impl Iterator<Item = Result<T>> + Send,
    work: impl Fn(T) -> Result<U> + Send + Sync + 'static,
) -> Result<impl Iterator<Item = Result<U>> + Send> {
    let pool = POOL.as_ref().map_err(|cause| Error::internal(format!("No threads: {cause}")))?;
    let ahead = pool.current_num_threads() + 2;
    let work = Arc::new(work);
    let mut started = items.fuse().map(move |item| {
        let (sender, receiver) = mpsc::sync_channel(1);
        let work = work.clone();
        pool.spawn_fifo(move || drop(sender.send(item.and_then(&*work))));
        receiver
    });
    let mut running = VecDeque::new();
    Ok(std::iter::from_fn(move || {
        running.extend(started.by_ref().take(ahead - running.len()));
        let result = running.pop_front()?.recv();
        Some(result.unwrap_or_else(|_| Err(Error::internal("A thread that reads rows failed."))))
    }))
}
