//! Makes a branch read exactly as another version does, in one snapshot.
//!
//! Files that the branch holds already stay. The others are linked under new names, because Java's
//! expiry deletes any file that the branch once removed, even if it was added again. Files written
//! under a schema that the branch does not share are rewritten.

use std::collections::{HashMap, HashSet};

use anabranch_model::{Error, Result};
use futures::StreamExt;
use paimon::spec::CommitKind;

use super::compact::{in_place_of, top_level};
use super::edit::Edit;
use super::file_writer::Output;
use crate::file_set::{DataFile, IndexFile};
use crate::read::{FileRead, Merge};
use crate::{ColumnMatch, State, Transaction, prefetched};

impl Transaction {
    pub async fn replace_with(&mut self, source: &State) -> Result<()> {
        source.schema().require_plain_layout("Replacing or restoring a version")?;
        self.schema().require_plain_layout("Replacing or restoring a version")?;
        self.guard_against_stream(false)?;
        let columns = ColumnMatch::between(&self.tip, source).await?;
        let schema = columns.replacement()?;
        let (before, source) = (self.tip.clone(), source.with_uncompacted());
        if before.schema().option("data-file.path-directory") != schema.option("data-file.path-directory") {
            return Err(Error::refused("The two versions differ in 'data-file.path-directory'."));
        }
        if schema.differs_from(before.schema()) {
            self.change_schema(schema);
        }
        let (ours, theirs, output) = (before.files().await?, source.files().await?, self.output()?);
        let is_portable = |file: &DataFile| file.meta.schema_id <= columns.last_shared_schema;

        let present: HashSet<_> = ours.all().map(|file| (file.content(), file.meta.level)).collect();
        let mut kept = HashSet::new();
        let (mut edit, mut names) = (Edit::default(), HashMap::new());
        for files in theirs.buckets.values() {
            let (portable, foreign): (Vec<_>, Vec<_>) = if source.schema().is_keyed() && !files.iter().all(is_portable)
            {
                (Vec::new(), files.clone())
            } else {
                files.iter().cloned().partition(is_portable)
            };
            for file in portable {
                let name = if present.contains(&(file.content(), file.meta.level)) {
                    kept.insert(file.name().to_owned());
                    file.name().to_owned()
                } else {
                    edit.added.push(link(&output, &file).await?);
                    edit.added[edit.added.len() - 1].name().to_owned()
                };
                names.insert(file.name().to_owned(), name);
            }
            edit.added.extend(rewrite(&output, &source, foreign).await?);
        }
        edit.removed.extend(ours.all().filter(|file| !kept.contains(file.name())).cloned());
        if !edit.is_empty() {
            edit.removed_indexes = ours.indexes.clone();
            for index in theirs.indexes.iter().filter(|index| index.is_hashes() || index.is_deletion_vectors()) {
                edit.added_indexes.extend(link_index(&output, &source, index, &names).await?);
            }
        }
        self.stage(edit, CommitKind::OVERWRITE).await
    }
}

async fn link(output: &Output, file: &DataFile) -> Result<DataFile> {
    let suffix = file.name().rsplit('.').next().unwrap_or_default();
    let name = format!("{}{}-0.{suffix}", output.schema().core_options().data_file_prefix(), uuid::Uuid::new_v4());
    // Extra files are indexes that readers can do without.
    let linked =
        file.with_meta(|meta| (meta.file_name, meta.external_path, meta.extra_files) = (name, None, Vec::new()));
    output.scratch.link(file.path(), linked.path()).await?;
    Ok(linked)
}

/// Deletion vectors are keyed by data file name, so they follow `names`.
async fn link_index(
    output: &Output,
    source: &State,
    index: &IndexFile,
    names: &HashMap<String, String>,
) -> Result<Option<IndexFile>> {
    let mut linked = index.clone();
    let file = &mut linked.entry.index_file;
    (file.file_name, file.external_path) = (format!("index-{}-0", uuid::Uuid::new_v4()), None);
    if let Some(vectors) = &mut file.deletion_vectors_ranges {
        *vectors = vectors.drain(..).filter_map(|(name, vector)| Some((names.get(&name)?.clone(), vector))).collect();
        file.row_count = vectors.len() as i64;
        if vectors.is_empty() {
            return Ok(None);
        }
    }
    output.scratch.link(index.path(source), linked.path(&output.state)).await?;
    Ok(Some(linked))
}

/// The new schema has the source's columns in the source's order; only their ids differ.
async fn rewrite(output: &Output, source: &State, files: Vec<DataFile>) -> Result<Vec<DataFile>> {
    let columns = source.schema().all_columns();
    let mut written = Vec::new();
    if !source.schema().is_keyed() {
        for file in &files {
            let rows = prefetched(FileRead::new(source, &columns).raw(file.clone()));
            written.extend(in_place_of(std::slice::from_ref(file), output.rewrite(file, 0, rows).await?));
        }
    } else if let Some(first) = files.first().cloned() {
        if first.bucket.is_postponed() {
            source.require_no_postponed_rows().await?;
        }
        let level = top_level(output.schema(), &files);
        written = output
            .rewrite(&first, level, prefetched(Merge::of(source, files).rows(&columns, |_| Vec::new())?.boxed()))
            .await?;
    }
    Ok(written)
}
