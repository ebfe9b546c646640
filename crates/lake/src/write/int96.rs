//! Timestamps finer than microseconds as Parquet's INT96, which is what Java writes. Java Paimon 1.3
//! takes INT64 nanoseconds for milliseconds, and returns wrong times.
//!
//! Arrow's writer cannot encode INT96, but twelve fixed bytes encode alike, so it is given those
//! and the column is relabelled.

use std::sync::Arc;

use anabranch_model::{OrBug, Result};
use arrow::array::{Array, ArrayRef, AsArray, FixedSizeBinaryArray};
use arrow::datatypes::{DataType, TimeUnit, TimestampNanosecondType};
use parquet::arrow::arrow_writer::ArrowColumnChunk;
use parquet::basic::Type as Physical;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::schema::types::{ColumnDescPtr, SchemaDescriptor, Type, TypePtr};

pub(super) const BYTES: DataType = DataType::FixedSizeBinary(12);

const NANOS_PER_DAY: i64 = 86_400_000_000_000;
const JULIAN_DAY_OF_EPOCH: i64 = 2_440_588;

pub(super) fn is_needed(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Timestamp(TimeUnit::Nanosecond, _))
}

/// The nanosecond of the day, then the Julian day.
pub(super) fn encode(times: &ArrayRef) -> ArrayRef {
    let bytes = |nanos: &i64| {
        let day = (nanos.div_euclid(NANOS_PER_DAY) + JULIAN_DAY_OF_EPOCH) as i32;
        nanos.rem_euclid(NANOS_PER_DAY).to_le_bytes().into_iter().chain(day.to_le_bytes())
    };
    let values: Vec<u8> = times.as_primitive::<TimestampNanosecondType>().values().iter().flat_map(bytes).collect();
    Arc::new(FixedSizeBinaryArray::new(12, values.into(), times.nulls().cloned()))
}

/// The file's schema, from the one that Arrow's writer encodes with.
pub(super) fn relabel_schema(encoded: &SchemaDescriptor, stored: &arrow::datatypes::Schema) -> Result<TypePtr> {
    let relabel = |(column, field): (&TypePtr, &arrow::datatypes::FieldRef)| {
        if *field.data_type() != BYTES {
            return Ok(column.clone());
        }
        let info = column.get_basic_info();
        let builder = Type::primitive_type_builder(info.name(), Physical::INT96).with_repetition(info.repetition());
        builder.with_id(info.has_id().then(|| info.id())).build().map(Arc::new).or_bug()
    };
    let columns = encoded.root_schema().get_fields().iter().zip(stored.fields()).map(relabel).collect::<Result<_>>()?;
    Type::group_type_builder(encoded.name()).with_fields(columns).build().map(Arc::new).or_bug()
}

pub(super) fn relabel_chunk(chunk: &mut ArrowColumnChunk, column: ColumnDescPtr) -> Result<()> {
    let old = &mut chunk.close_mut().metadata;
    if column.physical_type() == Physical::INT96 {
        *old = ColumnChunkMetaData::builder(column)
            .set_compression(old.compression())
            .set_encodings_mask(*old.encodings_mask())
            .set_num_values(old.num_values())
            .set_total_compressed_size(old.compressed_size())
            .set_total_uncompressed_size(old.uncompressed_size())
            .set_data_page_offset(old.data_page_offset())
            .set_dictionary_page_offset(old.dictionary_page_offset())
            .build()
            .or_bug()?;
    }
    Ok(())
}
