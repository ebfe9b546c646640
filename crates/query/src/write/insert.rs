//! INSERT, INSERT OVERWRITE and TRUNCATE.

use anabranch_lake::{Batches, Branch, Overwrite, Schema, from_batches};
use anabranch_model::{Error, OrBug, Result, RowCounts};
use arrow::array::{Array, ArrayRef};
use async_trait::async_trait;
use datafusion::logical_expr::{self as logical, LogicalPlan};
use futures::StreamExt;
use paimon::spec::DataField;
use sqlparser::ast::{Expr, Query, SetExpr, Visit, Visitor};

use super::{Change, Filling, Staged, Staging};
use crate::assign::default_value;
use crate::names::Names;
use crate::plan::Planner;
use crate::syntax::{Insert, literal_text};
use crate::{Origin, Session, assign};

pub(crate) struct InsertStatement {
    pub names: Names,
    pub branch: Branch,
    pub insert: Insert,
}

pub(crate) struct TruncateStatement {
    pub names: Names,
    pub branch: Branch,
    pub partition: Vec<(String, Option<Expr>)>,
}

#[async_trait]
impl Change for InsertStatement {
    async fn stage(&self, session: &Session) -> Result<Staging> {
        let mut transaction = session.begin(&self.branch).await?;
        let schema = transaction.schema().clone();
        let mut planner = Planner::new(&self.names.with(session))?.writing_to(transaction.state());
        let fixed = partition_values(&mut planner, &schema, &self.insert.partition).await?;
        let columns = match &self.insert.columns {
            Some(names) => names.iter().map(|name| schema.position(name)).collect::<Result<_>>()?,
            None => schema
                .all_columns()
                .into_iter()
                .filter(|column| fixed.iter().all(|(other, _)| other != column))
                .collect::<Vec<_>>(),
        };
        let rows = rows_of(&mut planner, &self.insert.source, &schema, &columns, &fixed).await?;
        session.job.report("Writing rows", None);
        let counts = if self.insert.overwrite {
            let is_dynamic =
                schema.option("dynamic-partition-overwrite").is_none_or(|value| !value.eq_ignore_ascii_case("false"));
            let names_one_partition = fixed.len() == schema.partition_keys().len();
            transaction
                .overwrite(
                    rows,
                    if is_dynamic && !names_one_partition { Overwrite::Dynamic } else { Overwrite::Static(fixed) },
                )
                .await?
        } else {
            RowCounts { inserted: transaction.insert(rows, !planner.reads_target).await?, ..RowCounts::default() }
        };
        Staged::new(transaction, counts).ready()
    }
}

#[async_trait]
impl Change for TruncateStatement {
    async fn stage(&self, session: &Session) -> Result<Staging> {
        let mut transaction = session.begin(&self.branch).await?;
        if let Some((column, _)) = self.partition.iter().find(|(_, value)| value.is_none()) {
            return Err(Error::invalid(format!("Partition column '{column}' needs a value.")));
        }
        let fixed =
            partition_values(&mut Planner::new(&self.names.with(session))?, transaction.schema(), &self.partition)
                .await?;
        let counts = transaction.overwrite(from_batches(Vec::new()), Overwrite::Static(fixed)).await?;
        Staged::new(transaction, counts).ready()
    }
}

/// The query's rows as whole rows of the table. It supplies `columns`.
pub(super) async fn rows_of(
    planner: &mut Planner,
    query: &Query,
    schema: &Schema,
    columns: &[usize],
    fixed: &[(usize, ArrayRef)],
) -> Result<Batches> {
    let check_width = |width: usize| {
        let names = columns.iter().map(|column| schema.fields()[*column].name()).collect::<Vec<_>>().join(", ");
        let mismatch = || Error::invalid(format!("INSERT has {width} values for {} columns: {names}.", columns.len()));
        if width == columns.len() { Ok(()) } else { Err(mismatch()) }
    };
    let is_bare =
        query.with.is_none() && query.order_by.is_none() && query.limit_clause.is_none() && query.fetch.is_none();
    if let (SetExpr::Values(values), true) = (query.body.as_ref(), is_bare) {
        let filling =
            Filling::new(schema, &columns.iter().map(|column| (*column, Origin::Given)).collect::<Vec<_>>(), fixed)?;
        // Value by value: DataFusion would first bring each column to a common type, and could round.
        let mut cells = vec![Vec::new(); columns.len()];
        for row in &values.rows {
            if row.content.len() != columns.len() {
                check_width(row.content.len())?;
            }
            for ((expression, column), cells) in row.content.iter().zip(columns).zip(&mut cells) {
                cells.push(value_of(planner, expression, &schema.fields()[*column]).await?);
            }
        }
        let join = |cells: &Vec<ArrayRef>| {
            arrow::compute::concat(&cells.iter().map(AsRef::as_ref).collect::<Vec<&dyn Array>>()).or_bug()
        };
        return Ok(from_batches(vec![
            filling.rows(&cells.iter().map(join).collect::<Result<Vec<_>>>()?, values.rows.len())?,
        ]));
    }
    let plan = planner.query(query).await?;
    check_width(plan.schema().fields().len())?;
    let supplied: Vec<_> = columns.iter().enumerate().map(|(at, column)| (*column, origin_in(&plan, at))).collect();
    let filling = Filling::new(schema, &supplied, fixed)?;
    let rows = planner.run(plan).await?;
    filling.check(rows.schema.fields())?;
    Ok(rows.batches.map(move |batch| batch.and_then(|batch| filling.rows(batch.columns(), batch.num_rows()))).boxed())
}

async fn partition_values(
    planner: &mut Planner,
    schema: &Schema,
    partition: &[(String, Option<Expr>)],
) -> Result<Vec<(usize, ArrayRef)>> {
    let mut fixed = Vec::new();
    for (name, value) in partition {
        let column = schema.position(name)?;
        if !schema.partition_columns().contains(&column) {
            return Err(Error::invalid(format!("'{name}' is not a partition column.")));
        }
        if let Some(value) = value {
            fixed.push((column, value_of(planner, value, &schema.fields()[column]).await?));
        }
    }
    Ok(fixed)
}

/// One value, in the column's type.
async fn value_of(planner: &mut Planner, expression: &Expr, column: &DataField) -> Result<ArrayRef> {
    if is_default(expression) {
        return default_value(column);
    }
    let mut bound = expression.clone();
    planner.bind(&mut bound).await?;
    planner.respell(&mut bound);
    assign(&planner.evaluate(bound).await?, column, origin_of(expression))
}

pub(super) fn is_default(expression: &Expr) -> bool {
    matches!(expression, Expr::Identifier(word) if word.quote_style.is_none() && word.value.eq_ignore_ascii_case("DEFAULT"))
}

/// Given, if it is made of literals and nothing computes with them.
pub(super) fn origin_of(expression: &Expr) -> Origin {
    struct FindsComputation;
    impl Visitor for FindsComputation {
        type Break = ();

        fn pre_visit_expr(&mut self, expression: &Expr) -> std::ops::ControlFlow<()> {
            let builds = |name: String| {
                ["map", "row", "struct", "named_struct", "make_array"].contains(&name.to_lowercase().as_str())
            };
            let is_given = match expression {
                Expr::Array(_) | Expr::Map(_) | Expr::Struct { .. } | Expr::Tuple(_) | Expr::Dictionary(_) => true,
                Expr::Function(function) => builds(function.name.to_string()),
                other => literal_text(other).is_some(),
            };
            if is_given { std::ops::ControlFlow::Continue(()) } else { std::ops::ControlFlow::Break(()) }
        }
    }
    if expression.visit(&mut FindsComputation).is_break() { Origin::Computed } else { Origin::Given }
}

/// Follows an output column down to a literal or a VALUES list, if that is what it is.
fn origin_in(plan: &LogicalPlan, column: usize) -> Origin {
    match plan {
        LogicalPlan::Values(_) => Origin::Given,
        LogicalPlan::Projection(projection) => match projection.expr[column].clone().unalias() {
            logical::Expr::Literal(..) => Origin::Given,
            logical::Expr::Column(name) => projection
                .input
                .schema()
                .index_of_column(&name)
                .map_or(Origin::Computed, |at| origin_in(&projection.input, at)),
            _ => Origin::Computed,
        },
        LogicalPlan::Union(_)
        | LogicalPlan::SubqueryAlias(_)
        | LogicalPlan::Filter(_)
        | LogicalPlan::Sort(_)
        | LogicalPlan::Limit(_)
            if plan.inputs().iter().all(|input| origin_in(input, column) == Origin::Given) =>
        {
            Origin::Given
        }
        _ => Origin::Computed,
    }
}
