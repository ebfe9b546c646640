//! Single values and short rows of them, as Paimon's metadata holds them.

use std::cmp::Ordering;
use std::sync::Arc;

use anabranch_model::{Error, OrBug, Result};
use arrow::array::{ArrayRef, Date32Array, Int32Array, Int64Array, RecordBatch, StringArray};
use paimon::spec::{BinaryRow, DataType, Datum, extract_datum_from_arrow};
use serde::de::DeserializeOwned;

use crate::Explain;

/// A key or a partition, ordered as Paimon sorts them.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tuple(pub Vec<Option<Datum>>);

impl Tuple {
    pub fn decode(bytes: &[u8], types: &[DataType]) -> Result<Self> {
        if types.is_empty() {
            return Ok(Self::default());
        }
        let row = BinaryRow::from_serialized_bytes(bytes).explain()?;
        if row.arity() as usize != types.len() {
            return Err(Error::damaged("A manifest entry does not have the table's key or partition columns."));
        }
        types.iter().enumerate().map(|(at, of)| row.get_datum(at, of).explain()).collect::<Result<_>>().map(Self)
    }

    pub fn encode(&self, types: &[DataType]) -> Vec<u8> {
        let values: Vec<_> = self.0.iter().map(Option::as_ref).zip(types).collect();
        BinaryRow::from_datums(&values).to_serialized_bytes()
    }

    pub fn first(&self) -> Option<&Datum> {
        self.0.first()?.as_ref()
    }
}

impl Eq for Tuple {}

impl Ord for Tuple {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.partial_cmp(&other.0).unwrap_or(Ordering::Equal)
    }
}

impl PartialOrd for Tuple {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

pub(crate) fn datums(values: &ArrayRef, data_type: &DataType) -> Result<Vec<Option<Datum>>> {
    let batch = RecordBatch::try_from_iter([("value", values.clone())]).or_bug()?;
    (0..values.len()).map(|row| extract_datum_from_arrow(&batch, row, 0, data_type).explain()).collect()
}

/// For the types that keys usually start with.
pub(crate) fn datum_array(datum: &Datum) -> Option<ArrayRef> {
    Some(match datum {
        Datum::Int(value) => Arc::new(Int32Array::from(vec![*value])),
        Datum::Long(value) => Arc::new(Int64Array::from(vec![*value])),
        Datum::Date(value) => Arc::new(Date32Array::from(vec![*value])),
        Datum::String(value) => Arc::new(StringArray::from(vec![value.as_str()])),
        _ => return None,
    })
}

/// What a manifest says about one column of a file, or one partition column of its entries.
#[derive(Clone, Default)]
pub(crate) struct Summary {
    pub min: Option<Datum>,
    pub max: Option<Datum>,
    pub nulls: Option<i64>,
}

impl Summary {
    pub fn spanning(values: impl IntoIterator<Item = Datum>, nulls: Option<i64>) -> Self {
        let mut summary = Self { nulls, ..Self::default() };
        for value in values {
            if summary.min.as_ref().is_none_or(|min| value < *min) {
                summary.min = Some(value.clone());
            }
            if summary.max.as_ref().is_none_or(|max| value > *max) {
                summary.max = Some(value);
            }
        }
        summary
    }

    /// As the crate's statistics type, which it does not export, so it is reached through serde.
    pub fn encode<T: DeserializeOwned>(summaries: &[Self], types: &[DataType]) -> Result<T> {
        let row = |pick: fn(&Self) -> Option<Datum>| Tuple(summaries.iter().map(pick).collect()).encode(types);
        serde_json::from_value(serde_json::json!({
            "_MIN_VALUES": row(|summary| summary.min.clone()),
            "_MAX_VALUES": row(|summary| summary.max.clone()),
            "_NULL_COUNTS": summaries.iter().map(|summary| summary.nulls).collect::<Vec<_>>(),
        }))
        .or_bug()
    }
}
