//! Timestamps finer than microseconds as Parquet's INT96, which is what Java writes. Java Paimon 1.3
//! takes INT64 nanoseconds for milliseconds, and returns wrong times.
//!
//! Arrow's writer cannot encode INT96, but twelve fixed bytes encode alike, so it is given those
//! and the column is relabelled.

use std::sync::Arc;

use anabranch_model::{OrBug, Result};
use arrow::array::{Array, ArrayRef, AsArray, FixedSizeBinaryArray, make_array};
use arrow::compute::cast;
use arrow::datatypes::{DataType, TimeUnit, TimestampNanosecondType};
use parquet::arrow::arrow_writer::ArrowColumnChunk;
use parquet::basic::Type as Physical;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::schema::types::{ColumnDescPtr, Type, TypePtr};

pub(super) const BYTES: DataType = DataType::FixedSizeBinary(12);

const NANOS_PER_DAY: i64 = 86_400_000_000_000;
const JULIAN_DAY_OF_EPOCH: i64 = 2_440_588;

pub(super) fn is_needed(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Timestamp(TimeUnit::Nanosecond, _))
}

/// The values in their `stored` type, with every such timestamp in them as bytes.
pub(super) fn as_stored(values: &ArrayRef, stored: &DataType) -> Result<ArrayRef> {
    let members: Vec<_> = match stored {
        _ if values.data_type() == stored => return Ok(values.clone()),
        _ if is_needed(values.data_type()) => return Ok(encode(values)),
        DataType::List(item) | DataType::Map(item, _) => vec![item],
        DataType::Struct(fields) => fields.iter().collect(),
        _ => return cast(values, stored).or_bug(),
    };
    let data = values.to_data();
    let children = data.child_data().iter().zip(members);
    let children =
        children.map(|(child, field)| Ok(as_stored(&make_array(child.clone()), field.data_type())?.to_data()));
    let children = children.collect::<Result<_>>()?;
    data.into_builder().data_type(stored.clone()).child_data(children).build().map(make_array).or_bug()
}

/// The nanosecond of the day, then the Julian day.
fn encode(times: &ArrayRef) -> ArrayRef {
    let bytes = |nanos: &i64| {
        let day = (nanos.div_euclid(NANOS_PER_DAY) + JULIAN_DAY_OF_EPOCH) as i32;
        nanos.rem_euclid(NANOS_PER_DAY).to_le_bytes().into_iter().chain(day.to_le_bytes())
    };
    let values: Vec<u8> = times.as_primitive::<TimestampNanosecondType>().values().iter().flat_map(bytes).collect();
    Arc::new(FixedSizeBinaryArray::new(12, values.into(), times.nulls().cloned()))
}

/// The file's schema, from the one that Arrow's writer encodes with.
pub(super) fn relabel_schema(encoded: &TypePtr) -> Result<TypePtr> {
    let info = encoded.get_basic_info();
    let relabelled = match encoded.as_ref() {
        Type::GroupType { fields, .. } => {
            let fields = fields.iter().map(relabel_schema).collect::<Result<_>>()?;
            Type::GroupType { basic_info: info.clone(), fields }
        }
        // Of the other types of twelve bytes, none lacks a logical type.
        Type::PrimitiveType { type_length: 12, .. } if info.logical_type_ref().is_none() => {
            let builder = Type::primitive_type_builder(info.name(), Physical::INT96).with_repetition(info.repetition());
            builder.with_id(info.has_id().then(|| info.id())).build().or_bug()?
        }
        other => other.clone(),
    };
    Ok(Arc::new(relabelled))
}

/// It loses its statistics, which were those of the bytes.
pub(super) fn relabel_chunk(chunk: &mut ArrowColumnChunk, column: ColumnDescPtr) -> Result<()> {
    if column.physical_type() == Physical::INT96 {
        chunk.close_mut().column_index = None;
        let old = &mut chunk.close_mut().metadata;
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
