//! Which character separates the fields, judged from the start of the text.

use std::collections::BTreeMap;
use std::io::Read;

use anabranch_model::{DecimalMark, Error, Result};

use super::blocks::Block;
use super::heading::Content;
use super::split::{Grid, Row};
use crate::input::unreadable;
use crate::value::{CellKind, Number};

/// Commonest in ordinary text first, so that a later one wins a tie.
const DELIMITERS: [u8; 4] = *b",|;\t";
const SAMPLE_BYTES: usize = 256 << 10;
pub(super) const SAMPLE_ROWS: usize = 1000;

#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub delimiter: u8,
    /// `a, b, c`: the space belongs to the delimiter.
    pub has_space_after_delimiter: bool,
    /// Our own rendering of a sheet: only text is quoted, and each row counts as one line.
    pub is_sheet: bool,
}

impl Dialect {
    pub const SHEET: Self = Self { is_sheet: true, ..Self::plain(b',') };

    const fn plain(delimiter: u8) -> Self {
        Self { delimiter, has_space_after_delimiter: false, is_sheet: false }
    }

    pub fn detect(text: impl Read, given: Option<char>) -> Result<Self> {
        let mut sample = Vec::new();
        text.take(SAMPLE_BYTES as u64).read_to_end(&mut sample).map_err(unreadable)?;
        refuse_other_formats(&sample)?;
        let delimiter = match (given, sample.strip_prefix(b"sep=")) {
            (Some(given), _) => usable(given)?,
            (None, Some(&[declared, b'\r' | b'\n', ..])) => usable(declared.into())?,
            (None, _) => best_delimiter(&sample)?,
        };
        let has_space_after_delimiter = is_spaced(&split(&sample, delimiter)?);
        Ok(Self { has_space_after_delimiter, ..Self::plain(delimiter) })
    }
}

fn usable(delimiter: char) -> Result<u8> {
    let is_usable = delimiter.is_ascii() && !matches!(delimiter, '"' | '\r' | '\n');
    let unusable = || Error::invalid(format!("{delimiter:?} cannot separate fields."));
    is_usable.then_some(delimiter as u8).ok_or_else(unusable)
}

fn refuse_other_formats(sample: &[u8]) -> Result<()> {
    let start = sample.trim_ascii_start();
    let begins = |prefix: &str| start.get(..prefix.len()).is_some_and(|it| it.eq_ignore_ascii_case(prefix.as_bytes()));
    let is_json = (begins("{") || begins("[")) && {
        let mut values = serde_json::Deserializer::from_slice(start).into_iter();
        let mut errors = values.by_ref().filter_map(Result::<serde::de::IgnoredAny, _>::err);
        errors.next().is_none_or(|error| error.is_eof())
    };
    let controls = sample.iter().filter(|&&byte| matches!(byte, 0..=8 | 14..=26)).count();
    let found = match () {
        _ if begins("%PDF-") => "a PDF document",
        _ if ["<?xml", "<!doctype", "<html", "<table"].into_iter().any(begins) => "HTML or XML",
        _ if is_json => "JSON",
        _ if controls > 1 && controls > sample.len() / 25 => "binary data",
        _ => return Ok(()),
    };
    let error = Error::invalid(format!("It holds {found}, not CSV, Parquet or an Excel workbook."));
    Err(match sample.iter().filter(|&&byte| byte == 0).count() > sample.len() / 3 {
        true => error.hint("If it is UTF-16 text, choose that encoding (--encoding utf-16le)."),
        false => error,
    })
}

/// The one that splits the most rows evenly, and then the one that yields the most values.
/// (csv-nose takes `a;1,50` for two fields split at the comma.)
fn best_delimiter(sample: &[u8]) -> Result<u8> {
    let (mut candidates, mut refusal) = (Vec::new(), None);
    for delimiter in DELIMITERS.into_iter().filter(|it| sample.contains(it)) {
        match split(sample, delimiter) {
            Ok(grid) => candidates.push((evenly_split_rows(&grid), first_values(&grid), delimiter)),
            Err(too_wide) => refusal = Some(too_wide),
        }
    }
    match candidates.into_iter().max_by_key(|&(rows, values, _)| (rows, values)) {
        None | Some((0, ..)) => refusal.map_or_else(|| Ok(for_one_column(sample)), Err),
        Some((.., b',')) if is_one_column_with_commas(sample) => Ok(for_one_column(sample)),
        Some((.., delimiter)) => Ok(delimiter),
    }
}

/// How many of the first cells are numbers, dates and the like.
fn first_values(grid: &Grid) -> usize {
    let cells = grid.rows.iter().take(20).flat_map(|row| grid.cells(row).take(50));
    cells.filter(|&cell| Content::of(cell).is_value()).count()
}

/// How many rows have the usual number of fields, or 0 if this does not look like a table.
fn evenly_split_rows(grid: &Grid) -> usize {
    let rows: Vec<_> = grid.rows.iter().filter(|row| !grid.is_blank(row)).copied().collect();
    let width = usual_width(&rows);
    let usual = rows.iter().filter(|row| row.width == width && !row.has_unclosed_quote);
    // A comma in a title or footnote has a space after it, unlike those in the rows.
    let spaced = usual.clone().filter(|row| grid.cell(row, 1).text.starts_with(b" ")).count();
    let even = spaced.max(usual.count() - spaced);
    let title_rows = rows.iter().take_while(|row| row.width == 1).count();
    let split_rows = rows.iter().filter(|row| row.width > 1).count();
    let is_table = title_rows == 0 || even > 1 && split_rows * 2 > rows.len() - title_rows;
    if width > 1 && is_table { even } else { 0 }
}

/// The commonest number of fields, among rows that have several.
pub(super) fn usual_width(rows: &[Row]) -> usize {
    let mut counts = BTreeMap::new();
    for row in rows.iter().filter(|row| row.width > 1) {
        *counts.entry(row.width).or_insert(0) += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count).map_or(1, |(width, _)| width)
}

/// A name with no comma, right above lines such as `1,50` or `Smith, Jo`.
fn is_one_column_with_commas(sample: &[u8]) -> bool {
    let text = String::from_utf8_lossy(sample);
    let lines: Vec<_> = text.lines().take(SAMPLE_ROWS).collect();
    let [name, values @ ..] = &lines[..] else { return false };
    let is_value = |line: &&str| {
        let marks = [DecimalMark::Point, DecimalMark::Comma];
        marks.into_iter().any(|mark| Number::parse(line.as_bytes(), mark).is_some())
            || line.split(',').skip(1).all(|part| part.starts_with(' '))
    };
    let is_title = name.split_whitespace().count() > 2 || values.first().is_none_or(|it| it.is_empty());
    !name.contains(',') && !is_title && values.iter().all(is_value)
}

/// A delimiter that splits nothing.
fn for_one_column(sample: &[u8]) -> u8 {
    let splits_nothing =
        |&delimiter: &u8| split(sample, delimiter).is_ok_and(|grid| grid.rows.iter().all(|row| row.width == 1));
    b",\t;|".iter().copied().find(splits_nothing).unwrap_or(b',')
}

fn is_spaced(grid: &Grid) -> bool {
    let is_spaced = |row: &Row| {
        let mut later = grid.cells(row).skip(1).filter(|cell| cell.kind == CellKind::Bare);
        later.all(|cell| cell.text.first().is_none_or(|&first| first == b' '))
    };
    // The first row vouches for the rest: below a quoted header, a space may be part of a value.
    let first = grid.rows.iter().find(|row| row.width > 1);
    let vouches = |row| grid.cells(row).skip(1).any(|it| it.kind == CellKind::Bare && !it.is_null());
    first.is_some_and(vouches) && grid.rows.iter().all(is_spaced)
}

fn split(sample: &[u8], delimiter: u8) -> Result<Grid> {
    let block = Block { text: sample.to_vec(), first_line: 1, is_last: false };
    let mut grid = Grid::split(block, Dialect::plain(delimiter), SAMPLE_ROWS)?;
    if sample.len() == SAMPLE_BYTES && grid.rows.len() > 1 {
        grid.rows.pop();
    }
    Ok(grid)
}
