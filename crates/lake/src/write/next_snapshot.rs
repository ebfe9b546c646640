//! Writes the manifests for an edit, and builds the snapshot that would publish it.

use std::collections::{BTreeMap, HashMap, HashSet};

use anabranch_model::{OrBug, Result};
use futures::future::try_join_all;
use paimon::spec::{CommitKind, FileKind, IndexManifest, ManifestFileMeta, ManifestList};
use serde_json::{Map, Value, json};

use super::Scratch;
use super::edit::Edit;
use crate::file_set::{DataFile, FileSet, IndexFile};
use crate::manifest::{self, Entry};
use crate::{Snapshot, State};

/// What Java's batch writers put where a streaming job puts its checkpoint.
pub(super) const BATCH_COMMIT: i64 = i64::MAX;

pub(super) async fn next_snapshot(base: &State, edit: &Edit, kind: CommitKind, scratch: &Scratch) -> Result<Snapshot> {
    let (schema, files, previous) = (base.schema(), base.files().await?, base.snapshot());
    let id = previous.map_or(1, |snapshot| snapshot.id() + 1);
    let mut next_row_id = previous.and_then(|snapshot| snapshot.next_row_id());
    let added = if schema.flag("row-tracking.enabled") {
        with_row_ids(&edit.added, id, next_row_id.get_or_insert(0))
    } else if schema.is_keyed() {
        edit.added.clone()
    } else {
        after_existing(&edit.added, files)
    };
    let entries = |files: &[DataFile], kind| files.iter().map(|file| file.entry(kind)).collect::<Vec<_>>();
    let delta = [entries(&edit.removed, FileKind::Delete), entries(&added, FileKind::Add)].concat();
    let changelog = entries(&edit.changelog, FileKind::Add);

    let list_of = async |entries: &[Entry]| write_list(scratch, manifest::write(scratch, schema, entries).await?).await;
    let (base_list, delta_list, index_manifest) = futures::try_join!(
        async { write_list(scratch, merged_manifests(base, scratch).await?).await },
        list_of(&delta),
        write_indexes(base, edit, scratch),
    )?;
    let changelog_list = if changelog.is_empty() { None } else { Some(list_of(&changelog).await?) };

    let rows = |files: &[DataFile]| files.iter().map(|file| file.meta.row_count).sum::<i64>();
    let delta_rows = rows(&added) - rows(&edit.removed);
    let uuid = uuid::Uuid::new_v4();
    let json = json!({
        "version": 3,
        "uuid": uuid.to_string(),
        "id": id,
        "schemaId": schema.id(),
        "baseManifestList": base_list.0,
        "baseManifestListSize": base_list.1,
        "deltaManifestList": delta_list.0,
        "deltaManifestListSize": delta_list.1,
        "changelogManifestList": changelog_list.as_ref().map(|list| &list.0),
        "changelogManifestListSize": changelog_list.as_ref().map(|list| list.1),
        "indexManifest": index_manifest,
        "commitUser": format!("anabranch-{uuid}"),
        "commitIdentifier": BATCH_COMMIT,
        "commitKind": kind,
        "timeMillis": chrono::Utc::now().timestamp_millis(),
        "totalRecordCount": files.all().map(|file| file.meta.row_count).sum::<i64>() + delta_rows,
        "deltaRecordCount": delta_rows,
        "changelogRecordCount": changelog_list.is_some().then(|| rows(&edit.changelog)),
        "watermark": previous.and_then(|snapshot| snapshot.watermark()),
        "statistics": previous.filter(|snapshot| snapshot.schema_id() == schema.id()).and_then(|snapshot| snapshot.statistics()),
        "nextRowId": next_row_id,
    });
    let members = json.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    Snapshot::from_json(members.map(|(name, value)| (name.clone(), value.clone())).collect::<Map<String, Value>>())
        .or_bug()
}

/// Numbers new rows on from their bucket's last, which is what orders a table with no key.
fn after_existing(added: &[DataFile], files: &FileSet) -> Vec<DataFile> {
    let mut next = BTreeMap::new();
    let number = |file: &DataFile| {
        if file.meta.file_source != Some(0) || file.meta.max_sequence_number != 0 {
            return file.clone();
        }
        let next = next.entry(file.bucket.clone()).or_insert_with(|| files.next_sequence_number(&file.bucket));
        let first = std::mem::replace(next, *next + file.meta.row_count);
        file.with_meta(|meta| (meta.min_sequence_number, meta.max_sequence_number) = (first, *next - 1))
    };
    added.iter().map(number).collect()
}

/// A BLOB or vector file holds one column of the rows in the ordinary file before it.
fn with_row_ids(added: &[DataFile], snapshot_id: i64, next_row_id: &mut i64) -> Vec<DataFile> {
    let mut start = *next_row_id;
    let mut next_in_column = HashMap::new();
    let number = |file: &DataFile| {
        let next = if file.name().ends_with(".blob") || file.name().contains(".vector.") {
            next_in_column.entry(file.meta.write_cols.clone()).or_insert(start)
        } else {
            start = *next_row_id;
            next_in_column.clear();
            &mut *next_row_id
        };
        let first = std::mem::replace(next, *next + file.meta.row_count);
        file.with_meta(|meta| {
            meta.first_row_id = Some(first);
            (meta.min_sequence_number, meta.max_sequence_number) = (snapshot_id, snapshot_id);
        })
    };
    added.iter().map(number).collect()
}

/// Once there are many, joins the newest manifests of like size, so that a commit's cost does not grow.
async fn merged_manifests(base: &State, scratch: &Scratch) -> Result<Vec<ManifestFileMeta>> {
    let manifests = &base.files().await?.manifests;
    let entries = |manifest: &ManifestFileMeta| manifest.num_added_files() + manifest.num_deleted_files();
    let mut after = 0;
    let is_joined = |manifest: &&ManifestFileMeta| {
        let joined = entries(manifest) <= after.max(1000);
        after += entries(manifest);
        joined
    };
    let joined = manifests.iter().rev().take_while(is_joined).count();
    if joined < base.schema().number("manifest.merge-min-count").unwrap_or(30).max(2) {
        return Ok(manifests.clone());
    }
    let (kept, newest) = manifests.split_at(manifests.len() - joined);
    let table = base.branch().table();
    let read = try_join_all(newest.iter().map(|meta| manifest::read(table, table.file_io(), meta))).await?;
    let net: Vec<_> = manifest::net(&read).into_iter().cloned().collect();
    Ok([kept, &manifest::write(scratch, base.schema(), &net).await?].concat())
}

async fn write_list(scratch: &Scratch, manifests: Vec<ManifestFileMeta>) -> Result<(String, i64)> {
    let name = format!("manifest-list-{}-0", uuid::Uuid::new_v4());
    let path = manifest::path(scratch.table(), &name);
    Ok((name, scratch.write_with(path, async move |io, path| ManifestList::write(&io, &path, &manifests).await).await?))
}

async fn write_indexes(base: &State, edit: &Edit, scratch: &Scratch) -> Result<Option<String>> {
    let before = &base.files().await?.indexes;
    let moved: HashSet<_> = edit.added.iter().map(DataFile::name).collect();
    let gone: HashSet<_> = edit.removed.iter().map(DataFile::name).filter(|name| !moved.contains(name)).collect();
    let dropped: HashSet<_> = edit.removed_indexes.iter().map(|index| &index.entry.index_file.file_name).collect();
    let rehashed: std::collections::BTreeSet<_> =
        edit.added_indexes.iter().filter(|index| index.is_hashes()).map(|index| &index.bucket).collect();
    let surviving = |index: &IndexFile| {
        if dropped.contains(&index.entry.index_file.file_name) || index.is_hashes() && rehashed.contains(&index.bucket)
        {
            return None;
        }
        let mut index = index.clone();
        let file = &mut index.entry.index_file;
        // Readers seek to each vector, so the index file itself can stay as it is.
        if let Some(vectors) = &mut file.deletion_vectors_ranges {
            vectors.retain(|name, _| !gone.contains(name.as_str()));
            file.row_count = vectors.len() as i64;
        }
        (file.row_count > 0 || !index.is_deletion_vectors()).then_some(index)
    };
    let after: Vec<_> = before.iter().filter_map(surviving).chain(edit.added_indexes.iter().cloned()).collect();
    if after == *before {
        return Ok(base.snapshot().and_then(|snapshot| snapshot.index_manifest()).map(String::from));
    }
    if after.is_empty() {
        return Ok(None);
    }
    let name = format!("index-manifest-{}-0", uuid::Uuid::new_v4());
    let entries: Vec<_> = after.into_iter().map(|index| index.entry).collect();
    let path = manifest::path(scratch.table(), &name);
    scratch.write_with(path, async move |io, path| IndexManifest::write(&io, &path, &entries).await).await?;
    Ok(Some(name))
}
