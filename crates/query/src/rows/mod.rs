//! Rows on their way out: as a stream, or held so that any page of them can be read.

mod profile;
mod view;

use std::ops::Range;
use std::sync::Arc;

use anabranch_lake::{Batches, Condition, Pages, Part, Spool, State, batch_of, from_batches, sql_type};
use anabranch_model::{Column, Job, OrBug, Result};
use arrow::array::{ArrayRef, RecordBatch, StringArray};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use futures::{StreamExt, TryStreamExt, stream};

pub use self::profile::{Distribution, Statistics};
pub use self::view::RowTest;
use self::view::View;
use crate::column_type;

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
    /// Where the rows are just a table's, so that a read can skip columns and row groups.
    table: Option<anabranch_lake::Schema>,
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
    Viewed(Arc<View>),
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
        Ok(Self { columns: state.schema().columns(), table: Some(state.schema().clone()), ..rows })
    }

    /// `reshape` turns the parts' `width` columns into those of `schema`.
    pub(crate) async fn stored(schema: SchemaRef, parts: Vec<Part>, width: usize, reshape: Reshape) -> Result<Self> {
        let pieces = vec![Piece::Stored { pages: Arc::new(Pages::of(parts).await?), width, reshape }];
        Ok(Self { columns: describe(&schema), schema, pieces, table: None })
    }

    pub(crate) fn spooled(schema: SchemaRef, spools: impl IntoIterator<Item = Spool>) -> Self {
        Self {
            columns: describe(&schema),
            schema,
            pieces: spools.into_iter().map(|spool| Piece::Spooled(Arc::new(spool))).collect(),
            table: None,
        }
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub fn schema(&self) -> &SchemaRef {
        &self.schema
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
                Piece::Viewed(view) => batches.extend(view.read(within).await?),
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
            Piece::Spooled(spool) => spool.stream(),
            Piece::Viewed(view) => view.open(None),
            Piece::Stored { pages, width, reshape } => {
                Part::read_all(pages.parts(), &Vec::from_iter(0..width), &[]).map(move |batch| reshape(batch?)).boxed()
            }
        };
        RowStream { schema: self.schema.clone(), batches: stream::iter(self.pieces.clone()).flat_map(open).boxed() }
    }

    /// Rows that fail a hint may be left out.
    fn scan(&self, columns: Vec<usize>, hints: &[Condition]) -> Batches {
        match self.pieces.as_slice() {
            [Piece::Stored { pages, .. }] if self.table.is_some() => Part::read_all(pages.parts(), &columns, hints),
            _ => self.stream().batches.map(move |batch| batch?.project(&columns).or_bug()).boxed(),
        }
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
            Self::Viewed(view) => view.count,
        }
    }
}
