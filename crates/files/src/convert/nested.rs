//! Lists, maps and structs from their JSON. Numbers stay text until their type is known, since
//! arrow-json would round them to fit.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use anabranch_model::Result;
use arrow::array::{ArrayRef, ListArray, MapArray, StructArray};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::datatypes::{DataType, Fields};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{Converted, Spelling, text};
use crate::value::{Cell, CellKind, variant};

/// The JSON of one value; `None` for NULL.
type Json<'a> = Option<&'a str>;

pub(super) fn parse_column(cells: &[Cell], to: &DataType) -> Result<Converted> {
    // To a VARIANT, JSON's null is a value.
    let is_variant = matches!(to, DataType::Struct(fields) if variant::is_variant(fields));
    let is_value = |cell: &Cell| !cell.is_missing() || is_variant && cell.text == b"null";
    let mut texts: Vec<Json> = cells.iter().map(|it| is_value(it).then(|| it.as_str())).collect();
    let mut bad_rows = Vec::new();
    let mut values = build(&texts, to);
    if values.is_none() {
        bad_rows.extend((0..texts.len()).filter(|&row| build(&texts[row..=row], to).is_none()));
        bad_rows.iter().for_each(|&row| texts[row] = None);
        values = build(&texts, to);
    }
    let unsupported = || anabranch_model::Error::unsupported(format!("Files cannot fill a {to}."));
    Ok(Converted { values: values.ok_or_else(unsupported)?, bad_rows })
}

/// All of the values, or nothing if any does not fit.
fn build(texts: &[Json], to: &DataType) -> Option<ArrayRef> {
    let nulls = Some(texts.iter().map(Option::is_some).collect::<NullBuffer>());
    Some(match to {
        DataType::List(item) => {
            let lists: Vec<Vec<Option<&RawValue>>> = parse_all(texts)?;
            let offsets = OffsetBuffer::from_lengths(lists.iter().map(Vec::len));
            let items: Vec<_> = lists.iter().flatten().map(|it| it.map(RawValue::get)).collect();
            let items = build(&items, item.data_type())?;
            Arc::new(ListArray::try_new(item.clone(), offsets, items, nulls).ok()?)
        }
        DataType::Struct(fields) if variant::is_variant(fields) => Arc::new(variant::from_json(texts, fields, nulls)?),
        DataType::Struct(fields) => Arc::new(structs(&parse_all(texts)?, fields, nulls)?),
        DataType::Map(entry, is_sorted) => {
            let DataType::Struct(fields) = entry.data_type() else { return None };
            let objects: Vec<Members> = parse_all(texts)?;
            let offsets = OffsetBuffer::from_lengths(objects.iter().map(|it| it.0.len()));
            let members = objects.iter().flat_map(|object| &object.0);
            let (keys, values): (Vec<_>, Vec<_>) = members.map(|(key, value)| (Some(key.clone()), *value)).unzip();
            let keys = scalars(&keys, fields.first()?.data_type())?;
            let values = build(&values, fields.get(1)?.data_type())?;
            let entries = StructArray::try_new(fields.clone(), vec![keys, values], None).ok()?;
            Arc::new(MapArray::try_new(entry.clone(), offsets, entries, nulls, *is_sorted).ok()?)
        }
        _ => {
            let unquote = |json: &Json| match json {
                Some(json) if json.starts_with('"') => serde_json::from_str(json).ok(),
                _ => Some(json.map(str::to_owned)),
            };
            scalars(&texts.iter().map(unquote).collect::<Option<Vec<_>>>()?, to)?
        }
    })
}

fn structs(objects: &[Members], fields: &Fields, nulls: Option<NullBuffer>) -> Option<StructArray> {
    let mut columns = vec![vec![None; objects.len()]; fields.len()];
    for (row, object) in objects.iter().enumerate() {
        for (name, value) in &object.0 {
            columns[fields.find(name)?.0][row] = *value;
        }
    }
    let columns = fields.iter().zip(columns).map(|(field, texts)| build(&texts, field.data_type()));
    StructArray::try_new(fields.clone(), columns.collect::<Option<_>>()?, nulls).ok()
}

fn scalars(texts: &[Option<String>], to: &DataType) -> Option<ArrayRef> {
    let cells = texts.iter().map(|text| Cell::of(text.as_deref(), CellKind::Quoted));
    let column = text::parse_column(cells, to, Spelling::OURS).ok()?;
    column.bad_rows.is_empty().then_some(column.values)
}

fn parse_all<'a, T: Deserialize<'a> + Default>(texts: &[Json<'a>]) -> Option<Vec<T>> {
    let parse = |json: &Json<'a>| json.map_or(Some(T::default()), |it| serde_json::from_str(it).ok());
    texts.iter().map(parse).collect()
}

/// An object's members in their written order, none of them twice.
#[derive(Default)]
struct Members<'a>(Vec<(String, Json<'a>)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut object: A) -> Result<Self, A::Error> {
        let mut seen = HashSet::new();
        while let Some((name, value)) = object.next_entry::<String, Option<&RawValue>>()? {
            if !seen.insert(name.clone()) {
                return Err(serde::de::Error::custom("a member is repeated"));
            }
            self.0.push((name, value.map(RawValue::get)));
        }
        Ok(self)
    }
}
