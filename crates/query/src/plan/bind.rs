//! Looks up the tables that a piece of SQL names, which has to be done before planning because it waits on storage.

use std::ops::ControlFlow;
use std::sync::Arc;

use anabranch_lake::{Branch, State, from_batches};
use anabranch_model::{Error, OrBug, Result};
use arrow::array::{ArrayRef, RecordBatch, StringArray, TimestampMillisecondArray};
use datafusion::catalog::{SchemaProvider, TableProvider};
use datafusion::common::TableReference;
use futures::future::try_join_all;
use paimon_datafusion::PaimonSchemaProvider;
use sqlparser::ast::{FunctionArg, FunctionArgExpr, Ident, ObjectName, TableAlias, TableFactor, VisitMut, VisitorMut};

use super::{Planner, TableScan, stream_table};
use crate::diff::row_history;
use crate::error::InOurWords;
use crate::names::{Reference, at, open, version};
use crate::syntax::{TableName, literal_text};
use crate::{RowDiff, Rows};

enum Mention {
    Table(TableName),
    Function(TableName, Vec<Option<String>>),
}

#[derive(Default)]
struct Mentions(Vec<(TableReference, Mention)>);

impl Planner {
    pub async fn bind(&mut self, node: &mut impl VisitMut) -> Result<()> {
        let mut mentions = Mentions::default();
        let _ = node.visit(&mut mentions);
        for (key, mention) in mentions.0 {
            if !self.tables.contains_key(&key) {
                let table = match &mention {
                    Mention::Table(name) => self.table(name).await.map_err(at(name)),
                    Mention::Function(name, arguments) => {
                        self.function(&name.parts[0], arguments).await.map_err(at(name))
                    }
                };
                table.iter().for_each(|table| self.add_spellings(&key, table.as_ref()));
                self.tables.insert(key, table);
            }
        }
        self.spellings.learn_aliases(node);
        Ok(())
    }

    pub fn add_spellings(&mut self, name: &TableReference, table: &dyn TableProvider) {
        self.spellings.learn_table(name, &table.schema());
    }

    /// After every part of the statement is bound.
    pub fn respell(&self, node: &mut impl VisitMut) {
        self.spellings.apply(node);
    }

    async fn table(&mut self, name: &TableName) -> Result<Arc<dyn TableProvider>> {
        let reference = self.names.reference(name)?;
        let branch = self.names.branch(&reference).await?;
        let key = (reference.id.clone(), branch.name().to_owned());
        let state = match (&reference.past, self.heads.get(&key)) {
            (Some(past), _) => open(&branch, Some(past)).await?,
            (None, Some(head)) => head.clone(),
            (None, None) => self.heads.entry(key.clone()).or_insert(branch.head().await?).clone(),
        };
        if reference.system_table.is_some() {
            return system_table(&reference, &state).await;
        }
        self.reads_target |= reference.past.is_none() && self.target.as_ref() == Some(&key);
        let state = if reference.past.is_none() { state.with_fallback().await? } else { state };
        Ok(Arc::new(TableScan::of(state)))
    }

    async fn function(&mut self, name: &str, arguments: &[Option<String>]) -> Result<Arc<dyn TableProvider>> {
        self.reads_target = true;
        let session = &self.names.session;
        let rows: Rows =
            match (name.to_lowercase().as_str(), arguments.iter().cloned().collect::<Option<Vec<_>>>().as_deref()) {
                ("diff", Some([table, from, to])) => {
                    let home = self.names.branch_argument(table).await?;
                    RowDiff::between(session, &version(&home, from).await?, &version(&home, to).await?).await?.rows
                }
                ("diff", _) => return Err(Error::invalid("diff takes three strings: diff('db.t', 'main', 'fix').")),
                (_, Some([table, key @ ..])) => {
                    row_history(session, &self.names.branch_argument(table).await?, key).await?
                }
                _ => {
                    return Err(Error::invalid(
                        "row_history takes a table and the values of its key: row_history('db.t', 42).",
                    ));
                }
            };
        stream_table(rows.stream().schema, move || rows.stream().batches)
    }
}

async fn system_table(reference: &Reference, state: &State) -> Result<Arc<dyn TableProvider>> {
    let system = reference.system_table.as_deref().unwrap_or_default();
    if reference.past.is_some() {
        return Err(Error::unsupported("A system table shows a branch's head, not a tag or a past snapshot."));
    }
    if system == "ro" {
        return Err(
            Error::unsupported("The read-optimised view '$ro' is not supported.").hint("Read the table itself.")
        );
    }
    if system == "branches" {
        return branches(state).await;
    }
    let database = reference.id.database.clone();
    let provider =
        PaimonSchemaProvider::new(None, state.as_catalog()?, database, Arc::default(), None, Default::default(), None);
    provider.table(&format!("{}${system}", reference.id.table)).await.ours()?.ok_or_else(|| {
        let known = [
            "snapshots",
            "schemas",
            "options",
            "branches",
            "tags",
            "files",
            "manifests",
            "partitions",
            "buckets",
            "audit_log",
        ];
        Error::not_found(format!("There is no system table '${system}'.")).suggest(system, known)
    })
}

/// The crate's own asks for each folder's date, which an object store does not have.
async fn branches(state: &State) -> Result<Arc<dyn TableProvider>> {
    let branches = state.branch().table().branches().await?.split_off(1);
    let times = try_join_all(branches.iter().map(Branch::created_millis)).await?;
    let rows = RecordBatch::try_from_iter([
        ("branch_name", Arc::new(StringArray::from_iter_values(branches.iter().map(Branch::name))) as ArrayRef),
        ("create_time", Arc::new(TimestampMillisecondArray::from(times))),
    ])
    .or_bug()?;
    stream_table(rows.schema(), move || from_batches(vec![rows.clone()]))
}

impl VisitorMut for Mentions {
    type Break = ();

    fn pre_visit_table_factor(&mut self, factor: &mut TableFactor) -> ControlFlow<()> {
        let TableFactor::Table { name, alias, args, .. } = factor else { return ControlFlow::Continue(()) };
        let table = TableName::from(&*name);
        let is_ours = matches!(table.parts.as_slice(), [function] if ["diff", "row_history"].contains(&function.to_lowercase().as_str()));
        let (key, mention) = match (args.take_if(|_| is_ours), table.parts.as_slice()) {
            (Some(call), _) => {
                let text = |argument: &FunctionArg| match argument {
                    FunctionArg::Unnamed(FunctionArgExpr::Expr(value)) => literal_text(value).flatten(),
                    _ => None,
                };
                let arguments: Vec<_> = call.args.iter().map(text).collect();
                (format!("{name}{arguments:?}"), Mention::Function(table.clone(), arguments))
            }
            _ if args.is_some() => return ControlFlow::Continue(()),
            (_, parts @ ([_] | [_, _] | [_, _, _])) if table.selectors.is_empty() => {
                let key = match parts {
                    [catalog, database, table] => {
                        TableReference::full(catalog.as_str(), database.as_str(), table.as_str())
                    }
                    [database, table] => TableReference::partial(database.as_str(), table.as_str()),
                    _ => TableReference::bare(parts[0].as_str()),
                };
                self.0.push((key, Mention::Table(table)));
                return ControlFlow::Continue(());
            }
            _ => (name.to_string(), Mention::Table(table.clone())),
        };
        // DataFusion gets a name of one part, and columns are still qualified by the table's own.
        let own = Ident::new(table.parts.last().cloned().unwrap_or_default());
        alias.get_or_insert(TableAlias { explicit: true, name: own, columns: Vec::new(), at: None });
        *name = ObjectName::from(vec![Ident::with_quote('`', &key)]);
        self.0.push((TableReference::bare(key), mention));
        ControlFlow::Continue(())
    }
}
