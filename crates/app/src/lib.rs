//! One function per command. The window and the command line both come through here.

mod activity;
mod catalogs;
mod cells;
mod connections;
mod edit;
mod export;
mod grid;
mod history;
mod home;
mod import;
mod manage;
mod queries;
mod row_sets;
mod sample;
mod secrets;
mod sql;
mod trace;
mod window_state;
mod writing;

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

pub use anabranch_lake::{Fault, Interceptor};
use anabranch_model::{Error, Job, OrBug, Result};
use anabranch_query::{Executor, Rows, Session};
pub use anabranch_query::{RowStream, is_query};
use serde_json::Value;

pub use self::home::{Home, LogGuard, log_to_file};
pub use self::sql::Reply;
use self::writing::OpenReview;

const DEFAULT_MEMORY_MB: usize = 2048;
const LEAST_MEMORY_MB: usize = 64;

#[derive(Clone)]
pub struct App(Arc<Shared>);

struct Shared {
    home: Home,
    memory_limit: usize,
    executor: Executor,
    author: String,
    secrets: secrets::Secrets,
    slot: OnceLock<Result<window_state::Slot>>,
    catalogs: Mutex<Vec<anabranch_lake::Warehouse>>,
    row_sets: Mutex<HashMap<u32, Rows>>,
    reviews: Mutex<HashMap<u32, OpenReview>>,
    /// The files that were last looked at, which an import is likely to follow.
    inspected: Mutex<Option<Arc<anabranch_files::Source>>>,
    last_id: AtomicU32,
}

pub fn runtime() -> Result<tokio::runtime::Runtime> {
    runtime_builder().build().or_bug()
}

/// `prepare` is run by every thread of the engine, as it starts.
pub fn runtime_with(prepare: fn()) -> Result<tokio::runtime::Runtime> {
    anabranch_files::ON_THREAD_START.get_or_init(|| prepare);
    runtime_builder().on_thread_start(prepare).build().or_bug()
}

fn runtime_builder() -> tokio::runtime::Builder {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    // Planning a long expression recurses deeply. Spare workers answer the window while a query fills the cores.
    builder.enable_all().worker_threads(anabranch_lake::cores() + 2).thread_stack_size(64 << 20);
    builder
}

/// In bytes: `ANABRANCH_MEMORY_MB`, or the default. Past it, statements spill to disk.
pub fn memory_limit() -> Result<usize> {
    let Ok(text) = std::env::var("ANABRANCH_MEMORY_MB") else { return Ok(DEFAULT_MEMORY_MB << 20) };
    let megabytes =
        text.parse::<u32>().ok().map(|megabytes| megabytes as usize).filter(|megabytes| *megabytes >= LEAST_MEMORY_MB);
    megabytes.map(|megabytes| megabytes << 20).ok_or_else(|| {
        Error::invalid(format!("ANABRANCH_MEMORY_MB must be a whole number from {LEAST_MEMORY_MB}, not '{text}'."))
    })
}

impl App {
    /// With no catalog open.
    pub fn new(home: Home, memory_limit: usize) -> Self {
        Self(Arc::new(Shared {
            secrets: secrets::Secrets::new(home.clone()),
            slot: OnceLock::new(),
            home,
            memory_limit,
            executor: Executor::new(memory_limit),
            author: anabranch_lake::user_name(),
            catalogs: Mutex::default(),
            row_sets: Mutex::default(),
            reviews: Mutex::default(),
            inspected: Mutex::default(),
            last_id: AtomicU32::new(0),
        }))
    }

    /// Runs a command by name. A panic fails the command, not the caller.
    pub async fn call(&self, command: &str, request: Value, job: Job) -> Result<Value> {
        use anabranch_model::*;
        let app = self.clone();
        macro_rules! dispatch {
            ($($name:ident($request:ty) -> $reply:ty;)*) => {
                match command {
                    $(stringify!($name) => tokio::spawn(async move {
                        let request: $request = serde_json::from_str(&request.to_string()).or_bug()?;
                        let reply: $reply = app.$name(request, &job).await?;
                        serde_json::to_value(reply).or_bug()
                    }),)*
                    _ => return Err(Error::internal(format!("There is no command '{command}'."))),
                }
            };
        }
        let outcome = commands!(dispatch).await.or_bug().flatten();
        // Only the kind: a message can quote the user's data.
        outcome.inspect_err(|error| tracing::warn!(command, kind = ?error.kind, "failed"))
    }

    /// Discards whatever is staged, and waits until its files are gone.
    pub async fn close(&self) {
        locked(&self.0.row_sets).clear();
        locked(&self.0.reviews).clear();
        locked(&self.0.inspected).take();
        for catalog in self.warehouses() {
            catalog.settle().await;
        }
    }

    fn session(&self, job: &Job) -> Session {
        self.0.executor.session(self.warehouses(), self.0.author.clone(), job.clone())
    }

    fn next_id(&self) -> u32 {
        self.0.last_id.fetch_add(1, Ordering::Relaxed) + 1
    }
}

/// Nothing here is left half-changed by a panic, so a poisoned lock is still good.
fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
