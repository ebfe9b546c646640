//! Decimals, dates and times as text. `write!` would take most of an export's time.

use arrow::datatypes::{Decimal128Type, DecimalType};
use chrono::{Datelike, NaiveDate};

use crate::value::DAYS_IN_400_YEARS;

pub(super) fn push_decimal(units: i128, scale: i8, out: &mut String) {
    let (Ok(size), 1..=19) = (u64::try_from(units.unsigned_abs()), scale) else {
        return out.push_str(&Decimal128Type::format_decimal(units, u8::MAX, scale));
    };
    let (mut buffer, scale) = (itoa::Buffer::new(), scale as usize);
    let digits = buffer.format(size);
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale));
    if units < 0 {
        out.push('-');
    }
    if whole.is_empty() {
        out.push('0')
    } else {
        out.push_str(whole)
    }
    out.push('.');
    (fraction.len()..scale).for_each(|_| out.push('0'));
    out.push_str(fraction);
}

/// Tables hold years beyond chrono's range, so this leans on the calendar's 400-year cycle.
pub(super) fn push_date(days_since_1970: i64, out: &mut String) {
    const DAYS_IN_CYCLE: i64 = DAYS_IN_400_YEARS as i64;
    let day = days_since_1970.rem_euclid(DAYS_IN_CYCLE) as i32;
    let date = NaiveDate::from_epoch_days(day).unwrap_or_default();
    match i64::from(date.year()) + 400 * days_since_1970.div_euclid(DAYS_IN_CYCLE) {
        year @ 0..10_000 => push_padded::<4>(year as u32, out),
        year => out.push_str(&format!("{year:+05}")),
    }
    for part in [date.month(), date.day()] {
        out.push('-');
        push_padded::<2>(part, out);
    }
}

/// With 0, 3, 6 or 9 decimals: the fewest that lose nothing.
pub(super) fn push_time(second_of_day: u32, nanos: u32, out: &mut String) {
    push_padded::<2>(second_of_day / 3600, out);
    for part in [second_of_day / 60 % 60, second_of_day % 60] {
        out.push(':');
        push_padded::<2>(part, out);
    }
    if nanos > 0 {
        out.push('.');
        push_padded::<9>(nanos, out);
        while out.ends_with("000") {
            out.truncate(out.len() - 3);
        }
    }
}

#[inline]
fn push_padded<const WIDTH: u32>(value: u32, out: &mut String) {
    (0..WIDTH).rev().for_each(|place| out.push(char::from(b'0' + (value / 10_u32.pow(place) % 10) as u8)));
}
