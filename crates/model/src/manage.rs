//! What menus and forms do to databases, tables, schemas and files.

use crate::{BranchId, Column, DatabaseId, TableId, TagId, Version, WriteOptions};

wire! {
    #[serde(tag = "kind", rename_all_fields = "camelCase")]
    pub enum Manage {
        CreateDatabase { database: DatabaseId },
        /// With its tables.
        DropDatabase { database: DatabaseId },
        /// `isNumeric` is ignored.
        CreateTable { table: TableId, columns: Vec<Column>, primary_key: Vec<String>, partition_keys: Vec<String> },
        DropTable { table: TableId },
        RenameTable { table: TableId, to: String },
        RenameBranch { branch: BranchId, to: String },
        RenameTag { tag: TagId, to: String },
        /// `to` must be a commit of the tag's own branch. `retain` counts from now, as in `30d` or
        /// `12h`; with none the tag is kept for good.
        ReplaceTag { tag: TagId, to: Version, retain: Option<String> },
    }

    /// One new schema for one branch. A dry run answers with a sentence on what would change.
    pub struct AlterTable {
        pub of: BranchId,
        /// In order, so each names columns as the one before left them.
        pub edits: Vec<SchemaEdit>,
        pub write: WriteOptions,
    }

    #[serde(tag = "kind", rename_all_fields = "camelCase")]
    pub enum SchemaEdit {
        Add { column: Column },
        Drop { column: String },
        Rename { column: String, to: String },
        Retype { column: String, sql_type: String },
        SetNullable { column: String, nullable: bool },
        SetDefault { column: String, default: Option<String> },
        Describe { column: String, comment: String },
        /// To the front, with no `after`.
        Move { column: String, after: Option<String> },
        SetOption { key: String, value: Option<String> },
        SetComment { comment: String },
    }

    /// Lists have the newest first.
    pub struct SchemaVersion {
        pub id: i64,
        pub time_millis: i64,
        /// One sentence each; none for the first schema.
        pub changes: Vec<String>,
    }

    pub struct PartitionFiles {
        /// `day=2024-05-01/region=eu`; empty in a table with no partitions.
        pub name: String,
        pub buckets: u64,
        pub files: u64,
        pub bytes: u64,
        /// In a keyed table this counts superseded rows too, until they are compacted.
        pub records: u64,
        pub written_millis: Option<i64>,
    }

    pub struct CompactFiles {
        pub of: BranchId,
        /// By name. With none, all of them.
        pub partitions: Vec<String>,
        pub write: WriteOptions,
    }
}
