//! Where a partition's files live. The directory names must be Java's to the letter.

use std::collections::HashMap;
use std::sync::Arc;

use anabranch_model::{Error, Result};
use arrow::datatypes::{Decimal128Type, DecimalType};
use chrono::{DateTime, Local, NaiveDateTime, Timelike};
use paimon::spec::{DataType, Datum, bucket_dir_name};
use paimon::table::{FormatTablePartitionPaths, format_partition_value};

use crate::values::Tuple;
use crate::{Explain, Schema, Table};

#[derive(Debug)]
pub(crate) struct Partition {
    /// As manifests hold it.
    pub bytes: Vec<u8>,
    pub values: Tuple,
    /// Each column with its value, as catalogs list a partition.
    pub spec: Vec<(String, String)>,
    /// `day=2024-05-01/region=eu`, escaped.
    pub name: String,
    directory: String,
}

/// One bucket of one partition.
#[derive(Clone, Debug)]
pub(crate) struct Bucket {
    pub partition: Arc<Partition>,
    pub number: i32,
}

/// Decodes each partition of a table once.
pub(crate) struct Partitions {
    schema: Schema,
    root: String,
    known: HashMap<Vec<u8>, Arc<Partition>>,
}

impl Partitions {
    pub fn new(table: &Table, schema: &Schema) -> Self {
        let root = match schema.option("data-file.path-directory") {
            Some(directory) if directory.starts_with('/') || directory.contains(':') => directory.to_owned(),
            Some(directory) => format!("{}/{}", table.path(), directory.trim_end_matches('/')),
            None => table.path().to_owned(),
        };
        Self { schema: schema.clone(), root, known: HashMap::new() }
    }

    pub fn get(&mut self, bytes: &[u8]) -> Result<Arc<Partition>> {
        if let Some(known) = self.known.get(bytes) {
            return Ok(known.clone());
        }
        let types = self.schema.types_of(&self.schema.partition_columns());
        let values = Tuple::decode(bytes, &types)?;
        let (mut spec, mut folders) = (Vec::new(), Vec::new());
        for ((key, value), data_type) in self.schema.partition_keys().iter().zip(&values.0).zip(&types) {
            let text =
                self.text(value.as_ref(), data_type, self.schema.core_options().legacy_partition_name()).ok_or_else(
                    || Error::unsupported(format!("Column '{key}' is {data_type}, which cannot name a partition.")),
                )?;
            spec.push((key.clone(), text.clone()));
            let escaped = FormatTablePartitionPaths::new([key], false).partition_name(&[(key.clone(), text)].into());
            folders.push(escaped.explain()?.trim_end_matches('/').to_owned());
        }
        let directory = folders.iter().fold(self.root.clone(), |path, folder| format!("{path}/{folder}"));
        let partition = Arc::new(Partition { bytes: bytes.to_vec(), values, spec, name: folders.join("/"), directory });
        self.known.insert(bytes.to_vec(), partition.clone());
        Ok(partition)
    }

    /// As people write it, where a folder's name has a date as a number of days.
    pub fn label(&self, partition: &Partition) -> String {
        let types = self.schema.types_of(&self.schema.partition_columns());
        let parts = partition.spec.iter().zip(&partition.values.0).zip(&types).map(|(((key, stored), value), of)| {
            format!("{key}={}", self.text(value.as_ref(), of, false).as_ref().unwrap_or(stored))
        });
        parts.collect::<Vec<_>>().join("/")
    }

    fn text(&self, value: Option<&Datum>, data_type: &DataType, legacy: bool) -> Option<String> {
        let options = self.schema.core_options();
        let instant = |millis: i64, nanos: i32| {
            Some(DateTime::from_timestamp_millis(millis)? + chrono::Duration::nanoseconds(nanos.into()))
        };
        match (value, data_type) {
            (None, _) => Some(options.partition_default_name().to_owned()),
            (Some(Datum::Decimal { unscaled, scale, .. }), _) => {
                Some(Decimal128Type::format_decimal(*unscaled, 38, *scale as i8))
            }
            (Some(Datum::Timestamp { millis, nanos } | Datum::LocalZonedTimestamp { millis, nanos }), _) if legacy => {
                Some(java_local_date_time(instant(*millis, *nanos)?.naive_utc()))
            }
            (Some(Datum::Timestamp { millis, nanos }), DataType::Timestamp(of)) => {
                Some(sql_timestamp(instant(*millis, *nanos)?.naive_utc(), of.precision()))
            }
            (Some(Datum::LocalZonedTimestamp { millis, nanos }), DataType::LocalZonedTimestamp(of)) => {
                Some(sql_timestamp(instant(*millis, *nanos)?.with_timezone(&Local).naive_local(), of.precision()))
            }
            (Some(Datum::Time(_)), _) if !legacy => None,
            (Some(value), _) => format_partition_value(value, data_type, options.partition_default_name(), legacy),
        }
    }
}

fn java_local_date_time(time: NaiveDateTime) -> String {
    let whole_minute = time.second() == 0 && time.nanosecond() == 0;
    time.format(if whole_minute { "%Y-%m-%dT%H:%M" } else { "%Y-%m-%dT%H:%M:%S%.f" }).to_string()
}

fn sql_timestamp(time: NaiveDateTime, precision: u32) -> String {
    let digits = format!("{:09}", time.nanosecond());
    let fraction = &digits[..digits.trim_end_matches('0').len().max(precision as usize)];
    format!("{}.{fraction}", time.format("%Y-%m-%d %H:%M:%S")).trim_end_matches('.').to_owned()
}

impl Bucket {
    pub fn directory(&self) -> String {
        format!("{}/{}", self.partition.directory, bucket_dir_name(self.number))
    }

    /// Holds rows that wait for a compaction to give them a real bucket.
    pub fn is_postponed(&self) -> bool {
        self.number < 0
    }
}

impl Ord for Bucket {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        (&self.partition.values, self.number).cmp(&(&other.partition.values, other.number))
    }
}

impl PartialOrd for Bucket {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Bucket {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Bucket {}
