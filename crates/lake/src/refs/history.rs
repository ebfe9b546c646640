//! The lineage as people see it: commits in order, branches with their distance from main, and tags.

use std::collections::{BinaryHeap, HashMap};

use anabranch_model::{self as model, BranchInfo, CommitKind, History, Result, TagInfo};

use super::Lineage;
use super::lineage::{Chain, Commit};
use crate::Table;

impl Table {
    pub async fn history(&self, depth: usize) -> Result<History> {
        let lineage = Lineage::load(self, |_| depth).await?;
        let main = lineage.chains[0].head();
        let branch = |chain: &Chain| BranchInfo {
            name: chain.branch.name().to_owned(),
            head: chain.head().map(String::from),
            ahead: lineage.distance(chain.head(), main),
            behind: lineage.distance(main, chain.head()),
        };
        let mut tags = Vec::new();
        for chain in &lineage.chains {
            tags.extend(chain.tags.iter().filter(|tag| !tag.is_pin()).map(|tag| TagInfo {
                name: tag.name.clone(),
                branch: chain.branch.name().to_owned(),
                commit: tag.snapshot.key().to_owned(),
                snapshot_id: tag.snapshot.id(),
                expires_millis: tag.expires_millis(),
            }));
        }
        Ok(History {
            commits: children_first(lineage.commits.values().map(|commit| lineage.describe(commit)).collect()),
            branches: lineage.chains.iter().map(branch).collect(),
            tags,
            has_more: lineage.chains.iter().any(|chain| chain.live.iter().any(|id| !chain.loaded.contains_key(id))),
        })
    }
}

impl Lineage {
    /// How many commits of `head`'s line `other` lacks. Known compactions change no row, and do not count.
    fn distance(&self, head: Option<&str>, other: Option<&str>) -> u64 {
        let theirs = self.ancestors(other);
        let lacking = self.line(head).into_iter().filter(|commit| !theirs.contains(commit.snapshot.key()));
        let span =
            |commit: &Commit| commit.snapshot.id() - self.parent(commit).map_or(0, |parent| parent.snapshot.id());
        lacking.map(|commit| (span(commit) - i64::from(commit.snapshot.is_compaction())) as u64).sum()
    }

    fn describe(&self, commit: &Commit) -> model::Commit {
        let (snapshot, provenance) = (&commit.snapshot, &commit.provenance);
        let id = snapshot.id();
        let holders = || commit.holders.iter().map(|place| &self.chains[*place]);
        let is_live_before = |chain: &&Chain| chain.live.binary_search(&(id - 1)).is_ok();
        let on_main = holders().find(|chain| chain.branch.is_main());
        let home = on_main.or_else(|| holders().find(is_live_before)).unwrap_or(&self.chains[commit.holders[0]]);
        let parent = self.parent(commit);
        let is_adjacent = parent.map_or(0, |parent| parent.snapshot.id()) == id - 1;
        let is_past_depth = !is_adjacent && holders().any(|chain| is_live_before(&chain));
        let first_parent = match parent {
            _ if is_past_depth => Some(format!("before-{}", snapshot.key())),
            Some(parent) => Some(parent.snapshot.key().to_owned()),
            // The first parent stays first, even where there is none.
            None => (!provenance.took.is_empty()).then(|| format!("before-{}", snapshot.key())),
        };
        let kind = match snapshot.commit_kind() {
            paimon::spec::CommitKind::APPEND => CommitKind::Append,
            paimon::spec::CommitKind::OVERWRITE => CommitKind::Overwrite,
            paimon::spec::CommitKind::COMPACT => CommitKind::Compact,
            paimon::spec::CommitKind::ANALYZE => CommitKind::Analyze,
        };
        let records = snapshot.delta_record_count().unwrap_or(0);
        let summary = provenance.summary.clone().unwrap_or_else(|| match kind {
            CommitKind::Append => format!("{records} records written"),
            CommitKind::Overwrite => format!("overwrite, {records:+} records"),
            CommitKind::Compact => "compaction".to_owned(),
            CommitKind::Analyze => "statistics".to_owned(),
        });
        model::Commit {
            key: snapshot.key().to_owned(),
            branch: home.branch.name().to_owned(),
            snapshot_id: id,
            version: home.version(id),
            parents: first_parent.into_iter().chain(provenance.took.first().cloned()).collect(),
            follows_gap: !is_adjacent && !is_past_depth,
            kind,
            message: provenance.message.clone(),
            author: provenance.author.clone(),
            summary,
            time_millis: snapshot.millis(),
        }
    }
}

/// Newest first, except that a commit always comes before its parents: writers' clocks differ.
fn children_first(commits: Vec<model::Commit>) -> Vec<model::Commit> {
    let mut children = HashMap::<String, usize>::new();
    commits
        .iter()
        .flat_map(|commit| &commit.parents)
        .for_each(|parent| *children.entry(parent.clone()).or_default() += 1);
    let rank = |commit: &model::Commit| (commit.time_millis, commit.snapshot_id, commit.key.clone());
    let mut ready: BinaryHeap<_> =
        commits.iter().filter(|commit| !children.contains_key(&commit.key)).map(rank).collect();
    let mut waiting: HashMap<_, _> = commits.into_iter().map(|commit| (commit.key.clone(), commit)).collect();
    let mut ordered = Vec::new();
    while let Some(commit) = ready.pop().and_then(|(.., key)| waiting.remove(&key)) {
        for parent in &commit.parents {
            if *children.entry(parent.clone()).and_modify(|count| *count -= 1).or_default() == 0 {
                ready.extend(waiting.get(parent).map(rank));
            }
        }
        ordered.push(commit);
    }
    ordered
}
