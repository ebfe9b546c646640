//! Turns a stream of rows into new files. Rows wait in a buffer of bounded size; each time it
//! fills, every bucket is given its share.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use anabranch_model::{Error, OrBug, Result};
use arrow::array::{ArrayRef, AsArray, BooleanArray, Int8Array, Int64Array, RecordBatch, UInt32Array};
use arrow::compute::{filter_record_batch, take_record_batch};
use arrow::datatypes::{Int8Type, SchemaRef};
use foldhash::fast::RandomState;
use futures::{StreamExt, TryStreamExt, stream};

use super::bucket_writer::{BucketWriter, Flush, Spill};
use super::buckets::{Router, Slot};
use super::edit::Edit;
use super::file_writer::Output;
use super::key_locations::{KeyLocations, Placement};
use super::sort::{Sortable, key_prefixes};
use crate::read::{FileRead, is_retraction};
use crate::stretches::extend_stretches;
use crate::values::Tuple;
use crate::{Explain, State, batch_of, lanes, memory_size};

const MAX_BUFFER_BYTES: usize = 256 << 20;
/// After so many buffers, the rows that wait in a temporary file are written. This bounds its size.
const MOST_SPILLS: usize = 8;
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
    buckets: HashMap<Slot, BucketWriter, RandomState>,
    spill: Spill,
    flushes: usize,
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
            buckets: HashMap::default(),
            spill: Spill::new(),
            flushes: 0,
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
                let bucket = self.bucket(slots[0]);
                bucket.has_input = true;
                return bucket.open.write(rows).await;
            }
            self.hold(rows, slots.into_iter().map(Some), true)?;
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
        if self.buffer_bytes >= self.budget() { self.flush(false).await } else { Ok(()) }
    }

    /// Also returns the partitions that the rows named.
    pub async fn finish(mut self) -> Result<(Edit, BTreeSet<Tuple>)> {
        self.flush(true).await?;
        let mut edit =
            Edit { added_indexes: self.router.write_indexes(&self.output.scratch).await?, ..Edit::default() };
        let (mut buckets, mut partitions) = (Vec::from_iter(self.buckets), BTreeSet::new());
        buckets.sort_unstable_by_key(|(slot, _)| *slot);
        for (slot, bucket) in buckets {
            partitions.extend(bucket.has_input.then(|| self.router.bucket(slot).0.partition.values.clone()));
            bucket.finish(&mut edit).await?;
        }
        Ok((edit, partitions))
    }

    async fn route_keyed(&mut self, rows: RecordBatch) -> Result<()> {
        if rows.num_rows() == 0 {
            return Ok(());
        }
        let Some(locations) = &mut self.locations else {
            let slots = self.router.slots_of(&rows).await?;
            return self.hold(rows, slots.into_iter().map(Some), true);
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
            self.hold(copies, elsewhere.iter().map(|(_, slot, _)| Some(*slot)), false)?;
        }
        let own = placements.into_iter().map(|placement| match placement {
            Placement::Own(slot) | Placement::Moved { to: slot, .. } => Some(slot),
            _ => None,
        });
        self.hold(rows, own, true)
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

    /// Roughly in the order that they will be written. Moving rows now, while the batch is in the
    /// processor's cache, makes gathering them from the whole buffer much quicker.
    fn hold(
        &mut self,
        mut rows: RecordBatch,
        slots: impl Iterator<Item = Option<Slot>>,
        are_input: bool,
    ) -> Result<()> {
        let prefixes = key_prefixes(self.output.schema(), &rows)?;
        let mut order: Vec<_> =
            slots.zip(prefixes).zip(0_u32..).map(|((slot, prefix), row)| (slot, prefix, row)).collect();
        if !order.is_sorted() {
            order.sort_unstable();
            rows = take_record_batch(&rows, &UInt32Array::from_iter_values(order.iter().map(|(.., row)| *row)))
                .or_bug()?;
        }
        let (batch, mut row) = (self.buffer.len(), 0);
        for same in order.chunk_by(|a, b| a.0 == b.0) {
            if let Some(slot) = same[0].0 {
                let bucket = self.bucket(slot);
                (row..row + same.len()).for_each(|row| extend_stretches(&mut bucket.share, batch, row));
                bucket.has_input |= are_input;
            }
            row += same.len();
        }
        // Sorting needs some more for each row.
        self.buffer_bytes += memory_size(&rows) + 48 * rows.num_rows();
        self.buffer.push(rows);
        Ok(())
    }

    fn budget(&self) -> usize {
        MAX_BUFFER_BYTES.min(self.output.state.memory_limit() / 4)
    }

    fn bucket(&mut self, slot: Slot) -> &mut BucketWriter {
        self.buckets.entry(slot).or_insert_with(|| BucketWriter::new(&self.output, self.mode, self.router.bucket(slot)))
    }

    async fn flush(&mut self, is_last: bool) -> Result<()> {
        let (schema, batches) = (self.output.schema(), Arc::<[RecordBatch]>::from(std::mem::take(&mut self.buffer)));
        (self.buffer_bytes, self.flushes) = (0, self.flushes + 1);
        let may_spill = !is_last && !self.flushes.is_multiple_of(MOST_SPILLS + 1);
        if !may_spill {
            self.spill = Spill::new();
        }
        let flush = Flush {
            sortable: schema.is_keyed().then(|| Sortable::new(schema, &batches).map(Arc::new)).transpose()?,
            batches,
            keyed_layout: self.keyed_layout.clone(),
            spill: may_spill.then(|| self.spill.clone()),
            budget: self.budget(),
            bucket_count: self.buckets.len(),
            is_last,
        };
        // More than there are cores, as some wait for the store. A keyed one that merges its shares holds two whole files.
        let at_once = match schema.is_keyed() {
            true if self.flushes > 1 && !may_spill => {
                (flush.budget / self.output.file_bytes().max(1) / 2).clamp(1, lanes() * 2)
            }
            true => lanes() * 2,
            false => lanes() + 8,
        };
        let writes: Vec<_> = self.buckets.values_mut().map(|bucket| bucket.write_share(&flush)).collect();
        stream::iter(writes).buffer_unordered(at_once).try_collect().await
    }
}

pub(super) async fn next_sequence_number(state: &State) -> Result<i64> {
    Ok(state.files().await?.all().map(|file| file.meta.max_sequence_number + 1).max().unwrap_or(0))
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
