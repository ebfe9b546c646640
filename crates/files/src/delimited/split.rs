//! Splits a block of text into rows and fields, in place.
//!
//! The csv crate cannot do this job: it does not tell `""` from an empty field, and it drops stray
//! quotes and reads on past an unclosed one without a word.

use anabranch_model::Result;
use memchr::{memchr, memchr2};

use super::blocks::Block;
use super::dialect::Dialect;
use crate::limits;
use crate::value::{Cell, CellKind};

/// The text of a block, and where the fields of some of its rows lie in it.
pub(super) struct Grid {
    text: Vec<u8>,
    dialect: Dialect,
    spans: Vec<Span>,
    pub rows: Vec<Row>,
    /// The byte and the line at which the next row starts.
    next: (usize, u64),
    stops: Stops,
}

#[derive(Clone, Copy)]
struct Span {
    start: u32,
    end: u32,
    kind: CellKind,
}

#[derive(Clone, Copy)]
pub(super) struct Row {
    first_span: usize,
    pub width: usize,
    pub line: u64,
    pub has_unclosed_quote: bool,
}

impl Grid {
    /// With the block's first rows.
    pub fn split(block: Block, dialect: Dialect, max_rows: usize) -> Result<Self> {
        let (next, stops) = ((0, block.first_line), Stops::new(dialect.delimiter));
        let mut grid = Self { text: block.text, dialect, spans: Vec::new(), rows: Vec::new(), next, stops };
        grid.advance(max_rows).map(|()| grid)
    }

    pub fn is_at_end(&self) -> bool {
        self.next.0 >= self.text.len()
    }

    /// Replaces its rows with the next ones.
    pub fn advance(&mut self, max_rows: usize) -> Result<()> {
        let Self { ref mut text, dialect, ref mut spans, ref mut rows, next: (mut start, mut line), mut stops } = *self;
        let text = text.as_mut_slice();
        let bare = if dialect.is_sheet { CellKind::Stored } else { CellKind::Bare };
        spans.clear();
        rows.clear();
        while start < text.len() && rows.len() < max_rows {
            let mut row = Row { first_span: spans.len(), width: 0, line, has_unclosed_quote: false };
            loop {
                let mut stop = stops.next(text);
                let mut span = Span { start: start as u32, end: stop as u32, kind: bare };
                if let Some(b'"' | b' ') = text.get(start) {
                    let open = skip_spaces(text, start, dialect.delimiter);
                    let has_quote = text.get(open) == Some(&b'"');
                    let quoted = has_quote.then(|| Quoted::at(text, open, dialect.delimiter));
                    if let Some(Quoted::Field { close, inner }) = quoted {
                        while stop < close {
                            line += u64::from(!dialect.is_sheet && ends_line(text, stop));
                            stop = stops.next(text);
                        }
                        let end = open + 1 + inner.unescape(&mut text[open + 1..close]);
                        span = Span { start: open as u32 + 1, end: end as u32, kind: CellKind::Quoted };
                    } else if has_quote {
                        row.has_unclosed_quote |= memchr(b'"', &text[open + 1..stop]).is_none();
                    } else if dialect.has_space_after_delimiter && row.width > 0 {
                        span.start += 1;
                    }
                }
                spans.push(span);
                row.width += 1;
                limits::check_columns(row.width)?;
                start = stop + 1;
                match text.get(stop) {
                    Some(&byte) if byte == dialect.delimiter => continue,
                    Some(_) if !ends_line(text, stop) => start = stops.next(text) + 1,
                    _ => {}
                }
                break;
            }
            line += 1;
            rows.push(row);
        }
        (self.next, self.stops) = ((start, line), stops);
        Ok(())
    }

    /// NULL past the end of a short row.
    #[inline(always)]
    pub fn cell(&self, row: &Row, column: usize) -> Cell<'_> {
        if column >= row.width {
            return Cell::NULL;
        }
        let span = self.spans[row.first_span + column];
        Cell { text: &self.text[span.start as usize..span.end as usize], kind: span.kind }
    }

    #[inline]
    pub fn cells(&self, row: &Row) -> impl Iterator<Item = Cell<'_>> + Clone {
        (0..row.width).map(|column| self.cell(row, column))
    }

    pub fn filled(&self, row: &Row) -> impl Iterator<Item = Cell<'_>> + Clone {
        self.cells(row).filter(|cell| !cell.is_blank())
    }

    #[inline]
    pub fn is_blank(&self, row: &Row) -> bool {
        self.cells(row).all(Cell::is_blank)
    }
}

/// What a quote at the start of a field turns out to be.
pub(super) enum Quoted {
    Field {
        close: usize,
        inner: InnerQuotes,
    },
    /// Part of an unquoted value: `"Big" Joe`.
    Stray,
    /// The text ends before the quote does.
    Unfinished,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum InnerQuotes {
    Absent,
    Doubled,
    /// After a backslash, or not escaped at all.
    Loose,
}

impl Quoted {
    #[inline]
    pub fn at(text: &[u8], open: usize, delimiter: u8) -> Self {
        let (mut from, mut inner) = (open + 1, InnerQuotes::Absent);
        let otherwise = loop {
            let Some(found) = memchr(b'"', &text[from..]) else { break Self::Unfinished };
            let close = from + found;
            if text.get(close + 1) == Some(&b'"') {
                (from, inner) = (close + 2, InnerQuotes::Doubled);
            } else if ends_field(text, close, delimiter) {
                return Self::Field { close, inner };
            } else {
                break Self::Stray;
            }
        };
        let close = loose_close(text, open, delimiter);
        close.map_or(otherwise, |close| Self::Field { close, inner: InnerQuotes::Loose })
    }
}

/// The end of `"say "hi" now"`. It must be on the same line, so a mistake cannot swallow rows.
#[cold]
fn loose_close(text: &[u8], open: usize, delimiter: u8) -> Option<usize> {
    let (mut from, mut is_inside_pair) = (open + 1, false);
    loop {
        let quote = from + memchr(b'"', &text[from..])?;
        if memchr2(b'\n', b'\r', &text[from..quote]).is_some() || text[quote - 1] == delimiter {
            return None;
        }
        if text[quote - 1] != b'\\' {
            if !is_inside_pair && ends_field(text, quote, delimiter) {
                return Some(quote);
            }
            is_inside_pair = !is_inside_pair;
        }
        from = quote + 1;
    }
}

impl InnerQuotes {
    /// Removes the escapes, and returns the length that is left.
    #[inline]
    fn unescape(self, field: &mut [u8]) -> usize {
        let escape = match self {
            Self::Absent => return field.len(),
            Self::Doubled => b'"',
            Self::Loose => b'\\',
        };
        let (mut read, mut kept) = (0, 0);
        while read < field.len() {
            read += usize::from(field[read] == escape && field.get(read + 1) == Some(&b'"'));
            let next = memchr(escape, &field[read + 1..]).map_or(field.len(), |found| read + 1 + found);
            field.copy_within(read..next, kept);
            (read, kept) = (next, kept + next - read);
        }
        kept
    }
}

/// Whether only spaces lie between the start of a field and `quote`.
#[inline]
pub(super) fn starts_field(text: &[u8], quote: usize, delimiter: u8) -> bool {
    let before = text[..quote].iter().rfind(|&&byte| !is_padding(byte, delimiter));
    before.is_none_or(|&byte| is_stop(byte, delimiter))
}

#[inline]
fn ends_field(text: &[u8], quote: usize, delimiter: u8) -> bool {
    text.get(skip_spaces(text, quote + 1, delimiter)).is_none_or(|&byte| is_stop(byte, delimiter))
}

#[inline]
fn skip_spaces(text: &[u8], from: usize, delimiter: u8) -> usize {
    from + text[from..].iter().take_while(|&&byte| is_padding(byte, delimiter)).count()
}

#[inline(always)]
fn is_padding(byte: u8, delimiter: u8) -> bool {
    byte == b' ' && byte != delimiter
}

#[inline(always)]
fn is_stop(byte: u8, delimiter: u8) -> bool {
    (byte == delimiter) | (byte == b'\n') | (byte == b'\r')
}

/// Whether this is the last byte of LF, CRLF or CR.
#[inline]
pub(super) fn ends_line(text: &[u8], at: usize) -> bool {
    text[at] == b'\n' || text[at] == b'\r' && text.get(at + 1) != Some(&b'\n')
}

/// The places of delimiters and line ends, found 64 bytes at a time: most fields are too short to
/// repay a call to memchr.
#[derive(Clone, Copy)]
struct Stops {
    delimiter: u8,
    /// Where the bytes that `bits` stands for end.
    scanned: usize,
    bits: u64,
}

impl Stops {
    const WINDOW: usize = 64;

    fn new(delimiter: u8) -> Self {
        Self { delimiter, scanned: 0, bits: 0 }
    }

    /// The next place, or the length of the text.
    #[inline(always)]
    fn next(&mut self, text: &[u8]) -> usize {
        while self.bits == 0 {
            let Some(rest @ [_, ..]) = text.get(self.scanned..) else { return text.len() };
            self.bits = match rest.first_chunk() {
                Some(window) => self.bits_of(window),
                None => self.bits_of(&std::array::from_fn(|at| *rest.get(at).unwrap_or(&u8::MAX))),
            };
            self.scanned += Self::WINDOW;
        }
        let at = self.scanned - Self::WINDOW + self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        at
    }

    /// Shaped so that the compiler turns it into vector compares.
    #[inline]
    fn bits_of(&self, window: &[u8; Self::WINDOW]) -> u64 {
        /// Multiplying by this gathers the low bits of eight bytes into the top byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        let mut hits = [0; Self::WINDOW];
        for (hit, &byte) in hits.iter_mut().zip(window) {
            *hit = u8::from(is_stop(byte, self.delimiter));
        }
        let eighths = hits.as_chunks().0.iter().rev();
        eighths.fold(0, |bits, &it| bits << 8 | u64::from_le_bytes(it).wrapping_mul(GATHER) >> 56)
    }
}
