//! Dates and times in their usual spellings. A date such as 03/04/2024 keeps both its readings.

use anabranch_model::DateOrder;
use arrow::datatypes::TimeUnit;
use chrono::NaiveDate;

use crate::write::ticks_per_second;

pub(crate) const DAYS_IN_400_YEARS: i32 = 146_097;
const NANOS_PER_SECOND: i64 = 1_000_000_000;

/// A date, perhaps with a time of day.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    /// Days since 1970 if the day comes first, and if the month does.
    pub readings: [Option<i32>; 2],
    pub year: Year,
    pub clock: Option<Clock>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Year {
    Full,
    TwoDigits,
    /// `24-03-25`, where the year might also be the first part.
    TwoDigitsAtEitherEnd,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Clock {
    /// Since midnight.
    pub nanos: i64,
    /// Seconds ahead of UTC.
    pub offset: Option<i32>,
}

impl Moment {
    #[inline(always)]
    pub fn parse(text: &[u8]) -> Option<Self> {
        let (mut moment, rest) = match iso_date(text) {
            Some(days) => (Self::on(days, Year::Full), &text[10..]),
            None => {
                let mut scanner = Scanner(text);
                (scanner.date()?, scanner.0)
            }
        };
        if !rest.is_empty() {
            let mut scanner = Scanner(rest);
            (scanner.take(b"T") || scanner.take(b", ") || scanner.take(b" ")).then_some(())?;
            moment.clock = Some(Clock::parse(scanner.0.trim_ascii_start())?);
        }
        Some(moment)
    }

    /// Also `20240131`, which is a date only where one is asked for.
    #[inline(always)]
    pub fn parse_expected(text: &[u8]) -> Option<Self> {
        Self::parse(text).or_else(|| {
            let (digits, 8) = Scanner(text).digits().filter(|_| text.len() == 8)? else {
                return None;
            };
            let days = epoch_days(digits as i32 / 10_000, digits / 100 % 100, digits % 100)?;
            Some(Self::on(days, Year::Full))
        })
    }

    fn on(days: i32, year: Year) -> Self {
        Self { readings: [Some(days); 2], year, clock: None }
    }

    /// Days since 1970. With no order given, only a date that reads one way has any.
    #[inline]
    pub fn days(&self, order: Option<DateOrder>) -> Option<i32> {
        match (order, self.readings) {
            (Some(DateOrder::Dmy), [days, _]) | (Some(DateOrder::Mdy), [_, days]) => days,
            (None, [first, second]) => first.xor(second).or(first.filter(|_| first == second)),
        }
    }

    /// Units since 1970 in UTC, if that is exact. A time with no zone counts as UTC.
    #[inline]
    pub fn ticks(&self, order: Option<DateOrder>, unit: TimeUnit) -> Option<i64> {
        let clock = self.clock.unwrap_or_default();
        let per_second = ticks_per_second(unit);
        let midnight = i64::from(self.days(order)?) * 86_400 - i64::from(clock.offset.unwrap_or(0));
        let ticks = i128::from(midnight) * i128::from(per_second) + i128::from(clock.ticks(unit)?);
        ticks.try_into().ok()
    }
}

impl Clock {
    /// `9:30`, `09:30:15.25`, `9:30 PM`, and any of them with `Z`, `UTC` or an offset.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let mut scanner = Scanner(text);
        let (hour, 1..=2) = scanner.digits()? else { return None };
        let minute = scanner.sixtieths_after_colon()?;
        let (mut second, mut nanos) = (0, 0);
        if scanner.0.starts_with(b":") {
            second = scanner.sixtieths_after_colon()?;
            if scanner.take(b".") || scanner.take(b",") {
                let (fraction, length) = scanner.digits()?;
                nanos = fraction * 10_u32.pow(9 - length as u32);
            }
        }
        scanner.take(b" ");
        let hour = match (scanner.take(b"AM"), scanner.take(b"PM")) {
            (false, false) if hour < 24 => hour,
            (is_am, is_pm) if is_am != is_pm && hour <= 12 => hour % 12 + 12 * u32::from(is_pm),
            _ => return None,
        };
        scanner.take(b" ");
        let offset = if scanner.0.is_empty() { None } else { Some(scanner.offset()?) };
        let seconds = i64::from(hour * 3600 + minute * 60 + second);
        let nanos = seconds * NANOS_PER_SECOND + i64::from(nanos);
        scanner.0.is_empty().then_some(Self { nanos, offset })
    }

    /// Units since midnight, if that is exact.
    #[inline]
    pub fn ticks(self, unit: TimeUnit) -> Option<i64> {
        let nanos_per_tick = NANOS_PER_SECOND / ticks_per_second(unit);
        (self.nanos % nanos_per_tick == 0).then(|| self.nanos / nanos_per_tick)
    }

    /// Milliseconds since midnight, for a time that a TIME column holds exactly.
    pub fn time_of_day(self) -> Option<i32> {
        self.ticks(TimeUnit::Millisecond).filter(|_| self.offset.is_none()).map(|it| it as i32)
    }
}

/// Nearly every date in a large file.
#[inline(always)]
fn iso_date(text: &[u8]) -> Option<i32> {
    let &[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2] = text.first_chunk()? else { return None };
    let pair = |tens: u8, ones: u8| {
        let (tens, ones) = (tens.wrapping_sub(b'0'), ones.wrapping_sub(b'0'));
        (tens < 10 && ones < 10).then(|| u32::from(tens * 10 + ones))
    };
    epoch_days((pair(y1, y2)? * 100 + pair(y3, y4)?) as i32, pair(m1, m2)?, pair(d1, d2)?)
}

/// Tables hold years beyond chrono's range, but the calendar repeats every 400.
#[inline]
fn epoch_days(year: i32, month: u32, day: u32) -> Option<i32> {
    static MONTH_STARTS: [i32; 400 * 12 + 1] = {
        let (mut starts, mut month) = ([0; _], 0);
        while month < starts.len() {
            let first = NaiveDate::from_ymd_opt(month as i32 / 12, month as u32 % 12 + 1, 1);
            starts[month] = first.expect("every month has a first day").to_epoch_days();
            month += 1;
        }
        starts
    };
    let (month @ 1..=12, day @ 1..=31) = (month as usize, day as i32) else { return None };
    let place = year.rem_euclid(400) as usize * 12 + month;
    let within_cycle = Some(MONTH_STARTS[place - 1] + day - 1).filter(|days| *days < MONTH_STARTS[place])?;
    year.div_euclid(400).checked_mul(DAYS_IN_400_YEARS)?.checked_add(within_cycle)
}

/// The text not yet read.
struct Scanner<'a>(&'a [u8]);

impl Scanner<'_> {
    fn date(&mut self) -> Option<Moment> {
        if let Some(month) = self.month_name() {
            self.separator()?;
            let (day, 1..=2) = self.digits()? else { return None };
            return self.year_after(month, day);
        }
        let is_before_zero = self.take(b"-");
        let is_signed = is_before_zero || self.take(b"+");
        let (first, first_length) = self.digits()?;
        if first_length == 4 || is_signed && first_length > 4 {
            let separator = self.separator()?;
            let named = self.month_name();
            let month = named.or_else(|| self.day_or_month().filter(|_| separator != b' '))?;
            self.take(&[separator]).then_some(())?;
            let year = if is_before_zero { -(first as i32) } else { first as i32 };
            return Some(Moment::on(epoch_days(year, month, self.day_or_month()?)?, Year::Full));
        }
        if is_signed || first_length > 2 {
            return None;
        }
        let separator = self.separator();
        if let Some(month) = self.month_name() {
            return self.year_after(month, first);
        }
        let separator = separator.filter(|&it| it != b' ')?;
        let (second, second_length @ 1..=2) = self.digits()? else { return None };
        self.take(&[separator]).then_some(())?;
        let (year, mut style) = self.year()?;
        if style == Year::TwoDigits {
            let is_padded = first_length + second_length == 4;
            let year_first = epoch_days(2000 + first as i32, second, year as u32 % 100);
            match separator {
                // 1.2.10 is a version.
                b'.' if !is_padded => return None,
                b'-' if is_padded && year_first.is_some() => style = Year::TwoDigitsAtEitherEnd,
                _ => {}
            }
        }
        let readings = [epoch_days(year, second, first), epoch_days(year, first, second)];
        (readings != [None; 2]).then_some(Moment { readings, year: style, clock: None })
    }

    /// The end of a date whose month is named.
    fn year_after(&mut self, month: u32, day: u32) -> Option<Moment> {
        self.take(b",");
        self.separator();
        let (year, style) = self.year()?;
        // "Jan 5 10:30" has no year.
        (!self.0.starts_with(b":")).then_some(Moment::on(epoch_days(year, month, day)?, style))
    }

    fn year(&mut self) -> Option<(i32, Year)> {
        match self.digits()? {
            (year, 4) => Some((year as i32, Year::Full)),
            (year @ ..69, 2) => Some((2000 + year as i32, Year::TwoDigits)),
            (year, 2) => Some((1900 + year as i32, Year::TwoDigits)),
            _ => None,
        }
    }

    fn month_name(&mut self) -> Option<u32> {
        let length = self.0.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        let (word, rest) = self.0.split_at(length);
        let word = if word.eq_ignore_ascii_case(b"sept") { &word[..3] } else { word };
        let month: chrono::Month = str::from_utf8(word).ok()?.parse().ok()?;
        self.0 = rest;
        Some(month.number_from_month())
    }

    fn day_or_month(&mut self) -> Option<u32> {
        self.digits().filter(|&(_, length)| length <= 2).map(|(value, _)| value)
    }

    fn separator(&mut self) -> Option<u8> {
        b"-/. ".iter().copied().find(|&separator| self.take(&[separator]))
    }

    fn sixtieths_after_colon(&mut self) -> Option<u32> {
        self.take(b":").then_some(())?;
        self.digits().filter(|&(value, length)| length == 2 && value < 60).map(|(value, _)| value)
    }

    fn offset(&mut self) -> Option<i32> {
        if (self.take(b"Z") || self.take(b"UTC") || self.take(b"GMT")) && self.0.is_empty() {
            return Some(0);
        }
        let sign = if self.take(b"+") { 1 } else { self.take(b"-").then_some(-1)? };
        let (hours, minutes) = match self.digits()? {
            (both, 4) => (both / 100, both % 100),
            (hours, 2) if self.0.is_empty() => (hours, 0),
            (hours, 2) => (hours, self.sixtieths_after_colon()?),
            _ => return None,
        };
        let seconds = if self.0.is_empty() { 0 } else { self.sixtieths_after_colon()? };
        (hours <= 18 && minutes < 60).then(|| sign * (hours * 3600 + minutes * 60 + seconds) as i32)
    }

    /// A run of one to nine digits, and its length.
    fn digits(&mut self) -> Option<(u32, usize)> {
        let length = self.0.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let (digits, rest) = self.0.split_at(length);
        self.0 = rest;
        let value = || digits.iter().fold(0, |value, digit| value * 10 + u32::from(digit - b'0'));
        (1..=9).contains(&length).then(|| (value(), length))
    }

    fn take(&mut self, word: &[u8]) -> bool {
        let rest = self.0.split_at_checked(word.len());
        let rest = rest.filter(|(start, _)| start.eq_ignore_ascii_case(word));
        rest.map(|(_, rest)| self.0 = rest).is_some()
    }
}
