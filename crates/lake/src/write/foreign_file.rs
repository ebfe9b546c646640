//! A Parquet file from outside, whose column chunks may go into a table as they are. Nothing in it
//! is trusted: each chunk is decoded, and gets statistics made from its values.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use anabranch_model::{OrBug, Result};
use arrow::array::{
    Array, ArrayRef, AsArray, Int8Array, Int64Array, PrimitiveArray, RecordBatch, StringArray, StringViewArray,
    new_null_array,
};
use arrow::compute::{max, min};
use arrow::datatypes::{ArrowPrimitiveType, DataType, Field, Schema as ArrowSchema, TimeUnit};
use arrow::downcast_primitive_array;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowColumnWriter, compute_leaves};
use parquet::basic::{Compression, ConvertedType, Encoding, Type};
use parquet::column::writer::ColumnCloseResult;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::ChunkReader;
use parquet::schema::types::ColumnDescriptor;

use super::encoder::Encoder;
use super::int96;
use super::row_group::{Chunk, Facts, RowGroup};
use super::row_writer::INSERT;
use crate::batches::BATCH_ROWS;
use crate::{RowCodec, Schema};

/// Row groups smaller than this, on average, read faster once they are joined.
const LEAST_GROUP_BYTES: i64 = 1 << 20;

pub struct ParquetInput {
    pub path: PathBuf,
    /// Where the file has each of the table's columns.
    pub columns: Vec<usize>,
}

pub(super) struct ForeignFile {
    input: ParquetInput,
    metadata: ArrowReaderMetadata,
    schema: Schema,
    encoder: Encoder,
    /// One serves every row, since no key comes twice.
    sequence_number: i64,
}

/// The first key and the last, as `RowCodec` encodes them.
type KeyRange = Option<[Vec<u8>; 2]>;

impl ForeignFile {
    /// Nothing unless it has the table's very types, in row groups of at most `most_bytes`.
    pub fn open(input: ParquetInput, schema: &Schema, sequence_number: i64, most_bytes: usize) -> Option<Self> {
        let plain = ArrowReaderMetadata::load(&File::open(&input.path).ok()?, ArrowReaderOptions::new()).ok()?;
        let (leaves, groups) = (plain.parquet_schema().columns(), plain.metadata().row_groups());
        let mut fields: Vec<_> = plain.schema().fields().iter().map(|field| field.as_ref().clone()).collect();
        let bytes = groups.iter().fold(0, |sum, group| group.total_byte_size().saturating_add(sum));
        if fields.iter().any(|field| field.data_type().is_nested())
            || bytes / (groups.len() as i64).max(1) < LEAST_GROUP_BYTES
            || groups.iter().any(|group| group.compressed_size() as usize > most_bytes)
        {
            return None;
        }
        for (column, &at) in input.columns.iter().enumerate() {
            let (own, wanted) = (schema.fields()[column].data_type(), schema.arrow().field(column).data_type());
            // A VARCHAR(5) or a TIMESTAMP(2) asks more of a value than its Arrow type does.
            let is_widest = paimon::arrow::arrow_to_paimon_type(wanted, own.is_nullable()).is_ok_and(|it| it == *own);
            (is_widest && holds(fields.get(at)?.data_type(), &leaves[at], wanted)).then_some(())?;
            // Views decode faster, but a key cannot be made of them.
            let as_views = *wanted == DataType::Utf8 && !schema.key_columns().contains(&column);
            fields[at].set_data_type(if as_views { DataType::Utf8View } else { wanted.clone() });
        }
        let optional: Vec<_> = input.columns.iter().map(|at| leaves[*at].max_def_level() > 0).collect();
        let options = ArrowReaderOptions::new().with_schema(Arc::new(ArrowSchema::new(fields)));
        Some(Self {
            metadata: ArrowReaderMetadata::try_new(plain.metadata().clone(), options).ok()?,
            encoder: Encoder::with_optional(schema, &optional).ok()?,
            schema: schema.clone(),
            input,
            sequence_number,
        })
    }

    pub fn group_count(&self) -> usize {
        self.metadata.metadata().num_row_groups()
    }

    pub fn largest_group(&self) -> usize {
        self.metadata.metadata().row_groups().iter().fold(1, |most, group| most.max(group.compressed_size() as usize))
    }

    /// Nothing if the group is damaged, has a NULL where none may be, or is not in key order.
    pub fn take(&self, group: usize) -> Option<(RowGroup, KeyRange)> {
        let (file, described) = (File::open(&self.input.path).ok()?, self.metadata.metadata().row_group(group));
        let leaves = self.encoder.layout(false).schema;
        let originals = self.encoder.stored_columns().zip(leaves.get_fields()).map(|((_, source), leaf)| {
            let chunk = described.column(*self.input.columns.get(source)?);
            can_copy(chunk, leaf).then_some(chunk)
        });
        let originals: Vec<_> = originals.collect();
        let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(file.try_clone().ok()?, self.metadata.clone());
        let reader = reader.with_row_groups(vec![group]).with_batch_size(BATCH_ROWS).build().ok()?;

        let (mut writers, mut facts, mut keys, mut count) = (self.encoder.writers().ok()?, Facts::default(), None, 0);
        for batch in reader {
            let rows = self.as_table_rows(&batch.ok()?)?;
            if self.schema.is_keyed() {
                keys = self.extend_if_ascending(keys, &rows)?.into();
            }
            facts = facts.and(self.encoder.facts(&rows).ok()?);
            count += rows.num_rows() as i64;
            for (((field, source), writer), original) in self.encoder.stored_columns().zip(&mut writers).zip(&originals)
            {
                let values = rows.column(source);
                let written = if original.is_some() { outline(values) } else { vec![values.clone()] };
                written.iter().try_for_each(|values| write(writer, field, values)).ok()?;
            }
        }
        let is_complete = |chunk: &ColumnChunkMetaData| chunk.num_values() == count;
        (count > 0 && count == described.num_rows() && described.columns().iter().all(is_complete)).then_some(())?;

        let mut chunks = Vec::new();
        for (((_, source), writer), original) in self.encoder.stored_columns().zip(writers).zip(originals) {
            let mut encoded =
                self.encoder.close(writer, chunks.len(), facts.columns_with_nan.contains(&source)).ok()?;
            let closed = encoded.close_mut();
            (closed.column_index, closed.offset_index) = (None, None);
            chunks.push(match original {
                Some(original) => copied(&file, original, &encoded).ok()?,
                None => Chunk::Encoded(encoded),
            });
        }
        Some((RowGroup { layout: self.encoder.layout(false), chunks, facts }, keys))
    }

    /// The table's columns, and in a keyed table sequence number and kind.
    fn as_table_rows(&self, batch: &RecordBatch) -> Option<RecordBatch> {
        let mut columns: Vec<_> = self.input.columns.iter().map(|at| batch.column(*at).clone()).collect();
        let mut fields = self.schema.arrow().fields().iter().zip(&columns);
        fields.all(|(field, values)| field.is_nullable() || values.null_count() == 0).then_some(())?;
        if self.schema.is_keyed() {
            columns.push(Arc::new(Int64Array::from_value(self.sequence_number, batch.num_rows())));
            columns.push(Arc::new(Int8Array::from_value(INSERT, batch.num_rows())));
        }
        RecordBatch::try_from_iter(columns.into_iter().map(|values| ("", values))).ok()
    }

    fn extend_if_ascending(&self, before: KeyRange, rows: &RecordBatch) -> Option<[Vec<u8>; 2]> {
        let columns = self.schema.sort_columns();
        let codec = RowCodec::of_columns(self.schema.arrow(), &columns).ok()?;
        let encoded = codec.encode(columns.iter().map(|column| rows.column(*column))).ok()?;
        let keys = before.iter().flatten().skip(1).map(Vec::as_slice).chain(encoded.iter().map(|key| key.data()));
        keys.is_sorted_by(|a, b| a < b).then_some(())?;
        let first = before.map_or_else(|| encoded.row(0).data().to_vec(), |[first, _]| first);
        Some([first, encoded.row(rows.num_rows() - 1).data().to_vec()])
    }
}

fn holds(found: &DataType, leaf: &ColumnDescriptor, wanted: &DataType) -> bool {
    use DataType::*;
    match (found, wanted) {
        (Dictionary(_, values), _) => holds(values, leaf, wanted),
        // Text is checked for UTF-8 only if it is marked so.
        (Utf8 | LargeUtf8 | Utf8View, Utf8) => leaf.converted_type() == ConvertedType::UTF8,
        (Timestamp(unit, zone), Timestamp(wanted_unit, wanted_zone)) => {
            let is_stored_so = *unit != TimeUnit::Second && leaf.physical_type() == Type::INT64;
            is_stored_so && unit == wanted_unit && zone.is_some() == wanted_zone.is_some()
        }
        _ => found == wanted && (wanted.is_primitive() || *wanted == Boolean),
    }
}

/// Whether it is compressed, and encoded in a way that every Paimon reader knows.
fn can_copy(chunk: &ColumnChunkMetaData, leaf: &parquet::schema::types::Type) -> bool {
    use Encoding::*;
    let is_same_width = matches!(leaf, parquet::schema::types::Type::PrimitiveType { type_length, .. }
        if chunk.column_type() != Type::FIXED_LEN_BYTE_ARRAY || *type_length == chunk.column_descr().type_length());
    let is_newer =
        |it| matches!(it, DELTA_BINARY_PACKED | DELTA_LENGTH_BYTE_ARRAY | DELTA_BYTE_ARRAY | BYTE_STREAM_SPLIT);
    chunk.column_type() == leaf.get_physical_type()
        && is_same_width
        && matches!(chunk.compression(), Compression::SNAPPY | Compression::ZSTD(_))
        && !chunk.encodings().any(is_newer)
        && chunk.dictionary_page_offset().is_none_or(|at| at < chunk.data_page_offset())
}

/// Fewer values that give the same statistics.
fn outline(values: &ArrayRef) -> Vec<ArrayRef> {
    fn ends<T: ArrowPrimitiveType>(values: &PrimitiveArray<T>) -> ArrayRef {
        let ends = PrimitiveArray::<T>::from_iter_values(min(values).into_iter().chain(max(values)));
        Arc::new(ends.with_data_type(values.data_type().clone()))
    }
    let ends = downcast_primitive_array! {
        values => ends(values),
        DataType::Utf8View => Arc::new(StringArray::from(text_ends(values.as_string_view()))),
        _ => return vec![values.clone()],
    };
    vec![new_null_array(ends.data_type(), values.null_count()), ends]
}

/// The least and the greatest. Arrow's kernels compare every text in full, where nearly all are
/// settled by their first four bytes or by being the same entry of a dictionary.
fn text_ends(texts: &StringViewArray) -> Vec<&str> {
    let views = texts.views();
    let start = |row: usize| ((views[row] >> 32) as u32).swap_bytes();
    let is_before =
        |a: usize, b: usize| start(a) <= start(b) && views[a] != views[b] && texts.value(a) < texts.value(b);
    let mut rows = (0..texts.len()).filter(|row| texts.is_valid(*row));
    let Some(first) = rows.next() else { return Vec::new() };
    let widen = |[least, greatest]: [usize; 2], row| {
        [if is_before(row, least) { row } else { least }, if is_before(greatest, row) { row } else { greatest }]
    };
    rows.fold([first; 2], widen).map(|row| texts.value(row)).into()
}

fn write(writer: &mut ArrowColumnWriter, field: &Field, values: &ArrayRef) -> Result<()> {
    let leaves = compute_leaves(field, &int96::as_stored(values, field.data_type())?).or_bug()?;
    leaves.iter().try_for_each(|leaf| writer.write(leaf)).or_bug()
}

/// The original's bytes, as the column that `outline` is of and with its statistics.
fn copied(file: &File, original: &ColumnChunkMetaData, outline: &ArrowColumnChunk) -> parquet::errors::Result<Chunk> {
    let ((start, length), ours) = (original.byte_range(), &outline.close().metadata);
    let mut metadata = ColumnChunkMetaData::builder(ours.column_descr_ptr())
        .set_compression(original.compression())
        .set_encodings_mask(*original.encodings_mask())
        .set_num_values(original.num_values())
        .set_total_compressed_size(original.compressed_size())
        .set_total_uncompressed_size(original.uncompressed_size())
        .set_data_page_offset(original.data_page_offset() - start as i64)
        .set_dictionary_page_offset(original.dictionary_page_offset().map(|_| 0));
    if let Some(statistics) = ours.statistics() {
        metadata = metadata.set_statistics(statistics.clone());
    }
    let closed = ColumnCloseResult {
        bytes_written: length,
        rows_written: original.num_values() as u64,
        metadata: metadata.build()?,
        bloom_filter: None,
        column_index: None,
        offset_index: None,
    };
    Ok(Chunk::Copied(file.get_bytes(start, length as usize)?, closed))
}
