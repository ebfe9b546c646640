//! Pairs each edit with its stored row, and stages the result.

use std::collections::{HashMap, HashSet};

use anabranch_files::cell_texts;
use anabranch_lake::{Schema, State, batch_of};
use anabranch_model::*;
use anabranch_query::{Change, Session, Staged, Staging, edit_rules};
use arrow::array::{Array, RecordBatch};
use arrow::compute::{concat_batches, interleave};
use async_trait::async_trait;

use super::stored::{self, StoredRow};
use crate::cells::column_values;

pub(super) struct Edits(pub EditRows);

pub(super) struct Resolved {
    edits: Vec<Paired>,
    pub stale: Vec<StaleEdit>,
}

struct Paired {
    stored: Option<StoredRow>,
    /// As it will be stored.
    after: Option<Cells>,
}

#[async_trait]
impl Change for Edits {
    async fn stage(&self, session: &Session) -> Result<Staging> {
        let mut transaction = session.begin(&session.branch(&self.0.of.table, &self.0.of.branch).await?).await?;
        let schema = transaction.schema().clone();
        let Resolved { edits, stale } = Resolved::against(transaction.state(), &self.0).await?;
        if let Some(first) = stale.first() {
            return Err(Error::conflict(format!(
                "{} of the edits cannot go ahead, so nothing was changed. {}",
                stale.len(),
                first.reason
            )));
        }
        let rules = edit_rules(&schema);
        edits.iter().try_for_each(|edit| edit.check(&schema, &rules))?;
        // A changelog has to record each row, which a rewrite would not.
        let mut changes = transaction.changes(schema.changelog_producer() != "input").await?;
        let (written, deleted): (Vec<_>, Vec<_>) = edits.iter().partition(|edit| edit.after.is_some());
        if schema.is_keyed() {
            let key = |cells: &Cells| pick(cells, &schema.identity_columns());
            let rewritten: HashSet<_> = written.iter().filter_map(|edit| edit.after.as_ref()).map(key).collect();
            let vacated = edits
                .iter()
                .filter_map(|edit| edit.stored.as_ref())
                .filter(|row| !rewritten.contains(&key(&row.cells)));
            changes
                .delete_keys(
                    concat_batches(schema.arrow(), vacated.map(|row| &row.values).collect::<Vec<_>>()).or_bug()?,
                )
                .await?;
            changes.insert(rows_after(&schema, &written)?).await?;
        } else {
            let ids =
                |edits: &[&Paired]| edits.iter().filter_map(|edit| Some(edit.stored.as_ref()?.id)).collect::<Vec<_>>();
            let (updated, added): (Vec<&Paired>, Vec<_>) = written.into_iter().partition(|edit| edit.stored.is_some());
            let assigned: Vec<_> = schema
                .all_columns()
                .into_iter()
                .filter(|column| updated.iter().any(|edit| edit.sets(*column)))
                .collect();
            changes.delete_rows(&ids(&deleted));
            changes.update(&ids(&updated), rows_after(&schema, &updated)?, &assigned).await?;
            changes.insert(rows_after(&schema, &added)?).await?;
        }
        changes.finish().await?;
        let count = |is_stored: bool, remains: bool| {
            edits.iter().filter(|edit| (edit.stored.is_some(), edit.after.is_some()) == (is_stored, remains)).count()
                as u64
        };
        Staged::new(
            transaction,
            RowCounts { inserted: count(false, true), updated: count(true, true), deleted: count(true, false) },
        )
        .ready()
    }
}

impl Resolved {
    pub async fn against(state: &State, request: &EditRows) -> Result<Self> {
        let schema = state.schema();
        let is_misshapen =
            |edit: &RowEdit| edit.before.iter().chain(&edit.after).any(|row| row.len() != request.columns.len());
        if !schema.fields().iter().map(|field| field.name()).eq(&request.columns)
            || request.edits.iter().any(is_misshapen)
        {
            return Err(Error::conflict(format!(
                "The columns of '{}' have changed since these edits were made.",
                request.of.table
            )));
        }
        let (is_keyed, afters) = (schema.is_keyed(), as_stored(schema, &request.edits)?);
        let identity = if is_keyed { schema.identity_columns() } else { schema.all_columns() };
        let befores = || request.edits.iter().filter_map(|edit| edit.before.as_ref()).map(|row| pick(row, &identity));
        let mut wanted = HashMap::new();
        befores().for_each(|row| *wanted.entry(row).or_default() += 1);
        wanted.extend(afters.iter().flatten().filter(|_| is_keyed).map(|row| (pick(row, &identity), 1)));
        let mut found = stored::find(state, &identity, wanted).await?;

        let (vacated, mut claimed) = (befores().collect::<HashSet<_>>(), HashSet::new());
        let mut resolved = Self { edits: Vec::new(), stale: Vec::new() };
        for ((edit, after), place) in request.edits.iter().zip(afters).zip(0..) {
            let stored = edit.before.as_ref().and_then(|before| found.get_mut(&pick(before, &identity))?.pop());
            let new_key = after.as_ref().filter(|_| is_keyed).map(|after| pick(after, &identity));
            let holder = new_key.as_ref().filter(|key| !vacated.contains(*key)).and_then(|key| found.get(key)?.first());
            let fault = match (&edit.before, &stored) {
                (Some(_), None) if is_keyed => Some(("Someone else has deleted this row.", None)),
                (Some(_), None) => Some(("Someone else has changed or deleted this row.", None)),
                (Some(before), Some(row)) if *before != row.cells => {
                    Some(("Someone else has changed this row.", Some(row)))
                }
                _ if holder.is_some() => Some(("Another row has this key.", holder)),
                _ if new_key.is_some_and(|key| !claimed.insert(key)) => {
                    Some(("Another edited row has this key.", None))
                }
                _ => None,
            };
            if let Some((reason, row)) = fault {
                resolved.stale.push(StaleEdit {
                    edit: place,
                    reason: reason.to_owned(),
                    stored: row.map(|row| row.cells.clone()),
                });
            } else if stored.as_ref().map(|row| &row.cells) != after.as_ref() {
                resolved.edits.push(Paired { stored, after });
            }
        }
        Ok(resolved)
    }
}

impl Paired {
    fn sets(&self, column: usize) -> bool {
        self.after
            .as_ref()
            .is_some_and(|after| self.stored.as_ref().is_none_or(|row| row.cells[column] != after[column]))
    }

    fn check(&self, schema: &Schema, rules: &EditRules) -> Result<()> {
        let changed = schema.all_columns().into_iter().filter(|column| self.sets(*column));
        let reason = match (&self.stored, &self.after) {
            (None, _) => rules.insert.as_ref(),
            (_, None) => rules.delete.as_ref(),
            _ => rules.update.iter().chain(changed.filter_map(|column| rules.columns[column].as_ref())).next(),
        };
        reason.map_or(Ok(()), |reason| Err(Error::refused(reason)))
    }
}

/// Each edit's new row, with typed values spelled as they will be read back.
fn as_stored(schema: &Schema, edits: &[RowEdit]) -> Result<Vec<Option<Cells>>> {
    let mut rows: Vec<_> = edits.iter().map(|edit| edit.after.clone()).collect();
    for column in schema.all_columns() {
        let afters = rows.iter_mut().zip(edits).filter_map(|(row, edit)| Some((&mut row.as_mut()?[column], edit)));
        let typed: Vec<_> =
            afters.filter(|(cell, edit)| edit.before.as_ref().is_none_or(|before| before[column] != **cell)).collect();
        let values = column_values(schema, column, &typed.iter().map(|(cell, _)| cell.as_deref()).collect::<Vec<_>>());
        let named = |error: Error| Error {
            message: format!("Column '{}': {}", schema.fields()[column].name(), error.message),
            ..error
        };
        typed.into_iter().zip(cell_texts(&values.map_err(named)?)?).for_each(|((cell, _), text)| *cell = text);
    }
    Ok(rows)
}

/// A cell that was not edited keeps its stored value, and never passes through text.
fn rows_after(schema: &Schema, edits: &[&Paired]) -> Result<RecordBatch> {
    let column = |column: usize| {
        let typed = edits
            .iter()
            .filter(|edit| edit.sets(column))
            .filter_map(|edit| Some(edit.after.as_ref()?[column].as_deref()));
        let typed = column_values(schema, column, &typed.collect::<Vec<_>>())?;
        let (mut sources, mut next_typed) = (vec![typed.as_ref()], 0..);
        let mut places = Vec::new();
        for edit in edits {
            match edit.stored.as_ref().filter(|_| !edit.sets(column)) {
                Some(row) => {
                    places.push((sources.len(), 0));
                    sources.push(row.values.column(column) as &dyn Array);
                }
                None => places.extend(next_typed.next().map(|row| (0, row))),
            }
        }
        interleave(&sources, &places).or_bug()
    };
    batch_of(schema.arrow(), schema.all_columns().into_iter().map(column).collect::<Result<_>>()?, edits.len())
}

fn pick(cells: &Cells, columns: &[usize]) -> Cells {
    columns.iter().map(|column| cells[*column].clone()).collect()
}
