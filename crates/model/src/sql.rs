//! Running SQL. A script is split first, so a syntax error anywhere in it runs nothing.

use crate::{BranchId, Outcome, Position, WriteOptions};

wire! {
    pub struct SplitSql {
        pub script: String,
    }

    pub struct SqlStatement {
        pub text: String,
        pub start: Position,
    }

    pub struct RunSql {
        pub statement: SqlStatement,
        pub scope: SqlScope,
        pub write: WriteOptions,
        #[serde(default)]
        #[ts(as = "Option<SqlEngine>", optional)]
        pub engine: SqlEngine,
    }

    #[derive(Copy, Default, Eq)]
    pub enum SqlEngine {
        #[default]
        Local,
        /// The connection's `spark.connect.uri`. A write there has no review, so it must be on a branch.
        Spark,
    }

    /// What a name means when the statement leaves part of it out.
    pub struct SqlScope {
        pub catalog: String,
        pub database: Option<String>,
        /// This table's plain name means this branch. While it is not main, a write to any
        /// other table has to name its branch, so that nothing lands on main by accident.
        pub checkout: Option<BranchId>,
    }

    pub struct SqlResult {
        pub outcome: Outcome,
        /// For the next statement: `USE` and `SWITCH` change it.
        pub scope: SqlScope,
    }
}
