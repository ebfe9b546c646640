//! Rows that the window pages through: a table's, a query's or a diff's.

use crate::{Column, TableId, Version};

wire! {
    /// A fixed list of rows, held by the backend until `close_rows`. Later commits do not change it.
    pub struct RowSet {
        pub id: u32,
        pub columns: Vec<Column>,
        pub row_count: u64,
    }

    pub struct RowSetId {
        pub id: u32,
    }

    pub struct ReadRows {
        pub id: u32,
        pub offset: u64,
        pub limit: u32,
    }

    pub struct Page {
        /// Every value is text, so none passes through a JavaScript number. NULL is null.
        pub rows: Vec<Vec<Option<String>>>,
    }

    pub struct DiffVersions {
        pub table: TableId,
        /// Absent for the empty table before a first commit.
        pub from: Option<Version>,
        pub to: Version,
    }

    pub struct Diff {
        pub counts: RowCounts,
        /// The columns that differ in at least one updated row.
        pub changed_columns: Vec<String>,
        /// One sentence each: "Added column note STRING".
        pub schema_changes: Vec<String>,
        /// The first column, `_change`, is `insert`, `delete`, or `update_before` with its
        /// `update_after` in the next row. The updates come first. A table with no key has none.
        pub rows: RowSet,
    }

    #[derive(Copy, Default, Eq)]
    pub struct RowCounts {
        pub inserted: u64,
        pub updated: u64,
        pub deleted: u64,
    }
}

/// "3 inserted, 1 deleted".
impl std::fmt::Display for RowCounts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let parts = [(self.inserted, "inserted"), (self.updated, "updated"), (self.deleted, "deleted")];
        let parts: Vec<_> =
            parts.iter().filter(|(count, _)| *count > 0).map(|(count, verb)| format!("{count} {verb}")).collect();
        if parts.is_empty() { f.write_str("no rows changed") } else { f.write_str(&parts.join(", ")) }
    }
}
