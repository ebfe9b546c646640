//! `LIMIT n OFFSET m` straight over a table reads those rows by position, and not the rows before them.

use std::sync::Arc;

use anabranch_lake::{from_batches, lazily};
use anabranch_model::Result;
use datafusion::datasource::{provider_as_source, source_as_provider};
use datafusion::logical_expr::{FetchType, LogicalPlan, SkipType};

use super::{TableScan, stream_table};
use crate::Rows;
use crate::error::InOurWords;

/// The page is held in memory.
const MOST_ROWS: usize = 100_000;

pub(super) fn by_position(plan: LogicalPlan) -> Result<LogicalPlan> {
    let LogicalPlan::Limit(limit) = &plan else { return Ok(plan) };
    let (Ok(SkipType::Literal(skip @ 1..)), Ok(FetchType::Literal(Some(fetch @ ..=MOST_ROWS)))) =
        (limit.get_skip_type(), limit.get_fetch_type())
    else {
        return Ok(plan);
    };
    Ok(narrowed(&limit.input, skip as u64..(skip + fetch) as u64)?.unwrap_or(plan))
}

/// Nothing if any step could add, drop or reorder rows.
fn narrowed(plan: &LogicalPlan, rows: std::ops::Range<u64>) -> Result<Option<LogicalPlan>> {
    match plan {
        LogicalPlan::Projection(_) | LogicalPlan::SubqueryAlias(_) => {
            let input = narrowed(plan.inputs()[0], rows)?;
            input.map(|input| plan.with_new_exprs(plan.expressions(), vec![input]).ours()).transpose()
        }
        LogicalPlan::TableScan(scan) => {
            let provider = source_as_provider(&scan.source).ours()?;
            let Some(state) = provider.downcast_ref::<TableScan>().map(|table| Arc::new(table.state.clone())) else {
                return Ok(None);
            };
            let page = stream_table(provider.schema(), move || {
                let (state, rows) = (state.clone(), rows.clone());
                lazily(async move { Ok(from_batches(Rows::of_table(&state).await?.page(rows).await?)) })
            })?;
            let mut scan = scan.clone();
            scan.source = provider_as_source(page);
            Ok(Some(LogicalPlan::TableScan(scan)))
        }
        _ => Ok(None),
    }
}
