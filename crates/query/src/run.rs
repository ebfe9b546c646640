//! Turns a statement into what has to be done. Nothing is written here.

use std::sync::Arc;

use anabranch_lake::{State, lazily};
use anabranch_model::{Error, ErrorKind, Position, Result, SqlEngine, SqlScope, SqlStatement, TableId};
use datafusion::logical_expr::{LogicalPlan, LogicalPlanBuilder};
use futures::{StreamExt, TryStreamExt, stream};

use crate::error::InOurWords;
use crate::names::{DEFAULT_DATABASE, Names, locate, version};
use crate::plan::Planner;
use crate::syntax::{Alter, Existing, RefKind, Statement, TableName, parse, parse_table_name};
use crate::write::{ChangeRowsStatement, CreateTableStatement, InsertStatement, TruncateStatement};
use crate::{Change, Operation, RowStream, Session, procedures, show, spark};

pub enum Answer {
    Rows(RowStream),
    /// There is nothing to do, and this says why.
    Said(String),
    Operation(Box<Operation>),
    Change(Arc<dyn Change>),
}

impl Session {
    /// `USE` and `SWITCH` change `scope`.
    pub async fn answer(&self, statement: &SqlStatement, scope: &mut SqlScope, engine: SqlEngine) -> Result<Answer> {
        let mut names = Names { session: self.clone(), scope: scope.clone() };
        let parsed = parse(&statement.text)?;
        if engine == SqlEngine::Spark
            && let Some(answer) = Box::pin(spark::answer(&names, &statement.text, &parsed)).await?
        {
            return Ok(answer);
        }
        let answer = answer(&mut names, parsed).await?;
        *scope = names.scope;
        Ok(answer)
    }

    /// A table, and one of its versions as `diff` spells them.
    pub async fn version(&self, scope: &SqlScope, table: &str, version_name: &str) -> Result<State> {
        version(&Names { session: self.clone(), scope: scope.clone() }.branch_argument(table).await?, version_name)
            .await
    }

    /// What `db.t` or `db.t$branch_b` names. Neither need exist.
    pub fn table_id(&self, scope: &SqlScope, text: &str) -> Result<(TableId, Option<String>)> {
        let reference = Names { session: self.clone(), scope: scope.clone() }.reference(&parse_table_name(text)?)?;
        match reference.past.is_some() || reference.system_table.is_some() {
            true => Err(Error::invalid(format!("'{text}' must name a table or a branch."))),
            false => Ok((reference.id, reference.branch)),
        }
    }
}

/// Moves an error's position from within a statement to within its script.
pub fn placed(statement: &SqlStatement, error: Error) -> Error {
    let start = statement.start;
    let within_script = |at: Position| Position {
        line: at.line + start.line - 1,
        column: if at.line == 1 { at.column + start.column - 1 } else { at.column },
    };
    Error { position: error.position.map(within_script), ..error }
}

/// Whether the statement only reads, and answers with rows.
pub fn is_query(statement: &SqlStatement) -> bool {
    matches!(parse(&statement.text), Ok(Statement::Query(_) | Statement::Show(_) | Statement::Explain { .. }))
}

async fn answer(names: &mut Names, statement: Statement) -> Result<Answer> {
    let session = names.session.clone();
    let operation = |operation| Answer::Operation(Box::new(operation));
    Ok(match statement {
        Statement::Query(query) => Answer::Rows(query_rows(names, *query).await?),
        Statement::Explain { analyze, statement } => {
            let (planner, plan) = plan_to_explain(names, *statement).await?;
            Answer::Rows(
                planner
                    .run(
                        LogicalPlanBuilder::from(plan)
                            .explain(false, analyze)
                            .and_then(LogicalPlanBuilder::build)
                            .ours()?,
                    )
                    .await?,
            )
        }
        Statement::Show(what) => Answer::Rows(show::show(names, &what).await?),
        Statement::Insert(insert) => Answer::Change(Arc::new(InsertStatement {
            branch: names.writable(&insert.table).await?,
            names: names.clone(),
            insert,
        })),
        Statement::ChangeRows(statement) => Answer::Change(Arc::new(ChangeRowsStatement {
            branch: names.writable(&statement.table).await?,
            names: names.clone(),
            statement: *statement,
        })),
        Statement::Truncate { table, partition } => Answer::Change(Arc::new(TruncateStatement {
            branch: names.writable(&table).await?,
            names: names.clone(),
            partition,
        })),
        Statement::Switch(catalog) => {
            session.catalog(&catalog)?;
            (names.scope.catalog, names.scope.database) = (catalog.clone(), None);
            Answer::Said(format!("Using catalog '{catalog}'"))
        }
        Statement::Use(name) => {
            let (catalog, database) = names.database(&name)?;
            session.catalog(&catalog)?.require_database(&database).await?;
            (names.scope.catalog, names.scope.database) = (catalog, Some(database.clone()));
            Answer::Said(format!("Using database '{database}'"))
        }
        Statement::Refresh(table) => {
            if let Some(table) = table {
                names.state(&table).await?;
            }
            Answer::Said("Up to date: every statement reads the latest state".to_owned())
        }
        Statement::CreateDatabase { name, if_absent } => {
            let (catalog, name) = names.database(&name)?;
            let catalog = session.catalog(&catalog)?.clone();
            match if_absent && exists(catalog.require_database(&name).await)? {
                true => Answer::Said(format!("Database '{name}' already exists")),
                false => operation(Operation::CreateDatabase { catalog, name }),
            }
        }
        Statement::DropDatabase { name, if_present, cascade } => {
            let (catalog, name) = names.database(&name)?;
            let catalog = session.catalog(&catalog)?.clone();
            match catalog.require_database(&name).await {
                Err(error) if if_present && error.kind == ErrorKind::NotFound => Answer::Said(error.message),
                found => found.map(|()| operation(Operation::DropDatabase { catalog, name, with_tables: cascade }))?,
            }
        }
        Statement::CreateTable(create) => {
            let id = names.whole_table(&create.table)?;
            if id.database != DEFAULT_DATABASE {
                session.catalog(&id.catalog)?.require_database(&id.database).await?;
            }
            match create.if_absent && exists(session.table(&id).await)? {
                true => Answer::Said(format!("Table '{id}' already exists")),
                false => Answer::Change(Arc::new(CreateTableStatement { names: names.clone(), id, create })),
            }
        }
        Statement::DropTable { table, if_present } => {
            let table = whole_table_on_main(names, &table)?;
            match session.table(&table).await {
                Err(error) if if_present && error.kind == ErrorKind::NotFound => Answer::Said(error.message),
                found => found
                    .and(session.catalog(&table.catalog))
                    .map(|catalog| operation(Operation::DropTable { catalog: catalog.clone(), table }))?,
            }
        }
        Statement::Alter { table, action } => alter(names, &table, action).await?,
        Statement::Call { name, arguments } => procedures::call(names, &name, &arguments).await?,
    })
}

/// Hash joins cannot spill. If one runs out of memory, it does so before the first row comes.
async fn query_rows(names: &Names, query: sqlparser::ast::Query) -> Result<RowStream> {
    let start = async move |names: Names| {
        let mut planner = Planner::new(&names)?;
        let plan = planner.query(&query).await?;
        planner.run(plan).await
    };
    let RowStream { schema, mut batches } = start.clone()(names.clone()).await?;
    let frugal = names.with(&names.session.frugal());
    let batches = lazily(async move {
        match batches.try_next().await {
            Err(error) if error.kind == ErrorKind::OutOfMemory => {
                drop(batches);
                Ok(start(frugal).await?.batches)
            }
            Ok(None) => Ok(stream::empty().boxed()),
            first => Ok(stream::iter(first.transpose()).chain(batches).boxed()),
        }
    });
    Ok(RowStream { schema, batches })
}

async fn plan_to_explain(names: &Names, statement: Statement) -> Result<(Planner, LogicalPlan)> {
    let query = match statement {
        Statement::Query(query) => query,
        Statement::Insert(insert) => names.writable(&insert.table).await.map(|_| insert.source)?,
        Statement::ChangeRows(statement) => {
            let branch = names.writable(&statement.table).await?;
            return ChangeRowsStatement { names: names.clone(), branch, statement: *statement }
                .explain(&names.session)
                .await;
        }
        _ => return Err(Error::unsupported("EXPLAIN takes a query, INSERT, UPDATE, DELETE or MERGE.")),
    };
    let mut planner = Planner::new(names)?;
    let plan = planner.query(&query).await?;
    Ok((planner, plan))
}

async fn alter(names: &Names, name: &TableName, action: Alter) -> Result<Answer> {
    let reference = names.reference(name)?;
    let operation = match action {
        Alter::Schema(alterations) => Operation::Alter { branch: names.writable(name).await?, alterations },
        Alter::Rename(to) => {
            let table = names.session.table(&whole_table_on_main(names, name)?).await?;
            let (id, mut beside) = (table.id(), names.clone());
            (beside.scope.catalog, beside.scope.database) = (id.catalog.clone(), Some(id.database.clone()));
            let to = beside.whole_table(&to)?;
            if to.catalog != id.catalog {
                return Err(Error::refused("A table cannot be renamed into another catalog.")
                    .hint("Copy it with CREATE TABLE … AS SELECT."));
            }
            Operation::RenameTable { catalog: names.session.catalog(&to.catalog)?.clone(), table, to }
        }
        _ if reference.system_table.is_some() => {
            return names.writable(name).await.map(|_| Answer::Said(String::new()));
        }
        Alter::Create { kind, name, existing, at, retained } => {
            let branch = names.branch(&reference).await?;
            let is_taken = match kind {
                RefKind::Branch => exists(branch.table().branch(&name).await)?,
                RefKind::Tag => branch.find_tag(&name).await?.is_some(),
            };
            if is_taken && existing == Existing::Keep {
                return Ok(Answer::Said(format!("'{name}' already exists")));
            }
            let replace = existing == Existing::Require || is_taken && existing == Existing::Replace;
            let (from, through) = locate(&branch, at.as_ref().or(reference.past.as_ref())).await?;
            from.schema().require_snapshots()?;
            match kind {
                RefKind::Branch if replace && from.branch().name() == name => {
                    return Err(Error::refused(format!("Branch '{name}' cannot be replaced from itself."))
                        .hint("To go back, use rollback_to."));
                }
                RefKind::Branch => Operation::CreateBranch { name, from, through, replace },
                RefKind::Tag => {
                    let snapshot = from.snapshot_to_tag()?;
                    branch.require_own(&snapshot).await?;
                    match replace {
                        true => Operation::ReplaceTag { branch, name, snapshot, retained },
                        false => Operation::CreateTag { branch, name, snapshot, retained },
                    }
                }
            }
        }
        Alter::Drop { kind, name, if_present } => {
            let branch = names.branch(&reference).await?;
            let found = if kind == RefKind::Branch {
                branch.table().branch(&name).await.map(drop)
            } else {
                branch.tag(&name).await.map(drop)
            };
            match (found, kind) {
                (Err(error), _) if if_present && error.kind == ErrorKind::NotFound => {
                    return Ok(Answer::Said(error.message));
                }
                (Err(error), _) => return Err(error),
                (_, RefKind::Branch) => Operation::DropBranches { table: branch.table().clone(), names: vec![name] },
                (_, RefKind::Tag) => Operation::DeleteTags { branch, names: vec![name] },
            }
        }
        Alter::RenameRef { kind: RefKind::Branch, name, to } => {
            Operation::RenameBranch { table: names.session.table(&reference.id).await?, name, to }
        }
        Alter::RenameRef { kind: RefKind::Tag, name, to } => {
            Operation::RenameTag { branch: names.branch(&reference).await?, name, to }
        }
    };
    Ok(Answer::Operation(Box::new(operation)))
}

/// Someone who is on a branch expects main to be safe.
fn whole_table_on_main(names: &Names, name: &TableName) -> Result<TableId> {
    let id = names.whole_table(name)?;
    match names.scope.checkout.as_ref().filter(|checkout| checkout.branch != anabranch_model::MAIN) {
        Some(checkout) => Err(Error::refused(format!(
            "You are on branch '{}', and this would change every branch of '{id}'.",
            checkout.branch
        ))
        .hint("Switch to main first.")),
        None => Ok(id),
    }
}

fn exists<T>(found: Result<T>) -> Result<bool> {
    match found {
        Err(error) if error.kind == ErrorKind::NotFound => Ok(false),
        other => other.map(|_| true),
    }
}
