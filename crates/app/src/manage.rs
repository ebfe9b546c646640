//! What menus and forms do to databases, tables, schemas and files.

use std::sync::Arc;

use anabranch_lake::{Alteration, Explain, Place, TableDefinition, parse_duration};
use anabranch_model::*;
use anabranch_query::{Answer, Change, Compact, Operation, Session, Staged, Staging, default_value, parse_type};
use async_trait::async_trait;
use paimon::spec::DataField;

use crate::App;

struct NewTable(TableId, TableDefinition);

impl App {
    pub async fn manage(&self, request: Manage, job: &Job) -> Result<Outcome> {
        let session = self.session(job);
        let catalog = |name: &str| session.catalog(name).cloned();
        let operation = match request {
            Manage::CreateDatabase { database } => {
                Operation::CreateDatabase { catalog: catalog(&database.catalog)?, name: database.database }
            }
            Manage::DropDatabase { database } => Operation::DropDatabase {
                catalog: catalog(&database.catalog)?,
                name: database.database,
                with_tables: true,
            },
            Manage::CreateTable { table, columns, primary_key, partition_keys } => {
                let columns = columns.into_iter().map(field).collect::<Result<_>>()?;
                let definition = TableDefinition { columns, primary_key, partition_keys, ..TableDefinition::default() };
                return self.write(Arc::new(NewTable(table, definition)), &WriteOptions::default(), None, job).await;
            }
            Manage::DropTable { table } => Operation::DropTable { catalog: catalog(&table.catalog)?, table },
            Manage::RenameTable { table, to } => Operation::RenameTable {
                catalog: catalog(&table.catalog)?,
                table: session.table(&table).await?,
                to: TableId { table: to, ..table },
            },
            Manage::RenameBranch { branch, to } => {
                Operation::RenameBranch { table: session.table(&branch.table).await?, name: branch.branch, to }
            }
            Manage::RenameTag { tag, to } => {
                Operation::RenameTag { branch: session.branch(&tag.table, &tag.branch).await?, name: tag.tag, to }
            }
            Manage::ReplaceTag { tag, to, retain } => {
                let branch = session.branch(&tag.table, &tag.branch).await?;
                let snapshot = branch.table().open(&to).await?.snapshot_to_tag()?;
                branch.require_own(&snapshot).await?;
                let retained = retain.as_deref().map(parse_duration).transpose()?;
                Operation::ReplaceTag { branch, name: tag.tag, snapshot, retained }
            }
        };
        self.operate(operation, job).await
    }

    pub async fn alter_table(&self, request: AlterTable, job: &Job) -> Result<Outcome> {
        let branch = self.session(job).branch(&request.of.table, &request.of.branch).await?;
        let operation =
            Operation::Alter { branch, alterations: request.edits.into_iter().map(alteration).collect::<Result<_>>()? };
        match request.write.mode {
            WriteMode::DryRun => Ok(Outcome::Done { message: operation.describe().await? }),
            _ => self.operate(operation, job).await,
        }
    }

    pub async fn read_schemas(&self, request: BranchId, job: &Job) -> Result<Vec<SchemaVersion>> {
        self.session(job).branch(&request.table, &request.branch).await?.schema_history().await
    }

    pub async fn read_files(&self, request: TableVersion, job: &Job) -> Result<Vec<PartitionFiles>> {
        job.cancellable(self.session(job).table(&request.table).await?.open(&request.version).await?.partition_files())
            .await
    }

    pub async fn compact(&self, request: CompactFiles, job: &Job) -> Result<Outcome> {
        let branch = self.session(job).branch(&request.of.table, &request.of.branch).await?;
        self.write(Arc::new(Compact { branch, partitions: None, named: request.partitions }), &request.write, None, job)
            .await
    }

    pub(crate) async fn operate(&self, operation: Operation, job: &Job) -> Result<Outcome> {
        self.carry_out(Answer::Operation(Box::new(operation)), &WriteOptions::default(), None, job).await
    }
}

#[async_trait]
impl Change for NewTable {
    async fn stage(&self, session: &Session) -> Result<Staging> {
        let Self(id, definition) = self;
        let transaction =
            session.catalog(&id.catalog)?.begin_table(&id.database, &id.table, definition.clone()).await?;
        Staged::new(transaction, RowCounts::default()).summarised(Some("table created".to_owned())).ready()
    }
}

fn alteration(edit: SchemaEdit) -> Result<Alteration> {
    Ok(match edit {
        SchemaEdit::Add { column } => Alteration::Add { column: field(column)?, place: None },
        SchemaEdit::Drop { column } => Alteration::Drop { column },
        SchemaEdit::Rename { column, to } => Alteration::Rename { column, to },
        SchemaEdit::Retype { column, sql_type } => Alteration::Retype { to: data_type(&column, &sql_type)?, column },
        SchemaEdit::SetNullable { column, nullable } => Alteration::SetNullable { column, nullable },
        SchemaEdit::SetDefault { column, default } => Alteration::SetDefault { column, default: default.map(quoted) },
        SchemaEdit::Describe { column, comment } => Alteration::Describe { column, comment },
        SchemaEdit::Move { column, after } => {
            Alteration::Move { column, place: after.map_or(Place::First, Place::After) }
        }
        SchemaEdit::SetOption { key, value: Some(value) } => Alteration::SetOption { key, value },
        SchemaEdit::SetOption { key, value: None } => Alteration::UnsetOption { key },
        SchemaEdit::SetComment { comment } => Alteration::SetComment(comment),
    })
}

fn field(column: Column) -> Result<DataField> {
    let data_type = data_type(&column.name, &column.sql_type)?.copy_with_nullable(column.nullable).explain()?;
    let field = DataField::new(0, column.name, data_type)
        .with_description(column.comment)
        .with_default_value(column.default.map(quoted));
    field.default_value().map(|_| default_value(&field)).transpose()?;
    Ok(field)
}

pub(crate) fn data_type(column: &str, text: &str) -> Result<paimon::spec::DataType> {
    parse_type(text).map_err(|error| Error {
        message: format!("Column '{column}': {}", error.message),
        position: None,
        ..error
    })
}

/// As Java stores a default: anything but a number or a truth value is in single quotes.
fn quoted(default: String) -> String {
    let is_number = default.parse::<f64>().is_ok() && default.starts_with(|c: char| c.is_ascii_digit() || c == '-');
    let is_bare = is_number && !default.starts_with("00") || ["true", "false"].contains(&default.as_str());
    let is_quoted = default.len() > 1 && default.starts_with('\'') && default.ends_with('\'');
    if is_bare || is_quoted { default } else { format!("'{default}'") }
}
