//! A table version, or any stream of rows, as a table that DataFusion can read.

use std::fmt;
use std::sync::Arc;

use anabranch_lake::{Batches, Condition, Part, State, batch_of, memory_size};
use arrow::array::{RecordBatch, UInt32Array};
use arrow::compute::take_record_batch;
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use async_trait::async_trait;
use datafusion::catalog::streaming::StreamingTable;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::stats::Precision;
use datafusion::common::{Result, Statistics};
use datafusion::execution::memory_pool::MemoryLimit;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::{Expr, TableProviderFilterPushDown, TableType};
use datafusion::physical_expr::EquivalenceProperties;
use datafusion::physical_plan::execution_plan::{Boundedness, EmissionType};
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::PartitionStream;
use datafusion::physical_plan::{DisplayAs, DisplayFormatType, ExecutionPlan, Partitioning, PlanProperties};
use futures::{StreamExt, TryStreamExt, stream};

use super::filters::condition;
use crate::error::{InOurWords, carried};

pub(crate) struct TableScan {
    pub state: State,
    schema: SchemaRef,
}

struct ScanExec {
    description: String,
    parts: Vec<Part>,
    columns: Vec<usize>,
    conditions: Vec<Condition>,
    has_row_ids: bool,
    properties: Arc<PlanProperties>,
}

impl TableScan {
    pub fn of(state: State) -> Self {
        Self::with(state, None)
    }

    /// With `Part::ROW_ID` as a last column.
    pub fn with_row_ids(state: State) -> Self {
        Self::with(state, Some(Field::new(Part::ROW_ID, DataType::UInt64, false)))
    }

    fn with(state: State, extra: Option<Field>) -> Self {
        let fields = state
            .schema()
            .arrow()
            .fields()
            .iter()
            .map(|field| Field::new(field.name(), field.data_type().clone(), field.is_nullable()));
        Self { schema: Arc::new(Schema::new(fields.chain(extra).collect::<Vec<_>>())), state }
    }
}

#[async_trait]
impl TableProvider for TableScan {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    fn supports_filters_pushdown(&self, filters: &[&Expr]) -> Result<Vec<TableProviderFilterPushDown>> {
        Ok(vec![TableProviderFilterPushDown::Inexact; filters.len()])
    }

    async fn scan(
        &self,
        session: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let mut columns = projection.cloned().unwrap_or_else(|| (0..self.schema.fields().len()).collect());
        let schema = Arc::new(self.schema.project(&columns)?);
        let has_row_ids = columns.pop_if(|last| *last == self.state.schema().fields().len()).is_some();
        let conditions: Vec<_> = filters.iter().filter_map(|filter| condition(self.state.schema(), filter)).collect();
        let parts = if has_row_ids {
            self.state.parts_with_row_ids(&conditions).await
        } else {
            self.state.parts(&conditions).await
        }
        .map_err(carried)?;
        if let Some(count) = limit.filter(|_| filters.is_empty() && !has_row_ids)
            && let Some(first) = parts.first().filter(|part| part.has_positions_to(count as u64)).cloned()
        {
            let rows =
                stream_table(schema, move || first.read_rows(&columns, std::iter::once(0..count as u64).collect()));
            return rows.map_err(carried)?.scan(session, None, &[], None).await;
        }
        let lanes = Partitioning::UnknownPartitioning(parts.len().clamp(1, session.config().target_partitions()));
        let (branch, snapshot) = (self.state.branch(), self.state.snapshot().map_or(0, |snapshot| snapshot.id()));
        Ok(Arc::new(ScanExec {
            description: format!(
                "{}, branch {}, snapshot {snapshot}, {} parts",
                branch.table().id(),
                branch.name(),
                parts.len()
            ),
            parts,
            columns,
            conditions,
            has_row_ids,
            properties: Arc::new(PlanProperties::new(
                EquivalenceProperties::new(schema),
                lanes,
                EmissionType::Incremental,
                Boundedness::Bounded,
            )),
        }))
    }
}

impl ScanExec {
    fn lane(&self, lane: Option<usize>) -> impl Iterator<Item = &Part> {
        let lanes = lane.map_or(1, |_| self.properties.partitioning.partition_count());
        self.parts.iter().skip(lane.unwrap_or(0)).step_by(lanes)
    }
}

impl ExecutionPlan for ScanExec {
    fn name(&self) -> &str {
        "PaimonScan"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        Vec::new()
    }

    fn with_new_children(self: Arc<Self>, _: Vec<Arc<dyn ExecutionPlan>>) -> Result<Arc<dyn ExecutionPlan>> {
        Ok(self)
    }

    fn execute(&self, lane: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let read = if self.has_row_ids { Part::read_with_row_ids } else { Part::read };
        let streams: Vec<_> = self.lane(Some(lane)).map(|part| read(part, &self.columns, &self.conditions)).collect();
        let is_alone = self.properties.partitioning.partition_count() == 1;
        Ok(adapted(
            &context,
            self.schema(),
            if is_alone { anabranch_lake::in_order(streams) } else { stream::iter(streams).flatten().boxed() },
        ))
    }

    fn partition_statistics(&self, lane: Option<usize>) -> Result<Arc<Statistics>> {
        let known = self.lane(lane).map(Part::known_rows).sum::<Option<u64>>().filter(|_| self.conditions.is_empty());
        let estimate = || Precision::Inexact(self.lane(lane).map(Part::estimated_rows).sum::<u64>() as usize);
        Ok(Arc::new(
            Statistics::new_unknown(&self.schema())
                .with_num_rows(known.map_or_else(estimate, |rows| Precision::Exact(rows as usize))),
        ))
    }
}

impl DisplayAs for ScanExec {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self:?}")
    }
}

impl fmt::Debug for ScanExec {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "PaimonScan: {}", self.description)
    }
}

impl fmt::Debug for TableScan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.state.branch())
    }
}

/// `open` is called each time that the table is read.
pub(crate) fn stream_table(
    schema: SchemaRef,
    open: impl Fn() -> Batches + Send + Sync + 'static,
) -> anabranch_model::Result<Arc<dyn TableProvider>> {
    Ok(Arc::new(StreamingTable::try_new(schema.clone(), vec![Arc::new(Opener(schema, Box::new(open)))]).ours()?))
}

struct Opener(SchemaRef, Box<dyn Fn() -> Batches + Send + Sync>);

impl PartitionStream for Opener {
    fn schema(&self) -> &SchemaRef {
        &self.0
    }

    fn execute(&self, context: Arc<TaskContext>) -> SendableRecordBatchStream {
        adapted(&context, self.0.clone(), self.1())
    }
}

impl fmt::Debug for Opener {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("rows")
    }
}

/// A sort can spill only between batches, so a batch of wide rows is cut into several.
fn adapted(context: &TaskContext, schema: SchemaRef, batches: Batches) -> SendableRecordBatchStream {
    let most_bytes = match context.memory_pool().memory_limit() {
        MemoryLimit::Finite(pool) => pool / 64,
        _ => usize::MAX,
    };
    let exact = schema.clone();
    let cut = move |batch: RecordBatch| {
        let batch = batch_of(&exact, batch.columns().to_vec(), batch.num_rows()).map_err(carried)?;
        let (rows, pieces) = (batch.num_rows(), memory_size(&batch).div_ceil(most_bytes));
        if pieces <= 1 || rows <= 1 {
            return Ok(vec![batch]);
        }
        // Copied, because a slice would be charged for the whole batch.
        let length = rows.div_ceil(pieces);
        let piece = |start: usize| {
            let indices = UInt32Array::from_iter_values(start as u32..rows.min(start + length) as u32);
            Ok(take_record_batch(&batch, &indices)?)
        };
        (0..rows).step_by(length).map(piece).collect::<Result<Vec<_>>>()
    };
    let pieces = batches.map(move |batch| cut(batch.map_err(carried)?)).map_ok(|pieces| stream::iter(pieces).map(Ok));
    Box::pin(RecordBatchStreamAdapter::new(schema, pieces.try_flatten()))
}
