//! Turns a stream of rows into new files. Rows wait in a buffer of bounded size; each time it
//! fills, every bucket's share is written, sorted by key if the table has one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anabranch_model::{Error, OrBug, Result};
use arrow::array::{ArrayRef, AsArray, BooleanArray, Int8Array, Int64Array, RecordBatch, UInt32Array};
use arrow::compute::{filter_record_batch, take_record_batch};
use arrow::datatypes::{Int8Type, SchemaRef};
use futures::{StreamExt, TryStreamExt, stream};

use super::buckets::{Router, Slot};
use super::edit::Edit;
use super::file_writer::{FileWriter, Output, Purpose};
use super::key_locations::{KeyLocations, Placement};
use super::sort::Sortable;
use crate::batches::{Stretch, extend_stretches};
use crate::file_set::DataFile;
use crate::partition::Bucket;
use crate::read::{FileRead, Merge, is_retraction};
use crate::values::Tuple;
use crate::{Explain, State, batch_of, cores, memory_size};

const MAX_BUFFER_BYTES: usize = 256 << 20;
pub(super) const INSERT: i8 = 0;
pub(super) const DELETE: i8 = 3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// The table's merge engine decides what the rows mean.
    Append,
    /// The same, for partitions that are about to be emptied.
    Overwrite,
    /// The rows will be laid over the stored ones by a rewrite.
    Exact,
}

pub(super) struct RowWriter {
    output: Output,
    mode: Mode,
    router: Router,
    locations: Option<KeyLocations>,
    /// With sequence number and kind.
    keyed_layout: SchemaRef,
    next_number: i64,
    buffer: Vec<RecordBatch>,
    buffer_bytes: usize,
    shares: BTreeMap<Slot, Vec<Stretch>>,
    /// With no key, a bucket's file stays open from one buffer to the next.
    open: BTreeMap<Slot, FileWriter>,
    written_partitions: BTreeSet<usize>,
    edit: Edit,
}

impl RowWriter {
    pub async fn new(output: Output, mode: Mode) -> Result<Self> {
        let (state, schema) = (&output.state, output.schema());
        let mut router = Router::new(&if mode == Mode::Overwrite { state.emptied() } else { state.clone() })?;
        let locations =
            if schema.is_cross_partition() { Some(KeyLocations::load(state, &mut router).await?) } else { None };
        let fields = [schema.fields(), &FileRead::system_fields()].concat();
        Ok(Self {
            keyed_layout: paimon::arrow::build_target_arrow_schema(&fields).explain()?,
            next_number: next_sequence_number(state).await?,
            output,
            mode,
            router,
            locations,
            buffer: Vec::new(),
            buffer_bytes: 0,
            shares: BTreeMap::new(),
            open: BTreeMap::new(),
            written_partitions: BTreeSet::new(),
            edit: Edit::default(),
        })
    }

    pub async fn insert(&mut self, rows: RecordBatch) -> Result<()> {
        let schema = self.output.schema();
        let kinds = match schema.option("rowkind.field").filter(|_| self.mode != Mode::Exact && schema.is_keyed()) {
            Some(name) => parse_kinds(name, rows.column(schema.position(name)?))?,
            None => Int8Array::from_value(INSERT, rows.num_rows()),
        };
        self.write(rows, kinds).await
    }

    /// `rows` have the table's columns.
    pub async fn write(&mut self, rows: RecordBatch, kinds: Int8Array) -> Result<()> {
        let schema = self.output.schema().clone();
        if rows.num_rows() == 0 {
            return Ok(());
        }
        if !schema.is_keyed() {
            let slots = self.router.slots_of(&rows).await?;
            if schema.partition_keys().is_empty() && schema.core_options().bucket() <= 1 {
                self.written_partitions.insert(0);
                return self.open_writer(slots[0]).write(rows).await;
            }
            self.hold(rows, slots.into_iter().map(Some), true);
        } else {
            // Two numbers a row leave room for the marker that a row moving partition needs.
            let step = if self.locations.is_some() { 2 } else { 1 };
            let numbers =
                Int64Array::from_iter_values((1..=rows.num_rows() as i64).map(|row| self.next_number + row * step - 1));
            self.next_number += rows.num_rows() as i64 * step;
            let (_, mut columns, count) = rows.into_parts();
            columns.extend([Arc::new(numbers) as ArrayRef, Arc::new(kinds.clone())]);
            let mut rows = batch_of(&self.keyed_layout, columns, count)?;
            let options = schema.core_options();
            let is_ignored = |kind: i8| {
                options.ignore_delete() && is_retraction(kind) || options.ignore_update_before() && kind == 1
            };
            if self.mode != Mode::Exact && kinds.values().iter().any(|kind| is_retraction(*kind)) {
                rows =
                    filter_record_batch(&rows, &BooleanArray::from_unary(&kinds, |kind| !is_ignored(kind))).or_bug()?;
            }
            self.route_keyed(rows).await?;
        }
        if self.buffer_bytes >= self.budget() { self.flush().await } else { Ok(()) }
    }

    /// Also returns the partitions that the rows named.
    pub async fn finish(mut self) -> Result<(Edit, BTreeSet<Tuple>)> {
        self.flush().await?;
        let closing: Vec<_> = std::mem::take(&mut self.open).into_values().map(FileWriter::finish).collect();
        self.edit.added.extend(stream::iter(closing).buffered(8).try_concat().await?);
        self.edit.added_indexes = self.router.write_indexes(&self.output.scratch).await?;
        let partitions =
            self.written_partitions.iter().map(|place| self.router.bucket((*place, 0)).0.partition.values.clone());
        Ok((self.edit, partitions.collect()))
    }

    async fn route_keyed(&mut self, rows: RecordBatch) -> Result<()> {
        if rows.num_rows() == 0 {
            return Ok(());
        }
        let Some(locations) = &mut self.locations else {
            let slots = self.router.slots_of(&rows).await?;
            self.hold(rows, slots.into_iter().map(Some), true);
            return Ok(());
        };
        let partitions = self.router.partitions_of(&rows).await?;
        let kinds = rows.column(rows.num_columns() - 1).as_primitive::<Int8Type>().values();
        let placements = locations.place(&rows, &partitions, kinds, self.mode == Mode::Exact)?;
        let elsewhere = placements.iter().enumerate().filter_map(|(row, placement)| match placement {
            Placement::Moved { from, .. } => Some((row, *from, true)),
            Placement::Redirected(slot) => Some((row, *slot, false)),
            _ => None,
        });
        let elsewhere: Vec<_> = elsewhere.collect();
        if !elsewhere.is_empty() {
            let copies = self.copies_elsewhere(&rows, &elsewhere)?;
            self.hold(copies, elsewhere.iter().map(|(_, slot, _)| Some(*slot)), false);
        }
        let own = placements.into_iter().map(|placement| match placement {
            Placement::Own(slot) | Placement::Moved { to: slot, .. } => Some(slot),
            _ => None,
        });
        self.hold(rows, own, true);
        Ok(())
    }

    /// For each (row, slot, is a marker): the row with the slot's partition, or a marker that deletes it there.
    fn copies_elsewhere(&self, rows: &RecordBatch, wanted: &[(usize, Slot, bool)]) -> Result<RecordBatch> {
        let indices = UInt32Array::from_iter_values(wanted.iter().map(|(row, ..)| *row as u32));
        let (_, mut columns, count) = take_record_batch(rows, &indices).or_bug()?.into_parts();
        let values = self.router.partition_values(wanted.iter().map(|(_, slot, _)| slot.0))?;
        for (column, values) in self.output.schema().partition_columns().into_iter().zip(values) {
            columns[column] = values;
        }
        let system = columns.split_off(columns.len() - 2);
        let numbers = system[0].as_primitive::<arrow::datatypes::Int64Type>().values().iter().zip(wanted);
        let kinds = system[1].as_primitive::<Int8Type>().values().iter().zip(wanted);
        columns.push(Arc::new(Int64Array::from_iter_values(
            numbers.map(|(number, (.., marker))| number - i64::from(*marker)),
        )));
        columns.push(Arc::new(Int8Array::from_iter_values(
            kinds.map(|(kind, (.., marker))| if *marker { DELETE } else { *kind }),
        )));
        batch_of(&self.keyed_layout, columns, count)
    }

    fn hold(&mut self, rows: RecordBatch, slots: impl Iterator<Item = Option<Slot>>, are_input: bool) {
        let slots: Vec<_> = slots.collect();
        let mut row = 0;
        for same in slots.chunk_by(|a, b| a == b) {
            if let Some(slot) = same[0] {
                let share = self.shares.entry(slot).or_default();
                (row..row + same.len()).for_each(|row| extend_stretches(share, self.buffer.len(), row));
                self.written_partitions.extend(are_input.then_some(slot.0));
            }
            row += same.len();
        }
        // Sorting needs some more for each row.
        self.buffer_bytes += memory_size(&rows) + 48 * rows.num_rows();
        self.buffer.push(rows);
    }

    fn budget(&self) -> usize {
        MAX_BUFFER_BYTES.min(self.output.state.memory_limit() / 4)
    }

    fn open_writer(&mut self, slot: Slot) -> &mut FileWriter {
        let (bucket, total) = self.router.bucket(slot);
        self.open.entry(slot).or_insert_with(|| self.output.writer(&bucket, total, Purpose::NewRows))
    }

    async fn flush(&mut self) -> Result<()> {
        let batches: Arc<[RecordBatch]> = std::mem::take(&mut self.buffer).into();
        let mut shares = std::mem::take(&mut self.shares);
        self.buffer_bytes = 0;
        if shares.is_empty() {
            return Ok(());
        }
        if self.output.schema().is_keyed() {
            let sortable = Arc::new(Sortable::new(self.output.schema(), &batches)?);
            let run = |(slot, rows)| {
                write_run(&self.output, self.mode, self.router.bucket(slot), &batches, sortable.clone(), rows)
            };
            let runs: Vec<_> = shares.into_iter().map(run).collect();
            for (files, changelog) in stream::iter(runs).buffered(cores() * 2).try_collect::<Vec<_>>().await? {
                self.edit.added.extend(files);
                self.edit.changelog.extend(changelog);
            }
            return Ok(());
        }
        shares.keys().for_each(|slot| _ = self.open_writer(*slot));
        let fair_share = self.budget() / self.open.len();
        let writes = self
            .open
            .iter_mut()
            .filter_map(|(slot, writer)| Some(write_share(writer, &batches, shares.remove(slot)?, fair_share)));
        stream::iter(writes.collect::<Vec<_>>()).buffer_unordered(cores() * 2).try_collect().await
    }
}

pub(super) async fn next_sequence_number(state: &State) -> Result<i64> {
    Ok(state.files().await?.all().map(|file| file.meta.max_sequence_number + 1).max().unwrap_or(0))
}

async fn write_share(
    writer: &mut FileWriter,
    batches: &Arc<[RecordBatch]>,
    rows: Vec<Stretch>,
    may_hold: usize,
) -> Result<()> {
    writer.write_stretches(batches, rows).await?;
    if writer.drain().await? > may_hold { writer.close_file().await } else { Ok(()) }
}

/// One bucket's share as a sorted run with one row per key, and its changelog.
async fn write_run(
    output: &Output,
    mode: Mode,
    (bucket, total_buckets): (Bucket, i32),
    batches: &Arc<[RecordBatch]>,
    sortable: Arc<Sortable>,
    rows: Vec<Stretch>,
) -> Result<(Vec<DataFile>, Vec<DataFile>)> {
    let schema = output.schema();
    let (logs, folds) =
        (mode == Mode::Append && schema.changelog_producer() == "input", schema.folds_rows() && mode != Mode::Exact);
    let sorting = tokio::task::spawn_blocking(move || {
        let sorted = sortable.sort(&rows);
        let changelog = if logs { sorted.all() } else { Vec::new() };
        if folds && sorted.repeats_a_key() {
            (sorted.only(true), sorted.only(false), changelog)
        } else {
            (sorted.winners(), Vec::new(), changelog)
        }
    });
    let (settled, to_fold, changelog) = sorting.await.or_bug()?;
    let writer = |purpose| output.writer(&bucket, total_buckets, purpose);
    let write = |purpose, rows| {
        let mut writer = writer(purpose);
        async move {
            writer.write_stretches(batches, rows).await?;
            writer.finish().await
        }
    };
    let mut files = write(Purpose::NewRows, settled).await?;
    // A file may hold a key only once, and only the crate's reader can combine a key's rows.
    let unfolded = write(Purpose::NewRows, to_fold).await?;
    if !unfolded.is_empty() {
        let folded = Merge::of(&output.state, unfolded.clone()).rows(&schema.all_columns(), |_| Vec::new())?;
        files.extend(writer(Purpose::NewRows).write_all(folded).await?);
        unfolded.iter().for_each(|file| output.scratch.discard(&file.path()));
    }
    Ok((files, write(Purpose::Changelog, changelog).await?))
}

fn parse_kinds(column: &str, values: &ArrayRef) -> Result<Int8Array> {
    let kind = |text: Option<&str>| {
        let kind =
            ["+I", "-U", "+U", "-D"].iter().position(|kind| text.is_some_and(|text| kind.eq_ignore_ascii_case(text)));
        let shown = text.map_or("NULL".to_owned(), |text| format!("'{text}'"));
        kind.map(|kind| kind as i8).ok_or_else(|| {
            Error::invalid(format!("Column '{column}' must be +I, -U, +U or -D ('rowkind.field'), not {shown}."))
        })
    };
    Ok(values.as_string::<i32>().iter().map(kind).collect::<Result<Vec<_>>>()?.into())
}
