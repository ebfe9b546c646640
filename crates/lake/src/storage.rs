//! Files on a local disk. Ordinary reads and writes go through OpenDAL; the steps that must be
//! atomic (create if absent, rename a directory) go to the file system itself.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anabranch_model::{Error, OrBug, Result};
use async_trait::async_trait;
use bytes::Bytes;
use opendal::Operator;
use paimon::io::{FileIO, FileIOProvider};

use crate::error::root_cause;

/// Paths are absolute, with forward slashes.
#[derive(Clone, Debug)]
pub(crate) struct Storage {
    operator: Operator,
}

impl Storage {
    pub fn local() -> Result<Self> {
        Ok(Self { operator: Operator::new(opendal_service_fs::Fs::default().root("/")).or_bug()? })
    }

    pub fn file_io(&self) -> Result<FileIO> {
        crate::overlay::file_io(self.clone())
    }

    pub async fn read(&self, path: &str) -> Result<Option<Bytes>> {
        match self.operator.read(path).await {
            Ok(content) => Ok(Some(content.to_bytes())),
            Err(error) if error.kind() == opendal::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(failed("read", path, &error)),
        }
    }

    pub async fn read_existing(&self, path: &str) -> Result<Bytes> {
        self.read(path).await?.ok_or_else(|| Error::damaged(format!("{path} is missing.")))
    }

    pub async fn exists(&self, path: &str) -> Result<bool> {
        blocking("read", path, |path| match fs::exists(path) {
            Err(error) if error.kind() == ErrorKind::NotADirectory => Ok(false),
            other => other,
        })
        .await
    }

    pub async fn modified_millis(&self, path: &str) -> Result<i64> {
        blocking("read", path, |path| {
            Ok(chrono::DateTime::<chrono::Utc>::from(fs::metadata(path)?.modified()?).timestamp_millis())
        })
        .await
    }

    /// The sorted names in a directory, without `prefix`, of those that have it.
    pub async fn list(&self, directory: &str, prefix: &str) -> Result<Vec<String>> {
        let prefix = prefix.to_owned();
        blocking("read the folder", directory, move |directory| {
            let entries = match fs::read_dir(directory) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
                entries => entries?,
            };
            let mut names = Vec::new();
            for entry in entries {
                names.extend(entry?.file_name().to_str().and_then(|name| name.strip_prefix(&prefix)).map(String::from));
            }
            names.sort();
            Ok(names)
        })
        .await
    }

    /// For a file that nothing refers to yet. It is on disk when this returns.
    pub async fn write(&self, path: &str, content: Bytes) -> Result<()> {
        self.operator.write(path, content).await.map(drop).map_err(|error| failed("write", path, &error))
    }

    /// Creates the file, whole, unless it exists; says whether it did. Its directory is made if
    /// need be, but not the one above, so a dropped table or branch never comes back.
    pub async fn create(&self, path: &str, content: Bytes) -> Result<bool> {
        blocking("write", path, move |path| match synced_temporary(path, &content)?.persist_noclobber(path) {
            Ok(_) => sync_parent(path).map(|()| true),
            Err(refusal) if refusal.error.kind() == ErrorKind::AlreadyExists => Ok(false),
            Err(refusal) => Err(refusal.error),
        })
        .await
    }

    /// Readers see the old content or the new, never a part.
    pub async fn replace(&self, path: &str, content: Bytes) -> Result<()> {
        blocking("write", path, move |path| Ok(synced_temporary(path, &content)?.persist(path).map(drop)?)).await
    }

    /// A second name for a file that never changes.
    pub async fn link(&self, from: &str, to: &str) -> Result<()> {
        let from = from.trim_start_matches("file:").to_owned();
        blocking(format!("copy {from} to"), to, move |to| {
            fs::create_dir_all(parent(to))?;
            fs::hard_link(&from, to).or_else(|_| fs::copy(&from, to).and_then(|_| File::open(to)?.sync_all()))
        })
        .await
    }

    pub async fn delete(&self, path: &str) -> Result<()> {
        self.operator.delete(path).await.map_err(|error| failed("delete", path, &error))
    }

    /// For clean-up in `Drop`, which can neither wait nor fail.
    pub fn discard(&self, path: &str) {
        let removal = if Path::new(path).is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
        if let Some(error) = removal.err().filter(|error| error.kind() != ErrorKind::NotFound) {
            tracing::warn!("could not discard {path}: {error}");
        }
    }

    /// Says whether it was absent.
    pub async fn create_directory(&self, path: &str) -> Result<bool> {
        blocking("create", path, |path| fs::create_dir_all(parent(path)).and_then(|()| make_directory(path))).await
    }

    /// In one step, and only if nothing is at `to`; says whether it moved.
    pub async fn move_directory(&self, from: &str, to: &str) -> Result<bool> {
        let from = from.to_owned();
        blocking("create", to, move |to| {
            make_directory(parent(to))?;
            match fs::rename(&from, to) {
                Ok(()) => sync_parent(to).map(|()| true),
                Err(error) if matches!(error.kind(), ErrorKind::DirectoryNotEmpty | ErrorKind::AlreadyExists) => {
                    Ok(false)
                }
                Err(error) => Err(error),
            }
        })
        .await
    }

    /// It vanishes in one step, so that a failure never leaves half a table or branch in view.
    pub async fn delete_directory(&self, path: &str) -> Result<()> {
        blocking("delete", path, |path| {
            let hidden = parent(path).join(hidden_name());
            fs::rename(path, &hidden)?;
            fs::remove_dir_all(hidden)
        })
        .await
    }
}

#[async_trait]
impl FileIOProvider for Storage {
    async fn create(&self, path: &str) -> paimon::Result<(Operator, String)> {
        let local = path.trim_start_matches("file:");
        if !local.starts_with('/') {
            return Err(paimon::Error::IoUnsupported { message: format!("{path} is not on a local disk") });
        }
        Ok((self.operator.clone(), local.trim_start_matches('/').to_owned()))
    }

    async fn create_with_cache_namespace(&self, path: &str) -> paimon::Result<(Operator, String, Option<String>)> {
        let (operator, relative) = FileIOProvider::create(self, path).await?;
        Ok((operator, relative, Some("local".to_owned())))
    }
}

/// A name that no engine takes for a database, table or branch.
pub(crate) fn hidden_name() -> String {
    format!(".anabranch-{}", uuid::Uuid::new_v4())
}

async fn blocking<T: Send + 'static>(
    action: impl AsRef<str>,
    path: &str,
    work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
) -> Result<T> {
    let owned = path.to_owned();
    let outcome = tokio::task::spawn_blocking(move || work(Path::new(&owned))).await.or_bug()?;
    outcome.map_err(|error| failed(action.as_ref(), path, &error))
}

fn failed(action: &str, path: &str, error: &dyn std::error::Error) -> Error {
    Error::storage(format!("Cannot {action} {path}: {}", root_cause(error)))
}

fn synced_temporary(beside: &Path, content: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    make_directory(parent(beside))?;
    // tempfile's own files are private to their owner, and other users' jobs read these.
    let mut file = tempfile::Builder::new().make_in(parent(beside), |path| File::create_new(path))?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    Ok(file)
}

fn make_directory(path: &Path) -> io::Result<bool> {
    match fs::create_dir(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        made => made.map(|()| true),
    }
}

fn sync_parent(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(parent(path))?.sync_all() } else { Ok(()) }
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
