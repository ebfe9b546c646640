//! Sorting, filtering and profiling the rows that the window holds.

use std::sync::Arc;

use anabranch_files::{cell_texts, parse_cells};
use anabranch_lake::Comparison;
use anabranch_model::*;
use anabranch_query::{Distribution, RowTest, Rows, column_type};
use arrow::array::{ArrayRef, BooleanArray, Datum, Scalar, StringArray, new_empty_array};
use arrow::compute::kernels::{cmp, comparison::ilike};
use arrow::compute::{cast, is_not_null, is_null};
use arrow::datatypes::{DataType, Field};
use arrow::error::ArrowError;

use crate::App;

type Compare = fn(&dyn Datum, &dyn Datum) -> Result<BooleanArray, ArrowError>;

impl App {
    pub async fn view_rows(&self, request: ViewRows, job: &Job) -> Result<RowSet> {
        let rows = self.held(request.id)?;
        request.sort.iter().try_for_each(|key| field(&rows, key.column).map(drop))?;
        let tests =
            request.filters.iter().map(|filter| test(field(&rows, filter.column)?, filter)).collect::<Result<_>>()?;
        Ok(self.hold(job.cancellable(rows.view(&self.session(job), tests, request.sort)).await?))
    }

    pub async fn profile_column(&self, request: ProfileColumn, job: &Job) -> Result<Profile> {
        let rows = self.held(request.id)?;
        field(&rows, request.column)?;
        let found = job.cancellable(rows.profile(&self.session(job), request.column as usize)).await?;
        let spread = found.distribution.as_ref();
        let mut range = spread.map(|spread| cell_texts(&spread.range)).transpose()?.into_iter().flatten();
        Ok(Profile {
            rows: rows.count(),
            nulls: found.nulls,
            distinct: spread.map(|spread| spread.distinct),
            is_distinct_estimated: spread.is_some_and(|spread| spread.is_estimated),
            min: range.next().flatten(),
            max: range.next().flatten(),
            is_histogram: spread.is_some_and(|spread| spread.is_histogram),
            bars: spread.map(|spread| bars(spread, request.column)).transpose()?.unwrap_or_default(),
        })
    }
}

fn field(rows: &Rows, column: u32) -> Result<&Field> {
    rows.schema()
        .fields()
        .get(column as usize)
        .map(AsRef::as_ref)
        .ok_or_else(|| Error::not_found("There is no such column."))
}

fn test(field: &Field, filter: &Filter) -> Result<RowTest> {
    let (column, of, text) = (filter.column as usize, field.data_type(), filter.value.clone());
    let (compare, implied): (Compare, _) = match filter.test {
        Test::IsNull | Test::IsNotNull => {
            let wants_null = filter.test == Test::IsNull;
            let keeps =
                move |values: &ArrayRef| if wants_null { is_null(values) } else { is_not_null(values) }.or_bug();
            let implied = if wants_null { Comparison::IsNull } else { Comparison::IsNotNull };
            return Ok(RowTest { column, keeps: Arc::new(keeps), implies: Some((implied, new_empty_array(of))) });
        }
        Test::Contains => {
            let pattern = format!("%{}%", text.replace('\\', "\\\\").replace('%', "\\%").replace('_', "\\_"));
            let keeps = move |values: &ArrayRef| ilike(&as_text(values)?, &StringArray::new_scalar(&pattern)).or_bug();
            return Ok(RowTest { column, keeps: Arc::new(keeps), implies: None });
        }
        Test::Equals => (cmp::eq, Some(Comparison::OneOf)),
        Test::Differs => (cmp::distinct, None),
        Test::Below => (cmp::lt, Some(Comparison::Below)),
        Test::AtMost => (cmp::lt_eq, Some(Comparison::AtMost)),
        Test::Above => (cmp::gt, Some(Comparison::Above)),
        Test::AtLeast => (cmp::gt_eq, Some(Comparison::AtLeast)),
    };
    // A query's result can have a type that no table has.
    let stored = column_type(field).and_then(|stored| anabranch_lake::arrow_type(&stored));
    let Some(stored) = stored.ok().filter(|_| !of.is_nested() && !of.is_null()) else {
        let keeps = move |values: &ArrayRef| compare(&as_text(values)?, &StringArray::new_scalar(&text)).or_bug();
        return Ok(RowTest { column, keeps: Arc::new(keeps), implies: None });
    };
    let value = cast(&parse_cells(&[Some(&text)], &stored)?, of).or_bug()?;
    if value.is_null(0) {
        return Err(Error::invalid(format!("'{text}' is out of range for column '{}'.", field.name())));
    }
    let implies = implied.map(|comparison| (comparison, value.clone()));
    Ok(RowTest { column, keeps: Arc::new(move |values| compare(values, &Scalar::new(&value)).or_bug()), implies })
}

fn as_text(values: &ArrayRef) -> Result<ArrayRef> {
    match values.data_type() {
        DataType::Utf8 => Ok(values.clone()),
        _ => Ok(Arc::new(StringArray::from(cell_texts(values)?))),
    }
}

fn bars(spread: &Distribution, column: u32) -> Result<Vec<Bar>> {
    let texts: Vec<_> = cell_texts(&spread.values)?.into_iter().flatten().collect();
    let filter = |test, value: &String| Filter { column, test, value: value.clone() };
    let bar = |(place, count): (usize, &u64)| {
        let (label, filters) = match (place.checked_sub(1).map(|before| &texts[before]), texts.get(place)) {
            (_, Some(value)) if !spread.is_histogram => (value.clone(), vec![filter(Test::Equals, value)]),
            (Some(from), Some(to)) => {
                (format!("{from} to under {to}"), vec![filter(Test::AtLeast, from), filter(Test::Below, to)])
            }
            (None, Some(to)) => (format!("under {to}"), vec![filter(Test::Below, to)]),
            (from, None) => (format!("{} and over", from?), vec![filter(Test::AtLeast, from?)]),
        };
        Some(Bar { label, count: *count, filters })
    };
    Ok(spread.counts.iter().enumerate().filter_map(bar).collect())
}
