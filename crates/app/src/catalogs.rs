//! The open catalogs, and what is in them.

use std::path::Path;

use anabranch_lake::Warehouse;
use anabranch_model::*;

use crate::{App, locked, sample};

impl App {
    pub async fn list_catalogs(&self, (): (), _: &Job) -> Result<Vec<CatalogInfo>> {
        Ok(self.warehouses().iter().map(|warehouse| self.describe_catalog(warehouse)).collect())
    }

    pub async fn list_databases(&self, request: CatalogId, job: &Job) -> Result<Vec<String>> {
        job.cancellable(self.session(job).catalog(&request.catalog)?.databases()).await
    }

    pub async fn list_tables(&self, request: DatabaseId, job: &Job) -> Result<Vec<TableEntry>> {
        job.cancellable(self.session(job).catalog(&request.catalog)?.tables(&request.database)).await
    }

    pub async fn describe_table(&self, request: TableVersion, job: &Job) -> Result<TableInfo> {
        Ok(self.session(job).table(&request.table).await?.open(&request.version).await?.describe())
    }

    pub(crate) fn warehouses(&self) -> Vec<Warehouse> {
        locked(&self.0.catalogs).clone()
    }

    pub(crate) fn describe_catalog(&self, warehouse: &Warehouse) -> CatalogInfo {
        let connection = warehouse.connection().clone();
        let is_sample = sample::folder(&self.0.home)
            .canonicalize()
            .is_ok_and(|sample| Path::new(&connection.location).canonicalize().is_ok_and(|folder| folder == sample));
        CatalogInfo { connection, is_sample }
    }
}
