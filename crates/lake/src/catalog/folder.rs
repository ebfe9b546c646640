//! Paimon's filesystem catalog: a folder for each database, and in it one for each table.

use anabranch_model::{Result, TableEntry};
use async_trait::async_trait;
use futures::{StreamExt, TryStreamExt, stream};

use super::{Catalog, Site};
use crate::storage::{Storage, is_local};
use crate::table::PARALLEL_READS;
use crate::{Table, names};

pub(super) struct Folder {
    pub root: String,
    pub storage: Storage,
}

impl Folder {
    fn database_path(&self, database: &str) -> String {
        format!("{}/{database}.db", self.root)
    }

    fn table_path(&self, database: &str, name: &str) -> String {
        format!("{}/{name}", self.database_path(database))
    }

    async fn is_table(&self, path: &str) -> Result<bool> {
        // A plain file can have the name.
        if is_local(path) && std::path::Path::new(path).is_file() {
            return Ok(false);
        }
        Ok(!self.storage.list(&format!("{path}/schema"), "schema-").await?.is_empty())
    }
}

#[async_trait]
impl Catalog for Folder {
    fn storage(&self) -> (&Storage, Option<&str>) {
        (&self.storage, Some(&self.root))
    }

    async fn databases(&self) -> Result<Vec<String>> {
        let folders =
            self.storage.entries(&format!("{}/", self.root)).await?.into_iter().filter(|entry| entry.is_directory);
        Ok(folders.filter_map(|folder| folder.name.strip_suffix(".db").map(String::from)).collect())
    }

    async fn has_database(&self, database: &str) -> Result<bool> {
        self.storage.has_directory(&self.database_path(database)).await
    }

    async fn create_database(&self, database: &str) -> Result<bool> {
        Ok(!self.has_database(database).await?
            && self.storage.create_directory(&self.database_path(database)).await.map(|()| true)?)
    }

    async fn drop_database(&self, database: &str) -> Result<()> {
        if crate::storage::is_object(&self.root) {
            for table in self.tables(database).await? {
                self.storage.delete_directory(&self.table_path(database, &table.name)).await?;
            }
        }
        self.storage.delete_directory(&self.database_path(database)).await
    }

    async fn tables(&self, database: &str) -> Result<Vec<TableEntry>> {
        let mut folders = self.storage.entries(&self.database_path(database)).await?;
        folders.retain(|entry| entry.is_directory && names::check("table", &entry.name).is_ok());
        let describe = async |name: String| {
            Ok(self.is_table(&self.table_path(database, &name)).await?.then_some(TableEntry { name, is_paimon: true }))
        };
        let names: Vec<_> = folders.into_iter().map(|folder| folder.name).collect();
        let found: Result<Vec<_>> = stream::iter(names).map(describe).buffered(PARALLEL_READS).try_collect().await;
        Ok(found?.into_iter().flatten().collect())
    }

    async fn find_table(&self, database: &str, name: &str) -> Result<Option<Site>> {
        let path = self.table_path(database, name);
        self.is_table(&path).await?.then(|| Site::of_files(path, &self.storage)).transpose()
    }

    async fn add_table(&self, staged: &Table) -> Result<bool> {
        let id = staged.id();
        // On an object store a folder lasts only while something is in it.
        if crate::storage::is_object(&self.root) {
            self.create_database(&id.database).await?;
        }
        self.rename_table(staged, &id.database, &id.table).await
    }

    async fn rename_table(&self, table: &Table, database: &str, name: &str) -> Result<bool> {
        self.storage.move_directory(table.path(), &self.table_path(database, name)).await
    }

    async fn drop_table(&self, table: &Table) -> Result<()> {
        self.storage.delete_directory(table.path()).await
    }
}
