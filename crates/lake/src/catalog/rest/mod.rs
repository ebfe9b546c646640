//! Paimon's REST catalog. The server says where a table is, and every change goes through it.

mod changes;
mod client;
mod keeper;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use anabranch_model::ErrorKind::{AlreadyExists, NotFound};
use anabranch_model::{Error, MAIN, Options, Result, TableEntry};
use async_trait::async_trait;
use futures::FutureExt;
use serde_json::{Value, json};

use self::client::{Client, strings, unless};
use self::keeper::RestTable;
use super::{Catalog, Site, not_paimon};
use crate::connection::is_set;
use crate::storage::{Renewal, Rules, Storage};
use crate::{Branch, Table};

pub(super) struct Rest {
    client: Client,
    options: Options,
    rules: Rules,
    storage: Storage,
    /// By table id and name, each with the token that the server gave for it.
    vended: Mutex<HashMap<[String; 3], Storage>>,
}

impl Rest {
    pub async fn connect(warehouse: &str, own: &Options, rules: &Rules) -> Result<Self> {
        let (client, mut options) = Client::connect(warehouse, own).await?;
        // Only the user can choose this computer's credentials.
        options.retain(|key, _| {
            !["s3.profile", "s3.ambient-credentials"].contains(&key.as_str()) || own.contains_key(key)
        });
        let storage = Storage::new(options.clone(), None, rules.clone());
        Ok(Self { client, options, rules: rules.clone(), storage, vended: Mutex::default() })
    }

    fn storage_of(&self, id: &str, database: &str, name: &str) -> Storage {
        if !is_set(&self.options, "data-token.enabled") {
            return self.storage.clone();
        }
        let key = [id, database, name].map(String::from);
        let (client, [_, database, name]) = (self.client.clone(), key.clone());
        let renewal: Renewal = Box::new(move || {
            let (client, database, name) = (client.clone(), database.clone(), name.clone());
            let fetch = async move {
                let reply = client.get(&["databases", &database, "tables", &name, "token"]).await?;
                let token = strings(&reply["token"]).into_iter().map(|(key, value)| (paimon_spelling(key), value));
                Ok((token.collect(), reply["expiresAtMillis"].as_i64().unwrap_or_default()))
            };
            fetch.boxed()
        });
        let mut vended = self.vended.lock().unwrap_or_else(PoisonError::into_inner);
        vended
            .entry(key)
            .or_insert_with(|| Storage::new(self.options.clone(), Some(renewal), self.rules.clone()))
            .clone()
    }

    /// Commits the staged table's snapshots to the empty one that the server has just made.
    async fn fill(&self, staged: &Branch, made: &Branch) -> Result<()> {
        let (wanted, given) = (staged.head().await?, made.head().await?);
        if !changes::lays_out_alike(wanted.schema(), given.schema()) {
            return Err(Error::refused(
                "The REST catalog gave the new table other columns or buckets than it was asked to.",
            )
            .hint("Create the table first, then write to it."));
        }
        made.storage().copy_contents(staged.table().path(), made.table().path()).await?;
        let mut base = None;
        for snapshot in staged.live_snapshots().await? {
            if !made.publish_snapshot(&snapshot, base.as_ref()).await? {
                return Err(Error::conflict(format!("Another writer has just written to '{}'.", made.table().id())));
            }
            base = Some(snapshot);
        }
        Ok(())
    }
}

#[async_trait]
impl Catalog for Rest {
    fn storage(&self) -> (&Storage, Option<&str>) {
        (&self.storage, None)
    }

    async fn databases(&self) -> Result<Vec<String>> {
        self.client.list(&["databases"], "databases").await
    }

    async fn has_database(&self, database: &str) -> Result<bool> {
        Ok(unless(NotFound, self.client.get(&["databases", database]).await)?.is_some())
    }

    async fn create_database(&self, database: &str) -> Result<bool> {
        let made = self.client.post(&["databases"], json!({ "name": database, "options": {} })).await;
        Ok(unless(AlreadyExists, made)?.is_some())
    }

    async fn drop_database(&self, database: &str) -> Result<()> {
        for table in self.tables(database).await? {
            self.client.delete(&["databases", database, "tables", &table.name]).await?;
        }
        self.client.delete(&["databases", database]).await
    }

    async fn tables(&self, database: &str) -> Result<Vec<TableEntry>> {
        let names = self.client.list(&["databases", database, "tables"], "tables").await?;
        // Some servers list each branch as a table, under its own name or its table's.
        let names: BTreeSet<_> = names.into_iter().filter(|name| !name.contains('$')).collect();
        Ok(names.into_iter().map(|name| TableEntry { name, is_paimon: true }).collect())
    }

    async fn find_table(&self, database: &str, name: &str) -> Result<Option<Site>> {
        let Some(found) = unless(NotFound, self.client.get(&["databases", database, "tables", name]).await)? else {
            return Ok(None);
        };
        let options = strings(&found["schema"]["options"]);
        if options.get("type").is_some_and(|kind| !["table", "materialized-table"].contains(&kind.as_str())) {
            return Err(not_paimon(database, name));
        }
        if is_set(&options, "query-auth.enabled") {
            return Err(Error::unsupported(format!(
                "'{database}.{name}' has row or column rules ('query-auth.enabled'), which Anabranch cannot apply."
            )));
        }
        let path = found["path"].as_str().or(options.get("path").map(String::as_str));
        let path = path.ok_or_else(|| not_paimon(database, name))?.trim_end_matches('/').to_owned();
        if found["isExternal"] == true {
            return Site::of_files(path, &self.storage).map(Some);
        }
        let id = found["id"].as_str().unwrap_or_default();
        let keeper = Arc::new(RestTable { client: self.client.clone(), id: id.to_owned() });
        Ok(Some(Site { keeper, ..Site::of_files(path, &self.storage_of(id, database, name))? }))
    }

    async fn add_table(&self, staged: &Table) -> Result<bool> {
        let (id, main) = (staged.id(), staged.branch_unchecked(MAIN));
        let head = main.head().await?;
        let schema = head.schema();
        if !self.has_database(&id.database).await? {
            self.create_database(&id.database).await?;
        }
        let request = json!({
            "identifier": identifier(&id.database, &id.table),
            "schema": {
                "fields": schema.fields(),
                "partitionKeys": schema.partition_keys(),
                "primaryKeys": schema.primary_keys(),
                "options": schema.options(),
                "comment": schema.comment(),
            },
        });
        if unless(AlreadyExists, self.client.post(&["databases", &id.database, "tables"], request).await)?.is_none() {
            return Ok(false);
        }
        if head.snapshot().is_none() {
            return Ok(true);
        }
        let made = staged.warehouse.table(&id.database, &id.table).await?.branch_unchecked(MAIN);
        let filled = self.fill(&main, &made).await;
        if filled.is_err() && made.latest_snapshot().await.is_ok_and(|head| head.is_none()) {
            self.drop_table(made.table()).await?;
        }
        filled.map(|()| true)
    }

    async fn rename_table(&self, table: &Table, database: &str, name: &str) -> Result<bool> {
        let id = table.id();
        let request =
            json!({ "source": identifier(&id.database, &id.table), "destination": identifier(database, name) });
        Ok(unless(AlreadyExists, self.client.post(&["tables", "rename"], request).await)?.is_some())
    }

    async fn drop_table(&self, table: &Table) -> Result<()> {
        self.client.delete(&["databases", &table.id().database, "tables", &table.id().table]).await
    }
}

fn identifier(database: &str, name: &str) -> Value {
    json!({ "database": database, "object": name })
}

/// A server may name S3's credentials as Hadoop does.
fn paimon_spelling(key: String) -> String {
    let name = ["fs.s3a.", "s3a.", "s3."].iter().find_map(|prefix| key.strip_prefix(prefix));
    match name {
        Some(name @ ("access.key" | "secret.key" | "session.token")) => format!("s3.{}", name.replace('.', "-")),
        Some(name) => format!("s3.{name}"),
        None => key,
    }
}
