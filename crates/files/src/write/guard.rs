//! Which text a spreadsheet would run as a formula.

use anabranch_model::DecimalMark;

use crate::value::{Look, Number};

#[inline]
pub(super) fn is_formula(text: &str) -> bool {
    !text.as_bytes().first().is_some_and(u8::is_ascii_alphanumeric) && opens_as_formula(text)
}

fn opens_as_formula(text: &str) -> bool {
    const OPENERS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let is_number = || {
        let number = Number::parse(text.as_bytes(), DecimalMark::Point);
        number.is_some_and(|number| matches!(number.look, Look::Plain | Look::Scientific))
    };
    text.starts_with(['\t', '\r']) || text.trim_start().starts_with(OPENERS) && !is_number()
}
