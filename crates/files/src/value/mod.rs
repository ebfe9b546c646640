//! What the text of one cell can mean. Type inference and conversion both read cells through here.

mod digits;
mod moment;
mod number;
pub(crate) mod variant;

pub(crate) use moment::{Clock, DAYS_IN_400_YEARS, Moment, Year};
pub(crate) use number::{Look, Number, non_finite};

/// One field of a file, as UTF-8.
#[derive(Clone, Copy)]
pub(crate) struct Cell<'a> {
    pub text: &'a [u8],
    pub kind: CellKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CellKind {
    Bare,
    Quoted,
    /// Stored as a number or date and spelled by us, so with a decimal point whatever the locale.
    Stored,
}

impl<'a> Cell<'a> {
    pub const NULL: Self = Self { text: b"", kind: CellKind::Bare };

    /// A cell that is NULL only for `None`.
    pub fn of(text: Option<&'a str>, kind: CellKind) -> Self {
        text.map_or(Self::NULL, |text| Self { text: text.as_bytes(), kind })
    }

    pub fn is_null(self) -> bool {
        self.text.is_empty() && self.kind != CellKind::Quoted
    }

    pub fn as_str(self) -> &'a str {
        str::from_utf8(self.text).unwrap_or_default()
    }

    pub fn to_text(self) -> Option<String> {
        (!self.is_null()).then(|| self.as_str().to_owned())
    }

    pub fn trimmed(self) -> Self {
        Self { text: self.as_str().trim().as_bytes(), ..self }
    }

    #[inline]
    pub fn is_blank(self) -> bool {
        !self.text.first().is_some_and(u8::is_ascii_graphic) && self.trimmed().text.is_empty()
    }

    /// Whether this stands for "no value" in a column that is not text.
    pub fn is_missing(self) -> bool {
        const MARKERS: [&str; 16] = [
            "", "na", "n/a", "n.a.", "#n/a", "<na>", "nat", "null", "(null)", "none", "\\n", ".", "..", "...", "-", "–",
        ];
        let text = self.trimmed().text;
        MARKERS.iter().any(|marker| text.eq_ignore_ascii_case(marker.as_bytes()))
    }
}

pub(crate) fn true_or_false(text: &[u8]) -> Option<bool> {
    one_of(text, ["true", "false"])
}

/// Also the spellings that could as well be text or numbers, for a column known to be boolean.
pub(crate) fn any_boolean(text: &[u8]) -> Option<bool> {
    let others = [["1", "0"], ["t", "f"], ["yes", "no"], ["y", "n"]];
    true_or_false(text).or_else(|| others.into_iter().find_map(|words| one_of(text, words)))
}

fn one_of(text: &[u8], words: [&str; 2]) -> Option<bool> {
    words.iter().position(|word| text.eq_ignore_ascii_case(word.as_bytes())).map(|at| at == 0)
}
