//! One version of a table: a snapshot read with a schema. It never changes.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use anabranch_model::{Error, Result, TableInfo};
use paimon::catalog::Identifier;
use paimon::io::FileIO;
use tokio::sync::OnceCell;

use crate::file_set::{DataFile, FileSet};
use crate::manifest::OrcManifests;
use crate::{Branch, Explain, Schema, Snapshot};

#[derive(Clone)]
pub struct State {
    branch: Branch,
    schema: Schema,
    snapshot: Option<Snapshot>,
    shows_uncompacted: bool,
    fallback: Option<Arc<State>>,
    files: Arc<OnceCell<FileSet>>,
    past_schemas: Arc<Mutex<HashMap<i64, Schema>>>,
}

impl State {
    pub(crate) fn new(branch: Branch, schema: Schema, snapshot: Option<Snapshot>) -> Self {
        Self {
            branch,
            schema,
            snapshot,
            shows_uncompacted: false,
            fallback: None,
            files: Arc::default(),
            past_schemas: Arc::default(),
        }
    }

    pub fn branch(&self) -> &Branch {
        &self.branch
    }

    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Absent until the first commit.
    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.snapshot.as_ref()
    }

    pub fn describe(&self) -> TableInfo {
        TableInfo {
            columns: self.schema.columns(),
            primary_key: self.schema.primary_keys().to_vec(),
            partition_keys: self.schema.partition_keys().to_vec(),
            options: self.schema.options().clone().into_iter().collect(),
            comment: self.schema.comment().map(String::from),
            snapshot_id: self.snapshot().map(|snapshot| snapshot.id()),
        }
    }

    pub fn snapshot_to_tag(&self) -> Result<Snapshot> {
        self.snapshot.clone().ok_or_else(|| Error::refused(format!("{} has no commit to tag yet.", self.branch)))
    }

    /// The same columns with no rows.
    pub fn emptied(&self) -> Self {
        Self::new(self.branch.clone(), self.schema.clone(), None)
    }

    /// Also shows committed rows that ordinary readers do not see until a compaction.
    pub fn with_uncompacted(&self) -> Self {
        Self { shows_uncompacted: true, ..self.clone() }
    }

    /// As a query reads it: partitions that it lacks come from its `scan.fallback-branch`.
    pub async fn with_fallback(self) -> Result<Self> {
        if let Some(option) =
            ["scan.primary-branch", "scan.fallback-delta-branch"].iter().find(|key| self.schema.option(key).is_some())
        {
            return Err(Error::unsupported(format!("Anabranch cannot read a table with '{option}'.")));
        }
        let Some(name) = self.schema.option("scan.fallback-branch").filter(|name| *name != self.branch.name()) else {
            return Ok(self);
        };
        let fallback = self.branch.table().branch(name).await?.head().await?;
        let types = |state: &State| {
            state.schema.arrow().fields().iter().map(|field| field.data_type().clone()).collect::<Vec<_>>()
        };
        if types(&self) != types(&fallback) {
            return Err(Error::refused(format!(
                "{} has other columns than its 'scan.fallback-branch', '{name}'.",
                self.branch
            ))
            .hint("Give both branches the same columns."));
        }
        Ok(Self { fallback: Some(Arc::new(fallback)), ..self })
    }

    /// Refuses where committed rows wait, unreadable, for a bucket.
    pub async fn require_no_postponed_rows(&self) -> Result<()> {
        if self.files().await?.buckets.keys().any(|bucket| bucket.is_postponed()) {
            return Err(Error::refused(format!("{} holds rows that wait for compaction (bucket = -2).", self.branch))
                .hint("Run CALL sys.compact on it, or wait for its compaction job."));
        }
        Ok(())
    }

    pub(crate) fn as_readers_see_it(&self) -> Self {
        Self { shows_uncompacted: false, ..self.clone() }
    }

    pub(crate) fn fallback(&self) -> Option<&State> {
        self.fallback.as_deref()
    }

    /// For a branch that was just made from this state.
    pub(crate) fn on_branch(&self, branch: &Branch) -> Self {
        Self { branch: branch.clone(), ..self.clone() }
    }

    pub(crate) fn with_schema(&self, schema: Schema) -> Self {
        Self { schema, ..self.clone() }
    }

    pub(crate) fn followed_by(&self, snapshot: Snapshot) -> Self {
        Self { snapshot: Some(snapshot), files: Arc::default(), ..self.clone() }
    }

    pub(crate) async fn files(&self) -> Result<&FileSet> {
        self.files.get_or_try_init(|| Box::pin(FileSet::load(self))).await
    }

    pub(crate) fn shows(&self, file: &DataFile) -> bool {
        !file.bucket.is_postponed() && (file.meta.level > 0 || self.shows_uncompacted || !self.schema.hides_new_rows())
    }

    /// The schema that a file was written with.
    pub(crate) async fn schema_of(&self, file: &DataFile) -> Result<Schema> {
        let id = file.meta.schema_id;
        let known = || self.past_schemas.lock().unwrap_or_else(PoisonError::into_inner);
        if id == self.schema.id() {
            return Ok(self.schema.clone());
        }
        if let Some(schema) = known().get(&id) {
            return Ok(schema.clone());
        }
        let schema = self.branch.schema(id).await?;
        known().insert(id, schema.clone());
        Ok(schema)
    }

    pub(crate) fn file_io(&self) -> Result<FileIO> {
        let table = self.branch.table();
        if self.schema.has_orc_manifests() {
            OrcManifests::file_io(table.storage())
        } else {
            Ok(table.file_io().clone())
        }
    }

    pub fn memory_limit(&self) -> usize {
        self.branch.table().warehouse.0.settings.memory_limit
    }

    /// The crate's view of this branch, with some options overridden. It is not pinned to a snapshot.
    pub(crate) fn stock_table(&self, file_io: FileIO, options: &[(&str, String)]) -> Result<paimon::Table> {
        let table = self.branch.table();
        let identifier = Identifier::new(&table.id().database, &table.id().table);
        let schema = self
            .schema
            .copy_with_options(options.iter().map(|(key, value)| (key.to_string(), value.clone())).collect());
        paimon::Table::from_resolved_schema(file_io, identifier, table.path().to_owned(), schema, self.branch.name())
            .explain()
    }
}
