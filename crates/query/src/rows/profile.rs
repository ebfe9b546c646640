//! What one column holds: NULLs, distinct values, range, and how the values are spread.

use std::sync::Arc;

use anabranch_model::{OrBug, Result};
use arrow::array::{Array, ArrayRef, AsArray, Float64Array, RecordBatch, Scalar};
use arrow::compute::kernels::cmp;
use arrow::compute::{cast, concat_batches};
use arrow::datatypes::{DataType, Field, Float64Type, Int64Type, Schema};
use datafusion::datasource::provider_as_source;
use datafusion::functions_aggregate::expr_fn::{approx_distinct, count, count_distinct, max, min};
use datafusion::logical_expr::{self as logical, LogicalPlanBuilder, col};
use futures::TryStreamExt;

use super::Rows;
use crate::Session;
use crate::error::InOurWords;
use crate::plan::{run, stream_table};

const MOST_BARS: usize = 16;
/// Past this many rows, distinct values are estimated.
const EXACT_ROWS: u64 = 2_000_000;
const VALUE: &str = "value";

pub struct Statistics {
    pub nulls: u64,
    /// Absent for nested and binary values.
    pub distribution: Option<Distribution>,
}

pub struct Distribution {
    pub distinct: u64,
    pub is_estimated: bool,
    /// The least value and the greatest.
    pub range: ArrayRef,
    /// For a histogram, the edges between its bars; otherwise one value for each bar.
    pub values: ArrayRef,
    pub is_histogram: bool,
    pub counts: Vec<u64>,
}

impl Rows {
    pub async fn profile(&self, session: &Session, column: usize) -> Result<Statistics> {
        let of = self.schema.field(column).data_type().clone();
        if of.is_nested() || of.is_binary() || of.is_null() {
            let nulls = self
                .column(column)
                .try_fold(0, async |nulls, batch| Ok(nulls + batch.column(0).logical_null_count() as u64));
            return Ok(Statistics { nulls: nulls.await?, distribution: None });
        }
        let is_estimated = self.count() > EXACT_ROWS;
        let distinct = match is_estimated {
            true if matches!(of, DataType::Int32 | DataType::Int64) => approx_distinct(col(VALUE)),
            true => approx_distinct(logical::cast(col(VALUE), DataType::Utf8)),
            false => count_distinct(col(VALUE)),
        };
        let totals = [count(col(VALUE)), distinct, min(col(VALUE)), max(col(VALUE))];
        let totals = self.ask(session, column, |rows| rows.aggregate(Vec::<logical::Expr>::new(), totals)).await?;
        let (present, distinct) = (numbers(totals.column(0))?[0], numbers(totals.column(1))?[0]);
        let range = arrow::compute::concat(&[totals.column(2), totals.column(3)]).or_bug()?;

        let edges = edges(&range).filter(|_| distinct > MOST_BARS as u64);
        let is_histogram = edges.is_some();
        let (values, counts) = match edges {
            Some(edges) => (edges.clone(), self.count_between(column, &edges, present).await?),
            None => {
                let commonest = self.ask(session, column, |rows| {
                    let groups = rows
                        .filter(col(VALUE).is_not_null())?
                        .aggregate([col(VALUE)], [count(col(VALUE)).alias("rows")])?;
                    groups.sort_with_limit(
                        [col("rows").sort(false, false), col(VALUE).sort(true, false)],
                        Some(MOST_BARS),
                    )
                });
                let commonest = commonest.await?;
                (commonest.column(0).clone(), numbers(commonest.column(1))?)
            }
        };
        let distribution =
            Distribution { distinct: distinct.min(present), is_estimated, range, values, is_histogram, counts };
        Ok(Statistics { nulls: self.count() - present, distribution: Some(distribution) })
    }

    async fn ask(
        &self,
        session: &Session,
        column: usize,
        question: impl FnOnce(LogicalPlanBuilder) -> datafusion::common::Result<LogicalPlanBuilder>,
    ) -> Result<RecordBatch> {
        let (rows, field) = (self.clone(), Field::new(VALUE, self.schema.field(column).data_type().clone(), true));
        let table = stream_table(Arc::new(Schema::new(vec![field])), move || rows.column(column))?;
        let plan =
            LogicalPlanBuilder::scan("rows", provider_as_source(table), None).and_then(|rows| question(rows)?.build());
        let answer = run(session.state()?, plan.ours()?).await?;
        concat_batches(&answer.schema, &answer.batches.try_collect::<Vec<_>>().await?).or_bug()
    }

    /// With the comparison that a filter uses, so that each bar's filter keeps just its rows.
    async fn count_between(&self, column: usize, edges: &ArrayRef, present: u64) -> Result<Vec<u64>> {
        let (mut batches, mut below) = (self.column(column), vec![0; edges.len()]);
        while let Some(batch) = batches.try_next().await? {
            for (edge, total) in below.iter_mut().enumerate() {
                *total += cmp::lt(batch.column(0), &Scalar::new(edges.slice(edge, 1))).or_bug()?.true_count() as u64;
            }
        }
        let below = [&[0], below.as_slice(), &[present]].concat();
        Ok(below.windows(2).map(|pair| pair[1] - pair[0]).collect())
    }
}

/// Round values strictly within the range, for numbers and times.
fn edges(range: &ArrayRef) -> Option<ArrayRef> {
    let of = range.data_type();
    let (carrier, per_second) = match of {
        DataType::Date32 => (DataType::Int32, None),
        DataType::Time32(_) => (DataType::Int32, Some(1e3)),
        DataType::Timestamp(unit, _) => (DataType::Int64, Some(1e3_f64.powi(*unit as i32))),
        _ if of.is_numeric() => (of.clone(), None),
        _ => return None,
    };
    let ends = cast(&cast(range, &carrier).ok()?, &DataType::Float64).ok()?;
    let &[low, high] = &ends.as_primitive::<Float64Type>().values()[..] else { return None };
    let least = (high - low) / MOST_BARS as f64;
    let unit = [86_400.0, 3_600.0, 60.0, 1.0]
        .into_iter()
        .filter_map(|seconds| Some(seconds * per_second?))
        .find(|unit| *unit <= least);
    let unit = unit.unwrap_or(1.0);
    let exponent = (least / unit).log10().floor();
    let digit = [1.0, 2.0, 5.0, 10.0].into_iter().find(|digit| digit * unit * 10_f64.powf(exponent) >= least)?;
    // Dividing by a power of ten gives 0.3 where multiplying by 0.1 does not.
    let edge = |step: f64| step * digit * unit * 10_f64.powf(exponent.max(0.0)) / 10_f64.powf(-exponent.min(0.0));
    let first = (low / edge(1.0)).floor() + 1.0;
    let mut edges: Vec<_> =
        (0..=MOST_BARS).map(|step| edge(first + step as f64)).filter(|edge| low < *edge && *edge <= high).collect();
    edges.dedup();
    let edges = cast(&cast(&Float64Array::from(edges), &carrier).ok()?, of).ok()?;
    (!edges.is_empty() && edges.null_count() == 0).then_some(edges)
}

fn numbers(counts: &ArrayRef) -> Result<Vec<u64>> {
    Ok(cast(counts, &DataType::Int64)
        .or_bug()?
        .as_primitive::<Int64Type>()
        .values()
        .iter()
        .map(|count| *count as u64)
        .collect())
}
