//! Which tables can take UPDATE and DELETE. Each refusal guards against a write that would be
//! accepted and then read back as something else.

use anabranch_lake::{Engine, Schema};
use anabranch_model::{EditRules, Error, Result};

use crate::syntax::{Action, ChangeRows};

/// For the grid, which changes a key by deleting the row and inserting another.
pub fn edit_rules(schema: &Schema) -> EditRules {
    let reason = |check: Result<()>| check.err().map(|error| error.message);
    let delete = reason(check_delete(schema));
    let column = |column: usize| match schema.identity_columns().contains(&column) {
        true => delete.clone(),
        false => reason(check_update(schema, &[column])),
    };
    EditRules {
        insert: reason(check_row_level(schema, "Adding single rows")),
        update: reason(check_update(schema, &[])),
        columns: schema.all_columns().into_iter().map(column).collect(),
        delete,
    }
}

pub(super) fn check_update(schema: &Schema, assigned: &[usize]) -> Result<()> {
    check_row_level(schema, "UPDATE")?;
    if !schema.is_keyed() {
        return Ok(());
    }
    if schema.engine() != Engine::Deduplicate {
        return Err(refusal("UPDATE", schema, "merge-engine")
            .hint("Use INSERT, which the merge engine combines with the stored row."));
    }
    if schema.changelog_producer() == "input" {
        return Err(refusal("UPDATE", schema, "changelog-producer"));
    }
    for column in assigned {
        let refuse = |why: &str| {
            Err(Error::refused(format!("Column '{}' cannot be updated: {why}.", schema.fields()[*column].name())))
        };
        if schema.key_columns().contains(column) {
            return refuse("it is part of the primary key")
                .map_err(|error: Error| error.hint("Insert the row with its new key, and delete the old one."));
        }
        if schema.sequence_columns().contains(column) {
            return refuse("it is the table's 'sequence.field'");
        }
        if schema.partition_columns().contains(column)
            && (!schema.is_cross_partition() || schema.core_options().ignore_delete())
        {
            return refuse(
                "it is a partition column, and a row can change partition only with 'bucket' = '-1' and 'ignore-delete' = 'false'",
            );
        }
    }
    Ok(())
}

pub(super) fn check_delete(schema: &Schema) -> Result<()> {
    check_row_level(schema, "DELETE")?;
    if schema.is_keyed() && schema.core_options().ignore_delete() {
        return Err(Error::refused(
            "DELETE is refused on a table with 'ignore-delete' = 'true', which would ignore it.",
        ));
    }
    let needed = match schema.engine() {
        Engine::Deduplicate => return Ok(()),
        Engine::FirstRow => return Err(refusal("DELETE", schema, "merge-engine")),
        Engine::PartialUpdate => "partial-update.remove-record-on-delete",
        Engine::Aggregation => "aggregation.remove-record-on-delete",
    };
    if schema.flag(needed) {
        return Ok(());
    }
    Err(Error::refused(format!(
        "DELETE is refused on a table with this 'merge-engine' unless it has '{needed}' = 'true'."
    )))
}

fn check_row_level(schema: &Schema, verb: &str) -> Result<()> {
    schema.require_plain_layout(verb)?;
    match ["rowkind.field", "cross-partition-upsert.index-ttl"]
        .into_iter()
        .find(|option| schema.is_keyed() && schema.option(option).is_some())
    {
        Some(option) => Err(refusal(verb, schema, option)),
        None => Ok(()),
    }
}

fn refusal(verb: &str, schema: &Schema, option: &str) -> Error {
    Error::refused(format!(
        "{verb} is refused on a table with '{option}' = '{}'.",
        schema.option(option).unwrap_or_default()
    ))
}

/// A delete marker must hold a value in a NOT NULL column, and an aggregation would add later rows to it.
pub(super) fn must_rewrite(schema: &Schema, statement: &ChangeRows) -> Result<bool> {
    let mut required = schema
        .folded_columns()
        .into_iter()
        .map(|column| &schema.fields()[column])
        .filter(|field| !field.data_type().is_nullable());
    let deletes = statement.clauses.iter().filter(|clause| matches!(clause.action, Action::Delete)).count();
    match required.next().filter(|_| schema.engine() == Engine::Aggregation && deletes > 0) {
        Some(field) if deletes < statement.clauses.len() => Err(Error::refused(format!(
            "One MERGE cannot both insert and delete here: column '{}' is aggregated and NOT NULL.",
            field.name()
        ))
        .hint("Use two statements.")),
        found => Ok(found.is_some()),
    }
}
