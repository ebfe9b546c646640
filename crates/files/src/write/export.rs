//! Rows into a CSV, Parquet or xlsx file, chosen by its suffix.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;

use anabranch_model::{Error, Exported, Result};
use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, ZstdLevel};
use parquet::file::properties::WriterProperties;

use super::RowWriter;
use super::pending::PendingFile;
use super::xlsx::SheetWriter;
use crate::input::{name_of, suffix_of};

/// A row group is held in memory until it is written.
const ROW_GROUP_BYTES: usize = 64 << 20;

/// An export under way. Dropping it before `finish` leaves the destination as it was.
pub struct Export {
    writer: Writer,
    file: PendingFile,
    rows: u64,
}

enum Writer {
    Csv(RowWriter<File>),
    Parquet(Box<ArrowWriter<File>>),
    Xlsx(Box<SheetWriter>, File),
}

impl Export {
    /// CSV that is `exact` is for programs: no cell is guarded, and it imports to the same values.
    pub fn create(path: &Path, schema: SchemaRef, exact: bool) -> Result<Self> {
        let (file, out) = PendingFile::create(path)?;
        let writer = match &*suffix_of(path) {
            "csv" if exact => Writer::Csv(RowWriter::csv(out, &schema)),
            "csv" => Writer::Csv(RowWriter::guarded_csv(out, &schema)),
            "xlsx" => Writer::Xlsx(Box::new(SheetWriter::new(&schema)?), out),
            "parquet" => Writer::Parquet(Box::new(parquet_writer(out, schema)?)),
            _ => {
                return Err(Error::invalid(format!("The name {} gives no format.", name_of(path)))
                    .hint("End it with .csv, .parquet or .xlsx."));
            }
        };
        Ok(Self { writer, file, rows: 0 })
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        self.rows += batch.num_rows() as u64;
        match &mut self.writer {
            Writer::Csv(writer) => writer.write(batch),
            Writer::Xlsx(writer, _) => writer.write(batch),
            Writer::Parquet(writer) => {
                writer.write(batch).map_err(|cause| self.file.failed(cause))?;
                if writer.memory_size() > ROW_GROUP_BYTES {
                    writer.flush().map_err(|cause| self.file.failed(cause))?;
                }
                Ok(())
            }
        }
    }

    pub fn finish(self) -> Result<Exported> {
        let (guarded_cells, out) = match self.writer {
            Writer::Csv(writer) => (writer.guarded_cells(), writer.finish()?),
            Writer::Xlsx(writer, out) => (writer.finish(&out)?, out),
            Writer::Parquet(writer) => (0, writer.into_inner().map_err(|it| self.file.failed(it))?),
        };
        self.file.publish(out)?;
        Ok(Exported { rows: self.rows, guarded_cells })
    }
}

fn parquet_writer(out: File, schema: SchemaRef) -> Result<ArrowWriter<File>> {
    let mut names = HashSet::new();
    if let Some(repeated) = schema.fields().iter().find(|field| !names.insert(field.name())) {
        let name = repeated.name();
        return Err(
            Error::invalid(format!("Parquet cannot hold two columns named '{name}'.")).hint("Rename one with AS.")
        );
    }
    let zstd = Compression::ZSTD(ZstdLevel::default());
    let properties = WriterProperties::builder().set_compression(zstd).build();
    ArrowWriter::try_new(out, schema.clone(), Some(properties))
        .map_err(|cause| Error::unsupported(format!("Parquet cannot hold these columns: {cause}")))
}
