//! Parquet as Java Paimon lays it out: one row group at a time, and a finished file's statistics.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anabranch_model::{OrBug, Result};
use arrow::array::{Array, ArrayRef, AsArray, RecordBatch};
use arrow::compute::cast;
use arrow::datatypes::{
    DataType as ArrowType, FieldRef, Float32Type, Float64Type, Int8Type, Int64Type, SchemaRef, TimeUnit,
};
use paimon::spec::{BinaryRow, DataField, DataType};
use parquet::arrow::arrow_reader::statistics::StatisticsConverter;
use parquet::arrow::arrow_writer::{
    ArrowColumnChunk, ArrowColumnWriter, ArrowRowGroupWriterFactory, ArrowWriter, ArrowWriterOptions, compute_leaves,
};
use parquet::basic::{Compression, Encoding, PageType, ZstdLevel};
use parquet::file::metadata::{ColumnChunkMetaData, FileMetaData, ParquetMetaData};
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::{ColumnPath, SchemaDescriptor};

use super::int96;
use super::row_group::{Chunk, Facts, Layout, RowGroup};
use crate::read::{FileRead, is_retraction};
use crate::types::map_type;
use crate::values::{Summary, datums};
use crate::{Explain, Schema};

/// Java numbers a `_KEY_` column from here.
const KEY_FIELD_ID_START: i32 = i32::MAX / 2;
/// A column with more distinct values than fit in this gains little from a dictionary.
const DICTIONARY_BYTES: usize = 128 << 10;

/// Takes batches of the table's columns, followed in a keyed table by sequence number and kind.
pub(super) struct Encoder {
    schema: Schema,
    stored: SchemaRef,
    /// For each stored column, its place in the batches.
    sources: Vec<usize>,
    properties: Arc<WriterProperties>,
    file_schema: SchemaDescriptor,
    /// For each leaf, whether a dictionary has proved useless. Later row groups then do not try one.
    is_diverse: Vec<AtomicBool>,
}

impl Encoder {
    pub fn new(schema: &Schema) -> Result<Self> {
        Self::with_optional(schema, &[])
    }

    /// `optional` says which of the table's columns are stored as able to hold NULL.
    pub fn with_optional(schema: &Schema, optional: &[bool]) -> Result<Self> {
        let width = schema.fields().len();
        let mut layout: Vec<(DataField, usize)> = Vec::new();
        if schema.is_keyed() {
            for column in schema.sort_columns().into_iter().filter(|_| !schema.flag("data-file.thin-mode")) {
                let field = schema.fields()[column].clone();
                let (name, id) = (format!("_KEY_{}", field.name()), field.id() + KEY_FIELD_ID_START);
                layout.push((field.with_name(name).with_id(id), column));
            }
            layout.extend(FileRead::system_fields().into_iter().zip(width..));
        }
        layout.extend(schema.fields().iter().cloned().zip(0..));
        let (fields, sources): (Vec<_>, Vec<_>) = layout.into_iter().unzip();
        let logical = paimon::arrow::build_target_arrow_schema(&fields).explain()?;
        let stored = logical.fields().iter().zip(&sources).map(|(field, source)| {
            let is_optional = optional.get(*source).copied().unwrap_or(field.is_nullable());
            field.as_ref().clone().with_data_type(stored_type(field.data_type())).with_nullable(is_optional)
        });
        let stored = Arc::new(arrow::datatypes::Schema::new(stored.collect::<Vec<_>>()));
        let properties = WriterProperties::builder()
            .set_compression(compression(schema))
            .set_dictionary_page_size_limit(DICTIONARY_BYTES)
            .set_column_dictionary_enabled(ColumnPath::from(paimon::spec::SEQUENCE_NUMBER_FIELD_NAME), false)
            .set_write_batch_size(4096)
            .set_coerce_types(true);
        let (model, _) = empty_file(&stored, properties)?;
        let file_schema = SchemaDescriptor::new(int96::relabel_schema(&model.schema_descr().root_schema_ptr())?);
        Ok(Self {
            schema: schema.clone(),
            stored,
            sources,
            properties: model.properties().clone(),
            is_diverse: file_schema.columns().iter().map(|_| AtomicBool::new(false)).collect(),
            file_schema,
        })
    }

    pub fn new_file(&self, layout: &Layout, capacity: usize) -> Result<SerializedFileWriter<Vec<u8>>> {
        SerializedFileWriter::new(Vec::with_capacity(capacity), layout.schema.clone(), self.properties.clone()).or_bug()
    }

    pub fn layout(&self, has_page_index: bool) -> Layout {
        Layout { schema: self.file_schema.root_schema_ptr(), has_page_index }
    }

    /// Whether a file with this footer is just as this would have written it.
    pub fn could_write(&self, file: &FileMetaData) -> bool {
        file.created_by() == Some(self.properties.created_by())
            && file.schema_descr().columns() == self.file_schema.columns()
    }

    /// Each stored column, with its place in the batches.
    pub fn stored_columns(&self) -> impl Iterator<Item = (&FieldRef, usize)> {
        self.stored.fields().iter().zip(self.sources.iter().copied())
    }

    /// One for each leaf of the stored columns.
    pub fn writers(&self) -> Result<Vec<ArrowColumnWriter>> {
        let mut properties = self.properties.as_ref().clone().into_builder();
        for (leaf, is_diverse) in self.file_schema.columns().iter().zip(&self.is_diverse) {
            if is_diverse.load(Ordering::Relaxed) {
                properties = properties.set_column_dictionary_enabled(leaf.path().clone(), false);
            }
        }
        empty_file(&self.stored, properties)?.1.create_column_writers(0).or_bug()
    }

    pub fn encode(&self, batches: &[RecordBatch]) -> Result<RowGroup> {
        let facts =
            batches.iter().try_fold(Facts::default(), |facts, batch| self.facts(batch).map(|more| facts.and(more)))?;
        let mut writers = self.writers()?.into_iter();
        let mut chunks = Vec::new();
        // Column by column, so that one encoder's dictionary and buffers stay in cache.
        for (field, source) in self.stored_columns() {
            let mut leaves = Vec::new();
            for batch in batches {
                let column = int96::as_stored(batch.column(source), field.data_type())?;
                for (index, leaf) in compute_leaves(field, &column).or_bug()?.iter().enumerate() {
                    if index == leaves.len() {
                        leaves.extend(writers.next());
                    }
                    leaves[index].write(leaf).or_bug()?;
                }
            }
            for leaf in leaves {
                chunks.push(Chunk::Encoded(self.close(
                    leaf,
                    chunks.len(),
                    facts.columns_with_nan.contains(&source),
                )?));
            }
        }
        Ok(RowGroup { layout: self.layout(true), chunks, facts })
    }

    pub fn close(&self, writer: ArrowColumnWriter, leaf: usize, has_nan: bool) -> Result<ArrowColumnChunk> {
        let mut chunk = writer.close().or_bug()?;
        if is_diverse(&chunk.close().metadata) {
            self.is_diverse[leaf].store(true, Ordering::Relaxed);
        }
        // Java would skip the row group by a maximum that leaves NaN out.
        if has_nan {
            let closed = chunk.close_mut();
            closed.metadata = closed.metadata.clone().into_builder().clear_statistics().build().or_bug()?;
            closed.column_index = None;
        }
        int96::relabel_chunk(&mut chunk, self.file_schema.column(leaf))?;
        Ok(chunk)
    }

    /// One for each of the table's columns.
    pub fn summaries(&self, footer: &ParquetMetaData, facts: &Facts) -> Result<Vec<Summary>> {
        let summarise = |(column, field): (usize, &DataField)| {
            let arrow_type = self.schema.arrow().field(column).data_type();
            if arrow_type.is_nested() || int96::is_needed(arrow_type) {
                return Ok(Summary::default());
            }
            let statistics =
                StatisticsConverter::try_new(field.name(), &self.stored, footer.file_metadata().schema_descr())
                    .or_bug()?;
            let nulls = statistics.row_group_null_counts(footer.row_groups()).or_bug()?.iter().sum::<Option<u64>>();
            let mut bounds = Vec::new();
            if !matches!(field.data_type(), DataType::Binary(_) | DataType::VarBinary(_))
                && !facts.columns_with_nan.contains(&column)
            {
                for values in
                    [statistics.row_group_mins(footer.row_groups()), statistics.row_group_maxes(footer.row_groups())]
                {
                    bounds.extend(
                        datums(&cast(&values.or_bug()?, arrow_type).or_bug()?, field.data_type())?
                            .into_iter()
                            .flatten(),
                    );
                }
            }
            Ok(Summary::spanning(bounds, nulls.map(|nulls| nulls as i64)))
        };
        self.schema.fields().iter().enumerate().map(summarise).collect()
    }

    pub fn facts(&self, batch: &RecordBatch) -> Result<Facts> {
        let columns_with_nan = (0..batch.num_columns()).filter(|column| has_nan(batch.column(*column))).collect();
        if !self.schema.is_keyed() {
            return Ok(Facts { columns_with_nan, ..Facts::default() });
        }
        let key = |row| BinaryRow::from_arrow(batch, row, &self.schema.sort_columns(), self.schema.fields()).explain();
        let numbers = batch.column(batch.num_columns() - 2).as_primitive::<Int64Type>();
        let kinds = batch.column(batch.num_columns() - 1).as_primitive::<Int8Type>();
        Ok(Facts {
            keys: Some((key(0)?.to_serialized_bytes(), key(batch.num_rows() - 1)?.to_serialized_bytes())),
            sequence_numbers: arrow::compute::min(numbers).zip(arrow::compute::max(numbers)),
            retractions: kinds.values().iter().filter(|kind| is_retraction(**kind)).count() as i64,
            columns_with_nan,
        })
    }
}

/// Whether its dictionary overflowed, or has an entry for every few rows.
fn is_diverse(chunk: &ColumnChunkMetaData) -> bool {
    const ENOUGH_TO_TELL: f64 = 1000.0;
    let mut pages = chunk.page_encoding_stats().into_iter().flatten();
    let rows = chunk.num_values() as f64;
    // The number of entries shows only in the width of an index.
    let index_bits = (chunk.compressed_size() - chunk.data_page_offset()) as f64 * 8.0 / rows;
    pages.any(|pages| (pages.page_type, pages.encoding) == (PageType::DATA_PAGE, Encoding::PLAIN))
        || rows >= ENOUGH_TO_TELL && index_bits > rows.log2() - 0.5
}

fn empty_file(
    stored: &SchemaRef,
    properties: WriterPropertiesBuilder,
) -> Result<(SerializedFileWriter<Vec<u8>>, ArrowRowGroupWriterFactory)> {
    let options = ArrowWriterOptions::new().with_properties(properties.build()).with_skip_arrow_metadata(true);
    let writer = ArrowWriter::try_new_with_options(Vec::new(), stored.clone(), options);
    writer.and_then(ArrowWriter::into_serialized_writer).or_bug()
}

fn compression(schema: &Schema) -> Compression {
    let options = schema.core_options();
    match options.file_compression().to_lowercase().as_str() {
        "none" | "uncompressed" => Compression::UNCOMPRESSED,
        "snappy" => Compression::SNAPPY,
        "gzip" => Compression::GZIP(Default::default()),
        _ => Compression::ZSTD(ZstdLevel::try_new(options.file_compression_zstd_level()).unwrap_or_default()),
    }
}

fn stored_type(data_type: &ArrowType) -> ArrowType {
    map_type(data_type, &|inner| match inner {
        _ if int96::is_needed(&inner) => int96::BYTES,
        // Parquet has no unit coarser than milliseconds.
        ArrowType::Timestamp(TimeUnit::Second, zone) => ArrowType::Timestamp(TimeUnit::Millisecond, zone),
        other => other,
    })
}

fn has_nan(column: &ArrayRef) -> bool {
    match column.data_type() {
        ArrowType::Float32 => column.as_primitive::<Float32Type>().values().iter().any(|value| value.is_nan()),
        ArrowType::Float64 => column.as_primitive::<Float64Type>().values().iter().any(|value| value.is_nan()),
        _ => false,
    }
}
