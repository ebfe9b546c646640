//! Staged files. They are deleted when the last handle is dropped, unless they were kept.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anabranch_model::{OrBug, Result};
use bytes::Bytes;
use futures::FutureExt;
use futures::future::BoxFuture;
use paimon::io::FileIO;

use super::journal::Journal;
use crate::overlay::{InMemory, file_io};
use crate::{Explain, Table};

pub(crate) type Creation = BoxFuture<'static, Result<()>>;

#[derive(Clone)]
pub(crate) struct Scratch(Arc<Staged>);

struct Staged {
    table: Table,
    files: Mutex<Files>,
    /// A new table's whole directory, which must outlive the writes into it.
    _within: Option<Scratch>,
}

#[derive(Default)]
struct Files {
    paths: HashSet<String>,
    journal: Option<Journal>,
}

impl Scratch {
    pub fn new(table: &Table) -> Self {
        Self(Arc::new(Staged { table: table.clone(), files: Mutex::default(), _within: None }))
    }

    pub fn child(&self) -> Self {
        Self(Arc::new(Staged { table: self.0.table.clone(), files: Mutex::default(), _within: Some(self.clone()) }))
    }

    pub fn table(&self) -> &Table {
        &self.0.table
    }

    /// A write goes ahead without a journal, which only saves disk space after a crash.
    pub fn track(&self, path: &str) {
        let mut files = self.files();
        if files.paths.insert(path.to_owned()) {
            files.journal = files.journal.take().or_else(|| Journal::start(self.table()).ok());
            files.journal.iter_mut().for_each(|journal| _ = journal.add(&path));
        }
    }

    /// Starts at once, before it is awaited.
    pub fn write(&self, path: String, content: Bytes) -> Creation {
        self.create(path, async move |table, path| table.storage().write(&path, content).await)
    }

    /// For a file that the crate encodes. Returns its size.
    pub async fn write_with<F>(&self, path: String, encode: impl FnOnce(FileIO, String) -> F) -> Result<i64>
    where
        F: Future<Output = paimon::Result<()>>,
    {
        let (memory, name) = (file_io(InMemory::new()?)?, "/encoded");
        encode(memory.clone(), name.to_owned()).await.explain()?;
        let content = memory.new_input(name).explain()?.read().await.explain()?;
        let size = content.len() as i64;
        self.write(path, content).await.map(|()| size)
    }

    pub async fn link(&self, from: String, path: String) -> Result<()> {
        self.create(path, async move |table, path| table.storage().copy(&from, &path).await).await
    }

    /// For a file that turned out to be only a step on the way. Does nothing to another's file.
    pub fn discard(&self, path: &str) {
        if self.files().paths.remove(path) {
            self.table().storage().discard(vec![path.to_owned()], drop);
        }
    }

    /// A published snapshot refers to the files now.
    pub fn keep(&self) {
        *self.files() = Files::default();
    }

    /// A snapshot may refer to the files. A later run will find out.
    pub fn keep_for_now(&self) {
        std::mem::take(&mut *self.files()).journal.into_iter().for_each(Journal::leave_for_later);
    }

    /// Runs on its own task, which holds this scratch, so that a cancelled statement cannot
    /// clean up before the file has appeared.
    fn create<F>(&self, path: String, work: impl FnOnce(Table, String) -> F + Send + 'static) -> Creation
    where
        F: Future<Output = Result<()>> + Send,
    {
        self.track(&path);
        let (scratch, running) = (self.clone(), self.table().storage().in_background());
        let task = tokio::spawn(async move {
            let outcome = work(scratch.table().clone(), path).await;
            drop(scratch);
            drop(running);
            outcome
        });
        task.map(|ended| ended.or_bug()?).boxed()
    }

    fn files(&self) -> MutexGuard<'_, Files> {
        self.0.files.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        let Files { paths, journal } = std::mem::take(self.files.get_mut().unwrap_or_else(PoisonError::into_inner));
        self.table.storage().discard(paths.into_iter().collect(), move |are_gone| {
            journal.into_iter().filter(|_| !are_gone).for_each(Journal::leave_for_later);
        });
    }
}
