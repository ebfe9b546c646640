//! For a table whose keys may change partition: where each key is now. Paimon stores no such
//! index, so every writer reads all the keys first.

use std::collections::HashMap;

use anabranch_model::{OrBug, Result};
use arrow::array::{RecordBatch, new_null_array};
use futures::TryStreamExt;

use super::buckets::{Router, Slot};
use super::hashed_buckets::Fill;
use crate::read::is_retraction;
use crate::{Engine, RowCodec, Schema, State};

pub(super) struct KeyLocations {
    schema: Schema,
    codec: RowCodec,
    slots: HashMap<Box<[u8]>, Slot>,
    fills: HashMap<usize, Fill>,
}

pub(super) enum Placement {
    Own(Slot),
    /// In its own partition, and deleted from the old one.
    Moved {
        to: Slot,
        from: Slot,
    },
    /// In the partition that holds its key, whatever its own partition columns say.
    Redirected(Slot),
    Dropped,
}

impl KeyLocations {
    pub async fn load(state: &State, router: &mut Router) -> Result<Self> {
        let schema = state.schema();
        let codec = RowCodec::of_columns(schema.arrow(), &schema.key_columns())?;
        let mut locations = Self { schema: schema.clone(), codec, slots: HashMap::new(), fills: HashMap::new() };
        let columns = [schema.key_columns(), schema.partition_columns()].concat();
        let columns: Vec<_> = schema.all_columns().into_iter().filter(|column| columns.contains(column)).collect();
        for (bucket, files) in &state.files().await?.buckets {
            for part in state.parts_of(files.clone(), &[]).await? {
                let mut batches = part.read(&columns, &[]);
                while let Some(batch) = batches.try_next().await? {
                    if batch.num_rows() == 0 {
                        continue;
                    }
                    let batch = widened(schema, &columns, &batch)?;
                    let slot = (router.partitions_of(&batch.slice(0, 1)).await?[0], bucket.number);
                    let keys = locations.keys(&batch)?;
                    locations.slots.extend(keys.iter().map(|key| (key.data().into(), slot)));
                    locations.fill(slot.0).add(slot.1, batch.num_rows() as i64);
                }
            }
        }
        Ok(locations)
    }

    /// `always_move` puts the table's merge engine aside.
    pub fn place(
        &mut self,
        batch: &RecordBatch,
        partitions: &[usize],
        kinds: &[i8],
        always_move: bool,
    ) -> Result<Vec<Placement>> {
        let engine = if always_move { Engine::Deduplicate } else { self.schema.engine() };
        let keys = self.keys(batch)?;
        let mut placements = Vec::with_capacity(partitions.len());
        for ((key, partition), kind) in keys.iter().zip(partitions).zip(kinds) {
            placements.push(match (self.slots.get(key.data()).copied(), engine) {
                (Some(slot), _) if slot.0 == *partition => Placement::Own(slot),
                (None, _) if is_retraction(*kind) => Placement::Dropped,
                (Some(slot), _) if is_retraction(*kind) => Placement::Redirected(slot),
                (Some(slot), Engine::PartialUpdate | Engine::Aggregation) => Placement::Redirected(slot),
                (Some(_), Engine::FirstRow) => Placement::Dropped,
                (old, _) => {
                    let to = (*partition, self.fill(*partition).admit());
                    self.slots.insert(key.data().into(), to);
                    old.map_or(Placement::Own(to), |from| Placement::Moved { to, from })
                }
            });
        }
        Ok(placements)
    }

    fn keys(&self, batch: &RecordBatch) -> Result<arrow::row::Rows> {
        self.codec.encode(self.schema.key_columns().into_iter().map(|column| batch.column(column)))
    }

    fn fill(&mut self, partition: usize) -> &mut Fill {
        self.fills.entry(partition).or_insert_with(|| Fill::new(&self.schema))
    }
}

/// Puts the columns that were read where the table has them.
fn widened(schema: &Schema, columns: &[usize], batch: &RecordBatch) -> Result<RecordBatch> {
    let absent = new_null_array(&arrow::datatypes::DataType::Null, batch.num_rows());
    let column =
        |at: usize| columns.iter().position(|read| *read == at).map_or(&absent, |read| batch.column(read)).clone();
    RecordBatch::try_from_iter(schema.fields().iter().enumerate().map(|(at, field)| (field.name(), column(at))))
        .or_bug()
}
