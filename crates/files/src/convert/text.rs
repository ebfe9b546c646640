//! Cells of text into an Arrow column of a given type.

use std::sync::Arc;

use anabranch_model::{DecimalMark, Error, OrBug, Result};
use arrow::array::{ArrayRef, BinaryArray, BooleanArray, NullBufferBuilder, PrimitiveArray, StringArray, make_array};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::datatypes::{
    ArrowPrimitiveType, DataType, Date32Type, Decimal128Type, Float32Type, Float64Type, Int8Type, Int16Type, Int32Type,
    Int64Type, Time32MillisecondType, TimeUnit,
};

use super::{Converted, Spelling, nested};
use crate::value::{Cell, CellKind, Clock, Moment, Number, any_boolean, non_finite};

pub(crate) fn parse_column<'a>(
    cells: impl ExactSizeIterator<Item = Cell<'a>> + Clone,
    to: &DataType,
    spelling: Spelling,
) -> Result<Converted> {
    let Spelling { decimal_mark: mark, date_order: order } = spelling;
    match to {
        DataType::Utf8 => strings(cells),
        DataType::Int8 => primitives::<Int8Type>(cells, to, |it| number(it, mark)?.to_integer()),
        DataType::Int16 => primitives::<Int16Type>(cells, to, |it| number(it, mark)?.to_integer()),
        DataType::Int32 => primitives::<Int32Type>(cells, to, |it| number(it, mark)?.to_integer()),
        DataType::Int64 => primitives::<Int64Type>(cells, to, |it| number(it, mark)?.to_integer()),
        DataType::Float32 => primitives::<Float32Type>(cells, to, |cell| {
            let special = || non_finite(cell.text).map(|value| value as f32);
            number(cell, mark).map_or_else(special, Number::to_float)
        }),
        DataType::Float64 => primitives::<Float64Type>(cells, to, |cell| {
            number(cell, mark).map_or_else(|| non_finite(cell.text), Number::to_f64)
        }),
        &DataType::Decimal128(precision, scale) => primitives::<Decimal128Type>(cells, to, |cell| {
            let number = number(cell, mark)?;
            number.to_decimal(precision, scale).or_else(|| {
                let is_from_sheet = cell.kind == CellKind::Stored;
                is_from_sheet.then(|| number.as_displayed().to_decimal(precision, scale))?
            })
        }),
        DataType::Date32 => primitives::<Date32Type>(cells, to, |cell| {
            let moment = Moment::parse_expected(cell.text)?;
            let is_midnight = |clock: Clock| clock.nanos == 0 && clock.offset.unwrap_or(0) == 0;
            moment.days(order).filter(|_| moment.clock.is_none_or(is_midnight))
        }),
        DataType::Time32(TimeUnit::Millisecond) => {
            primitives::<Time32MillisecondType>(cells, to, |it| Clock::parse(it.text)?.time_of_day())
        }
        DataType::Timestamp(unit, zone) => primitives::<Int64Type>(cells, to, |cell| {
            let moment = Moment::parse_expected(cell.text)?;
            let offset = moment.clock.and_then(|clock| clock.offset).unwrap_or(0);
            moment.ticks(order, *unit).filter(|_| zone.is_some() || offset == 0)
        }),
        DataType::Boolean => {
            let parsed = parse_each(cells, |cell| any_boolean(cell.text));
            parsed.into_column(|values, nulls| Ok(Arc::new(BooleanArray::new(values.into(), nulls))))
        }
        DataType::Binary => parse_each(cells, from_hex).into_column(|values, nulls| {
            let offsets = OffsetBuffer::from_lengths(values.iter().map(Vec::len));
            Ok(Arc::new(BinaryArray::new(offsets, values.concat().into(), nulls)))
        }),
        DataType::List(_) | DataType::Map(..) | DataType::Struct(_) => {
            nested::parse_column(&cells.collect::<Vec<_>>(), to)
        }
        other => Err(Error::unsupported(format!("Files cannot be read into the type {other}."))),
    }
}

#[inline(always)]
fn number(cell: Cell, mark: DecimalMark) -> Option<Number> {
    Number::parse(cell.text, if cell.kind == CellKind::Stored { DecimalMark::Point } else { mark })
}

fn from_hex(cell: Cell) -> Option<Vec<u8>> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let (pairs, []) = cell.text.as_chunks() else { return None };
    let bytes = pairs.iter().map(|&[high, low]| Some((digit(high)? * 16 + digit(low)?) as u8));
    (!cell.is_null()).then(|| bytes.collect())?
}

fn strings<'a>(cells: impl ExactSizeIterator<Item = Cell<'a>> + Clone) -> Result<Converted> {
    let offsets = OffsetBuffer::<i32>::from_lengths(cells.clone().map(|cell| cell.text.len()));
    let mut bytes = Vec::with_capacity(offsets[cells.len()] as usize);
    let mut nulls = NullBufferBuilder::new(cells.len());
    for (row, cell) in cells.enumerate() {
        bytes.extend_from_slice(cell.text);
        if cell.is_null() {
            mark_null(&mut nulls, row);
        }
    }
    let nulls = finish_nulls(nulls, offsets.len() - 1);
    let values = StringArray::try_new(offsets, bytes.into(), nulls).or_bug()?;
    Ok(Converted { values: Arc::new(values), bad_rows: Vec::new() })
}

/// `T` need only have the layout of `to`.
fn primitives<'a, T: ArrowPrimitiveType>(
    cells: impl ExactSizeIterator<Item = Cell<'a>>,
    to: &DataType,
    parse: impl Fn(Cell) -> Option<T::Native>,
) -> Result<Converted> {
    parse_each(cells, parse).into_column(|values, nulls| {
        let data = arrow::array::ArrayData::from(PrimitiveArray::<T>::new(values.into(), nulls));
        data.into_builder().data_type(to.clone()).build().map(make_array).or_bug()
    })
}

struct Parsed<V> {
    values: Vec<V>,
    nulls: Option<NullBuffer>,
    bad_rows: Vec<usize>,
}

fn parse_each<'a, V: Default>(
    cells: impl ExactSizeIterator<Item = Cell<'a>>,
    parse: impl Fn(Cell) -> Option<V>,
) -> Parsed<V> {
    let mut values = Vec::with_capacity(cells.len());
    let mut nulls = NullBufferBuilder::new(cells.len());
    let mut bad_rows = Vec::new();
    for mut cell in cells {
        // Trimming only after a failure keeps it off the path of clean files.
        let value = loop {
            let value = if cell.is_null() { break None } else { parse(cell) };
            if value.is_some() || cell.is_missing() {
                break value;
            }
            let trimmed = cell.trimmed();
            if trimmed.text.len() == cell.text.len() {
                bad_rows.push(values.len());
                break None;
            }
            cell = trimmed;
        };
        if value.is_none() {
            mark_null(&mut nulls, values.len());
        }
        values.push(value.unwrap_or_default());
    }
    Parsed { nulls: finish_nulls(nulls, values.len()), values, bad_rows }
}

/// With the values since the last NULL, which thus cost no call each.
fn mark_null(nulls: &mut NullBufferBuilder, row: usize) {
    nulls.append_n_non_nulls(row - nulls.len());
    nulls.append_null();
}

fn finish_nulls(mut nulls: NullBufferBuilder, rows: usize) -> Option<NullBuffer> {
    nulls.append_n_non_nulls(rows - nulls.len());
    nulls.finish()
}

impl<V> Parsed<V> {
    fn into_column(self, build: impl FnOnce(Vec<V>, Option<NullBuffer>) -> Result<ArrayRef>) -> Result<Converted> {
        Ok(Converted { values: build(self.values, self.nulls)?, bad_rows: self.bad_rows })
    }
}
