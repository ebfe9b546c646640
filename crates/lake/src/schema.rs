//! A table's columns and options, and what they mean for reading and writing it.

use std::ops::Deref;
use std::sync::Arc;

use anabranch_model::{Column, Error, OrBug, Result};
use arrow::datatypes::SchemaRef;
use bytes::Bytes;
pub use paimon::spec::MergeEngine as Engine;
use paimon::spec::{DataField, DataType, POSTPONE_BUCKET, TableSchema};

use crate::snapshot::damaged;
use crate::{Explain, sql_type};

#[derive(Clone)]
pub struct Schema(Arc<Resolved>);

struct Resolved {
    stored: TableSchema,
    arrow: SchemaRef,
    engine: Engine,
}

impl Schema {
    pub(crate) fn new(stored: TableSchema) -> Result<Self> {
        let arrow = paimon::arrow::build_target_arrow_schema(stored.fields()).explain()?;
        let is_keyed = !stored.primary_keys().is_empty();
        let engine = if is_keyed { stored.core_options().merge_engine().explain()? } else { Engine::Deduplicate };
        Ok(Self(Arc::new(Resolved { stored, arrow, engine })))
    }

    pub(crate) fn parse(content: &[u8], path: &str) -> Result<Self> {
        let stored: TableSchema = serde_json::from_slice(content).map_err(|cause| damaged(path, cause))?;
        // Until Paimon 0.7, a table that named no bucket count had one bucket.
        if stored.version() <= 1 && !stored.options().contains_key("bucket") {
            return Self::new(stored.copy_with_options([("bucket".to_owned(), "1".to_owned())].into()));
        }
        Self::new(stored)
    }

    pub(crate) fn to_bytes(&self) -> Result<Bytes> {
        Ok(serde_json::to_vec_pretty(&self.0.stored).or_bug()?.into())
    }

    pub fn arrow(&self) -> &SchemaRef {
        &self.0.arrow
    }

    pub fn columns(&self) -> Vec<Column> {
        let describe = |(field, arrow): (&DataField, &arrow::datatypes::FieldRef)| Column {
            name: field.name().to_owned(),
            sql_type: sql_type(field.data_type()),
            is_numeric: arrow.data_type().is_numeric(),
            nullable: field.data_type().is_nullable(),
            comment: field.description().map(String::from),
            default: field.default_value().map(String::from),
        };
        self.fields().iter().zip(self.arrow().fields()).map(describe).collect()
    }

    /// The exact name, or else the only one that differs from it in case.
    pub fn position(&self, name: &str) -> Result<usize> {
        let names = || self.fields().iter().map(DataField::name);
        let alike: Vec<_> =
            names().enumerate().filter(|(_, known)| known.to_lowercase() == name.to_lowercase()).collect();
        match (names().position(|known| known == name), alike.as_slice()) {
            (Some(position), _) | (None, &[(position, _)]) => Ok(position),
            _ => Err(Error::not_found(format!("There is no column '{name}'.")).suggest(name, names())),
        }
    }

    pub fn all_columns(&self) -> Vec<usize> {
        (0..self.fields().len()).collect()
    }

    pub fn key_columns(&self) -> Vec<usize> {
        self.positions(self.primary_keys())
    }

    /// The columns that tell one row from another; none in a table with no key. Unless keys move
    /// between partitions, each partition has keys of its own.
    pub fn identity_columns(&self) -> Vec<usize> {
        let mut columns = self.key_columns();
        if self.is_keyed() && !self.is_cross_partition() {
            columns.extend(self.partition_columns().into_iter().filter(|column| !self.key_columns().contains(column)));
        }
        columns
    }

    pub fn partition_columns(&self) -> Vec<usize> {
        self.positions(self.partition_keys())
    }

    pub fn sequence_columns(&self) -> Vec<usize> {
        self.positions(&self.core_options().sequence_fields())
    }

    /// The key within a partition, which files are sorted by.
    pub(crate) fn sort_columns(&self) -> Vec<usize> {
        self.positions(&self.trimmed_primary_keys())
    }

    pub(crate) fn positions(&self, names: &[impl AsRef<str>]) -> Vec<usize> {
        let find = |name: &str| self.fields().iter().position(|field| field.name() == name);
        names.iter().filter_map(|name| find(name.as_ref())).collect()
    }

    pub(crate) fn types_of(&self, columns: &[usize]) -> Vec<DataType> {
        columns.iter().map(|column| self.fields()[*column].data_type().clone()).collect()
    }

    pub fn option(&self, key: &str) -> Option<&str> {
        self.options().get(key).map(String::as_str)
    }

    pub fn flag(&self, key: &str) -> bool {
        self.option(key).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    pub(crate) fn number(&self, key: &str) -> Option<usize> {
        self.option(key)?.trim().parse().ok()
    }

    pub fn is_keyed(&self) -> bool {
        !self.primary_keys().is_empty()
    }

    pub fn engine(&self) -> Engine {
        self.0.engine
    }

    /// Whether a key's rows are combined, rather than one of them chosen.
    pub(crate) fn folds_rows(&self) -> bool {
        matches!(self.engine(), Engine::PartialUpdate | Engine::Aggregation)
    }

    /// The columns whose values are combined. The merge engine starts a deleted key again from its marker's values.
    pub fn folded_columns(&self) -> Vec<usize> {
        let fixed = [self.key_columns(), self.partition_columns(), self.sequence_columns()].concat();
        self.all_columns().into_iter().filter(|column| self.folds_rows() && !fixed.contains(column)).collect()
    }

    /// Whether a key may move from one partition to another.
    pub fn is_cross_partition(&self) -> bool {
        self.is_keyed()
            && self.core_options().bucket() == -1
            && self.partition_keys().iter().any(|key| !self.primary_keys().contains(key))
    }

    pub(crate) fn postpones_buckets(&self) -> bool {
        self.core_options().bucket() == POSTPONE_BUCKET
    }

    /// Whether readers skip level 0, so that new rows stay unseen until they are compacted.
    pub(crate) fn hides_new_rows(&self) -> bool {
        let options = self.core_options();
        self.is_keyed()
            && (self.engine() == Engine::FirstRow
                || options.deletion_vectors_enabled() && !options.deletion_vectors_merge_on_read())
    }

    pub fn changelog_producer(&self) -> String {
        self.core_options().changelog_producer().to_lowercase()
    }

    /// Whether the last row written for a key is the row that is read.
    pub(crate) fn last_write_wins(&self) -> bool {
        self.engine() == Engine::Deduplicate
            && self.sequence_columns().is_empty()
            && !self.core_options().ignore_delete()
            && self.option("rowkind.field").is_none()
    }

    /// The setting under which a row is spread over several files, or its place must never
    /// change. Only the `paimon` crate's own planner and writer handle such tables.
    pub fn special_layout(&self) -> Option<&'static str> {
        let flags =
            ["data-evolution.enabled", "row-tracking.enabled", "pk-clustering-override", "sequence.snapshot-ordering"];
        let has_blob = self.fields().iter().any(|field| field.data_type().is_blob_type());
        (flags.into_iter().find(|flag| self.flag(flag)))
            .or(["vector.file.format", "blob-field"].into_iter().find(|key| self.option(key).is_some()))
            .or(has_blob.then_some("blob-field"))
    }

    /// Refuses `operation` where it would have to move rows between files.
    pub fn require_plain_layout(&self, operation: &str) -> Result<()> {
        match self.special_layout() {
            Some(option) => {
                Err(Error::unsupported(format!("{operation} is not supported on a table with '{option}'."))
                    .hint("Such tables take reads, INSERT, INSERT OVERWRITE, branches, tags and fast-forward."))
            }
            None => Ok(()),
        }
    }

    /// The setting under which compaction is another job's work.
    pub(crate) fn leaves_compaction(&self) -> Option<String> {
        let producer = self.changelog_producer();
        if self.flag("write-only") || self.flag("write.compaction-skip") {
            Some("write-only".to_owned())
        } else if matches!(producer.as_str(), "lookup" | "full-compaction") {
            Some(format!("changelog-producer={producer}"))
        } else {
            self.special_layout().map(String::from)
        }
    }

    pub(crate) fn has_orc_manifests(&self) -> bool {
        self.option("manifest.format").is_some_and(|format| format.eq_ignore_ascii_case("orc"))
    }

    pub fn require_snapshots(&self) -> Result<()> {
        match self.option("type") {
            Some(kind) if !matches!(kind.to_lowercase().as_str(), "table" | "materialized-table") => Err(
                Error::unsupported(format!("This table's type is '{kind}', which has no snapshots, branches or tags.")),
            ),
            _ => Ok(()),
        }
    }

    pub fn require_writable(&self) -> Result<()> {
        self.require_snapshots()?;
        let unsupported = ["pk-clustering-override", "sequence.snapshot-ordering", "chain-table.enabled"];
        let orc = self.has_orc_manifests().then_some("manifest.format=orc");
        match unsupported.into_iter().find(|flag| self.flag(flag)).or(orc) {
            Some(option) => Err(Error::unsupported(format!("Anabranch cannot write to a table with '{option}'."))
                .hint("Copy it with CREATE TABLE … AS SELECT, and write to the copy.")),
            None => Ok(()),
        }
    }
}

impl Deref for Schema {
    type Target = TableSchema;

    fn deref(&self) -> &TableSchema {
        &self.0.stored
    }
}

/// Whatever their dates: a REST catalog dates a schema itself.
impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
            && !self.differs_from(other)
            && (self.primary_keys(), self.partition_keys()) == (other.primary_keys(), other.partition_keys())
    }
}
