//! Manifests: the lists of files that a snapshot added and removed.

mod orc;

use std::collections::HashSet;
use std::sync::Arc;

use anabranch_model::Result;
use paimon::io::FileIO;
use paimon::spec::{DataFileMeta, FileKind, Manifest, ManifestEntry, ManifestFileMeta, ManifestList};

pub(crate) use self::orc::OrcManifests;
use crate::values::{Summary, Tuple};
use crate::write::Scratch;
use crate::{Explain, Schema, Table};

/// Comes to about Java's 8 MB target.
const ENTRIES_PER_MANIFEST: usize = 50_000;

#[derive(Clone)]
pub(crate) struct Entry {
    pub kind: FileKind,
    pub partition: Vec<u8>,
    pub bucket: i32,
    pub total_buckets: i32,
    pub file: Arc<DataFileMeta>,
}

impl Entry {
    /// A compaction can move a file to another level under the same name.
    fn identity(&self) -> (&[u8], i32, i32, &str, &[String]) {
        (&self.partition, self.bucket, self.file.level, &self.file.file_name, &self.file.extra_files)
    }
}

pub(crate) fn path(table: &Table, name: &str) -> String {
    format!("{}/manifest/{name}", table.path())
}

pub(crate) async fn read_list(table: &Table, file_io: &FileIO, name: &str) -> Result<Arc<[ManifestFileMeta]>> {
    let (path, cache) = (path(table, name), &table.warehouse.0.caches.manifest_lists);
    if let Some(cached) = cache.get(&path) {
        return Ok(cached);
    }
    let manifests: Arc<[_]> = ManifestList::read(file_io, &path).await.reading(&path)?.into();
    cache.insert(path, manifests.clone(), manifests.len());
    Ok(manifests)
}

pub(crate) async fn read(table: &Table, file_io: &FileIO, manifest: &ManifestFileMeta) -> Result<Arc<[Entry]>> {
    let (path, cache) = (path(table, manifest.file_name()), &table.warehouse.0.caches.manifests);
    if let Some(cached) = cache.get(&path) {
        return Ok(cached);
    }
    // The crate shows an entry's kind and bucket only to a filter.
    let mut hidden = Vec::new();
    let mut note = |kind, _: &[u8], bucket, _| {
        hidden.push((kind, bucket));
        true
    };
    let stored = Manifest::read_filtered(file_io, &path, &mut Default::default(), &mut note).await.reading(&path)?;
    let listed = manifest.num_added_files() + manifest.num_deleted_files();
    if stored.len() as i64 != listed {
        return Err(crate::snapshot::damaged(&path, format!("it holds {} of {listed} entries", stored.len())));
    }
    let entries = stored.iter().zip(hidden).map(|(entry, (kind, bucket))| Entry {
        kind,
        partition: entry.partition().to_vec(),
        bucket,
        total_buckets: entry.total_buckets(),
        file: Arc::new(entry.file().clone()),
    });
    let entries: Arc<[Entry]> = entries.collect();
    cache.insert(path, entries.clone(), entries.len());
    Ok(entries)
}

/// The entries left when each DELETE has cancelled its ADD, in their order.
pub(crate) fn net(manifests: &[Arc<[Entry]>]) -> Vec<&Entry> {
    let entries = || manifests.iter().flat_map(|manifest| manifest.iter());
    let of_kind = |kind| entries().filter(|entry| entry.kind == kind).map(Entry::identity).collect::<HashSet<_>>();
    let (added, deleted) = (of_kind(FileKind::Add), of_kind(FileKind::Delete));
    entries().filter(|entry| !(added.contains(&entry.identity()) && deleted.contains(&entry.identity()))).collect()
}

pub(crate) async fn write(scratch: &Scratch, schema: &Schema, entries: &[Entry]) -> Result<Vec<ManifestFileMeta>> {
    let table = scratch.table();
    let mut written = Vec::new();
    for chunk in entries.chunks(ENTRIES_PER_MANIFEST) {
        let name = format!("manifest-{}-0", uuid::Uuid::new_v4());
        let path = path(table, &name);
        let stored = |entry: &Entry| {
            let file = entry.file.as_ref().clone();
            ManifestEntry::new(entry.kind, entry.partition.clone(), entry.bucket, entry.total_buckets, file, 2)
        };
        let stored: Vec<_> = chunk.iter().map(stored).collect();
        let size =
            scratch.write_with(path.clone(), async move |io, path| Manifest::write(&io, &path, &stored).await).await?;
        table.warehouse.0.caches.manifests.insert(path, chunk.into(), chunk.len());
        written.push(describe(name, size, schema, chunk)?);
    }
    Ok(written)
}

fn describe(name: String, size: i64, schema: &Schema, entries: &[Entry]) -> Result<ManifestFileMeta> {
    let types = schema.types_of(&schema.partition_columns());
    let partitions: Vec<_> =
        entries.iter().map(|entry| Tuple::decode(&entry.partition, &types)).collect::<Result<_>>()?;
    let summarise = |column: usize| {
        let nulls = partitions.iter().filter(|values| values.0[column].is_none()).count();
        Summary::spanning(partitions.iter().filter_map(|values| values.0[column].clone()), Some(nulls as i64))
    };
    let statistics = Summary::encode(&(0..types.len()).map(summarise).collect::<Vec<_>>(), &types)?;
    let added = entries.iter().filter(|entry| entry.kind == FileKind::Add).count();
    let buckets = || entries.iter().map(|entry| entry.bucket);
    let levels = || entries.iter().map(|entry| entry.file.level);
    Ok(ManifestFileMeta::new(name, size, added as i64, (entries.len() - added) as i64, statistics, schema.id())
        .with_bucket_level_stats(buckets().min(), buckets().max(), levels().min(), levels().max()))
}
