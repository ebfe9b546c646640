//! Inserts, updates and deletes of single rows.
//!
//! A keyed table takes them as new rows and delete markers. With no key, a row is known by its
//! file and position, and each file that loses or changes a row is rewritten.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use anabranch_model::{OrBug, Result};
use arrow::array::{Int8Array, RecordBatch, UInt64Array};
use arrow::datatypes::{DataType, Field};
use futures::{StreamExt, TryStreamExt, stream};
use paimon::spec::CommitKind;
use roaring::RoaringTreemap;

use super::compact::{in_place_of, settle};
use super::donor::Donor;
use super::edit::Edit;
use super::file_writer::{Output, Purpose};
use super::row_writer::{DELETE, Mode, RowWriter};
use crate::file_set::DataFile;
use crate::partition::Bucket;
use crate::read::{Condition, FileRead};
use crate::stretches::{extend_stretches, gather};
use crate::{Batches, Part, State, Transaction, batch_of, cores, lazily, memory_size, prefetched};

/// A row's id is its part's number, then this many bits of position.
const POSITION_BITS: u32 = 40;

pub struct RowChanges<'a> {
    transaction: &'a mut Transaction,
    writer: RowWriter,
    overrides: bool,
    removed: RoaringTreemap,
    /// Updated rows that keep their place, while there is memory for them.
    held: Vec<RecordBatch>,
    held_bytes: usize,
    replacements: HashMap<u64, (usize, usize)>,
}

impl State {
    /// Like `parts`, but each row is followed by an id that `RowChanges` understands.
    pub async fn parts_with_row_ids(&self, conditions: &[Condition]) -> Result<Vec<Part>> {
        let numbers: HashMap<_, _> = self.files().await?.all().map(DataFile::name).zip(0..).collect();
        let mut parts = self.own_parts(conditions, |_| true).await?;
        for (part, index) in parts.iter_mut().zip(0..) {
            let file = part.file().filter(|_| !self.schema().is_keyed());
            part.first_row_id = Some(file.map_or(index, |file| numbers[file.name()]) << POSITION_BITS);
        }
        Ok(parts)
    }
}

impl Part {
    pub const ROW_ID: &str = "__anabranch_row";

    /// `columns`, then the row's id. The part must come from `parts_with_row_ids`.
    pub fn read_with_row_ids(&self, columns: &[usize], conditions: &[Condition]) -> Batches {
        let (part, columns, conditions) = (self.clone(), columns.to_vec(), conditions.to_vec());
        let first_id = self.first_row_id.unwrap_or_default();
        if self.state.schema().is_keyed() {
            return numbered(self.read(&columns, &conditions), first_id);
        }
        // With no key the id must be the row's position, so rows are skipped only in known stretches.
        lazily(async move {
            let Some(stretches) = part.stretches_that_may_pass(&conditions).await? else {
                return Ok(numbered(part.read(&columns, &[]), first_id));
            };
            let read = |rows: Range<u64>| numbered(part.read_rows(&columns, vec![rows.clone()]), first_id + rows.start);
            Ok(stream::iter(stretches.into_iter().map(read).collect::<Vec<_>>()).flatten().boxed())
        })
    }
}

fn numbered(batches: Batches, mut next: u64) -> Batches {
    let number = move |batch: Result<RecordBatch>| {
        let (schema, mut columns, rows) = batch?.into_parts();
        columns.push(Arc::new(UInt64Array::from_iter_values(next..next + rows as u64)));
        next += rows as u64;
        let fields =
            schema.fields().iter().cloned().chain([Arc::new(Field::new(Part::ROW_ID, DataType::UInt64, false))]);
        batch_of(&Arc::new(arrow::datatypes::Schema::new(fields.collect::<Vec<_>>())), columns, rows)
    };
    batches.map(number).boxed()
}

impl Transaction {
    /// With `exact`, the table will read just the rows given, whatever its merge engine. Otherwise
    /// they mean what they would in an INSERT.
    pub async fn changes(&mut self, exact: bool) -> Result<RowChanges<'_>> {
        let schema = self.schema();
        schema.require_plain_layout("Changing single rows")?;
        self.tip.require_no_postponed_rows().await?;
        let overrides =
            exact && schema.is_keyed() && (!schema.last_write_wins() || schema.changelog_producer() == "input");
        self.guard_against_stream(!overrides)?;
        let writer = RowWriter::new(self.output()?, if overrides { Mode::Exact } else { Mode::Append }).await?;
        Ok(RowChanges {
            transaction: self,
            writer,
            overrides,
            removed: RoaringTreemap::new(),
            held: Vec::new(),
            held_bytes: 0,
            replacements: HashMap::new(),
        })
    }
}

impl RowChanges<'_> {
    /// In a keyed table this also updates.
    pub async fn insert(&mut self, rows: RecordBatch) -> Result<()> {
        self.writer.insert(rows).await
    }

    /// For a keyed table: the rows as they are stored. A marker carries no value that could be folded into a later row.
    pub async fn delete_keys(&mut self, rows: RecordBatch) -> Result<()> {
        let (layout, mut columns, count) = rows.into_parts();
        for column in
            self.transaction.schema().folded_columns().into_iter().filter(|column| layout.field(*column).is_nullable())
        {
            columns[column] = arrow::array::new_null_array(columns[column].data_type(), count);
        }
        self.writer.write(batch_of(&layout, columns, count)?, Int8Array::from_value(DELETE, count)).await
    }

    /// For a table with no key.
    pub fn delete_rows(&mut self, ids: &[u64]) {
        self.removed.extend(ids);
    }

    /// `assigned` are the columns that may have changed.
    pub async fn update(&mut self, ids: &[u64], rows: RecordBatch, assigned: &[usize]) -> Result<()> {
        let state = &self.transaction.tip;
        let schema = state.schema();
        if schema.is_keyed() {
            return self.insert(rows).await;
        }
        self.removed.extend(ids);
        let placing =
            [schema.partition_columns(), schema.positions(&schema.core_options().bucket_key().unwrap_or_default())]
                .concat();
        if assigned.iter().any(|column| placing.contains(column)) || self.held_bytes > state.memory_limit() / 32 {
            return self.insert(rows).await;
        }
        self.replacements.extend(ids.iter().enumerate().map(|(row, id)| (*id, (self.held.len(), row))));
        self.held_bytes += memory_size(&rows) + 48 * ids.len();
        self.held.push(rows);
        Ok(())
    }

    pub async fn finish(self) -> Result<()> {
        let Self { transaction, writer, overrides, removed, held, replacements, .. } = self;
        let (mut edit, _) = writer.finish().await?;
        let (output, state) = (transaction.output()?, transaction.tip.clone());
        let files = state.files().await?;
        if overrides {
            let mut patches = BTreeMap::<Bucket, Vec<DataFile>>::new();
            edit.added.iter().for_each(|file| patches.entry(file.bucket.clone()).or_default().push(file.clone()));
            for (bucket, patch) in &patches {
                edit.then(settle(&output, files.of(bucket), patch, true).await?, &output.scratch);
            }
        }
        let stored: Vec<_> = files.all().collect();
        let splice = Arc::new(Splice { removed, held, replacements });
        let mut counts = BTreeMap::<u64, u64>::new();
        splice.removed.iter().for_each(|id| *counts.entry(id >> POSITION_BITS).or_default() += 1);
        let rewrites: Vec<_> = counts
            .into_iter()
            .map(|(number, count)| splice.rewrite(&output, stored[number as usize], number, count))
            .collect();
        for rewritten in stream::iter(rewrites).buffered(cores()).try_collect::<Vec<_>>().await? {
            edit.removed.extend(rewritten.removed);
            edit.added.extend(rewritten.added);
        }
        // Stream readers skip an OVERWRITE, so only a change that removes files is one.
        let kind = if edit.removed.is_empty() && !overrides { CommitKind::APPEND } else { CommitKind::OVERWRITE };
        transaction.stage(edit, kind).await
    }
}

struct Splice {
    removed: RoaringTreemap,
    held: Vec<RecordBatch>,
    replacements: HashMap<u64, (usize, usize)>,
}

impl Splice {
    async fn rewrite(
        self: &Arc<Self>,
        output: &Output,
        file: &DataFile,
        number: u64,
        touched_rows: u64,
    ) -> Result<Edit> {
        let mut edit = Edit { removed: vec![file.clone()], ..Edit::default() };
        if self.replacements.is_empty() && file.live_rows() == Some(touched_rows) {
            return Ok(edit);
        }
        let first_id = number << POSITION_BITS;
        let spliced = |rows: Option<Range<u64>>| {
            let (splice, schema) = (self.clone(), output.schema().arrow().clone());
            let mut next = first_id + rows.as_ref().map_or(0, |rows| rows.start);
            let read = FileRead::new(&output.state, &output.schema().all_columns()).only_rows(Vec::from_iter(rows));
            let apply = move |batch: Result<RecordBatch>| {
                let (_, columns, rows) = batch?.into_parts();
                next += rows as u64;
                splice.apply(batch_of(&schema, columns, rows)?, next - rows as u64)
            };
            prefetched(read.raw(file.clone()).map(apply).boxed())
        };
        let is_touched =
            |rows: &Range<u64>| self.removed.range_cardinality(first_id + rows.start..first_id + rows.end) > 0;
        let mut writer = output.writer(&file.bucket, file.total_buckets, Purpose::Rewrite(0));
        let written = match Donor::of(output, file).await?.filter(|donor| !donor.groups().iter().all(is_touched)) {
            None => writer.write_all(spliced(None)).await?,
            Some(donor) => {
                for (group, rows) in donor.groups().into_iter().enumerate() {
                    match is_touched(&rows) {
                        true => writer.write_each(spliced(Some(rows))).await?,
                        false => writer.carry(donor.give(group)).await?,
                    }
                }
                writer.finish().await?
            }
        };
        edit.added.extend(in_place_of(&edit.removed, written));
        Ok(edit)
    }

    fn apply(&self, batch: RecordBatch, first_id: u64) -> Result<RecordBatch> {
        let ids = first_id..first_id + batch.num_rows() as u64;
        if self.removed.range_cardinality(ids.clone()) == 0 {
            return Ok(batch);
        }
        let (mut sources, mut places, mut stretches) = (vec![batch], HashMap::new(), Vec::new());
        for (row, id) in ids.enumerate() {
            if !self.removed.contains(id) {
                extend_stretches(&mut stretches, 0, row);
            } else if let Some((held, row)) = self.replacements.get(&id) {
                let place = *places.entry(*held).or_insert_with(|| {
                    sources.push(self.held[*held].clone());
                    sources.len() - 1
                });
                extend_stretches(&mut stretches, place, *row);
            }
        }
        gather(&sources, &stretches).or_bug()
    }
}
