//! A local disk. The steps that must be atomic go to the file system itself.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use bytes::Bytes;
use opendal::Operator;

use super::store::{Listed, Outcome, Store};

pub(super) struct Disk {
    root: PathBuf,
    operator: Operator,
}

impl Disk {
    pub fn new(root: &str) -> Outcome<Self> {
        Ok(Self { root: root.into(), operator: Operator::new(opendal_service_fs::Fs::default().root(root))? })
    }

    async fn at<T: Send + 'static>(
        &self,
        key: &str,
        work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
    ) -> Outcome<T> {
        let path = self.root.join(key);
        Ok(tokio::task::spawn_blocking(move || work(&path)).await??)
    }
}

#[async_trait]
impl Store for Disk {
    fn operator(&self) -> &Operator {
        &self.operator
    }

    async fn list(&self, directory: &str) -> Outcome<Vec<Listed>> {
        self.at(directory, |directory| {
            let entries = match fs::read_dir(directory) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
                entries => entries?,
            };
            let mut listed = Vec::new();
            for entry in entries {
                let entry = entry?;
                let Ok(name) = entry.file_name().into_string() else { continue };
                let is_directory = entry.file_type().is_ok_and(|kind| !kind.is_file()) && entry.path().is_dir();
                // Tags are the only listed files that are ever replaced.
                let modified = name.starts_with("tag-").then(|| entry.metadata().and_then(|file| file.modified()));
                listed.push(Listed {
                    name,
                    is_directory,
                    stamp: modified.map(|time| format!("{time:?}")).unwrap_or_default(),
                });
            }
            Ok(listed)
        })
        .await
    }

    async fn create(&self, key: &str, content: Bytes) -> Outcome<bool> {
        self.at(key, move |path| match synced_temporary(path, &content)?.persist_noclobber(path) {
            Ok(_) => sync_parent(path).map(|()| true),
            Err(refusal) if refusal.error.kind() == ErrorKind::AlreadyExists => Ok(false),
            Err(refusal) => Err(refusal.error),
        })
        .await
    }

    async fn replace(&self, key: &str, content: Bytes) -> Outcome<()> {
        self.at(key, move |path| Ok(synced_temporary(path, &content)?.persist(path).map(drop)?)).await
    }

    async fn link(&self, from: &str, to: &str) -> Outcome<bool> {
        let from = self.root.join(from);
        self.at(to, move |to| fs::create_dir_all(parent(to)).map(|()| fs::hard_link(from, to).is_ok())).await
    }

    async fn rename_directory(&self, from: &str, to: &str) -> Outcome<bool> {
        let from = self.root.join(from);
        self.at(to, move |to| {
            make_directory(parent(to))?;
            match fs::rename(&from, to) {
                Ok(()) => sync_parent(to).map(|()| true),
                // Each system has its own error for it.
                Err(_) if from.exists() && to.exists() => Ok(false),
                Err(error) => Err(error),
            }
        })
        .await
    }

    async fn remove_directory(&self, key: &str) -> Outcome<()> {
        self.at(key, |path| fs::remove_dir_all(path)).await
    }
}

/// Absolute, with links resolved where it exists, and with forward slashes.
pub(crate) fn local_path(path: &Path) -> io::Result<String> {
    let absolute = dunce::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    Ok(absolute.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").trim_end_matches('/').to_owned())
}

/// The path in a `file:` URL as Hadoop writes one, with no escapes. Anything else stays as it is.
pub(crate) fn without_file_scheme(url: &str) -> &str {
    let Some(path) = url.strip_prefix("file://").or(url.strip_prefix("file:")) else { return url };
    // On Windows, `file:/C:/lake`.
    path.strip_prefix('/').filter(|rest| Path::new(rest).is_absolute()).unwrap_or(path)
}

/// Says whether the file or directory is gone.
pub(super) fn discard(path: &str) -> bool {
    let path = Path::new(without_file_scheme(path));
    let removal = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    let failure = removal.err().filter(|error| error.kind() != ErrorKind::NotFound);
    failure.inspect(|error| tracing::warn!("could not discard {}: {error}", path.display())).is_none()
}

fn synced_temporary(beside: &Path, content: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    make_directory(parent(beside))?;
    // tempfile's own files are private to their owner, and other users' jobs read these.
    let mut file = tempfile::Builder::new().make_in(parent(beside), |path| File::create_new(path))?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    Ok(file)
}

fn make_directory(path: &Path) -> io::Result<()> {
    match fs::create_dir(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        made => made,
    }
}

fn sync_parent(path: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(parent(path))?.sync_all() } else { Ok(()) }
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
