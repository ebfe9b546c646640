//! What the grid does with rows: sort, filter, profile and edit. Columns go by their place in the row set.

use crate::{BranchId, TableVersion, WriteOptions};

/// Cells as `Page` gives them.
pub type Cells = Vec<Option<String>>;

wire! {
    /// Makes a new row set from the one with this id, which stays open.
    pub struct ViewRows {
        pub id: u32,
        /// A row must pass them all.
        pub filters: Vec<Filter>,
        pub sort: Vec<SortKey>,
    }

    pub struct Filter {
        pub column: u32,
        pub test: Test,
        /// Read in the column's type. Ignored by `isNull` and `isNotNull`.
        pub value: String,
    }

    #[derive(Copy, Eq)]
    pub enum Test {
        Equals,
        /// Keeps NULL too.
        Differs,
        Below,
        AtMost,
        Above,
        AtLeast,
        /// In the value's text, ignoring case.
        Contains,
        IsNull,
        IsNotNull,
    }

    /// NULL comes last either way.
    pub struct SortKey {
        pub column: u32,
        pub descending: bool,
    }

    pub struct ProfileColumn {
        pub id: u32,
        pub column: u32,
    }

    pub struct Profile {
        pub rows: u64,
        pub nulls: u64,
        /// Absent for nested and binary values, as are the range and the bars.
        pub distinct: Option<u64>,
        pub is_distinct_estimated: bool,
        pub min: Option<String>,
        pub max: Option<String>,
        /// Ranges in order, or else the commonest values, commonest first.
        pub is_histogram: bool,
        pub bars: Vec<Bar>,
    }

    pub struct Bar {
        pub label: String,
        pub count: u64,
        /// Keep exactly the bar's rows.
        pub filters: Vec<Filter>,
    }

    /// Each is the reason why that cannot be done here, or absent if it can.
    pub struct EditRules {
        pub insert: Option<String>,
        pub update: Option<String>,
        pub delete: Option<String>,
        /// One for each column: why its cells cannot change in a stored row.
        pub columns: Vec<Option<String>>,
    }

    pub struct CheckValues {
        pub of: TableVersion,
        pub values: Vec<TypedValue>,
    }

    pub struct TypedValue {
        pub column: u32,
        pub text: Option<String>,
    }

    #[serde(tag = "kind")]
    pub enum CheckedValue {
        /// As the grid will show it once it is stored: `1.5` in a DECIMAL(5, 2) is `1.50`.
        Fits { text: Option<String> },
        Unfit { reason: String },
    }

    pub struct EditRows {
        pub of: BranchId,
        /// The names of the cells in each edit. Refused if the table has other columns by now.
        pub columns: Vec<String>,
        pub edits: Vec<RowEdit>,
        pub write: WriteOptions,
    }

    /// Whole rows. Each edit takes one stored row, also where several are identical. A key may change.
    pub struct RowEdit {
        /// As it was read. Absent for a new row.
        pub before: Option<Cells>,
        /// Absent for a deleted row.
        pub after: Option<Cells>,
    }

    /// An edit that cannot go ahead: its row has changed or gone, or its new key is taken.
    pub struct StaleEdit {
        /// Its place in `edits`.
        pub edit: u32,
        pub reason: String,
        /// The row that has its key now, if there is one.
        pub stored: Option<Cells>,
    }
}
