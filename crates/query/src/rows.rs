//! Rows on their way out: as a stream, or held so that any page of them can be read.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use anabranch_lake::{Batches, Pages, Part, State, batch_of, from_batches, memory_size, sql_type};
use anabranch_model::{Column, Error, Job, OrBug, Result};
use arrow::array::{ArrayRef, RecordBatch, StringArray};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use arrow::ipc::{reader::StreamReader, writer::StreamWriter};
use futures::{StreamExt, TryStreamExt, stream};

use crate::column_type;

/// Past this, a spool goes on in a temporary file.
const SPOOL_MEMORY_BYTES: usize = 32 << 20;

pub struct RowStream {
    pub schema: SchemaRef,
    pub batches: Batches,
}

/// A fixed list of rows.
#[derive(Clone)]
pub struct Rows {
    schema: SchemaRef,
    columns: Vec<Column>,
    pieces: Vec<Piece>,
}

pub(crate) type Reshape = Arc<dyn Fn(RecordBatch) -> Result<RecordBatch> + Send + Sync>;

#[derive(Clone)]
enum Piece {
    /// Read from the table's own files, when asked for.
    Stored {
        pages: Arc<Pages>,
        width: usize,
        reshape: Reshape,
    },
    Spooled(Arc<Spool>),
}

#[derive(Default)]
pub(crate) struct Spool {
    /// Each with the number of rows up to its end.
    chunks: Vec<(u64, Chunk)>,
    bytes_in_memory: usize,
    file: Option<Mutex<std::fs::File>>,
}

enum Chunk {
    InMemory(RecordBatch),
    InFile(Range<u64>),
}

impl RowStream {
    pub fn of_text<const N: usize>(
        names: [&str; N],
        rows: impl IntoIterator<Item = [Option<String>; N]>,
    ) -> Result<Self> {
        let (schema, rows) = (text_schema(&names), rows.into_iter().collect::<Vec<_>>());
        Ok(Self { batches: from_batches(vec![text_batch(&schema, &rows)?]), schema })
    }

    pub async fn hold(mut self, job: &Job) -> Result<Rows> {
        let mut spool = Spool::default();
        while let Some(batch) = self.batches.try_next().await? {
            job.check()?;
            spool.push(batch)?;
        }
        Ok(Rows::spooled(self.schema, [spool]))
    }
}

pub(crate) fn text_schema(names: &[&str]) -> SchemaRef {
    Arc::new(Schema::new(names.iter().map(|name| Field::new(*name, DataType::Utf8, true)).collect::<Vec<_>>()))
}

pub(crate) fn text_batch<const N: usize>(schema: &SchemaRef, rows: &[[Option<String>; N]]) -> Result<RecordBatch> {
    let column = |at: usize| Arc::new(rows.iter().map(|row| row[at].as_deref()).collect::<StringArray>()) as ArrayRef;
    batch_of(schema, (0..N).map(column).collect(), rows.len())
}

impl Rows {
    pub async fn of_table(state: &State) -> Result<Self> {
        let rows = Self::stored(
            state.schema().arrow().clone(),
            state.parts(&[]).await?,
            state.schema().fields().len(),
            Arc::new(Ok),
        )
        .await?;
        Ok(Self { columns: state.schema().columns(), ..rows })
    }

    /// `reshape` turns the parts' `width` columns into those of `schema`.
    pub(crate) async fn stored(schema: SchemaRef, parts: Vec<Part>, width: usize, reshape: Reshape) -> Result<Self> {
        let pieces = vec![Piece::Stored { pages: Arc::new(Pages::of(parts).await?), width, reshape }];
        Ok(Self { columns: describe(&schema), schema, pieces })
    }

    pub(crate) fn spooled(schema: SchemaRef, spools: impl IntoIterator<Item = Spool>) -> Self {
        Self {
            columns: describe(&schema),
            schema,
            pieces: spools.into_iter().map(|spool| Piece::Spooled(Arc::new(spool))).collect(),
        }
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub fn count(&self) -> u64 {
        self.pieces.iter().map(Piece::count).sum()
    }

    pub async fn page(&self, mut rows: Range<u64>) -> Result<Vec<RecordBatch>> {
        let mut batches = Vec::new();
        for piece in &self.pieces {
            let within = rows.start..rows.end.min(piece.count());
            match piece {
                _ if within.is_empty() => {}
                Piece::Spooled(spool) => batches.extend(spool.read(within)?),
                Piece::Stored { pages, reshape, .. } => {
                    for batch in pages.read(within).await? {
                        batches.push(reshape(batch)?);
                    }
                }
            }
            rows = rows.start.saturating_sub(piece.count())..rows.end.saturating_sub(piece.count());
        }
        Ok(batches)
    }

    pub fn stream(&self) -> RowStream {
        let open = |piece: Piece| match piece {
            Piece::Spooled(spool) => stream::iter(0..spool.chunks.len()).map(move |chunk| spool.chunk(chunk)).boxed(),
            Piece::Stored { pages, width, reshape } => {
                Part::read_all(pages.parts(), &Vec::from_iter(0..width), &[]).map(move |batch| reshape(batch?)).boxed()
            }
        };
        RowStream { schema: self.schema.clone(), batches: stream::iter(self.pieces.clone()).flat_map(open).boxed() }
    }
}

fn describe(schema: &SchemaRef) -> Vec<Column> {
    let column = |field: &Arc<Field>| Column {
        name: field.name().clone(),
        sql_type: column_type(field).map_or_else(|_| field.data_type().to_string(), |of| sql_type(&of)),
        is_numeric: field.data_type().is_numeric(),
        nullable: field.is_nullable(),
        comment: None,
        default: None,
    };
    schema.fields().iter().map(column).collect()
}

impl Piece {
    fn count(&self) -> u64 {
        match self {
            Self::Stored { pages, .. } => pages.row_count(),
            Self::Spooled(spool) => spool.count(),
        }
    }
}

impl Spool {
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

    fn read(&self, rows: Range<u64>) -> Result<Vec<RecordBatch>> {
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
    Error::storage(format!("Cannot keep the rows in a temporary file: {cause}"))
}
