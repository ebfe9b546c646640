//! Chooses each text column's type and spelling. A type is chosen only if every value survives it,
//! and where the values read two ways, the user is asked.

mod profile;

use anabranch_model::{Ambiguity, DateOrder, DecimalMark, Question, ReadOptions};
use arrow::datatypes::{DataType, TimeUnit};

pub(crate) use profile::Profile;
use profile::{Evidence, Example, Extent, Moments, Numbers};

use crate::convert::Spelling;
use crate::value::Look;
use crate::wording::{counted, listed, quoted};

/// In the order of `Evidence::only`. A "way" is a place in these.
const MARKS: [DecimalMark; 2] = [DecimalMark::Point, DecimalMark::Comma];
const ORDERS: [DateOrder; 2] = [DateOrder::Dmy, DateOrder::Mdy];

/// With more decimals than prices and rates have, a number is taken for a measurement.
const MAX_MONEY_SCALE: i32 = 6;

pub(crate) struct TextColumn<'a> {
    pub name: &'a str,
    pub given: Option<&'a DataType>,
    pub profile: &'a Profile,
}

#[derive(Default)]
pub(crate) struct Inference {
    pub columns: Vec<(DataType, Spelling)>,
    pub questions: Vec<Question>,
    pub notes: Vec<String>,
}

/// `implies_point` holds for comma-separated text, where `"6,718"` is thousands.
pub(crate) fn infer(columns: &[TextColumn], options: &ReadOptions, implies_point: bool) -> Inference {
    let mut inference = Inference::default();
    let shown_by_all = |about| {
        let columns = columns.iter().filter(|column| column.ambiguity() == Some(about));
        let mut ways = columns.filter_map(|column| column.shown_way(about, implies_point));
        ways.next().filter(|&first| ways.all(|way| way == first))
    };
    let usual_mark = if implies_point { Some(0) } else { shown_by_all(Ambiguity::DecimalMark) };
    let usual_order = shown_by_all(Ambiguity::DateOrder);
    for column in columns {
        let mut spelling = Spelling::OURS;
        let mut way = 0;
        let mut doubt = None;
        if let Some(about) = column.ambiguity() {
            let (chosen, usual) = match about {
                Ambiguity::DecimalMark => (options.decimal_mark.map(|it| it as usize), usual_mark),
                Ambiguity::DateOrder => (options.date_order.map(|it| it as usize), usual_order),
            };
            (way, doubt) = match chosen {
                Some(chosen) => (chosen, None),
                None => column.likeliest_way(about, usual, implies_point),
            };
            match about {
                Ambiguity::DecimalMark => spelling.decimal_mark = MARKS[way],
                Ambiguity::DateOrder => spelling.date_order = Some(ORDERS[way]),
            }
        }
        let data_type = column.given.cloned().unwrap_or_else(|| column.type_read(way));
        if data_type == DataType::Utf8 {
            inference.notes.extend(column.why_text(way));
        } else if let (Some(about), Some(Example { line, text })) = (column.ambiguity(), doubt) {
            let (column, example) = (column.name.to_owned(), text.clone());
            inference.questions.push(Question { about, column, line: *line, example });
        }
        inference.columns.push((data_type, spelling));
    }
    let typed = columns.iter().zip(&inference.columns).filter(|(_, it)| it.0 != DataType::Utf8);
    let typed: Vec<_> = typed.map(|(column, _)| column).collect();
    inference.notes.extend(marker_note(&typed).into_iter().chain(century_note(&typed)));
    inference
}

impl TextColumn<'_> {
    /// What must be known to read this column, if it is of numbers or dates.
    fn ambiguity(&self) -> Option<Ambiguity> {
        let Profile { numbers, moments, .. } = self.profile;
        let (is_numeric, is_dated) = match self.given {
            Some(given) => (given.is_numeric(), given.is_temporal()),
            None => (
                numbers.count > 0 && self.holds_only(numbers.count + numbers.non_finite),
                self.holds_only(moments.count),
            ),
        };
        is_numeric.then_some(Ambiguity::DecimalMark).or(is_dated.then_some(Ambiguity::DateOrder))
    }

    fn holds_only(&self, count: u64) -> bool {
        count > 0 && count == self.profile.values() && self.profile.texts.count == 0
    }

    fn evidence(&self, about: Ambiguity) -> &Evidence {
        match about {
            Ambiguity::DecimalMark => &self.profile.numbers.marks,
            Ambiguity::DateOrder => &self.profile.moments.orders,
        }
    }

    /// The way that this column's own values prove.
    fn shown_way(&self, about: Ambiguity, implies_point: bool) -> Option<usize> {
        let [first, second] = self.evidence(about).only.each_ref().map(|tally| tally.count);
        // Between commas, an occasional "2,3" is more likely a list or a slip than a decimal.
        let is_outvoted = about == Ambiguity::DecimalMark && implies_point && second * 2 <= self.profile.numbers.count;
        match (first, second) {
            (1.., 0) => Some(0),
            (0, 1..) if !is_outvoted => Some(1),
            _ => None,
        }
    }

    /// The way to read the column, and the value to ask about if that is only a guess.
    fn likeliest_way(&self, about: Ambiguity, usual: Option<usize>, implies_point: bool) -> (usize, Option<&Example>) {
        let Evidence { only: [first, second], ambiguous } = self.evidence(about);
        let is_mixed = first.count > 0 && second.count > 0;
        let settled = self.shown_way(about, implies_point).or(usual.filter(|_| !is_mixed));
        let way = settled.unwrap_or(usize::from(second.count > first.count));
        let Moments { count, year_at_either_end: year_first, .. } = &self.profile.moments;
        let year_first = year_first.first.as_ref().filter(|_| year_first.count == *count);
        (way, ambiguous.first.as_ref().filter(|_| settled.is_none()).or(year_first))
    }

    fn type_read(&self, way: usize) -> DataType {
        let profile = self.profile;
        let found = match self.ambiguity() {
            Some(about) if self.evidence(about).only[1 - way].count > 0 => None,
            Some(Ambiguity::DecimalMark) => number_type(&profile.numbers, way),
            Some(Ambiguity::DateOrder) => moment_type(&profile.moments),
            None if self.holds_only(profile.booleans) => Some(DataType::Boolean),
            None => self.holds_only(profile.times).then_some(DataType::Time32(TimeUnit::Millisecond)),
        };
        found.unwrap_or(DataType::Utf8)
    }

    /// Names the value that keeps a column of mostly numbers or dates from being one.
    fn why_text(&self, way: usize) -> Option<String> {
        let Example { line, text } = match self.ambiguity() {
            Some(about) => self.evidence(about).only[1 - way].first.as_ref()?,
            None if self.profile.values() < self.profile.texts.count => return None,
            None => self.profile.texts.first.as_ref()?,
        };
        let (name, text) = (quoted(self.name.as_bytes()), quoted(text.as_bytes()));
        Some(format!("Column {name} is read as text, because line {line} holds {text}."))
    }
}

/// Types leave room, since next month's file will have larger numbers.
fn number_type(numbers: &Numbers, way: usize) -> Option<DataType> {
    let extent = numbers.common.with(numbers.by_mark[way]);
    let Extent { whole_digits, scale, .. } = extent;
    let is_surely_quantity = scale > 0 || extent.has_negative || extent.has(Look::Grouped);
    if extent.has(Look::Code) || extent.has(Look::Doubtful) && !is_surely_quantity {
        return None;
    }
    let needs_double = numbers.non_finite > 0;
    // R writes a round 100000 as 1e+05, so an exponent alone says little.
    let is_measurement = scale > MAX_MONEY_SCALE || extent.has(Look::Scientific) && whole_digits > 15;
    match whole_digits.max(0) + scale {
        _ if (needs_double || is_measurement) && !extent.exceeds_double => Some(DataType::Float64),
        _ if needs_double => None,
        _ if scale == 0 && !extent.exceeds_bigint => Some(DataType::Int64),
        digits @ ..=38 if scale == 0 => Some(DataType::Decimal128(digits.max(20) as u8, 0)),
        ..=18 => Some(DataType::Decimal128(18, scale as i8)),
        19..=38 => Some(DataType::Decimal128(38, scale as i8)),
        _ => None,
    }
}

fn moment_type(moments: &Moments) -> Option<DataType> {
    let unit = match (moments.needs_nanos, moments.exceeds_nanos) {
        (false, _) => TimeUnit::Microsecond,
        (true, false) => TimeUnit::Nanosecond,
        (true, true) => return None,
    };
    match (moments.with_clock, moments.with_zone) {
        (0, _) => Some(DataType::Date32),
        (_, 0) => Some(DataType::Timestamp(unit, None)),
        (_, zoned) => (zoned == moments.count).then(|| DataType::Timestamp(unit, Some("UTC".into()))),
    }
}

fn marker_note(columns: &[&TextColumn]) -> Option<String> {
    let marked = columns.iter().filter(|column| column.profile.markers.count > 0);
    let example = marked.clone().find_map(|column| column.profile.markers.first.as_ref())?;
    let count = counted(marked.clone().map(|it| it.profile.markers.count).sum(), "value");
    let names = listed(&marked.map(|column| column.name).collect::<Vec<_>>());
    Some(format!("Read as NULL: {count} like {}, in {names}.", quoted(example.text.as_bytes())))
}

fn century_note(columns: &[&TextColumn]) -> Option<String> {
    let short = columns.iter().filter(|column| column.profile.moments.short_years > 0);
    let names: Vec<_> = short.map(|column| column.name).collect();
    let note = || format!("Two-digit years in {} are read as 1969 to 2068.", listed(&names));
    (!names.is_empty()).then(note)
}
