//! A table and its branches, and the schema and snapshot files that each branch keeps.

use std::ops::RangeInclusive;
use std::sync::Arc;

use anabranch_model::{Error, MAIN, Result, TableId, Version};
use bytes::Bytes;
use futures::future::try_join_all;
use futures::{StreamExt, TryStreamExt, stream};
use paimon::io::FileIO;

use crate::catalog::{Keeper, Site};
use crate::storage::Storage;
use crate::{Schema, Snapshot, State, Warehouse, names};

/// How many small files are read at once.
pub(crate) const PARALLEL_READS: usize = 32;
const MAX_HINTED_SNAPSHOTS: i64 = 10_000_000;

#[derive(Clone)]
pub struct Table {
    pub(crate) warehouse: Warehouse,
    id: Arc<TableId>,
    site: Arc<Site>,
}

/// The only thing that can be written to. A tag or a past snapshot never becomes one.
#[derive(Clone)]
pub struct Branch {
    table: Table,
    name: Arc<str>,
}

impl Table {
    pub(crate) fn new(warehouse: Warehouse, id: TableId, site: Site) -> Self {
        Self { warehouse, id: Arc::new(id), site: Arc::new(site) }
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
        let names = self.storage().list(&format!("{}/branch", self.path()), "branch-").await?;
        let find = async |name: String| {
            let branch = self.branch_unchecked(&name);
            Ok::<_, Error>(branch.exists().await?.then_some(branch))
        };
        let found: Vec<_> = stream::iter(names).map(find).buffered(PARALLEL_READS).try_collect().await?;
        Ok([self.branch_unchecked(MAIN)].into_iter().chain(found.into_iter().flatten()).collect())
    }

    pub async fn open(&self, version: &Version) -> Result<State> {
        let branch = self.branch(version.branch()).await?;
        match version {
            Version::Branch { .. } => branch.head().await,
            Version::Tag { tag, .. } => branch.at(branch.tag(tag).await?.snapshot).await,
            Version::Snapshot { id, .. } => branch.at(branch.snapshot_on_line(*id).await?).await,
        }
    }

    pub fn require_writable(&self) -> Result<()> {
        self.warehouse.require_writable()
    }

    pub(crate) fn path(&self) -> &str {
        &self.site.path
    }

    pub(crate) fn storage(&self) -> &Storage {
        &self.site.storage
    }

    pub(crate) fn file_io(&self) -> &FileIO {
        &self.site.file_io
    }

    /// Every change to the table goes through this.
    pub(crate) fn keeper(&self) -> Result<&dyn Keeper> {
        self.require_writable().map(|()| self.site.keeper.as_ref())
    }

    pub(crate) fn branch_unchecked(&self, name: &str) -> Branch {
        Branch { table: self.clone(), name: name.into() }
    }
}

impl Branch {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The table's name, as Java spells it with a branch.
    pub fn qualified_name(&self) -> String {
        let table = &self.table.id.table;
        if self.is_main() { table.clone() } else { format!("{table}$branch_{}", self.name) }
    }

    pub fn is_main(&self) -> bool {
        self.name() == MAIN
    }

    /// The newest snapshot, with the newest schema, which may be newer than the snapshot's.
    pub async fn head(&self) -> Result<State> {
        let latest_schema = async || self.schema(self.latest_schema_id().await?).await;
        let (snapshot, mut schema) = futures::try_join!(self.latest_snapshot(), latest_schema())?;
        if snapshot.as_ref().is_some_and(|snapshot| snapshot.schema_id() > schema.id()) {
            schema = latest_schema().await?;
        }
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

    /// At most `most` live snapshots, evenly spread over a range of ids and with both its ends. Oldest first.
    pub async fn sample_snapshots(&self, within: RangeInclusive<i64>, most: usize) -> Result<Vec<Snapshot>> {
        let mut ids = self.snapshot_ids().await?;
        ids.retain(|id| within.contains(id));
        let count = ids.len().min(most);
        self.snapshots((0..count).map(|place| ids[place * (ids.len() - 1) / (count - 1).max(1)]).collect()).await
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
        if let Some(id) = self.hint("LATEST").await?
            && let (Some(snapshot), false) = futures::try_join!(self.snapshot(id), self.has_snapshot(id + 1))?
        {
            return Ok(Some(snapshot));
        }
        match self.numbered("snapshot").await?.last() {
            Some(id) => self.snapshot(*id).await,
            None => Ok(None),
        }
    }

    pub(crate) async fn has_snapshot(&self, id: i64) -> Result<bool> {
        self.storage().exists(&self.snapshot_path(id)).await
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

    /// Live ids have no gaps, so hints that hold save listing a long history.
    pub(crate) async fn snapshot_ids(&self) -> Result<Vec<i64>> {
        if let (first, Some(last)) = futures::try_join!(self.hint("EARLIEST"), self.hint("LATEST"))? {
            let first = first.unwrap_or(1);
            let around = [first - 1, first, last, last + 1].map(|id| self.has_snapshot(id));
            if last - first < MAX_HINTED_SNAPSHOTS && try_join_all(around).await? == [false, true, true, false] {
                return Ok((first..=last).collect());
            }
        }
        self.numbered("snapshot").await
    }

    /// As `snapshots`, but fetches only those that it has not seen.
    pub(crate) async fn remembered_snapshots(&self, ids: Vec<i64>) -> Result<Vec<Snapshot>> {
        let cache = &self.table.warehouse.0.caches.snapshots;
        let mut known = cache.get(&self.directory()).map(Arc::unwrap_or_clone).unwrap_or_default();
        if let Some(newest) = known.values().max_by_key(|snapshot| snapshot.id())
            && self.snapshot(newest.id()).await?.as_ref() != Some(newest)
        {
            known.clear();
        }
        let fetched = self.snapshots(ids.iter().copied().filter(|id| !known.contains_key(id)).collect()).await?;
        known.extend(fetched.into_iter().map(|snapshot| (snapshot.id(), snapshot)));
        let (found, count) = (ids.iter().filter_map(|id| known.get(id).cloned()).collect(), known.len());
        cache.insert(self.directory(), Arc::new(known), count);
        Ok(found)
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
            self.table.path().to_owned()
        } else {
            format!("{}/branch/branch-{}", self.table.path(), self.name)
        }
    }

    pub(crate) fn storage(&self) -> &Storage {
        self.table.storage()
    }

    pub(crate) async fn exists(&self) -> Result<bool> {
        Ok(!self.schema_ids().await?.is_empty())
    }

    fn missing(&self) -> Error {
        Error::not_found(format!("Table '{}' has no branch '{}'.", self.table.id, self.name))
    }

    async fn hint(&self, name: &str) -> Result<Option<i64>> {
        let text = self.storage().read(&self.path(&format!("snapshot/{name}"))).await?;
        let id = text.and_then(|text| str::from_utf8(&text).ok()?.trim().parse().ok());
        Ok(id.filter(|id| (1..i64::MAX).contains(id)))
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
