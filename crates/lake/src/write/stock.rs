//! Writes through the `paimon` crate's own writer, for tables with a special layout and for rows
//! that must queue in the postponed bucket.

use std::collections::BTreeSet;
use std::sync::Arc;

use anabranch_model::Result;
use async_trait::async_trait;
use futures::TryStreamExt;
use opendal::Operator;
use paimon::io::FileIOProvider;
use paimon::spec::{FileKind, IndexManifestEntry};

use super::Scratch;
use super::edit::Edit;
use crate::file_set::{DataFile, IndexFile};
use crate::partition::{Bucket, Partitions};
use crate::values::Tuple;
use crate::{Batches, Explain, State};

/// Notes each file that the writer makes, which it knows by the mark in their names.
struct Tracking {
    scratch: Scratch,
    mark: String,
}

pub(super) async fn write(
    state: &State,
    scratch: &Scratch,
    mut rows: Batches,
    overwrite: bool,
) -> Result<(Edit, BTreeSet<Tuple>)> {
    let (schema, mark) = (state.schema(), uuid::Uuid::new_v4().simple().to_string());
    let prefix = format!("{}{mark}-", schema.core_options().data_file_prefix());
    let file_io = crate::overlay::file_io(Tracking { scratch: scratch.clone(), mark })?;
    let table = state.stock_table(file_io, &[("data-file.prefix", prefix), ("file.format", "parquet".to_owned())])?;
    let mut writer = table.new_write_builder().new_write().explain()?;
    if overwrite {
        writer = writer.with_overwrite();
    }
    while let Some(batch) = rows.try_next().await? {
        writer.write_arrow_batch(&batch).await.explain()?;
    }

    let (mut edit, mut partitions) = (Edit::default(), Partitions::new(state.branch().table(), schema));
    for message in writer.prepare_commit().await.explain()? {
        let bucket = Bucket { partition: partitions.get(&message.partition)?, number: message.bucket };
        let total_buckets = message.total_buckets.unwrap_or(schema.core_options().bucket());
        for (metas, files) in [(message.new_files, &mut edit.added), (message.new_changelog_files, &mut edit.changelog)]
        {
            for meta in metas {
                let file = DataFile::new(schema, bucket.clone(), total_buckets, Arc::new(meta))?;
                scratch.track(&file.path());
                files.push(file);
            }
        }
        for index_file in message.new_index_files {
            let entry = IndexManifestEntry {
                version: 1,
                kind: FileKind::Add,
                partition: message.partition.clone(),
                bucket: message.bucket,
                index_file,
            };
            let index = IndexFile { bucket: bucket.clone(), entry };
            scratch.track(&index.path(state));
            edit.added_indexes.push(index);
        }
    }
    let written = edit.added.iter().map(|file| file.bucket.partition.values.clone()).collect();
    Ok((edit, written))
}

#[async_trait]
impl FileIOProvider for Tracking {
    async fn create(&self, path: &str) -> paimon::Result<(Operator, String)> {
        if path.contains(&self.mark) {
            self.scratch.track(path);
        }
        FileIOProvider::create(self.scratch.table().storage(), path).await
    }
}

impl std::fmt::Debug for Tracking {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.mark)
    }
}
