//! Cleans up after a process that died. While files are staged they are listed in a local journal,
//! which their process holds a lock on. The files of an unlocked journal are deleted, unless a
//! snapshot or tag of some branch refers to them.

use std::collections::HashSet;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anabranch_model::{Error, Result};
use paimon::spec::IndexManifest;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::storage::{is_hidden, is_local};
use crate::{Explain, Table, Warehouse, manifest};

const FORMAT: u32 = 1;
/// A request that a dead process had sent can still be on its way.
const REMOTE_GRACE: Duration = Duration::from_secs(10 * 60);

/// Deleted when dropped. After a heading, each line is a path as a JSON string.
pub(super) struct Journal(NamedTempFile);

#[derive(Deserialize, Serialize)]
struct Heading {
    format: u32,
    warehouse: String,
    database: String,
    table: String,
}

impl Journal {
    pub fn start(table: &Table) -> std::io::Result<Self> {
        let (id, folder) = (table.id().clone(), &table.warehouse.0.settings.journals);
        std::fs::create_dir_all(folder)?;
        let mut journal = Self(tempfile::Builder::new().prefix("staged-").tempfile_in(folder)?);
        journal.0.as_file().lock()?;
        journal.add(&Heading {
            format: FORMAT,
            warehouse: table.warehouse.identity(),
            database: id.database,
            table: id.table,
        })?;
        Ok(journal)
    }

    pub fn add(&mut self, line: &impl Serialize) -> std::io::Result<()> {
        self.0.write_all(format!("{}\n", serde_json::to_string(line)?).as_bytes())
    }

    /// For files that could not be deleted, or that a commit may or may not have taken.
    pub fn leave_for_later(self) {
        _ = self.0.as_file().set_modified(std::time::SystemTime::now());
        _ = self.0.keep();
    }
}

impl Warehouse {
    /// Before this connection's first write. A failure costs only some disk space.
    pub(crate) async fn sweep(&self) {
        let sweep = async {
            let journals = std::fs::read_dir(&self.0.settings.journals).into_iter().flatten().flatten();
            for path in journals.map(|entry| entry.path()).collect::<Vec<_>>() {
                if let Err(error) = self.sweep_journal(&path).await {
                    tracing::warn!("staged files were not cleaned up: {}", error.message);
                }
            }
        };
        self.0.swept.get_or_init(|| Box::pin(sweep)).await;
    }

    async fn sweep_journal(&self, path: &Path) -> Result<()> {
        let Some(file) = File::open(path).ok().filter(|file| file.try_lock().is_ok()) else { return Ok(()) };
        let text = std::io::read_to_string(&file).unwrap_or_default();
        let heading = text.lines().next().and_then(|line| serde_json::from_str::<Heading>(line).ok());
        let Some(heading) = heading.filter(|heading| heading.format == FORMAT && heading.warehouse == self.identity())
        else {
            return Ok(());
        };
        let paths: Vec<String> = text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        let age = file.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
        if !paths.iter().all(|path| is_local(path)) && age.is_none_or(|age| age < REMOTE_GRACE) {
            return Ok(());
        }
        let (directories, mut files): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| is_hidden(path));
        self.catalog().await?.storage().0.discard(directories, drop);
        if let Some(table) = self.find(&heading.database, &heading.table).await? {
            files.retain(|file| file.starts_with(&format!("{}/", table.path())));
            if !files.is_empty() {
                let used = table.names_in_use().await?;
                files.retain(|file| !file.rsplit('/').next().is_some_and(|name| used.contains(name)));
                table.storage().delete_files(files).await?;
            }
        }
        std::fs::remove_file(path).map_err(|cause| Error::storage(cause.to_string()))
    }
}

impl Table {
    /// The name of every manifest, index and data file that a snapshot or tag of any branch refers to.
    async fn names_in_use(&self) -> Result<HashSet<String>> {
        let mut used = HashSet::new();
        for branch in self.branches().await? {
            let tagged = branch.tags_and_pins().await?.into_iter().map(|tag| tag.snapshot);
            for snapshot in branch.live_snapshots().await?.into_iter().chain(tagged) {
                let lists = [snapshot.base_manifest_list(), snapshot.delta_manifest_list()];
                let lists: Vec<String> =
                    lists.into_iter().chain(snapshot.changelog_manifest_list()).map(String::from).collect();
                for list in lists {
                    for meta in manifest::read_list(self, self.file_io(), &list).await?.iter() {
                        if used.insert(meta.file_name().to_owned()) {
                            for entry in manifest::read(self, self.file_io(), meta).await?.iter() {
                                used.extend(entry.file.extra_files.iter().chain([&entry.file.file_name]).cloned());
                            }
                        }
                    }
                    used.insert(list);
                }
                if let Some(name) = snapshot.index_manifest().filter(|name| used.insert(name.to_string())) {
                    let path = manifest::path(self, name);
                    let indexes = IndexManifest::read(self.file_io(), &path).await.reading(&path)?;
                    used.extend(indexes.into_iter().map(|index| index.index_file.file_name));
                }
            }
        }
        Ok(used)
    }
}
