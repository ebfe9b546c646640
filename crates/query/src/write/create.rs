//! CREATE TABLE, with rows or without, and compaction on demand.

use anabranch_lake::{Branch, Comparison, Condition, Schema};
use anabranch_model::{Error, Result, RowCounts, TableId};
use arrow::array::{ArrayRef, StringArray};
use async_trait::async_trait;
use paimon::spec::DataField;

use super::insert::rows_of;
use super::{Change, Staged, Staging};
use crate::names::Names;
use crate::plan::Planner;
use crate::syntax::CreateTable;
use crate::{Origin, Session, assign, column_type};

pub(crate) struct CreateTableStatement {
    pub names: Names,
    pub id: TableId,
    pub create: CreateTable,
}

pub struct Compact {
    pub branch: Branch,
    /// As Java takes them: `a=1,b=2;a=3`.
    pub partitions: Option<String>,
    /// As the list of files names them. With neither, all partitions are compacted.
    pub named: Vec<String>,
}

#[async_trait]
impl Change for CreateTableStatement {
    async fn stage(&self, session: &Session) -> Result<Staging> {
        let (names, mut definition) = (self.names.with(session), self.create.definition.clone());
        if let Some(like) = &self.create.like {
            let model = names.state(like).await?.schema().clone();
            definition.columns.splice(0..0, model.fields().iter().cloned());
            (definition.primary_key, definition.partition_keys) =
                (model.primary_keys().to_vec(), model.partition_keys().to_vec());
            let inherited = model
                .options()
                .iter()
                .filter(|(key, _)| !["path", "manifest.format", "scan.fallback-branch"].contains(&key.as_str()));
            inherited.for_each(|(key, value)| _ = definition.options.entry(key.clone()).or_insert(value.clone()));
        }
        let mut planner = None;
        if let Some(query) = &self.create.source {
            let plan = planner.insert(Planner::new(&names)?).query(query).await?;
            if definition.columns.is_empty() {
                for field in plan.schema().fields() {
                    definition.columns.push(DataField::new(0, field.name().clone(), column_type(field)?));
                }
            }
        }
        let mut transaction =
            session.catalog(&self.id.catalog)?.begin_table(&self.id.database, &self.id.table, definition).await?;
        let mut counts = RowCounts::default();
        if let Some((query, planner)) = self.create.source.as_ref().zip(planner.as_mut()) {
            let schema = transaction.schema().clone();
            session.job.report("Writing rows", None);
            counts.inserted =
                transaction.insert(rows_of(planner, query, &schema, &schema.all_columns(), &[]).await?, false).await?;
        }
        let summary =
            if counts.inserted == 0 { "table created".to_owned() } else { format!("table created, {counts}") };
        Staged::new(transaction, counts).summarised(Some(summary)).ready()
    }
}

#[async_trait]
impl Change for Compact {
    async fn stage(&self, session: &Session) -> Result<Staging> {
        let mut transaction = session.begin(&self.branch).await?;
        let chosen = match self.partitions.as_deref().filter(|text| !text.trim().is_empty()) {
            Some(text) => text
                .split(';')
                .map(|one| one.split(',').map(|pair| partition_condition(transaction.schema(), pair)).collect())
                .collect::<Result<_>>()?,
            None => Vec::from_iter(self.named.is_empty().then(Vec::new)),
        };
        session.job.report("Compacting", None);
        let summary = match transaction.compact(&chosen, &self.named).await? {
            (0, _) => "nothing to compact".to_owned(),
            (removed, added) => format!("{removed} files compacted into {added}"),
        };
        Staged::new(transaction, RowCounts::default()).summarised(Some(summary)).ready()
    }
}

fn partition_condition(schema: &Schema, pair: &str) -> Result<Condition> {
    let malformed = || {
        Error::invalid(format!("'{pair}' does not name a partition."))
            .hint("Write partitions => 'day=2024-05-01,region=eu;day=2024-05-02'.")
    };
    let (name, text) = pair.split_once('=').ok_or_else(malformed)?;
    let column = schema.position(name.trim())?;
    let value: ArrayRef = std::sync::Arc::new(StringArray::from(vec![text.trim().trim_matches('\'')]));
    let value = assign(&value, &schema.fields()[column], Origin::Given)?;
    Condition::new(schema, column, Comparison::OneOf, &value)
        .filter(|_| schema.partition_columns().contains(&column))
        .ok_or_else(malformed)
}
