//! Ancestry, which Paimon does not record. It is worked out from the snapshots that branches have
//! in common, so it holds for branches that other engines made.
//!
//! A commit follows the next older one that any branch holding it still has, live or tagged. A
//! merge also lists the commits that it took in, unless a later revert or restore cancels it.

use std::collections::{BTreeMap, HashMap, HashSet};

use anabranch_model::{Error, MAIN, Result, Version};
use futures::{StreamExt, TryStreamExt, stream};

use super::Tag;
use crate::{Branch, Provenance, Snapshot, State, Table};

const PARALLEL_BRANCHES: usize = 8;

pub struct Lineage {
    pub(super) commits: HashMap<String, Commit>,
    /// Main first.
    pub(super) chains: Vec<Chain>,
}

pub(super) struct Commit {
    pub snapshot: Snapshot,
    pub provenance: Provenance,
    previous: Vec<String>,
    /// Places in `chains`.
    pub holders: Vec<usize>,
}

/// What one branch has.
pub(super) struct Chain {
    pub branch: Branch,
    /// The ids of all its live snapshots, loaded or not.
    pub live: Vec<i64>,
    pub tags: Vec<Tag>,
    pub loaded: BTreeMap<i64, Snapshot>,
}

pub enum MergeBase {
    /// The target has every commit of the source, which may still have changed its schema since.
    UpToDate(State),
    Common(State),
}

impl Lineage {
    /// Complete for the two branches; for the others, their ends and tags are enough.
    pub async fn of(a: &Branch, b: &Branch) -> Result<Self> {
        Self::load(a.table(), |name| if name == a.name() || name == b.name() { usize::MAX } else { 1 }).await
    }

    /// Reads each branch's newest `depth` snapshots, its tags, and the points where others may join it.
    pub(crate) async fn load(table: &Table, depth: impl Fn(&str) -> usize) -> Result<Self> {
        let list = async |branch: Branch| {
            let (live, tags) = futures::try_join!(branch.snapshot_ids(), branch.tags_and_pins())?;
            Ok::<_, Error>(Chain { branch, live, tags, loaded: BTreeMap::new() })
        };
        let others = async {
            let branches = stream::iter(table.branches().await?.into_iter().skip(1));
            branches.map(list).buffered(PARALLEL_BRANCHES).try_collect::<Vec<_>>().await
        };
        let (main, mut chains) = futures::try_join!(list(table.branch_unchecked(MAIN)), others)?;
        chains.insert(0, main);
        let ends =
            |chain: &Chain| [chain.live.first(), chain.live.last()].into_iter().flatten().copied().collect::<Vec<_>>();
        let joints: HashSet<i64> = chains
            .iter()
            .flat_map(|chain| ends(chain).into_iter().chain(chain.tags.iter().map(|tag| tag.snapshot.id())))
            .collect();
        let fetch = |chain: &Chain| {
            let (branch, recent) = (chain.branch.clone(), chain.live.len().saturating_sub(depth(chain.branch.name())));
            let wanted = chain.live.iter().enumerate().filter(|(at, id)| *at >= recent || joints.contains(id));
            let wanted = wanted.map(|(_, id)| *id).collect();
            async move { branch.remembered_snapshots(wanted).await }
        };
        let fetches: Vec<_> = chains.iter().map(fetch).collect();
        let fetched: Vec<_> = stream::iter(fetches).buffered(PARALLEL_BRANCHES).try_collect().await?;
        for (chain, live) in chains.iter_mut().zip(fetched) {
            // A live snapshot overrules a tag that a rollback left behind.
            let tagged = chain
                .tags
                .iter()
                .map(|tag| tag.snapshot.clone())
                .filter(|tagged| chain.live.last().is_some_and(|head| tagged.id() <= *head));
            chain.loaded = tagged.chain(live).map(|snapshot| (snapshot.id(), snapshot)).collect();
        }

        let mut commits = HashMap::<String, Commit>::new();
        for (place, chain) in chains.iter().enumerate() {
            let mut previous = None;
            for snapshot in chain.loaded.values() {
                let new = || Commit {
                    snapshot: snapshot.clone(),
                    provenance: snapshot.provenance(),
                    previous: Vec::new(),
                    holders: Vec::new(),
                };
                let commit = commits.entry(snapshot.key().to_owned()).or_insert_with(new);
                commit.previous.extend(previous.replace(snapshot.key().to_owned()));
                commit.holders.push(place);
            }
        }
        Ok(Self { commits, chains })
    }

    /// The nearest commit that both descend from.
    pub async fn merge_base(&self, source: &State, target: &State) -> Result<MergeBase> {
        let (theirs, ours) = (self.ancestors(self.head_key(source)?), self.ancestors(self.head_key(target)?));
        match source.snapshot() {
            None => return Ok(MergeBase::UpToDate(shared_start(source, target).await?)),
            Some(head) if ours.contains(head.key()) => {
                return Ok(MergeBase::UpToDate(self.base_at(&self.commits[head.key()], source, target).await?));
            }
            _ => {}
        }
        let common: HashSet<&str> = theirs.intersection(&ours).copied().collect();
        let followed: HashSet<&str> = common
            .iter()
            .filter_map(|key| self.commits.get(*key))
            .flat_map(|commit| &commit.previous)
            .map(String::as_str)
            .collect();
        let mut nearest: HashSet<&str> = common.difference(&followed).copied().collect();
        for candidate in nearest.clone() {
            let beneath = self.ancestors(Some(candidate));
            nearest.retain(|other| *other == candidate || !beneath.contains(other));
        }
        let refusal = |why: &str| {
            let (source, target) = (source.branch().name(), target.branch().name());
            Error::refused(format!("Cannot merge '{source}' into '{target}': {why}."))
                .hint(format!("replace_branch makes '{target}' read exactly as '{source}'."))
        };
        match Vec::from_iter(nearest).as_slice() {
            [] if self.started_apart(source, target) => Ok(MergeBase::Common(shared_start(source, target).await?)),
            [only] if self.commits.contains_key(*only) => {
                Ok(MergeBase::Common(self.base_at(&self.commits[*only], source, target).await?))
            }
            [] | [_] => Err(refusal("the last commit that they had in common has expired or was dropped")),
            _ => Err(refusal("they have merged each other's changes in a way that leaves no single common commit")),
        }
    }

    /// An ALTER is no commit, so the schema that both sides started from can be newer than the
    /// commit's own: the one that a merge took in, or the last that the two branches share.
    async fn base_at(&self, commit: &Commit, source: &State, target: &State) -> Result<State> {
        let holders = || commit.holders.iter().map(|place| &self.chains[*place].branch);
        let holds = |state: &&State| holders().any(|holder| holder.name() == state.branch().name());
        let branch =
            [source, target].into_iter().find(holds).map_or(&self.chains[commit.holders[0]].branch, State::branch);
        let own = branch.at(commit.snapshot.clone()).await?;
        let merges = [source, target].into_iter().flat_map(|side| self.in_force(side.snapshot().map(Snapshot::key)));
        let taken =
            merges.filter(|merge| merge.provenance.took.first().map(String::as_str) == Some(commit.snapshot.key()));
        let mut newest = own.schema().clone();
        for (id, made_millis) in taken.filter_map(|merge| merge.provenance.took_schema) {
            // By its date too, since another branch may have given its own schema the same id.
            let schema =
                branch.schema(id).await.ok().filter(|schema| schema.time_millis() == made_millis && id > newest.id());
            newest = schema.unwrap_or(newest);
        }
        if holds(&source) && holds(&target) {
            let shared = shared_start(source, target).await?.schema().clone();
            newest = if shared.id() > newest.id() { shared } else { newest };
        }
        Ok(own.with_schema(newest))
    }

    /// What a merge or replace must record: the commits that it brings, head first, and the merges
    /// that those cancel.
    pub fn taken_by(&self, source: &State, target: &State) -> Result<(Vec<String>, Vec<String>)> {
        let head = self.head_key(source)?;
        let (theirs, ours) = (self.ancestors(head), self.ancestors(self.head_key(target)?));
        let mut new: Vec<&str> = theirs.difference(&ours).copied().filter(|key| Some(*key) != head).collect();
        new.sort_unstable();
        let own_chain: HashSet<&str> =
            self.line(self.head_key(target)?).iter().map(|commit| commit.snapshot.key()).collect();
        let in_force = self.in_force(head).into_iter().filter(|commit| !ours.contains(commit.snapshot.key()));
        let cancels =
            in_force.flat_map(|commit| &commit.provenance.cancels).filter(|key| own_chain.contains(key.as_str()));
        Ok((head.into_iter().chain(new).map(String::from).collect(), cancels.cloned().collect()))
    }

    /// The merges, reverts and restores of `head`'s own line that `version` does not include.
    pub fn cancelled_by_restoring(&self, version: &State, head: &State) -> Result<Vec<String>> {
        let kept: HashSet<&str> =
            self.line(version.snapshot().map(Snapshot::key)).iter().map(|commit| commit.snapshot.key()).collect();
        let undone = self.line(self.head_key(head)?).into_iter().filter(|commit| !kept.contains(commit.snapshot.key()));
        Ok(undone
            .filter(|commit| commit.provenance.shapes_lineage())
            .map(|commit| commit.snapshot.key().to_owned())
            .collect())
    }

    /// Every commit that some branch other than main descends from.
    pub(super) fn reached_by_branches(&self) -> HashSet<&str> {
        self.chains[1..].iter().flat_map(|chain| self.ancestors(chain.head())).collect()
    }

    /// With the commit itself. Some may no longer exist.
    pub(super) fn ancestors<'a>(&'a self, key: Option<&'a str>) -> HashSet<&'a str> {
        let taken = self.in_force(key).into_iter().flat_map(|commit| &commit.provenance.took).map(String::as_str);
        self.line(key).into_iter().map(|commit| commit.snapshot.key()).chain(taken).collect()
    }

    /// The commit and those before it, newest first, leaving merges aside.
    pub(super) fn line(&self, key: Option<&str>) -> Vec<&Commit> {
        let (mut line, mut seen, mut waiting) = (Vec::new(), HashSet::new(), Vec::from_iter(key));
        while let Some(key) = waiting.pop() {
            if let Some(commit) = self.commits.get(key).filter(|_| seen.insert(key)) {
                waiting.extend(commit.previous.iter().map(String::as_str));
                line.push(commit);
            }
        }
        line.sort_by_key(|commit| -commit.snapshot.id());
        line
    }

    /// The nearest older commit on its line.
    pub(super) fn parent(&self, commit: &Commit) -> Option<&Commit> {
        commit.previous.iter().map(|key| &self.commits[key]).max_by_key(|parent| parent.snapshot.id())
    }

    /// The line without its cancelled commits. A cancelled revert cancels nothing.
    fn in_force(&self, key: Option<&str>) -> Vec<&Commit> {
        let (mut line, mut cancelled) = (self.line(key), HashSet::new());
        line.retain(|commit| {
            let counts = !cancelled.contains(commit.snapshot.key());
            cancelled.extend(commit.provenance.cancels.iter().filter(|_| counts).map(String::as_str));
            counts
        });
        line
    }

    fn head_key<'a>(&self, head: &'a State) -> Result<Option<&'a str>> {
        match head.snapshot().map(Snapshot::key) {
            Some(key) if !self.commits.contains_key(key) => {
                Err(Error::conflict(format!("{} was rolled back just now.", head.branch())))
            }
            key => Ok(key),
        }
    }

    /// Whether the two lines are known to share no commit, not merely to have lost the record of it.
    fn started_apart(&self, a: &State, b: &State) -> bool {
        let first = |state: &State| {
            self.line(state.snapshot().map(Snapshot::key)).pop().filter(|commit| commit.snapshot.id() == 1)
        };
        // Where the other's first commit has expired, only one made on a branch is surely not that same commit.
        let is_own = |state: &State| {
            first(state).is_some_and(|commit| {
                commit.provenance.branch.as_deref().is_some_and(|made_on| made_on != anabranch_model::MAIN)
            })
        };
        b.snapshot().is_none()
            || first(a).is_some() && first(b).is_some()
            || is_own(a) && b.branch().is_main()
            || is_own(b) && a.branch().is_main()
    }
}

impl Branch {
    /// One of its own, or one from before its fork, which the branch that it came from holds.
    pub async fn snapshot_on_line(&self, id: i64) -> Result<Snapshot> {
        if self.find_kept_snapshot(id).await?.is_none() {
            let (lineage, head) = (Lineage::load(self.table(), |_| 1).await?, self.latest_snapshot().await?);
            let later =
                lineage.line(head.as_ref().map(Snapshot::key)).into_iter().filter(|commit| commit.snapshot.id() >= id);
            for holder in later.flat_map(|commit| &commit.holders).collect::<HashSet<_>>() {
                if let Some(inherited) = lineage.chains[*holder].branch.find_kept_snapshot(id).await? {
                    return Ok(inherited);
                }
            }
        }
        self.kept_snapshot(id).await
    }
}

impl Chain {
    pub fn head(&self) -> Option<&str> {
        self.loaded.values().next_back().map(Snapshot::key)
    }

    /// How to open one of its commits.
    pub fn version(&self, id: i64) -> Version {
        Version::Snapshot { branch: self.branch.name().to_owned(), id }
    }
}

impl Provenance {
    /// Whether undoing the commit changes what its branch descends from.
    pub fn shapes_lineage(&self) -> bool {
        !self.took.is_empty() || !self.cancels.is_empty()
    }
}

/// The empty table, with the last schema that both have.
async fn shared_start(source: &State, target: &State) -> Result<State> {
    let (theirs, ours) = (source.branch().schemas().await?, target.branch().schemas().await?);
    let shared = theirs.into_iter().zip(ours).take_while(|(a, b)| a == b).last();
    Ok(shared.map_or_else(|| target.emptied(), |(schema, _)| target.emptied().with_schema(schema)))
}
