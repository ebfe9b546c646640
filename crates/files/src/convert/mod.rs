//! Columns into the types of a table. A value that would change is reported, never altered.

mod cast;
mod nested;
mod text;

use anabranch_model::{DateOrder, DecimalMark, Error, Result};
use arrow::array::ArrayRef;
use arrow::datatypes::{DataType, TimeUnit};

pub(crate) use cast::{cast_exactly, storable_type};
pub(crate) use text::parse_column;

use crate::value::{Cell, CellKind};

/// How one column writes its numbers and dates.
#[derive(Clone, Copy)]
pub(crate) struct Spelling {
    pub decimal_mark: DecimalMark,
    /// With none, a date that reads two ways is a bad value.
    pub date_order: Option<DateOrder>,
}

impl Spelling {
    /// What `cell_texts` writes.
    pub const OURS: Self = Self { decimal_mark: DecimalMark::Point, date_order: None };
}

pub(crate) struct Converted {
    /// NULL in each bad row.
    pub values: ArrayRef,
    pub bad_rows: Vec<usize>,
}

/// The reverse of `cell_texts`, for values that a user typed or pasted. Only an absent text is NULL.
pub fn parse_cells(texts: &[Option<&str>], to: &DataType) -> Result<ArrayRef> {
    let values = parse_column(texts.iter().map(|text| Cell::of(*text, CellKind::Quoted)), to, Spelling::OURS)?.values;
    match texts.iter().enumerate().find_map(|(row, text)| text.filter(|_| values.is_null(row))) {
        Some(text) => {
            let shown: String = text.chars().take(80).collect();
            Err(Error::invalid(format!("'{shown}' is not {}.", describe(to, Spelling::OURS))))
        }
        None => Ok(values),
    }
}

/// What a column holds, to end the sentence "… which is not".
pub(crate) fn describe(data_type: &DataType, spelling: Spelling) -> String {
    let between = |min: i64, max: i64| format!("a whole number from {min} to {max}");
    let mark = match spelling.decimal_mark {
        DecimalMark::Point => "point",
        DecimalMark::Comma => "comma",
    };
    let date = match spelling.date_order {
        Some(DateOrder::Dmy) => "a date (day before month)",
        Some(DateOrder::Mdy) => "a date (month before day)",
        None => "a date that reads one way",
    };
    match data_type {
        DataType::Boolean => "true or false".into(),
        DataType::Int8 => between(i8::MIN.into(), i8::MAX.into()),
        DataType::Int16 => between(i16::MIN.into(), i16::MAX.into()),
        DataType::Int32 => between(i32::MIN.into(), i32::MAX.into()),
        DataType::Int64 => "a whole number that fits BIGINT".into(),
        DataType::Float32 => "a number that FLOAT holds without rounding".into(),
        DataType::Float64 => "a number that DOUBLE holds without rounding".into(),
        DataType::Decimal128(precision, scale) => format!(
            "a number with at most {} digits before the decimal {mark} and {scale} after it",
            i16::from(*precision) - i16::from(*scale)
        ),
        DataType::Utf8 => "UTF-8 text".into(),
        DataType::Binary => "bytes in hexadecimal".into(),
        DataType::Date32 => format!("{date}, with no time of day"),
        DataType::Time32(_) => "a time of day in whole milliseconds".into(),
        DataType::Timestamp(unit, zone) => {
            let unit = match unit {
                TimeUnit::Second => "seconds",
                TimeUnit::Millisecond => "milliseconds",
                TimeUnit::Microsecond => "microseconds",
                TimeUnit::Nanosecond => "nanoseconds, from 1678 to 2261",
            };
            let zone = if zone.is_some() { "" } else { ", with no time zone" };
            format!("{date} and a time in whole {unit}{zone}")
        }
        DataType::List(_) => "a list that fits the column's type".into(),
        _ => "an object that fits the column's type".into(),
    }
}
