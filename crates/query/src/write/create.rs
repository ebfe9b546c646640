//! CREATE TABLE, with rows or without.

use anabranch_model::{Result, RowCounts, TableId};
use async_trait::async_trait;
use paimon::spec::DataField;

use super::insert::rows_of;
use super::{Change, Staged, Staging};
use crate::names::Names;
use crate::plan::Planner;
use crate::syntax::CreateTable;
use crate::{Session, column_type};

pub(crate) struct CreateTableStatement {
    pub names: Names,
    pub id: TableId,
    pub create: CreateTable,
}

#[async_trait]
impl Change for CreateTableStatement {
    async fn stage(&self, session: &Session) -> Result<Staging> {
        let (names, mut definition) = (self.names.with(session), self.create.definition.clone());
        if let Some(like) = &self.create.like {
            let model = names.state(like).await?.schema().clone();
            definition.columns.splice(0..0, model.fields().iter().cloned());
            for (given, own) in [
                (&mut definition.primary_key, model.primary_keys()),
                (&mut definition.partition_keys, model.partition_keys()),
            ] {
                if given.is_empty() {
                    *given = own.to_vec();
                }
            }
            // A key that may move between partitions needs other buckets than one that stays.
            let has_own_keys =
                definition.primary_key != model.primary_keys() || definition.partition_keys != model.partition_keys();
            let is_left_out = |key: &str| {
                ["path", "manifest.format", "scan.fallback-branch"].contains(&key)
                    || has_own_keys && ["bucket", "bucket-key"].contains(&key)
            };
            let inherited = model.options().iter().filter(|(key, _)| !is_left_out(key));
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
