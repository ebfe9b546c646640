//! The files that make up one snapshot.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anabranch_model::Result;
use futures::future::try_join_all;
use futures::{StreamExt, TryStreamExt, stream};
use paimon::DeletionFile;
use paimon::spec::{DataFileMeta, FileKind, IndexManifest, IndexManifestEntry, ManifestFileMeta};

use crate::manifest::{self, Entry};
use crate::partition::{Bucket, Partition, Partitions};
use crate::table::PARALLEL_READS;
use crate::values::Tuple;
use crate::{Explain, Schema, State};

#[derive(Default)]
pub(crate) struct FileSet {
    /// Each bucket's files, oldest rows first.
    pub buckets: BTreeMap<Bucket, Vec<DataFile>>,
    pub indexes: Vec<IndexFile>,
    pub manifests: Vec<ManifestFileMeta>,
}

#[derive(Clone)]
pub(crate) struct DataFile {
    pub bucket: Bucket,
    pub total_buckets: i32,
    pub meta: Arc<DataFileMeta>,
    pub deletions: Option<DeletionFile>,
    /// Its first and last key; empty in a table with no key.
    pub keys: Arc<(Tuple, Tuple)>,
}

/// Deletion vectors, a dynamic bucket's key hashes, or a search index.
#[derive(Clone, PartialEq)]
pub(crate) struct IndexFile {
    pub bucket: Bucket,
    pub entry: IndexManifestEntry,
}

impl FileSet {
    pub async fn load(state: &State) -> Result<Self> {
        let Some(snapshot) = state.snapshot() else { return Ok(Self::default()) };
        let (table, schema, file_io) = (state.branch().table(), state.schema(), &state.file_io()?);
        let lists = [snapshot.base_manifest_list(), snapshot.delta_manifest_list()];
        let manifests = try_join_all(lists.map(|name| manifest::read_list(table, file_io, name))).await?.concat();
        let reads: Vec<_> = manifests.iter().map(|meta| manifest::read(table, file_io, meta)).collect();
        let entries: Vec<_> = stream::iter(reads).buffered(PARALLEL_READS).try_collect().await?;

        let mut partitions = Partitions::new(table, schema);
        let mut indexes = Vec::new();
        if let Some(path) = snapshot.index_manifest().map(|name| manifest::path(table, name)) {
            for entry in IndexManifest::read(file_io, &path).await.reading(&path)? {
                let bucket = Bucket { partition: partitions.get(&entry.partition)?, number: entry.bucket };
                indexes.extend((entry.kind == FileKind::Add).then_some(IndexFile { bucket, entry }));
            }
        }
        let mut vectors = HashMap::new();
        for index in &indexes {
            for (name, at) in index.entry.index_file.deletion_vectors_ranges.iter().flatten() {
                vectors.insert(
                    name,
                    DeletionFile::new(index.path(state), at.offset.into(), at.length.into(), at.cardinality),
                );
            }
        }

        let mut buckets = BTreeMap::<_, Vec<DataFile>>::new();
        for entry in manifest::net(&entries).into_iter().filter(|entry| entry.kind == FileKind::Add) {
            let bucket = Bucket { partition: partitions.get(&entry.partition)?, number: entry.bucket };
            let deletions = vectors.get(&entry.file.file_name).cloned();
            let file = DataFile::new(schema, bucket.clone(), entry.total_buckets, entry.file.clone())?;
            buckets.entry(bucket).or_default().push(DataFile { deletions, ..file });
        }
        buckets.values_mut().for_each(|files| files.sort_by_key(|file| file.meta.min_sequence_number));
        Ok(Self { buckets, indexes, manifests })
    }

    pub fn of(&self, bucket: &Bucket) -> &[DataFile] {
        self.buckets.get(bucket).map_or(&[], Vec::as_slice)
    }

    pub fn partitions(&self) -> Vec<Arc<Partition>> {
        let mut partitions: Vec<_> = self.buckets.keys().map(|bucket| bucket.partition.clone()).collect();
        partitions.dedup_by(|a, b| a.values == b.values);
        partitions
    }

    pub fn all(&self) -> impl Iterator<Item = &DataFile> {
        self.buckets.values().flatten()
    }

    pub fn next_sequence_number(&self, bucket: &Bucket) -> i64 {
        self.of(bucket).iter().map(|file| file.meta.max_sequence_number + 1).max().unwrap_or(0)
    }
}

impl DataFile {
    pub fn new(schema: &Schema, bucket: Bucket, total_buckets: i32, meta: Arc<DataFileMeta>) -> Result<Self> {
        let is_sorted = schema.is_keyed() && !bucket.is_postponed() && schema.special_layout().is_none();
        let types = if is_sorted { schema.types_of(&schema.sort_columns()) } else { Vec::new() };
        let keys = Arc::new((Tuple::decode(&meta.min_key, &types)?, Tuple::decode(&meta.max_key, &types)?));
        Ok(Self { bucket, total_buckets, meta, deletions: None, keys })
    }

    pub fn name(&self) -> &str {
        &self.meta.file_name
    }

    pub fn path(&self) -> String {
        self.meta.data_file_path(&self.bucket.directory())
    }

    pub fn size(&self) -> usize {
        self.meta.file_size as usize
    }

    /// Files from before Paimon 0.8 do not say.
    pub fn may_hold_retractions(&self) -> bool {
        self.meta.delete_row_count != Some(0)
    }

    /// Rows left by its deletion vector, where the metadata tells.
    pub fn live_rows(&self) -> Option<u64> {
        let deleted = self.deletions.as_ref().map_or(Some(0), DeletionFile::cardinality)?;
        u64::try_from(self.meta.row_count - deleted).ok()
    }

    /// Equal for two files that hold the same rows.
    pub fn content(&self) -> (&str, Option<(&str, i64)>) {
        (self.name(), self.deletions.as_ref().map(|vector| (vector.path(), vector.offset())))
    }

    pub fn with_meta(&self, change: impl FnOnce(&mut DataFileMeta)) -> Self {
        let mut file = self.clone();
        change(Arc::make_mut(&mut file.meta));
        file
    }

    pub fn entry(&self, kind: FileKind) -> Entry {
        let partition = self.bucket.partition.bytes.clone();
        Entry {
            kind,
            partition,
            bucket: self.bucket.number,
            total_buckets: self.total_buckets,
            file: self.meta.clone(),
        }
    }
}

impl IndexFile {
    pub fn is_hashes(&self) -> bool {
        self.entry.index_file.index_type == "HASH"
    }

    pub fn is_deletion_vectors(&self) -> bool {
        self.entry.index_file.deletion_vectors_ranges.is_some()
    }

    pub fn path(&self, state: &State) -> String {
        let file = &self.entry.index_file;
        match &file.external_path {
            Some(external) => external.clone(),
            None if state.schema().core_options().index_file_in_data_file_dir() => {
                format!("{}/{}", self.bucket.directory(), file.file_name)
            }
            None => format!("{}/index/{}", state.branch().table().path(), file.file_name),
        }
    }
}

/// Groups files whose key ranges overlap, directly or through others, in key order.
pub(crate) fn sections(mut files: Vec<DataFile>) -> Vec<Vec<DataFile>> {
    files.sort_by(|a, b| a.keys.cmp(&b.keys));
    let mut sections: Vec<(Tuple, Vec<DataFile>)> = Vec::new();
    for file in files {
        match sections.last_mut() {
            Some((end, section)) if file.keys.0 <= *end => {
                *end = file.keys.1.clone().max(end.clone());
                section.push(file);
            }
            _ => sections.push((file.keys.1.clone(), vec![file])),
        }
    }
    sections.into_iter().map(|(_, section)| section).collect()
}

/// Lines files up into as few runs as it can, each in key order with no overlap.
pub(crate) fn sorted_runs(mut files: Vec<DataFile>) -> Vec<Vec<DataFile>> {
    files.sort_by(|a, b| a.keys.cmp(&b.keys));
    let mut runs: Vec<Vec<DataFile>> = Vec::new();
    for file in files {
        let fitting = runs.iter_mut().filter(|run| run[run.len() - 1].keys.1 < file.keys.0);
        match fitting.max_by_key(|run| run[run.len() - 1].size()) {
            Some(run) => run.push(file),
            None => runs.push(vec![file]),
        }
    }
    runs
}
