//! A table's commits, branches and tags, and the requests that change them.

use crate::{TableId, Version};

wire! {
    pub struct ReadHistory {
        pub table: TableId,
        /// How many commits to read back from each branch's head.
        pub depth: u32,
    }

    pub struct History {
        /// Newest first, and every commit before its parents.
        pub commits: Vec<Commit>,
        /// Main first.
        pub branches: Vec<BranchInfo>,
        /// Without the fork tags that pin branches.
        pub tags: Vec<TagInfo>,
        /// Whether a greater depth would find more.
        pub has_more: bool,
    }

    pub struct Commit {
        /// Tells commits apart. Snapshot ids do not: every branch counts on from its fork.
        pub key: String,
        /// The branch that holds it; main, where several do.
        pub branch: String,
        pub snapshot_id: i64,
        /// Opens this commit's rows.
        pub version: Version,
        /// Keys: the commit before it, then the one that a merge took in. Either may be
        /// missing from the list, because it has expired or lies past the depth.
        pub parents: Vec<String>,
        /// Commits between this one and its first parent, or the start, have expired.
        pub follows_gap: bool,
        pub kind: CommitKind,
        pub message: Option<String>,
        pub author: Option<String>,
        /// What it did, in rows: "3 inserted, 1 deleted".
        pub summary: String,
        pub time_millis: i64,
    }

    #[derive(Copy, Eq)]
    pub enum CommitKind {
        Append,
        Overwrite,
        Compact,
        Analyze,
    }

    pub struct BranchInfo {
        pub name: String,
        /// The key of its newest commit; absent on an empty branch.
        pub head: Option<String>,
        /// Commits that it has and main lacks.
        pub ahead: u64,
        /// Commits that main has and it lacks.
        pub behind: u64,
    }

    pub struct TagInfo {
        pub name: String,
        pub branch: String,
        /// The key of the tagged commit.
        pub commit: String,
        pub snapshot_id: i64,
        pub expires_millis: Option<i64>,
    }

    /// The columns are `_snapshot`, `_time`, `_author`, `_message`, then a diff's. Oldest first.
    pub struct ReadRowHistory {
        pub of: BranchId,
        /// In the order of the primary key.
        pub key: Vec<String>,
    }

    /// Runs a query that gives one value at commit after commit of a branch.
    pub struct TraceValue {
        pub of: BranchId,
        /// The table's plain name in it means each commit in turn.
        pub query: String,
        /// Snapshot ids, both included. With none, the whole history.
        pub between: Option<(i64, i64)>,
    }

    pub struct Trace {
        /// Oldest first, without compactions. Of a long history, an even sample.
        pub points: Vec<TracePoint>,
    }

    pub struct TracePoint {
        /// The commit's key.
        pub commit: String,
        pub snapshot_id: i64,
        pub time_millis: i64,
        pub message: Option<String>,
        pub value: Option<String>,
        /// Why the query failed here: a column may not have existed yet.
        pub problem: Option<String>,
        /// Whether commits were left out since the point before. Trace between the two to see them.
        pub follows_skipped: bool,
    }

    /// Makes a branch or a tag.
    pub struct CreateRef {
        pub table: TableId,
        pub name: String,
        pub from: Version,
    }

    pub struct BranchId {
        pub table: TableId,
        pub branch: String,
    }

    pub struct TagId {
        pub table: TableId,
        pub branch: String,
        pub tag: String,
    }
}
