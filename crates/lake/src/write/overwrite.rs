//! INSERT OVERWRITE and TRUNCATE: new rows in place of whole partitions.

use std::collections::BTreeMap;

use anabranch_model::{Error, Result, RowCounts};
use arrow::array::ArrayRef;
use paimon::spec::CommitKind;

use super::compact::settle;
use super::row_writer::Mode;
use crate::file_set::DataFile;
use crate::partition::Bucket;
use crate::read::Pages;
use crate::values::datums;
use crate::{Batches, Engine, Transaction};

pub enum Overwrite {
    /// The partitions with these values, each one row of its column's type; with none, the whole table.
    Static(Vec<(usize, ArrayRef)>),
    /// The partitions that the new rows are in.
    Dynamic,
}

impl Transaction {
    pub async fn overwrite(&mut self, rows: Batches, scope: Overwrite) -> Result<RowCounts> {
        let (before, schema) = (self.tip.clone(), self.schema().clone());
        let partition_columns = schema.partition_columns();
        let mut fixed = Vec::new();
        if let Overwrite::Static(values) = &scope {
            for (column, value) in values {
                let at = partition_columns.iter().position(|known| known == column);
                let at = at.ok_or_else(|| {
                    Error::invalid(format!("'{}' is not a partition column.", schema.fields()[*column].name()))
                })?;
                fixed.push((at, datums(value, schema.fields()[*column].data_type())?.remove(0)));
            }
        }
        let is_dynamic = matches!(scope, Overwrite::Dynamic) && !partition_columns.is_empty();
        let is_whole = !is_dynamic && fixed.is_empty();
        if schema.is_cross_partition() && !is_whole && schema.engine() != Engine::Deduplicate {
            return Err(Error::refused(
                "With this 'merge-engine' a key stays in its first partition, so single partitions cannot be overwritten.",
            ));
        }

        if is_whole {
            self.tip = before.emptied();
        }
        let written = self.write(rows, Mode::Overwrite).await;
        self.tip = before.clone();
        let (mut edit, partitions, inserted) = written?;
        let is_replaced = |bucket: &Bucket| {
            let values = &bucket.partition.values;
            if is_dynamic {
                partitions.contains(values)
            } else {
                fixed.iter().all(|(at, value)| values.0[*at] == *value)
            }
        };
        if schema.is_keyed() && schema.special_layout().is_none() {
            let mut fresh = BTreeMap::<Bucket, Vec<DataFile>>::new();
            for file in edit.added.iter().filter(|file| is_replaced(&file.bucket)) {
                fresh.entry(file.bucket.clone()).or_default().push(file.clone());
            }
            for files in fresh.values() {
                edit.then(settle(&self.output()?, &[], files, false).await?, &self.data);
            }
        }
        let files = before.files().await?;
        edit.removed.extend(files.all().filter(|file| is_replaced(&file.bucket)).cloned());
        edit.removed_indexes.extend(files.indexes.iter().filter(|index| is_replaced(&index.bucket)).cloned());
        edit.changelog.drain(..).for_each(|file| self.data.discard(&file.path()));

        let deleted = Pages::of(before.own_parts(&[], is_replaced).await?).await?.row_count();
        self.stage(edit, CommitKind::OVERWRITE).await?;
        Ok(RowCounts { inserted, updated: 0, deleted })
    }
}
