//! How the page runs a command, and cancels one that is running.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anabranch_app::App;
use anabranch_model::{Error, Job, Progress, Result};
use serde_json::Value;
use tauri::State;
use tauri::ipc::Channel;

use crate::paths::Granted;

/// The page is drawn again for each report, and an import makes hundreds a second.
const PROGRESS_PAUSE: Duration = Duration::from_millis(250);

#[tauri::command]
pub async fn call(
    app: State<'_, App>,
    jobs: State<'_, Jobs>,
    granted: State<'_, Granted>,
    command: String,
    request: Value,
    job: u32,
    progress: Channel<Progress>,
) -> Result<Value> {
    granted.check(&app, &command, &request)?;
    let running = job_reporting_to(progress);
    if let Some(Slot::CancelledEarly) = jobs.slots().insert(job, Slot::Running(running.clone())) {
        running.cancel();
    }
    // On a task of its own, a panic becomes an answer and does not leave the page waiting for ever.
    let app = app.inner().clone();
    let reply = tokio::spawn(async move { app.call(&command, request, running).await }).await;
    jobs.slots().remove(&job);
    reply.unwrap_or_else(|panic| {
        tracing::error!(%panic, "a command panicked");
        Err(Error::internal(format!("Anabranch hit a bug: {panic}")))
    })
}

fn job_reporting_to(page: Channel<Progress>) -> Job {
    let last_sent = Mutex::new((String::new(), Instant::now()));
    Job::reporting_to(move |progress| {
        let mut last = last_sent.lock().unwrap_or_else(PoisonError::into_inner);
        if last.0 == progress.step && last.1.elapsed() < PROGRESS_PAUSE {
            return;
        }
        *last = (progress.step.clone(), Instant::now());
        if let Err(error) = page.send(progress) {
            tracing::debug!(%error, "the page no longer listens for progress");
        }
    })
}

/// Runs on the main thread, because the job to be cancelled may be keeping every worker busy.
#[tauri::command]
pub fn cancel(jobs: State<'_, Jobs>, job: u32) {
    jobs.slots().entry(job).or_insert(Slot::CancelledEarly).cancel();
}

/// By the id that the page gave each.
#[derive(Default)]
pub struct Jobs(Mutex<HashMap<u32, Slot>>);

enum Slot {
    Running(Job),
    /// A cancellation can overtake a call that is waiting for a worker.
    CancelledEarly,
}

impl Jobs {
    pub fn cancel_all(&self) {
        self.slots().values().for_each(Slot::cancel);
    }

    fn slots(&self) -> MutexGuard<'_, HashMap<u32, Slot>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Slot {
    fn cancel(&self) {
        if let Self::Running(job) = self {
            job.cancel();
        }
    }
}
