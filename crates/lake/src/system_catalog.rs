//! A `paimon::Catalog` that holds one table, which is how the crate's system tables reach theirs.

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use paimon::catalog::{Database, Identifier};
use paimon::spec::{Schema, SchemaChange};
use paimon::{Catalog, Result};

use crate::State;

struct OneTable(paimon::Table);

impl State {
    /// Answers every request for a table with this branch, and refuses all else.
    pub fn as_catalog(&self) -> anabranch_model::Result<Arc<dyn Catalog>> {
        Ok(Arc::new(OneTable(self.stock_table(self.file_io()?, &[])?)))
    }
}

fn refused<T>() -> Result<T> {
    Err(paimon::Error::Unsupported { message: "system tables are read-only".to_owned() })
}

#[async_trait]
impl Catalog for OneTable {
    async fn get_table(&self, _: &Identifier) -> Result<paimon::Table> {
        Ok(self.0.clone())
    }

    async fn list_databases(&self) -> Result<Vec<String>> {
        refused()
    }

    async fn create_database(&self, _: &str, _: bool, _: HashMap<String, String>) -> Result<()> {
        refused()
    }

    async fn get_database(&self, _: &str) -> Result<Database> {
        refused()
    }

    async fn drop_database(&self, _: &str, _: bool, _: bool) -> Result<()> {
        refused()
    }

    async fn list_tables(&self, _: &str) -> Result<Vec<String>> {
        refused()
    }

    async fn create_table(&self, _: &Identifier, _: Schema, _: bool) -> Result<()> {
        refused()
    }

    async fn drop_table(&self, _: &Identifier, _: bool) -> Result<()> {
        refused()
    }

    async fn rename_table(&self, _: &Identifier, _: &Identifier, _: bool) -> Result<()> {
        refused()
    }

    async fn alter_table(&self, _: &Identifier, _: Vec<SchemaChange>, _: bool) -> Result<()> {
        refused()
    }
}
