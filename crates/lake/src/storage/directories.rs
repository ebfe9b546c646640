//! Makes a table's or a branch's directory appear, move and vanish in one step.
//!
//! An object store cannot do that, but every engine takes a directory with no schema file for
//! absent. So there the schema files are written last and deleted first, under a marker file that
//! keeps two such operations apart.

use anabranch_model::{Error, Result};
use futures::{StreamExt, TryStreamExt, stream};
use sha2::{Digest, Sha256};

use super::operators::split;
use super::store::as_directory;
use super::{Storage, is_local, is_object, local_path};

const HIDDEN: &str = ".anabranch-";
const DROPPED: &str = ".anabranch-dropped-";
const MARKER: &str = ".anabranch-busy";
const MARKER_LIFE_MILLIS: i64 = 10 * 60 * 1000;
/// Each may hold a data file in memory.
const PARALLEL_COPIES: usize = 4;

/// A name that no engine takes for a database, table or branch.
pub(crate) fn hidden_name() -> String {
    format!("{HIDDEN}{}", uuid::Uuid::new_v4())
}

/// Whether the path ends in a `hidden_name`.
pub(crate) fn is_hidden(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.starts_with(HIDDEN))
}

impl Storage {
    /// Where to build something that will be moved into `directory`. Always on a local disk.
    pub fn staging_for(directory: Option<&str>) -> Result<String> {
        let parent = match directory.filter(|directory| is_local(directory)) {
            Some(local) => Ok(local.to_owned()),
            None => local_path(&std::env::temp_dir()),
        };
        let parent = parent.map_err(|cause| Error::storage(format!("Cannot use the temporary folder: {cause}")))?;
        Ok(format!("{parent}/{}", hidden_name()))
    }

    pub async fn has_directory(&self, path: &str) -> Result<bool> {
        let (parent, name) = path.rsplit_once('/').unwrap_or_default();
        let entries = self.entries(&as_directory(parent)).await?;
        Ok(entries.iter().any(|entry| entry.is_directory && entry.name == name))
    }

    pub async fn create_directory(&self, path: &str) -> Result<()> {
        self.change("create", path, async |store, key| Ok(store.operator().create_dir(&as_directory(&key)).await?))
            .await
    }

    /// Only if nothing is at `to`; says whether it moved. A staging directory may be left to its owner.
    pub async fn move_directory(&self, from: &str, to: &str) -> Result<bool> {
        if !is_object(to) && split(from)?.0 == split(to)?.0 {
            return self.rename(from, to).await;
        }
        if !is_object(to) {
            let hidden = format!("{}/{}", to.rsplit_once('/').unwrap_or_default().0, hidden_name());
            let moved = async {
                self.copy_files(from, &hidden, &self.files_under(from).await?).await?;
                self.rename(&hidden, to).await
            };
            let moved = moved.await;
            if moved != Ok(true) {
                _ = self.remove(&hidden).await;
            }
            return moved;
        }
        let copied = self.files_under(from).await?;
        if !self.install(from, to, &copied).await? {
            return Ok(false);
        }
        if is_object(from) {
            self.retire(from, Some((to, &copied))).await?;
        }
        Ok(true)
    }

    pub async fn delete_directory(&self, path: &str) -> Result<()> {
        if is_object(path) {
            return self.retire(path, None).await;
        }
        let parent = path.rsplit_once('/').unwrap_or_default().0;
        self.rename(path, &format!("{parent}/{DROPPED}{}", uuid::Uuid::new_v4())).await?;
        // With whatever an interrupted drop left here.
        for name in self.list(parent, DROPPED).await.unwrap_or_default() {
            if let Err(error) = self.remove(&format!("{parent}/{DROPPED}{name}")).await {
                tracing::warn!("{}", error.message);
            }
        }
        Ok(())
    }

    /// Copies a staged table's data and manifests, which nothing refers to yet. Returns the copies.
    pub async fn copy_contents(&self, from: &str, to: &str) -> Result<Vec<String>> {
        let mut files = self.files_under(from).await?;
        files.retain(|file| !is_metadata(file));
        self.copy_files(from, to, &files).await.map(|()| paths(to, &files))
    }

    pub async fn delete_files(&self, paths: Vec<String>) -> Result<()> {
        let deletions = stream::iter(paths).map(async |path: String| self.delete(&path).await);
        deletions.buffer_unordered(crate::table::PARALLEL_READS).try_collect().await
    }

    async fn rename(&self, from: &str, to: &str) -> Result<bool> {
        let source = split(from)?.1.to_owned();
        match self.change("create", to, async move |store, key| store.rename_directory(&source, &key).await).await {
            Err(_) if self.has_directory(from).await == Ok(false) && self.has_directory(to).await == Ok(true) => {
                Ok(true)
            }
            outcome => outcome,
        }
    }

    async fn remove(&self, directory: &str) -> Result<()> {
        self.change("delete", directory, async |store, key| store.remove_directory(&key).await).await
    }

    async fn install(&self, from: &str, to: &str, files: &[String]) -> Result<bool> {
        let (metadata, contents): (Vec<_>, Vec<_>) = files.iter().cloned().partition(|file| is_metadata(file));
        let (mut schemas, others): (Vec<_>, Vec<_>) = metadata.into_iter().partition(|file| is_schema(file));
        // The newest first, so that the branch never shows older columns.
        schemas.sort_by_key(|file| std::cmp::Reverse((file.len(), file.clone())));
        let newest = schemas.first().ok_or_else(|| Error::not_found(format!("{from} has just been dropped.")))?;
        let content = self.read_existing(&format!("{from}/{newest}")).await?;
        let is_taken = async || Ok::<_, Error>(!self.list(&format!("{to}/schema"), "schema-").await?.is_empty());
        if is_taken().await? {
            return Ok(false);
        }
        // The same for a second try at the same thing, which may then take over from the first.
        let purpose = hex::encode(Sha256::new_with_prefix(files.concat()).chain_update(&content).finalize());
        let mut is_claimed = false;
        let prepared = async {
            self.copy_files(from, to, &contents).await?;
            let was_interrupted = self.claim(to, &purpose).await?;
            is_claimed = true;
            if is_taken().await? {
                return Ok(false);
            }
            let mut leftovers = self.files_under(to).await?;
            leftovers.retain(|file| is_metadata(file));
            if !leftovers.is_empty() && !was_interrupted && !to.contains("/branch/branch-") {
                return Ok(false);
            }
            self.delete_files(paths(to, &leftovers)).await?;
            self.copy_files(from, to, &others).await.map(|()| true)
        };
        let mut outcome = prepared.await;
        if outcome == Ok(true) {
            outcome = self.create(&format!("{to}/{newest}"), content).await;
            if outcome == Ok(false) {
                self.delete_files(paths(to, &others)).await?;
            }
        } else if is_taken().await == Ok(false) {
            _ = self.delete_files(paths(to, &contents)).await;
        }
        if outcome == Ok(true) {
            self.copy_files(from, to, &schemas[1..]).await?;
        }
        if is_claimed && outcome.is_ok() {
            self.delete(&format!("{to}/{MARKER}")).await?;
        }
        outcome
    }

    /// `successor` has a copy of the listed files. A writer confirms, after each commit, that the
    /// schema is still there, so whatever was acknowledged is in the listing that follows its removal.
    async fn retire(&self, directory: &str, successor: Option<(&str, &[String])>) -> Result<()> {
        self.claim(directory, "drop").await?;
        let mut files = self.files_under(directory).await?;
        let mut schemas: Vec<_> = files.iter().filter(|file| is_schema(file)).cloned().collect();
        schemas.sort_by_key(|file| (file.len(), file.clone()));
        if let Some((to, copied)) = successor {
            self.catch_up(directory, to, copied, &files).await?;
        }
        // The newest of each last, as it says what the columns are.
        for schema in paths(directory, &schemas) {
            self.delete(&schema).await?;
        }
        let earlier = std::mem::replace(&mut files, self.files_under(directory).await?);
        if let Some((to, _)) = successor {
            self.catch_up(directory, to, &earlier, &files).await?;
        }
        let (metadata, contents): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| is_metadata(file));
        self.delete_files(paths(directory, &metadata)).await?;
        self.delete_files(paths(directory, &contents)).await?;
        self.delete(&format!("{directory}/{MARKER}")).await?;
        self.remove(directory).await
    }

    /// Copies what writers have added since `copied` was listed.
    async fn catch_up(&self, from: &str, to: &str, copied: &[String], now: &[String]) -> Result<()> {
        let added = now.iter().filter(|file| copied.binary_search(file).is_err()).cloned();
        let (mut metadata, contents): (Vec<_>, Vec<_>) = added.partition(|file| is_metadata(file));
        self.copy_files(from, to, &contents).await?;
        metadata.sort_by_key(|file| (!is_schema(file), file.len(), file.clone()));
        for file in metadata {
            let Some(content) = self.read(&format!("{from}/{file}")).await? else { continue };
            let is_hint = file.ends_with("/LATEST") || file.ends_with("/EARLIEST");
            if !self.create(&format!("{to}/{file}"), content).await? && !is_hint {
                return Err(Error::conflict(format!(
                    "Both {from} and {to} were written to during the rename, so the files of both were kept."
                )));
            }
        }
        Ok(())
    }

    /// Says whether it took over from an operation that was interrupted.
    async fn claim(&self, directory: &str, purpose: &str) -> Result<bool> {
        let marker = format!("{directory}/{MARKER}");
        let made = self.modified_millis(&marker).await?;
        if made.is_some_and(|made| made + MARKER_LIFE_MILLIS < chrono::Utc::now().timestamp_millis()) {
            self.delete(&marker).await?;
        }
        if self.create(&marker, purpose.to_owned().into()).await? {
            return Ok(made.is_some());
        }
        Err(Error::conflict(format!("{directory} is being created, renamed or dropped by someone else."))
            .hint("If that was interrupted, try again in ten minutes."))
    }

    /// A file that has gone since it was listed was another writer's staged one.
    async fn copy_files(&self, from: &str, to: &str, files: &[String]) -> Result<()> {
        let copy = async |file: String| {
            let source = format!("{from}/{file}");
            match self.copy(&source, &format!("{to}/{file}")).await {
                Err(_) if is_object(from) && self.exists(&source).await == Ok(false) => Ok(()),
                copied => copied,
            }
        };
        stream::iter(files.to_vec()).map(copy).buffer_unordered(PARALLEL_COPIES).try_collect().await
    }

    /// Sorted, and relative to the directory.
    async fn files_under(&self, directory: &str) -> Result<Vec<String>> {
        let list = self.call("read the folder", directory, async |store, key| {
            let prefix = as_directory(&key);
            let entries = store.operator().list_with(&prefix).recursive(true).await?;
            let files = entries.iter().filter(|entry| !entry.metadata().is_dir() && !is_hidden(entry.path()));
            Ok(files.filter_map(|entry| entry.path().strip_prefix(&prefix)).map(String::from).collect())
        });
        let mut files: Vec<String> = list.await?;
        files.sort();
        Ok(files)
    }
}

fn is_schema(file: &str) -> bool {
    file.starts_with("schema/schema-")
}

fn is_metadata(file: &str) -> bool {
    ["schema/", "snapshot/", "tag/", "branch/"].iter().any(|folder| file.starts_with(folder))
}

fn paths(directory: &str, files: &[String]) -> Vec<String> {
    files.iter().map(|file| format!("{directory}/{file}")).collect()
}
