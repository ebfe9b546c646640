//! The open catalogs, and what is in them.

use std::path::Path;

use anabranch_lake::Warehouse;
use anabranch_model::*;
use serde::{Deserialize, Serialize};

use crate::{App, Home, locked, memory_limit, sample};

const REMEMBERED: &str = "catalogs.json";

#[derive(Deserialize, Serialize)]
struct Remembered {
    name: String,
    location: String,
}

impl App {
    /// With `warehouse` first, then the catalogs that were open last time. The first start makes the sample.
    pub async fn for_window(home: Home, warehouse: Option<String>) -> Result<Self> {
        let app = Self::new(home.clone(), memory_limit()?);
        let remembered = match home.read::<Vec<Remembered>>(REMEMBERED)? {
            Some(remembered) => remembered,
            None => {
                let first = vec![Remembered { name: "sample".to_owned(), location: sample::create(&home).await? }];
                home.write(REMEMBERED, &first).map(|()| first)?
            }
        };
        for Remembered { name, location } in remembered {
            // It stays remembered: its disk may be back next time.
            if let Err(error) = app.attach(&name, &location).await {
                tracing::warn!("catalog '{name}' was not opened: {}", error.message);
            }
        }
        if let Some(location) = warehouse {
            let first = app.open_warehouse(OpenWarehouse { location }, &Job::default()).await?;
            locked(&app.0.catalogs).sort_by_key(|catalog| catalog.name() != first.name);
        }
        Ok(app)
    }

    /// Opens a warehouse under this name, without remembering it.
    pub async fn attach(&self, name: &str, location: &str) -> Result<()> {
        self.add(Warehouse::open(name, location, self.0.memory_limit).await?)
    }

    pub async fn list_catalogs(&self, (): (), _: &Job) -> Result<Vec<CatalogInfo>> {
        Ok(self.warehouses().iter().map(|warehouse| self.describe_catalog(warehouse)).collect())
    }

    pub async fn open_warehouse(&self, request: OpenWarehouse, _: &Job) -> Result<CatalogInfo> {
        let (open, mut remembered) = (self.warehouses(), self.remembered()?);
        let folder = Path::new(&request.location).file_name().unwrap_or_default().to_string_lossy();
        let stem: String = folder.chars().map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
        let stem = if stem.starts_with(char::is_alphabetic) { stem } else { format!("warehouse{stem}") };
        let is_free = |name: &String| {
            open.iter().all(|other| other.name() != name) && remembered.iter().all(|other| other.name != *name)
        };
        let name = [stem.clone()]
            .into_iter()
            .chain((2..).map(|number| format!("{stem}_{number}")))
            .find(is_free)
            .unwrap_or(stem);
        let warehouse = Warehouse::open(&name, &request.location, self.0.memory_limit).await?;
        if let Some(same) = open.iter().find(|other| other.location() == warehouse.location()) {
            return Ok(self.describe_catalog(same));
        }
        remembered.retain(|other| other.location != warehouse.location());
        remembered.push(Remembered { name, location: warehouse.location().to_owned() });
        self.0.home.write(REMEMBERED, remembered)?;
        self.add(warehouse.clone()).map(|()| self.describe_catalog(&warehouse))
    }

    /// Forgets it. Its files stay.
    pub async fn close_catalog(&self, request: CatalogId, _: &Job) -> Result<()> {
        locked(&self.0.catalogs).retain(|catalog| catalog.name() != request.catalog);
        self.0.home.write(
            REMEMBERED,
            Vec::from_iter(self.remembered()?.into_iter().filter(|other| other.name != request.catalog)),
        )
    }

    pub async fn list_databases(&self, request: CatalogId, job: &Job) -> Result<Vec<String>> {
        self.session(job).catalog(&request.catalog)?.databases().await
    }

    pub async fn list_tables(&self, request: DatabaseId, job: &Job) -> Result<Vec<String>> {
        self.session(job).catalog(&request.catalog)?.tables(&request.database).await
    }

    pub async fn describe_table(&self, request: TableVersion, job: &Job) -> Result<TableInfo> {
        Ok(self.session(job).table(&request.table).await?.open(&request.version).await?.describe())
    }

    pub(crate) fn warehouses(&self) -> Vec<Warehouse> {
        locked(&self.0.catalogs).clone()
    }

    fn add(&self, warehouse: Warehouse) -> Result<()> {
        let mut catalogs = locked(&self.0.catalogs);
        if catalogs.iter().any(|other| other.name() == warehouse.name()) {
            return Err(Error::already_exists(format!("A catalog named '{}' is already open.", warehouse.name())));
        }
        catalogs.push(warehouse);
        Ok(())
    }

    fn remembered(&self) -> Result<Vec<Remembered>> {
        Ok(self.0.home.read(REMEMBERED)?.unwrap_or_default())
    }

    fn describe_catalog(&self, warehouse: &Warehouse) -> CatalogInfo {
        let is_sample = std::fs::canonicalize(sample::folder(&self.0.home))
            .is_ok_and(|sample| sample == Path::new(warehouse.location()));
        CatalogInfo { name: warehouse.name().to_owned(), location: warehouse.location().to_owned(), is_sample }
    }
}
