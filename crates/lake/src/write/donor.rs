//! A stored Parquet file whose row groups can go into a new file as they are, without being decoded.

use std::ops::Range;

use anabranch_model::Result;
use bytes::Bytes;
use parquet::basic::Type;
use parquet::column::writer::ColumnCloseResult;
use parquet::file::metadata::{ColumnChunkMetaData, PageIndexPolicy, ParquetMetaData, ParquetMetaDataReader};

use super::encoder::Encoder;
use super::file_writer::Output;
use super::row_group::{Chunk, Facts, Layout, RowGroup};
use crate::file_set::DataFile;

pub(super) struct Donor {
    content: Bytes,
    footer: ParquetMetaData,
    layout: Layout,
}

impl Donor {
    /// For a table with no key. Nothing unless the file is laid out just as we would write it now.
    pub async fn of(output: &Output, file: &DataFile) -> Result<Option<Self>> {
        let schema = output.schema();
        let is_current = file.meta.schema_id == schema.id() && file.deletions.is_none();
        if !is_current || !file.name().ends_with(".parquet") || file.size() > output.file_bytes() * 2 {
            return Ok(None);
        }
        let content = output.state.branch().storage().read_existing(&file.path()).await?;
        let reader = ParquetMetaDataReader::new().with_page_index_policy(PageIndexPolicy::Optional);
        let Ok(footer) = reader.parse_and_finish(&content) else { return Ok(None) };
        let columns = footer.file_metadata().schema().get_fields();
        let ours =
            Encoder::with_optional(schema, &columns.iter().map(|column| column.is_optional()).collect::<Vec<_>>())?;
        // A chunk that holds NaN has none, and the new file's must then be left out too.
        let has_statistics =
            |chunk: &ColumnChunkMetaData| chunk.statistics().is_some() || chunk.column_type() == Type::INT96;
        let is_alike = ours.could_write(footer.file_metadata())
            && footer.file_metadata().num_rows() == file.meta.row_count
            && footer.row_groups().iter().all(|group| group.columns().iter().all(has_statistics));
        Ok(is_alike.then_some(Self { layout: ours.layout(footer.offset_index().is_some()), content, footer }))
    }

    /// The rows of each row group.
    pub fn groups(&self) -> Vec<Range<u64>> {
        let next = |start: &mut u64, rows: u64| Some(std::mem::replace(start, *start + rows)..*start);
        self.footer.row_groups().iter().map(|group| group.num_rows() as u64).scan(0, next).collect()
    }

    pub fn give(&self, group: usize) -> RowGroup {
        let (footer, rows) = (&self.footer, self.footer.row_group(group));
        let chunks = rows.columns().iter().enumerate().map(|(column, chunk)| {
            let closed = ColumnCloseResult {
                bytes_written: chunk.compressed_size() as u64,
                rows_written: rows.num_rows() as u64,
                metadata: chunk.clone(),
                bloom_filter: None,
                column_index: footer.column_index().map(|index| index[group][column].clone()),
                offset_index: footer.offset_index().map(|index| index[group][column].clone()),
            };
            Chunk::Copied(self.content.clone(), closed)
        });
        RowGroup { layout: self.layout.clone(), chunks: chunks.collect(), facts: Facts::default() }
    }
}
