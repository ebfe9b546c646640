//! Tags, written as Java writes them, and pins: the permanent tags that keep a fork point or a
//! merge from Java's snapshot expiry.

use std::time::Duration;

use anabranch_model::{Error, Result};
use bytes::Bytes;
use chrono::{Datelike, Local, NaiveDate, Timelike};
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Map, Value, json};

use crate::names::{self, PIN_PREFIX};
use crate::snapshot::{damaged, json_bytes};
use crate::table::PARALLEL_READS;
use crate::{Branch, Snapshot, parse_duration};

const CREATE_TIME: &str = "tagCreateTime";
const TIME_RETAINED: &str = "tagTimeRetained";

#[derive(Clone)]
pub struct Tag {
    pub name: String,
    pub snapshot: Snapshot,
    pub created_millis: Option<i64>,
    pub retained: Option<Duration>,
    /// The file, byte for byte.
    pub content: Bytes,
}

impl Tag {
    pub fn expires_millis(&self) -> Option<i64> {
        self.created_millis?.checked_add(self.retained?.as_millis() as i64)
    }

    pub(crate) fn is_pin(&self) -> bool {
        self.name.starts_with(PIN_PREFIX)
    }

    pub(crate) fn pin_of(snapshot: &Snapshot) -> Self {
        let name = format!("{PIN_PREFIX}{}-{}", snapshot.id(), snapshot.key());
        Self { name, snapshot: snapshot.clone(), created_millis: None, retained: None, content: snapshot.to_bytes() }
    }

    fn parse(name: String, content: Bytes, path: &str) -> Result<Self> {
        let mut json: Map<String, Value> = serde_json::from_slice(&content).map_err(|cause| damaged(path, cause))?;
        let created_millis = json.shift_remove(CREATE_TIME).as_ref().and_then(local_millis);
        let retained =
            json.shift_remove(TIME_RETAINED).and_then(|seconds| Duration::try_from_secs_f64(seconds.as_f64()?).ok());
        let snapshot = Snapshot::from_json(json).map_err(|cause| damaged(path, cause))?;
        Ok(Self { name, snapshot, created_millis, retained, content })
    }
}

impl Branch {
    /// Without the pins.
    pub async fn tags(&self) -> Result<Vec<Tag>> {
        Ok(self.tags_and_pins().await?.into_iter().filter(|tag| !tag.is_pin()).collect())
    }

    pub async fn tag(&self, name: &str) -> Result<Tag> {
        if let Some(tag) = self.find_tag(name).await? {
            return Ok(tag);
        }
        let others = self.tags().await?.into_iter().map(|tag| tag.name);
        Err(Error::not_found(format!("{self} has no tag '{name}'.")).suggest(name, others))
    }

    pub async fn find_tag(&self, name: &str) -> Result<Option<Tag>> {
        names::check("tag", name)?;
        self.read_tag(name.to_owned()).await
    }

    /// Java orders a branch's tags by id alone, so another branch's snapshot would shadow one of its own.
    pub async fn require_own(&self, snapshot: &Snapshot) -> Result<()> {
        match self.kept_snapshot(snapshot.id()).await? == *snapshot {
            true => Ok(()),
            false => Err(Error::refused("A tag can mark only a snapshot of its own branch.")),
        }
    }

    /// With no `retained`, the table's `tag.default-time-retained` applies.
    pub async fn create_tag(&self, name: &str, snapshot: &Snapshot, retained: Option<Duration>) -> Result<()> {
        let head = self.head().await?;
        head.schema().require_snapshots()?;
        let default = head.schema().option("tag.default-time-retained").map(parse_duration).transpose()?;
        self.put_tag(name, tag_file(snapshot, retained.or(default))).await
    }

    /// Creates a tag from the content of its file.
    async fn put_tag(&self, name: &str, content: Bytes) -> Result<()> {
        names::check_new_tag(name)?;
        let tag = Tag::parse(name.to_owned(), content, &self.tag_path(name))?;
        if self.find_tag(name).await?.is_none() && self.table().keeper()?.add_tag(self, &tag).await? {
            return Ok(());
        }
        Err(Error::already_exists(format!("{self} already has a tag '{name}'.")).hint("To move it, use replace_tag."))
    }

    /// Writes that one file and nothing else. Returns the tag as it was.
    pub async fn replace_tag(&self, name: &str, snapshot: &Snapshot, retained: Option<Duration>) -> Result<Tag> {
        self.table().keeper()?.allow("replace a tag")?;
        let old = self.tag(name).await?;
        if old.snapshot != *snapshot || retained.is_some() {
            self.require_unused(&old, "replaced").await?;
        }
        self.storage().replace(&self.tag_path(name), tag_file(snapshot, retained)).await?;
        Ok(old)
    }

    /// Puts a tag's file back as it was, whether or not the tag exists now.
    pub async fn restore_tag(&self, name: &str, content: Bytes) -> Result<()> {
        match self.find_tag(name).await? {
            Some(current) => {
                self.table().keeper()?.allow("replace a tag")?;
                self.require_unused(&current, "replaced").await?;
                self.storage().replace(&self.tag_path(name), content).await
            }
            None => self.put_tag(name, content).await,
        }
    }

    /// Returns the tag as it was. The files that it kept stay.
    pub async fn delete_tag(&self, name: &str) -> Result<Tag> {
        let old = self.tag(name).await?;
        self.require_unused(&old, "deleted").await?;
        self.table().keeper()?.delete_tag(self, name).await?;
        Ok(old)
    }

    pub async fn rename_tag(&self, name: &str, to: &str) -> Result<()> {
        self.table().keeper()?.allow("rename a tag")?;
        let old = self.tag(name).await?;
        self.require_unused(&old, "renamed").await?;
        // After an interrupted rename the tag has both names.
        if name == to || self.find_tag(to).await?.is_none_or(|copy| copy.content != old.content) {
            self.put_tag(to, old.content).await?;
        }
        self.storage().delete(&self.tag_path(name)).await
    }

    /// The tags whose retention has run out, or that were made before `older_than`. Refused if a
    /// branch depends on one of them.
    pub async fn expired_tags(&self, older_than: Option<i64>) -> Result<Vec<Tag>> {
        let now = chrono::Utc::now().timestamp_millis();
        let mut expired = Vec::new();
        for tag in self.tags().await? {
            let created = match tag.created_millis {
                Some(created) => created,
                None => self.storage().modified_millis(&self.tag_path(&tag.name)).await?.unwrap_or(now),
            };
            if tag.expires_millis().is_some_and(|end| end < now) || older_than.is_some_and(|limit| created < limit) {
                self.require_unused(&tag, "expired").await?;
                expired.push(tag);
            }
        }
        Ok(expired)
    }

    pub(crate) async fn tags_and_pins(&self) -> Result<Vec<Tag>> {
        let names = self.storage().list(&self.path("tag"), "tag-").await?;
        let tags: Vec<_> =
            stream::iter(names).map(|name| self.read_tag(name)).buffered(PARALLEL_READS).try_collect().await?;
        Ok(tags.into_iter().flatten().collect())
    }

    /// `snapshot` must be of this branch's own chain: Java orders a branch's tags by id alone.
    pub(crate) async fn pin(&self, snapshot: &Snapshot) -> Result<()> {
        self.table().keeper()?.add_tag(self, &Tag::pin_of(snapshot)).await.map(drop)
    }

    pub(crate) fn tag_path(&self, name: &str) -> String {
        self.path(&format!("tag/tag-{name}"))
    }

    async fn read_tag(&self, name: String) -> Result<Option<Tag>> {
        let path = self.tag_path(&name);
        self.storage().read(&path).await?.map(|content| Tag::parse(name, content, &path)).transpose()
    }

    /// A branch depends on the tag that it was made from, whichever engine made it.
    pub async fn require_unused(&self, tag: &Tag, verb: &str) -> Result<()> {
        let refusal = |why: String| Err(Error::refused(format!("Tag '{}' cannot be {verb}: {why}.", tag.name)));
        if tag.is_pin() {
            return refusal(
                "it protects the files of a branch or a merge, and goes when no branch needs it".to_owned(),
            );
        }
        let pin = Tag::pin_of(&tag.snapshot).name;
        let is_pinned = self.find_tag(&pin).await?.is_some();
        for other in
            self.table().branches().await?.into_iter().filter(|other| !other.is_main() && other.name() != self.name())
        {
            let Some(first) = other.snapshot_ids().await?.first().copied().filter(|first| *first >= tag.snapshot.id())
            else {
                continue;
            };
            let has_copy = other.read_tag(tag.name.clone()).await?.is_some_and(|copy| copy.snapshot == tag.snapshot);
            // What a branch was made from is on its parent, not on its sibling, so a copy may go.
            let is_parent =
                self.is_main() || self.snapshot_ids().await?.first().is_some_and(|own| *own < tag.snapshot.id());
            let starts_here = other.snapshot(first).await?.is_some_and(|first| first == tag.snapshot);
            if is_parent && (has_copy || starts_here && !is_pinned) {
                return refusal(format!("branch '{}' was made from it", other.name()))
                    .map_err(|error: Error| error.hint("Drop that branch first."));
            }
        }
        Ok(())
    }
}

fn tag_file(snapshot: &Snapshot, retained: Option<Duration>) -> Bytes {
    let mut json = snapshot.json().clone();
    if let Some(retained) = retained {
        let now = Local::now();
        let seconds = format!("{}.{:09}", retained.as_secs(), retained.subsec_nanos());
        json.insert(
            CREATE_TIME.into(),
            json!([now.year(), now.month(), now.day(), now.hour(), now.minute(), now.second(), now.nanosecond()]),
        );
        json.insert(TIME_RETAINED.into(), seconds.parse().unwrap_or_default());
    }
    json_bytes(json)
}

/// Java writes a local time as an array, and leaves off zero seconds and nanoseconds.
fn local_millis(time: &Value) -> Option<i64> {
    let part = |at: usize| time.get(at).and_then(Value::as_u64).unwrap_or(0) as u32;
    let time = NaiveDate::from_ymd_opt(part(0) as i32, part(1), part(2))?.and_hms_nano_opt(
        part(3),
        part(4),
        part(5),
        part(6),
    )?;
    Some(time.and_local_timezone(Local).earliest()?.timestamp_millis())
}
