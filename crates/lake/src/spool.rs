//! Batches kept in memory, and past a limit in a temporary file.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use anabranch_model::{Error, OrBug, Result};
use arrow::array::RecordBatch;
use arrow::ipc::{reader::StreamReader, writer::StreamWriter};
use futures::{StreamExt, stream};

use crate::{Batches, memory_size};

const SPOOL_MEMORY_BYTES: usize = 32 << 20;

#[derive(Default)]
pub struct Spool {
    /// Each with the number of rows up to its end.
    chunks: Vec<(u64, Chunk)>,
    bytes_in_memory: usize,
    file: Option<Mutex<std::fs::File>>,
}

enum Chunk {
    InMemory(RecordBatch),
    InFile(Range<u64>),
}

impl Spool {
    pub(crate) fn in_file() -> Self {
        Self { bytes_in_memory: SPOOL_MEMORY_BYTES, ..Self::default() }
    }

    pub fn count(&self) -> u64 {
        self.chunks.last().map_or(0, |(end, _)| *end)
    }

    pub fn push(&mut self, batch: RecordBatch) -> Result<()> {
        let end = self.count() + batch.num_rows() as u64;
        if batch.num_rows() == 0 {
            return Ok(());
        }
        if self.bytes_in_memory < SPOOL_MEMORY_BYTES {
            self.bytes_in_memory += memory_size(&batch);
            self.chunks.push((end, Chunk::InMemory(batch)));
            return Ok(());
        }
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(Mutex::new(tempfile::tempfile().map_err(spool_failed)?)),
        };
        let file = file.get_mut().unwrap_or_else(PoisonError::into_inner);
        let start = file.seek(SeekFrom::End(0)).map_err(spool_failed)?;
        let mut writer = StreamWriter::try_new_buffered(&*file, &batch.schema()).map_err(spool_failed)?;
        writer.write(&batch).and_then(|()| writer.finish()).and_then(|()| writer.flush()).map_err(spool_failed)?;
        drop(writer);
        self.chunks.push((end, Chunk::InFile(start..file.stream_position().map_err(spool_failed)?)));
        Ok(())
    }

    pub fn stream(self: Arc<Self>) -> Batches {
        stream::iter(0..self.chunks.len()).map(move |chunk| self.chunk(chunk)).boxed()
    }

    pub fn read(&self, rows: Range<u64>) -> Result<Vec<RecordBatch>> {
        let first = self.chunks.partition_point(|(end, _)| *end <= rows.start);
        let last = self.chunks.partition_point(|(end, _)| *end < rows.end);
        let slice = |index: usize| {
            let (batch, end) = (self.chunk(index)?, self.chunks[index].0);
            let start = end - batch.num_rows() as u64;
            Ok(batch
                .slice(rows.start.saturating_sub(start) as usize, (rows.end.min(end) - rows.start.max(start)) as usize))
        };
        (first..=last).map(slice).collect()
    }

    fn chunk(&self, index: usize) -> Result<RecordBatch> {
        let (bytes, file) = match (&self.chunks[index].1, &self.file) {
            (Chunk::InMemory(batch), _) => return Ok(batch.clone()),
            (Chunk::InFile(bytes), file) => (bytes, file.as_ref().ok_or("a spool has lost its file").or_bug()?),
        };
        let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(bytes.start)).map_err(spool_failed)?;
        let mut reader =
            StreamReader::try_new_buffered((&*file).take(bytes.end - bytes.start), None).map_err(spool_failed)?;
        reader.next().ok_or("a spooled batch is empty").or_bug()?.map_err(spool_failed)
    }
}

fn spool_failed(cause: impl std::fmt::Display) -> Error {
    Error::storage(format!("Cannot keep the rows in a temporary file: {cause}")).hint(format!(
        "Make room in {}, or name another folder in TMPDIR (TMP on Windows).",
        std::env::temp_dir().display()
    ))
}
