//! Staged files. They are deleted when the last handle is dropped, unless they were kept.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anabranch_model::{OrBug, Result};
use bytes::Bytes;
use paimon::io::FileIO;

use crate::{Explain, Table};

#[derive(Clone)]
pub(crate) struct Scratch(Arc<Staged>);

struct Staged {
    table: Table,
    paths: Mutex<HashSet<String>>,
    /// A new table's whole directory, which must outlive the writes into it.
    _within: Option<Scratch>,
}

impl Scratch {
    pub fn new(table: &Table) -> Self {
        Self(Arc::new(Staged { table: table.clone(), paths: Mutex::default(), _within: None }))
    }

    pub fn child(&self) -> Self {
        Self(Arc::new(Staged { table: self.0.table.clone(), paths: Mutex::default(), _within: Some(self.clone()) }))
    }

    pub fn table(&self) -> &Table {
        &self.0.table
    }

    pub fn track(&self, path: &str) {
        self.paths().insert(path.to_owned());
    }

    pub async fn write(&self, path: String, content: Bytes) -> Result<()> {
        self.create(path, async move |table, path| table.storage().write(&path, content).await).await
    }

    /// For a file that the crate writes. Returns its size.
    pub async fn write_with<F>(
        &self,
        path: String,
        write: impl FnOnce(FileIO, String) -> F + Send + 'static,
    ) -> Result<i64>
    where
        F: Future<Output = paimon::Result<()>> + Send,
    {
        self.create(path, async move |table, path| {
            let written = write(table.file_io().clone(), path.clone()).await.explain();
            written.map_err(|error| anabranch_model::Error {
                message: format!("Cannot write {path}: {}", error.message),
                ..error
            })?;
            Ok(table.file_io().get_status(&path).await.reading(&path)?.size as i64)
        })
        .await
    }

    pub async fn link(&self, from: String, path: String) -> Result<()> {
        self.create(path, async move |table, path| table.storage().link(&from, &path).await).await
    }

    /// For a file that turned out to be only a step on the way. Does nothing to another's file.
    pub fn discard(&self, path: &str) {
        if self.paths().remove(path) {
            self.table().storage().discard(path);
        }
    }

    /// A published snapshot refers to the files now, or may.
    pub fn keep(&self) {
        self.paths().clear();
    }

    /// Runs on its own task, which holds this scratch, so that a cancelled statement cannot
    /// clean up before the file has appeared.
    async fn create<T: Send + 'static, F>(
        &self,
        path: String,
        work: impl FnOnce(Table, String) -> F + Send + 'static,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>> + Send,
    {
        self.track(&path);
        let writing = self.table().warehouse.0.writes.clone().read_owned().await;
        let scratch = self.clone();
        let task = tokio::spawn(async move {
            let outcome = work(scratch.table().clone(), path).await;
            drop(scratch);
            drop(writing);
            outcome
        });
        task.await.or_bug()?
    }

    fn paths(&self) -> MutexGuard<'_, HashSet<String>> {
        self.0.paths.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        for path in self.paths.get_mut().unwrap_or_else(PoisonError::into_inner).iter() {
            self.table.storage().discard(path);
        }
    }
}
