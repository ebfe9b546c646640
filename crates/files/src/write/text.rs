//! The one spelling of each value as text and as JSON. Both are exact, and both can be read back.

use std::fmt::Write;
use std::ops::Range;

use anabranch_model::{Error, Result};
use arrow::array::timezone::Tz;
use arrow::array::{Array, ArrayRef, AsArray, MapArray, RecordBatch};
use arrow::buffer::{NullBuffer, ScalarBuffer};
use arrow::datatypes::{
    ArrowNativeType, ArrowPrimitiveType, DataType, Date32Type, Decimal128Type, Fields, Int32Type, Int64Type, TimeUnit,
};
use arrow::error::ArrowError;
use arrow::util::display::{ArrayFormatter, FormatOptions};
use chrono::{DateTime, Offset, TimeZone};
use itoa::Buffer as Digits;

use super::digits::{push_date, push_decimal, push_time};
use crate::value::variant;

/// Each value as the grid, the terminal and CSV show it. NULL is `None`.
pub fn cell_texts(column: &dyn Array) -> Result<Vec<Option<String>>> {
    let printer = Printer::text(column)?;
    let cell = |row| {
        let mut text = String::new();
        Ok(printer.print(row, &mut text)?.then_some(text))
    };
    (0..column.len()).map(cell).collect()
}

/// As `cell_texts`, row by row.
pub fn row_texts(batch: &RecordBatch) -> Result<Vec<Vec<Option<String>>>> {
    let mut rows = vec![Vec::with_capacity(batch.num_columns()); batch.num_rows()];
    for column in batch.columns() {
        rows.iter_mut().zip(cell_texts(column)?).for_each(|(row, text)| row.push(text));
    }
    Ok(rows)
}

type Print<'a> = Box<dyn Fn(usize, &mut String) -> Result<()> + 'a>;

/// Prints the values of one column.
pub(crate) struct Printer<'a> {
    nulls: Option<NullBuffer>,
    value: Print<'a>,
}

impl<'a> Printer<'a> {
    pub fn text(column: &'a dyn Array) -> Result<Self> {
        Ok(Self { nulls: column.logical_nulls(), value: text_of(column)? })
    }

    pub fn json(column: &'a dyn Array) -> Result<Self> {
        Ok(Self { nulls: column.logical_nulls(), value: json_of(column)? })
    }

    pub fn of_columns(batch: &'a RecordBatch) -> Result<Vec<Self>> {
        batch.columns().iter().map(|column| Self::text(column)).collect()
    }

    /// Whole rows, as JSON objects.
    pub fn objects(fields: &Fields, columns: &'a [ArrayRef]) -> Result<Self> {
        Ok(Self { nulls: None, value: structs(fields, columns)? })
    }

    /// Appends the value and returns true, or returns false for NULL.
    #[inline]
    pub fn print(&self, row: usize, out: &mut String) -> Result<bool> {
        if self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
            return Ok(false);
        }
        (self.value)(row, out).map(|()| true)
    }

    fn print_or_null(&self, row: usize, out: &mut String) -> Result<()> {
        if !self.print(row, out)? {
            out.push_str("null");
        }
        Ok(())
    }
}

fn text_of(column: &dyn Array) -> Result<Print<'_>> {
    Ok(match column.data_type() {
        DataType::Dictionary(..) => looked_up(column, text_of)?,
        DataType::Timestamp(unit, zone) => timestamps(column, *unit, zone.as_deref())?,
        DataType::Utf8 => {
            let texts = column.as_string::<i32>();
            Box::new(|row, out| {
                out.push_str(texts.value(row));
                Ok(())
            })
        }
        DataType::Int32 => primitives::<Int32Type>(column, |value, out| out.push_str(Digits::new().format(value))),
        DataType::Int64 => primitives::<Int64Type>(column, |value, out| out.push_str(Digits::new().format(value))),
        DataType::Date32 => primitives::<Date32Type>(column, |days, out| push_date(days.into(), out)),
        // Arrow's formatter cuts a computed value down to its column's declared precision.
        &DataType::Decimal128(_, scale) => {
            primitives::<Decimal128Type>(column, move |units, out| push_decimal(units, scale, out))
        }
        DataType::List(_)
        | DataType::LargeList(_)
        | DataType::FixedSizeList(..)
        | DataType::Struct(_)
        | DataType::Map(..) => json_of(column)?,
        _ => {
            let options = FormatOptions::new().with_display_error(false);
            let formatter = ArrayFormatter::try_new(column, &options).map_err(unprintable)?;
            Box::new(move |row, out| formatter.value(row).write(out).map_err(unprintable))
        }
    })
}

fn json_of(column: &dyn Array) -> Result<Print<'_>> {
    fn between<O: ArrowNativeType>(offsets: &[O]) -> impl Fn(usize) -> Range<usize> {
        |row| offsets[row].as_usize()..offsets[row + 1].as_usize()
    }
    match column.data_type() {
        DataType::Dictionary(..) => looked_up(column, json_of),
        DataType::List(_) => {
            let list = column.as_list::<i32>();
            lists(list.values(), between(list.value_offsets()))
        }
        DataType::LargeList(_) => {
            let list = column.as_list::<i64>();
            lists(list.values(), between(list.value_offsets()))
        }
        DataType::FixedSizeList(_, size) => {
            let size = size.as_usize();
            lists(column.as_fixed_size_list().values(), move |row| row * size..(row + 1) * size)
        }
        DataType::Struct(fields) if variant::is_variant(fields) => {
            Ok(Box::new(|row, out| variant::to_json(column.as_struct(), row).map(|json| out.push_str(&json))))
        }
        DataType::Struct(fields) => structs(fields, column.as_struct().columns()),
        DataType::Map(..) => maps(column.as_map()),
        other => {
            let is_literal = other.is_numeric() || *other == DataType::Boolean;
            let is_float = other.is_floating();
            let text = text_of(column)?;
            Ok(Box::new(move |row, out| {
                let start = out.len();
                text(row, out)?;
                // JSON has no literal for NaN or infinity.
                if !is_literal || is_float && !out.ends_with(|last: char| last.is_ascii_digit()) {
                    quote_from(start, out);
                }
                Ok(())
            }))
        }
    }
}

fn primitives<'a, T: ArrowPrimitiveType>(
    column: &'a dyn Array,
    push: impl Fn(T::Native, &mut String) + 'a,
) -> Print<'a> {
    let values = column.as_primitive::<T>().values();
    Box::new(move |row, out| {
        push(values[row], out);
        Ok(())
    })
}

fn looked_up<'a>(column: &'a dyn Array, print_of: fn(&'a dyn Array) -> Result<Print<'a>>) -> Result<Print<'a>> {
    let dictionary = column.as_any_dictionary();
    let values = dictionary.values();
    let keys = if values.is_empty() { Vec::new() } else { dictionary.normalized_keys() };
    let value = print_of(values)?;
    Ok(Box::new(move |row, out| value(keys[row], out)))
}

fn lists<'a>(items: &'a dyn Array, span: impl Fn(usize) -> Range<usize> + 'a) -> Result<Print<'a>> {
    let items = Printer::json(items)?;
    Ok(Box::new(move |row, out| enclose(['[', ']'], span(row), out, |item, out| items.print_or_null(item, out))))
}

fn structs<'a>(fields: &Fields, columns: &'a [ArrayRef]) -> Result<Print<'a>> {
    let members = fields.iter().zip(columns).map(|(field, values)| {
        let mut name = field.name().clone();
        quote_from(0, &mut name);
        Ok((name + ":", Printer::json(values)?))
    });
    let members = members.collect::<Result<Vec<_>>>()?;
    Ok(Box::new(move |row, out| {
        enclose(['{', '}'], 0..members.len(), out, |member, out| {
            let (name, values) = &members[member];
            out.push_str(name);
            values.print_or_null(row, out)
        })
    }))
}

fn maps(column: &MapArray) -> Result<Print<'_>> {
    let (keys, values) = (Printer::text(column.keys())?, Printer::json(column.values())?);
    let offsets = column.value_offsets();
    Ok(Box::new(move |row, out| {
        let entries = offsets[row].as_usize()..offsets[row + 1].as_usize();
        enclose(['{', '}'], entries, out, |entry, out| {
            let start = out.len();
            keys.print_or_null(entry, out)?;
            quote_from(start, out);
            out.push(':');
            values.print_or_null(entry, out)
        })
    }))
}

fn enclose(
    [open, close]: [char; 2],
    items: Range<usize>,
    out: &mut String,
    print: impl Fn(usize, &mut String) -> Result<()>,
) -> Result<()> {
    out.push(open);
    for item in items.clone() {
        if item > items.start {
            out.push(',');
        }
        print(item, out)?;
    }
    out.push(close);
    Ok(())
}

/// Turns the end of `out` into a JSON string.
fn quote_from(start: usize, out: &mut String) {
    let text = serde_json::Value::String(out.split_off(start));
    let _ = write!(out, "{text}");
}

fn timestamps<'a>(column: &dyn Array, unit: TimeUnit, zone: Option<&str>) -> Result<Print<'a>> {
    let data = column.to_data();
    let ticks = ScalarBuffer::<i64>::new(data.buffers()[0].clone(), data.offset(), data.len());
    let zone = zone.map(str::parse::<Tz>).transpose().map_err(unprintable)?;
    let per_second = ticks_per_second(unit);
    Ok(Box::new(move |row, out| {
        let seconds = ticks[row].div_euclid(per_second);
        let nanos = ticks[row].rem_euclid(per_second) * (1_000_000_000 / per_second);
        let offset = zone.map(|zone| {
            let instant = DateTime::from_timestamp(seconds, 0).unwrap_or_default();
            zone.offset_from_utc_datetime(&instant.naive_utc()).fix()
        });
        let local = seconds.saturating_add(offset.map_or(0, |it| it.local_minus_utc().into()));
        push_date(local.div_euclid(86_400), out);
        out.push(' ');
        push_time(local.rem_euclid(86_400) as u32, nanos as u32, out);
        if let Some(offset) = offset {
            let _ = write!(out, "{offset}");
        }
        Ok(())
    }))
}

pub(crate) fn ticks_per_second(unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Second => 1,
        TimeUnit::Millisecond => 1_000,
        TimeUnit::Microsecond => 1_000_000,
        TimeUnit::Nanosecond => 1_000_000_000,
    }
}

fn unprintable(cause: ArrowError) -> Error {
    Error::unsupported(format!("A value cannot be shown as text: {cause}"))
}
