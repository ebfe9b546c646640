//! Making, renaming and dropping branches. Each appears or vanishes in one step.

use std::collections::BTreeMap;

use anabranch_model::{Error, MAIN, Result};
use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{Lineage, Tag};
use crate::storage::Storage;
use crate::write::Scratch;
use crate::{Branch, State, Table, names};

/// Enough to put a dropped branch back: its data and manifests are never deleted by us.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Archive {
    /// By path within the branch's directory.
    files: BTreeMap<String, String>,
    /// The pins on main that only this branch needed, by name.
    pins: BTreeMap<String, String>,
}

impl Table {
    /// A branch that starts as `from` is; from an emptied state, an empty one. If `from` was reached
    /// through a tag, the branch gets a copy of it, as in Java.
    pub async fn create_branch(&self, name: &str, from: &State, through: Option<&Tag>) -> Result<Branch> {
        from.schema().require_snapshots()?;
        self.require_writable()?;
        self.warehouse.sweep().await;
        let (parent, branch) = (from.branch(), self.vacant_branch(name).await?);
        if let Some(snapshot) = from.snapshot() {
            parent.pin(snapshot).await?;
        }
        if !self.keeper()?.add_branch(&branch, from, through).await? {
            return Err(taken(&branch));
        }
        // A branch dropped meanwhile may have taken the pin with it.
        if let Some(snapshot) = from.snapshot()
            && let Err(error) = parent.pin(snapshot).await
        {
            tracing::warn!("{}", error.message);
        }
        Ok(branch)
    }

    /// Refuses a name that a new branch cannot have.
    pub async fn vacant_branch(&self, name: &str) -> Result<Branch> {
        names::check_new_branch(name)?;
        let branch = self.branch_unchecked(name);
        if branch.exists().await? { Err(taken(&branch)) } else { Ok(branch) }
    }

    pub async fn rename_branch(&self, name: &str, to: &str) -> Result<()> {
        self.keeper()?.allow("rename a branch")?;
        let branch = self.removable(name, "renamed").await?;
        names::check_new_branch(to)?;
        let renamed = self.branch_unchecked(to);
        if name != to && self.storage().move_directory(&branch.directory(), &renamed.directory()).await? {
            Ok(())
        } else {
            Err(taken(&renamed))
        }
    }

    pub async fn drop_branch(&self, name: &str) -> Result<Archive> {
        let branch = self.removable(name, "dropped").await?;
        let mut archive = Archive::default();
        for folder in ["schema", "snapshot", "tag"] {
            for file in
                self.storage().list(&branch.path(folder), "").await?.into_iter().filter(|file| !file.starts_with('.'))
            {
                let path = format!("{folder}/{file}");
                archive
                    .files
                    .extend(self.storage().read(&branch.path(&path)).await?.map(|content| (path, text(&content))));
            }
        }
        self.keeper()?.drop_branch(&branch).await?;
        if let Err(error) = self.release_pins(&mut archive).await {
            tracing::warn!("pins were left on main: {}", error.message);
        }
        Ok(archive)
    }

    pub async fn restore_branch(&self, name: &str, archive: &Archive) -> Result<()> {
        self.keeper()?.allow("bring back a dropped branch")?;
        let branch = self.vacant_branch(name).await?;
        let main = self.branch_unchecked(MAIN);
        for (pin, content) in &archive.pins {
            self.storage().create(&main.tag_path(pin), content.clone().into()).await?;
        }
        let files = archive.files.iter().map(|(path, content)| (path.clone(), content.clone().into()));
        if publish(&branch, files.collect()).await? { Ok(()) } else { Err(taken(&branch)) }
    }

    /// A pin keeps Java from ever deleting its files, so main should hold none that no branch needs.
    async fn release_pins(&self, archive: &mut Archive) -> Result<()> {
        let main = self.branch_unchecked(MAIN);
        let pins: Vec<_> = main.tags_and_pins().await?.into_iter().filter(Tag::is_pin).collect();
        let lineage = Lineage::load(self, |_| 1).await?;
        let needed = lineage.reached_by_branches();
        for pin in pins {
            let provenance = pin.snapshot.provenance();
            let is_needed = needed.contains(pin.snapshot.key())
                || provenance.took.iter().any(|key| needed.contains(key.as_str()))
                || !provenance.cancels.is_empty() && !needed.is_empty();
            if !is_needed {
                self.keeper()?.delete_tag(&main, &pin.name).await?;
                archive.pins.insert(pin.name, text(&pin.content));
            }
        }
        Ok(())
    }

    /// Refuses if the branch cannot be dropped or renamed, which `verb` says.
    pub async fn removable(&self, name: &str, verb: &str) -> Result<Branch> {
        let branch = self.branch(name).await?;
        if branch.is_main() {
            return Err(Error::refused(format!("The main branch cannot be {verb}.")));
        }
        for other in self.branches().await?.into_iter().filter(|other| other.name() != name) {
            let schema = other.schema(other.latest_schema_id().await?).await?;
            let names_it = |key: &&String| {
                key.starts_with("scan.") && key.ends_with("-branch") && schema.option(key) == Some(name)
            };
            if let Some(key) = schema.options().keys().find(names_it) {
                return Err(Error::refused(format!(
                    "Branch '{name}' cannot be {verb}: it is the '{key}' of '{}'.",
                    other.name()
                ))
                .hint("Unset that option first."));
            }
        }
        Ok(branch)
    }
}

impl Branch {
    /// Says whether its name was still free.
    pub(crate) async fn create_files(&self, from: &State, through: Option<&Tag>) -> Result<bool> {
        let (parent, mut files) = (from.branch(), Vec::new());
        for id in parent.schema_ids().await?.into_iter().filter(|id| *id <= from.schema().id()) {
            files.push((format!("schema/schema-{id}"), parent.schema_file(id).await?));
        }
        if let Some(snapshot) = from.snapshot() {
            let id = snapshot.id();
            files.push((format!("snapshot/snapshot-{id}"), snapshot.to_bytes()));
            files.extend(["EARLIEST", "LATEST"].map(|hint| (format!("snapshot/{hint}"), id.to_string().into())));
            let mut tags = vec![Tag::pin_of(snapshot)];
            tags.extend(through.filter(|tag| !tag.is_pin()).cloned());
            if !parent.is_main() {
                // The parent may be dropped, and with it the record of where this chain left main.
                tags.extend(
                    parent.tags_and_pins().await?.into_iter().filter(|tag| tag.is_pin() && tag.snapshot.id() < id),
                );
                let first = parent.snapshots(parent.snapshot_ids().await?.into_iter().take(1).collect()).await?;
                tags.extend(first.iter().filter(|first| first.id() < id).map(Tag::pin_of));
            }
            files.extend(tags.into_iter().map(|tag| (format!("tag/tag-{}", tag.name), tag.content)));
        }
        publish(self, files.into_iter().collect()).await
    }
}

/// Builds the branch's directory out of sight, then moves it into place if its name is still free.
async fn publish(branch: &Branch, files: BTreeMap<String, Bytes>) -> Result<bool> {
    let table = branch.table();
    let (staging, directory) = (Scratch::new(table), Storage::staging_for(Some(table.path()))?);
    staging.track(&directory);
    let within = staging.child();
    futures::future::try_join_all(
        files.into_iter().map(|(path, content)| within.write(format!("{directory}/{path}"), content)),
    )
    .await?;
    table.storage().move_directory(&directory, &branch.directory()).await
}

fn taken(branch: &Branch) -> Error {
    Error::already_exists(format!("{branch} already exists."))
}

fn text(json: &[u8]) -> String {
    String::from_utf8_lossy(json).into_owned()
}
