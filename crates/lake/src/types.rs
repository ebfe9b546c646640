//! Column types: how they are spelled, which changes are safe, and rows as comparable bytes.

use std::sync::Arc;

use anabranch_model::{OrBug, Result};
use arrow::array::{Array, ArrayData, ArrayRef, make_array};
use arrow::datatypes::{DataType as ArrowType, FieldRef};
use arrow::row::{RowConverter, Rows, SortField};
use paimon::spec::{DataType, VarBinaryType};

use crate::Explain;

/// Without `NOT NULL`.
pub fn sql_type(data_type: &DataType) -> String {
    let text = data_type.to_string().replace(&format!("VARBINARY({})", VarBinaryType::MAX_LENGTH), "BYTES");
    text.strip_suffix(" NOT NULL").unwrap_or(&text).to_owned()
}

pub fn arrow_type(data_type: &DataType) -> Result<ArrowType> {
    paimon::arrow::paimon_type_to_arrow(data_type).explain()
}

/// Whether every value of `from` is the same value in `to`.
pub fn is_widening(from: &DataType, to: &DataType) -> bool {
    use DataType::*;
    let digits = |of: &DataType| match of {
        TinyInt(_) => Some((3, 0)),
        SmallInt(_) => Some((5, 0)),
        Int(_) => Some((10, 0)),
        BigInt(_) => Some((19, 0)),
        Decimal(decimal) => Some((decimal.precision() - decimal.scale(), decimal.scale())),
        _ => None,
    };
    match (from, to) {
        _ if sql_type(from) == sql_type(to) => true,
        (TinyInt(_) | SmallInt(_) | Int(_), SmallInt(_) | Int(_) | BigInt(_)) => digits(from) <= digits(to),
        (_, Decimal(_)) => digits(from).zip(digits(to)).is_some_and(|(from, to)| from.0 <= to.0 && from.1 <= to.1),
        (TinyInt(_) | SmallInt(_), Float(_)) | (TinyInt(_) | SmallInt(_) | Int(_) | Float(_), Double(_)) => true,
        (TinyInt(_) | SmallInt(_) | Int(_) | BigInt(_), VarChar(to)) => to.length() >= 20,
        (Char(from), VarChar(to)) => from.length() <= to.length() as usize,
        (VarChar(from), VarChar(to)) => from.length() <= to.length(),
        (Binary(from), VarBinary(to)) => from.length() <= to.length() as usize,
        (VarBinary(from), VarBinary(to)) => from.length() <= to.length(),
        // Past microseconds a timestamp spans only 584 years.
        (Timestamp(from), Timestamp(to)) => (from.precision()..=6).contains(&to.precision()),
        (LocalZonedTimestamp(from), LocalZonedTimestamp(to)) => (from.precision()..=6).contains(&to.precision()),
        _ => false,
    }
}

/// Applies `change` to a type and to every type inside it, innermost first.
pub fn map_type(data_type: &ArrowType, change: &impl Fn(ArrowType) -> ArrowType) -> ArrowType {
    let field = |field: &FieldRef| Arc::new(field.as_ref().clone().with_data_type(map_type(field.data_type(), change)));
    change(match data_type {
        ArrowType::List(item) => ArrowType::List(field(item)),
        ArrowType::LargeList(item) => ArrowType::LargeList(field(item)),
        ArrowType::FixedSizeList(item, length) => ArrowType::FixedSizeList(field(item), *length),
        ArrowType::Map(entries, sorted) => ArrowType::Map(field(entries), *sorted),
        ArrowType::Struct(fields) => ArrowType::Struct(fields.iter().map(field).collect()),
        other => other.clone(),
    })
}

/// Rows as bytes that are equal when the values are (NULL and NaN included) and sort as they do.
pub struct RowCodec {
    converter: RowConverter,
    types: Vec<ArrowType>,
}

impl RowCodec {
    pub fn new(types: impl IntoIterator<Item = ArrowType>) -> Result<Self> {
        let types: Vec<_> = types.into_iter().collect();
        let converter =
            RowConverter::new(types.iter().map(|of| SortField::new(without_maps(of))).collect()).or_bug()?;
        Ok(Self { converter, types })
    }

    pub fn of_columns(schema: &arrow::datatypes::Schema, columns: &[usize]) -> Result<Self> {
        Self::new(columns.iter().map(|column| schema.field(*column).data_type().clone()))
    }

    pub fn encode<'a>(&self, columns: impl IntoIterator<Item = &'a ArrayRef>) -> Result<Rows> {
        let listed = columns.into_iter().zip(&self.types).map(|(column, of)| relabel(column, &without_maps(of)));
        self.converter.convert_columns(&listed.collect::<Result<Vec<_>>>()?).or_bug()
    }

    pub fn decode<'a>(&self, rows: impl IntoIterator<Item = &'a [u8]>) -> Result<Vec<ArrayRef>> {
        let parser = self.converter.parser();
        let rows: Vec<_> = rows.into_iter().collect();
        let columns = self.converter.convert_rows(rows.iter().map(|row| parser.parse(row))).or_bug()?;
        columns.iter().zip(&self.types).map(|(column, of)| relabel(column, of)).collect()
    }
}

/// Arrow's row format has no maps, but a map is laid out as a list of its entries.
fn without_maps(data_type: &ArrowType) -> ArrowType {
    map_type(data_type, &|inner| match inner {
        ArrowType::Map(entries, _) => ArrowType::List(entries),
        other => other,
    })
}

/// The same buffers under another type of the same layout.
fn relabel(array: &ArrayRef, to: &ArrowType) -> Result<ArrayRef> {
    fn relabel_data(data: ArrayData, to: &ArrowType) -> Result<ArrayData> {
        let inner = match to {
            ArrowType::List(item)
            | ArrowType::LargeList(item)
            | ArrowType::FixedSizeList(item, _)
            | ArrowType::Map(item, _) => vec![item],
            ArrowType::Struct(fields) => fields.iter().collect(),
            _ => return Ok(data),
        };
        let children =
            data.child_data().iter().zip(inner).map(|(child, field)| relabel_data(child.clone(), field.data_type()));
        let children = children.collect::<Result<_>>()?;
        data.into_builder().data_type(to.clone()).child_data(children).build().or_bug()
    }
    if array.data_type() == to { Ok(array.clone()) } else { relabel_data(array.to_data(), to).map(make_array) }
}
