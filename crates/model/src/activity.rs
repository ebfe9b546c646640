//! What was done from this computer, and undoing it.

use crate::{TableId, WriteOptions};

wire! {
    pub struct ListActivity {
        pub limit: u32,
    }

    /// One operation on an open catalog. Lists have the newest first.
    pub struct Activity {
        pub id: String,
        pub time_millis: i64,
        pub table: Option<TableId>,
        pub description: String,
        pub statement: Option<String>,
        pub can_undo: bool,
    }

    pub struct UndoActivity {
        pub id: String,
        pub write: WriteOptions,
    }
}
