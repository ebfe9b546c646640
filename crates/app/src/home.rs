//! The folder of local state: connections, queries, the activity log, the sample warehouse and logs.

use std::io::Write;
use std::path::{Path, PathBuf};

use anabranch_model::{Error, OrBug, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
pub use tracing_appender::non_blocking::WorkerGuard as LogGuard;
use tracing_appender::rolling::{RollingFileAppender, Rotation};

/// Of every file of local state, and of each line of the activity log.
pub(crate) const FORMAT: u32 = 1;

#[derive(Clone)]
pub struct Home(PathBuf);

#[derive(Deserialize, Serialize)]
pub(crate) struct Versioned<T> {
    pub format: u32,
    pub content: T,
}

impl Home {
    /// `ANABRANCH_HOME`, or the platform's folder for application data.
    pub fn from_environment() -> Result<Self> {
        let chosen = std::env::var_os("ANABRANCH_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
        let path = chosen.or_else(|| Some(dirs::data_dir()?.join("anabranch")));
        Ok(Self::at(path.ok_or_else(|| Error::invalid("This user has no home folder.").hint("Set ANABRANCH_HOME."))?))
    }

    pub fn at(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self(std::path::absolute(&path).unwrap_or(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Nothing if the file is absent.
    pub(crate) fn read<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let path = self.0.join(name);
        let Some(text) = read_text(&path)? else { return Ok(None) };
        match serde_json::from_str::<Versioned<T>>(&text).map_err(|cause| failed("read", &path, cause))? {
            Versioned { format: FORMAT, content } => Ok(Some(content)),
            _ => Err(failed("read", &path, "a newer release of Anabranch wrote it")),
        }
    }

    pub(crate) fn write(&self, name: &str, content: impl Serialize) -> Result<()> {
        write_whole(&self.0.join(name), &serde_json::to_vec_pretty(&Versioned { format: FORMAT, content }).or_bug()?)
    }

    /// Under a lock, so that another copy of the app loses no change of its own.
    pub(crate) fn update<T, R>(&self, name: &str, change: impl FnOnce(&mut T) -> Result<R>) -> Result<R>
    where
        T: Default + DeserializeOwned + Serialize,
    {
        let lock = std::fs::create_dir_all(&self.0).and_then(|()| std::fs::File::create(self.0.join("lock")));
        let _lock =
            lock.and_then(|lock| lock.lock().map(|()| lock)).map_err(|cause| failed("write to", &self.0, cause))?;
        let mut content = self.read(name)?.unwrap_or_default();
        let outcome = change(&mut content)?;
        self.write(name, content).map(|()| outcome)
    }
}

/// Nothing if the file is absent.
pub(crate) fn read_text(path: &Path) -> Result<Option<String>> {
    match std::fs::read_to_string(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        text => text.map(Some).map_err(|cause| failed("read", path, cause)),
    }
}

/// Whole or not at all, and private to the user.
pub(crate) fn write_whole(path: &Path, content: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    let write = || {
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(content)?;
        file.as_file().sync_all()?;
        Ok::<_, std::io::Error>(file.persist(path).map(drop)?)
    };
    write().map_err(|cause| failed("write", path, cause))
}

pub(crate) fn failed(action: &str, path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::storage(format!("Cannot {action} {}: {cause}", path.display()))
}

/// Keeps a week of logs. Lines reach the file until the guard is dropped.
pub fn log_to_file(home: &Home) -> Result<LogGuard> {
    let folder = home.path().join("logs");
    std::fs::create_dir_all(&folder).map_err(|cause| failed("create", &folder, cause))?;
    let files = RollingFileAppender::builder()
        .rotation(Rotation::DAILY)
        .filename_prefix("anabranch")
        .filename_suffix("log")
        .max_log_files(7);
    let (writer, guard) =
        tracing_appender::non_blocking(files.build(&folder).map_err(|cause| failed("write to", &folder, cause))?);
    tracing_subscriber::fmt().with_writer(writer).with_ansi(false).try_init().or_bug()?;
    Ok(guard)
}
