//! Merges the sorted files of a keyed bucket into one row per key, in key order.
//!
//! It works on stretches, not rows: the run with the lowest key gives up everything below the
//! next run's key at once. A large file under a few small edits thus costs little more than the file.

use std::sync::Arc;

use anabranch_model::{OrBug, Result};
use arrow::array::{ArrayRef, AsArray, BooleanArray, Int8Array, Int64Array, RecordBatch};
use arrow::compute::{SortOptions, filter_record_batch};
use arrow::datatypes::{Int8Type, Int64Type, SchemaRef};
use arrow::row::{Row, RowConverter, Rows, SortField};
use futures::{StreamExt, TryStreamExt, stream};

use super::{Condition, FileRead};
use crate::file_set::{DataFile, sorted_runs};
use crate::stretches::{Stretch, gather};
use crate::{Batches, Engine, Explain, RowCodec, Schema, State, batch_of};

pub(crate) struct Merge {
    pub state: State,
    pub files: Vec<DataFile>,
    /// Files whose rows replace the others' outright, whatever the merge engine.
    pub overrides: Vec<DataFile>,
    /// For output that older files still lie beneath.
    pub keep_retractions: bool,
}

/// Paimon's row kinds `-U` and `-D`.
pub(crate) fn is_retraction(kind: i8) -> bool {
    kind == 1 || kind == 3
}

impl Merge {
    pub fn of(state: &State, files: Vec<DataFile>) -> Self {
        Self { state: state.clone(), files, overrides: Vec::new(), keep_retractions: false }
    }

    /// `columns`, then each row's sequence number and kind. `conditions_for` may test only key
    /// columns: a file that dropped a key's newest row would bring an older one to light.
    pub fn rows(self, columns: &[usize], conditions_for: impl Fn(&[DataFile]) -> Vec<Condition>) -> Result<Batches> {
        let schema = self.state.schema();
        let mut wanted = columns.to_vec();
        let mut place = |column: usize| {
            wanted.iter().position(|known| *known == column).unwrap_or_else(|| {
                wanted.push(column);
                wanted.len() - 1
            })
        };
        let keys: Vec<_> = schema.sort_columns().into_iter().map(&mut place).collect();
        let precedence = Precedence::new(schema, schema.sequence_columns().into_iter().map(&mut place).collect())?;
        let fields = wanted.iter().map(|column| schema.fields()[*column].clone()).chain(FileRead::system_fields());
        let layout = paimon::arrow::build_target_arrow_schema(&fields.collect::<Vec<_>>()).explain()?;

        let read = FileRead::new(&self.state, &wanted);
        let mut runs = Vec::new();
        for (files, overrides) in [(self.files, false), (self.overrides, true)] {
            if schema.folds_rows() && !overrides && !files.is_empty() {
                // No file outside these holds their keys, so any number up to their newest will do.
                let newest = files.iter().map(|file| file.meta.max_sequence_number).max().unwrap_or(0);
                let folded = read.clone().matching(conditions_for(&files)).folded(files);
                runs.push(Run::new(as_inserts(folded, layout.clone(), newest), false));
                continue;
            }
            let sorted = sorted_runs(files);
            let read = if sorted.len() > 2 { read.clone().without_read_ahead() } else { read.clone() };
            for run in sorted {
                let open = |file: DataFile| {
                    read.clone().with_system_columns().matching(conditions_for(std::slice::from_ref(&file))).raw(file)
                };
                runs.push(Run::new(
                    stream::iter(run.into_iter().map(open).collect::<Vec<_>>()).flatten().boxed(),
                    overrides,
                ));
            }
        }

        let output = (0..columns.len()).chain([wanted.len(), wanted.len() + 1]).collect();
        let codec = RowCodec::of_columns(&layout, &keys)?;
        let merger = Merger { runs, keys, codec, precedence, layout, output, keep_retractions: self.keep_retractions };
        Ok(merger.into_stream())
    }

    /// For rows that are in no file yet. Each run has the table's columns, sequence number and kind, as
    /// does the result, in which retractions stay.
    pub fn runs(schema: &Schema, layout: SchemaRef, runs: Vec<Batches>) -> Result<Batches> {
        let keys = schema.sort_columns();
        let merger = Merger {
            runs: runs.into_iter().map(|run| Run::new(run, false)).collect(),
            codec: RowCodec::of_columns(&layout, &keys)?,
            keys,
            precedence: Precedence::new(schema, schema.sequence_columns())?,
            output: (0..layout.fields().len()).collect(),
            layout,
            keep_retractions: true,
        };
        Ok(merger.into_stream())
    }
}

fn as_inserts(batches: Batches, layout: SchemaRef, sequence_number: i64) -> Batches {
    let extend = move |batch: Result<RecordBatch>| {
        let (_, mut columns, rows) = batch?.into_parts();
        columns.push(Arc::new(Int64Array::from_value(sequence_number, rows)));
        columns.push(Arc::new(Int8Array::from_value(0, rows)));
        batch_of(&layout, columns, rows)
    };
    batches.map(extend).boxed()
}

/// Which of two rows with one key the table keeps, where it keeps just one.
pub(crate) struct Precedence {
    first_wins: bool,
    ignores_retractions: bool,
    sequence_columns: Vec<usize>,
    converter: RowConverter,
}

impl Precedence {
    /// `sequence_columns` are where the table's `sequence.field` columns stand in the batches.
    pub fn new(schema: &Schema, sequence_columns: Vec<usize>) -> Result<Self> {
        let options = schema.core_options();
        let order = SortOptions { descending: !options.sequence_field_sort_order_is_ascending(), nulls_first: true };
        let field =
            |column: usize| SortField::new_with_options(schema.arrow().field(column).data_type().clone(), order);
        Ok(Self {
            first_wins: schema.engine() == Engine::FirstRow,
            ignores_retractions: options.ignore_delete(),
            sequence_columns,
            converter: RowConverter::new(schema.sequence_columns().into_iter().map(field).collect()).or_bug()?,
        })
    }

    /// Each row's `sequence.field` values, as bytes in the table's order.
    pub fn ranks(&self, batch: &RecordBatch) -> Result<Option<Rows>> {
        let columns: Vec<ArrayRef> = self.sequence_columns.iter().map(|column| batch.column(*column).clone()).collect();
        (!columns.is_empty()).then(|| self.converter.convert_columns(&columns).or_bug()).transpose()
    }

    /// The greatest wins.
    pub fn standing<'a>(&self, rank: Option<Row<'a>>, sequence_number: i64, kind: i8) -> impl Ord + use<'a> {
        let counts = !(self.ignores_retractions && is_retraction(kind));
        (counts, rank, if self.first_wins { -sequence_number } else { sequence_number })
    }
}

struct Run {
    batches: Batches,
    overrides: bool,
    current: Option<Cursor>,
}

struct Cursor {
    batch: RecordBatch,
    /// Keys and ranks, worked out only once another run has to be compared.
    order: Option<(Rows, Option<Rows>)>,
    at: usize,
}

impl Run {
    fn new(batches: Batches, overrides: bool) -> Self {
        Self { batches, overrides, current: None }
    }
}

struct Merger {
    runs: Vec<Run>,
    keys: Vec<usize>,
    codec: RowCodec,
    precedence: Precedence,
    layout: SchemaRef,
    output: Vec<usize>,
    keep_retractions: bool,
}

impl Merger {
    fn into_stream(self) -> Batches {
        stream::try_unfold(self, async |mut merger| Ok(merger.next().await?.map(|batch| (batch, merger)))).boxed()
    }

    async fn next(&mut self) -> Result<Option<RecordBatch>> {
        for run in &mut self.runs {
            while run.current.as_ref().is_none_or(|cursor| cursor.at == cursor.batch.num_rows()) {
                run.current = None;
                let Some(batch) = run.batches.try_next().await? else { break };
                let (_, columns, rows) = batch.into_parts();
                run.current = Some(Cursor { batch: batch_of(&self.layout, columns, rows)?, order: None, at: 0 });
            }
        }
        self.runs.retain(|run| run.current.is_some());
        let merged = match self.runs.as_mut_slice() {
            [] => return Ok(None),
            [Run { current: Some(only), .. }] => {
                let at = std::mem::replace(&mut only.at, only.batch.num_rows());
                only.batch.slice(at, only.at - at).project(&self.output).or_bug()?
            }
            _ => {
                let stretches = self.merge_loaded()?;
                self.gather(&stretches)?
            }
        };
        let kinds = merged.column(merged.num_columns() - 1).as_primitive::<Int8Type>();
        if self.keep_retractions || !kinds.values().iter().copied().any(is_retraction) {
            return Ok(Some(merged));
        }
        filter_record_batch(&merged, &BooleanArray::from_unary(kinds, |kind| !is_retraction(kind))).map(Some).or_bug()
    }

    /// Advances until one run's batch is used up, and lists the stretches of rows that are kept.
    fn merge_loaded(&mut self) -> Result<Vec<Stretch>> {
        let mut heads = Vec::new();
        for run in &mut self.runs {
            let Some(Cursor { batch, order, at }) = &mut run.current else { continue };
            let (keys, ranks) = match order {
                Some(known) => known,
                None => order.insert((
                    self.codec.encode(self.keys.iter().map(|key| batch.column(*key)))?,
                    self.precedence.ranks(batch)?,
                )),
            };
            let numbers = batch.column(batch.num_columns() - 2).as_primitive::<Int64Type>().values();
            let kinds = batch.column(batch.num_columns() - 1).as_primitive::<Int8Type>().values();
            heads.push(Head { keys, ranks: ranks.as_ref(), numbers, kinds, overrides: run.overrides, at });
        }
        let mut stretches = Vec::new();
        // Each run's next key, lowest last.
        let mut queue: Vec<_> = heads.iter().map(Head::key).zip(0..).collect();
        queue.sort_unstable_by(|a, b| b.cmp(a));
        let mut moved = Vec::new();
        while let [.., (next, _), (lowest, run)] = queue[..] {
            if lowest == next {
                let tied = queue.partition_point(|(key, _)| *key > lowest);
                moved.extend(queue.drain(tied..).rev().map(|(_, run)| run));
                let winner = moved.iter().copied().max_by_key(|run| heads[*run].standing(&self.precedence));
                stretches.extend(winner.map(|run| (run, *heads[run].at..*heads[run].at + 1)));
                moved.iter().for_each(|run| *heads[*run].at += 1);
            } else {
                let head = &mut heads[run];
                let end = first_not_below(head.keys, *head.at, next);
                stretches.push((run, std::mem::replace(head.at, end)..end));
                moved.extend(queue.pop().map(|(_, run)| run));
            }
            for run in moved.drain(..) {
                if *heads[run].at == heads[run].keys.num_rows() {
                    return Ok(stretches);
                }
                let entry = (heads[run].key(), run);
                queue.insert(queue.partition_point(|other| *other > entry), entry);
            }
        }
        Ok(stretches)
    }

    fn gather(&self, stretches: &[Stretch]) -> Result<RecordBatch> {
        let loaded = self.runs.iter().filter_map(|run| run.current.as_ref());
        let batches =
            loaded.map(|cursor| cursor.batch.project(&self.output)).collect::<Result<Vec<_>, _>>().or_bug()?;
        gather(&batches, stretches)
    }
}

struct Head<'a> {
    keys: &'a Rows,
    ranks: Option<&'a Rows>,
    numbers: &'a [i64],
    kinds: &'a [i8],
    overrides: bool,
    at: &'a mut usize,
}

impl<'a> Head<'a> {
    fn key(&self) -> Row<'a> {
        self.keys.row(*self.at)
    }

    fn standing(&self, precedence: &Precedence) -> impl Ord + use<'a> {
        let (at, rank) = (*self.at, self.ranks.map(|ranks| ranks.row(*self.at)));
        (self.overrides.then_some(self.numbers[at]), precedence.standing(rank, self.numbers[at], self.kinds[at]))
    }
}

/// Gallops from a key that is below `limit`, so that short and long stretches are both cheap.
fn first_not_below(keys: &Rows, mut below: usize, limit: Row) -> usize {
    let mut step = 1;
    while below + step < keys.num_rows() && keys.row(below + step) < limit {
        below += step;
        step *= 2;
    }
    while step > 1 {
        step /= 2;
        if below + step < keys.num_rows() && keys.row(below + step) < limit {
            below += step;
        }
    }
    below + 1
}
