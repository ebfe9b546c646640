//! A REST catalog takes a list of changes, not a schema. This works the list out from two schemas.

use anabranch_model::{Error, OrBug, Result};
use paimon::spec::{ColumnMove, DataField, SchemaChange};
use serde_json::{Value, json};

use crate::{Explain, Schema, options};

/// Refused if the server, which numbers new columns itself, could not arrive at `new`.
pub(super) fn changes_between(old: &Schema, new: &Schema) -> Result<Vec<Value>> {
    let counterpart =
        |of: &Schema, field: &DataField| of.fields().iter().find(|other| other.id() == field.id()).cloned();
    let name = |field: &DataField| field.name().to_owned();
    let dropped = old.fields().iter().filter(|field| counterpart(new, field).is_none());
    let mut changes: Vec<_> = dropped.map(|field| SchemaChange::drop_column(name(field))).collect();
    let mut fields = new.fields().to_vec();
    fields.sort_by_key(DataField::id);
    let mut defaults = Vec::new();
    for field in &fields {
        let before = counterpart(old, field);
        if before.as_ref().and_then(DataField::default_value) != field.default_value() {
            defaults.push(json!({
                "action": "updateColumnDefaultValue", "fieldNames": [field.name()], "newDefaultValue": field.default_value(),
            }));
        }
        let (field_names, comment) = (vec![name(field)], field.description().map(String::from));
        let Some(before) = before else {
            changes.push(SchemaChange::AddColumn {
                field_names,
                data_type: field.data_type().clone(),
                comment,
                column_move: None,
            });
            continue;
        };
        if before.name() != field.name() {
            changes.push(SchemaChange::rename_column(name(&before), name(field)));
        }
        if !before.data_type().equals_ignore_nullable(field.data_type()) {
            let new_data_type = field.data_type().clone();
            changes.push(SchemaChange::UpdateColumnType { field_names, new_data_type, keep_nullability: true });
        }
        if before.data_type().is_nullable() != field.data_type().is_nullable() {
            changes.push(SchemaChange::update_column_nullability(name(field), field.data_type().is_nullable()));
        }
        if before.description() != field.description() {
            changes.push(SchemaChange::update_column_comment(name(field), comment.unwrap_or_default()));
        }
    }

    // Renaming a column renames it in the options too, so these are compared afterwards.
    let reshaped = old.apply_changes(changes.clone()).explain()?;
    let mut order: Vec<_> = reshaped.fields().iter().map(name).collect();
    for (place, field) in new.fields().iter().enumerate() {
        if let Some(found) = order.iter().position(|other| other == field.name()).filter(|found| *found > place) {
            order[place..=found].rotate_right(1);
            changes.push(SchemaChange::update_column_position(match place {
                0 => ColumnMove::move_first(name(field)),
                _ => ColumnMove::move_after(name(field), order[place - 1].clone()),
            }));
        }
    }
    let unset = reshaped.options().keys().filter(|key| new.option(key).is_none());
    changes.extend(unset.map(|key| SchemaChange::remove_option(key.clone())));
    let set = new.options().iter().filter(|(key, value)| reshaped.options().get(*key) != Some(value));
    changes.extend(set.map(|(key, value)| SchemaChange::set_option(key.clone(), value.clone())));
    if old.comment() != new.comment() || changes.is_empty() {
        changes.push(SchemaChange::update_comment(new.comment().map(String::from)));
    }

    if !lays_out_alike(&Schema::new(old.apply_changes(changes.clone()).explain()?)?, new) {
        return Err(Error::unsupported("A REST catalog cannot bring back a dropped column. Nothing was changed."));
    }
    changes.iter().map(|change| serde_json::to_value(change).or_bug()).chain(defaults.into_iter().map(Ok)).collect()
}

/// Whether files that were written with one schema are right for the other.
pub(super) fn lays_out_alike(a: &Schema, b: &Schema) -> bool {
    let columns = |of: &Schema| {
        of.fields()
            .iter()
            .map(|field| (field.id(), field.name().to_owned(), field.data_type().clone()))
            .collect::<Vec<_>>()
    };
    let mut keys = a.options().keys().chain(b.options().keys());
    columns(a) == columns(b)
        && (a.primary_keys(), a.partition_keys()) == (b.primary_keys(), b.partition_keys())
        && keys.all(|key| key == "path" || !options::is_structural(key) || a.option(key) == b.option(key))
}
