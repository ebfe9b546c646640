//! Finds stored rows by the text of their cells.

use std::collections::{HashMap, HashSet};

use anabranch_files::{cell_texts, row_texts};
use anabranch_lake::{Comparison, Condition, State, in_order};
use anabranch_model::{Cells, OrBug, Result};
use arrow::array::{AsArray, BooleanArray, RecordBatch};
use arrow::compute::filter_record_batch;
use arrow::datatypes::UInt64Type;
use futures::TryStreamExt;

use crate::cells::column_values;

pub(super) struct StoredRow {
    pub id: u64,
    pub cells: Cells,
    pub values: RecordBatch,
}

/// `wanted` are values of `columns`, each with the most rows to find for it.
pub(super) async fn find(
    state: &State,
    columns: &[usize],
    mut wanted: HashMap<Cells, usize>,
) -> Result<HashMap<Cells, Vec<StoredRow>>> {
    let (schema, mut found) = (state.schema(), HashMap::<Cells, Vec<StoredRow>>::new());
    if wanted.is_empty() {
        return Ok(found);
    }
    let texts_at = |place: usize| wanted.keys().map(|cells| cells[place].clone()).collect::<HashSet<_>>();
    let mut candidates: Vec<_> = columns.iter().enumerate().map(|(place, column)| (*column, texts_at(place))).collect();
    // The column with the most values is likely to rule out the most rows.
    candidates.sort_by_key(|(_, texts)| std::cmp::Reverse(texts.len()));
    let hint = |(column, texts): &(usize, HashSet<Option<String>>)| {
        let values = column_values(schema, *column, &texts.iter().map(Option::as_deref).collect::<Vec<_>>()).ok()?;
        Condition::new(schema, *column, Comparison::OneOf, &values)
    };
    let hints: Vec<_> = candidates.iter().filter_map(hint).collect();
    let all = schema.all_columns();
    let parts = state.parts_with_row_ids(&hints).await?;
    let mut batches = in_order(parts.iter().map(|part| part.read_with_row_ids(&all, &hints)).collect());
    while !wanted.is_empty()
        && let Some(mut batch) = batches.try_next().await?
    {
        for (column, texts) in &candidates {
            let kept: Vec<bool> = cell_texts(batch.column(*column))?.iter().map(|text| texts.contains(text)).collect();
            batch = filter_record_batch(&batch, &BooleanArray::from(kept)).or_bug()?;
        }
        let (ids, values) = (batch.column(all.len()).as_primitive::<UInt64Type>(), batch.project(&all).or_bug()?);
        for (row, cells) in row_texts(&values)?.into_iter().enumerate() {
            let identity: Cells = columns.iter().map(|column| cells[*column].clone()).collect();
            let Some(most) = wanted.get(&identity).copied() else { continue };
            let rows = found.entry(identity.clone()).or_default();
            rows.push(StoredRow { id: ids.value(row), cells, values: values.slice(row, 1) });
            if rows.len() == most {
                wanted.remove(&identity);
            }
        }
    }
    Ok(found)
}
