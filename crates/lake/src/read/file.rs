//! Hands files to the `paimon` crate, which decodes them, applies deletion vectors and brings
//! old files' columns up to the current schema.

use std::ops::Range;

use anabranch_model::{OrBug, Result};
use futures::StreamExt;
use paimon::io::FileIO;
use paimon::spec::{BigIntType, BinaryRow, DataField, DataType, Predicate, TinyIntType};
use paimon::spec::{SEQUENCE_NUMBER_FIELD_ID, SEQUENCE_NUMBER_FIELD_NAME, VALUE_KIND_FIELD_ID, VALUE_KIND_FIELD_NAME};
use paimon::{DataSplit, RowRange, TableRead};

use super::Condition;
use crate::batches::BATCH_ROWS;
use crate::file_set::DataFile;
use crate::storage::is_local;
use crate::{Batches, Explain, State, cores, lazily};

const MOST_REQUESTS_PER_CORE: usize = 4;

#[derive(Clone)]
pub(crate) struct FileRead {
    state: State,
    fields: Vec<DataField>,
    conditions: Vec<Condition>,
    rows: Vec<Range<u64>>,
    row_groups_ahead: usize,
}

impl FileRead {
    pub fn new(state: &State, columns: &[usize]) -> Self {
        let fields = columns.iter().map(|column| state.schema().fields()[*column].clone()).collect();
        let mut row_groups_ahead = cores();
        if !is_local(state.branch().table().path()) {
            // Requests for a few columns are small, so more can wait on the store without fetching more ahead.
            let narrowness = state.schema().fields().len().div_ceil(columns.len().max(1));
            row_groups_ahead *= narrowness.clamp(1, MOST_REQUESTS_PER_CORE);
        }
        Self { state: state.clone(), fields, conditions: Vec::new(), rows: Vec::new(), row_groups_ahead }
    }

    /// Adds each row's sequence number and kind as the last two columns.
    pub fn with_system_columns(mut self) -> Self {
        self.fields.extend(Self::system_fields());
        self
    }

    pub fn system_fields() -> [DataField; 2] {
        [
            DataField::new(
                SEQUENCE_NUMBER_FIELD_ID,
                SEQUENCE_NUMBER_FIELD_NAME.into(),
                DataType::BigInt(BigIntType::with_nullable(false)),
            ),
            DataField::new(
                VALUE_KIND_FIELD_ID,
                VALUE_KIND_FIELD_NAME.into(),
                DataType::TinyInt(TinyIntType::with_nullable(false)),
            ),
        ]
    }

    pub fn matching(self, conditions: Vec<Condition>) -> Self {
        Self { conditions, ..self }
    }

    /// By position in the file, before its deletion vector applies. With no range, all rows.
    pub fn only_rows(self, rows: Vec<Range<u64>>) -> Self {
        Self { rows, ..self }
    }

    /// For one of many files that are open at once.
    pub fn without_read_ahead(self) -> Self {
        Self { row_groups_ahead: 1, ..self }
    }

    /// The file's rows as they are stored.
    pub fn raw(self, file: DataFile) -> Batches {
        self.open(vec![file], true)
    }

    /// The rows of one bucket's files, combined by the table's merge engine.
    pub fn folded(self, files: Vec<DataFile>) -> Batches {
        self.open(files, false)
    }

    /// A split that the crate planned itself.
    pub fn split(self, split: DataSplit) -> Batches {
        lazily(async move { self.decode(self.state.branch().table().file_io().clone(), split, Vec::new(), Vec::new()) })
    }

    fn open(self, files: Vec<DataFile>, raw: bool) -> Batches {
        lazily(async move {
            let schema = self.state.schema();
            let mut conditions = self.conditions.clone();
            conditions.retain(|condition| !schema.partition_columns().contains(&condition.column));
            for file in &files {
                let written = self.state.schema_of(file).await?;
                conditions.retain(|condition| condition.stored_field(schema, &written).is_some());
            }
            let predicates =
                conditions.iter().map(|condition| condition.predicates(schema)).collect::<Result<Vec<_>>>()?;
            let bucket = &files[0].bucket;
            let mut split = DataSplit::builder()
                .with_snapshot(0)
                .with_partition(BinaryRow::from_serialized_bytes(&bucket.partition.bytes).explain()?)
                .with_bucket(bucket.number)
                .with_bucket_path(bucket.directory())
                .with_total_buckets(files[0].total_buckets)
                .with_data_files(files.iter().map(|file| file.meta.as_ref().clone()).collect())
                .with_data_deletion_files(files.iter().map(|file| file.deletions.clone()).collect())
                .with_raw_convertible(raw)
                .with_streaming(raw);
            if !self.rows.is_empty() {
                split = split.with_row_ranges(
                    self.rows.iter().map(|rows| RowRange::new(rows.start as i64, rows.end as i64 - 1)).collect(),
                );
            }
            // With this on, the crate takes files for merged already. Their vectors apply either way.
            let options = vec![("deletion-vectors.enabled", "false".to_owned())];
            self.decode(self.file_io_for(&files[0], raw).await?, split.build().explain()?, predicates.concat(), options)
        })
    }

    /// The crate looks for an older file's columns in that file's schema, so to read its sequence
    /// numbers and kinds as well, it is shown a schema that lists them.
    async fn file_io_for(&self, file: &DataFile, raw: bool) -> Result<FileIO> {
        let (branch, id) = (self.state.branch(), file.meta.schema_id);
        if !raw || id == self.state.schema().id() || !self.fields.ends_with(&Self::system_fields()) {
            return Ok(branch.table().file_io().clone());
        }
        let written = self.state.schema_of(file).await?;
        let mut json = serde_json::to_value(&*written).or_bug()?;
        json["fields"] = serde_json::json!([written.fields(), &Self::system_fields()].concat());
        crate::overlay::with_files(branch.storage(), vec![(branch.schema_path(id), json.to_string().into())]).await
    }

    fn decode(
        &self,
        file_io: FileIO,
        split: DataSplit,
        predicates: Vec<Predicate>,
        mut options: Vec<(&str, String)>,
    ) -> Result<Batches> {
        options.extend([
            ("read.batch-size", BATCH_ROWS.to_string()),
            ("read.parquet.row-group.parallelism", self.row_groups_ahead.to_string()),
            ("read.parquet.row-group.max-inflight-bytes", (self.state.memory_limit() / 16).to_string()),
        ]);
        let table = self.state.stock_table(file_io, &options)?;
        let place = match split.data_files() {
            [file] => split.data_file_path(file),
            _ => format!("a file in {}", split.bucket_path()),
        };
        let batches = TableRead::new(&table, self.fields.clone(), predicates).to_arrow(&[split]).reading(&place)?;
        Ok(batches.map(move |batch| batch.reading(&place)).boxed())
    }
}
