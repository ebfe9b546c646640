//! Work on all cores, with results in order and a bounded number of them in memory.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock, OnceLock, mpsc};

use anabranch_model::{Error, Result};
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// Run by each thread that reads or writes files, as it starts.
pub static ON_THREAD_START: OnceLock<fn()> = OnceLock::new();

/// Not rayon's global pool: a caller that waits for results on one of its threads could starve it.
pub(crate) fn pool() -> Result<&'static ThreadPool> {
    static POOL: LazyLock<Result<ThreadPool, ThreadPoolBuildError>> = LazyLock::new(|| {
        ThreadPoolBuilder::new()
            .thread_name(|n| format!("files-{n}"))
            .start_handler(|_| ON_THREAD_START.get().into_iter().for_each(|prepare| prepare()))
            // A panic drops its sender, which the receiver reports; without a handler it would abort.
            .panic_handler(drop)
            .build()
    });
    POOL.as_ref().map_err(|cause| Error::internal(format!("No threads: {cause}")))
}

/// Tasks under way. As an iterator, it waits for the oldest.
pub(crate) struct Tasks<U>(VecDeque<mpsc::Receiver<Result<U>>>);

impl<U: Send + 'static> Tasks<U> {
    pub fn new() -> Self {
        Self(VecDeque::new())
    }

    /// Once every core has work, waits for the oldest task and returns its result.
    pub fn start(&mut self, work: impl FnOnce() -> Result<U> + Send + 'static) -> Result<Option<U>> {
        let (pool, (sender, receiver)) = (pool()?, mpsc::sync_channel(1));
        pool.spawn_fifo(move || drop(sender.send(work())));
        self.0.push_back(receiver);
        if self.0.len() > pool.current_num_threads().min(16) + 1 { self.next().transpose() } else { Ok(None) }
    }
}

impl<U> Iterator for Tasks<U> {
    type Item = Result<U>;

    fn next(&mut self) -> Option<Result<U>> {
        Some(self.0.pop_front()?.recv().unwrap_or_else(|_| Err(Error::internal("A thread that handles rows failed."))))
    }
}

/// Like `items.map(work)`, but running a few items ahead of the consumer.
pub(crate) fn map_ahead<T: Send + 'static, U: Send + 'static>(
    items: impl Iterator<Item = Result<T>> + Send,
    work: impl Fn(T) -> Result<U> + Send + Sync + 'static,
) -> impl Iterator<Item = Result<U>> + Send {
    let (mut items, work, mut tasks) = (items.fuse(), Arc::new(work), Tasks::new());
    std::iter::from_fn(move || {
        let start = |item: Result<T>| {
            let work = work.clone();
            tasks.start(move || work(item?)).transpose()
        };
        items.find_map(start).or_else(|| tasks.next())
    })
}
