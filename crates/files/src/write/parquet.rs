//! Rows into a Parquet file, whose row groups are encoded in parallel.

use std::collections::HashSet;
use std::fs::File;
use std::sync::Arc;

use anabranch_model::{Error, Result};
use arrow::array::{ArrayRef, RecordBatch};
use arrow::datatypes::SchemaRef;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::basic::{Compression, ZstdLevel};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;

use super::unwritable;
use crate::parallel::Tasks;

/// Before it is encoded.
const ROW_GROUP_BYTES: usize = 24 << 20;

pub(super) struct ParquetWriter {
    file: SerializedFileWriter<File>,
    columns: Arc<ArrowRowGroupWriterFactory>,
    schema: SchemaRef,
    waiting: Vec<RecordBatch>,
    waiting_bytes: usize,
    encoding: Tasks<Vec<ArrowColumnChunk>>,
}

impl ParquetWriter {
    pub fn new(out: File, schema: SchemaRef) -> Result<Self> {
        let mut names = HashSet::new();
        if let Some(repeated) = schema.fields().iter().find(|field| !names.insert(field.name())) {
            let name = repeated.name();
            return Err(
                Error::invalid(format!("Parquet cannot hold two columns named '{name}'.")).hint("Rename one with AS.")
            );
        }
        let properties = WriterProperties::builder()
            .set_compression(Compression::ZSTD(ZstdLevel::default()))
            .set_write_batch_size(4096)
            .set_dictionary_page_size_limit(128 << 10);
        let (file, columns) = ArrowWriter::try_new(out, schema.clone(), Some(properties.build()))
            .and_then(ArrowWriter::into_serialized_writer)
            .map_err(|cause| Error::unsupported(format!("Parquet cannot hold these columns: {cause}")))?;
        Ok(Self {
            file,
            columns: Arc::new(columns),
            schema,
            waiting: Vec::new(),
            waiting_bytes: 0,
            encoding: Tasks::new(),
        })
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        let size =
            |column: &ArrayRef| column.to_data().get_slice_memory_size().unwrap_or(column.get_array_memory_size());
        self.waiting_bytes += batch.columns().iter().map(size).sum::<usize>();
        self.waiting.extend((batch.num_rows() > 0).then(|| batch.clone()));
        if self.waiting_bytes >= ROW_GROUP_BYTES { self.encode_waiting() } else { Ok(()) }
    }

    pub fn finish(mut self) -> Result<File> {
        self.encode_waiting()?;
        while let Some(chunks) = self.encoding.next() {
            self.append(chunks?).map_err(unwritable)?;
        }
        self.file.into_inner().map_err(unwritable)
    }

    fn encode_waiting(&mut self) -> Result<()> {
        let (columns, schema, batches) = (self.columns.clone(), self.schema.clone(), std::mem::take(&mut self.waiting));
        self.waiting_bytes = 0;
        if batches.is_empty() {
            return Ok(());
        }
        let encoded = self.encoding.start(move || encode(&columns, &schema, batches).map_err(unwritable))?;
        encoded.map_or(Ok(()), |chunks| self.append(chunks).map_err(unwritable))
    }

    fn append(&mut self, chunks: Vec<ArrowColumnChunk>) -> Result<(), ParquetError> {
        let mut group = self.file.next_row_group()?;
        chunks.into_iter().try_for_each(|chunk| chunk.append_to_row_group(&mut group))?;
        group.close().map(drop)
    }
}

fn encode(
    columns: &ArrowRowGroupWriterFactory,
    schema: &SchemaRef,
    batches: Vec<RecordBatch>,
) -> Result<Vec<ArrowColumnChunk>, ParquetError> {
    let (mut writers, mut first_leaf) = (columns.create_column_writers(0)?, 0);
    // Column by column, so that one encoder's dictionary and buffers stay in cache.
    for (column, field) in schema.fields().iter().enumerate() {
        let mut leaves = Vec::new();
        for batch in &batches {
            leaves = compute_leaves(field, batch.column(column))?;
            writers[first_leaf..].iter_mut().zip(&leaves).try_for_each(|(writer, leaf)| writer.write(leaf))?;
        }
        first_leaf += leaves.len();
    }
    writers.into_iter().map(ArrowColumnWriter::close).collect()
}
