//! A share of a version's rows that can be read by itself, in parallel with the others.

use anabranch_model::{OrBug, Result};
use arrow::array::{ArrayRef, RecordBatch, Scalar};
use arrow::compute::filter_record_batch;
use arrow::compute::kernels::cmp;
use futures::{StreamExt, TryStreamExt, stream};
use paimon::DataSplit;

use super::{Comparison, Condition, FileRead, Merge};
use crate::batches::{BATCH_ROWS, in_order};
use crate::file_set::DataFile;
use crate::{Batches, State, batch_of, lazily};

#[derive(Clone)]
pub struct Part {
    pub(crate) state: State,
    pub(crate) source: Source,
    pub(crate) first_row_id: Option<u64>,
}

#[derive(Clone)]
pub(crate) enum Source {
    /// No other file bears on its rows.
    File(DataFile),
    /// Keyed files that overlap, within limits on the first key column.
    Merged { files: Vec<DataFile>, limits: Vec<Limit> },
    /// Planned by the crate, for a table with a special layout.
    Split(Box<DataSplit>),
}

/// `AtLeast`, `Below` or `AtMost` a single value. Unlike a condition, it holds exactly.
#[derive(Clone, Debug)]
pub(crate) struct Limit(pub Comparison, pub ArrayRef);

impl Part {
    pub(crate) fn new(state: &State, source: Source) -> Self {
        Self { state: state.clone(), source, first_row_id: None }
    }

    pub(crate) fn file(&self) -> Option<&DataFile> {
        if let Source::File(file) = &self.source { Some(file) } else { None }
    }

    /// One part after another, decoded in parallel.
    pub fn read_all(parts: &[Part], columns: &[usize], conditions: &[Condition]) -> Batches {
        in_order(parts.iter().map(|part| part.read(columns, conditions)).collect())
    }

    /// With no conditions, the same rows come in the same order every time.
    pub fn read(&self, columns: &[usize], conditions: &[Condition]) -> Batches {
        let (part, columns, mut conditions) = (self.clone(), columns.to_vec(), conditions.to_vec());
        lazily(async move {
            if let Some(file) = part.file().filter(|_| !conditions.is_empty()) {
                // Under any condition the crate fetches row groups one by one, and each in two steps.
                let written = part.state.schema_of(file).await?;
                conditions.retain(|condition| !condition.passes_most_rows(part.state.schema(), &written, file));
            }
            part.open(&columns, conditions)
        })
    }

    /// Where the metadata tells.
    pub fn known_rows(&self) -> Option<u64> {
        self.file()?.live_rows()
    }

    /// Equal for parts that hold the same rows.
    pub fn content(&self) -> String {
        match &self.source {
            Source::File(file) => format!("{:?}", file.content()),
            Source::Merged { files, limits } => {
                format!("{:?} {limits:?}", files.iter().map(DataFile::content).collect::<Vec<_>>())
            }
            Source::Split(split) => {
                format!(
                    "{:?} {:?}",
                    split.data_files().iter().map(|file| &file.file_name).collect::<Vec<_>>(),
                    split.data_deletion_files()
                )
            }
        }
    }

    /// Enough to choose the smaller side of a join.
    pub fn estimated_rows(&self) -> u64 {
        match &self.source {
            Source::File(file) => file.meta.row_count as u64,
            Source::Merged { files, .. } => files.iter().map(|file| file.meta.row_count as u64).sum(),
            Source::Split(split) => split.row_count().max(0) as u64,
        }
    }

    pub async fn count(&self) -> Result<u64> {
        match self.known_rows() {
            Some(rows) => Ok(rows),
            None => self.read(&[], &[]).try_fold(0, async |rows, batch| Ok(rows + batch.num_rows() as u64)).await,
        }
    }

    fn open(self, columns: &[usize], conditions: Vec<Condition>) -> Result<Batches> {
        let schema = self.state.schema();
        let output = std::sync::Arc::new(schema.arrow().project(columns).or_bug()?);
        if let Some(rows) = self.known_rows().filter(|_| columns.is_empty()) {
            let lengths =
                (0..rows as usize).step_by(BATCH_ROWS).map(move |start| BATCH_ROWS.min(rows as usize - start));
            return Ok(stream::iter(lengths).map(move |rows| batch_of(&output, Vec::new(), rows)).boxed());
        }
        let read = FileRead::new(&self.state, if columns.is_empty() { &[0] } else { columns });
        let batches = match self.source {
            Source::File(file) => read.matching(conditions).raw(file),
            Source::Split(split) => read.split(*split),
            Source::Merged { files, limits } => merged(&self.state, files, limits, columns, conditions)?,
        };
        let trim = move |batch: RecordBatch| {
            batch_of(&output, batch.columns()[..output.fields().len()].to_vec(), batch.num_rows())
        };
        Ok(batches.map(move |batch| trim(batch?)).boxed())
    }
}

/// `columns` come first in each batch.
fn merged(
    state: &State,
    files: Vec<DataFile>,
    limits: Vec<Limit>,
    columns: &[usize],
    mut conditions: Vec<Condition>,
) -> Result<Batches> {
    let schema = state.schema();
    let keys = schema.sort_columns();
    conditions.retain(|condition| keys.contains(&condition.column));
    let mut columns = columns.to_vec();
    if !columns.contains(&keys[0]) {
        columns.push(keys[0]);
    }
    let first_key = columns.iter().position(|column| *column == keys[0]).unwrap_or_default();
    let conditions_for = |files: &[DataFile]| {
        let crosses = |limit: &&Limit| {
            limit.opposite(state).is_none_or(|beyond| files.iter().any(|file| beyond.admits_place(schema, file)))
        };
        limits.iter().filter(crosses).filter_map(|limit| limit.condition(state)).chain(conditions.clone()).collect()
    };
    let batches = Merge::of(state, files).rows(&columns, conditions_for)?;
    Ok(batches.map(move |batch| limits.iter().try_fold(batch?, |batch, limit| limit.apply(&batch, first_key))).boxed())
}

impl Limit {
    pub fn condition(&self, state: &State) -> Option<Condition> {
        Condition::new(state.schema(), state.schema().sort_columns()[0], self.0, &self.1)
    }

    fn opposite(&self, state: &State) -> Option<Condition> {
        let comparison = match self.0 {
            Comparison::AtLeast => Comparison::Below,
            Comparison::Below => Comparison::AtLeast,
            _ => Comparison::Above,
        };
        Self(comparison, self.1.clone()).condition(state)
    }

    fn apply(&self, batch: &RecordBatch, column: usize) -> Result<RecordBatch> {
        let compare = match self.0 {
            Comparison::AtLeast => cmp::gt_eq,
            Comparison::Below => cmp::lt,
            _ => cmp::lt_eq,
        };
        filter_record_batch(batch, &compare(batch.column(column), &Scalar::new(&self.1)).or_bug()?).or_bug()
    }
}
