//! Typed columns into other types. Arrow's casts round and truncate, so one is trusted only if it
//! cannot lose anything or casts back to the same values. The rest go by way of their text.

use std::sync::Arc;

use anabranch_model::{Error, OrBug, Result};
use arrow::array::{Array, ArrayRef};
use arrow::compute::{CastOptions, cast, cast_with_options};
use arrow::datatypes::{DataType, Field, Fields, TimeUnit};

use super::{Converted, Spelling, parse_column};
use crate::cell_texts;
use crate::value::variant::is_variant;
use crate::value::{Cell, CellKind};

/// The narrowest Paimon type for the values of `found`.
pub(crate) fn storable_type(found: &DataType) -> Result<DataType> {
    use DataType::*;
    let member = |name: &str, field: &Field, is_nullable| {
        Ok::<_, Error>(Arc::new(Field::new(name, storable_type(field.data_type())?, is_nullable)))
    };
    let decimal = |precision: u8, scale: i8| {
        let digits = (i16::from(precision) - i16::from(scale.min(0))).max(scale.into());
        if digits <= 38 { Decimal128(digits as u8, scale.max(0)) } else { Utf8 }
    };
    let unsupported = || Error::unsupported(format!("Paimon has no type for {found}."));
    Ok(match found {
        Boolean | Int8 | Int16 | Int32 | Int64 | Float32 | Float64 => found.clone(),
        UInt8 => Int16,
        UInt16 => Int32,
        UInt32 => Int64,
        UInt64 => Decimal128(20, 0),
        Float16 => Float32,
        Decimal32(p, s) | Decimal64(p, s) | Decimal128(p, s) | Decimal256(p, s) => decimal(*p, *s),
        Null | Utf8 | LargeUtf8 | Utf8View | Duration(_) => Utf8,
        Binary | LargeBinary | BinaryView | FixedSizeBinary(_) => Binary,
        Date32 | Date64 => Date32,
        Time32(_) | Time64(_) => Time32(TimeUnit::Millisecond),
        Timestamp(unit, zone) => Timestamp((*unit).max(TimeUnit::Millisecond), zone.as_ref().map(|_| "UTC".into())),
        Dictionary(_, values) => storable_type(values)?,
        List(item) | LargeList(item) | FixedSizeList(item, _) => List(member("element", item, true)?),
        Struct(fields) if is_variant(fields) => paimon::arrow::variant_arrow_type(),
        Struct(fields) => {
            let members = fields.iter().map(|field| member(field.name(), field, true));
            Struct(members.collect::<Result<_>>()?)
        }
        Map(entry, _) => {
            let [key, value] = &members_of(entry).ok_or_else(unsupported)?[..] else {
                return Err(unsupported());
            };
            let pair = [member("key", key, false)?, member("value", value, true)?];
            Map(Arc::new(Field::new("entries", Struct(pair.into()), false)), false)
        }
        _ => return Err(unsupported()),
    })
}

pub(crate) fn cast_exactly(column: &ArrayRef, to: &DataType, spelling: Spelling) -> Result<Converted> {
    if let Some(values) = cast_whole(column, to) {
        return Ok(Converted { values, bad_rows: Vec::new() });
    }
    let from = storable_type(column.data_type()).unwrap_or(DataType::Null);
    if from == DataType::Binary && *to == DataType::Utf8 {
        let values = cast(&cast(column, &from).or_bug()?, to).or_bug()?;
        let lost = |&row: &usize| values.is_null(row) && column.is_valid(row);
        return Ok(Converted { bad_rows: (0..values.len()).filter(lost).collect(), values });
    }
    let spelling = if column.data_type().is_numeric() { Spelling::OURS } else { spelling };
    let texts = cell_texts(column)?;
    parse_column(texts.iter().map(|it| Cell::of(it.as_deref(), CellKind::Quoted)), to, spelling)
}

/// The column by Arrow's cast, if that keeps every value.
fn cast_whole(column: &ArrayRef, to: &DataType) -> Option<ArrayRef> {
    let from = column.data_type();
    if from == to {
        return Some(column.clone());
    }
    let strictly = CastOptions { safe: false, ..CastOptions::default() };
    let risk = risk_of(from, to)?;
    let values = cast_with_options(column, to, &strictly).ok()?;
    let casts_back = || cast_with_options(&values, from, &strictly).is_ok_and(|it| &it == column);
    (risk == Risk::FailsLoudly || casts_back()).then_some(values)
}

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Risk {
    FailsLoudly,
    MayRound,
}

/// `None` where Arrow's cast means something else than ours: 1 is not 1970-01-02.
fn risk_of(from: &DataType, to: &DataType) -> Option<Risk> {
    use DataType::*;
    let of_members = |from: &Fields, to: &Fields| {
        let risks = from.iter().zip(to).map(|(a, b)| risk_of(a.data_type(), b.data_type()));
        risks.collect::<Option<Vec<_>>>()?.into_iter().max()
    };
    match (from, to) {
        _ if from == to => Some(Risk::FailsLoudly),
        (Dictionary(_, values), _) => risk_of(values, to),
        (List(a) | LargeList(a) | FixedSizeList(a, _), List(b)) => risk_of(a.data_type(), b.data_type()),
        (Map(a, _), Map(b, _)) => of_members(members_of(a)?, members_of(b)?),
        (Struct(a), Struct(b)) => {
            let has_same_names = a.iter().map(|it| it.name()).eq(b.iter().map(|it| it.name()));
            has_same_names.then(|| of_members(a, b))?
        }
        (Null, _)
        | (Float16 | Float32, Float32 | Float64)
        | (Utf8 | LargeUtf8 | Utf8View | Binary | LargeBinary | BinaryView, Utf8 | Binary)
        | (FixedSizeBinary(_), Binary) => Some(Risk::FailsLoudly),
        (Decimal128(_, a), Decimal128(_, b)) if a <= b => Some(Risk::FailsLoudly),
        _ if from.is_integer() && (to.is_integer() || to.is_decimal()) => Some(Risk::FailsLoudly),
        // Casting between a zone and none shifts the instant, and casting back hides that.
        (Timestamp(_, a), Timestamp(_, b)) if a.is_some() == b.is_some() => Some(Risk::MayRound),
        (Float64, Float32) | (Date64, Date32) | (Time32(_) | Time64(_), Time32(_)) => Some(Risk::MayRound),
        _ => (from.is_decimal() && to.is_decimal()).then_some(Risk::MayRound),
    }
}

fn members_of(field: &Field) -> Option<&Fields> {
    match field.data_type() {
        DataType::Struct(fields) => Some(fields),
        _ => None,
    }
}
