//! What a table's metadata says about it: its partitions, its past schemas, and whether anything has changed.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use anabranch_model::{Error, PartitionFiles, Result, SchemaVersion};
use futures::future::try_join_all;
use paimon::spec::FileKind;

use crate::partition::{Partition, Partitions};
use crate::{Branch, ColumnMatch, Schema, Snapshot, State, Table, manifest};

/// What one commit added to a partition, less what it removed.
pub(crate) struct PartitionChange {
    pub partition: Arc<Partition>,
    pub records: i64,
    pub bytes: i64,
    pub files: i64,
    pub total_buckets: i32,
}

impl Table {
    /// Changes with any commit, schema, branch or tag. Its cost does not grow with the history.
    pub async fn fingerprint(&self) -> Result<String> {
        let describe = async |branch: Branch| {
            let folder = branch.path("tag");
            let (head, schema, tags) = futures::try_join!(
                branch.latest_snapshot(),
                branch.latest_schema_id(),
                branch.storage().entries(&folder)
            )?;
            let tags: Vec<_> = tags.into_iter().map(|tag| (tag.name, tag.stamp)).collect();
            Ok::<_, Error>((branch.name().to_owned(), head.map(|head| head.key().to_owned()), schema, tags))
        };
        let mut hasher = DefaultHasher::new();
        try_join_all(self.branches().await?.into_iter().map(describe)).await?.hash(&mut hasher);
        Ok(format!("{:x}", hasher.finish()))
    }
}

impl Branch {
    /// Newest first.
    pub async fn schema_history(&self) -> Result<Vec<SchemaVersion>> {
        let schemas = self.schemas().await?;
        let describe = |(place, schema): (usize, &Schema)| SchemaVersion {
            id: schema.id(),
            time_millis: schema.time_millis(),
            changes: schemas[..place]
                .last()
                .map_or(Vec::new(), |before| ColumnMatch::within_branch(before, schema).changes()),
        };
        Ok(schemas.iter().enumerate().map(describe).rev().collect())
    }

    /// A warning for an OVERWRITE commit, if the branch has streaming readers that would skip it.
    pub(crate) async fn overwrite_warning(&self, schema: &Schema) -> Result<Option<String>> {
        let readers = self.storage().list(&self.path("consumer"), "consumer-").await?;
        Ok((!readers.is_empty() && !schema.flag("streaming-read-overwrite")).then(|| {
            format!(
                "This is an OVERWRITE, which the table's streaming readers ({}) skip: they will not see these changes.",
                readers.join(", ")
            )
        }))
    }

    /// When its oldest schema file was written, which is when the branch was made.
    pub async fn created_millis(&self) -> Result<i64> {
        let first = self.schema_ids().await?.first().copied().unwrap_or_default();
        Ok(self.storage().modified_millis(&self.schema_path(first)).await?.unwrap_or_default())
    }

    pub(crate) async fn partitions_changed_by(&self, snapshot: &Snapshot) -> Result<Vec<PartitionChange>> {
        let table = self.table();
        let mut partitions = Partitions::new(table, &self.schema(snapshot.schema_id()).await?);
        let mut changes = BTreeMap::new();
        for meta in manifest::read_list(table, table.file_io(), snapshot.delta_manifest_list()).await?.iter() {
            for entry in manifest::read(table, table.file_io(), meta).await?.iter() {
                let (partition, total_buckets) = (partitions.get(&entry.partition)?, entry.total_buckets);
                let unchanged = PartitionChange { partition, records: 0, bytes: 0, files: 0, total_buckets };
                let change = changes.entry(entry.partition.clone()).or_insert(unchanged);
                let sign = if entry.kind == FileKind::Add { 1 } else { -1 };
                change.records += sign * entry.file.row_count;
                change.bytes += sign * entry.file.file_size;
                change.files += sign;
            }
        }
        Ok(changes.into_values().collect())
    }
}

impl State {
    pub async fn partition_files(&self) -> Result<Vec<PartitionFiles>> {
        let (mut partitions, labels) =
            (Vec::<PartitionFiles>::new(), Partitions::new(self.branch().table(), self.schema()));
        for (bucket, files) in &self.files().await?.buckets {
            let name = labels.label(&bucket.partition);
            let empty = PartitionFiles { name, buckets: 0, files: 0, bytes: 0, records: 0, written_millis: None };
            let mut total = partitions.pop_if(|last| last.name == empty.name).unwrap_or(empty);
            total.buckets += 1;
            for file in files {
                total.files += 1;
                total.bytes += file.size() as u64;
                total.records += file.meta.row_count as u64;
                total.written_millis =
                    total.written_millis.max(file.meta.creation_time.map(|time| time.timestamp_millis()));
            }
            partitions.push(total);
        }
        Ok(partitions)
    }
}
