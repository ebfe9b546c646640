//! Rows into a CSV, Parquet or xlsx file, chosen by its suffix.

use std::fs::File;
use std::path::Path;

use anabranch_model::{Error, Exported, Result};
use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;

use super::RowWriter;
use super::parquet::ParquetWriter;
use super::pending::PendingFile;
use super::xlsx::SheetWriter;
use crate::input::{name_of, suffix_of};

const ROWS_BETWEEN_SYNCS: u64 = 250_000;

/// An export under way. Dropping it before `finish` leaves the destination as it was.
pub struct Export {
    writer: Writer,
    file: PendingFile,
    rows: u64,
}

enum Writer {
    Csv(RowWriter<File>),
    Parquet(Box<ParquetWriter>),
    Xlsx(Box<SheetWriter>, File),
}

impl Export {
    /// CSV that is `exact` is for programs: no cell is guarded, and it imports to the same values.
    pub fn create(path: &Path, schema: SchemaRef, exact: bool) -> Result<Self> {
        let (file, out) = PendingFile::create(path)?;
        let writer = match &*suffix_of(path) {
            "csv" => Writer::Csv(RowWriter::with_header(out, &schema, !exact)),
            "xlsx" => Writer::Xlsx(Box::new(SheetWriter::new(&schema)?), out),
            "parquet" => Writer::Parquet(Box::new(ParquetWriter::new(out, schema)?)),
            _ => {
                return Err(Error::invalid(format!("The name {} gives no format.", name_of(path)))
                    .hint("End it with .csv, .parquet or .xlsx."));
            }
        };
        Ok(Self { writer, file, rows: 0 })
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        self.rows += batch.num_rows() as u64;
        if self.rows % ROWS_BETWEEN_SYNCS < batch.num_rows() as u64 {
            self.file.sync_meanwhile()?;
        }
        match &mut self.writer {
            Writer::Csv(writer) => writer.write(batch),
            Writer::Xlsx(writer, _) => writer.write(batch),
            Writer::Parquet(writer) => writer.write(batch),
        }
    }

    pub fn finish(self) -> Result<Exported> {
        let (out, guarded_cells) = match self.writer {
            Writer::Csv(writer) => writer.finish()?,
            Writer::Xlsx(writer, out) => writer.finish(&out).map(|guarded| (out, guarded))?,
            Writer::Parquet(writer) => (writer.finish()?, 0),
        };
        self.file.publish(out)?;
        Ok(Exported { rows: self.rows, guarded_cells })
    }
}
