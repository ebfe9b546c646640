//! `anabranch import` and `export`.

use std::path::PathBuf;
use std::sync::Arc;

use anabranch_model::{
    self as model, DateOrder, DecimalMark, Error, ExtraColumns, ImportMode, ImportTarget, MAIN, ReadOptions, Result,
};
use arrow::array::{ArrayRef, UInt64Array};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::output::note;
use crate::{Context, Writing};

#[derive(clap::Args)]
pub struct Import {
    /// CSV, Parquet or Excel files, or folders of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
    /// A missing database or table is created
    #[arg(long, value_name = "DB.TABLE")]
    into: String,
    #[arg(long)]
    branch: Option<String>,
    /// On a partitioned table, overwrite replaces only the file's partitions
    #[arg(long, default_value = "append", value_parser = one_of([("append", ImportMode::Append), ("overwrite", ImportMode::Overwrite), ("upsert", ImportMode::Upsert)]))]
    mode: ImportMode,
    /// The primary key of a new table
    #[arg(long, value_name = "COL,..", value_delimiter = ',')]
    key: Vec<String>,
    /// The partition columns of a new table
    #[arg(long, value_name = "COL,..", value_delimiter = ',')]
    partition_by: Vec<String>,
    /// Add the file's other columns to the table
    #[arg(long)]
    add_columns: bool,
    /// Leave out the file's other columns
    #[arg(long, conflicts_with = "add_columns")]
    skip_extra_columns: bool,
    /// Set rows with a bad value or a repeated key aside into this CSV file, and import the rest
    #[arg(long, value_name = "FILE")]
    rejects: Option<String>,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    reading: Reading,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading (detected unless given)")]
struct Reading {
    #[arg(long, value_parser = one_of([("dmy", DateOrder::Dmy), ("mdy", DateOrder::Mdy)]))]
    date_order: Option<DateOrder>,
    #[arg(long, value_parser = one_of([("point", DecimalMark::Point), ("comma", DecimalMark::Comma)]))]
    decimal: Option<DecimalMark>,
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Such as utf-8, utf-16le or windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// One character, or tab
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<char>,
    /// The line that holds the column names; 0 for none
    #[arg(long, value_name = "N")]
    header_line: Option<u64>,
    /// The SQL type of a new column
    #[arg(long = "type", value_name = "COL=TYPE", value_parser = pair)]
    types: Vec<(String, String)>,
    /// Read what looks like a footer, and empty rows, as data
    #[arg(long)]
    keep_all_rows: bool,
    /// Read the fields that a row lacks at its end as NULL
    #[arg(long)]
    fill_short_rows: bool,
}

#[derive(clap::Args)]
pub struct Export {
    /// DB.TABLE, a version such as DB.TABLE@tag(x), or a query
    #[arg(value_name = "TABLE_OR_QUERY")]
    source: String,
    /// Ending in .csv, .parquet or .xlsx
    #[arg(long, value_name = "FILE")]
    to: PathBuf,
    /// For programs: leave text that looks like a formula as it is
    #[arg(long)]
    exact: bool,
}

impl Import {
    pub async fn run(self, context: Context) -> Result<()> {
        let (table, in_name) = context.app.table_id(&context.scope, &self.into)?;
        let branch = match (in_name, self.branch) {
            (Some(one), Some(other)) if one != other => {
                return Err(Error::invalid(format!("--into names the branch '{one}', and --branch names '{other}'.")));
            }
            (one, other) => one.or(other).unwrap_or_else(|| MAIN.to_owned()),
        };
        let extra_columns = match (self.add_columns, self.skip_extra_columns) {
            (true, _) => ExtraColumns::Add,
            (_, true) => ExtraColumns::Skip,
            _ => ExtraColumns::Refuse,
        };
        let trimmed = |names: Vec<String>| names.iter().map(|name| name.trim().to_owned()).collect();
        let request = model::Import {
            paths: self.files,
            read: self.reading.into(),
            target: ImportTarget { table, branch },
            mode: self.mode,
            key: trimmed(self.key),
            partition_by: trimmed(self.partition_by),
            extra_columns,
            rejects: self.rejects,
            write: self.writing.options(),
        };
        context.outcome(context.app.import(request, &context.job).await?).await
    }
}

impl From<Reading> for ReadOptions {
    fn from(given: Reading) -> Self {
        let Reading {
            date_order,
            decimal: decimal_mark,
            sheet,
            encoding,
            delimiter,
            header_line,
            types,
            keep_all_rows,
            fill_short_rows,
        } = given;
        Self {
            date_order,
            decimal_mark,
            sheet,
            encoding,
            delimiter,
            header_line,
            types: types.into_iter().collect(),
            keep_all_rows,
            fill_short_rows,
        }
    }
}

impl Export {
    pub async fn run(self, context: Context) -> Result<()> {
        let exported =
            context.app.export_named(&context.scope, &self.source, &self.to, self.exact, &context.job).await?;
        if exported.guarded_cells > 0 {
            note(&format!(
                "{} cell(s) were guarded: marked as text, so that a spreadsheet does not run them as formulas.",
                exported.guarded_cells
            ));
        }
        let fields = [("rows", exported.rows), ("guarded_cells", exported.guarded_cells)];
        let fields = fields.map(|(name, count)| (name, Arc::new(UInt64Array::from(vec![count])) as ArrayRef));
        context.report(&format!("{} row(s) exported to {}", exported.rows, self.to.display()), fields).await
    }
}

fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    let chosen = move |given: String| {
        choices.iter().find(|(name, _)| *name == given).map(|(_, value)| *value).ok_or("it is not a choice")
    };
    PossibleValuesParser::new(choices.map(|(name, _)| name)).try_map(chosen)
}

fn delimiter(text: &str) -> Result<char, std::char::ParseCharError> {
    if matches!(text, "tab" | "\\t") { Ok('\t') } else { text.parse() }
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned())).ok_or("it has no '='")
}
