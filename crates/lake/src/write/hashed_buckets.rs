//! Dynamic buckets: each keeps a file of its keys' hashes, and a key stays where it first went.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use anabranch_model::Result;
use foldhash::fast::RandomState;
use paimon::spec::{FileKind, IndexFileMeta, IndexManifestEntry};

use super::Scratch;
use crate::file_set::IndexFile;
use crate::partition::{Bucket, Partition};
use crate::{Schema, State};

/// One partition's.
pub(super) struct HashedBuckets {
    partition: Arc<Partition>,
    buckets: HashMap<i32, i32, RandomState>,
    fill: Fill,
    changed: BTreeSet<i32>,
}

/// How many keys each of a partition's dynamic buckets holds.
pub(super) struct Fill {
    counts: BTreeMap<i32, i64>,
    /// Every bucket below this one is full.
    first_open: i32,
    target: i64,
    max_buckets: i32,
}

impl HashedBuckets {
    pub async fn load(state: &State, partition: &Arc<Partition>) -> Result<Self> {
        let mut loaded = Self {
            partition: partition.clone(),
            buckets: HashMap::default(),
            fill: Fill::new(state.schema()),
            changed: BTreeSet::new(),
        };
        let indexes = &state.files().await?.indexes;
        for index in
            indexes.iter().filter(|index| index.is_hashes() && index.bucket.partition.values == partition.values)
        {
            let path = index.path(state);
            let content = state.branch().storage().read_existing(&path).await?;
            let (hashes, _) = content.as_chunks();
            if hashes.len() as i64 != index.entry.index_file.row_count {
                return Err(crate::snapshot::damaged(&path, "it is cut short"));
            }
            loaded.buckets.extend(hashes.iter().map(|hash| (i32::from_be_bytes(*hash), index.bucket.number)));
            loaded.fill.add(index.bucket.number, hashes.len() as i64);
        }
        Ok(loaded)
    }

    pub fn assign(&mut self, hash: i32) -> i32 {
        *self.buckets.entry(hash).or_insert_with(|| {
            let bucket = self.fill.admit();
            self.changed.insert(bucket);
            bucket
        })
    }

    pub async fn write(&self, state: &State, scratch: &Scratch) -> Result<Vec<IndexFile>> {
        let mut contents: BTreeMap<i32, Vec<u8>> = self.changed.iter().map(|bucket| (*bucket, Vec::new())).collect();
        for (hash, bucket) in &self.buckets {
            if let Some(content) = contents.get_mut(bucket) {
                content.extend(hash.to_be_bytes());
            }
        }
        let mut indexes = Vec::new();
        for (number, content) in contents {
            let index_file = IndexFileMeta {
                index_type: "HASH".to_owned(),
                file_name: format!("index-{}-0", uuid::Uuid::new_v4()),
                file_size: content.len() as i64,
                row_count: content.len() as i64 / 4,
                deletion_vectors_ranges: None,
                external_path: None,
                global_index_meta: None,
            };
            let entry = IndexManifestEntry {
                version: 1,
                kind: FileKind::Add,
                partition: self.partition.bytes.clone(),
                bucket: number,
                index_file,
            };
            let index = IndexFile { bucket: Bucket { partition: self.partition.clone(), number }, entry };
            scratch.write(index.path(state), content.into()).await?;
            indexes.push(index);
        }
        Ok(indexes)
    }
}

impl Fill {
    pub fn new(schema: &Schema) -> Self {
        let max_buckets =
            schema.number("dynamic-bucket.max-buckets").map_or(i16::MAX.into(), |count| count.max(1) as i32);
        Self {
            counts: BTreeMap::new(),
            first_open: 0,
            target: schema.core_options().dynamic_bucket_target_row_num(),
            max_buckets,
        }
    }

    pub fn add(&mut self, bucket: i32, keys: i64) {
        *self.counts.entry(bucket).or_default() += keys;
    }

    /// The bucket for one more key: the first with room, or the emptiest once no more may be opened.
    pub fn admit(&mut self) -> i32 {
        while self.first_open < self.max_buckets
            && self.counts.get(&self.first_open).is_some_and(|keys| *keys >= self.target)
        {
            self.first_open += 1;
        }
        let emptiest = || self.counts.iter().min_by_key(|(_, keys)| **keys).map_or(0, |(bucket, _)| *bucket);
        let bucket = if self.first_open < self.max_buckets { self.first_open } else { emptiest() };
        self.add(bucket, 1);
        bucket
    }
}
