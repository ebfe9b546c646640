//! A Hive Metastore, used as Java's `HiveCatalog` uses it: it lists the tables and lends a lock,
//! and a table's files remain the truth about it.

mod metastore;
mod record;
mod thrift;

use std::collections::BTreeMap;
use std::sync::Arc;

use anabranch_model::{Error, MAIN, Options, Result, TableEntry};
use async_trait::async_trait;
use bytes::Bytes;

use self::metastore::Metastore;
use self::record::{LOCATION_PROPERTY, Record};
use self::thrift::Fields;
use super::{Catalog, Files, Keeper, Site, not_paimon};
use crate::connection::{is_set, option};
use crate::storage::{Storage, is_local, is_object, without_file_scheme};
use crate::{Branch, Schema, Snapshot, Table};

pub(super) struct Hive {
    metastore: Metastore,
    root: String,
    storage: Storage,
    /// Unless it is set, Java locks only on an object store.
    locks: Option<bool>,
    keeps_location_in_properties: bool,
}

struct HiveTable {
    metastore: Metastore,
    record: Record,
    locks: bool,
}

impl Hive {
    pub fn new(root: String, storage: Storage, options: &Options) -> Self {
        Self {
            metastore: Metastore { uri: option(options, "uri").unwrap_or_default().to_owned() },
            root,
            storage,
            locks: option(options, "lock.enabled").map(|_| is_set(options, "lock.enabled")),
            keeps_location_in_properties: is_set(options, "location-in-properties"),
        }
    }

    async fn database_path(&self, name: &str) -> Result<Option<String>> {
        let database = self.metastore.database(name).await?;
        let location = |of: Fields| of.properties(4).remove(LOCATION_PROPERTY).unwrap_or_else(|| of.text(3));
        Ok(database.map(|database| as_path(location(database).trim_end_matches('/'))))
    }

    async fn record(&self, database: &str, name: &str) -> Result<Record> {
        let gone = || Error::not_found(format!("There is no table '{database}.{name}'."));
        self.metastore.table(database, name).await?.ok_or_else(gone)
    }

    /// The metastore deletes a table's files only where it can reach them.
    async fn delete_leftovers(&self, path: &str) -> Result<()> {
        if self.storage.has_directory(path).await? { self.storage.delete_directory(path).await } else { Ok(()) }
    }
}

#[async_trait]
impl Catalog for Hive {
    fn storage(&self) -> (&Storage, Option<&str>) {
        (&self.storage, Some(&self.root))
    }

    async fn databases(&self) -> Result<Vec<String>> {
        self.metastore.databases().await
    }

    async fn has_database(&self, database: &str) -> Result<bool> {
        Ok(self.metastore.database(database).await?.is_some())
    }

    async fn create_database(&self, database: &str) -> Result<bool> {
        let location = as_url(&format!("{}/{}.db", self.root, database.to_lowercase()));
        let place = match self.keeps_location_in_properties {
            true => (4, BTreeMap::from([(LOCATION_PROPERTY.to_owned(), location)]).into()),
            false => (3, location.as_str().into()),
        };
        self.metastore.create_database(Fields::of([(1, database.into()), place])).await
    }

    async fn drop_database(&self, database: &str) -> Result<()> {
        let tables = self.metastore.tables(database).await?;
        if let Some(other) = tables.iter().find(|table| !table.is_paimon()) {
            return Err(not_paimon(database, &other.name()).hint("Anabranch drops only databases of Paimon tables."));
        }
        self.metastore.drop_database(database).await?;
        for table in tables.iter().filter(|table| !table.is_external()) {
            self.delete_leftovers(&as_path(&table.location())).await?;
        }
        Ok(())
    }

    async fn tables(&self, database: &str) -> Result<Vec<TableEntry>> {
        let tables = self.metastore.tables(database).await?;
        Ok(tables.iter().map(|table| TableEntry { name: table.name(), is_paimon: table.is_paimon() }).collect())
    }

    async fn find_table(&self, database: &str, name: &str) -> Result<Option<Site>> {
        let Some(record) = self.metastore.table(database, name).await? else { return Ok(None) };
        if !record.is_paimon() {
            return Err(not_paimon(database, name));
        }
        let path = as_path(&record.location());
        let keeper =
            HiveTable { metastore: self.metastore.clone(), record, locks: self.locks.unwrap_or(is_object(&path)) };
        Ok(Some(Site { keeper: Arc::new(keeper), ..Site::of_files(path, &self.storage)? }))
    }

    async fn add_table(&self, staged: &Table) -> Result<bool> {
        let (database, name) = (&staged.id().database, staged.id().table.to_lowercase());
        let main = staged.branch_unchecked(MAIN);
        let head = main.head().await?;
        let partitions = head.files().await?.partitions();
        if !self.has_database(database).await? {
            self.create_database(database).await?;
        }
        let folder = self
            .database_path(database)
            .await?
            .ok_or_else(|| Error::not_found("Its database has just been dropped."))?;
        let mut path = format!("{folder}/{name}");
        // A table that was renamed can keep its folder.
        if !self.storage.move_directory(staged.path(), &path).await? {
            path = format!("{path}-{}", uuid::Uuid::new_v4().simple());
            self.storage.move_directory(staged.path(), &path).await?;
        }
        let record = Record::new(database, &name, head.schema(), &as_url(&path), self.keeps_location_in_properties);
        let outcome = self.metastore.create_table(record).await;
        // Whatever the reply was, or if it was lost, the metastore knows whose table it is.
        match self.metastore.table(database, &name).await?.filter(|made| as_path(&made.location()) == path) {
            Some(made) => {
                for partition in partitions.iter().filter(|_| made.lists_partitions()) {
                    self.metastore.add_partition(made.partition(partition)).await?;
                }
                Ok(true)
            }
            None if outcome == Ok(true) => Ok(true),
            None => self.storage.delete_directory(&path).await.and(outcome),
        }
    }

    async fn rename_table(&self, table: &Table, database: &str, name: &str) -> Result<bool> {
        let id = table.id();
        let record = self.record(&id.database, &id.table).await?.renamed(database, name);
        self.metastore.alter_table(&id.database, &id.table, record).await?;
        // The metastore may give the table a new place without being able to move its files.
        let path = as_path(&self.record(database, name).await?.location());
        if path != table.path() && table.branch_unchecked(MAIN).exists().await? {
            return self.storage.move_directory(table.path(), &path).await;
        }
        Ok(true)
    }

    async fn drop_table(&self, table: &Table) -> Result<()> {
        let id = table.id();
        let is_managed = !self.record(&id.database, &id.table).await?.is_external();
        self.metastore.drop_table(&id.database, &id.table, is_managed).await?;
        if is_managed { self.delete_leftovers(table.path()).await } else { Ok(()) }
    }
}

impl HiveTable {
    async fn locked<T>(&self, branch: &Branch, work: impl Future<Output = Result<T>>) -> Result<T> {
        let id = branch.table().id();
        // Java locks whichever name it reached the branch by.
        let mut names = vec![id.table.clone(), branch.qualified_name()];
        names.dedup();
        if self.locks { self.metastore.locked(&id.database, &names, work).await } else { work.await }
    }

    async fn describe(&self, branch: &Branch, schema: &Schema, earlier: &Schema) -> Result<()> {
        let id = branch.table().id();
        let record = self.metastore.table(&id.database, &id.table).await?.unwrap_or_else(|| self.record.clone());
        self.metastore.alter_table(&id.database, &id.table, record.describing(schema, Some(earlier))).await
    }
}

#[async_trait]
impl Keeper for HiveTable {
    async fn add_snapshot(&self, branch: &Branch, snapshot: &Snapshot, base: Option<&Snapshot>) -> Result<bool> {
        // First, as an empty partition misleads nobody, and one that is not listed hides rows from Hive.
        if branch.is_main()
            && self.record.lists_partitions()
            && branch.head().await?.schema().flag("metastore.partitioned-table")
        {
            for change in branch.partitions_changed_by(snapshot).await?.iter().filter(|change| change.files > 0) {
                self.metastore.add_partition(self.record.partition(&change.partition)).await?;
            }
        }
        self.locked(branch, Files.add_snapshot(branch, snapshot, base)).await
    }

    /// The metastore goes first, because it may refuse the change.
    async fn add_schema(&self, branch: &Branch, schema: &Schema, content: Bytes) -> Result<bool> {
        let add = async {
            if !branch.is_main() {
                return Files.add_schema(branch, schema, content).await;
            }
            self.describe(branch, schema, &branch.schema(schema.id() - 1).await?).await?;
            let outcome = Files.add_schema(branch, schema, content).await;
            if outcome != Ok(true) {
                self.describe(branch, branch.head().await?.schema(), schema).await?;
            }
            outcome
        };
        self.locked(branch, add).await
    }
}

/// Without a scheme, the metastore would take a path to be on its own default file system.
fn as_url(path: &str) -> String {
    if is_local(path) { format!("file:/{}", path.strip_prefix('/').unwrap_or(path)) } else { path.to_owned() }
}

fn as_path(url: &str) -> String {
    without_file_scheme(url).to_owned()
}
