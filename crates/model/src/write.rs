//! What every write shares: how it is committed, what it reports, and its review.

use crate::{Diff, RowCounts, RowSet, TableId, Version};

wire! {
    #[derive(Default)]
    pub struct WriteOptions {
        pub mode: WriteMode,
        pub message: Option<String>,
        /// The user's word that the streaming job which lately wrote this table has stopped.
        #[serde(default)]
        #[ts(as = "Option<bool>", optional)]
        pub job_stopped: bool,
    }

    #[derive(Copy, Default, Eq)]
    pub enum WriteMode {
        #[default]
        Commit,
        /// Stage changes to rows and hold them for `commit_review`. Anything else is done at once.
        Review,
        /// As `review`, but nothing is done at once, and the review cannot be committed.
        DryRun,
    }

    #[serde(tag = "kind")]
    pub enum Outcome {
        /// The result of a query.
        Rows { rows: RowSet },
        /// A statement that changes no rows has run.
        Done { message: String },
        Written { write: Written },
        /// Nothing is committed until `commit_review`.
        Staged { review: Review },
        /// A merge or revert needs choices; nothing was changed. The columns of `rows` are
        /// `key`, `column`, `base`, `source` and `target`; `column` is NULL where a whole row conflicts.
        Conflicts { rows: RowSet },
    }

    pub struct Written {
        pub table: TableId,
        pub branch: String,
        /// Absent when there was nothing to change.
        pub snapshot_id: Option<i64>,
        pub counts: RowCounts,
        /// "3 inserted, 1 deleted".
        pub summary: String,
        pub notes: Vec<String>,
    }

    pub struct Review {
        pub id: u32,
        pub table: TableId,
        pub branch: String,
        pub diff: Diff,
        /// The message that the commit gets unless the user gives another. Absent for a
        /// fast-forward, whose commits keep their own.
        pub message: Option<String>,
        pub notes: Vec<String>,
        /// Whether it can be committed to a new branch instead. Not a fast-forward or a new table.
        pub can_branch: bool,
    }

    pub struct CommitReview {
        pub id: u32,
        pub message: Option<String>,
        /// Makes this branch, and commits there instead. If the name is refused, the review stays open.
        #[serde(default)]
        #[ts(optional)]
        pub new_branch: Option<String>,
    }

    pub struct ReviewId {
        pub id: u32,
    }

    pub struct Promote {
        pub table: TableId,
        pub source: String,
        pub target: String,
        pub method: Promotion,
        pub write: WriteOptions,
    }

    #[serde(tag = "kind")]
    pub enum Promotion {
        /// Refused, with kind `conflict`, if the target has moved.
        FastForward,
        Merge { choices: MergeChoices },
        Replace,
    }

    #[derive(Default)]
    pub struct MergeChoices {
        /// Settles every conflict that `cells` does not.
        pub all: Option<Side>,
        pub cells: Vec<CellChoice>,
        /// Columns that identify a row of a table with no primary key.
        pub key: Vec<String>,
    }

    /// Settles one listed conflict, named by its `key` and `column` values.
    pub struct CellChoice {
        pub key: String,
        pub column: Option<String>,
        pub side: Side,
    }

    #[derive(Copy, Eq)]
    pub enum Side {
        Source,
        Target,
    }

    /// One new commit that makes `branch` read as `version` did.
    pub struct Restore {
        pub table: TableId,
        pub branch: String,
        pub version: Version,
        pub write: WriteOptions,
    }

    /// One new commit that takes back an earlier one of `branch`, and keeps those after it.
    pub struct Revert {
        pub table: TableId,
        pub branch: String,
        pub snapshot_id: i64,
        pub write: WriteOptions,
    }

    /// Sent while a command runs.
    pub struct Progress {
        /// "Writing rows".
        pub step: String,
        /// From 0 to 1, where the total is known.
        pub fraction: Option<f64>,
    }
}
