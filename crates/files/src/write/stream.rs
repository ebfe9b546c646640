//! Rows as CSV or as lines of JSON, written to any stream.

use std::io::Write;

use anabranch_model::Result;
use arrow::array::RecordBatch;
use arrow::datatypes::{DataType, Fields, Schema};

use super::guard::is_formula;
use super::text::Printer;
use super::unwritable;
use crate::parallel::Tasks;

/// Prints a few batches at a time, on all cores, and writes them in order.
pub struct RowWriter<W: Write> {
    out: W,
    format: Format,
    /// Until it is written.
    header: Text,
    printing: Tasks<Text>,
    guarded_cells: u64,
}

#[derive(Clone)]
enum Format {
    /// For spreadsheets, text that would run as a formula is guarded with an apostrophe in front.
    Csv {
        guards: bool,
    },
    Json(Fields),
}

/// Whether a column's values may look like a formula, and may need quotes.
#[derive(PartialEq)]
enum Hazards {
    Neither,
    /// `-inf`, or a year with a sign.
    Formula,
    Both,
}

impl Hazards {
    fn of(data_type: &DataType) -> Self {
        match data_type {
            _ if data_type.is_integer() || data_type.is_decimal() => Self::Neither,
            DataType::Float32 | DataType::Float64 | DataType::Date32 | DataType::Timestamp(..) => Self::Formula,
            _ => Self::Both,
        }
    }
}

#[derive(Default)]
struct Text {
    lines: String,
    guarded_cells: u64,
}

impl<W: Write> RowWriter<W> {
    /// CSV with a header. NULL is an empty field and the empty string is `""`.
    pub fn csv(out: W, schema: &Schema) -> Self {
        Self::with_header(out, schema, false)
    }

    pub(super) fn with_header(out: W, schema: &Schema, guards: bool) -> Self {
        let mut header = Text::default();
        let mut names: Vec<_> = schema.fields().iter().map(|field| field.name().clone()).collect();
        names.iter_mut().filter(|_| guards).for_each(|name| header.guard(name));
        push_csv_row(names.iter().map(Some), &mut header.lines);
        Self { out, format: Format::Csv { guards }, header, printing: Tasks::new(), guarded_cells: 0 }
    }

    /// One object a line, with every digit of every number.
    pub fn json(out: W, schema: &Schema) -> Self {
        let format = Format::Json(schema.fields().clone());
        Self { out, format, header: Text::default(), printing: Tasks::new(), guarded_cells: 0 }
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        let (format, batch) = (self.format.clone(), batch.clone());
        let printed = self.printing.start(move || match format {
            Format::Csv { guards } => Text::csv(&batch, guards),
            Format::Json(fields) => Text::json(&batch, &fields),
        })?;
        self.send(printed)
    }

    /// Flushes the stream. Gives it back, with the number of cells that were guarded.
    pub fn finish(mut self) -> Result<(W, u64)> {
        self.send(None)?;
        while let Some(printed) = self.printing.next() {
            self.send(Some(printed?))?;
        }
        self.out.flush().map_err(unwritable)?;
        Ok((self.out, self.guarded_cells))
    }

    fn send(&mut self, printed: Option<Text>) -> Result<()> {
        for text in [std::mem::take(&mut self.header)].into_iter().chain(printed) {
            self.out.write_all(text.lines.as_bytes()).map_err(unwritable)?;
            self.guarded_cells += text.guarded_cells;
        }
        Ok(())
    }
}

impl Text {
    fn csv(batch: &RecordBatch, guards: bool) -> Result<Self> {
        let types = batch.columns().iter().map(|column| column.data_type());
        let columns: Vec<_> = Printer::of_columns(batch)?.into_iter().zip(types.map(Hazards::of)).collect();
        let (mut text, mut cell) = (Self::default(), String::new());
        text.lines.reserve(batch.num_rows() * batch.num_columns() * 10);
        for row in 0..batch.num_rows() {
            for (index, (column, hazards)) in columns.iter().enumerate() {
                if index > 0 {
                    text.lines.push(',');
                }
                let start = text.lines.len();
                if !column.print(row, &mut text.lines)? || *hazards == Hazards::Neither {
                    continue;
                }
                let printed = &text.lines[start..];
                if *hazards == Hazards::Both && needs_quotes(printed) || guards && is_formula(printed) {
                    printed.clone_into(&mut cell);
                    text.lines.truncate(start);
                    if guards {
                        text.guard(&mut cell);
                    }
                    push_csv_field(&cell, &mut text.lines);
                }
            }
            text.lines.push('\n');
        }
        Ok(text)
    }

    fn json(batch: &RecordBatch, fields: &Fields) -> Result<Self> {
        let (objects, mut text) = (Printer::objects(fields, batch.columns())?, Self::default());
        for row in 0..batch.num_rows() {
            objects.print(row, &mut text.lines)?;
            text.lines.push('\n');
        }
        Ok(text)
    }

    fn guard(&mut self, cell: &mut String) {
        if is_formula(cell) {
            cell.insert(0, '\'');
            self.guarded_cells += 1;
        }
    }
}

pub(crate) fn push_csv_row(fields: impl Iterator<Item = Option<impl AsRef<str>>>, out: &mut String) {
    for (index, field) in fields.enumerate() {
        if index > 0 {
            out.push(',');
        }
        if let Some(text) = field {
            push_csv_field(text.as_ref(), out);
        }
    }
    out.push('\n');
}

fn push_csv_field(text: &str, out: &mut String) {
    if needs_quotes(text) { push_quoted(text, out) } else { out.push_str(text) }
}

/// Also what a reader might trim, or take for another separator.
#[inline]
fn needs_quotes(text: &str) -> bool {
    const SPECIAL: [bool; 256] = {
        let (mut special, mut byte) = ([false; 256], 0);
        while byte < special.len() {
            special[byte] = matches!(byte as u8, b',' | b'"' | b'\n' | b'\r' | b';' | b'\t' | b'|');
            byte += 1;
        }
        special
    };
    text.is_empty()
        || text.starts_with(char::is_whitespace)
        || text.ends_with(char::is_whitespace)
        || text.bytes().fold(false, |found, byte| found | SPECIAL[usize::from(byte)])
}

pub(crate) fn push_quoted(text: &str, out: &mut String) {
    out.push('"');
    for part in text.split_inclusive('"') {
        out.push_str(part);
        if part.ends_with('"') {
            out.push('"');
        }
    }
    out.push('"');
}
