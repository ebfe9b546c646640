//! Carries a source's rows to the table's writer, and accounts for each one that does not get there.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anabranch_files::{BadRows, Batch, RejectsFile, Source};
use anabranch_lake::{Batches, Engine, Schema};
use anabranch_model::*;
use anabranch_query::{Filling, Origin, default_value};
use arrow::array::RecordBatch;
use futures::{StreamExt, stream};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use super::keys::{Clashes, KeyLog};

/// How many rows set aside are named in the notes. The file has them all.
const ROWS_NAMED: usize = 5;

pub(super) struct Feed {
    source: Arc<Source>,
    /// The source's columns that the table has.
    supplied: Vec<usize>,
    filling: Filling,
    clashes: Arc<Clashes>,
    bad_rows: BadRows,
    tally: Tally,
}

#[derive(Default)]
pub(super) struct Tally {
    pub written: u64,
    /// Absent where a key may come twice.
    pub keys: Option<KeyLog>,
    set_aside: u64,
    first_reasons: Vec<String>,
    /// With its path. Absent in a dry run.
    rejects: Option<(RejectsFile, String)>,
}

impl Feed {
    pub fn new(source: Arc<Source>, schema: &Schema, request: &Import, clashes: Arc<Clashes>) -> Result<Self> {
        let in_table = |(at, field): (usize, &arrow::datatypes::FieldRef)| {
            Some((at, (schema.arrow().index_of(field.name()).ok()?, Origin::Given)))
        };
        let (supplied, columns): (Vec<_>, Vec<_>) =
            source.schema.fields().iter().enumerate().filter_map(in_table).unzip();
        // Only an upsert can erase what a stored row has in a column that the file lacks.
        let mut defaults = Vec::new();
        if request.mode != ImportMode::Upsert && !merges_keys(schema) {
            for name in &source.missing_columns {
                let column = schema.position(name)?;
                defaults.push((column, default_value(&schema.fields()[column])?));
            }
        }
        let mut tally = Tally::default();
        if schema.is_keyed() && !merges_keys(schema) {
            tally.keys = Some(KeyLog::new(schema)?);
        }
        if let Some(path) = &request.rejects {
            if source.reads(Path::new(path)) {
                return Err(Error::invalid(format!("{path} is being imported, so rows cannot be set aside into it.")));
            }
            if request.write.mode != WriteMode::DryRun {
                tally.rejects = Some((RejectsFile::create(Path::new(path), &source.schema)?, path.clone()));
            }
        }
        let bad_rows = if request.rejects.is_some() { BadRows::SetAside } else { BadRows::Stop };
        Ok(Self { filling: Filling::new(schema, &columns, &defaults)?, source, supplied, clashes, bad_rows, tally })
    }

    /// Whole rows of the table, and the tally once they have all been taken.
    pub fn start(mut self, job: &Job) -> Result<(Batches, JoinHandle<Result<Tally>>)> {
        let batches = self.source.batches(self.bad_rows, job)?;
        let (sender, mut receiver) = mpsc::channel(2);
        let feeding = tokio::task::spawn_blocking(move || {
            for batch in batches {
                let rows = batch.and_then(|batch| self.take(batch));
                let failure = rows.as_ref().err().cloned();
                sender.blocking_send(rows).map_err(|_| Error::cancelled())?;
                failure.map_or(Ok(()), Err)?;
            }
            Ok(self.tally)
        });
        Ok((stream::poll_fn(move |context| receiver.poll_recv(context)).boxed(), feeding))
    }

    fn take(&mut self, mut batch: Batch) -> Result<RecordBatch> {
        batch.set_rows_aside(self.clashes.within(&batch))?;
        let rows = match self.filled(&batch.rows) {
            Ok(rows) => rows,
            // A limit that only the table knows, such as the length of a VARCHAR.
            Err(_) => {
                let misfit = |row| Some((row, self.filled(&batch.rows.slice(row, 1)).err()?.message));
                let misfits =
                    (0..batch.rows.num_rows()).filter_map(misfit).map(|(row, message)| (row, as_clause(&message)));
                batch.set_rows_aside(misfits.collect::<BTreeMap<_, _>>())?;
                self.filled(&batch.rows)?
            }
        };
        for row in &batch.set_aside {
            if self.bad_rows == BadRows::Stop {
                return Err(self.source.refusal(batch.file, row));
            }
            self.tally.set_aside += 1;
            if self.tally.first_reasons.len() < ROWS_NAMED {
                self.tally.first_reasons.push(format!("{}: {}.", self.source.place(batch.file, row.line), row.reason));
            }
            if let Some((file, _)) = &mut self.tally.rejects {
                file.add(&self.source.file_names[batch.file], row)?;
            }
        }
        if let Some(keys) = &mut self.tally.keys {
            keys.add(&rows, &batch)?;
        }
        self.tally.written += rows.num_rows() as u64;
        Ok(rows)
    }

    fn filled(&self, rows: &RecordBatch) -> Result<RecordBatch> {
        self.filling.rows(rows.project(&self.supplied).or_bug()?.columns(), rows.num_rows())
    }
}

impl Tally {
    pub fn all_written(written: u64) -> Self {
        Self { written, ..Self::default() }
    }

    /// Saves the rows set aside, and returns notes on them. That comes before the commit, so that
    /// no row is ever in neither place.
    pub fn finish(self, source: &Source) -> Result<Vec<String>> {
        let Self { written, set_aside, first_reasons, rejects, .. } = self;
        if written + set_aside != source.row_count {
            return Err(Error::internal(format!(
                "Of {} rows read, {written} were written and {set_aside} set aside.",
                source.row_count
            )));
        }
        let place =
            rejects.map(|(file, path)| file.finish().map(|()| format!(" in {path}"))).transpose()?.unwrap_or_default();
        let account = format!("{} rows read: {written} written, {set_aside} set aside{place}.", source.row_count);
        Ok((set_aside > 0).then_some(account).into_iter().chain(first_reasons).collect())
    }
}

/// Whether rows of one key add up, so that a repeated key loses nothing.
fn merges_keys(schema: &Schema) -> bool {
    schema.is_keyed() && matches!(schema.engine(), Engine::Aggregation | Engine::PartialUpdate)
}

fn as_clause(sentence: &str) -> String {
    sentence.trim_end_matches('.').replacen("Column", "column", 1)
}
