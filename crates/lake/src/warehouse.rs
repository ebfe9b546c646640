//! One connection's databases and tables, whichever kind of catalog keeps them.

use std::path::PathBuf;
use std::sync::Arc;

use anabranch_model::{Connection, Error, MAIN, Options, Result, TableEntry, TableId};
use tokio::sync::OnceCell;

use crate::cache::Caches;
use crate::catalog::{self, Catalog, Site};
use crate::storage::{Interceptor, Rules, Storage, hidden_name};
use crate::{Table, TableDefinition, Transaction, connection, names};

#[derive(Clone)]
pub struct Warehouse(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    connection: Connection,
    pub settings: Settings,
    pub caches: Caches,
    rules: Rules,
    options: OnceCell<Options>,
    catalog: OnceCell<Box<dyn Catalog>>,
    pub swept: OnceCell<()>,
}

#[derive(Clone)]
pub struct Settings {
    pub memory_limit: usize,
    /// A local folder, where staged files are listed in case this process dies.
    pub journals: PathBuf,
    /// Gives the connection's secret options when they are first needed. It may block.
    pub secrets: Arc<dyn Fn() -> Result<Options> + Send + Sync>,
    pub interceptor: Option<Interceptor>,
}

impl Warehouse {
    /// Reaches nothing yet. An absent folder is an empty warehouse.
    pub fn new(connection: Connection, settings: Settings) -> Result<Self> {
        let connection = connection::checked(connection)?;
        let refusal = Error::refused(format!("Connection '{}' is read-only.", connection.name));
        let rules = Rules {
            refusal: connection.read_only.then_some(refusal),
            interceptor: settings.interceptor.clone(),
            ..Rules::default()
        };
        let (options, catalog, swept, caches) = Default::default();
        Ok(Self(Arc::new(Shared { connection, settings, caches, rules, options, catalog, swept })))
    }

    pub fn name(&self) -> &str {
        &self.0.connection.name
    }

    pub fn connection(&self) -> &Connection {
        &self.0.connection
    }

    /// The same for every connection to these tables.
    pub fn identity(&self) -> String {
        let Connection { location, options, .. } = self.connection();
        let server = options.get("uri").or(options.get("s3.endpoint"));
        server.map_or(location.clone(), |server| format!("{server} {location}"))
    }

    /// With the secret ones.
    pub async fn options(&self) -> Result<&Options> {
        let fetch = async {
            let secrets = self.0.settings.secrets.clone();
            let secrets = anabranch_model::OrBug::or_bug(tokio::task::spawn_blocking(move || secrets()).await)??;
            Ok(self.connection().options.clone().into_iter().chain(secrets).collect())
        };
        self.0.options.get_or_try_init(|| fetch).await
    }

    pub fn require_writable(&self) -> Result<()> {
        self.0.rules.refusal.clone().map_or(Ok(()), Err)
    }

    /// `settle` waits until this is dropped.
    pub fn in_background(&self) -> impl Send + use<> {
        self.0.rules.background.subscribe()
    }

    /// Waits until abandoned writes have ended and removed their files.
    pub async fn settle(&self) {
        self.0.rules.background.closed().await;
    }

    /// Lists the databases and, unless the connection is read-only, writes a file and deletes it.
    /// Returns a sentence for each thing that worked.
    pub async fn check(&self) -> Result<Vec<String>> {
        let count = self.databases().await?.len();
        let mut findings = vec![format!("Connected, and found {count} database{}.", if count == 1 { "" } else { "s" })];
        let (storage, root) = self.catalog().await?.storage();
        if let Some(root) = root.filter(|_| !self.connection().read_only) {
            let probe = format!("{root}/{}", hidden_name());
            storage.create(&probe, "probe".into()).await?;
            storage.delete(&probe).await?;
            findings.push("Wrote a test file, and deleted it.".to_owned());
        }
        Ok(findings)
    }

    pub async fn databases(&self) -> Result<Vec<String>> {
        let mut names = self.catalog().await?.databases().await?;
        names.sort();
        Ok(names)
    }

    pub async fn require_database(&self, database: &str) -> Result<()> {
        if self.has_database(database).await? {
            return Ok(());
        }
        Err(Error::not_found(format!("There is no database '{database}' in catalog '{}'.", self.name()))
            .suggest(database, self.databases().await?))
    }

    pub async fn create_database(&self, database: &str) -> Result<()> {
        names::check_new_object("database", database)?;
        if self.catalog_to_change().await?.create_database(database).await? {
            return Ok(());
        }
        Err(Error::already_exists(format!("Database '{database}' already exists.")))
    }

    pub async fn drop_database(&self, database: &str, with_tables: bool) -> Result<()> {
        if let Some(table) = self.tables(database).await?.first().filter(|_| !with_tables) {
            return Err(Error::refused(format!(
                "Database '{database}' is not empty: it holds table '{}'.",
                table.name
            ))
            .hint("Add CASCADE to drop its tables too."));
        }
        self.catalog_to_change().await?.drop_database(database).await
    }

    pub async fn tables(&self, database: &str) -> Result<Vec<TableEntry>> {
        self.require_database(database).await?;
        let mut tables = self.catalog().await?.tables(database).await?;
        tables.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(tables)
    }

    pub async fn table(&self, database: &str, name: &str) -> Result<Table> {
        if let Some(table) = self.find(database, name).await? {
            return Ok(table);
        }
        let others = self.tables(database).await?.into_iter().map(|table| table.name);
        Err(Error::not_found(format!("There is no table '{database}.{name}'.")).suggest(name, others))
    }

    /// The table, and its database if that is missing, appear only when the transaction is published.
    pub async fn begin_table(&self, database: &str, name: &str, definition: TableDefinition) -> Result<Transaction> {
        let (storage, root) = self.catalog_to_change().await?.storage();
        if !self.has_database(database).await? {
            names::check_new_object("database", database)?;
        }
        self.require_vacancy(database, name).await?;
        self.sweep().await;
        let staging = self.table_at(database, name, Site::of_files(Storage::staging_for(root)?, storage)?);
        Ok(Transaction::for_new_table(staging.branch_unchecked(MAIN), definition.into_schema()?))
    }

    pub async fn drop_table(&self, database: &str, name: &str) -> Result<()> {
        self.catalog_to_change().await?.drop_table(&self.table(database, name).await?).await
    }

    pub async fn rename_table(&self, table: &Table, database: &str, name: &str) -> Result<()> {
        self.require_database(database).await?;
        self.require_vacancy(database, name).await?;
        if self.catalog_to_change().await?.rename_table(table, database, name).await? {
            return Ok(());
        }
        Err(self.occupied(database, name).await)
    }

    /// Gives a table that was built out of sight its place.
    pub(crate) async fn add(&self, staged: &Table) -> Result<()> {
        if self.catalog_to_change().await?.add_table(staged).await? {
            return Ok(());
        }
        Err(self.occupied(&staged.id().database, &staged.id().table).await)
    }

    pub(crate) async fn find(&self, database: &str, name: &str) -> Result<Option<Table>> {
        names::check("database", database)?;
        names::check("table", name)?;
        let site = self.catalog().await?.find_table(database, name).await?;
        Ok(site.map(|site| self.table_at(database, name, site)))
    }

    pub(crate) fn table_at(&self, database: &str, name: &str, site: Site) -> Table {
        let id = TableId { catalog: self.name().to_owned(), database: database.to_owned(), table: name.to_owned() };
        Table::new(self.clone(), id, site)
    }

    pub(crate) async fn catalog(&self) -> Result<&dyn Catalog> {
        let open = async { catalog::open(&self.connection().location, self.options().await?, &self.0.rules).await };
        Ok(self.0.catalog.get_or_try_init(|| open).await?.as_ref())
    }

    async fn catalog_to_change(&self) -> Result<&dyn Catalog> {
        self.require_writable()?;
        self.catalog().await
    }

    async fn has_database(&self, database: &str) -> Result<bool> {
        names::check("database", database)?;
        self.catalog().await?.has_database(database).await
    }

    async fn require_vacancy(&self, database: &str, name: &str) -> Result<()> {
        names::check_new_object("table", name)?;
        match self.find(database, name).await? {
            Some(table) => Err(Error::already_exists(format!("Table '{}' already exists.", table.id()))),
            None => Ok(()),
        }
    }

    async fn occupied(&self, database: &str, name: &str) -> Error {
        let foreign =
            || Error::refused(format!("The folder for '{database}.{name}' holds files that are not a Paimon table."));
        self.require_vacancy(database, name).await.err().unwrap_or_else(foreign)
    }
}
