//! The CSV file of rows that an import set aside.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anabranch_model::Result;
use arrow::datatypes::Schema;

use super::pending::PendingFile;
use super::stream::push_csv_row;
use crate::SetAside;

/// Each row is its file, line and reason, then its cells as they were written. Dropping this before
/// `finish` leaves the destination as it was.
pub struct RejectsFile {
    out: BufWriter<File>,
    file: PendingFile,
    width: usize,
}

impl RejectsFile {
    pub fn create(path: &Path, schema: &Schema) -> Result<Self> {
        let (file, out) = PendingFile::create(path)?;
        let mut rejects = Self { out: BufWriter::new(out), file, width: schema.fields().len() };
        let names = schema.fields().iter().map(|field| field.name().as_str());
        rejects.write_row(["_file", "_line", "_reason"].into_iter().chain(names).map(Some))?;
        Ok(rejects)
    }

    pub fn add(&mut self, file_name: &str, row: &SetAside) -> Result<()> {
        let line = row.line.to_string();
        let origin = [file_name, &line, &row.reason].map(Some);
        let cells = (0..row.cells.len().max(self.width)).map(|at| row.cells.get(at)?.as_deref());
        self.write_row(origin.into_iter().chain(cells))
    }

    pub fn finish(self) -> Result<()> {
        let out = self.out.into_inner().map_err(|cause| self.file.failed(cause.error()))?;
        self.file.publish(out)
    }

    fn write_row<'a>(&mut self, fields: impl Iterator<Item = Option<&'a str>>) -> Result<()> {
        let mut text = String::new();
        push_csv_row(fields, &mut text);
        self.out.write_all(text.as_bytes()).map_err(|cause| self.file.failed(cause))
    }
}
