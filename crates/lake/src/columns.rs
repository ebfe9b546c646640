//! Which column of one version is which column of another, and schemas that reconcile them.
//!
//! Field ids identify columns, through renames, as far as two branches share their schema files.
//! After that each hands out the same ids to different columns, so those are matched by name.

use std::collections::{BTreeSet, HashMap};

use anabranch_model::{Error, OrBug, Result};
use paimon::spec::DataField;
use serde_json::Value;

use crate::{Explain, Schema, State, is_widening, options, sql_type};

pub struct ColumnMatch {
    from: Schema,
    to: Schema,
    /// For each column of `to`, its place in `from`.
    sources: Vec<Option<usize>>,
    /// Schema files up to this id are the same on both sides.
    pub(crate) last_shared_schema: i64,
    highest_shared_field: i32,
}

/// The schema after a merge, and where each of its columns stands in the three versions.
pub struct MergedSchema {
    pub schema: Schema,
    pub in_base: Vec<Option<usize>>,
    pub in_source: Vec<Option<usize>>,
    pub in_target: Vec<Option<usize>>,
}

impl ColumnMatch {
    pub fn within_branch(from: &Schema, to: &Schema) -> Self {
        let sources =
            to.fields().iter().map(|field| from.fields().iter().position(|other| other.id() == field.id())).collect();
        Self {
            from: from.clone(),
            to: to.clone(),
            sources,
            last_shared_schema: i64::MAX,
            highest_shared_field: i32::MAX,
        }
    }

    pub async fn between(from: &State, to: &State) -> Result<Self> {
        let by_id = Self::within_branch(from.schema(), to.schema());
        if from.branch().name() == to.branch().name() {
            return Ok(by_id);
        }
        let (from_schema, to_schema) = (by_id.from, by_id.to);
        let histories = [from.branch().schemas().await?, to.branch().schemas().await?];
        let shared =
            histories[0].iter().zip(&histories[1]).take_while(|(a, b)| a == b).last().map(|(schema, _)| schema);
        let highest_shared_field = shared.map_or(-1, |schema| schema.highest_field_id());
        let is_own = |field: &DataField| field.id() > highest_shared_field;
        let mut sources: Vec<_> = to_schema
            .fields()
            .iter()
            .zip(by_id.sources)
            .map(|(field, source)| source.filter(|_| !is_own(field)))
            .collect();
        // First by today's names; then by former ones, for a column that was merged and since renamed.
        for past in [[&[][..], &[][..]], [&histories[0][..], &histories[1][..]]] {
            let names = |field: &DataField, side: usize| -> BTreeSet<String> {
                let former =
                    past[side].iter().flat_map(|schema| schema.fields()).filter(|other| other.id() == field.id());
                former.chain([field]).map(|field| field.name().to_lowercase()).collect()
            };
            for (at, field) in to_schema.fields().iter().enumerate().filter(|(_, field)| is_own(field)) {
                let mut free = from_schema
                    .fields()
                    .iter()
                    .enumerate()
                    .filter(|(place, other)| is_own(other) && !sources.contains(&Some(*place)));
                let found =
                    free.find(|(_, other)| !names(other, 0).is_disjoint(&names(field, 1))).map(|(place, _)| place);
                sources[at] = sources[at].or(found);
            }
        }
        Ok(Self {
            from: from_schema,
            to: to_schema,
            sources,
            last_shared_schema: shared.map_or(-1, |schema| schema.id()),
            highest_shared_field,
        })
    }

    pub fn sources(&self) -> &[Option<usize>] {
        &self.sources
    }

    /// One sentence each.
    pub fn changes(&self) -> Vec<String> {
        let mut changes = Vec::new();
        for (field, source) in self.to.fields().iter().zip(&self.sources) {
            let (name, data_type) = (field.name(), sql_type(field.data_type()));
            let Some(old) = source.map(|source| &self.from.fields()[source]) else {
                changes.push(format!("Added column {name} {data_type}"));
                continue;
            };
            if old.name() != name {
                changes.push(format!("Renamed column {} to {name}", old.name()));
            }
            if (sql_type(old.data_type()), old.data_type().is_nullable())
                != (data_type, field.data_type().is_nullable())
            {
                changes.push(format!("Changed column {name} from {} to {}", old.data_type(), field.data_type()));
            }
            if (old.description(), old.default_value()) != (field.description(), field.default_value()) {
                changes.push(format!("Changed the comment or default of column {name}"));
            }
        }
        let dropped = self.from.fields().iter().enumerate().filter(|(at, _)| self.place_of(*at).is_none());
        changes.extend(dropped.map(|(_, field)| format!("Dropped column {}", field.name())));
        if !self.sources.iter().flatten().is_sorted() {
            changes.push("Reordered the columns".to_owned());
        }
        for key in self.from.options().keys().chain(self.to.options().keys()).collect::<BTreeSet<_>>() {
            match self.to.option(key) {
                value if value == self.from.option(key) => {}
                Some(value) => changes.push(format!("Set option {key} to {value}")),
                None => changes.push(format!("Unset option {key}")),
            }
        }
        if self.from.comment() != self.to.comment() {
            changes.push("Changed the table's comment".to_owned());
        }
        changes
    }

    /// Whether `to` has a column that `from` dropped, whose values shared files may still hold.
    pub(crate) fn revives_a_column(&self) -> bool {
        let was_known = |field: &DataField| field.id() <= self.highest_shared_field.min(self.from.highest_field_id());
        self.to.fields().iter().zip(&self.sources).any(|(field, source)| source.is_none() && was_known(field))
    }

    /// The schema under which `from`'s branch reads as `to` does. It keeps its own free options.
    pub(crate) fn replacement(&self) -> Result<Schema> {
        let mut highest = self.from.highest_field_id();
        let adopt =
            |(field, source): (&DataField, &Option<usize>)| match source.map(|source| &self.from.fields()[source]) {
                _ if field.id() <= self.highest_shared_field => Ok(field.clone()),
                Some(own) if sql_type(own.data_type()) == sql_type(field.data_type()) => {
                    let data_type = own.data_type().copy_with_nullable(field.data_type().is_nullable()).explain()?;
                    Ok(describe(
                        DataField::new(own.id(), field.name().to_owned(), data_type),
                        field.description(),
                        field.default_value(),
                    ))
                }
                _ => renumbered(field, &mut highest),
            };
        let fields = self.to.fields().iter().zip(&self.sources).map(adopt).collect::<Result<_>>()?;
        let own = self.from.options().iter().filter(|(key, _)| !options::is_structural(key));
        let taken = self.to.options().iter().filter(|(key, _)| options::is_structural(key));
        self.from.followed_by(
            fields,
            own.chain(taken).map(|(key, value)| (key.clone(), value.clone())).collect(),
            self.from.comment(),
        )
    }

    /// Where a column of `from` stands in `to`.
    fn place_of(&self, source: usize) -> Option<usize> {
        self.sources.iter().position(|found| *found == Some(source))
    }
}

impl MergedSchema {
    /// Applies to the target's schema what the source changed since the base.
    pub async fn of(base: &State, source: &State, target: &State) -> Result<Self> {
        let to_source = ColumnMatch::between(base, source).await?;
        let to_target = ColumnMatch::between(base, target).await?;
        let across = ColumnMatch::between(source, target).await?;
        let (base, source, target) = (base.schema(), source.schema(), target.schema());
        let mut columns = Vec::new();
        for (at, field) in target.fields().iter().enumerate() {
            let in_base = to_target.sources[at];
            let same_name = || source.position(field.name()).ok().filter(|place| to_source.sources[*place].is_none());
            let in_source = match in_base {
                Some(in_base) => to_source.place_of(in_base),
                None => across.sources[at].filter(|place| to_source.sources[*place].is_none()).or_else(same_name),
            };
            match (in_base, in_source) {
                (Some(_), None) => {}
                (_, Some(theirs)) => {
                    let merged = merge_field(in_base.map(|at| &base.fields()[at]), &source.fields()[theirs], field)?;
                    columns.push((merged, in_base, in_source, Some(at)));
                }
                (None, None) => columns.push((field.clone(), None, None, Some(at))),
            }
        }
        let mut highest = target.highest_field_id();
        for (at, field) in source.fields().iter().enumerate().filter(|(at, _)| to_source.sources[*at].is_none()) {
            if columns.iter().all(|column| column.2 != Some(at)) {
                let is_last = to_source.sources[at..].iter().all(Option::is_none);
                let after = columns.iter().rposition(|column| is_last || column.2.is_some_and(|theirs| theirs < at));
                columns.insert(
                    after.map_or(0, |after| after + 1),
                    (renumbered(&nullable(field)?, &mut highest)?, None, Some(at), None),
                );
            }
        }
        if to_target.sources.iter().flatten().is_sorted() && !to_source.sources.iter().flatten().is_sorted() {
            columns.sort_by_key(|column| column.2.unwrap_or(usize::MAX));
        }

        let comment = pick("the table's comment", base.comment(), source.comment(), target.comment())?;
        let fields = columns.iter().map(|column| column.0.clone()).collect();
        let options = merge_options(base, source, target)?;
        let schema = target.followed_by(fields, options, comment).map_err(|error| clash(&error.message))?;
        Ok(Self {
            schema: if schema.differs_from(target) { schema } else { target.clone() },
            in_base: columns.iter().map(|column| column.1).collect(),
            in_source: columns.iter().map(|column| column.2).collect(),
            in_target: columns.iter().map(|column| column.3).collect(),
        })
    }
}

fn merge_field(base: Option<&DataField>, source: &DataField, target: &DataField) -> Result<DataField> {
    let about = |what: &str| format!("the {what} of column '{}'", target.name());
    let name = match base {
        Some(base) => pick(&about("name"), base.name(), source.name(), target.name())?,
        None => target.name(),
    };
    let (theirs, ours) = (source.data_type(), target.data_type());
    // The target's stored values must survive, so a type only ever widens.
    let data_type =
        if is_widening(theirs, ours) || base.is_some_and(|base| sql_type(base.data_type()) == sql_type(theirs)) {
            ours
        } else if is_widening(ours, theirs) {
            theirs
        } else {
            return Err(clash(&format!(
                "column '{name}' is {} on the source and {} on the target",
                sql_type(theirs),
                sql_type(ours)
            )));
        };
    let data_type = data_type.copy_with_nullable(theirs.is_nullable() || ours.is_nullable()).explain()?;
    let comment =
        pick(&about("comment"), base.and_then(DataField::description), source.description(), target.description())?;
    let default = pick(
        &about("default"),
        base.and_then(DataField::default_value),
        source.default_value(),
        target.default_value(),
    )?;
    Ok(describe(DataField::new(target.id(), name.to_owned(), data_type), comment, default))
}

fn merge_options(base: &Schema, source: &Schema, target: &Schema) -> Result<HashMap<String, String>> {
    let mut merged = HashMap::new();
    for key in source.options().keys().chain(target.options().keys()) {
        // These name columns, and follow their renames. The others describe the target's own files.
        let follows_columns = key.starts_with("fields.") || matches!(key.as_str(), "sequence.field" | "bucket-key");
        let value = if options::is_structural(key) && !follows_columns {
            target.option(key)
        } else {
            pick(&format!("option '{key}'"), base.option(key), source.option(key), target.option(key))?
        };
        merged.extend(value.map(|value| (key.clone(), value.to_owned())));
    }
    Ok(merged)
}

/// The side that changed it.
fn pick<T: PartialEq>(what: &str, base: T, source: T, target: T) -> Result<T> {
    if source == target || base == source {
        Ok(target)
    } else if base == target {
        Ok(source)
    } else {
        Err(clash(&format!("each side changed {what} differently")))
    }
}

fn clash(cause: &str) -> Error {
    Error::refused(format!("The schemas clash: {}.", cause.trim_end_matches('.')))
        .hint("Alter one side to agree with the other, then try again.")
}

fn describe(field: DataField, comment: Option<&str>, default: Option<&str>) -> DataField {
    field.with_description(comment.map(String::from)).with_default_value(default.map(String::from))
}

/// The target's own rows have no value for a column that comes from the source.
fn nullable(field: &DataField) -> Result<DataField> {
    let data_type = field.data_type().copy_with_nullable(true).explain()?;
    Ok(describe(
        DataField::new(field.id(), field.name().to_owned(), data_type),
        field.description(),
        field.default_value(),
    ))
}

/// With new ids for the column and for every field nested in it.
fn renumbered(field: &DataField, highest: &mut i32) -> Result<DataField> {
    fn renumber(json: &mut Value, highest: &mut i32) {
        match json {
            Value::Object(members) => {
                if let Some(id) = members.get_mut("id") {
                    *highest += 1;
                    *id = (*highest).into();
                }
                members.values_mut().for_each(|member| renumber(member, highest));
            }
            Value::Array(items) => items.iter_mut().for_each(|item| renumber(item, highest)),
            _ => {}
        }
    }
    let mut json = serde_json::to_value(field).or_bug()?;
    renumber(&mut json, highest);
    serde_json::from_str(&json.to_string()).or_bug()
}
