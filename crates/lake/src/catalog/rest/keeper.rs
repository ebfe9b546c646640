//! Commits, schemas, tags and branches, made through the REST server.

use std::time::Duration;

use anabranch_model::ErrorKind::{AlreadyExists, Storage};
use anabranch_model::{Error, Result};
use async_trait::async_trait;
use bytes::Bytes;
use serde_json::{Value, json};

use super::changes::{changes_between, lays_out_alike};
use super::client::{Client, unless};
use crate::catalog::Keeper;
use crate::{Branch, Schema, Snapshot, State, Tag};

/// How often a commit is sent, or its file looked for, before its outcome counts as unknown.
const ATTEMPTS: u32 = 4;

pub(super) struct RestTable {
    pub client: Client,
    pub id: String,
}

impl RestTable {
    async fn post(&self, branch: &Branch, resource: &[&str], body: Value) -> Result<Value> {
        let (database, name) = (&branch.table().id().database, branch.qualified_name());
        self.client.post(&[&["databases", database, "tables", &name], resource].concat(), body).await
    }
}

#[async_trait]
impl Keeper for RestTable {
    async fn add_snapshot(&self, branch: &Branch, snapshot: &Snapshot, base: Option<&Snapshot>) -> Result<bool> {
        let statistics = branch.partitions_changed_by(snapshot).await?.into_iter().map(|change| {
            let spec = change.partition.spec.iter().map(|(key, value)| (key.clone(), value.as_str().into()));
            json!({
                "spec": Value::Object(spec.collect()),
                "recordCount": change.records,
                "fileSizeInBytes": change.bytes,
                "fileCount": change.files,
                "lastFileCreationTime": snapshot.millis(),
                "totalBuckets": change.total_buckets,
            })
        });
        let request = json!({
            "tableId": self.id,
            "baseSnapshotUuid": base.and_then(|base| base.json().get("uuid")),
            "snapshot": snapshot.json(),
            "statistics": statistics.collect::<Vec<_>>(),
        });
        let mut failure = Error::conflict(format!(
            "The REST catalog refused the commit: it has another head for '{}' than the table's files do.",
            branch.name()
        ));
        // Sending it again is safe, as the server takes a snapshot only on top of its base.
        for attempt in 1..=ATTEMPTS {
            match self.post(branch, &["commit"], request.clone()).await {
                Ok(reply) if reply["success"] == true => return Ok(true),
                Err(error) if error.kind != Storage && attempt == 1 => return Err(error),
                Err(error) => failure = error,
                Ok(_) => {}
            }
            if let Some(found) = branch.snapshot(snapshot.id()).await? {
                return Ok(found == *snapshot);
            }
            tokio::time::sleep(Duration::from_millis(100 << attempt)).await;
        }
        Err(failure)
    }

    async fn add_schema(&self, branch: &Branch, schema: &Schema, _: Bytes) -> Result<bool> {
        if branch.latest_schema_id().await? != schema.id() - 1 {
            return Ok(false);
        }
        let changes = changes_between(&branch.schema(schema.id() - 1).await?, schema)?;
        let sent = self.post(branch, &[], json!({ "changes": changes })).await;
        // The protocol cannot make an ALTER conditional, so its result is checked.
        match (branch.schema(schema.id()).await, sent) {
            (Ok(stored), sent) if lays_out_alike(schema, &stored) && (sent.is_ok() || stored == *schema) => Ok(true),
            (_, Err(error)) => Err(error),
            _ => Err(Error::conflict(format!("{branch} now has another schema than the one that was asked for."))
                .hint("Someone may have altered it at the same time. Look at its columns before trying again.")),
        }
    }

    async fn add_tag(&self, branch: &Branch, tag: &Tag) -> Result<bool> {
        if branch.find_tag(&tag.name).await?.is_some() {
            return Ok(false);
        }
        if branch.snapshot(tag.snapshot.id()).await?.as_ref() != Some(&tag.snapshot) {
            // The tag that it was reached by protects it, and cannot go while a branch depends on it.
            return if tag.is_pin() {
                Ok(false)
            } else {
                self.allow("tag a snapshot that has expired").map(|()| false)
            };
        }
        let retained = tag.retained.map(|retained| format!("{} ms", retained.as_millis()));
        let request = json!({ "tagName": tag.name, "snapshotId": tag.snapshot.id(), "timeRetained": retained });
        match unless(AlreadyExists, self.post(branch, &["tags"], request).await) {
            Err(_) if branch.find_tag(&tag.name).await?.is_some_and(|made| made.snapshot == tag.snapshot) => Ok(true),
            outcome => Ok(outcome?.is_some()),
        }
    }

    async fn delete_tag(&self, branch: &Branch, name: &str) -> Result<()> {
        let (database, table) = (&branch.table().id().database, branch.qualified_name());
        self.client.delete(&["databases", database, "tables", &table, "tags", name]).await
    }

    async fn add_branch(&self, branch: &Branch, from: &State, through: Option<&Tag>) -> Result<bool> {
        let parent = from.branch();
        let mut tag = through.map(|tag| tag.name.clone());
        if let Some(snapshot) = from.snapshot().filter(|_| tag.is_none()) {
            let holder = parent.tags_and_pins().await?.into_iter().filter(|tag| tag.snapshot == *snapshot);
            tag = holder.max_by_key(Tag::is_pin).map(|tag| tag.name);
            if tag.is_none() {
                self.allow("branch from a commit that this branch only inherited")?;
            }
        }
        let request = json!({ "branch": branch.name(), "fromTag": tag });
        if unless(AlreadyExists, self.post(parent, &["branches"], request).await)?.is_none() {
            return Ok(false);
        }
        if let Some(snapshot) = from.snapshot() {
            branch.pin(snapshot).await?;
        }
        // The server copies only the schemas that the snapshot needs.
        for id in branch.latest_schema_id().await? + 1..=from.schema().id() {
            branch.publish_schema(&parent.schema(id).await?).await?;
        }
        Ok(true)
    }

    async fn drop_branch(&self, branch: &Branch) -> Result<()> {
        let id = branch.table().id();
        self.client.delete(&["databases", &id.database, "tables", &id.table, "branches", branch.name()]).await
    }

    fn allow(&self, act: &str) -> Result<()> {
        Err(Error::unsupported(format!("A REST catalog cannot {act}. Nothing was changed.")))
    }
}
