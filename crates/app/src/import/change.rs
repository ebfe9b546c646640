//! An import as a change to one branch. Like any change, it is staged again if another writer wins.

use std::path::Path;
use std::sync::{Arc, Mutex};

use anabranch_files::Source;
use anabranch_lake::{Alteration, Engine, Overwrite, ParquetInput, Schema, TableDefinition, Transaction};
use anabranch_model::*;
use anabranch_query::{Change, Session, Staged, Staging, column_type, parse_type};
use async_trait::async_trait;
use paimon::spec::DataField;

use super::feed::{Feed, Tally};
use super::keys::Clashes;
use super::target::{FILE_HASH, FILE_NAMES, find_branch, open_source, repeat_note};
use crate::locked;

pub(super) struct ImportChange {
    pub request: Import,
    inspected: Option<Arc<Source>>,
    /// The files, and the table's columns that they were read for. Each try must see the same lines.
    opened: Mutex<Option<(Arc<Source>, Option<arrow::datatypes::SchemaRef>)>>,
}

#[async_trait]
impl Change for ImportChange {
    async fn stage(&self, session: &Session) -> Result<Staging> {
        // Keys are known to clash only once all are written. Those rows are then left out of a second try.
        let mut clashes = Arc::new(Clashes::default());
        loop {
            let (mut transaction, source) = self.begin(session).await?;
            if clashes.is_empty()
                && let Some(inserted) = self.adopt(&mut transaction, &source, &session.job).await?
            {
                let counts = RowCounts { inserted, ..RowCounts::default() };
                return self
                    .describe(session, transaction, counts, Tally::all_written(inserted), &source)
                    .await?
                    .ready();
            }
            let before = transaction.state().clone();
            let feed = Feed::new(source.clone(), transaction.schema(), &self.request, clashes.clone())?;
            let (rows, feeding) = feed.start(&session.job)?;
            let counts = match self.request.mode {
                ImportMode::Overwrite => transaction.overwrite(rows, Overwrite::Dynamic).await?,
                _ => RowCounts { inserted: transaction.insert(rows, true).await?, ..RowCounts::default() },
            };
            let mut tally = feeding.await.or_bug()??;
            if let Some(keys) = tally.keys.take() {
                let must_be_new = self.request.mode == ImportMode::Append;
                let found = keys
                    .clashes(must_be_new.then_some(&before), self.request.rejects.is_some(), &source, &session.job)
                    .await?;
                if !found.is_empty() {
                    if !clashes.is_empty() {
                        return Err(Error::conflict("Another writer is adding the same keys. Nothing was changed.")
                            .hint("Try again."));
                    }
                    clashes = Arc::new(found);
                    continue;
                }
            }
            return self.describe(session, transaction, counts, tally, &source).await?.ready();
        }
    }
}

impl ImportChange {
    pub fn new(request: Import, inspected: Option<Arc<Source>>) -> Self {
        Self { request, inspected, opened: Mutex::default() }
    }

    pub fn source(&self) -> Option<Arc<Source>> {
        locked(&self.opened).as_ref().map(|(source, _)| source.clone())
    }

    /// A transaction whose schema is ready for the rows.
    async fn begin(&self, session: &Session) -> Result<(Transaction, Arc<Source>)> {
        let Import { target, key, partition_by, .. } = &self.request;
        let Some(branch) = find_branch(session, target).await? else {
            self.require_key_for_upsert(key)?;
            let source = self.open(None, session).await?;
            let columns = source.schema.fields().iter().map(|field| self.new_column(field)).collect::<Result<_>>()?;
            let definition = TableDefinition {
                columns,
                primary_key: key.clone(),
                partition_keys: partition_by.clone(),
                ..Default::default()
            };
            let TableId { catalog, database, table } = &target.table;
            return Ok((session.catalog(catalog)?.begin_table(database, table, definition).await?, source));
        };
        let mut transaction = session.begin(&branch).await?;
        let head = transaction.state().clone();
        self.require_key_for_upsert(head.schema().primary_keys())?;
        require_same("primary key", key, head.schema().primary_keys())?;
        require_same("partitioning", partition_by, head.schema().partition_keys())?;
        let source = self.open(Some(head.schema()), session).await?;
        transaction.notes.extend(repeat_note(&head, &source).await);
        let extra = quoted(&source.extra_columns);
        match self.request.extra_columns {
            _ if extra.is_empty() => {}
            ExtraColumns::Refuse | ExtraColumns::Skip if source.extra_columns.len() == source.schema.fields().len() => {
                return Err(Error::invalid(format!("{} has none of the file's columns: {extra}.", target.table)).hint(
                    "Name the header's line (--header-line N). With --header-line 0, columns match by position.",
                ));
            }
            ExtraColumns::Refuse => {
                let missing = if source.missing_columns.is_empty() {
                    String::new()
                } else {
                    format!(", and lacks {}", quoted(&source.missing_columns))
                };
                return Err(Error::invalid(format!(
                    "The file has columns that {} does not have: {extra}{missing}.",
                    target.table
                ))
                .hint("Add them to the table (--add-columns), or leave them out (--skip-extra-columns)."));
            }
            ExtraColumns::Skip => {
                transaction.notes.push(format!("Left out, as the table does not have them: {extra}."))
            }
            ExtraColumns::Add => {
                let added = source.schema.fields().iter().filter(|field| source.extra_columns.contains(field.name()));
                let added = added.map(|field| Ok(Alteration::Add { column: self.new_column(field)?, place: None }));
                transaction.change_schema(head.altered(&added.collect::<Result<Vec<_>>>()?).await?);
                transaction.notes.push(format!("Added to the table: {extra}."));
            }
        }
        Ok((transaction, source))
    }

    /// Stages Parquet files without encoding them again, if nothing in them needs converting or setting aside.
    async fn adopt(&self, transaction: &mut Transaction, source: &Source, job: &Job) -> Result<Option<u64>> {
        let schema = transaction.schema();
        let is_plain_insert = match self.request.mode {
            ImportMode::Append => !schema.is_keyed() || transaction.is_new_table(),
            ImportMode::Upsert => true,
            ImportMode::Overwrite => false,
        };
        let input = |(path, positions): (&Path, &[usize])| {
            let columns =
                schema.fields().iter().map(|field| Some(positions[source.schema.index_of(field.name()).ok()?]));
            Some(ParquetInput { path: path.to_owned(), columns: columns.collect::<Option<_>>()? })
        };
        let files = source.parquet_files().filter(|_| is_plain_insert && self.request.rejects.is_none());
        let Some(inputs) = files.and_then(|files| files.into_iter().map(input).collect()) else { return Ok(None) };
        let adopted = transaction.adopt(inputs, job).await?;
        source.check_unchanged().map(|()| adopted)
    }

    async fn open(&self, table: Option<&Schema>, session: &Session) -> Result<Arc<Source>> {
        let columns = table.map(|table| table.arrow().clone());
        if let Some((source, _)) = locked(&self.opened).as_ref().filter(|(_, read_for)| *read_for == columns) {
            return Ok(source.clone());
        }
        let Import { paths, read, key, .. } = &self.request;
        let source = open_source(self.inspected.clone(), paths, read, table, key, &session.job).await?;
        *locked(&self.opened) = Some((source.clone(), columns));
        Ok(source)
    }

    /// The user's type as it was spelled, since Arrow's does not tell VARCHAR(5) from STRING.
    fn new_column(&self, field: &arrow::datatypes::Field) -> Result<DataField> {
        let chosen = self.request.read.types.iter().find(|(name, _)| is_same_name(name, field.name()));
        let data_type = chosen.map_or_else(|| column_type(field), |(_, text)| parse_type(text))?;
        Ok(DataField::new(0, field.name().clone(), data_type))
    }

    fn require_key_for_upsert(&self, key: &[String]) -> Result<()> {
        if self.request.mode == ImportMode::Upsert && key.is_empty() {
            return Err(Error::invalid(format!(
                "An upsert needs a primary key, and {} has none.",
                self.request.target.table
            ))
            .hint("Append or overwrite. A new table gets its key from --key."));
        }
        Ok(())
    }

    async fn describe(
        &self,
        session: &Session,
        mut transaction: Transaction,
        counts: RowCounts,
        tally: Tally,
        source: &Source,
    ) -> Result<Staged> {
        let (schema, written, is_new) = (transaction.schema().clone(), tally.written, transaction.is_new_table());
        let names = match &source.file_names[..] {
            [first, _, _, _, ..] => format!("{first} and {} more files", source.file_names.len() - 1),
            few => few.join(", "),
        };
        transaction
            .provenance
            .details
            .extend([(FILE_NAMES.to_owned(), names.clone()), (FILE_HASH.to_owned(), source.hash.clone())]);
        transaction.notes.extend(source.notes.iter().cloned());
        if !source.missing_columns.is_empty() {
            transaction.notes.push(format!(
                "Not in the file, so given no value or their default: {}.",
                quoted(&source.missing_columns)
            ));
        }
        let is_combined =
            schema.is_keyed() && (schema.engine() != Engine::Deduplicate || !schema.sequence_columns().is_empty());
        let is_upsert = self.request.mode == ImportMode::Upsert;
        if is_combined && is_upsert {
            transaction.notes.push(
                "Rows meet those of the same key as the table's 'merge-engine' and 'sequence.field' say.".to_owned(),
            );
        }
        let mut staged = match is_upsert && !is_new || is_combined {
            true => Staged::counted(session, transaction).await?,
            false => Staged::new(transaction, counts),
        };
        let RowCounts { inserted, updated, .. } = staged.counts;
        if is_new {
            staged.summary = Some(format!("table created, {}", staged.counts));
        } else if is_upsert {
            let effect =
                format!("{inserted} new, {updated} changed, {} unchanged", written.saturating_sub(inserted + updated));
            // A review shows only the diff, in which unchanged rows have no part.
            if self.request.write.mode != WriteMode::Commit {
                staged.note(format!("Of the file's rows: {effect}."));
            }
            staged.summary = Some(effect);
        }
        tally.finish(source)?.into_iter().for_each(|note| staged.note(note));
        Ok(staged.described(format!("Import {names}")))
    }
}

/// `asked` is for a new table, so for an existing one it can only repeat what is so.
fn require_same(what: &str, asked: &[String], actual: &[String]) -> Result<()> {
    if asked.is_empty()
        || asked.len() == actual.len() && asked.iter().all(|name| actual.iter().any(|other| is_same_name(name, other)))
    {
        return Ok(());
    }
    let actual = if actual.is_empty() { "none".to_owned() } else { quoted(actual) };
    Err(Error::invalid(format!("The table exists, and its {what} is {actual}, not {}.", quoted(asked)))
        .hint("Import into a new table to choose another."))
}

fn is_same_name(one: &str, other: &str) -> bool {
    anabranch_files::name_key(one) == anabranch_files::name_key(other)
}

fn quoted(names: &[String]) -> String {
    names.iter().map(|name| format!("'{name}'")).collect::<Vec<_>>().join(", ")
}
