//! A snapshot file, and what Anabranch records in its `properties`.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use anabranch_model::{Error, OrBug, Result};
use bytes::Bytes;
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

/// Keeps the JSON as it was written, because the crate's struct drops Java's newer fields.
#[derive(Clone)]
pub struct Snapshot(Arc<Parsed>);

struct Parsed {
    json: Map<String, Value>,
    fields: paimon::spec::Snapshot,
    key: String,
}

/// What one of our commits says about itself.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    pub message: Option<String>,
    pub author: Option<String>,
    pub summary: Option<String>,
    /// The branch that it was first made on.
    pub branch: Option<String>,
    /// For a merge or replace: the key of the head that it took in, then of every other
    /// commit that came with it. They are all listed because their branch may be dropped.
    pub took: Vec<String>,
    /// The id and date of the schema that it took in.
    pub took_schema: Option<(i64, i64)>,
    /// Keys of earlier commits whose `took` and `cancels` no longer count.
    pub cancels: Vec<String>,
    /// The schema that it replaced, if the commit itself changed the schema.
    pub schema_before: Option<i64>,
    /// Further facts, such as an imported file's name.
    pub details: BTreeMap<String, String>,
}

const PREFIX: &str = "anabranch.";
/// Java copies properties onto snapshots of its own, so ours name the snapshot that they describe.
const SUBJECT: &str = "commit";

impl Snapshot {
    /// Identifies the commit across branches. Ids do not: each branch counts on from its fork,
    /// and a rollback reuses them. Nor does the uuid, which older engines drop when they copy.
    pub fn key(&self) -> &str {
        &self.0.key
    }

    pub fn millis(&self) -> i64 {
        self.time_millis() as i64
    }

    pub fn is_compaction(&self) -> bool {
        *self.commit_kind() == paimon::spec::CommitKind::COMPACT
    }

    /// Empty for another engine's commit.
    pub fn provenance(&self) -> Provenance {
        let properties = self.properties().into_iter().flatten();
        let mut ours: BTreeMap<_, _> = properties
            .filter_map(|(name, value)| Some((name.strip_prefix(PREFIX)?.to_owned(), value.clone())))
            .collect();
        if ours.remove(SUBJECT).as_deref() != Some(self.key()) {
            return Provenance::default();
        }
        let keys = |list: Option<String>| list.iter().flat_map(|list| list.split(',')).map(String::from).collect();
        Provenance {
            message: ours.remove("message"),
            author: ours.remove("author"),
            summary: ours.remove("summary"),
            branch: ours.remove("branch"),
            took: keys(ours.remove("took")),
            took_schema: ours.remove("took-schema").and_then(|text| {
                let (id, millis) = text.split_once('@')?;
                id.parse().ok().zip(millis.parse().ok())
            }),
            cancels: keys(ours.remove("cancels")),
            schema_before: ours.remove("schema-before").and_then(|id| id.parse().ok()),
            details: ours,
        }
    }

    /// The same commit, described and dated for publishing now.
    pub(crate) fn stamped(&self, provenance: Provenance) -> Result<Self> {
        let list = |keys: Vec<String>| (!keys.is_empty()).then(|| keys.join(","));
        let known = [
            (SUBJECT, Some(self.key().to_owned())),
            ("message", provenance.message),
            ("author", provenance.author),
            ("summary", provenance.summary),
            ("branch", provenance.branch),
            ("schema-before", provenance.schema_before.map(|id| id.to_string())),
            ("took", list(provenance.took)),
            ("took-schema", provenance.took_schema.map(|(id, millis)| format!("{id}@{millis}"))),
            ("cancels", list(provenance.cancels)),
        ];
        let known = known.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
        let properties = known.chain(provenance.details).map(|(name, value)| (format!("{PREFIX}{name}"), value.into()));
        let mut json = self.0.json.clone();
        json.insert("properties".into(), Value::Object(properties.collect()));
        json.insert("timeMillis".into(), chrono::Utc::now().timestamp_millis().into());
        Self::from_json(json).or_bug()
    }

    pub(crate) fn parse(content: &[u8], path: &str) -> Result<Self> {
        serde_json::from_slice(content).and_then(Self::from_json).map_err(|cause| damaged(path, cause))
    }

    pub(crate) fn from_json(json: Map<String, Value>) -> serde_json::Result<Self> {
        let fields: paimon::spec::Snapshot = serde::Deserialize::deserialize(&json)?;
        let identity = format!("{}/{}/{}", fields.id(), fields.base_manifest_list(), fields.delta_manifest_list());
        let key = hex::encode(&Sha256::digest(identity)[..8]);
        Ok(Self(Arc::new(Parsed { json, fields, key })))
    }

    pub(crate) fn json(&self) -> &Map<String, Value> {
        &self.0.json
    }

    pub(crate) fn to_bytes(&self) -> Bytes {
        json_bytes(self.0.json.clone())
    }
}

impl Deref for Snapshot {
    type Target = paimon::spec::Snapshot;

    fn deref(&self) -> &Self::Target {
        &self.0.fields
    }
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

pub(crate) fn json_bytes(json: Map<String, Value>) -> Bytes {
    format!("{:#}", Value::Object(json)).into()
}

pub(crate) fn damaged(path: &str, cause: impl std::fmt::Display) -> Error {
    Error::damaged(format!("{path} is damaged: {cause}"))
}
