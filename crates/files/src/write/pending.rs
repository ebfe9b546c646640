//! A file that appears whole or not at all.

use std::fmt::Display;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use anabranch_model::{Error, Result};
use tempfile::TempPath;

/// Written beside its destination under a hidden name, and deleted if dropped before `publish`.
pub(super) struct PendingFile {
    temporary: TempPath,
    destination: PathBuf,
    syncing: Option<JoinHandle<io::Result<()>>>,
}

impl PendingFile {
    pub fn create(destination: &Path) -> Result<(Self, File)> {
        let failed = |cause: &dyn Display| unwritable(destination, cause);
        // Through a link, it is the file that is replaced and not the link.
        let real = fs::canonicalize(destination).unwrap_or_else(|_| destination.to_owned());
        let existing = fs::metadata(&real).ok();
        if existing.as_ref().is_some_and(|it| !it.is_file()) {
            return Err(failed(&"it is a folder or a device"));
        }
        let folder = real.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(".".as_ref());
        // `create_new` gives the usual permissions, where tempfile's own are private.
        let created = tempfile::Builder::new().make_in(folder, |path| File::create_new(path));
        let (file, temporary) = created.map_err(|cause| failed(&cause))?.into_parts();
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions()).map_err(|cause| failed(&cause))?;
        }
        Ok((Self { temporary, destination: real, syncing: None }, file))
    }

    /// Starts to bring what is written so far to the disk, so that `publish` has little to wait for.
    pub fn sync_meanwhile(&mut self) -> Result<()> {
        if self.syncing.as_ref().is_none_or(JoinHandle::is_finished) {
            self.finish_syncing()?;
            let file = File::options().write(true).open(&self.temporary);
            // A file that is to be read-only cannot be opened again, and is synced at the end.
            self.syncing = file.ok().map(|file| std::thread::spawn(move || file.sync_data()));
        }
        Ok(())
    }

    pub fn publish(mut self, file: File) -> Result<()> {
        self.finish_syncing()?;
        file.sync_all().map_err(|cause| self.failed(cause))?;
        drop(file);
        let Self { temporary, destination, .. } = self;
        temporary.persist(&destination).map_err(|cause| unwritable(&destination, &cause.error))
    }

    pub fn failed(&self, cause: impl Display) -> Error {
        unwritable(&self.destination, &cause)
    }

    fn finish_syncing(&mut self) -> Result<()> {
        let Some(syncing) = self.syncing.take() else { return Ok(()) };
        syncing.join().map_err(|_| Error::internal("Syncing a file failed."))?.map_err(|cause| self.failed(cause))
    }
}

fn unwritable(path: &Path, cause: &dyn Display) -> Error {
    Error::storage(format!("{} cannot be written: {cause}", path.display()))
}
