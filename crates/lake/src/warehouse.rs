//! A folder of databases and tables: Paimon's filesystem catalog.

use std::sync::Arc;

use anabranch_model::{Error, MAIN, Result, TableId};
use futures::{StreamExt, TryStreamExt, stream};
use paimon::io::FileIO;
use tokio::sync::RwLock;

use crate::manifest::ManifestCache;
use crate::storage::{Storage, hidden_name};
use crate::{Table, TableDefinition, Transaction, names};

#[derive(Clone)]
pub struct Warehouse(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    name: String,
    root: String,
    pub storage: Storage,
    pub file_io: FileIO,
    pub manifests: ManifestCache,
    pub memory_limit: usize,
    /// Read-locked by each file write, which goes on even when its statement was cancelled.
    pub writes: Arc<RwLock<()>>,
}

impl Warehouse {
    /// Writes nothing. An absent folder is an empty warehouse.
    pub async fn open(name: &str, location: &str, memory_limit: usize) -> Result<Self> {
        let path = location.strip_prefix("file://").or(location.strip_prefix("file:")).unwrap_or(location);
        if path.contains("://") {
            return Err(Error::unsupported(format!("Cannot open {location}: only local folders are supported.")));
        }
        let root = std::fs::canonicalize(path)
            .or_else(|_| std::path::absolute(path))
            .map_err(|cause| Error::invalid(format!("Cannot open the warehouse '{location}': {cause}")))?;
        let storage = Storage::local()?;
        let warehouse = Self(Arc::new(Shared {
            name: name.to_owned(),
            root: root.to_string_lossy().trim_end_matches('/').to_owned(),
            file_io: storage.file_io()?,
            storage,
            manifests: ManifestCache::default(),
            memory_limit,
            writes: Arc::default(),
        }));
        warehouse.databases().await?;
        Ok(warehouse)
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn location(&self) -> &str {
        &self.0.root
    }

    /// Waits until abandoned writes have ended and removed their files.
    pub async fn settle(&self) {
        drop(self.0.writes.write().await);
    }

    pub async fn databases(&self) -> Result<Vec<String>> {
        let names = self.0.storage.list(&format!("{}/", self.0.root), "").await?;
        let is_database = |name: &&str| std::path::Path::new(&format!("{}/{name}.db", self.0.root)).is_dir();
        Ok(names.iter().filter_map(|name| name.strip_suffix(".db")).filter(is_database).map(String::from).collect())
    }

    pub async fn require_database(&self, database: &str) -> Result<()> {
        if self.0.storage.exists(&self.database_path(database)?).await? {
            return Ok(());
        }
        Err(Error::not_found(format!("There is no database '{database}' in catalog '{}'.", self.name()))
            .suggest(database, self.databases().await?))
    }

    pub async fn create_database(&self, database: &str) -> Result<()> {
        names::check_new_object("database", database)?;
        if self.0.storage.create_directory(&self.database_path(database)?).await? {
            return Ok(());
        }
        Err(Error::already_exists(format!("Database '{database}' already exists.")))
    }

    pub async fn drop_database(&self, database: &str, with_tables: bool) -> Result<()> {
        if let Some(table) = self.tables(database).await?.first().filter(|_| !with_tables) {
            return Err(Error::refused(format!("Database '{database}' is not empty: it holds table '{table}'."))
                .hint("Add CASCADE to drop its tables too."));
        }
        self.0.storage.delete_directory(&self.database_path(database)?).await
    }

    pub async fn tables(&self, database: &str) -> Result<Vec<String>> {
        self.require_database(database).await?;
        let names = self.0.storage.list(&self.database_path(database)?, "").await?;
        let tables = names.into_iter().filter_map(|name| self.locate(database, &name).ok());
        stream::iter(tables)
            .map(|table| async move { Ok(table.exists().await?.then(|| table.id().table.clone())) })
            .buffered(16)
            .try_filter_map(async |name| Ok(name))
            .try_collect()
            .await
    }

    pub async fn table(&self, database: &str, name: &str) -> Result<Table> {
        let table = self.locate(database, name)?;
        if table.exists().await? {
            return Ok(table);
        }
        let others = self.tables(database).await?;
        Err(Error::not_found(format!("There is no table '{}'.", table.id())).suggest(name, others))
    }

    /// The table, and its database if that is missing, appear only when the transaction is published.
    pub async fn begin_table(&self, database: &str, name: &str, definition: TableDefinition) -> Result<Transaction> {
        if self.require_database(database).await.is_err() {
            names::check_new_object("database", database)?;
        }
        let destination = self.vacancy(database, name).await?;
        let staging = destination.at(format!("{}/{}", self.0.root, hidden_name()));
        Ok(Transaction::for_new_table(staging.branch_unchecked(MAIN), definition.into_schema()?, destination))
    }

    pub async fn drop_table(&self, database: &str, name: &str) -> Result<()> {
        self.0.storage.delete_directory(self.table(database, name).await?.path()).await
    }

    pub async fn rename_table(&self, table: &Table, database: &str, name: &str) -> Result<()> {
        self.require_database(database).await?;
        table.move_to(&self.vacancy(database, name).await?).await
    }

    async fn vacancy(&self, database: &str, name: &str) -> Result<Table> {
        names::check_new_object("table", name)?;
        let table = self.locate(database, name)?;
        if table.exists().await? {
            return Err(table.taken());
        }
        Ok(table)
    }

    fn locate(&self, database: &str, name: &str) -> Result<Table> {
        names::check("table", name)?;
        let id = TableId { catalog: self.name().to_owned(), database: database.to_owned(), table: name.to_owned() };
        Ok(Table::new(self.clone(), id, format!("{}/{name}", self.database_path(database)?)))
    }

    fn database_path(&self, database: &str) -> Result<String> {
        names::check("database", database)?;
        Ok(format!("{}/{database}.db", self.0.root))
    }
}
