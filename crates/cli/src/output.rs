//! Results go to standard output; progress, notes and errors go to standard error.

use std::io::{BufWriter, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::Arc;

use anabranch_app::RowStream;
use anabranch_files::{RowWriter, cell_texts};
use anabranch_model::{Diff, Error, Job, OrBug, Outcome, Result, Review, ReviewId, Written};
use arrow::array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use comfy_table::{Cell, CellAlignment, Table, presets};
use futures::{StreamExt, TryStreamExt, stream};

use crate::Context;

/// A table needs all its rows to size its columns, so a long result is printed as several.
const ROWS_PER_TABLE: usize = 10_000;
const PREVIEW_ROWS: u64 = 20;
const CLEAR_LINE: &str = "\r\x1b[K";

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Csv,
    Json,
}

pub struct Output {
    format: Format,
    /// Then a program that reads CSV or JSON wants the query's rows alone, and other reports become notes.
    pub has_query: bool,
}

impl Output {
    pub fn new(format: Format) -> Self {
        Self { format, has_query: false }
    }
}

impl Context {
    pub async fn rows(&self, rows: RowStream) -> Result<()> {
        self.print(rows, "NULL").await
    }

    /// Our own lists, where an absent value is left blank.
    pub async fn listing(&self, rows: RowStream) -> Result<()> {
        self.print(rows, "").await
    }

    pub async fn outcome(&self, outcome: Outcome) -> Result<()> {
        match outcome {
            Outcome::Rows { rows } => self.rows(self.app.held(rows.id)?.stream()).await,
            Outcome::Done { message } => {
                note(&message);
                self.report("OK", [("result", Arc::new(StringArray::from(vec!["OK"])) as ArrayRef)]).await
            }
            Outcome::Written { write } => self.written(write).await,
            Outcome::Staged { review } => self.preview(review).await,
            Outcome::Conflicts { rows } => {
                self.rows(self.app.held(rows.id)?.stream()).await?;
                Err(Error::conflict(format!(
                    "{} conflict(s): both sides changed the same cells or rows. Nothing was changed.",
                    rows.row_count
                ))
                .hint("Make the two sides agree, or in a merge choose one: on_conflict => 'source' or 'target'."))
            }
        }
    }

    async fn written(&self, write: Written) -> Result<()> {
        write.notes.iter().for_each(|text| note(text));
        let snapshot = write.snapshot_id.map(|id| format!(", snapshot {id}")).unwrap_or_default();
        let number = |value: Option<i64>| Arc::new(Int64Array::from(vec![value])) as ArrayRef;
        let counts =
            [("inserted", write.counts.inserted), ("updated", write.counts.updated), ("deleted", write.counts.deleted)];
        let fields = counts
            .map(|(name, count)| (name, number(Some(count as i64))))
            .into_iter()
            .chain([("snapshot_id", number(write.snapshot_id))]);
        self.report(&format!("{}: {} ({}{snapshot})", write.table, write.summary, write.branch), fields).await
    }

    async fn preview(&self, review: Review) -> Result<()> {
        let rows = self.app.held(review.diff.rows.id)?;
        if self.output.format == Format::Table && rows.count() > 0 {
            let first = rows.page(0..PREVIEW_ROWS).await?;
            self.rows(RowStream { batches: stream::iter(first).map(Ok).boxed(), ..rows.stream() }).await?;
        }
        let notes = review.notes.into_iter().chain(["Dry run: nothing was changed.".to_owned()]).collect();
        let (counts, summary) = (review.diff.counts, describe_diff(&review.diff));
        self.written(Written { table: review.table, branch: review.branch, snapshot_id: None, counts, summary, notes })
            .await?;
        self.app.discard_review(ReviewId { id: review.id }, &self.job).await
    }

    pub async fn report(
        &self,
        sentence: &str,
        fields: impl IntoIterator<Item = (&'static str, ArrayRef)>,
    ) -> Result<()> {
        let batch = RecordBatch::try_from_iter(fields).or_bug()?;
        match self.output.format {
            Format::Table => print_line(&printable(sentence)),
            _ if self.output.has_query => {
                note(sentence);
                Ok(())
            }
            _ => self.rows(RowStream { schema: batch.schema(), batches: stream::iter([Ok(batch)]).boxed() }).await,
        }
    }

    fn print(&self, rows: RowStream, null: &'static str) -> impl Future<Output = Result<()>> + Send {
        self.job.cancellable(print_rows(self.output.format, rows, null))
    }
}

async fn print_rows(format: Format, RowStream { schema, mut batches }: RowStream, null: &str) -> Result<()> {
    // A query that fails at once prints nothing, not even a header.
    let mut next = batches.try_next().await?;
    clear_progress();
    if format != Format::Table {
        let out = BufWriter::with_capacity(1 << 16, std::io::stdout());
        let mut writer =
            if format == Format::Csv { RowWriter::csv(out, &schema) } else { RowWriter::json(out, &schema) };
        while let Some(batch) = next {
            writer.write(&batch)?;
            next = batches.try_next().await?;
        }
        return writer.finish().map(drop);
    }
    let mut table = Table::new();
    table
        .load_style(presets::ASCII_BORDERS_ONLY_CONDENSED)
        .set_header(schema.fields().iter().map(|field| printable(field.name())));
    let mut filled = table.clone();
    while let Some(batch) = next {
        let columns = batch.columns().iter().map(|column| cell_texts(column)).collect::<Result<Vec<_>>>()?;
        for row in 0..batch.num_rows() {
            if filled.row_count() == ROWS_PER_TABLE {
                print_line(&std::mem::replace(&mut filled, table.clone()).to_string())?;
            }
            filled.add_row(columns.iter().zip(schema.fields()).map(|(texts, field)| {
                let alignment = if field.data_type().is_numeric() { CellAlignment::Right } else { CellAlignment::Left };
                Cell::new(printable(texts[row].as_deref().unwrap_or(null))).set_alignment(alignment)
            }));
        }
        next = batches.try_next().await?;
    }
    print_line(&filled.to_string())
}

pub fn describe_diff(diff: &Diff) -> String {
    let columns =
        (!diff.changed_columns.is_empty()).then(|| format!("changed columns: {}", diff.changed_columns.join(", ")));
    [diff.counts.to_string()]
        .into_iter()
        .chain(columns)
        .chain(diff.schema_changes.clone())
        .collect::<Vec<_>>()
        .join("; ")
}

pub fn note(text: &str) {
    clear_progress();
    let _ = writeln!(std::io::stderr(), "{}", printable(text));
}

pub fn report(error: &Error) -> ExitCode {
    let place = error.position.map(|at| format!(" (line {}, column {})", at.line, at.column)).unwrap_or_default();
    note(&format!("error: {}{place}", error.message));
    error.hint.iter().for_each(|hint| note(&format!("hint: {hint}")));
    ExitCode::FAILURE
}

pub fn job_with_progress() -> Job {
    if !std::io::stderr().is_terminal() {
        return Job::default();
    }
    Job::reporting_to(|progress| {
        let percent = progress.fraction.map(|fraction| format!(" {:.0}%", fraction * 100.0)).unwrap_or_default();
        let _ = write!(std::io::stderr(), "{CLEAR_LINE}{}{percent}", printable(&progress.step));
    })
}

fn clear_progress() {
    if std::io::stderr().is_terminal() {
        let _ = write!(std::io::stderr(), "{CLEAR_LINE}");
    }
}

pub fn print_line(text: &str) -> Result<()> {
    clear_progress();
    writeln!(std::io::stdout(), "{text}").map_err(output_failed)
}

fn output_failed(cause: std::io::Error) -> Error {
    Error::storage(format!("Cannot write the result: {cause}"))
}

/// So that a cell's text cannot command the terminal.
fn printable(text: &str) -> String {
    text.chars()
        .flat_map(|c| if c.is_control() && c != '\n' { c.escape_default().collect() } else { vec![c] })
        .collect()
}
