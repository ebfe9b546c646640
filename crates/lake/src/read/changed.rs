//! Narrows two versions of a table to the rows that may differ, from their metadata.

use std::cmp::Ordering;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use anabranch_model::{OrBug, Result};
use arrow::array::{ArrayRef, BooleanArray, RecordBatch};
use arrow::buffer::BooleanBuffer;
use arrow::compute::{concat_batches, filter_record_batch};
use futures::{StreamExt, TryStreamExt, stream};

use super::condition::LONGEST_PUSHED_LIST;
use super::{Comparison, Condition, FileRead, Part};
use crate::batches::{in_order, prefetched};
use crate::file_set::{DataFile, sections};
use crate::{Batches, ColumnMatch, RowCodec, State, lazily, options};

/// Up to this many rows in the files that differ, only their keys are looked at in shared files.
const FEW_ROWS: i64 = 1_000_000;

/// Every row that differs is in here; any other row is on both sides or on neither.
pub struct Changed {
    groups: Vec<Group>,
    is_in_key_order: bool,
}

/// Some of the rows that may differ, before and after, each side with all its own columns.
pub struct ChangedRows {
    pub sides: [Batches; 2],
    /// Otherwise, rows that both sides hold only tend to come in the same order.
    pub is_in_key_order: bool,
}

struct Group {
    sides: [Vec<Part>; 2],
    /// Narrows both sides alike.
    keys: Option<Arc<Keys>>,
}

struct Keys {
    codec: RowCodec,
    /// Sorted.
    encoded: Vec<Box<[u8]>>,
    /// The first key column's values, as a hint for each side.
    conditions: [Vec<Condition>; 2],
}

impl Changed {
    pub async fn between(before: &State, after: &State) -> Result<Self> {
        let states = [before, after];
        if before.schema().special_layout().or(after.schema().special_layout()).is_some()
            || !reads_alike(before, after).await?
        {
            let mut sides = [before.own_parts(&[], |_| true).await?, after.own_parts(&[], |_| true).await?];
            if before.schema() == after.schema() {
                drop_shared_parts(&mut sides);
            }
            return Ok(Self { groups: vec![Group { sides, keys: None }], is_in_key_order: false });
        }
        let sets = [before.files().await?, after.files().await?];
        let mut groups = Vec::new();
        for bucket in sets.iter().flat_map(|set| set.buckets.keys()).collect::<BTreeSet<_>>() {
            let shown = |side: usize| {
                sets[side].of(bucket).iter().filter(|file| states[side].shows(file)).cloned().collect::<Vec<_>>()
            };
            let files = [shown(0), shown(1)];
            let contents = files.each_ref().map(|files| files.iter().map(DataFile::content).collect::<HashSet<_>>());
            let is_shared = |file: &DataFile| contents.iter().all(|side| side.contains(&file.content()));
            let regions = if before.schema().is_keyed() {
                sections(files[0].iter().chain(files[1].iter().filter(|file| !is_shared(file))).cloned().collect())
            } else {
                vec![files.concat().into_iter().filter(|file| !is_shared(file)).collect()]
            };
            for region in regions.into_iter().filter(|region| !region.iter().all(is_shared)) {
                let of_side = |side: usize| {
                    region.iter().filter(|file| contents[side].contains(&file.content())).cloned().collect::<Vec<_>>()
                };
                let differing =
                    [0, 1].map(|side| of_side(side).into_iter().filter(|file| !is_shared(file)).collect::<Vec<_>>());
                let is_few = differing.iter().flatten().map(|file| file.meta.row_count).sum::<i64>() <= FEW_ROWS;
                let keys = if is_few && region.iter().any(is_shared) {
                    Some(Arc::new(Keys::read(states, differing.clone()).await?))
                } else {
                    None
                };
                let conditions = |side: usize| keys.as_ref().map_or(&[][..], |keys| &keys.conditions[side]);
                // Newer files that one side adds settle their keys alone, so it need not read the shared ones.
                let newest_shared =
                    region.iter().filter(|file| is_shared(file)).map(|file| file.meta.max_sequence_number).max();
                let needed = |side: usize| {
                    let is_newer = |file: &DataFile| Some(file.meta.min_sequence_number) > newest_shared;
                    let only_adds = differing[1 - side].is_empty() && differing[side].iter().all(is_newer);
                    let is_settled = keys.is_some() && only_adds && states[side].schema().last_write_wins();
                    if is_settled { differing[side].clone() } else { of_side(side) }
                };
                let sides =
                    [before.parts_of(needed(0), conditions(0)).await?, after.parts_of(needed(1), conditions(1)).await?];
                groups.push(Group { sides, keys });
            }
        }
        Ok(Self { groups, is_in_key_order: before.schema().is_keyed() })
    }

    /// Where rows were only added, or only removed: which, and the parts that hold them.
    pub fn one_sided(&self) -> Option<(bool, Vec<Part>)> {
        let side = |side: usize| self.groups.iter().flat_map(|group| group.sides[side].clone()).collect::<Vec<_>>();
        match (side(0), side(1)) {
            _ if self.groups.iter().any(|group| group.keys.is_some()) => None,
            (before, added) if before.is_empty() => Some((true, added)),
            (removed, after) if after.is_empty() => Some((false, removed)),
            _ => None,
        }
    }

    /// In shares that can be compared side by side. None is read until it is polled.
    pub fn read(&self) -> Vec<ChangedRows> {
        let read = |group: &Group, side: usize| {
            let open = |part: &Part| match group.keys.clone() {
                Some(keys) => lazily(keys.rows_in(part.clone(), side)),
                None => part.read(&part.state.schema().all_columns(), &[]),
            };
            let parts: Vec<_> = group.sides[side].iter().map(open).collect();
            // Several groups fill the cores without reading ahead within each.
            prefetched(if self.groups.len() > 1 { stream::iter(parts).flatten().boxed() } else { in_order(parts) })
        };
        let rows =
            |group| ChangedRows { sides: [0, 1].map(|side| read(group, side)), is_in_key_order: self.is_in_key_order };
        self.groups.iter().map(rows).collect()
    }

    /// The parts of the earlier version that the later one does not have.
    pub fn removed_parts(&self) -> Vec<Part> {
        self.groups.iter().flat_map(|group| group.sides[0].clone()).collect()
    }
}

impl Keys {
    async fn read(states: [&State; 2], files: [Vec<DataFile>; 2]) -> Result<Self> {
        let columns = states.map(|state| state.schema().sort_columns());
        let read = |side: usize, file: &DataFile| {
            // A key that a deletion vector newly hides has changed too.
            FileRead::new(states[side], &columns[side]).raw(DataFile { deletions: None, ..file.clone() })
        };
        let streams: Vec<_> = (0..2).flat_map(|side| files[side].iter().map(move |file| read(side, file))).collect();
        let batches: Vec<RecordBatch> = stream::iter(streams).flatten().try_collect().await?;
        let layout = Arc::new(states[0].schema().arrow().project(&columns[0]).or_bug()?);
        let keys = concat_batches(&layout, &batches).or_bug()?;
        let codec = RowCodec::of_columns(states[0].schema().arrow(), &columns[0])?;
        let mut encoded: Vec<Box<[u8]>> = codec.encode(keys.columns())?.iter().map(|key| key.data().into()).collect();
        encoded.sort();
        encoded.dedup();
        let hint = |side: usize| {
            Vec::from_iter(Condition::new(states[side].schema(), columns[side][0], Comparison::OneOf, keys.column(0)))
        };
        let before = hint(0);
        let after = if states[0].schema() == states[1].schema() { before.clone() } else { hint(1) };
        Ok(Self { codec, encoded, conditions: [before, after] })
    }

    /// The part's rows that have one of the keys.
    async fn rows_in(self: Arc<Self>, part: Part, side: usize) -> Result<Batches> {
        let (all, keys) = (part.state.schema().all_columns(), part.state.schema().sort_columns());
        // A longer list of keys cannot narrow the read, so their rows are found before any is decoded.
        if part.has_positions() && self.encoded.len() > LONGEST_PUSHED_LIST {
            let pick = |batch: &RecordBatch| {
                Ok(self.find(batch.columns())?.values().set_slices().map(|(from, to)| from..to).collect())
            };
            return Ok(part.read_rows(&all, part.find_rows(&keys, pick).await?));
        }
        let filter = move |this: &Self, batch: RecordBatch| {
            let wanted = this.find(&keys.iter().map(|column| batch.column(*column).clone()).collect::<Vec<_>>())?;
            filter_record_batch(&batch, &wanted).or_bug()
        };
        Ok(part.read(&all, &self.conditions[side]).map(move |batch| filter(&self, batch?)).boxed())
    }

    /// Rows come in key order, so each search starts where the last one ended.
    fn find(&self, columns: &[ArrayRef]) -> Result<BooleanArray> {
        let (keys, mut rest) = (self.codec.encode(columns)?, self.encoded.as_slice());
        let mut previous: &[u8] = &[];
        let is_wanted = |row: usize| {
            let key = keys.row(row).data();
            // Engines disagree on the order of some types.
            if key < std::mem::replace(&mut previous, key) {
                rest = &self.encoded;
            }
            match rest.first().map(|next| (**next).cmp(key)) {
                Some(Ordering::Less) => {
                    // Keys that are close together are found without a long search.
                    let end = std::iter::successors(Some(2), |end| Some(end * 2))
                        .find(|end| rest.get(*end).is_none_or(|next| **next >= *key))
                        .map_or(rest.len(), |end: usize| end.min(rest.len()));
                    rest = &rest[rest[..end].partition_point(|next| **next < *key)..];
                    rest.first().is_some_and(|next| **next == *key)
                }
                order => order == Some(Ordering::Equal),
            }
        };
        Ok(BooleanBuffer::collect_bool(keys.num_rows(), is_wanted).into())
    }
}

/// Whether a file that both versions hold gives the same rows in both.
async fn reads_alike(before: &State, after: &State) -> Result<bool> {
    let columns = ColumnMatch::between(before, after).await?;
    Ok(!columns.revives_a_column() && !options::differ_in_merging(before.schema(), after.schema()))
}

fn drop_shared_parts(sides: &mut [Vec<Part>; 2]) {
    let [before, after] = sides.each_ref().map(|side| side.iter().map(Part::content).collect::<HashSet<_>>());
    sides[0].retain(|part| !after.contains(&part.content()));
    sides[1].retain(|part| !before.contains(&part.content()));
}
