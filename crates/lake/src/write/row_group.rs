//! A row group that is ready to go into a Parquet file.

use anabranch_model::{OrBug, Result};
use bytes::Bytes;
use parquet::arrow::arrow_writer::ArrowColumnChunk;
use parquet::column::writer::ColumnCloseResult;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::TypePtr;

pub(super) struct RowGroup {
    pub layout: Layout,
    pub chunks: Vec<Chunk>,
    pub facts: Facts,
}

/// What row groups must have in common to share a file.
#[derive(Clone, PartialEq)]
pub(super) struct Layout {
    pub schema: TypePtr,
    pub has_page_index: bool,
}

pub(super) enum Chunk {
    Encoded(ArrowColumnChunk),
    /// Found in these bytes, at the offsets that its metadata gives.
    Copied(Bytes, ColumnCloseResult),
}

/// What a manifest needs to know and Parquet's footer does not tell.
#[derive(Default)]
pub(super) struct Facts {
    pub keys: Option<(Vec<u8>, Vec<u8>)>,
    pub sequence_numbers: Option<(i64, i64)>,
    pub retractions: i64,
    /// Java takes NaN for the greatest number, and Parquet leaves it out of the maximum.
    pub columns_with_nan: Vec<usize>,
}

impl RowGroup {
    pub fn size(&self) -> usize {
        let size = |chunk: &Chunk| match chunk {
            Chunk::Encoded(chunk) => chunk.close().bytes_written,
            Chunk::Copied(_, closed) => closed.bytes_written,
        };
        self.chunks.iter().map(size).sum::<u64>() as usize
    }

    pub fn append_to(self, file: &mut SerializedFileWriter<Vec<u8>>) -> Result<Facts> {
        let mut rows = file.next_row_group().or_bug()?;
        for chunk in self.chunks {
            match chunk {
                Chunk::Encoded(chunk) => chunk.append_to_row_group(&mut rows).or_bug()?,
                Chunk::Copied(content, closed) => rows.append_column(&content, closed).or_bug()?,
            }
        }
        rows.close().or_bug()?;
        Ok(self.facts)
    }
}

impl Facts {
    /// With the facts of the rows that follow.
    pub fn and(mut self, later: Self) -> Self {
        self.columns_with_nan.extend(later.columns_with_nan);
        self.columns_with_nan.sort_unstable();
        self.columns_with_nan.dedup();
        let numbers = [self.sequence_numbers, later.sequence_numbers].into_iter().flatten();
        Self {
            keys: later.keys.map(|(first, last)| (self.keys.map_or(first, |keys| keys.0), last)),
            sequence_numbers: numbers.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))),
            retractions: self.retractions + later.retractions,
            columns_with_nan: self.columns_with_nan,
        }
    }
}
