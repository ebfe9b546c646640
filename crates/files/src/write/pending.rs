//! A file that appears whole or not at all.

use std::fmt::Display;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anabranch_model::{Error, Result};
use tempfile::TempPath;

/// Written beside its destination under a hidden name, and deleted if dropped before `publish`.
pub(super) struct PendingFile {
    temporary: TempPath,
    destination: PathBuf,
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
        Ok((Self { temporary, destination: real }, file))
    }

    pub fn publish(self, file: File) -> Result<()> {
        file.sync_all().map_err(|cause| self.failed(cause))?;
        drop(file);
        let Self { temporary, destination } = self;
        temporary.persist(&destination).map_err(|cause| unwritable(&destination, &cause.error))
    }

    pub fn failed(&self, cause: impl Display) -> Error {
        unwritable(&self.destination, &cause)
    }
}

fn unwritable(path: &Path, cause: &dyn Display) -> Error {
    Error::storage(format!("{} cannot be written: {cause}", path.display()))
}
