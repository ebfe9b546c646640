//! Rows filtered and sorted for the grid. Only their number is worked out at once; the rows are
//! read, and kept, as far as they are asked for.

use std::ops::Range;
use std::sync::Arc;

use anabranch_lake::{Batches, Comparison, Condition, Spool, batch_of, lazily};
use anabranch_model::{Error, OrBug, Result, SortKey};
use arrow::array::{ArrayRef, BooleanArray, RecordBatch, UInt64Array};
use arrow::compute::{and, filter_record_batch};
use arrow::datatypes::{DataType, Field, Schema};
use datafusion::datasource::provider_as_source;
use datafusion::logical_expr::{LogicalPlanBuilder, col};
use futures::{StreamExt, TryStreamExt};
use tokio::sync::Mutex;

use super::{Piece, Rows};
use crate::Session;
use crate::error::InOurWords;
use crate::plan::{run, stream_table};

/// This many first rows are found without sorting the rest.
const HEAD_ROWS: u64 = 5_000;

type Sieve = dyn Fn(&ArrayRef) -> Result<BooleanArray> + Send + Sync;

#[derive(Clone)]
pub struct RowTest {
    pub column: usize,
    /// True for each value whose row is kept.
    pub keeps: Arc<Sieve>,
    /// Something that every kept value passes.
    pub implies: Option<(Comparison, ArrayRef)>,
}

pub(super) struct View {
    pub count: u64,
    session: Session,
    source: Rows,
    tests: Vec<RowTest>,
    sort: Vec<SortKey>,
    /// Of the first rows, and of them all.
    progress: [Mutex<Option<Progress>>; 2],
}

struct Progress {
    spool: Spool,
    rest: Batches,
}

impl Rows {
    pub async fn view(&self, session: &Session, tests: Vec<RowTest>, sort: Vec<SortKey>) -> Result<Self> {
        if let Some(key) = sort.iter().find(|key| self.schema.field(key.column as usize).data_type().is_nested()) {
            let column = &self.columns[key.column as usize];
            return Err(Error::invalid(format!(
                "Column '{}' is {}, which has no order.",
                column.name, column.sql_type
            )));
        }
        let mut count = self.count();
        if !tests.is_empty() {
            let mut tested: Vec<_> = tests.iter().map(|test| test.column).collect();
            tested.sort_unstable();
            tested.dedup();
            count = self
                .passing(tested, &tests)
                .try_fold(0, async |count, batch| Ok(count + batch.num_rows() as u64))
                .await?;
        }
        let view =
            View { count, session: session.clone(), source: self.clone(), tests, sort, progress: Default::default() };
        Ok(Self { pieces: vec![Piece::Viewed(Arc::new(view))], table: None, ..self.clone() })
    }

    /// `columns` are sorted, and include those that are tested.
    fn passing(&self, columns: Vec<usize>, tests: &[RowTest]) -> Batches {
        let hint = |test: &RowTest| {
            let (comparison, value) = test.implies.as_ref()?;
            Condition::new(self.table.as_ref()?, test.column, *comparison, value)
        };
        let batches = self.scan(columns.clone(), &tests.iter().filter_map(hint).collect::<Vec<_>>());
        let tests = tests.to_vec();
        let keep = move |batch: RecordBatch| {
            let passes =
                |test: &RowTest| (test.keeps)(batch.column(columns.partition_point(|column| *column < test.column)));
            match tests.iter().map(passes).reduce(|a, b| and(&a?, &b?).or_bug()) {
                Some(kept) => filter_record_batch(&batch, &kept?).or_bug(),
                None => Ok(batch),
            }
        };
        batches.map(move |batch| keep(batch?)).boxed()
    }

    /// For a column's profile. Quicker than a view's own rows, as order does not matter.
    pub(super) fn column(&self, column: usize) -> Batches {
        let [Piece::Viewed(view)] = self.pieces.as_slice() else { return self.scan(vec![column], &[]) };
        let mut columns: Vec<_> = view.tests.iter().map(|test| test.column).chain([column]).collect();
        columns.sort_unstable();
        columns.dedup();
        let place = columns.partition_point(|other| *other < column);
        view.source.passing(columns, &view.tests).map(move |batch| batch?.project(&[place]).or_bug()).boxed()
    }
}

impl View {
    pub async fn read(&self, rows: Range<u64>) -> Result<Vec<RecordBatch>> {
        let limit = (!self.sort.is_empty() && rows.end <= HEAD_ROWS).then_some(HEAD_ROWS);
        let mut slot = self.progress[usize::from(limit.is_none())].lock().await;
        let progress =
            slot.get_or_insert_with(|| Progress { spool: Spool::default(), rest: self.open(limit).fuse().boxed() });
        // A sort holds its share of the memory until it has been read to the end.
        let wanted = if self.sort.is_empty() { rows.end } else { u64::MAX };
        let fill = async {
            while progress.spool.count() < wanted
                && let Some(batch) = progress.rest.try_next().await?
            {
                progress.spool.push(batch)?;
            }
            progress.spool.read(rows)
        };
        fill.await.inspect_err(|_| *slot = None)
    }

    pub fn open(&self, limit: Option<u64>) -> Batches {
        let (source, tests) = (self.source.clone(), self.tests.clone());
        let width = source.columns.len();
        let passing = move || source.passing((0..width).collect(), &tests);
        if self.sort.is_empty() {
            return passing();
        }
        // Names may repeat. Equal rows keep their order, so the first rows agree with the whole.
        let name = |column: usize| format!("column_{column}");
        let types = self.source.schema.fields().iter().map(|field| field.data_type().clone()).chain([DataType::UInt64]);
        let layout =
            Arc::new(Schema::new(types.enumerate().map(|(at, of)| Field::new(name(at), of, true)).collect::<Vec<_>>()));
        let keys = self.sort.iter().map(|key| col(name(key.column as usize)).sort(!key.descending, false));
        let keys: Vec<_> = keys.chain([col(name(width)).sort(true, false)]).collect();
        let (session, schema) = (self.session.clone(), self.source.schema.clone());
        let table = stream_table(layout.clone(), move || {
            let (layout, mut next) = (layout.clone(), 0);
            let number = move |batch: Result<RecordBatch>| {
                let (_, mut columns, rows) = batch?.into_parts();
                columns.push(Arc::new(UInt64Array::from_iter_values(next..next + rows as u64)));
                next += rows as u64;
                batch_of(&layout, columns, rows)
            };
            passing().map(number).boxed()
        });
        lazily(async move {
            let plan = LogicalPlanBuilder::scan("rows", provider_as_source(table?), None)
                .and_then(|rows| rows.sort_with_limit(keys, limit.map(|limit| limit as usize))?.build())
                .ours()?;
            let mut state = if limit.is_some() { session.state() } else { session.frugal().state() }?;
            state.config_mut().options_mut().execution.target_partitions = 1;
            let sorted = run(state, plan).await?.batches;
            Ok(sorted
                .map(move |batch| {
                    batch.and_then(|batch| batch_of(&schema, batch.columns()[..width].to_vec(), batch.num_rows()))
                })
                .boxed())
        })
    }
}
