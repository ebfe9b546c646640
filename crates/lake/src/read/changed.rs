//! Narrows two versions of a table to the rows that may differ, from their metadata.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use anabranch_model::{OrBug, Result};
use arrow::array::{BooleanArray, RecordBatch};
use arrow::compute::{concat_batches, filter_record_batch};
use futures::{StreamExt, TryStreamExt, stream};

use super::{Comparison, Condition, FileRead, Part};
use crate::batches::{in_order, prefetched};
use crate::file_set::{DataFile, sections};
use crate::{Batches, ColumnMatch, RowCodec, State, lazily, options};

/// Up to this many rows in the files that differ, only their keys are looked at in shared files.
const FEW_ROWS: i64 = 1_000_000;

/// Every row that differs is in here; any other row is on both sides or on neither.
pub struct Changed {
    groups: Vec<Group>,
}

struct Group {
    sides: [Vec<Part>; 2],
    /// Narrows both sides alike.
    keys: Option<Arc<Keys>>,
}

struct Keys {
    codec: RowCodec,
    encoded: HashSet<Box<[u8]>>,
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
            return Ok(Self { groups: vec![Group { sides, keys: None }] });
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
                    Some(Arc::new(Keys::read(states, differing).await?))
                } else {
                    None
                };
                let conditions = |side: usize| keys.as_ref().map_or(&[][..], |keys| &keys.conditions[side]);
                let sides = [
                    before.parts_of(of_side(0), conditions(0)).await?,
                    after.parts_of(of_side(1), conditions(1)).await?,
                ];
                groups.push(Group { sides, keys });
            }
        }
        Ok(Self { groups })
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

    /// Each side with all its own columns. Rows that both hold tend to come in the same order.
    pub fn read(&self) -> [Batches; 2] {
        let read = |side: usize, group: &Group, part: &Part| {
            let schema = part.state.schema();
            let Some(keys) = group.keys.clone() else { return part.read(&schema.all_columns(), &[]) };
            let columns = schema.sort_columns();
            let batches = part.read(&schema.all_columns(), &keys.conditions[side]);
            batches.map(move |batch| keys.filter(&batch?, &columns)).boxed()
        };
        [0, 1].map(|side| {
            let parts =
                self.groups.iter().flat_map(|group| group.sides[side].iter().map(move |part| read(side, group, part)));
            let batches = in_order(parts.collect());
            lazily(async move { Ok(prefetched(batches)) })
        })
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
        let encoded = codec.encode(keys.columns())?.iter().map(|key| key.data().into()).collect();
        let hint = |side: usize| {
            Vec::from_iter(Condition::new(states[side].schema(), columns[side][0], Comparison::OneOf, keys.column(0)))
        };
        Ok(Self { codec, encoded, conditions: [hint(0), hint(1)] })
    }

    fn filter(&self, batch: &RecordBatch, columns: &[usize]) -> Result<RecordBatch> {
        let keys = self.codec.encode(columns.iter().map(|column| batch.column(*column)))?;
        let wanted: Vec<bool> = keys.iter().map(|key| self.encoded.contains(key.data())).collect();
        filter_record_batch(batch, &BooleanArray::from(wanted)).or_bug()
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
