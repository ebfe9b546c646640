//! Files, wherever they are. A path is a URL, or an absolute local path with forward slashes.
//! Reads and plain writes go through OpenDAL; each kind of store has its own atomic steps.

mod directories;
mod disk;
mod hdfs;
mod objects;
mod operators;
mod store;

use std::sync::Arc;

use anabranch_model::{Error, Options, Result};
use async_trait::async_trait;
use bytes::Bytes;
use opendal::Operator;
use paimon::io::{FileIO, FileIOProvider};
use tokio::sync::watch;

pub(crate) use self::directories::{hidden_name, is_hidden};
pub(crate) use self::disk::{local_path, without_file_scheme};
use self::operators::Stores;
pub(crate) use self::operators::{Renewal, http_client};
pub(crate) use self::store::{Listed, cause_of};
use self::store::{Outcome, Store};

/// Each part of a large file is retried, and timed, by itself.
const UPLOAD_PART_BYTES: usize = 8 << 20;

#[derive(Clone)]
pub(crate) struct Storage(Arc<Shared>);

struct Shared {
    stores: Stores,
    rules: Rules,
}

/// The same for every storage of one warehouse.
#[derive(Clone, Default)]
pub(crate) struct Rules {
    /// The answer to every change, on a read-only connection.
    pub refusal: Option<Error>,
    pub interceptor: Option<Interceptor>,
    /// Each write or clean-up that outlives its statement holds a receiver.
    pub background: watch::Sender<()>,
}

/// Is asked before every call, with its verb and path. This is how tests inject faults.
pub type Interceptor = Arc<dyn Fn(&str, &str) -> Option<Fault> + Send + Sync>;

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    BeforeEffect,
    AfterEffect,
}

impl Storage {
    /// With `renewal`, the options that it gives are laid over `options` until they expire.
    pub fn new(options: Options, renewal: Option<Renewal>, rules: Rules) -> Self {
        Self(Arc::new(Shared { stores: Stores::new(options, renewal), rules }))
    }

    pub fn file_io(&self) -> Result<FileIO> {
        crate::overlay::file_io(self.clone())
    }

    pub async fn read(&self, path: &str) -> Result<Option<Bytes>> {
        self.call("read", path, async |store, key| match store.operator().read(&key).await {
            Err(error) if error.kind() == opendal::ErrorKind::NotFound => Ok(None),
            content => Ok(Some(content?.to_bytes())),
        })
        .await
    }

    pub async fn read_existing(&self, path: &str) -> Result<Bytes> {
        self.read(path).await?.ok_or_else(|| Error::damaged(format!("{path} is missing.")))
    }

    /// Of a file.
    pub async fn exists(&self, path: &str) -> Result<bool> {
        Ok(self.modified_millis(path).await?.is_some())
    }

    pub async fn modified_millis(&self, path: &str) -> Result<Option<i64>> {
        self.call("read", path, async |store, key| match store.operator().stat(&key).await {
            Err(error) if error.kind() == opendal::ErrorKind::NotFound => Ok(None),
            found => Ok(Some(found?.last_modified().map_or(0, |time| time.into_inner().as_millisecond()))),
        })
        .await
    }

    /// Sorted by name. An absent directory is empty.
    pub async fn entries(&self, directory: &str) -> Result<Vec<Listed>> {
        let mut entries = self.call("read the folder", directory, async |store, key| store.list(&key).await).await?;
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    /// The sorted names in a directory, without `prefix`, of those that have it.
    pub async fn list(&self, directory: &str, prefix: &str) -> Result<Vec<String>> {
        let entries = self.entries(directory).await?;
        Ok(entries.iter().filter_map(|entry| entry.name.strip_prefix(prefix)).map(String::from).collect())
    }

    /// For a file that nothing refers to yet. It is durable when this returns.
    pub async fn write(&self, path: &str, content: Bytes) -> Result<()> {
        let is_in_parts = is_object(path) && content.len() > UPLOAD_PART_BYTES;
        self.change("write", path, async move |store, key| {
            let write = store.operator().write_with(&key, content);
            if is_in_parts { write.chunk(UPLOAD_PART_BYTES).concurrent(2).await } else { write.await }?;
            Ok(())
        })
        .await
    }

    /// Creates the file, whole, unless it exists; says whether it did. Where there are directories,
    /// its own is made if need be, but not the one above, so a dropped table or branch never comes back.
    pub async fn create(&self, path: &str, content: Bytes) -> Result<bool> {
        let sent = content.clone();
        match self.change("write", path, async |store, key| store.create(&key, sent).await).await {
            Ok(true) => Ok(true),
            Ok(false) if is_local(path) => Ok(false),
            // A reply can be lost, and a request that is sent again then finds its own file.
            outcome => match (self.read(path).await, outcome) {
                (Ok(Some(found)), _) => Ok(found == content),
                (_, Err(error)) | (Err(error), _) => Err(error),
                (Ok(None), Ok(_)) => Err(Error::storage(format!("Cannot write {path}: another writer is at it."))),
            },
        }
    }

    /// Readers see the old content or the new, never a part.
    pub async fn replace(&self, path: &str, content: Bytes) -> Result<()> {
        let sent = content.clone();
        match self.change("write", path, async |store, key| store.replace(&key, sent).await).await {
            Err(_) if self.read(path).await.is_ok_and(|found| found == Some(content)) => Ok(()),
            outcome => outcome,
        }
    }

    /// For a file that never changes, so a link will do.
    pub async fn copy(&self, from: &str, to: &str) -> Result<()> {
        let ((from_root, source), (to_root, _)) = (operators::split(from)?, operators::split(to)?);
        let source = source.to_owned();
        if from_root == to_root
            && self.change("write", to, async move |store, key| store.link(&source, &key).await).await?
        {
            return Ok(());
        }
        self.write(to, self.read_existing(from).await?).await
    }

    pub async fn delete(&self, path: &str) -> Result<()> {
        match self.change("delete", path, async |store, key| Ok(store.operator().delete(&key).await?)).await {
            Err(_) if self.exists(path).await.is_ok_and(|exists| !exists) => Ok(()),
            outcome => outcome,
        }
    }

    /// For clean-up in `Drop`, which can neither wait nor fail. `then` learns whether all are gone.
    pub fn discard(&self, paths: Vec<String>, then: impl FnOnce(bool) + Send + 'static) {
        let (local, remote): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| is_local(path));
        let is_gone = |path: &&String| self.fault("discard", path).is_none() && disk::discard(path);
        let are_gone = local.iter().filter(is_gone).count() == local.len();
        match tokio::runtime::Handle::try_current() {
            Ok(runtime) if !remote.is_empty() => {
                let (storage, running) = (self.clone(), self.in_background());
                runtime.spawn(async move {
                    then(storage.delete_files(remote).await.is_ok() && are_gone);
                    drop(running);
                });
            }
            _ => then(are_gone && remote.is_empty()),
        }
    }

    /// `Warehouse::settle` waits until this is dropped.
    pub fn in_background(&self) -> watch::Receiver<()> {
        self.0.rules.background.subscribe()
    }

    async fn change<T, F>(&self, verb: &str, path: &str, work: impl FnOnce(Arc<dyn Store>, String) -> F) -> Result<T>
    where
        F: Future<Output = Outcome<T>>,
    {
        self.0.rules.refusal.clone().map_or(Ok(()), Err)?;
        self.call(verb, path, work).await
    }

    async fn call<T, F>(&self, verb: &str, path: &str, work: impl FnOnce(Arc<dyn Store>, String) -> F) -> Result<T>
    where
        F: Future<Output = Outcome<T>>,
    {
        let (store, key) = self.0.stores.locate(path).await?;
        let outcome = match self.fault(verb, path) {
            None => work(store, key).await,
            Some(Fault::AfterEffect) => work(store, key).await.and(Err("injected fault".into())),
            Some(Fault::BeforeEffect) => Err("injected fault".into()),
        };
        outcome.map_err(|failure| Error::storage(format!("Cannot {verb} {path}: {}", cause_of(&*failure))))
    }

    fn fault(&self, verb: &str, path: &str) -> Option<Fault> {
        self.0.rules.interceptor.as_ref()?(verb, path)
    }
}

pub(crate) fn is_local(path: &str) -> bool {
    path.starts_with("file:") || !path.contains("://")
}

/// Whether it is on a store that has no directories, and so cannot rename or delete one in one step.
pub(crate) fn is_object(path: &str) -> bool {
    !is_local(path) && !path.starts_with("hdfs://")
}

#[async_trait]
impl FileIOProvider for Storage {
    async fn create(&self, path: &str) -> paimon::Result<(Operator, String)> {
        let found = self.call("open", path, async |store, key| Ok((store.operator().clone(), key))).await;
        found.map_err(|error| paimon::Error::IoUnexpected {
            message: error.message.clone(),
            source: Box::new(opendal::Error::new(opendal::ErrorKind::Unexpected, error.message)),
        })
    }

    async fn create_with_cache_namespace(&self, path: &str) -> paimon::Result<(Operator, String, Option<String>)> {
        let (operator, key) = FileIOProvider::create(self, path).await?;
        let root = path[..path.len() - key.len()].to_owned();
        Ok((operator, key, Some(root)))
    }
}

impl std::fmt::Debug for Storage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Storage")
    }
}
