//! Bringing files into a table, and writing rows out to a file.

use std::collections::BTreeMap;

use crate::{Column, Page, TableId, WriteOptions};

wire! {
    pub struct InspectFiles {
        pub paths: Vec<String>,
        pub read: ReadOptions,
        /// An existing table, whose types then drive the parsing.
        pub target: Option<ImportTarget>,
    }

    /// Overrides. Whatever is absent is detected.
    #[derive(Default)]
    pub struct ReadOptions {
        /// A WHATWG label: `utf-8`, `windows-1252`.
        pub encoding: Option<String>,
        pub delimiter: Option<char>,
        /// The line that holds the column names, from 1; 0 for none.
        pub header_line: Option<u64>,
        pub date_order: Option<DateOrder>,
        pub decimal_mark: Option<DecimalMark>,
        pub sheet: Option<String>,
        /// SQL types by column name.
        pub types: BTreeMap<String, String>,
        /// Read what looks like a footer, and rows of bare separators, as data.
        #[serde(default)]
        #[ts(as = "Option<bool>", optional)]
        pub keep_all_rows: bool,
        /// Read the fields that a row lacks at its end as NULL, where it would be a bad row.
        #[serde(default)]
        #[ts(as = "Option<bool>", optional)]
        pub fill_short_rows: bool,
    }

    #[derive(Copy, Eq)]
    pub enum DateOrder {
        Dmy,
        Mdy,
    }

    #[derive(Copy, Eq)]
    pub enum DecimalMark {
        Point,
        Comma,
    }

    pub struct FileInspection {
        pub layout: FileLayout,
        pub columns: Vec<Column>,
        pub first_rows: Page,
        pub row_count: u64,
        /// What the file cannot settle. An import is refused until each is answered.
        pub questions: Vec<Question>,
        /// What a user should know: "Lines 1-3 are a title, and are left out".
        pub notes: Vec<String>,
        /// The target's columns that the file lacks.
        pub missing_columns: Vec<String>,
        /// The file's columns that the target lacks.
        pub extra_columns: Vec<String>,
        /// A table name made from the file's.
        pub suggested_name: String,
        /// How a file with these columns was last imported, if one was.
        #[serde(default)]
        #[ts(optional = nullable)]
        pub remembered: Option<RememberedImport>,
    }

    pub struct RememberedImport {
        pub target: ImportTarget,
        pub mode: ImportMode,
        pub read: ReadOptions,
        pub extra_columns: ExtraColumns,
    }

    /// What was detected, or given.
    #[serde(tag = "kind", rename_all_fields = "camelCase")]
    pub enum FileLayout {
        Csv { encoding: String, delimiter: char, header_line: u64 },
        Parquet,
        Workbook { sheet: String, sheets: Vec<String>, header_line: u64 },
    }

    pub struct Question {
        pub about: Ambiguity,
        pub column: String,
        pub line: u64,
        /// A value that reads two ways.
        pub example: String,
    }

    #[derive(Copy, Eq)]
    pub enum Ambiguity {
        DateOrder,
        DecimalMark,
    }

    pub struct ImportTarget {
        pub table: TableId,
        pub branch: String,
    }

    pub struct Import {
        pub paths: Vec<String>,
        pub read: ReadOptions,
        /// A missing database or table is created.
        pub target: ImportTarget,
        pub mode: ImportMode,
        /// The primary key of a new table.
        pub key: Vec<String>,
        /// The partition columns of a new table.
        pub partition_by: Vec<String>,
        #[serde(default)]
        #[ts(as = "Option<ExtraColumns>", optional)]
        pub extra_columns: ExtraColumns,
        /// A CSV file for rows with a bad value or a repeated key. With none, such a row is an error.
        #[serde(default)]
        #[ts(optional = nullable)]
        pub rejects: Option<String>,
        pub write: WriteOptions,
    }

    /// What becomes of the file's columns that the table lacks.
    #[derive(Copy, Default, Eq)]
    pub enum ExtraColumns {
        #[default]
        Refuse,
        Add,
        Skip,
    }

    #[derive(Copy, Default, Eq)]
    pub enum ImportMode {
        /// Add the rows. A key that the table already holds is an error.
        #[default]
        Append,
        /// Replace the table's rows; on a partitioned table, those of the file's partitions.
        Overwrite,
        /// Add new keys and replace existing ones.
        Upsert,
    }

    pub struct ExportRows {
        /// Of a `RowSet`.
        pub id: u32,
        /// Its suffix chooses the format: `.csv`, `.parquet` or `.xlsx`.
        pub path: String,
        /// For programs: CSV that imports to the same values, with no cell guarded.
        pub exact: bool,
    }

    #[derive(Copy, Eq)]
    pub struct Exported {
        pub rows: u64,
        /// Cells marked as text, which a spreadsheet would otherwise take for formulas.
        pub guarded_cells: u64,
    }
}
