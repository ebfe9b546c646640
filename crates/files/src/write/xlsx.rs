//! Rows into one sheet. A value that Excel would round is written as text, and nothing as a formula.

use std::fs::File;

use anabranch_model::{DecimalMark, Error, Result};
use arrow::array::RecordBatch;
use arrow::datatypes::{DataType, Schema, TimeUnit};
use rust_xlsxwriter::{Format, Workbook, XlsxError};

use super::guard::is_formula;
use super::text::Printer;
use crate::value::{Clock, Moment, Number};
use crate::workbook::END_OF_CALENDAR;

const MILLIS_PER_DAY: f64 = 86_400_000.0;

pub(super) struct SheetWriter {
    workbook: Workbook,
    columns: Vec<Column>,
    /// Keeps a cell text even after the user edits it.
    guard: Format,
    next_row: u32,
    guarded_cells: u64,
}

struct Column {
    name: String,
    data_type: DataType,
    format: Format,
}

impl SheetWriter {
    pub fn new(schema: &Schema) -> Result<Self> {
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet_with_constant_memory().map_err(unwritable)?;
        sheet.set_freeze_panes(1, 0).map_err(unwritable)?;
        let (mut columns, mut guarded_cells) = (Vec::new(), 0);
        for (at, field) in (0..=u16::MAX).zip(schema.fields()) {
            let (name, data_type) = (field.name().clone(), field.data_type().clone());
            let pattern = number_pattern(&data_type);
            let width = name.chars().count().max(pattern.len()).clamp(10, 40) + 2;
            sheet.set_column_width(at, width as f64).map_err(unwritable)?;
            let mut heading = Format::new().set_bold();
            if is_formula(&name) {
                (heading, guarded_cells) = (heading.set_quote_prefix(), guarded_cells + 1);
            }
            sheet.write_string_with_format(0, at, &name, &heading).map_err(unwritable)?;
            columns.push(Column { name, data_type, format: Format::new().set_num_format(pattern) });
        }
        let guard = Format::new().set_quote_prefix();
        Ok(Self { workbook, columns, guard, next_row: 1, guarded_cells })
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        let sheet = self.workbook.worksheet_from_index(0).map_err(unwritable)?;
        let printers = Printer::of_columns(batch)?;
        let mut text = String::new();
        for index in 0..batch.num_rows() {
            let row = self.next_row;
            for (at, (column, printer)) in (0..).zip(self.columns.iter().zip(&printers)) {
                text.clear();
                if !printer.print(index, &mut text)? {
                    continue;
                }
                let written = if let Some(number) = exact_number(&text, &column.data_type) {
                    sheet.write_number_with_format(row, at, number, &column.format)
                } else if column.data_type == DataType::Boolean {
                    sheet.write_boolean(row, at, text == "true")
                } else if is_formula(&text) {
                    self.guarded_cells += 1;
                    sheet.write_string_with_format(row, at, &text, &self.guard)
                } else {
                    sheet.write_string(row, at, &text)
                };
                written.map_err(|cause| match cause {
                    XlsxError::MaxStringLengthExceeded => too_large(format!(
                        "Row {row} of column '{}' is longer than the 32,767 characters of a cell.",
                        column.name
                    )),
                    other => unwritable(other),
                })?;
            }
            self.next_row += 1;
        }
        Ok(())
    }

    /// Returns how many cells were guarded.
    pub fn finish(mut self, out: &File) -> Result<u64> {
        self.workbook.save_to_writer(out).map_err(unwritable)?;
        Ok(self.guarded_cells)
    }
}

fn number_pattern(data_type: &DataType) -> String {
    match data_type {
        DataType::Date32 => "yyyy-mm-dd".into(),
        DataType::Timestamp(..) => "yyyy-mm-dd hh:mm:ss".into(),
        DataType::Time32(_) | DataType::Time64(_) => "hh:mm:ss".into(),
        DataType::Decimal128(_, scale @ 1..=30) => format!("0.{}", "0".repeat(*scale as usize)),
        // "General" would show a long id as 1.23E+11.
        other if other.is_integer() => "0".into(),
        _ => "General".into(),
    }
}

/// The number that Excel stores for this value, if that keeps all of it.
fn exact_number(text: &str, data_type: &DataType) -> Option<f64> {
    /// Of 1970-01-01. Excel's calendar is right from serial 61, 1900-03-01, until the year 9999.
    const EPOCH_SERIAL: f64 = 25_569.0;
    match data_type {
        DataType::Date32 | DataType::Timestamp(_, None) => {
            let millis = Moment::parse(text.as_bytes())?.ticks(None, TimeUnit::Millisecond)?;
            let serial = millis as f64 / MILLIS_PER_DAY + EPOCH_SERIAL;
            (61.0..END_OF_CALENDAR).contains(&serial).then_some(serial)
        }
        DataType::Time32(_) | DataType::Time64(_) => {
            Some(f64::from(Clock::parse(text.as_bytes())?.time_of_day()?) / MILLIS_PER_DAY)
        }
        other if other.is_floating() => text.parse().ok().filter(|it: &f64| it.is_finite()),
        other if other.is_numeric() => {
            let digits = if text.contains('.') { text.trim_end_matches('0') } else { text };
            let number = Number::parse(digits.as_bytes(), DecimalMark::Point)?;
            number.is_short().then(|| number.to_f64())?
        }
        _ => None,
    }
}

fn unwritable(cause: XlsxError) -> Error {
    match cause {
        XlsxError::RowColumnLimitError => {
            too_large("A sheet holds at most 1,048,575 rows below its header, and 16,384 columns.")
        }
        other => Error::storage(format!("The workbook cannot be written: {other}")),
    }
}

fn too_large(message: impl Into<String>) -> Error {
    Error::refused(message).hint("Export to .csv or .parquet instead.")
}
