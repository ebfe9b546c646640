//! Writes one bucket's rows, in the order given, as Parquet files. Row groups are encoded in
//! parallel. Whatever the table's `file.format`, readers go by each file's suffix.

use std::collections::VecDeque;
use std::sync::Arc;

use anabranch_model::{OrBug, Result};
use arrow::array::RecordBatch;
use futures::TryStreamExt;
use paimon::spec::{DataFileMeta, EMPTY_SERIALIZED_ROW};
use parquet::file::writer::SerializedFileWriter;
use tokio::task::JoinHandle;

use super::Scratch;
use super::encoder::Encoder;
use super::row_group::{Facts, Layout, RowGroup};
use super::scratch::Creation;
use crate::batches::BATCH_ROWS;
use crate::file_set::DataFile;
use crate::partition::Bucket;
use crate::stretches::{Stretch, gather, in_groups, rows_within};
use crate::values::Summary;
use crate::{Batches, Schema, State, lanes, memory_size};

const ROW_GROUP_ROWS: usize = 128 << 10;
const ROW_GROUP_BYTES: usize = 24 << 20;
/// Once encoded. A file that begins with one is likely to fill.
const LARGE_GROUP_BYTES: usize = 2 << 20;
/// Smaller than Java's default, because changing one row means rewriting its file.
const DEFAULT_FILE_BYTES: usize = 32 << 20;

/// What all the files of one write share.
#[derive(Clone)]
pub(super) struct Output {
    pub state: State,
    pub scratch: Scratch,
    encoder: Arc<Encoder>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    NewRows,
    Changelog,
    /// Rows that the table holds already, for this level.
    Rewrite(i32),
}

pub(super) struct FileWriter {
    output: Output,
    bucket: Bucket,
    total_buckets: i32,
    purpose: Purpose,
    waiting: Vec<RecordBatch>,
    waiting_size: (usize, usize),
    encoding: VecDeque<JoinHandle<Result<RowGroup>>>,
    open: Option<(SerializedFileWriter<Vec<u8>>, Layout, Facts)>,
    /// The last file is synced or uploaded while the next one fills.
    saving: Option<Creation>,
    written: Vec<DataFile>,
}

impl Output {
    pub fn new(state: &State, scratch: &Scratch) -> Result<Self> {
        Ok(Self { state: state.clone(), scratch: scratch.clone(), encoder: Arc::new(Encoder::new(state.schema())?) })
    }

    pub fn schema(&self) -> &Schema {
        self.state.schema()
    }

    pub fn file_bytes(&self) -> usize {
        match self.schema().option("target-file-size") {
            // A file is held in memory until it is whole.
            Some(_) => (self.schema().core_options().target_file_size() as usize).min(self.state.memory_limit() / 8),
            None => DEFAULT_FILE_BYTES.min(self.state.memory_limit() / 8),
        }
    }

    pub fn writer(&self, bucket: &Bucket, total_buckets: i32, purpose: Purpose) -> FileWriter {
        FileWriter {
            output: self.clone(),
            bucket: bucket.clone(),
            total_buckets,
            purpose,
            waiting: Vec::new(),
            waiting_size: (0, 0),
            encoding: VecDeque::new(),
            open: None,
            saving: None,
            written: Vec::new(),
        }
    }

    /// Writes rows into the bucket that `beside` is in.
    pub async fn rewrite(&self, beside: &DataFile, level: i32, rows: Batches) -> Result<Vec<DataFile>> {
        self.writer(&beside.bucket, beside.total_buckets, Purpose::Rewrite(level)).write_all(rows).await
    }

    fn row_group_bytes(&self) -> usize {
        ROW_GROUP_BYTES.min(self.file_bytes() * 4)
    }
}

impl FileWriter {
    pub async fn write(&mut self, batch: RecordBatch) -> Result<()> {
        if batch.num_rows() == 0 {
            return Ok(());
        }
        self.waiting_size = (self.waiting_size.0 + batch.num_rows(), self.waiting_size.1 + memory_size(&batch));
        self.waiting.push(batch);
        if self.waiting_size.0 >= ROW_GROUP_ROWS || self.waiting_size.1 >= self.output.row_group_bytes() {
            self.encode_waiting().await?;
        }
        Ok(())
    }

    pub async fn write_each(&mut self, mut rows: Batches) -> Result<()> {
        while let Some(batch) = rows.try_next().await? {
            self.write(batch).await?;
        }
        Ok(())
    }

    pub async fn write_all(mut self, rows: Batches) -> Result<Vec<DataFile>> {
        self.write_each(rows).await?;
        self.finish().await
    }

    /// Writes the stretches of `batches`. They are gathered by the threads that encode them.
    pub async fn write_stretches(&mut self, batches: &Arc<[RecordBatch]>, stretches: Vec<Stretch>) -> Result<()> {
        let group_rows = rows_within(self.output.row_group_bytes(), batches).min(ROW_GROUP_ROWS);
        for group in in_groups(stretches, group_rows) {
            let batches = batches.clone();
            self.encode(move || in_groups(group, BATCH_ROWS).iter().map(|rows| gather(&batches, rows)).collect())
                .await?;
        }
        Ok(())
    }

    /// Adds a finished row group, after the rows written so far.
    pub async fn carry(&mut self, group: RowGroup) -> Result<()> {
        self.drain().await?;
        self.append(group).await
    }

    /// Lets go of every row that it was given. Returns the size of the file still held in memory.
    pub async fn drain(&mut self) -> Result<usize> {
        self.encode_waiting().await?;
        self.append_encoded(0).await?;
        Ok(self.open.as_ref().map_or(0, |(file, ..)| file.bytes_written()))
    }

    pub async fn finish(mut self) -> Result<Vec<DataFile>> {
        self.drain().await?;
        self.close_file().await?;
        Ok(self.written)
    }

    async fn encode_waiting(&mut self) -> Result<()> {
        let batches = std::mem::take(&mut self.waiting);
        self.waiting_size = (0, 0);
        if batches.is_empty() { Ok(()) } else { self.encode(move || Ok(batches)).await }
    }

    async fn encode(&mut self, rows: impl FnOnce() -> Result<Vec<RecordBatch>> + Send + 'static) -> Result<()> {
        let encoder = self.output.encoder.clone();
        self.encoding.push_back(tokio::task::spawn_blocking(move || encoder.encode(&rows()?)));
        self.append_encoded(lanes()).await
    }

    async fn append_encoded(&mut self, leave_running: usize) -> Result<()> {
        while self.encoding.len() > leave_running
            && let Some(task) = self.encoding.pop_front()
        {
            self.append(task.await.or_bug()??).await?;
        }
        Ok(())
    }

    async fn append(&mut self, group: RowGroup) -> Result<()> {
        if self.open.as_ref().is_some_and(|(_, layout, _)| *layout != group.layout) {
            self.start_saving().await?;
        }
        let (mut file, layout, facts) = match self.open.take() {
            Some(open) => open,
            None => {
                // Growing a large file by doubling would copy it, and take twice the fresh memory.
                let is_large = group.size() >= LARGE_GROUP_BYTES;
                let capacity = if is_large { self.output.file_bytes() + 2 * group.size() } else { 0 };
                (self.output.encoder.new_file(&group.layout, capacity)?, group.layout.clone(), Facts::default())
            }
        };
        let facts = facts.and(group.append_to(&mut file)?);
        let is_full = file.bytes_written() >= self.output.file_bytes();
        self.open = Some((file, layout, facts));
        if is_full { self.start_saving().await } else { Ok(()) }
    }

    pub async fn close_file(&mut self) -> Result<()> {
        self.start_saving().await?;
        self.finish_saving().await
    }

    async fn finish_saving(&mut self) -> Result<()> {
        let Some(saving) = self.saving.take() else { return Ok(()) };
        saving.await
    }

    async fn start_saving(&mut self) -> Result<()> {
        if self.open.is_some() {
            self.finish_saving().await?;
        }
        let Some((mut file, _, facts)) = self.open.take() else { return Ok(()) };
        let footer = file.finish().or_bug()?;
        let content = std::mem::take(file.inner_mut());
        let (schema, options) = (self.output.schema(), self.output.schema().core_options());
        let summaries = self.output.encoder.summaries(&footer, &facts)?;
        let statistics = |columns: &[usize]| {
            Summary::encode(
                &columns.iter().map(|column| summaries[*column].clone()).collect::<Vec<_>>(),
                &schema.types_of(columns),
            )
        };
        let keeps_statistics =
            schema.option("metadata.stats-mode").is_none_or(|mode| !mode.eq_ignore_ascii_case("none"));
        let prefix = if self.purpose == Purpose::Changelog {
            options.changelog_file_prefix()
        } else {
            options.data_file_prefix()
        };
        let (min_key, max_key) =
            facts.keys.unwrap_or_else(|| (EMPTY_SERIALIZED_ROW.clone(), EMPTY_SERIALIZED_ROW.clone()));
        let (min_sequence_number, max_sequence_number) = facts.sequence_numbers.unwrap_or_default();
        let meta = DataFileMeta {
            file_name: format!("{prefix}{}-0.parquet", uuid::Uuid::new_v4()),
            file_size: content.len() as i64,
            row_count: footer.file_metadata().num_rows(),
            min_key,
            max_key,
            key_stats: statistics(&schema.sort_columns())?,
            value_stats: statistics(&if keeps_statistics { schema.all_columns() } else { Vec::new() })?,
            value_stats_cols: (!keeps_statistics).then(Vec::new),
            min_sequence_number,
            max_sequence_number,
            schema_id: schema.id(),
            level: if let Purpose::Rewrite(level) = self.purpose { level } else { 0 },
            extra_files: Vec::new(),
            creation_time: Some(chrono::Utc::now()),
            delete_row_count: Some(facts.retractions),
            embedded_index: None,
            file_source: Some(matches!(self.purpose, Purpose::Rewrite(_)).into()),
            external_path: None,
            first_row_id: None,
            write_cols: None,
            column_max_sequence_numbers: None,
        };
        let file = DataFile::new(schema, self.bucket.clone(), self.total_buckets, Arc::new(meta))?;
        self.saving = Some(self.output.scratch.write(file.path(), content.into()));
        self.written.push(file);
        Ok(())
    }
}
