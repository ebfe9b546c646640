//! The history of one row: which commits changed it, and from what to what.

use std::sync::Arc;

use anabranch_lake::{Branch, ColumnMatch, Comparison, Condition, Part, Snapshot, Spool, State, batch_of};
use anabranch_model::{Error, Result};
use arrow::array::{ArrayRef, Int64Array, StringArray, TimestampMillisecondArray};
use arrow::datatypes::{DataType, Field, Schema, TimeUnit};
use futures::TryStreamExt;

use super::Layout;
use crate::{Origin, Rows, Session, assign};

/// Oldest first. Where earlier commits have expired, the first row is labelled `existing`.
pub async fn row_history(session: &Session, branch: &Branch, key: &[String]) -> Result<Rows> {
    let head = branch.head().await?;
    let (schema, columns) = (head.schema(), head.schema().key_columns());
    if columns.is_empty() {
        return Err(Error::refused(format!(
            "'{}' has no primary key, so nothing links a row to its earlier values.",
            branch.table().id()
        )));
    }
    if key.len() != columns.len() {
        return Err(Error::invalid(format!(
            "row_history needs a value for each key column: {}.",
            schema.primary_keys().join(", ")
        )));
    }
    let layout = Layout::of(schema, columns.clone())?;
    let mut probe =
        layout.side(vec![None; layout.width()]).align(&batch_of(&Arc::new(Schema::empty()), Vec::new(), 1)?)?;
    for (column, text) in columns.iter().zip(key) {
        probe[*column] = assign(
            &(Arc::new(StringArray::from(vec![text.as_str()])) as ArrayRef),
            &schema.fields()[*column],
            Origin::Given,
        )?;
    }

    let (mut changes, mut last_row, mut last_files) = (Vec::<(Snapshot, &str, Vec<u8>)>::new(), None::<Vec<u8>>, None);
    for snapshot in branch.live_snapshots().await? {
        session.job.check()?;
        let state = branch.at(snapshot.clone()).await?.with_uncompacted();
        let places = state.schema().key_columns().into_iter().zip(&columns);
        let conditions: Vec<_> = places
            .filter_map(|(own, column)| Condition::new(state.schema(), own, Comparison::OneOf, &probe[*column]))
            .collect();
        let parts = state.parts(&conditions).await?;
        let files = Some(parts.iter().map(Part::content).collect::<Vec<_>>());
        if files == last_files {
            continue;
        }
        let row =
            find(&state, &head, &layout, &probe, Part::read_all(&parts, &state.schema().all_columns(), &conditions))
                .await?;
        let labelled = match (last_row, row.clone()) {
            (None, Some(new)) => {
                vec![(if last_files.is_none() && snapshot.id() > 1 { "existing" } else { "insert" }, new)]
            }
            (Some(old), None) => vec![("delete", old)],
            (Some(old), Some(new)) if old != new => vec![("update_before", old), ("update_after", new)],
            _ => Vec::new(),
        };
        changes.extend(labelled.into_iter().map(|(label, row)| (snapshot.clone(), label, row)));
        (last_row, last_files) = (row, files);
    }

    let commits = || changes.iter().map(|(snapshot, ..)| snapshot);
    let about: [(Field, ArrayRef); 4] = [
        (
            Field::new("_snapshot", DataType::Int64, false),
            Arc::new(Int64Array::from_iter_values(commits().map(|commit| commit.id()))),
        ),
        (
            Field::new("_time", DataType::Timestamp(TimeUnit::Millisecond, Some("UTC".into())), false),
            Arc::new(TimestampMillisecondArray::from_iter_values(commits().map(Snapshot::millis)).with_timezone("UTC")),
        ),
        (
            Field::new("_author", DataType::Utf8, true),
            Arc::new(commits().map(|commit| commit.provenance().author).collect::<StringArray>()),
        ),
        (
            Field::new("_message", DataType::Utf8, true),
            Arc::new(commits().map(|commit| commit.provenance().message).collect::<StringArray>()),
        ),
    ];
    let rows = layout.labelled(
        layout.decode(changes.iter().map(|(.., row)| row.as_slice()))?,
        changes.iter().map(|(_, label, _)| *label),
    )?;
    let (mut fields, mut arrays): (Vec<_>, Vec<_>) =
        about.into_iter().map(|(field, values)| (Arc::new(field), values)).unzip();
    fields.extend(rows.schema().fields().iter().cloned());
    arrays.extend_from_slice(rows.columns());
    let (schema, mut spool) = (Arc::new(Schema::new(fields)), Spool::default());
    spool.push(batch_of(&schema, arrays, changes.len())?)?;
    Ok(Rows::spooled(schema, [spool]))
}

/// The row with `probe`'s key, in the head's columns.
async fn find(
    state: &State,
    head: &State,
    layout: &Layout,
    probe: &[ArrayRef],
    mut candidates: anabranch_lake::Batches,
) -> Result<Option<Vec<u8>>> {
    let side = layout.side(ColumnMatch::between(state, head).await?.sources().to_vec());
    let key = layout.encode_keys(probe)?.map(|keys| keys.row(0).data().to_vec()).unwrap_or_default();
    while let Some(batch) = candidates.try_next().await? {
        if let Some(row) = layout.encode(&side.align(&batch)?)?.iter().find(|row| row.data().starts_with(&key)) {
            return Ok(Some(row.data().to_vec()));
        }
    }
    Ok(None)
}
