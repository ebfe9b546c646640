//! The kinds of catalog. A `Catalog` knows which tables there are and where; a table's `Keeper`
//! makes its changes public. Everything is read from the table's own files.

mod folder;
mod hive;
mod rest;

use std::sync::Arc;

use anabranch_model::{Options, Result, TableEntry};
use async_trait::async_trait;
use bytes::Bytes;
use paimon::io::FileIO;

use crate::connection::option;
use crate::storage::{Rules, Storage};
use crate::{Branch, Schema, Snapshot, State, Table, Tag};

/// A method that creates something says whether its name was free.
#[async_trait]
pub(crate) trait Catalog: Send + Sync {
    /// With the warehouse's directory, unless the server chooses where tables go.
    fn storage(&self) -> (&Storage, Option<&str>);
    async fn databases(&self) -> Result<Vec<String>>;
    async fn has_database(&self, database: &str) -> Result<bool>;
    async fn create_database(&self, database: &str) -> Result<bool>;
    /// With its tables.
    async fn drop_database(&self, database: &str) -> Result<()>;
    async fn tables(&self, database: &str) -> Result<Vec<TableEntry>>;
    async fn find_table(&self, database: &str, name: &str) -> Result<Option<Site>>;
    /// `staged` is whole, on a local disk. Its database is made if need be.
    async fn add_table(&self, staged: &Table) -> Result<bool>;
    async fn rename_table(&self, table: &Table, database: &str, name: &str) -> Result<bool>;
    async fn drop_table(&self, table: &Table) -> Result<()>;
}

pub(crate) struct Site {
    pub path: String,
    pub storage: Storage,
    pub file_io: FileIO,
    pub keeper: Arc<dyn Keeper>,
}

/// By default each change is a file, created only if it is absent.
#[async_trait]
pub(crate) trait Keeper: Send + Sync {
    /// `base` is the snapshot that it follows.
    async fn add_snapshot(&self, branch: &Branch, snapshot: &Snapshot, _base: Option<&Snapshot>) -> Result<bool> {
        branch.create_snapshot_file(snapshot).await
    }

    async fn add_schema(&self, branch: &Branch, schema: &Schema, content: Bytes) -> Result<bool> {
        branch.storage().create(&branch.schema_path(schema.id()), content).await
    }

    async fn add_tag(&self, branch: &Branch, tag: &Tag) -> Result<bool> {
        branch.storage().create(&branch.tag_path(&tag.name), tag.content.clone()).await
    }

    async fn delete_tag(&self, branch: &Branch, name: &str) -> Result<()> {
        branch.storage().delete(&branch.tag_path(name)).await
    }

    async fn add_branch(&self, branch: &Branch, from: &State, through: Option<&Tag>) -> Result<bool> {
        branch.create_files(from, through).await
    }

    async fn drop_branch(&self, branch: &Branch) -> Result<()> {
        branch.storage().delete_directory(&branch.directory()).await
    }

    /// Refuses to `act` where that would change files behind the catalog's back.
    fn allow(&self, _act: &str) -> Result<()> {
        Ok(())
    }
}

struct Files;

impl Keeper for Files {}

impl Site {
    pub fn of_files(path: String, storage: &Storage) -> Result<Self> {
        Ok(Self { path, storage: storage.clone(), file_io: storage.file_io()?, keeper: Arc::new(Files) })
    }
}

pub(crate) async fn open(location: &str, options: &Options, rules: &Rules) -> Result<Box<dyn Catalog>> {
    let (root, storage) = (location.to_owned(), Storage::new(options.clone(), None, rules.clone()));
    Ok(match option(options, "metastore") {
        Some("rest") => Box::new(rest::Rest::connect(location, options, rules).await?),
        Some("hive") => Box::new(hive::Hive::new(root, storage, options)),
        _ => Box::new(folder::Folder { root, storage }),
    })
}

fn not_paimon(database: &str, name: &str) -> anabranch_model::Error {
    anabranch_model::Error::unsupported(format!("'{database}.{name}' is not a Paimon table."))
}
