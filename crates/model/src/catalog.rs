//! Catalogs, the tables in them, and the versions of a table.

use std::collections::BTreeMap;
use std::fmt;

use crate::Connection;

pub const MAIN: &str = "main";

wire! {
    pub struct CatalogInfo {
        #[serde(flatten)]
        pub connection: Connection,
        pub is_sample: bool,
    }

    pub struct OpenWarehouse {
        pub location: String,
    }

    pub struct CatalogId {
        pub catalog: String,
    }

    pub struct DatabaseId {
        pub catalog: String,
        pub database: String,
    }

    pub struct TableEntry {
        pub name: String,
        /// A Hive Metastore lists other kinds of table too, which cannot be opened.
        pub is_paimon: bool,
    }

    #[derive(Eq, Hash)]
    pub struct TableId {
        pub catalog: String,
        pub database: String,
        pub table: String,
    }

    /// One state of a table. Only a branch can be written to.
    #[derive(Eq)]
    #[serde(tag = "kind")]
    pub enum Version {
        /// The branch's head, with its latest schema.
        Branch { branch: String },
        Tag { branch: String, tag: String },
        Snapshot { branch: String, id: i64 },
    }

    pub struct TableVersion {
        pub table: TableId,
        pub version: Version,
    }

    pub struct TableInfo {
        pub columns: Vec<Column>,
        pub primary_key: Vec<String>,
        pub partition_keys: Vec<String>,
        pub options: BTreeMap<String, String>,
        pub comment: Option<String>,
        /// Absent until the first commit.
        pub snapshot_id: Option<i64>,
    }

    pub struct Column {
        pub name: String,
        /// As SQL spells it: `DECIMAL(10, 2)`.
        pub sql_type: String,
        pub is_numeric: bool,
        pub nullable: bool,
        pub comment: Option<String>,
        pub default: Option<String>,
    }
}

impl Version {
    pub fn head(branch: impl Into<String>) -> Self {
        Self::Branch { branch: branch.into() }
    }

    pub fn branch(&self) -> &str {
        let (Self::Branch { branch } | Self::Tag { branch, .. } | Self::Snapshot { branch, .. }) = self;
        branch
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Branch { branch } => write!(f, "branch '{branch}'"),
            Self::Tag { tag, .. } => write!(f, "tag '{tag}'"),
            Self::Snapshot { branch, id } => write!(f, "snapshot {id} of '{branch}'"),
        }
    }
}

impl fmt::Display for TableId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.database, self.table)
    }
}
