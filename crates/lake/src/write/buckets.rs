//! Gives each row the partition and bucket that Java would.

use std::collections::HashMap;
use std::sync::Arc;

use anabranch_model::{Error, Result};
use arrow::array::RecordBatch;
use foldhash::fast::RandomState;
use paimon::spec::{BinaryRow, BucketFunctionType, Datum, batch_hash_codes};

use super::Scratch;
use super::hashed_buckets::HashedBuckets;
use crate::file_set::IndexFile;
use crate::partition::{Bucket, Partition, Partitions};
use crate::values::datums;
use crate::{Explain, RowCodec, Schema, State};

/// A partition, by its place in `Router::partitions`, and a bucket in it.
pub(super) type Slot = (usize, i32);

pub(super) struct Router {
    /// The rows that stay: an overwritten partition starts afresh.
    existing: State,
    decoder: Partitions,
    codec: RowCodec,
    places: HashMap<Box<[u8]>, usize, RandomState>,
    partitions: Vec<Known>,
}

struct Known {
    partition: Arc<Partition>,
    /// Its values as `codec` encodes them.
    encoded: Box<[u8]>,
    total_buckets: i32,
    hashed: Option<HashedBuckets>,
}

impl Router {
    pub fn new(existing: &State) -> Result<Self> {
        let schema = existing.schema();
        Ok(Self {
            existing: existing.clone(),
            decoder: Partitions::new(existing.branch().table(), schema),
            codec: RowCodec::of_columns(schema.arrow(), &schema.partition_columns())?,
            places: HashMap::default(),
            partitions: Vec::new(),
        })
    }

    /// Each row's partition. `batch` starts with the table's columns.
    pub async fn partitions_of(&mut self, batch: &RecordBatch) -> Result<Vec<usize>> {
        let columns = self.existing.schema().partition_columns();
        if columns.is_empty() {
            return Ok(vec![self.place(&[], batch, 0).await?; batch.num_rows()]);
        }
        let encoded = self.codec.encode(columns.iter().map(|column| batch.column(*column)))?;
        let mut places = Vec::with_capacity(batch.num_rows());
        for row in 0..batch.num_rows() {
            let values = encoded.row(row).data();
            let repeated = places.last().copied().filter(|last: &usize| *self.partitions[*last].encoded == *values);
            places.push(match repeated.or_else(|| self.places.get(values).copied()) {
                Some(place) => place,
                None => self.place(values, batch, row).await?,
            });
        }
        Ok(places)
    }

    /// For any table whose keys stay in their partition.
    pub async fn slots_of(&mut self, batch: &RecordBatch) -> Result<Vec<Slot>> {
        let places = self.partitions_of(batch).await?;
        let schema = self.existing.schema().clone();
        if schema.is_keyed() && schema.core_options().bucket() == -1 {
            let hashes = batch_hash_codes(batch, &schema.sort_columns(), schema.fields()).explain()?;
            let mut slots = Vec::with_capacity(places.len());
            for (place, hash) in places.into_iter().zip(hashes) {
                let known = &mut self.partitions[place];
                let hashed = match &mut known.hashed {
                    Some(hashed) => hashed,
                    none => none.insert(HashedBuckets::load(&self.existing, &known.partition).await?),
                };
                slots.push((place, hashed.assign(hash)));
            }
            return Ok(slots);
        }
        if self.partitions.iter().all(|known| known.total_buckets <= 1) {
            return Ok(places.into_iter().map(|place| (place, 0)).collect());
        }
        let spread = places.into_iter().zip(spread(&schema, batch)?);
        Ok(spread
            .map(|(place, value)| (place, value.rem_euclid(self.partitions[place].total_buckets.into()) as i32))
            .collect())
    }

    pub fn bucket(&self, (place, number): Slot) -> (Bucket, i32) {
        let known = &self.partitions[place];
        (Bucket { partition: known.partition.clone(), number }, known.total_buckets)
    }

    /// Of a table with no partitions.
    pub async fn first_bucket(&mut self) -> Result<(Bucket, i32)> {
        let place = self.place(&[], &RecordBatch::new_empty(self.existing.schema().arrow().clone()), 0).await?;
        Ok(self.bucket((place, 0)))
    }

    /// The partition columns of rows that are in these partitions.
    pub fn partition_values(&self, places: impl Iterator<Item = usize>) -> Result<Vec<arrow::array::ArrayRef>> {
        self.codec.decode(places.map(|place| &*self.partitions[place].encoded))
    }

    pub async fn write_indexes(&self, scratch: &Scratch) -> Result<Vec<IndexFile>> {
        let mut indexes = Vec::new();
        for hashed in self.partitions.iter().filter_map(|known| known.hashed.as_ref()) {
            indexes.extend(hashed.write(&self.existing, scratch).await?);
        }
        Ok(indexes)
    }

    async fn place(&mut self, encoded: &[u8], batch: &RecordBatch, row: usize) -> Result<usize> {
        if let Some(place) = self.places.get(encoded) {
            return Ok(*place);
        }
        let schema = self.existing.schema();
        let values = BinaryRow::from_arrow(batch, row, &schema.partition_columns(), schema.fields()).explain()?;
        let partition = self.decoder.get(&values.to_serialized_bytes())?;
        let configured = match schema.core_options().bucket() {
            _ if schema.postpones_buckets() => schema.number("postpone.default-bucket-num").unwrap_or(1) as i32,
            count => count,
        };
        // After another engine changed the count, a partition keeps its own until it is overwritten.
        let bucket = |number| Bucket { partition: partition.clone(), number };
        let stored = self
            .existing
            .files()
            .await?
            .buckets
            .range(bucket(0)..=bucket(i32::MAX))
            .flat_map(|(_, files)| files)
            .next();
        let total_buckets =
            stored.map(|file| file.total_buckets).filter(|count| *count > 0 && configured > 0).unwrap_or(configured);
        self.places.insert(encoded.into(), self.partitions.len());
        self.partitions.push(Known { partition, encoded: encoded.into(), total_buckets, hashed: None });
        Ok(self.partitions.len() - 1)
    }
}

/// For each row, the number whose remainder is its fixed bucket.
fn spread(schema: &Schema, batch: &RecordBatch) -> Result<Vec<i64>> {
    let columns = schema.positions(&schema.bucket_keys());
    let function = schema.core_options().bucket_function_type().explain()?;
    if function == BucketFunctionType::Default {
        let hashes = batch_hash_codes(batch, &columns, schema.fields()).explain()?;
        return Ok(hashes.into_iter().map(|hash| i64::from(hash).abs()).collect());
    }
    let mut spread = vec![0; batch.num_rows()];
    for column in &columns {
        let field = &schema.fields()[*column];
        for (sum, value) in spread.iter_mut().zip(datums(batch.column(*column), field.data_type())?) {
            *sum = match (function, value) {
                (BucketFunctionType::Mod, None) => Some(0),
                (BucketFunctionType::Mod, Some(Datum::Int(value))) if columns.len() == 1 => Some(value.into()),
                (BucketFunctionType::Mod, Some(Datum::Long(value))) if columns.len() == 1 => Some(value),
                (BucketFunctionType::Hive, value) => {
                    hive_hash(value).map(|hash| ((*sum as i32).wrapping_mul(31).wrapping_add(hash) & i32::MAX).into())
                }
                _ => None,
            }
            .ok_or_else(|| {
                Error::unsupported(format!(
                    "This table's 'bucket-function.type' cannot place rows by column '{}'.",
                    field.name()
                ))
            })?;
        }
    }
    Ok(spread)
}

fn hive_hash(value: Option<Datum>) -> Option<i32> {
    Some(match value {
        None => 0,
        Some(Datum::Bool(value)) => value.into(),
        Some(Datum::TinyInt(value)) => value.into(),
        Some(Datum::SmallInt(value)) => value.into(),
        Some(Datum::Int(value) | Datum::Date(value)) => value,
        Some(Datum::Long(value)) => (value ^ (value >> 32)) as i32,
        Some(Datum::String(text)) => {
            text.bytes().fold(0, |hash: i32, byte| hash.wrapping_mul(31).wrapping_add((byte as i8).into()))
        }
        Some(_) => return None,
    })
}
