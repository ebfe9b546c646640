//! Simple tests on one column, used to skip files, row groups and rows. They are hints: a
//! reader returns every row that passes, and may return others.

use std::sync::Arc;

use anabranch_model::Result;
use arrow::array::{ArrayRef, Scalar};
use arrow::compute::kernels::cmp;
use paimon::spec::{DataType, Datum, Predicate, PredicateBuilder};

use crate::file_set::DataFile;
use crate::values::{Summary, datums};
use crate::{Explain, Schema};

/// The crate tests each row against each value in turn, so a longer list is passed as its range.
pub(super) const LONGEST_PUSHED_LIST: usize = 16;
const MOST_ROWS: f64 = 0.75;

#[derive(Clone, Debug)]
pub struct Condition {
    pub(crate) column: usize,
    comparison: Comparison,
    /// Sorted.
    values: Arc<[Datum]>,
    /// The same, as they were given.
    array: ArrayRef,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    OneOf,
    Below,
    AtMost,
    Above,
    AtLeast,
    IsNull,
    IsNotNull,
}

impl Condition {
    /// `values` have the column's Arrow type. Absent for a type whose statistics cannot be
    /// trusted: engines disagree on NaN, on signed zeros, on padding and on the order of bytes.
    pub fn new(schema: &Schema, column: usize, comparison: Comparison, values: &ArrayRef) -> Option<Self> {
        use DataType::*;
        let data_type = schema.fields()[column].data_type();
        let trusted = matches!(
            data_type,
            Boolean(_)
                | TinyInt(_)
                | SmallInt(_)
                | Int(_)
                | BigInt(_)
                | Decimal(_)
                | VarChar(_)
                | Date(_)
                | Timestamp(_)
                | LocalZonedTimestamp(_)
        );
        if !trusted || values.data_type() != schema.arrow().field(column).data_type() {
            return None;
        }
        let array = values.clone();
        let mut values = datums(values, data_type).ok()?.into_iter().collect::<Option<Vec<_>>>()?;
        values.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        values.dedup();
        let needs_value = !matches!(comparison, Comparison::IsNull | Comparison::IsNotNull);
        (needs_value != values.is_empty()).then_some(Self { column, comparison, values: values.into(), array })
    }

    /// Whether one of these values of the column may pass.
    pub(crate) fn admits_one_of(&self, values: &ArrayRef) -> bool {
        let compare = match self.comparison {
            Comparison::IsNull => return values.null_count() > 0,
            Comparison::IsNotNull => return values.null_count() < values.len(),
            _ if self.array.len() > LONGEST_PUSHED_LIST => return true,
            Comparison::OneOf => cmp::eq,
            Comparison::Below => cmp::lt,
            Comparison::AtMost => cmp::lt_eq,
            Comparison::Above => cmp::gt,
            Comparison::AtLeast => cmp::gt_eq,
        };
        let passes =
            |at| compare(values, &Scalar::new(self.array.slice(at, 1))).map_or(true, |passed| passed.true_count() > 0);
        (0..self.array.len()).any(passes)
    }

    /// Whether the file's partition and key range allow a match.
    pub(crate) fn admits_place(&self, schema: &Schema, file: &DataFile) -> bool {
        if let Some(at) = schema.partition_columns().iter().position(|column| *column == self.column) {
            let value = &file.bucket.partition.values.0[at];
            return self.admits(&Summary::spanning(value.clone(), Some(value.is_none().into())), 1);
        }
        let range = Summary { min: file.keys.0.first().cloned(), max: file.keys.1.first().cloned(), nulls: None };
        schema.sort_columns().first() != Some(&self.column) || self.admits(&range, file.meta.row_count)
    }

    /// Whether the file's statistics allow a match. `written` is the schema that it was written with.
    pub(crate) fn admits_values(&self, schema: &Schema, written: &Schema, file: &DataFile) -> bool {
        self.summary_in(schema, written, file).is_none_or(|summary| self.admits(&summary, file.meta.row_count))
    }

    /// A guess, which takes the file's values for evenly spread.
    pub(crate) fn passes_most_rows(&self, schema: &Schema, written: &Schema, file: &DataFile) -> bool {
        let share = || {
            let Summary { min, max, nulls } = self.summary_in(schema, written, file)?;
            let present = 1.0 - nulls? as f64 / file.meta.row_count as f64;
            let below = || {
                let (min, max) = (magnitude(min.as_ref()?)?, magnitude(max.as_ref()?)?);
                Some(((magnitude(&self.values[0])? - min) / (max - min)).clamp(0.0, 1.0))
            };
            match self.comparison {
                Comparison::IsNotNull => Some(present),
                Comparison::Below | Comparison::AtMost => Some(present * below()?),
                Comparison::Above | Comparison::AtLeast => Some(present * (1.0 - below()?)),
                Comparison::OneOf | Comparison::IsNull => None,
            }
        };
        share().is_some_and(|share| share > MOST_ROWS)
    }

    fn summary_in(&self, schema: &Schema, written: &Schema, file: &DataFile) -> Option<Summary> {
        let field = self.stored_field(schema, written)?;
        let found = file.meta.value_stats_for_field(written.id(), written.fields(), field)?;
        Some(Summary { min: found.min_value, max: found.max_value, nulls: found.null_count })
    }

    /// The column as a file holds it, if its type has not changed since.
    pub(crate) fn stored_field<'a>(&self, schema: &Schema, written: &'a Schema) -> Option<&'a paimon::spec::DataField> {
        let current = &schema.fields()[self.column];
        written
            .fields()
            .iter()
            .find(|field| field.id() == current.id() && field.data_type().equals_ignore_nullable(current.data_type()))
    }

    pub(crate) fn predicates(&self, schema: &Schema) -> Result<Vec<Predicate>> {
        let (build, name) = (PredicateBuilder::new(schema.fields()), schema.fields()[self.column].name());
        let value = |at: usize| self.values[at].clone();
        let predicates = match self.comparison {
            Comparison::OneOf if self.values.len() > LONGEST_PUSHED_LIST => {
                vec![build.greater_or_equal(name, value(0)), build.less_or_equal(name, value(self.values.len() - 1))]
            }
            Comparison::OneOf => vec![build.is_in(name, self.values.to_vec())],
            Comparison::Below => vec![build.less_than(name, value(0))],
            Comparison::AtMost => vec![build.less_or_equal(name, value(0))],
            Comparison::Above => vec![build.greater_than(name, value(0))],
            Comparison::AtLeast => vec![build.greater_or_equal(name, value(0))],
            Comparison::IsNull => vec![build.is_null(name)],
            Comparison::IsNotNull => vec![build.is_not_null(name)],
        };
        predicates.into_iter().map(Explain::explain).collect()
    }

    fn admits(&self, summary: &Summary, rows: i64) -> bool {
        if self.comparison == Comparison::IsNull {
            return summary.nulls != Some(0);
        }
        let (Some(min), Some(max)) = (&summary.min, &summary.max) else { return summary.nulls != Some(rows) };
        match self.comparison {
            Comparison::OneOf => {
                self.values.get(self.values.partition_point(|value| value < min)).is_some_and(|value| value <= max)
            }
            Comparison::Below => *min < self.values[0],
            Comparison::AtMost => *min <= self.values[0],
            Comparison::Above => *max > self.values[0],
            Comparison::AtLeast => *max >= self.values[0],
            Comparison::IsNull | Comparison::IsNotNull => true,
        }
    }
}

fn magnitude(value: &Datum) -> Option<f64> {
    Some(match *value {
        Datum::Int(value) | Datum::Date(value) => value.into(),
        Datum::Long(value)
        | Datum::Timestamp { millis: value, .. }
        | Datum::LocalZonedTimestamp { millis: value, .. } => value as f64,
        Datum::Decimal { unscaled, .. } => unscaled as f64,
        _ => return None,
    })
}
