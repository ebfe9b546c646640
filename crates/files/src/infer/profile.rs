//! A summary of every value in a column, of constant size. Summaries of blocks add up.

use anabranch_model::DecimalMark;
use arrow::datatypes::{DataType, TimeUnit};

use crate::value::{Cell, CellKind, Clock, Look, Moment, Number, Year, non_finite, true_or_false};

#[derive(Clone, Default)]
pub(crate) struct Profile {
    goal: Goal,
    pub(super) numbers: Numbers,
    pub(super) moments: Moments,
    pub(super) times: u64,
    pub(super) booleans: u64,
    /// `NA` and the like.
    pub(super) markers: Tally,
    /// Once they prevail, no more are counted.
    pub(super) texts: Tally,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Goal {
    #[default]
    FindType,
    /// The type is given, but not how its values are spelled.
    FindSpelling,
    Nothing,
}

#[derive(Clone, Default)]
pub(super) struct Tally {
    pub count: u64,
    pub first: Option<Example>,
}

#[derive(Clone)]
pub(super) struct Example {
    pub line: u64,
    pub text: String,
}

/// What the values say about which of two spellings is meant.
#[derive(Clone, Default)]
pub(super) struct Evidence {
    /// Values that can be read in only the first way, and in only the second.
    pub only: [Tally; 2],
    /// Values that mean something else in each.
    pub ambiguous: Tally,
}

#[derive(Clone, Default)]
pub(super) struct Numbers {
    pub count: u64,
    pub non_finite: u64,
    /// Point, then comma.
    pub marks: Evidence,
    /// Of the values that read the same with either mark.
    pub common: Extent,
    /// Of the others, with a point and with a comma.
    pub by_mark: [Extent; 2],
}

/// What a type needs, to hold some numbers.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub whole_digits: i32,
    pub scale: i32,
    pub exceeds_bigint: bool,
    pub exceeds_double: bool,
    pub has_negative: bool,
    /// A bit for each `Look`.
    looks: u8,
}

#[derive(Clone, Default)]
pub(super) struct Moments {
    pub count: u64,
    /// Day first, then month first.
    pub orders: Evidence,
    pub with_clock: u64,
    pub with_zone: u64,
    pub short_years: u64,
    pub year_at_either_end: Tally,
    pub needs_nanos: bool,
    pub exceeds_nanos: bool,
}

impl Profile {
    pub fn for_column(given: Option<&DataType>) -> Self {
        let goal = match given {
            None => Goal::FindType,
            Some(given) if given.is_numeric() || given.is_temporal() => Goal::FindSpelling,
            Some(_) => Goal::Nothing,
        };
        Self { goal, ..Self::default() }
    }

    /// Takes in cells with their lines.
    pub fn observe<'a>(&mut self, cells: impl Iterator<Item = (Cell<'a>, u64)>, empty_is_text: bool) {
        if self.has_seen_enough() {
            return;
        }
        for (cell, line) in cells {
            // What the column has held so far is the best guess, and nearly always right.
            if cell.is_null()
                || self.numbers.count > 0 && self.numbers.observe(cell, line)
                || self.moments.count > 0 && self.moments.observe(cell, line)
            {
                continue;
            }
            self.observe_any(cell, line, empty_is_text);
            if self.has_seen_enough() {
                return;
            }
        }
    }

    fn has_seen_enough(&self) -> bool {
        const ENOUGH_TEXTS: u64 = 16;
        self.goal == Goal::Nothing || self.goal == Goal::FindType && self.texts.count > self.values().max(ENOUGH_TEXTS)
    }

    fn observe_any(&mut self, written: Cell, line: u64, empty_is_text: bool) {
        let cell = written.trimmed();
        // Without seconds, 12:30 might be minutes and seconds, or a score.
        let is_time =
            || cell.text.len() >= "1:00:00".len() && Clock::parse(cell.text).and_then(Clock::time_of_day).is_some();
        if cell.text.is_empty() && !(empty_is_text && written.text.is_empty()) {
            return;
        }
        if !cell.text.is_empty() && cell.is_missing() {
            self.markers.note(cell, line);
        } else if non_finite(cell.text).is_some() {
            self.numbers.non_finite += 1;
        } else if true_or_false(cell.text).is_some() {
            self.booleans += 1;
        } else if is_time() {
            self.times += 1;
        } else if !self.numbers.observe(cell, line) && !self.moments.observe(cell, line) {
            self.texts.note(cell, line);
        }
    }

    /// How many cells are something other than text or missing.
    pub(super) fn values(&self) -> u64 {
        self.numbers.count + self.numbers.non_finite + self.moments.count + self.times + self.booleans
    }

    pub fn is_empty(&self) -> bool {
        self.goal != Goal::Nothing && self.values() + self.texts.count + self.markers.count == 0
    }

    pub fn add(&mut self, later: Self) {
        self.numbers.add(later.numbers);
        self.moments.add(later.moments);
        self.times += later.times;
        self.booleans += later.booleans;
        self.markers.add(later.markers);
        self.texts.add(later.texts);
    }
}

impl Tally {
    #[inline]
    fn note(&mut self, cell: Cell, line: u64) {
        self.count += 1;
        if self.first.is_none() {
            self.first = Some(Example { line, text: cell.as_str().chars().take(100).collect() });
        }
    }

    fn add(&mut self, later: Self) {
        self.count += later.count;
        self.first = self.first.take().or(later.first);
    }
}

impl Evidence {
    /// Takes in a value whose two readings differ.
    #[inline]
    fn note(&mut self, is_readable: [bool; 2], cell: Cell, line: u64) {
        match is_readable {
            [true, true] => self.ambiguous.note(cell, line),
            [_, second] => self.only[usize::from(second)].note(cell, line),
        }
    }

    fn add(&mut self, later: Self) {
        self.only.iter_mut().zip(later.only).for_each(|(all, later)| all.add(later));
        self.ambiguous.add(later.ambiguous);
    }
}

impl Numbers {
    #[inline(always)]
    fn observe(&mut self, cell: Cell, line: u64) -> bool {
        match Number::outline(cell.text) {
            Some(plain @ Number { look: Look::Plain, scale: 0, .. }) => self.common.cover(plain),
            // Only with three digits after it might the point separate thousands.
            Some(plain @ Number { look: Look::Plain, scale, .. }) if scale != 3 && cell.kind != CellKind::Stored => {
                self.marks.note([true, false], cell, line);
                self.by_mark[0].cover(plain);
            }
            _ => return self.observe_both_ways(cell, line),
        }
        self.count += 1;
        true
    }

    fn observe_both_ways(&mut self, cell: Cell, line: u64) -> bool {
        let point = Number::parse(cell.text, DecimalMark::Point);
        let comma = match cell.kind {
            CellKind::Stored => point,
            _ => Number::parse(cell.text, DecimalMark::Comma),
        };
        match (point, comma) {
            (None, None) => return false,
            (Some(number), _) if point == comma => self.common.cover(number),
            _ => {
                self.marks.note([point.is_some(), comma.is_some()], cell, line);
                for (extent, number) in self.by_mark.iter_mut().zip([point, comma]) {
                    number.into_iter().for_each(|number| extent.cover(number));
                }
            }
        }
        self.count += 1;
        true
    }

    fn add(&mut self, later: Self) {
        self.count += later.count;
        self.non_finite += later.non_finite;
        self.marks.add(later.marks);
        self.common = self.common.with(later.common);
        self.by_mark = [0, 1].map(|mark| self.by_mark[mark].with(later.by_mark[mark]));
    }
}

impl Extent {
    #[inline(always)]
    fn cover(&mut self, number: Number) {
        self.whole_digits = self.whole_digits.max(number.whole_digits);
        self.scale = self.scale.max(number.scale);
        self.has_negative |= number.is_negative && number.look == Look::Plain;
        self.looks |= 1 << number.look as u8;
        if !number.is_short() {
            self.exceeds_bigint |= number.to_integer::<i64>().is_none();
            self.exceeds_double = self.exceeds_double || number.to_f64().is_none();
        }
    }

    pub fn has(self, look: Look) -> bool {
        self.looks & 1 << look as u8 != 0
    }

    pub fn with(self, other: Self) -> Self {
        Self {
            whole_digits: self.whole_digits.max(other.whole_digits),
            scale: self.scale.max(other.scale),
            exceeds_bigint: self.exceeds_bigint || other.exceeds_bigint,
            exceeds_double: self.exceeds_double || other.exceeds_double,
            has_negative: self.has_negative || other.has_negative,
            looks: self.looks | other.looks,
        }
    }
}

impl Moments {
    #[inline(always)]
    fn observe(&mut self, cell: Cell, line: u64) -> bool {
        /// How many days nanoseconds reach from 1970, less a margin for the time of day.
        const DAYS_OF_NANOS: u32 = 106_749;
        let Some(moment) = Moment::parse(cell.text) else { return false };
        let [day_first, month_first] = moment.readings;
        self.count += 1;
        if day_first != month_first {
            self.orders.note([day_first.is_some(), month_first.is_some()], cell, line);
        }
        self.short_years += u64::from(moment.year != Year::Full);
        if moment.year == Year::TwoDigitsAtEitherEnd {
            self.year_at_either_end.note(cell, line);
        }
        self.exceeds_nanos |= day_first.or(month_first).is_some_and(|it| it.unsigned_abs() > DAYS_OF_NANOS);
        if let Some(clock) = moment.clock {
            self.with_clock += 1;
            self.with_zone += u64::from(clock.offset.is_some());
            self.needs_nanos |= clock.ticks(TimeUnit::Microsecond).is_none();
        }
        true
    }

    fn add(&mut self, later: Self) {
        self.count += later.count;
        self.orders.add(later.orders);
        self.with_clock += later.with_clock;
        self.with_zone += later.with_zone;
        self.short_years += later.short_years;
        self.year_at_either_end.add(later.year_at_either_end);
        self.needs_nanos |= later.needs_nanos;
        self.exceeds_nanos |= later.exceeds_nanos;
    }
}
