//! VARIANT values, which Arrow holds as a struct of two binaries and people read as JSON.

use std::sync::Arc;

use anabranch_model::{DecimalMark, Error, Result};
use arrow::array::{ArrayRef, AsArray, BinaryArray, StructArray};
use arrow::buffer::NullBuffer;
use arrow::datatypes::{DataType, FieldRef, Fields};
use paimon::variant::GenericVariant;

use super::Number;

pub(crate) fn is_variant(fields: &Fields) -> bool {
    let part = |name| fields.find(name).map(|(_, field)| field).filter(|field| *field.data_type() == DataType::Binary);
    fields.len() == 2 && part("value").is_some() && part("metadata").is_some_and(|field| !field.is_nullable())
}

pub(crate) fn to_json(variants: &StructArray, row: usize) -> Result<String> {
    let part = |name: &str| variants[name].as_binary::<i32>().value(row).to_vec();
    let json = GenericVariant::from_parts(part("value"), part("metadata")).and_then(|variant| variant.to_json());
    json.map_err(|cause| Error::damaged(format!("A VARIANT value cannot be decoded: {cause}")))
}

/// Nothing if any text is not JSON, or has a number that would change.
pub(crate) fn from_json(texts: &[Option<&str>], fields: &Fields, nulls: Option<NullBuffer>) -> Option<StructArray> {
    let parse = |text: &Option<&str>| {
        let json = text.unwrap_or("null");
        // The crate parses by recursion, with no limit; serde_json stops at a depth of 128.
        serde_json::from_str::<serde_json::Value>(json).ok()?;
        let variant = GenericVariant::parse_json(json).ok()?;
        // The parser rounds a number that is too long for a decimal.
        (numbers_in(json)? == numbers_in(&variant.to_json().ok()?)?).then_some(variant)
    };
    let variants = texts.iter().map(parse).collect::<Option<Vec<_>>>()?;
    let part = |field: &FieldRef| {
        let bytes = if field.name() == "value" { GenericVariant::value } else { GenericVariant::metadata };
        Arc::new(BinaryArray::from_iter_values(variants.iter().map(bytes))) as ArrayRef
    };
    StructArray::try_new(fields.clone(), fields.iter().map(part).collect(), nulls).ok()
}

/// The digits and scale of each number in valid JSON, sorted, since members may be reordered.
fn numbers_in(json: &str) -> Option<Vec<(u128, i32)>> {
    let unescaped = json.replace(r"\\", "").replace(r#"\""#, "");
    let outside_strings = unescaped.split('"').step_by(2);
    let words = outside_strings.flat_map(|part| part.split(|c: char| c.is_whitespace() || "[]{},:".contains(c)));
    let numbers = words.filter(|word| word.ends_with(|c: char| c.is_ascii_digit()));
    let parse = |word: &str| Number::parse(word.as_bytes(), DecimalMark::Point).map(Number::without_trailing_zeros);
    let mut numbers = numbers.map(parse).collect::<Option<Vec<_>>>()?;
    numbers.sort_unstable();
    Some(numbers)
}
