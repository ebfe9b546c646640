//! Puts values into a column's type. A value that does not fit is an error that names it: it never
//! becomes NULL, and one that was typed or imported is never rounded.

use std::sync::Arc;

use anabranch_lake::{Explain, arrow_type, sql_type};
use anabranch_model::{Error, OrBug, Result};
use arrow::array::*;
use arrow::compute::kernels::cmp::distinct;
use arrow::compute::{can_cast_types, cast, take};
use arrow::datatypes::{DataType as Arrow, Field, Float64Type, Int64Type, TimeUnit};
use arrow::util::display::array_value_to_string;
use paimon::spec::{DataField, DataType};

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// Typed or imported.
    Given,
    /// May be rounded to the column's scale.
    Computed,
}

/// Why some values do not fit.
enum Misfit {
    Type(Arrow),
    Value(String, &'static str),
    Null,
    Failure(Error),
}

type Fitted = Result<ArrayRef, Misfit>;

pub fn assign(values: &ArrayRef, column: &DataField, origin: Origin) -> Result<ArrayRef> {
    let (name, to) = (column.name(), sql_type(column.data_type()));
    let fitted = fit(values, column.data_type(), origin)
        .and_then(|fitted| require_present(&fitted, column.data_type(), None).map(|()| fitted));
    fitted.map_err(|misfit| match misfit {
        Misfit::Type(from) => {
            let from = column_type(&Field::new("", from.clone(), true))
                .map_or_else(|_| from.to_string(), |from| sql_type(&from));
            Error::invalid(format!("Column '{name}' is {to}, and cannot take a value of type {from}."))
                .hint("Convert it with CAST.")
        }
        Misfit::Value(value, why) => {
            Error::invalid(format!("Column '{name}' is {to}, and cannot take '{value}': {why}."))
        }
        Misfit::Null => Error::invalid(format!("Column '{name}' cannot take NULL: it is {}.", column.data_type())),
        Misfit::Failure(error) => error,
    })
}

/// What a row gets in a column that it leaves out: one value, the default or NULL.
pub fn default_value(column: &DataField) -> Result<ArrayRef> {
    let stored = column.default_value();
    let text = stored.map(|text| text.strip_prefix('\'').and_then(|text| text.strip_suffix('\'')).unwrap_or(text));
    match text.filter(|_| stored != Some("NULL")) {
        Some(text) => assign(&(Arc::new(StringArray::from(vec![text])) as ArrayRef), column, Origin::Given),
        None if column.data_type().is_nullable() => Ok(new_null_array(&arrow_type(column.data_type())?, 1)),
        None => {
            Err(Error::invalid(format!("Column '{}' needs a value: it is NOT NULL and has no default.", column.name())))
        }
    }
}

/// One value, for each of `rows` rows.
pub fn repeated(value: &ArrayRef, rows: usize) -> Result<ArrayRef> {
    take(value, &UInt32Array::from_value(0, rows), None).or_bug()
}

/// The type of a new column that can hold such values.
pub fn column_type(field: &Field) -> Result<DataType> {
    let storable = anabranch_lake::map_type(field.data_type(), &|inner| match inner {
        Arrow::Null => Arrow::Utf8,
        Arrow::UInt8 => Arrow::Int16,
        Arrow::UInt16 => Arrow::Int32,
        Arrow::UInt32 | Arrow::UInt64 => Arrow::Int64,
        Arrow::Float16 => Arrow::Float32,
        Arrow::Date64 => Arrow::Date32,
        Arrow::Time64(_) => Arrow::Time32(TimeUnit::Millisecond),
        Arrow::Decimal128(precision, scale) if scale < 0 => {
            Arrow::Decimal128((precision + scale.unsigned_abs()).min(38), 0)
        }
        Arrow::Dictionary(_, values) => *values,
        other => other,
    });
    let found = paimon::arrow::arrow_to_paimon_type(&storable, true).explain();
    found.map_err(|_| {
        Error::unsupported(format!("Column '{}' is {}, which Paimon cannot store.", field.name(), field.data_type()))
    })
}

fn fit(values: &ArrayRef, to: &DataType, origin: Origin) -> Fitted {
    let target = arrow_type(to)?;
    let wrong_type = || Misfit::Type(values.data_type().clone());
    let inner = |values: &ArrayRef, of: &DataType| {
        fit(values, of, origin).and_then(|fitted| require_present(&fitted, of, None).map(|()| fitted))
    };
    match (values.data_type(), to, &target) {
        (Arrow::Null, ..) => Ok(new_null_array(&target, values.len())),
        (Arrow::Dictionary(_, plain), ..) => fit(&convert(values, plain)?, to, origin),
        (Arrow::Utf8View | Arrow::LargeUtf8, ..) => fit(&convert(values, &Arrow::Utf8)?, to, origin),
        (Arrow::LargeList(item) | Arrow::FixedSizeList(item, _), ..) if *values.data_type() != target => {
            fit(&convert(values, &Arrow::List(item.clone()))?, to, origin)
        }
        (Arrow::FixedSizeList(..), ..) => Ok(values.clone()),
        (Arrow::List(_), DataType::Array(of), Arrow::List(item)) => {
            let (_, offsets, items, nulls) = compacted(values)?.as_list::<i32>().clone().into_parts();
            Ok(Arc::new(ListArray::try_new(item.clone(), offsets, inner(&items, of.element_type())?, nulls).or_bug()?))
        }
        (Arrow::List(_), DataType::Vector(of), _) => {
            let lists = values.as_list::<i32>();
            refuse_where(values, "it has the wrong number of elements", |row| {
                lists.value_length(row) as u32 != of.length()
            })?;
            convert(
                &fit(values, &DataType::Array(paimon::spec::ArrayType::new(of.element_type().clone())), origin)?,
                &target,
            )
        }
        (Arrow::Map(..), DataType::Map(_) | DataType::Multiset(_), Arrow::Map(entries, _)) => {
            let count = DataType::Int(paimon::spec::IntType::with_nullable(false));
            let (key, value, Arrow::Struct(fields)) = (match to {
                DataType::Map(of) => (of.key_type(), of.value_type(), entries.data_type()),
                DataType::Multiset(of) => (of.element_type(), &count, entries.data_type()),
                _ => return Err(wrong_type()),
            }) else {
                return Err(wrong_type());
            };
            let maps = compacted(values)?.as_map().clone();
            let pairs = StructArray::try_new(
                fields.clone(),
                vec![inner(maps.keys(), key)?, inner(maps.values(), value)?],
                None,
            )
            .or_bug()?;
            Ok(Arc::new(
                MapArray::try_new(entries.clone(), maps.offsets().clone(), pairs, maps.nulls().cloned(), false)
                    .or_bug()?,
            ))
        }
        (Arrow::Struct(given), DataType::Row(of), Arrow::Struct(fields)) if given.len() == fields.len() => {
            let by_name =
                |field: &DataField| given.iter().position(|given| given.name().eq_ignore_ascii_case(field.name()));
            let places = of
                .fields()
                .iter()
                .map(by_name)
                .collect::<Option<Vec<_>>>()
                .unwrap_or_else(|| (0..given.len()).collect());
            let mut members = Vec::new();
            for (field, place) in of.fields().iter().zip(places) {
                members.push(fit(values.as_struct().column(place), field.data_type(), origin)?);
                require_present(&members[members.len() - 1], field.data_type(), Some(values))?;
            }
            Ok(Arc::new(StructArray::try_new(fields.clone(), members, values.nulls().cloned()).or_bug()?))
        }
        (Arrow::Struct(given), DataType::Variant(_), Arrow::Struct(fields))
            if fields.iter().all(|field| given.find(field.name()).is_some()) =>
        {
            convert(values, &target)
        }
        (Arrow::Utf8, DataType::Variant(_), Arrow::Struct(fields)) => variants(values, fields),
        (from, ..) if !are_compatible(from, &target) => Err(wrong_type()),
        _ => scalars(values, to, &target, origin),
    }
}

fn are_compatible(from: &Arrow, to: &Arrow) -> bool {
    let is_binary =
        |of: &Arrow| matches!(of, Arrow::Binary | Arrow::LargeBinary | Arrow::BinaryView | Arrow::FixedSizeBinary(_));
    let is_instant = |of: &Arrow| matches!(of, Arrow::Date32 | Arrow::Date64 | Arrow::Timestamp(..));
    let is_time = |of: &Arrow| matches!(of, Arrow::Time32(_) | Arrow::Time64(_));
    let is_number = |of: &Arrow| of.is_numeric() || *of == Arrow::Boolean;
    let kinds: [&dyn Fn(&Arrow) -> bool; 4] = [&is_binary, &is_instant, &is_time, &is_number];
    let is_text = *from == Arrow::Utf8 || *to == Arrow::Utf8;
    !from.is_nested()
        && !to.is_nested()
        && can_cast_types(from, to)
        && (is_text || kinds.iter().any(|is| is(from) && is(to)))
}

fn scalars(values: &ArrayRef, to: &DataType, target: &Arrow, origin: Origin) -> Fitted {
    let from = values.data_type();
    // Arrow cuts a fraction off where SQL rounds it.
    let source = match from {
        Arrow::Decimal128(_, scale) if target.is_integer() && *scale > 0 => convert(values, &Arrow::Decimal128(38, 0))?,
        _ if target.is_integer() && from.is_floating() => Arc::new(floats(values)?.unary::<_, Float64Type>(f64::round)),
        _ => values.clone(),
    };
    let mut fitted = convert(&source, target)?;
    if fitted.null_count() != values.null_count() {
        let why = if *from == Arrow::Utf8 { "it is not a valid value of that type" } else { "it is out of range" };
        refuse_where(values, why, |row| fitted.is_null(row))?;
    }
    let digits = match to {
        DataType::Timestamp(of) => Some(of.precision()),
        DataType::LocalZonedTimestamp(of) => Some(of.precision()),
        DataType::Time(of) => Some(of.precision().min(3)),
        _ => None,
    };
    if let Some(digits) = digits {
        fitted = to_precision(&fitted, digits)?;
    }

    if from != target && target.is_floating() {
        let (numbers, texts) =
            (floats(&fitted)?, |row| array_value_to_string(values, row).unwrap_or_default().to_lowercase());
        refuse_where(values, "it is out of range", |row| {
            numbers.value(row).is_infinite() && !texts(row).contains("inf")
        })?;
    }
    if let Some(texts) = values.as_string_opt::<i32>() {
        let scale = if let DataType::Decimal(of) = to { Some(of.scale()) } else { digits };
        if let Some(scale) = scale {
            refuse_where(values, "it is not a valid value of that type", |row| {
                !texts.value(row).contains(|c: char| c.is_ascii_digit())
            })?;
            refuse_where(values, "it would be rounded", |row| fraction_digits(texts.value(row)) > scale as usize)?;
        } else if *target == Arrow::Date32 {
            refuse_where(values, "its time would be lost", |row| {
                texts.value(row).get(10..).is_some_and(|time| time.contains(|c| matches!(c, '1'..='9')))
            })?;
        }
    } else if !Arc::ptr_eq(values, &fitted)
        && *target != Arrow::Utf8
        && (origin == Origin::Given || *target == Arrow::Boolean)
    {
        // Few decimal fractions have an exact binary form, so the nearest is what is meant.
        if (from.is_integer() || !target.is_floating()) && can_cast_types(target, from) {
            let changed = distinct(values, &convert(&fitted, from)?).or_bug()?;
            refuse_where(values, "it would be rounded", |row| changed.value(row))?;
        }
    }
    let (characters, bytes) = match to {
        DataType::Char(of) => (of.length(), usize::MAX),
        DataType::VarChar(of) => (of.length() as usize, usize::MAX),
        DataType::Binary(of) => (usize::MAX, of.length()),
        DataType::VarBinary(of) => (usize::MAX, of.length() as usize),
        _ => return Ok(fitted),
    };
    if characters.min(bytes) < i32::MAX as usize {
        refuse_where(values, "it is too long", |row| match fitted.as_string_opt::<i32>() {
            Some(texts) => texts.value(row).chars().count() > characters,
            None => fitted.as_binary::<i32>().value(row).len() > bytes,
        })?;
    }
    Ok(fitted)
}

/// Arrow's units come in steps of three digits, and a column's precision need not.
fn to_precision(values: &ArrayRef, digits: u32) -> Fitted {
    let (stored, integer) = match values.data_type() {
        Arrow::Time32(_) => (3, Arrow::Int32),
        _ => (digits.next_multiple_of(3), Arrow::Int64),
    };
    if stored == digits {
        return Ok(values.clone());
    }
    let step = 10_i64.pow(stored - digits);
    let ticks = convert(&convert(values, &integer)?, &Arrow::Int64)?;
    let floored: ArrayRef =
        Arc::new(ticks.as_primitive::<Int64Type>().unary::<_, Int64Type>(|ticks| ticks - ticks.rem_euclid(step)));
    convert(&convert(&floored, &integer)?, values.data_type())
}

pub(crate) fn fraction_digits(text: &str) -> usize {
    let fraction = text
        .split_once('.')
        .map_or("", |(_, rest)| rest.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default());
    fraction.trim_end_matches('0').len()
}

/// From JSON text.
fn variants(values: &ArrayRef, fields: &arrow::datatypes::Fields) -> Fitted {
    let parse = |json: Option<&str>| {
        let json = json.unwrap_or("null");
        crate::plan::check_depth(json)?;
        paimon::variant::GenericVariant::parse_json(json).map_err(|_| Misfit::Value(json.to_owned(), "it is not JSON"))
    };
    let parsed = values.as_string::<i32>().iter().map(parse).collect::<Result<Vec<_>, _>>()?;
    let part = |field: &Arc<Field>| {
        let bytes =
            parsed.iter().map(|variant| if field.name() == "value" { variant.value() } else { variant.metadata() });
        Arc::new(BinaryArray::from_iter_values(bytes)) as ArrayRef
    };
    Ok(Arc::new(
        StructArray::try_new(fields.clone(), fields.iter().map(part).collect(), values.nulls().cloned()).or_bug()?,
    ))
}

/// A member of a NULL row has no value, and needs none.
fn require_present(values: &ArrayRef, of: &DataType, within: Option<&ArrayRef>) -> Result<(), Misfit> {
    let is_missing = |row: usize| values.is_null(row) && within.is_none_or(|parent| parent.is_valid(row));
    if !of.is_nullable() && values.null_count() > 0 && (0..values.len()).any(is_missing) {
        Err(Misfit::Null)
    } else {
        Ok(())
    }
}

fn refuse_where(values: &ArrayRef, why: &'static str, is_bad: impl Fn(usize) -> bool) -> Result<(), Misfit> {
    match (0..values.len()).find(|row| values.is_valid(*row) && is_bad(*row)) {
        Some(row) => Err(Misfit::Value(array_value_to_string(values, row).or_bug()?.chars().take(200).collect(), why)),
        None => Ok(()),
    }
}

/// A value that cannot be converted becomes NULL, which the caller looks for.
fn convert(values: &ArrayRef, to: &Arrow) -> Fitted {
    if values.data_type() == to {
        return Ok(values.clone());
    }
    cast(values, to).map_err(|_| Misfit::Type(values.data_type().clone()))
}

fn floats(values: &ArrayRef) -> Result<Float64Array, Misfit> {
    Ok(convert(values, &Arrow::Float64)?.as_primitive().clone())
}

/// Without the elements of rows that were sliced away, which must not be judged.
fn compacted(values: &ArrayRef) -> Fitted {
    Ok(take(values, &UInt32Array::from_iter_values(0..values.len() as u32), None).or_bug()?)
}

impl From<Error> for Misfit {
    fn from(error: Error) -> Self {
        Self::Failure(error)
    }
}
