//! Table options: which values are valid, and which options the stored rows depend on.

use std::collections::HashMap;
use std::time::Duration;

use anabranch_model::{Error, Result};

use crate::Schema;

#[derive(Clone, Copy)]
enum Kind {
    Flag,
    /// With its least value.
    Number(i64),
    Size,
    Time,
    OneOf(&'static [&'static str]),
    Text,
}

/// What an option decides about rows that are already stored.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Where they are.
    Layout,
    /// Which of a key's rows is read.
    Merging,
    Free,
}

use Kind::*;
use Role::*;

const KNOWN: &[(&str, Kind, Role)] = &[
    ("type", OneOf(&["table"]), Layout),
    ("primary-key", Text, Layout),
    ("primary-key.nullable", Flag, Layout),
    ("partition", Text, Layout),
    ("partition.default-name", Text, Layout),
    ("partition.legacy-name", Flag, Layout),
    ("bucket", Number(-2), Layout),
    ("bucket-key", Text, Layout),
    ("bucket-function.type", OneOf(&["default", "mod", "hive"]), Layout),
    ("dynamic-bucket.initial-buckets", Number(1), Layout),
    ("data-file.path-directory", Text, Layout),
    ("index-file-in-data-file-dir", Flag, Layout),
    ("manifest.format", OneOf(&["avro"]), Layout),
    ("row-tracking.enabled", Flag, Layout),
    ("data-evolution.enabled", Flag, Layout),
    ("blob-field", Text, Layout),
    ("blob-descriptor-field", Text, Layout),
    ("blob-view-field", Text, Layout),
    ("vector.file.format", Text, Layout),
    ("pk-clustering-override", Flag, Layout),
    ("force-lookup", Flag, Layout),
    ("rowkind.field", Text, Layout),
    ("deletion-vectors.enabled", Flag, Merging),
    ("merge-engine", OneOf(&["deduplicate", "partial-update", "aggregation", "first-row"]), Merging),
    ("sequence.field", Text, Merging),
    ("sequence.field.sort-order", OneOf(&["ascending", "descending"]), Merging),
    ("sequence.snapshot-ordering", Flag, Merging),
    ("ignore-delete", Flag, Merging),
    ("aggregation.remove-record-on-delete", Flag, Merging),
    ("partial-update.remove-record-on-delete", Flag, Merging),
    ("partial-update.remove-record-on-sequence-group", Text, Merging),
    ("changelog-producer", OneOf(&["none", "input", "lookup", "full-compaction"]), Free),
    ("file.format", OneOf(&["parquet", "orc", "avro"]), Free),
    ("file.compression", OneOf(&["zstd", "snappy", "lz4", "gzip", "zlib", "deflate", "none", "uncompressed"]), Free),
    ("file.compression.zstd-level", Number(1), Free),
    ("data-file.thin-mode", Flag, Free),
    ("target-file-size", Size, Free),
    ("write-buffer-size", Size, Free),
    ("write-only", Flag, Free),
    ("dynamic-partition-overwrite", Flag, Free),
    ("deletion-vectors.merge-on-read", Flag, Free),
    ("dynamic-bucket.target-row-num", Number(1), Free),
    ("dynamic-bucket.max-buckets", Number(-1), Free),
    ("postpone.default-bucket-num", Number(1), Free),
    ("num-sorted-run.compaction-trigger", Number(1), Free),
    ("num-levels", Number(2), Free),
    ("manifest.merge-min-count", Number(1), Free),
    ("snapshot.num-retained.min", Number(1), Free),
    ("snapshot.num-retained.max", Number(1), Free),
    ("snapshot.time-retained", Time, Free),
    ("tag.default-time-retained", Time, Free),
    ("partition.expiration-time", Time, Free),
    ("cross-partition-upsert.index-ttl", Time, Free),
    ("scan.fallback-branch", Text, Free),
];

/// Stored in a table, each would redirect every engine's reads or writes.
const PER_QUERY: &[&str] =
    &["branch", "path", "scan.version", "scan.snapshot-id", "scan.tag-name", "scan.timestamp", "scan.timestamp-millis"];

/// Paimon lets a table carry any property, so an unknown key passes unless it is a near miss.
pub(crate) fn check(key: &str, value: &str) -> Result<()> {
    if PER_QUERY.contains(&key) {
        return Err(Error::refused(format!("Option '{key}' cannot be stored in a table."))
            .hint("Name the version in the statement instead: t@branch(b), t@tag(x), t FOR VERSION AS OF 3."));
    }
    let Some((_, kind, _)) = KNOWN.iter().find(|(known, ..)| *known == key) else {
        let letters = |key: &str| key.to_lowercase().replace(['-', '_', '.', ' '], "").trim_end_matches('s').to_owned();
        return match KNOWN.iter().find(|(known, ..)| letters(known) == letters(key)) {
            Some((known, ..)) => {
                Err(Error::invalid(format!("There is no option '{key}'.")).hint(format!("Did you mean '{known}'?")))
            }
            None => Ok(()),
        };
    };
    let is = |word: &&str| word.eq_ignore_ascii_case(value);
    let expected = match *kind {
        Flag if !["true", "false"].iter().any(is) => "true or false".to_owned(),
        Number(least) if value.parse::<i32>().ok().is_none_or(|number| i64::from(number) < least) => {
            format!("a whole number, {least} or more")
        }
        Size if !is_size(value) => "a size, such as '128 mb'".to_owned(),
        Time if parse_duration(value).is_err() => "a duration, such as '7 d'".to_owned(),
        OneOf(choices) if !choices.iter().any(is) => format!("one of {}", choices.join(", ")),
        _ => return Ok(()),
    };
    Err(Error::invalid(format!("Option '{key}' must be {expected}, not '{value}'.")))
}

/// Whether changing it would misplace or misread rows that are already stored.
pub(crate) fn is_structural(key: &str) -> bool {
    role(key) != Free
}

/// Whether the same files could give other rows under one schema than under the other.
pub(crate) fn differ_in_merging(a: &Schema, b: &Schema) -> bool {
    let merging = |schema: &Schema| -> HashMap<String, String> {
        schema.options().clone().into_iter().filter(|(key, _)| role(key) == Merging).collect()
    };
    merging(a) != merging(b)
}

fn role(key: &str) -> Role {
    let known = KNOWN.iter().find(|(known, ..)| *known == key).map(|(.., role)| *role);
    known.unwrap_or(if key.starts_with("fields.") && !key.ends_with(".stats-mode") { Merging } else { Free })
}

/// A whole number and a unit, as Java takes them: `1d`, `12 h`, `30min`.
pub fn parse_duration(text: &str) -> Result<Duration> {
    let (number, unit) = number_and_unit(text);
    let millis: Option<u64> = match unit.as_str() {
        "d" | "day" | "days" => Some(86_400_000),
        "h" | "hour" | "hours" => Some(3_600_000),
        "m" | "min" | "minute" | "minutes" => Some(60_000),
        "s" | "sec" | "secs" | "second" | "seconds" => Some(1000),
        "ms" | "milli" | "millis" | "millisecond" | "milliseconds" => Some(1),
        _ => None,
    };
    const THOUSAND_YEARS: u64 = 1000 * 366 * 86_400_000;
    let millis = number
        .zip(millis)
        .and_then(|(number, millis)| number.checked_mul(millis))
        .filter(|millis| *millis <= THOUSAND_YEARS);
    millis.map(Duration::from_millis).ok_or_else(|| {
        Error::invalid(format!("'{text}' is not a valid duration."))
            .hint("Write a whole number and a unit: 1d, 12 h, 30min.")
    })
}

fn is_size(text: &str) -> bool {
    let (number, unit) = number_and_unit(text);
    number.is_some_and(|number| number > 0)
        && ["", "b", "bytes", "k", "kb", "m", "mb", "g", "gb", "t", "tb"].contains(&unit.as_str())
}

fn number_and_unit(text: &str) -> (Option<u64>, String) {
    let text = text.trim();
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    (number.parse().ok(), unit.trim().to_lowercase())
}
