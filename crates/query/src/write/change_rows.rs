//! UPDATE, DELETE and MERGE, as one query over the target joined to its sources.
//!
//! The query gives each row's id, the number of the first clause that applies to it, and every
//! clause's values, each computed only for that clause's rows. The rest is routing.

use std::sync::Arc;

use anabranch_lake::{Branch, Part, RowChanges, Schema, State, batch_of};
use anabranch_model::{Error, OrBug, Result, RowCounts};
use arrow::array::{ArrayRef, AsArray, Int32Array, RecordBatch};
use arrow::compute::{filter, kernels::cmp};
use arrow::datatypes::UInt64Type;
use async_trait::async_trait;
use datafusion::common::{Column, DFSchema, TableReference};
use datafusion::logical_expr::{Expr, JoinType, LogicalPlan, LogicalPlanBuilder, col, lit, when};
use futures::TryStreamExt;
use roaring::RoaringTreemap;
use sqlparser::ast;

use super::insert::{is_default, origin_of};
use super::rules::{check_delete, check_update, must_rewrite};
use super::{Change, Filling, Staged, Staging};
use crate::assign::default_value;
use crate::error::InOurWords;
use crate::names::Names;
use crate::plan::{Planner, TableScan};
use crate::syntax::{Action, ChangeRows, Statement, Values, When, parse};
use crate::{Origin, Session};

const CLAUSE: &str = "__anabranch_clause";
const IN_SOURCE: &str = "__anabranch_source";

pub(crate) struct ChangeRowsStatement {
    pub names: Names,
    pub branch: Branch,
    pub statement: ChangeRows,
}

/// What to do with one clause's rows.
struct Route {
    effect: Effect,
    /// Places in the query's output, in the order that `filling` takes them.
    outputs: Vec<usize>,
    filling: Option<Filling>,
}

/// A table column, and its value.
type Assignment = (usize, Expr, Origin);

enum Effect {
    Insert,
    Update { assigned: Vec<usize> },
    Delete,
}

#[async_trait]
impl Change for ChangeRowsStatement {
    async fn stage(&self, session: &Session) -> Result<Staging> {
        let mut transaction = session.begin(&self.branch).await?;
        let (state, statement) = (transaction.state().clone(), &self.statement);
        let (planner, plan, routes) = self.plan(session, &state).await?;
        let rows = planner.run(plan).await?;
        for route in &routes {
            let fields = route.outputs.iter().map(|output| rows.schema.fields()[*output].clone()).collect();
            route.filling.iter().try_for_each(|filling| filling.check(&fields))?;
        }
        session.job.report("Changing rows", None);
        let mut changes = transaction.changes(must_rewrite(state.schema(), statement)?).await?;
        let (mut batches, mut counts, mut seen) = (rows.batches, RowCounts::default(), RoaringTreemap::new());
        while let Some(mut batch) = batches.try_next().await? {
            if !statement.sources.is_empty() {
                batch = first_matches(batch, &mut seen, statement)?;
            }
            for (route, number) in routes.iter().zip(0..) {
                route.apply(&batch, number, &mut changes, &mut counts).await?;
            }
        }
        changes.finish().await?;
        Staged::new(transaction, counts).ready()
    }
}

impl ChangeRowsStatement {
    pub async fn explain(&self, session: &Session) -> Result<(Planner, LogicalPlan)> {
        let (planner, plan, _) = self.plan(session, &self.branch.head().await?.with_uncompacted()).await?;
        Ok((planner, plan))
    }

    async fn plan(&self, session: &Session, state: &State) -> Result<(Planner, LogicalPlan, Vec<Route>)> {
        let (schema, mut statement) = (state.schema(), self.statement.clone());
        let id = state.branch().table().id();
        let qualifier = match &statement.alias {
            Some(alias) => TableReference::bare(alias.as_str()),
            None => TableReference::full(id.catalog.as_str(), id.database.as_str(), id.table.as_str()),
        };
        let scan = Arc::new(TableScan::with_row_ids(state.clone()));
        let mut planner = Planner::new(&self.names.with(session))?.writing_to(state);
        planner.add_spellings(&qualifier, scan.as_ref());
        let mut source_query = select_all_from(std::mem::take(&mut statement.sources))?;
        planner.bind(&mut source_query).await?;
        for expression in expressions(&mut statement) {
            planner.bind(expression).await?;
        }
        planner.respell(&mut source_query);
        expressions(&mut statement).for_each(|expression| planner.respell(expression));

        let target =
            LogicalPlanBuilder::scan(qualifier.clone(), datafusion::datasource::provider_as_source(scan), None)
                .ours()?;
        let source = source_query.map(|query| planner.bound_query(query)).transpose()?;
        let scopes = Scopes {
            planner: &planner,
            schema,
            qualifier,
            target: target.schema().clone(),
            source: source.as_ref().map(|source| source.schema().clone()),
        };
        let joined = scopes.join(target, source, &statement)?;
        let row_id = col(Column::new(Some(scopes.qualifier.clone()), Part::ROW_ID));
        let mut numbered: Vec<Expr> = joined.schema().columns().into_iter().map(col).collect();
        numbered.push(scopes.clause_number(&statement, &row_id)?.alias(CLAUSE));

        let mut outputs = vec![row_id, col(CLAUSE)];
        let mut routes = Vec::new();
        for (clause, number) in statement.clauses.iter().zip(0_i32..) {
            let (effect, values) = scopes.values(clause.when, &clause.action)?;
            let mut place = |value: &Expr| {
                let guarded = match value {
                    Expr::Column(_) | Expr::Literal(..) => value.clone(),
                    _ if !statement.is_merge => value.clone(),
                    _ => when(col(CLAUSE).eq(lit(number)), value.clone()).end().ours()?,
                };
                Ok(outputs.iter().position(|known| *known == guarded && !guarded.is_volatile()).unwrap_or_else(|| {
                    outputs.push(guarded);
                    outputs.len() - 1
                }))
            };
            let places = values.iter().map(|(_, value, _)| place(value)).collect::<Result<_>>()?;
            let supplied: Vec<_> = values.iter().map(|(column, _, origin)| (*column, *origin)).collect();
            let filling = (!values.is_empty()).then(|| Filling::new(schema, &supplied, &[])).transpose()?;
            routes.push(Route { effect, outputs: places, filling });
        }
        let outputs = outputs.into_iter().enumerate().map(|(at, output)| output.alias(format!("value_{at}")));
        let plan = joined.project(numbered).and_then(|plan| plan.project(outputs)?.build()).ours()?;
        Ok((planner, plan, routes))
    }
}

/// The columns that each kind of clause can see.
struct Scopes<'a> {
    planner: &'a Planner,
    schema: &'a Schema,
    qualifier: TableReference,
    target: Arc<DFSchema>,
    source: Option<Arc<DFSchema>>,
}

impl Scopes<'_> {
    fn expression(&self, when: When, expression: &ast::Expr) -> Result<Expr> {
        let visible = match (when, &self.source) {
            (When::OnlyInSource, Some(source)) => source.as_ref().clone(),
            (When::Matched, Some(source)) => self.target.join(source).ours()?,
            _ => self.target.as_ref().clone(),
        };
        let planned = self.planner.bound_expression(expression.clone(), &visible)?;
        datafusion::logical_expr::expr_rewriter::normalize_col_with_schemas_and_ambiguity_check(
            planned,
            &[&[&visible]],
            &[],
        )
        .ours()
    }

    fn join(
        &self,
        target: LogicalPlanBuilder,
        source: Option<LogicalPlan>,
        statement: &ChangeRows,
    ) -> Result<LogicalPlanBuilder> {
        let condition = statement
            .condition
            .as_ref()
            .map(|condition| self.expression(When::Matched, condition))
            .transpose()?
            .unwrap_or(lit(true));
        let Some(source) = source else { return target.filter(condition).ours() };
        if !statement.is_merge {
            return target.cross_join(source).and_then(|joined| joined.filter(condition)).ours();
        }
        let marked = source.schema().columns().into_iter().map(col).chain([lit(true).alias(IN_SOURCE)]);
        let source = LogicalPlanBuilder::from(source).project(marked).and_then(LogicalPlanBuilder::build).ours()?;
        let has = |when| statement.clauses.iter().any(|clause| clause.when == when);
        let kind = match (has(When::OnlyInSource), has(When::OnlyInTarget)) {
            (true, true) => JoinType::Full,
            (true, false) => JoinType::Left,
            (false, true) => JoinType::Right,
            (false, false) => JoinType::Inner,
        };
        // The source goes first: it is usually the smaller, and the first side is held in memory.
        LogicalPlanBuilder::from(source).join_on(target.build().ours()?, kind, [condition]).ours()
    }

    /// A condition is evaluated only for rows that no earlier clause took. NULL if none applies.
    fn clause_number(&self, statement: &ChangeRows, row_id: &Expr) -> Result<Expr> {
        if !statement.is_merge {
            return Ok(lit(0_i32));
        }
        let choice = |kind: When| {
            let mut choice = when(lit(false), lit(0_i32));
            for (clause, number) in statement.clauses.iter().zip(0_i32..).filter(|(clause, _)| clause.when == kind) {
                let condition =
                    clause.condition.as_ref().map(|condition| self.expression(kind, condition)).transpose()?;
                choice = choice.when(condition.unwrap_or(lit(true)), lit(number));
            }
            choice.end().ours()
        };
        when(row_id.clone().is_null(), choice(When::OnlyInSource)?)
            .when(col(IN_SOURCE).is_null(), choice(When::OnlyInTarget)?)
            .otherwise(choice(When::Matched)?)
            .ours()
    }

    /// The table columns that an action writes, each with its value.
    fn values(&self, when: When, action: &Action) -> Result<(Effect, Vec<Assignment>)> {
        let stored = |column: usize| {
            (
                column,
                col(Column::new(Some(self.qualifier.clone()), self.schema.fields()[column].name())),
                Origin::Computed,
            )
        };
        match action {
            Action::Insert(values) => Ok((Effect::Insert, self.given(when, values)?)),
            Action::Delete => {
                check_delete(self.schema)?;
                Ok((
                    Effect::Delete,
                    self.schema.all_columns().into_iter().filter(|_| self.schema.is_keyed()).map(stored).collect(),
                ))
            }
            Action::Update(values) => {
                let mut given = self.given(when, values)?;
                if matches!(values, Values::Same) {
                    given.retain(|(column, ..)| !self.schema.key_columns().contains(column));
                }
                let assigned: Vec<_> = given.iter().map(|(column, ..)| *column).collect();
                check_update(self.schema, &assigned)?;
                given.extend(
                    self.schema.all_columns().into_iter().filter(|column| !assigned.contains(column)).map(stored),
                );
                Ok((Effect::Update { assigned }, given))
            }
        }
    }

    fn given(&self, when: When, values: &Values) -> Result<Vec<Assignment>> {
        let fields = self.schema.fields();
        let planned = |column: usize, value: &ast::Expr| match is_default(value) {
            true => Ok((
                column,
                lit(datafusion::common::ScalarValue::try_from_array(&default_value(&fields[column])?, 0).ours()?),
                Origin::Given,
            )),
            false => Ok((column, self.expression(when, value)?, origin_of(value))),
        };
        match values {
            Values::Named(pairs) => pairs.iter().map(|(name, value)| planned(self.column(name)?, value)).collect(),
            Values::InOrder(values) if values.len() == fields.len() => {
                values.iter().enumerate().map(|(column, value)| planned(column, value)).collect()
            }
            Values::InOrder(values) => {
                Err(Error::invalid(format!("INSERT has {} values for {} columns.", values.len(), fields.len())))
            }
            Values::Same => {
                let offered = self.source.iter().flat_map(|source| source.columns()).collect::<Vec<_>>();
                let same = |(column, field): (usize, &paimon::spec::DataField)| match offered
                    .iter()
                    .find(|other| other.name.eq_ignore_ascii_case(field.name()))
                {
                    Some(found) => Ok((column, col(found.clone()), Origin::Computed)),
                    None => Err(Error::invalid(format!("* needs a source column named '{}'.", field.name()))),
                };
                fields.iter().enumerate().map(same).collect()
            }
        }
    }

    fn column(&self, name: &[ast::Ident]) -> Result<usize> {
        match name {
            [column] => self.schema.position(&column.value),
            [.., table, column] if table.value.eq_ignore_ascii_case(self.qualifier.table()) => {
                self.schema.position(&column.value)
            }
            _ => Err(Error::invalid(format!(
                "'{}' is not a column of the table being changed.",
                ast::ObjectName::from(name.to_vec())
            ))),
        }
    }
}

impl Route {
    async fn apply(
        &self,
        batch: &RecordBatch,
        number: i32,
        changes: &mut RowChanges<'_>,
        counts: &mut RowCounts,
    ) -> Result<()> {
        let chosen = cmp::eq(batch.column(1), &Int32Array::new_scalar(number)).or_bug()?;
        let count = chosen.true_count();
        if count == 0 {
            return Ok(());
        }
        let pick = |output: &usize| filter(batch.column(*output), &chosen).or_bug();
        let supplied: Vec<ArrayRef> = self.outputs.iter().map(pick).collect::<Result<_>>()?;
        let (ids, rows) = (pick(&0)?, self.filling.as_ref().map(|filling| filling.rows(&supplied, count)).transpose()?);
        let ids = ids.as_primitive::<UInt64Type>().values();
        let total = match (&self.effect, rows) {
            (Effect::Insert, Some(rows)) => changes.insert(rows).await.map(|()| &mut counts.inserted)?,
            (Effect::Update { assigned }, Some(rows)) => {
                changes.update(ids, rows, assigned).await.map(|()| &mut counts.updated)?
            }
            (_, Some(rows)) => changes.delete_keys(rows).await.map(|()| &mut counts.deleted)?,
            (_, None) => {
                changes.delete_rows(ids);
                &mut counts.deleted
            }
        };
        *total += count as u64;
        Ok(())
    }
}

/// A target row that several source rows match is deleted once; anything else would be a guess.
fn first_matches(batch: RecordBatch, seen: &mut RoaringTreemap, statement: &ChangeRows) -> Result<RecordBatch> {
    let is_first: arrow::array::BooleanArray = batch
        .column(0)
        .as_primitive::<UInt64Type>()
        .iter()
        .map(|id| Some(id.is_none_or(|id| seen.insert(id))))
        .collect();
    if is_first.true_count() == is_first.len() {
        return Ok(batch);
    }
    let is_guess = |clause: &crate::syntax::Clause| {
        clause.when == When::Matched && (statement.is_merge || !matches!(clause.action, Action::Delete))
    };
    if statement.clauses.iter().any(is_guess) {
        return Err(Error::invalid(
            "More than one source row matches the same target row, so the result would depend on their order.",
        )
        .hint("Remove the duplicates from the source, or match on more columns."));
    }
    let columns = batch.columns().iter().map(|column| filter(column, &is_first).or_bug()).collect::<Result<_>>()?;
    batch_of(&batch.schema(), columns, is_first.true_count())
}

pub(crate) fn expressions(statement: &mut ChangeRows) -> impl Iterator<Item = &mut ast::Expr> {
    let of_clauses = statement.clauses.iter_mut().flat_map(|clause| {
        let values: Vec<_> = match &mut clause.action {
            Action::Update(Values::Named(pairs)) | Action::Insert(Values::Named(pairs)) => {
                pairs.iter_mut().map(|(_, value)| value).collect()
            }
            Action::Insert(Values::InOrder(values)) => values.iter_mut().collect(),
            _ => Vec::new(),
        };
        clause.condition.iter_mut().chain(values)
    });
    statement.condition.iter_mut().chain(of_clauses)
}

fn select_all_from(sources: Vec<ast::TableWithJoins>) -> Result<Option<Box<ast::Query>>> {
    let Statement::Query(mut query) = parse("SELECT *")? else { return Ok(None) };
    match query.body.as_mut() {
        ast::SetExpr::Select(select) if !sources.is_empty() => select.from = sources,
        _ => return Ok(None),
    }
    Ok(Some(query))
}
