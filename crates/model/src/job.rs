//! One running command: where it reports progress, and how it learns that it was cancelled.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use crate::{Error, Progress, Result};

#[derive(Clone, Default)]
pub struct Job {
    cancellation: CancellationToken,
    listener: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Job {
    pub fn reporting_to(listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { listener: Some(Arc::new(listener)), ..Self::default() }
    }

    pub fn report(&self, step: impl Into<String>, fraction: Option<f64>) {
        if let Some(listener) = &self.listener {
            listener(Progress { step: step.into(), fraction });
        }
    }

    pub fn cancel(&self) {
        self.cancellation.cancel();
    }

    /// For loops that never await.
    pub fn check(&self) -> Result<()> {
        if self.cancellation.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }

    /// Drops `work` on cancellation, so it must not hold a step that publishes.
    pub async fn cancellable<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.check()?;
        self.cancellation.run_until_cancelled(work).await.unwrap_or_else(|| Err(Error::cancelled()))
    }
}
