//! New schemas: a new table's first, and each later one.

use std::collections::{HashMap, HashSet};

use anabranch_model::{Error, OrBug, Result};
use paimon::spec::{ColumnMove, DataField, DataType, SchemaChange, TableSchema};
use serde_json::{Value, json};

use crate::{Branch, Explain, Schema, State, is_widening, options, sql_type};

const MAX_COLUMNS: usize = 10_000;

#[derive(Clone, Debug, Default)]
pub struct TableDefinition {
    /// Their ids are ignored.
    pub columns: Vec<DataField>,
    pub primary_key: Vec<String>,
    pub partition_keys: Vec<String>,
    pub options: HashMap<String, String>,
    pub comment: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Alteration {
    Add { column: DataField, place: Option<Place> },
    Drop { column: String },
    Rename { column: String, to: String },
    Retype { column: String, to: DataType },
    SetNullable { column: String, nullable: bool },
    SetDefault { column: String, default: Option<String> },
    Describe { column: String, comment: String },
    Move { column: String, place: Place },
    SetOption { key: String, value: String },
    UnsetOption { key: String },
    SetComment(String),
}

#[derive(Clone, Debug)]
pub enum Place {
    First,
    After(String),
}

impl TableDefinition {
    pub(crate) fn into_schema(mut self) -> Result<Schema> {
        self.options.iter().try_for_each(|(key, value)| options::check(key, value))?;
        check_names(&self.columns)?;
        let primary_key = self.take_columns("primary-key", self.primary_key.clone())?;
        let partition_keys = self.take_columns("partition", self.partition_keys.clone())?;
        if !primary_key.is_empty() {
            // One bucket needs no index and no hashing. A key that can change partition needs dynamic ones.
            let moves = partition_keys.iter().any(|key| !primary_key.contains(key));
            self.options.entry("bucket".into()).or_insert(if moves { "-1" } else { "1" }.into());
        } else if self.columns.iter().any(|column| column.data_type().is_blob_type()) {
            for needed in ["row-tracking.enabled", "data-evolution.enabled"] {
                self.options.entry(needed.into()).or_insert("true".into());
            }
        }
        let mut builder = paimon::spec::Schema::builder().primary_key(primary_key).partition_keys(partition_keys);
        for column in &self.columns {
            builder = builder.column_with_description(
                column.name(),
                column.data_type().clone(),
                column.description().map(String::from),
            );
        }
        let built = TableSchema::new(0, &builder.options(self.options).comment(self.comment).build().explain()?);
        let with_default = |(field, given): (&DataField, &DataField)| {
            field.clone().with_default_value(given.default_value().map(String::from))
        };
        let fields: Vec<_> = built.fields().iter().zip(&self.columns).map(with_default).collect();
        let schema = Schema::new(edited(&built, json!({ "fields": fields }))?)?;
        check_usable(&schema)?;
        Ok(schema)
    }

    /// From the clause or the option, spelled as the columns are.
    fn take_columns(&mut self, option: &str, mut names: Vec<String>) -> Result<Vec<String>> {
        if let Some(list) = self.options.remove(option) {
            if !names.is_empty() {
                return Err(Error::invalid(format!("'{option}' is given twice: as a clause and as an option.")));
            }
            names = list.split(',').map(|name| name.trim().to_owned()).collect();
        }
        let known = || self.columns.iter().map(DataField::name);
        let spell = |name: &String| match known().find(|known| known.to_lowercase() == name.to_lowercase()) {
            Some(known) => Ok(known.to_owned()),
            None => Err(Error::not_found(format!("The {option} column '{name}' is not among the table's columns."))
                .suggest(name, known())),
        };
        names.iter().map(spell).collect()
    }
}

impl Branch {
    /// Changes this branch's schema only. Returns the schemas before and after.
    pub async fn alter(&self, alterations: &[Alteration]) -> Result<(Schema, Schema)> {
        loop {
            let head = self.head().await?;
            let schema = head.altered(alterations).await?;
            if self.publish_schema(&schema).await? {
                return Ok((head.schema().clone(), schema));
            }
        }
    }

    /// Puts back the columns and options that schema `id` had, if `latest` is still the latest.
    pub async fn restore_schema(&self, id: i64, latest: i64) -> Result<()> {
        let (head, old) = (self.head().await?, self.schema(id).await?);
        let is_used = head.snapshot().is_some_and(|snapshot| snapshot.schema_id() >= latest);
        let restored = head.schema().followed_by(old.fields().to_vec(), old.options().clone(), old.comment())?;
        if is_used || head.schema().id() != latest || !self.publish_schema(&restored).await? {
            return Err(Error::conflict(format!("{self} has changed since its schema did."))
                .hint("Use ALTER TABLE, or restore an earlier commit."));
        }
        Ok(())
    }

    /// Says whether its id was still free.
    pub(crate) async fn publish_schema(&self, schema: &Schema) -> Result<bool> {
        self.table().keeper()?.add_schema(self, schema, schema.to_bytes()?).await
    }
}

impl State {
    /// The next schema. Nothing is written.
    pub async fn altered(&self, alterations: &[Alteration]) -> Result<Schema> {
        self.schema().require_snapshots()?;
        let mut schema = self.schema().clone();
        let written = match self.snapshot().map(|snapshot| snapshot.schema_id()) {
            Some(id) if id != schema.id() => Some(self.branch().schema(id).await?),
            id => id.map(|_| schema.clone()),
        };
        for alteration in alterations {
            if let Alteration::SetOption { key, value } = alteration
                && key == "scan.fallback-branch"
            {
                self.branch().table().branch(value).await?;
            }
            schema = apply(&schema, alteration, written.as_ref())?;
        }
        let schema = Schema::new(edited(&schema, json!({ "id": self.schema().id() + 1 }))?)?;
        check_names(schema.fields())?;
        check_usable(&schema)?;
        Ok(schema)
    }
}

impl Schema {
    /// The next schema, with these columns. Key and partition columns are followed by their ids.
    pub(crate) fn followed_by(
        &self,
        fields: Vec<DataField>,
        options: HashMap<String, String>,
        comment: Option<&str>,
    ) -> Result<Self> {
        check_names(&fields)?;
        let names = |columns: Vec<usize>| {
            let name = |column: usize| {
                fields.iter().find(|field| field.id() == self.fields()[column].id()).map(DataField::name)
            };
            let names = columns.into_iter().map(name).collect::<Option<Vec<_>>>();
            names.ok_or_else(|| Error::refused("The two versions have different key or partition columns."))
        };
        let (primary_keys, partition_keys) = (names(self.key_columns())?, names(self.partition_columns())?);
        let changes = json!({ "fields": fields, "primaryKeys": primary_keys, "partitionKeys": partition_keys, "options": options, "comment": comment });
        // This numbers it, dates it and validates it.
        Self::new(edited(self, changes)?.apply_changes(Vec::new()).explain()?)
    }

    /// Whether the two differ in more than their number and date.
    pub(crate) fn differs_from(&self, other: &Self) -> bool {
        (self.fields(), self.options(), self.comment()) != (other.fields(), other.options(), other.comment())
    }
}

/// `written` is the schema of the last commit, if there is one.
fn apply(schema: &Schema, alteration: &Alteration, written: Option<&Schema>) -> Result<Schema> {
    let has_rows = written.is_some();
    let field = |column: &str| Ok::<_, Error>(&schema.fields()[schema.position(column)?]);
    let name = |column: &str| Ok::<_, Error>(field(column)?.name().to_owned());
    let movement = |column: String, place: &Place| match place {
        Place::First => Ok(ColumnMove::move_first(column)),
        Place::After(other) => name(other).map(|other| ColumnMove::move_after(column, other)),
    };
    let change = |change| Schema::new(schema.apply_changes(vec![change]).explain()?);
    let changeable = |key: &str, value: Option<&str>| {
        let is_fixed = matches!(key, "primary-key" | "partition")
            || options::is_structural(key) && written.is_some_and(|written| !is_for_a_new_column(schema, written, key));
        if is_fixed && schema.option(key) != value {
            return Err(Error::refused(format!("Option '{key}' cannot change: the rows already stored depend on it."))
                .hint("Copy the table with CREATE TABLE … AS SELECT, giving the new option."));
        }
        Ok(())
    };
    match alteration {
        Alteration::Add { column, place } => {
            let added = change(SchemaChange::AddColumn {
                field_names: vec![column.name().to_owned()],
                data_type: column.data_type().clone(),
                comment: column.description().map(String::from),
                column_move: place.as_ref().map(|place| movement(column.name().to_owned(), place)).transpose()?,
            })?;
            if has_rows && added.special_layout() != schema.special_layout() {
                return Err(Error::refused(format!(
                    "Column '{}' needs a table made with 'data-evolution.enabled'.",
                    column.name()
                )));
            }
            with_default(&added, column.name(), column.default_value())
        }
        Alteration::Drop { column } => {
            let column = name(column)?;
            if let Some(key) = option_naming(schema, &column) {
                return Err(Error::refused(format!("Column '{column}' cannot be dropped: option '{key}' names it.")));
            }
            change(SchemaChange::drop_column(column))
        }
        Alteration::Rename { column, to } => {
            let column = name(column)?;
            if schema.primary_keys().contains(&column) || schema.option("rowkind.field") == Some(&column) {
                return Err(Error::refused(format!(
                    "Column '{column}' cannot be renamed: it is a primary key or row kind column."
                )));
            }
            change(SchemaChange::rename_column(column, to.clone()))
        }
        Alteration::Retype { column, to } => {
            let old = field(column)?;
            if sql_type(old.data_type()) == sql_type(to) {
                return Ok(schema.clone());
            }
            if has_rows && !is_widening(old.data_type(), to) {
                let (from, to) = (sql_type(old.data_type()), sql_type(to));
                return Err(Error::refused(format!(
                    "Column '{}' cannot change from {from} to {to}: stored values could change or be lost.",
                    old.name()
                ))
                .hint("Add a column of the new type, fill it with UPDATE, and drop the old one."));
            }
            if has_rows && schema.sequence_columns().contains(&schema.position(column)?) {
                return Err(Error::refused(format!(
                    "Column '{}' cannot change type: option 'sequence.field' names it.",
                    old.name()
                )));
            }
            let field_names = vec![old.name().to_owned()];
            let retyped = change(SchemaChange::UpdateColumnType {
                field_names,
                new_data_type: to.clone(),
                keep_nullability: true,
            })?;
            with_default(&retyped, old.name(), old.default_value())
        }
        Alteration::SetNullable { column, nullable } => {
            let old = field(column)?;
            if !nullable && old.data_type().is_nullable() {
                return Err(Error::refused(format!(
                    "Column '{}' cannot become NOT NULL: it may hold NULL already.",
                    old.name()
                )));
            }
            with_default(
                &change(SchemaChange::update_column_nullability(old.name().to_owned(), *nullable))?,
                old.name(),
                old.default_value(),
            )
        }
        Alteration::SetDefault { column, default } => with_default(schema, &name(column)?, default.as_deref()),
        Alteration::Describe { column, comment } => {
            change(SchemaChange::update_column_comment(name(column)?, comment.clone()))
        }
        Alteration::Move { column, place } => {
            change(SchemaChange::update_column_position(movement(name(column)?, place)?))
        }
        Alteration::SetOption { key, value } => {
            options::check(key, value)?;
            changeable(key, Some(value))?;
            change(SchemaChange::set_option(key.clone(), value.clone()))
        }
        Alteration::UnsetOption { key } => {
            changeable(key, None)?;
            change(SchemaChange::remove_option(key.clone()))
        }
        Alteration::SetComment(comment) => change(SchemaChange::update_comment(Some(comment.clone()))),
    }
}

/// A column that was just added has to be given its aggregate function afterwards.
fn is_for_a_new_column(schema: &Schema, written: &Schema, key: &str) -> bool {
    let mut new = schema.fields().iter().filter(|field| field.id() > written.highest_field_id());
    schema.option(key).is_none() && new.any(|field| key.starts_with(&format!("fields.{}.", field.name())))
}

fn option_naming<'a>(schema: &'a Schema, column: &str) -> Option<&'a String> {
    let names_it = |list: &str| list.split(',').any(|name| name.trim() == column);
    let orders_a_group = |key: &str| {
        key.strip_prefix("fields.").and_then(|key| key.strip_suffix(".sequence-group")).is_some_and(names_it)
    };
    schema
        .options()
        .iter()
        .find(|(key, value)| *key == "rowkind.field" && names_it(value) || orders_a_group(key))
        .map(|(key, _)| key)
}

fn with_default(schema: &Schema, column: &str, default: Option<&str>) -> Result<Schema> {
    let mut fields = schema.fields().to_vec();
    let at = schema.position(column)?;
    fields[at] = fields[at].clone().with_default_value(default.map(String::from));
    Schema::new(edited(schema, json!({ "fields": fields }))?)
}

/// The crate offers no setters, so a schema is edited as its JSON.
fn edited(schema: &TableSchema, changes: Value) -> Result<TableSchema> {
    let mut json = serde_json::to_value(schema).or_bug()?;
    for (key, value) in changes.as_object().into_iter().flatten() {
        json[key] = value.clone();
    }
    serde_json::from_str(&json.to_string()).or_bug()
}

/// Spark and Hive ignore case, so they could not tell such columns apart.
fn check_names(fields: &[DataField]) -> Result<()> {
    if fields.len() > MAX_COLUMNS {
        return Err(Error::invalid(format!("The table has more than {MAX_COLUMNS} columns, which is the limit.")));
    }
    let mut seen = HashSet::new();
    match fields.iter().find(|field| field.name().trim().is_empty() || !seen.insert(field.name().to_lowercase())) {
        Some(field) if field.name().trim().is_empty() => Err(Error::invalid("A column has no name.")),
        Some(field) => Err(Error::already_exists(format!("There are two columns named '{}'.", field.name()))),
        None if fields.is_empty() => Err(Error::invalid("A table needs at least one column.")),
        None => Ok(()),
    }
}

/// What the crate's validation lets through, though no engine could write the table.
fn check_usable(schema: &Schema) -> Result<()> {
    use DataType::*;
    for field in schema.partition_fields() {
        if matches!(field.data_type(), Float(_) | Double(_) | Binary(_) | VarBinary(_)) {
            return Err(Error::invalid(format!(
                "Column '{}' is {}, which cannot name a partition.",
                field.name(),
                sql_type(field.data_type())
            )));
        }
    }
    let needs_key = ["merge-engine", "sequence.field"].into_iter().find(|key| schema.option(key).is_some());
    match needs_key.or(schema.postpones_buckets().then_some("bucket = -2")) {
        Some(option) if !schema.is_keyed() => Err(Error::invalid(format!("Option '{option}' needs a primary key."))),
        _ if !schema.is_keyed() && schema.core_options().bucket() > 0 && schema.option("bucket-key").is_none() => {
            Err(Error::invalid("Option 'bucket' needs a primary key or a 'bucket-key'."))
        }
        _ => Ok(()),
    }
}
