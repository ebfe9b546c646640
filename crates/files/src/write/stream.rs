//! Rows as CSV or as lines of JSON, written to any stream.

use std::io::{self, Write};

use anabranch_model::{Error, Result};
use arrow::array::RecordBatch;
use arrow::datatypes::{Fields, Schema};

use super::guard::is_formula;
use super::text::Printer;

/// Writes batches as they come. Nothing is held back but the stream's own buffer.
pub struct RowWriter<W: Write> {
    out: W,
    format: Format,
    /// Text not yet handed to `out`.
    pending: String,
    guarded_cells: u64,
}

enum Format {
    Csv,
    /// For spreadsheets: text that would run as a formula gets an apostrophe in front.
    GuardedCsv,
    Json(Fields),
}

impl<W: Write> RowWriter<W> {
    /// CSV with a header. NULL is an empty field and the empty string is `""`.
    pub fn csv(out: W, schema: &Schema) -> Self {
        Self::with_header(out, Format::Csv, schema)
    }

    pub(super) fn guarded_csv(out: W, schema: &Schema) -> Self {
        Self::with_header(out, Format::GuardedCsv, schema)
    }

    fn with_header(out: W, format: Format, schema: &Schema) -> Self {
        let mut writer = Self { out, format, pending: String::new(), guarded_cells: 0 };
        let mut names: Vec<_> = schema.fields().iter().map(|field| field.name().clone()).collect();
        names.iter_mut().for_each(|name| writer.guard(name));
        push_csv_row(names.iter().map(Some), &mut writer.pending);
        writer
    }

    /// One object a line, with every digit of every number.
    pub fn json(out: W, schema: &Schema) -> Self {
        Self { out, format: Format::Json(schema.fields().clone()), pending: String::new(), guarded_cells: 0 }
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        match &self.format {
            Format::Csv | Format::GuardedCsv => self.push_csv(batch)?,
            Format::Json(fields) => self.push_json(&fields.clone(), batch)?,
        }
        self.send()
    }

    /// Flushes the stream and gives it back.
    pub fn finish(mut self) -> Result<W> {
        self.send()?;
        self.out.flush().map_err(unwritable)?;
        Ok(self.out)
    }

    pub(super) fn guarded_cells(&self) -> u64 {
        self.guarded_cells
    }

    fn guard(&mut self, text: &mut String) {
        if matches!(self.format, Format::GuardedCsv) && is_formula(text) {
            text.insert(0, '\'');
            self.guarded_cells += 1;
        }
    }

    fn push_csv(&mut self, batch: &RecordBatch) -> Result<()> {
        let columns = Printer::of_columns(batch)?;
        let mut text = String::new();
        for row in 0..batch.num_rows() {
            for (index, column) in columns.iter().enumerate() {
                if index > 0 {
                    self.pending.push(',');
                }
                text.clear();
                if column.print(row, &mut text)? {
                    self.guard(&mut text);
                    push_csv_field(&text, &mut self.pending);
                }
            }
            self.pending.push('\n');
        }
        Ok(())
    }

    fn push_json(&mut self, fields: &Fields, batch: &RecordBatch) -> Result<()> {
        let objects = Printer::objects(fields, batch.columns())?;
        for row in 0..batch.num_rows() {
            objects.print(row, &mut self.pending)?;
            self.pending.push('\n');
        }
        Ok(())
    }

    fn send(&mut self) -> Result<()> {
        self.out.write_all(self.pending.as_bytes()).map_err(unwritable)?;
        self.pending.clear();
        Ok(())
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

/// Also quotes what a reader might trim, or take for another separator.
fn push_csv_field(text: &str, out: &mut String) {
    let is_special = |byte| matches!(byte, b',' | b'"' | b'\n' | b'\r' | b';' | b'\t' | b'|');
    if text.is_empty() || text.trim().len() < text.len() || text.bytes().any(is_special) {
        push_quoted(text, out);
    } else {
        out.push_str(text);
    }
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

fn unwritable(cause: io::Error) -> Error {
    Error::storage(format!("The rows cannot be written: {cause}"))
}
