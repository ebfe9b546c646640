//! Numbers as people write them, held exactly, and fitted to a type only if nothing is lost.

use std::fmt::{self, LowerExp};
use std::io::Write;
use std::str::FromStr;

use anabranch_model::DecimalMark;

use super::digits;

/// `digits` × 10^-`scale`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Number {
    digits: u128,
    pub is_negative: bool,
    pub scale: i32,
    /// No fewer than the digits before the decimal mark.
    pub whole_digits: i32,
    pub look: Look,
}

/// What the spelling says about whether a quantity is meant.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Look {
    Plain,
    /// `1,234`
    Grouped,
    /// `1.5e3`
    Scientific,
    /// `+49`, `(1)`, `12-`, `123 456`: as likely a code, unless the column shows otherwise.
    Doubtful,
    /// `007`, `12E3`, `$5`: says more than its value, so it is a number only where one is asked for.
    Code,
}

const MAX_DIGITS: i32 = 38;
const POWERS_OF_TEN: [u128; MAX_DIGITS as usize + 1] = {
    let mut powers = [1; MAX_DIGITS as usize + 1];
    let mut n = 1;
    while n < powers.len() {
        powers[n] = powers[n - 1] * 10;
        n += 1;
    }
    powers
};

impl Number {
    #[inline(always)]
    pub fn parse(text: &[u8], mark: DecimalMark) -> Option<Self> {
        let mark = if mark == DecimalMark::Point { b'.' } else { b',' };
        match Self::parse_short(text, mark) {
            Some(number) => Some(number),
            None => Self::parse_any(str::from_utf8(text).ok()?, mark.into()),
        }
    }

    /// For choosing a type: a plain number with a point. If it is short, its digits do not matter and are left at 0.
    #[inline(always)]
    pub fn outline(text: &[u8]) -> Option<Self> {
        let number = Self::parse_short(text, b'.')?;
        Some(if text.len() <= 15 { Self { digits: 0, ..number } } else { number })
    }

    /// Nearly every number in a large file: a minus, a few digits and a mark.
    #[inline(always)]
    fn parse_short(text: &[u8], mark: u8) -> Option<Self> {
        let (is_negative, text) = match text {
            [b'-', rest @ ..] => (true, rest),
            _ => (false, text),
        };
        if text.len() > 19 || !text.last()?.is_ascii_digit() {
            return None;
        }
        let (digits, whole) = digits::read(text, mark)?;
        Some(Self {
            digits: digits.into(),
            is_negative,
            scale: text.len().saturating_sub(whole + 1) as i32,
            whole_digits: whole as i32,
            look: if whole > 1 && text[0] == b'0' { Look::Code } else { Look::Plain },
        })
    }

    fn parse_any(text: &str, mark: char) -> Option<Self> {
        const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];
        let (is_negative, is_oddly_signed, signless) = split_sign(text);
        let amount = signless.trim_matches(CURRENCIES);
        let has_currency = amount.len() < signless.len();
        let amount = if has_currency { amount.trim() } else { amount };
        let (mantissa, exponent) = match amount.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, Some(exponent.parse::<i16>().ok()?)),
            None => (amount, None),
        };
        let (whole, fraction) = mantissa.split_once(mark).unwrap_or((mantissa, ""));
        let separator = whole.chars().find(|c| !c.is_ascii_digit());
        let is_well_formed = whole.len() + fraction.len() > 0
            && fraction.bytes().all(|byte| byte.is_ascii_digit())
            && separator.is_none_or(|it| exponent.is_none() && is_grouped(whole, it));
        if !is_well_formed {
            return None;
        }
        let mut digits = 0_u128;
        for digit in mantissa.bytes().filter(u8::is_ascii_digit) {
            digits = digits.checked_mul(10)?.checked_add((digit - b'0').into())?;
        }
        let scale = fraction.len() as i32 - i32::from(exponent.unwrap_or(0));
        let is_code = has_currency
            || whole.len() > 1 && whole.starts_with('0')
            || exponent.is_none() && mantissa.ends_with(mark)
            || exponent.is_some() && amount.bytes().all(|it| it.is_ascii_digit() || it == b'E');
        let look = match separator {
            _ if is_code => Look::Code,
            _ if exponent.is_some() => Look::Scientific,
            Some(' ') => Look::Doubtful,
            Some(_) => Look::Grouped,
            None if is_oddly_signed => Look::Doubtful,
            None => Look::Plain,
        };
        Some(Self { digits, is_negative, scale, whole_digits: digit_count(digits) - scale, look })
    }

    /// The value in units of 10^-`scale`, if that is exact and has at most `precision` digits.
    #[inline(always)]
    pub fn to_decimal(self, precision: u8, scale: i8) -> Option<i128> {
        let shift = i32::from(scale) - self.scale;
        let units = if shift == 0 || self.digits == 0 {
            self.digits
        } else {
            let power = *POWERS_OF_TEN.get(shift.unsigned_abs() as usize)?;
            match shift > 0 {
                true => self.digits.checked_mul(power)?,
                false => self.digits.is_multiple_of(power).then(|| self.digits / power)?,
            }
        };
        let fits = units < *POWERS_OF_TEN.get(usize::from(precision))?;
        fits.then(|| if self.is_negative { -(units as i128) } else { units as i128 })
    }

    #[inline(always)]
    pub fn to_integer<T: TryFrom<i128>>(self) -> Option<T> {
        self.to_decimal(MAX_DIGITS as u8, 0)?.try_into().ok()
    }

    /// The nearest double, if it gives back every digit that was written.
    #[inline]
    pub fn to_f64(self) -> Option<f64> {
        if self.is_short() {
            // Both operands are exact, so the one division rounds correctly.
            let value = self.digits as u64 as f64 / POWERS_OF_TEN[self.scale as usize] as u64 as f64;
            return Some(if self.is_negative { -value } else { value });
        }
        self.to_float()
    }

    /// Few enough digits for any double, and so for any spreadsheet, to keep.
    #[inline]
    pub fn is_short(self) -> bool {
        self.digits < POWERS_OF_TEN[15] && (0..=19).contains(&self.scale)
    }

    /// The nearest float, if it gives back every digit that was written.
    pub fn to_float<F: FromStr + LowerExp>(self) -> Option<F> {
        let mut buffer = [0; 64];
        let sign = if self.is_negative { "-" } else { "" };
        let exact = format_args!("{sign}{}e{}", self.digits, -self.scale);
        let value: F = print_into(&mut buffer, exact)?.parse().ok()?;
        let written = self.without_trailing_zeros();
        let mut gives_back = |spelling: fmt::Arguments| {
            let printed = print_into(&mut buffer, spelling).and_then(|it| Self::parse_any(it, '.'));
            printed.is_some_and(|number| number.without_trailing_zeros() == written)
        };
        // Programs print either the shortest spelling or a fixed number of digits.
        let decimals = digit_count(written.0).max(1) as usize - 1;
        let survives = gives_back(format_args!("{value:e}")) || gives_back(format_args!("{value:.decimals$e}"));
        survives.then_some(value)
    }

    /// As a spreadsheet shows it: to 15 digits, which hides the noise of binary arithmetic.
    pub fn as_displayed(self) -> Self {
        let hidden = (digit_count(self.digits) - 15).clamp(0, self.scale.max(0));
        let power = POWERS_OF_TEN[hidden as usize];
        let digits = self.digits.saturating_add(power / 2) / power;
        Self { digits, scale: self.scale - hidden, ..self }
    }

    pub fn without_trailing_zeros(self) -> (u128, i32) {
        let (mut digits, mut scale) = (self.digits, self.scale);
        while digits > 0 && digits.is_multiple_of(10) {
            (digits, scale) = (digits / 10, scale - 1);
        }
        (digits, if digits == 0 { 0 } else { scale })
    }
}

/// NaN and the infinities.
pub(crate) fn non_finite(text: &[u8]) -> Option<f64> {
    let is_word = text.len() <= "+infinity".len() && text.last()?.is_ascii_alphabetic();
    is_word.then(|| str::from_utf8(text).ok()?.parse().ok())?
}

/// Whether it is negative, whether the sign is one that codes have too, and the rest.
fn split_sign(text: &str) -> (bool, bool, &str) {
    if let Some(rest) = text.strip_prefix(['-', '−']) {
        (true, false, rest)
    } else if let Some(rest) = text.strip_prefix('+') {
        (false, true, rest)
    } else {
        let bracketed = || text.strip_prefix('(')?.strip_suffix(')');
        let negated = text.strip_suffix('-').or_else(bracketed);
        (negated.is_some(), negated.is_some(), negated.unwrap_or(text))
    }
}

/// Thousands in threes, or India's lakhs and crores: `12,34,567`.
fn is_grouped(whole: &str, separator: char) -> bool {
    const SEPARATORS: [char; 8] = [',', '.', ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
    let is_digits = |group: &str, length| group.len() == length && group.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = whole.split(separator);
    let (first, last) = (groups.next().unwrap_or_default(), groups.next_back().unwrap_or_default());
    let fits =
        |size| (1..=size).any(|length| is_digits(first, length)) && groups.clone().all(|group| is_digits(group, size));
    SEPARATORS.contains(&separator)
        && !first.starts_with('0')
        && is_digits(last, 3)
        && (fits(3) || separator == ',' && fits(2))
}

fn digit_count(digits: u128) -> i32 {
    digits.checked_ilog10().map_or(0, |log| log as i32 + 1)
}

fn print_into<'a>(buffer: &'a mut [u8], text: fmt::Arguments) -> Option<&'a str> {
    let mut rest = &mut *buffer;
    rest.write_fmt(text).ok()?;
    let unused = rest.len();
    str::from_utf8(&buffer[..buffer.len() - unused]).ok()
}
