//! A table and its branches, and the schema and snapshot files that each branch keeps.

use std::sync::Arc;

use anabranch_model::{Error, MAIN, Result, TableId, Version};
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use paimon::io::FileIO;

use crate::storage::Storage;
use crate::{Schema, Snapshot, State, Warehouse, names};

/// How many small files are read at once.
pub(crate) const PARALLEL_READS: usize = 16;

#[derive(Clone)]
pub struct Table {
    pub(crate) warehouse: Warehouse,
    id: Arc<TableId>,
    path: Arc<str>,
}

/// The only thing that can be written to. A tag or a past snapshot never becomes one.
#[derive(Clone)]
pub struct Branch {
    table: Table,
    name: Arc<str>,
}

impl Table {
    pub(crate) fn new(warehouse: Warehouse, id: TableId, path: String) -> Self {
        Self { warehouse, id: Arc::new(id), path: path.into() }
    }

    pub fn id(&self) -> &TableId {
        &self.id
    }

    pub async fn branch(&self, name: &str) -> Result<Branch> {
        names::check("branch", name)?;
        let branch = self.branch_unchecked(name);
        if name == MAIN || branch.exists().await? {
            return Ok(branch);
        }
        let others = self.branches().await?;
        Err(branch.missing().suggest(name, others.iter().map(Branch::name)))
    }

    /// Main first.
    pub async fn branches(&self) -> Result<Vec<Branch>> {
        let mut branches = vec![self.branch_unchecked(MAIN)];
        for name in self.storage().list(&format!("{}/branch", self.path), "branch-").await? {
            let branch = self.branch_unchecked(&name);
            if branch.exists().await? {
                branches.push(branch);
            }
        }
        Ok(branches)
    }

    pub async fn open(&self, version: &Version) -> Result<State> {
        let branch = self.branch(version.branch()).await?;
        match version {
            Version::Branch { .. } => branch.head().await,
            Version::Tag { tag, .. } => branch.at(branch.tag(tag).await?.snapshot).await,
            Version::Snapshot { id, .. } => branch.at(branch.snapshot_on_line(*id).await?).await,
        }
    }

    pub(crate) fn path(&self) -> &str {
        &self.path
    }

    pub(crate) fn storage(&self) -> &Storage {
        &self.warehouse.0.storage
    }

    pub(crate) fn file_io(&self) -> &FileIO {
        &self.warehouse.0.file_io
    }

    pub(crate) fn at(&self, path: String) -> Self {
        Self { path: path.into(), ..self.clone() }
    }

    pub(crate) fn branch_unchecked(&self, name: &str) -> Branch {
        Branch { table: self.clone(), name: name.into() }
    }

    pub(crate) async fn exists(&self) -> Result<bool> {
        self.branch_unchecked(MAIN).exists().await
    }

    pub(crate) async fn move_to(&self, destination: &Table) -> Result<()> {
        if self.storage().move_directory(&self.path, &destination.path).await? {
            Ok(())
        } else if destination.exists().await? {
            Err(destination.taken())
        } else {
            Err(Error::refused(format!("The folder {} holds files that are not a Paimon table.", destination.path)))
        }
    }

    pub(crate) fn taken(&self) -> Error {
        Error::already_exists(format!("Table '{}' already exists.", self.id))
    }
}

impl Branch {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    pub fn is_main(&self) -> bool {
        self.name() == MAIN
    }

    /// The newest snapshot, with the newest schema, which may be newer than the snapshot's.
    pub async fn head(&self) -> Result<State> {
        let snapshot = self.latest_snapshot().await?;
        let schema = self.schema(self.latest_schema_id().await?).await?;
        Ok(State::new(self.clone(), schema, snapshot))
    }

    pub async fn at(&self, snapshot: Snapshot) -> Result<State> {
        Ok(State::new(self.clone(), self.schema(snapshot.schema_id()).await?, Some(snapshot)))
    }

    /// The table just before a commit, with the commit's columns unless it dropped or changed some.
    pub async fn before(&self, commit: &State) -> Result<State> {
        let Some(snapshot) = commit.snapshot() else { return Ok(commit.clone()) };
        let previous = if snapshot.id() == 1 { None } else { Some(self.snapshot_on_line(snapshot.id() - 1).await?) };
        let mut schema = commit.schema().clone();
        if let Some(id) = snapshot.provenance().schema_before {
            let earlier = self.schema(id).await?;
            schema =
                if earlier.fields().iter().all(|field| schema.fields().contains(field)) { schema } else { earlier };
        }
        Ok(State::new(self.clone(), schema, previous))
    }

    /// Whether the snapshot is still one of this branch's. An expired one is; one rolled back is not.
    pub async fn still_has(&self, snapshot: &Snapshot) -> Result<bool> {
        match self.snapshot(snapshot.id()).await? {
            Some(found) => Ok(found == *snapshot),
            None => Ok(self.latest_snapshot().await?.is_some_and(|head| head.id() > snapshot.id())),
        }
    }

    /// A live snapshot, or else one that a tag of this branch keeps.
    pub async fn kept_snapshot(&self, id: i64) -> Result<Snapshot> {
        self.find_kept_snapshot(id).await?.ok_or_else(|| {
            Error::not_found(format!("{self} has no snapshot {id}."))
                .hint("It may have expired, or be on another branch.")
        })
    }

    /// The last snapshot made at or before a time.
    pub async fn snapshot_as_of(&self, millis: i64) -> Result<Option<Snapshot>> {
        let ids = self.snapshot_ids().await?;
        let made_by_then = self.count_until(&ids, millis).await?;
        self.first_of(&ids[made_by_then.saturating_sub(1)..made_by_then]).await
    }

    /// The first snapshot made at or after a time.
    pub async fn snapshot_since(&self, millis: i64) -> Result<Option<Snapshot>> {
        let ids = self.snapshot_ids().await?;
        self.first_of(&ids[self.count_until(&ids, millis.saturating_sub(1)).await?..]).await
    }

    /// Every live snapshot, oldest first.
    pub async fn live_snapshots(&self) -> Result<Vec<Snapshot>> {
        self.snapshots(self.snapshot_ids().await?).await
    }

    pub(crate) async fn find_kept_snapshot(&self, id: i64) -> Result<Option<Snapshot>> {
        match self.snapshot(id).await? {
            Some(live) => Ok(Some(live)),
            None => Ok(self.tags_and_pins().await?.into_iter().map(|tag| tag.snapshot).find(|kept| kept.id() == id)),
        }
    }

    pub(crate) async fn latest_snapshot(&self) -> Result<Option<Snapshot>> {
        let hint = self.storage().read(&self.path("snapshot/LATEST")).await?;
        if let Some(id) = hint.and_then(|text| str::from_utf8(&text).ok()?.trim().parse::<i64>().ok())
            && let Some(snapshot) = self.snapshot(id).await?
            && !self.storage().exists(&self.snapshot_path(id + 1)).await?
        {
            return Ok(Some(snapshot));
        }
        match self.snapshot_ids().await?.last() {
            Some(id) => self.snapshot(*id).await,
            None => Ok(None),
        }
    }

    pub(crate) async fn snapshot(&self, id: i64) -> Result<Option<Snapshot>> {
        let path = self.snapshot_path(id);
        self.storage().read(&path).await?.map(|json| Snapshot::parse(&json, &path)).transpose()
    }

    /// Those of `ids` that are still there.
    pub(crate) async fn snapshots(&self, ids: Vec<i64>) -> Result<Vec<Snapshot>> {
        let reads = stream::iter(ids).map(|id| self.snapshot(id)).buffered(PARALLEL_READS);
        Ok(reads.try_collect::<Vec<_>>().await?.into_iter().flatten().collect())
    }

    pub(crate) async fn snapshot_ids(&self) -> Result<Vec<i64>> {
        self.numbered("snapshot").await
    }

    pub(crate) async fn schema_ids(&self) -> Result<Vec<i64>> {
        self.numbered("schema").await
    }

    pub(crate) async fn latest_schema_id(&self) -> Result<i64> {
        self.schema_ids().await?.pop().ok_or_else(|| self.missing())
    }

    pub(crate) async fn schema_file(&self, id: i64) -> Result<Bytes> {
        self.storage().read_existing(&self.schema_path(id)).await
    }

    pub(crate) async fn schema(&self, id: i64) -> Result<Schema> {
        Schema::parse(&self.schema_file(id).await?, &self.schema_path(id))
    }

    /// Oldest first.
    pub(crate) async fn schemas(&self) -> Result<Vec<Schema>> {
        stream::iter(self.schema_ids().await?).map(|id| self.schema(id)).buffered(PARALLEL_READS).try_collect().await
    }

    pub(crate) fn snapshot_path(&self, id: i64) -> String {
        self.path(&format!("snapshot/snapshot-{id}"))
    }

    pub(crate) fn schema_path(&self, id: i64) -> String {
        self.path(&format!("schema/schema-{id}"))
    }

    pub(crate) fn path(&self, relative: &str) -> String {
        format!("{}/{relative}", self.directory())
    }

    pub(crate) fn directory(&self) -> String {
        if self.is_main() {
            self.table.path.to_string()
        } else {
            format!("{}/branch/branch-{}", self.table.path, self.name)
        }
    }

    pub(crate) fn storage(&self) -> &Storage {
        self.table.storage()
    }

    pub(crate) async fn exists(&self) -> Result<bool> {
        Ok(self.storage().exists(&self.path("schema")).await? && !self.schema_ids().await?.is_empty())
    }

    fn missing(&self) -> Error {
        Error::not_found(format!("Table '{}' has no branch '{}'.", self.table.id, self.name))
    }

    async fn numbered(&self, kind: &str) -> Result<Vec<i64>> {
        let names = self.storage().list(&self.path(kind), &format!("{kind}-")).await?;
        let mut ids: Vec<i64> = names.iter().filter_map(|id| id.parse().ok()).collect();
        ids.sort_unstable();
        Ok(ids)
    }

    async fn first_of(&self, ids: &[i64]) -> Result<Option<Snapshot>> {
        match ids.first() {
            Some(id) => self.snapshot(*id).await,
            None => Ok(None),
        }
    }

    /// How many of `ids` were made at or before a time.
    async fn count_until(&self, ids: &[i64], millis: i64) -> Result<usize> {
        let (mut low, mut high) = (0, ids.len());
        while low < high {
            let middle = low.midpoint(high);
            if self.snapshot(ids[middle]).await?.is_none_or(|snapshot| snapshot.millis() <= millis) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        Ok(low)
    }
}

/// Starts a sentence.
impl std::fmt::Display for Branch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Branch '{}' of '{}'", self.name, self.table.id)
    }
}
