//! Plans and runs queries with DataFusion, over tables pinned to one snapshot each.

mod bind;
mod context;
mod decimals;
mod exact;
mod filters;
mod json;
mod memory;
mod offset;
mod scan;
mod spelling;

use std::collections::HashMap;
use std::sync::Arc;

use anabranch_lake::{State, cores, prefetched};
use anabranch_model::{OrBug, Result, TableId};
use arrow::array::{ArrayRef, RecordBatch};
use datafusion::catalog::TableProvider;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{DFSchema, TableReference};
use datafusion::execution::memory_pool::{FairSpillPool, MemoryPool};
use datafusion::execution::runtime_env::RuntimeEnvBuilder;
use datafusion::execution::{FunctionRegistry, SessionState, SessionStateBuilder};
use datafusion::logical_expr::{Expr, LogicalPlan, LogicalPlanBuilder};
use datafusion::physical_plan::coop::CooperativeExec;
use datafusion::physical_plan::{ExecutionPlan, execute_stream};
use datafusion::prelude::{SessionConfig, SessionContext};
use datafusion::sql::planner::{ParserOptions, PlannerContext, SqlToRel};
use futures::{StreamExt, TryStreamExt};
use sqlparser::ast;

pub(crate) use self::json::check_depth;
pub(crate) use self::scan::{TableScan, stream_table};
use crate::error::InOurWords;
use crate::names::Names;
use crate::{RowStream, Session};

/// Merging spilled runs holds a batch of each.
const FRUGAL_BATCH_ROWS: usize = 256;

/// Serves one attempt at one statement.
pub(crate) struct Planner {
    names: Names,
    state: SessionState,
    /// A name that failed matters only if it turns out not to be a WITH query's.
    tables: HashMap<TableReference, Result<Arc<dyn TableProvider>>>,
    /// So that every mention of a branch reads the same snapshot.
    heads: HashMap<(TableId, String), State>,
    target: Option<(TableId, String)>,
    pub reads_target: bool,
    spellings: spelling::Spellings,
}

impl Planner {
    pub fn new(names: &Names) -> Result<Self> {
        let state = names.session.state()?;
        Ok(Self {
            names: names.clone(),
            state,
            tables: HashMap::new(),
            heads: HashMap::new(),
            target: None,
            reads_target: false,
            spellings: Default::default(),
        })
    }

    /// The statement writes to this state's branch, and must read that branch as this state.
    pub fn writing_to(mut self, state: &State) -> Self {
        let key = (state.branch().table().id().clone(), state.branch().name().to_owned());
        self.heads.insert(key.clone(), state.clone());
        self.target = Some(key);
        self
    }

    pub async fn query(&mut self, query: &ast::Query) -> Result<LogicalPlan> {
        let mut query = Box::new(query.clone());
        self.bind(&mut query).await?;
        self.respell(&mut query);
        self.bound_query(query)
    }

    pub fn bound_query(&self, query: Box<ast::Query>) -> Result<LogicalPlan> {
        self.translator().sql_statement_to_plan(ast::Statement::Query(query)).ours()
    }

    pub fn bound_expression(&self, expression: ast::Expr, schema: &DFSchema) -> Result<Expr> {
        self.translator().sql_to_expr(expression, schema, &mut PlannerContext::new()).ours()
    }

    /// The one value of a bound expression that names no column.
    pub async fn evaluate(&self, expression: ast::Expr) -> Result<ArrayRef> {
        let schema = DFSchema::empty();
        let expression = match self.bound_expression(expression, &schema)? {
            Expr::Literal(value, _) => return value.to_array().ours(),
            other => other,
        };
        let plan = LogicalPlanBuilder::empty(true).project([expression]).and_then(LogicalPlanBuilder::build).ours()?;
        let rows = self.run(plan).await?;
        let batches: Vec<RecordBatch> = rows.batches.try_collect().await?;
        Ok(arrow::compute::concat_batches(&rows.schema, &batches).or_bug()?.column(0).clone())
    }

    pub async fn run(&self, plan: LogicalPlan) -> Result<RowStream> {
        run(self.state.clone(), offset::by_position(plan)?).await
    }

    fn translator(&self) -> SqlToRel<'_, Self> {
        SqlToRel::new_with_options(self, ParserOptions::from(&self.state.config_options().sql_parser))
    }
}

pub(crate) async fn run(mut state: SessionState, plan: LogicalPlan) -> Result<RowStream> {
    use LogicalPlan::*;
    // One lane keeps the table's order. Files are decoded in parallel all the same.
    let is_heavy = |step: &LogicalPlan| Ok(matches!(step, Aggregate(_) | Join(_) | Sort(_) | Window(_) | Distinct(_)));
    if !plan.exists(is_heavy).ours()? {
        state.config_mut().options_mut().execution.target_partitions = 1;
    }
    let physical = state.create_physical_plan(&plan).await.ours()?;
    let adapt = |step: Arc<dyn ExecutionPlan>| match step.children().len() {
        // A join can go on for long without reading its inputs, and must still yield to a cancellation.
        2 => Ok(Transformed::yes(Arc::new(CooperativeExec::new(step)) as Arc<dyn ExecutionPlan>)),
        _ => decimals::quickened(step),
    };
    let batches = execute_stream(physical.transform_up(adapt).ours()?.data, state.task_ctx()).ours()?;
    let (schema, batches) = (batches.schema(), batches.map(InOurWords::ours).boxed());
    // A sort does not yield while it orders a full buffer, so it must not run on the task that hears a cancellation.
    Ok(RowStream { schema, batches: prefetched(batches) })
}

impl Session {
    pub(crate) fn state(&self) -> Result<SessionState> {
        let (executor, is_frugal) = (&self.executor, self.is_short_of_memory);
        let template =
            executor.templates[usize::from(is_frugal)].get_or_init(|| template(executor.memory_limit, is_frugal));
        let mut state = template.clone()?;
        state.mark_start_execution();
        Ok(state)
    }
}

fn template(memory_limit: usize, is_frugal: bool) -> Result<SessionState> {
    // The other half is for reading and writing files. Each lane needs room of its own to sort.
    let pool = memory_limit / 2;
    let mut config = SessionConfig::new()
        .with_target_partitions(cores().min(pool >> 25).max(1))
        .with_create_default_catalog_and_schema(false);
    let options = config.options_mut();
    options.execution.sort_spill_reservation_bytes = options.execution.sort_spill_reservation_bytes.min(pool / 16);
    options.sql_parser.enable_ident_normalization = false;
    options.sql_parser.parse_float_as_decimal = true;
    options.sql_parser.map_string_types_to_utf8view = false;
    options.sql_parser.collect_spans = true;
    let pool: Arc<dyn MemoryPool> = if is_frugal {
        options.optimizer.prefer_hash_join = false;
        // With a single lane, DataFusion would plan a hash join all the same.
        (options.execution.target_partitions, options.execution.batch_size) = (2, FRUGAL_BATCH_ROWS);
        Arc::new(memory::Allowances::within(pool))
    } else {
        Arc::new(FairSpillPool::new(pool))
    };
    let runtime = RuntimeEnvBuilder::new().with_memory_pool(pool).build_arc().ours()?;
    let context = SessionContext::new_with_state(
        SessionStateBuilder::new().with_config(config).with_runtime_env(runtime).with_default_features().build(),
    );
    paimon_datafusion::register_variant_functions(&context);
    let mut state = context.state();
    for name in ["parse_json", "try_parse_json"] {
        state.register_udf(Arc::new(json::DepthChecked(state.udf(name).ours()?).into())).ours()?;
    }
    state.register_function_rewrite(Arc::new(exact::CheckedArithmetic)).ours()?;
    Ok(state)
}
