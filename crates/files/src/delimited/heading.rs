//! Where the table starts: below any title, with or without a row of names.

use anabranch_model::{DecimalMark, Error, Result};

use super::dialect::usual_width;
use super::split::{Grid, Row};
use crate::names::TableColumns;
use crate::value::{Cell, CellKind, Clock, Moment, Number, true_or_false};
use crate::wording::quoted;

/// How many rows are looked at to learn what a column holds, or to find a better header.
const NEARBY_ROWS: usize = 30;

pub(super) struct Heading {
    /// 0 for none.
    pub header_line: u64,
    pub first_data_line: u64,
    /// As written; empty where there is none.
    pub names: Vec<String>,
    /// A writer that quotes only where it must means the empty string by `""`.
    pub is_quoted_sparingly: bool,
    pub first_column_has_values: bool,
    pub notes: Vec<String>,
}

impl Heading {
    pub fn find(grid: &Grid, given_line: Option<u64>, table: &TableColumns) -> Result<Self> {
        let is_content = |row: &&Row| {
            let declares_separator = row.line == 1 && grid.cell(row, 0).text.starts_with(b"sep=");
            !grid.is_blank(row) && !declares_separator
        };
        let sample = Sample { grid, rows: grid.rows.iter().filter(is_content).copied().collect() };
        if sample.rows.is_empty() {
            return Err(Error::invalid("It is empty."));
        }
        let (top, is_header) = match given_line {
            Some(0) => (0, false),
            Some(line) => {
                let absent = || Error::invalid(format!("No row of names starts on line {line}."));
                (sample.rows.iter().position(|row| row.line == line).ok_or_else(absent)?, true)
            }
            None => sample.naming(table).map(|top| (top, true)).unwrap_or_else(|| {
                let top = sample.top();
                (top, sample.is_header(top))
            }),
        };
        let row = &sample.rows[top];
        let mut notes = Vec::new();
        if top > 0 {
            notes.push(left_out(grid, &sample.rows[..top], "above"));
        }
        if !is_header && given_line.is_none() {
            notes.push(format!("Line {} looks like data, so the columns are numbered.", row.line));
        }
        Ok(Self {
            header_line: if is_header { row.line } else { 0 },
            first_data_line: row.line + u64::from(is_header),
            names: if is_header { sample.names(top) } else { vec![String::new(); row.width] },
            is_quoted_sparingly: is_header && grid.cells(row).all(|it| it.kind == CellKind::Bare),
            first_column_has_values: sample.is_mostly(top, 0, |it| it != Content::Text),
            notes,
        })
    }
}

/// The note for a title or footer, which must not be empty.
pub(super) fn left_out(grid: &Grid, rows: &[Row], side: &str) -> String {
    let start = quoted(grid.filled(&rows[0]).next().unwrap_or(Cell::NULL).text);
    match (rows[0].line, rows[rows.len() - 1].line) {
        (line, last) if line == last => {
            format!("Line {line}, {side} the table, is left out: {start}.")
        }
        (line, last) => format!("Lines {line}-{last}, {side} the table, are left out: {start}…"),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    Missing,
    Text,
    Year,
    Date,
    WholeNumber,
    OtherValue,
}

impl Content {
    pub fn of(cell: Cell) -> Self {
        let text = cell.trimmed().text;
        let amount = text.strip_suffix(b"%").unwrap_or(text);
        let marks = [DecimalMark::Point, DecimalMark::Comma];
        match marks.into_iter().find_map(|mark| Number::parse(amount, mark)) {
            Some(number) if text.len() == 4 && matches!(number.to_integer(), Some(1900..=2100)) => Self::Year,
            Some(_) if text.iter().all(u8::is_ascii_digit) => Self::WholeNumber,
            Some(_) => Self::OtherValue,
            None if cell.is_missing() => Self::Missing,
            None if Moment::parse(text).is_some() => Self::Date,
            None if Clock::parse(text).is_some() || true_or_false(text).is_some() => Self::OtherValue,
            None => Self::Text,
        }
    }

    pub fn is_value(self) -> bool {
        !matches!(self, Self::Missing | Self::Text)
    }
}

/// The first rows that are not blank. Rows are named by their place in `rows`.
struct Sample<'a> {
    grid: &'a Grid,
    rows: Vec<Row>,
}

impl Sample<'_> {
    /// The first row that is mostly names of the target's columns.
    fn naming(&self, table: &TableColumns) -> Option<usize> {
        let known = |at| self.grid.filled(&self.rows[at]).filter(|it| table.has(it.as_str())).count();
        let width = usual_width(&self.rows);
        // Further down, such a row is more likely data that happens to repeat a name.
        (0..=self.top()).find(|&at| known(at) * 2 > width.max(self.filled(at)))
    }

    /// The first row of the table, be it names or data.
    fn top(&self) -> usize {
        let width = usual_width(&self.rows);
        let usual = || self.rows.iter().filter(|row| row.width == width);
        let is_used = |&column: &usize| usual().any(|row| !self.grid.cell(row, column).is_blank());
        let used = (0..width).filter(is_used).count();
        let is_full = |at| self.filled(at) * 2 > used && !self.is_remark(at, width);
        let Some(first) = (0..self.rows.len()).find(|&at| is_full(at)).filter(|_| width > 1) else {
            return 0;
        };
        let mut nearby = first + 1..self.rows.len().min(first + NEARBY_ROWS);
        if let Some(later) = nearby.find(|&at| self.is_better_header(at, first)) {
            return later;
        }
        if self.heads_values(first) && self.is_header(first) {
            return first;
        }
        // With no sure header here, rows just above that could be part of the table are kept.
        let mut top = first;
        while top > 0 && !self.follows_gap(top) && !self.is_remark(top - 1, width) {
            let has_empty_corner = self.first_cell(top - 1).is_blank() && width == 2;
            let is_padded = self.rows[top - 1].width >= width;
            let could_be_names = !self.contents(top).any(Content::is_value);
            let belongs = match is_padded {
                true => has_empty_corner || !could_be_names,
                false => self.rows[top - 1].width > 1,
            };
            if !belongs {
                break;
            }
            top -= 1;
        }
        top
    }

    /// Whether `first` is only group names, or details of the export, above the real header `at`.
    fn is_better_header(&self, at: usize, first: usize) -> bool {
        let most_above = (first..at).map(|above| self.filled(above)).max().unwrap_or(0);
        let stands_out = match self.follows_gap(at) {
            true => self.filled(at) > most_above || self.first_cell(first).text.ends_with(b":"),
            false => at == first + 1 && self.filled(at) >= most_above + 2,
        };
        let is_padded = self.rows[first].width >= self.rows[at].width;
        stands_out
            && (is_padded || self.follows_gap(at))
            && !self.contents(at).any(Content::is_value)
            && self.heads_values(at)
    }

    fn is_header(&self, at: usize) -> bool {
        let values = || self.contents(at).enumerate().filter(|(_, content)| content.is_value());
        let is_period = |(column, content): (usize, Content)| {
            matches!(content, Content::Year | Content::Date)
                && at + 1 < self.rows.len()
                && !self.is_mostly(at, column, |below| below == content)
        };
        let could_be_labels =
            values().count() * 2 <= self.filled(at) || values().all(|(_, content)| content != Content::OtherValue);
        let is_all_whole = |row| self.contents(row).all(|it| matches!(it, Content::WholeNumber | Content::Year));
        let numbers_columns =
            || at + 1 < self.rows.len() && self.counts_up(at) && !self.counts_up(at + 1) && !is_all_whole(at + 1);
        values().all(is_period) || could_be_labels && self.has_name_over_values(at) || numbers_columns()
    }

    /// Whether the row, after any name in its corner, is like `0,1,2` or `2020,2021,2022`.
    fn counts_up(&self, at: usize) -> bool {
        let cells = self.grid.cells(&self.rows[at]).skip_while(|&it| !Content::of(it).is_value());
        let numbers: Option<Vec<u32>> = cells.map(|cell| cell.as_str().trim().parse().ok()).collect();
        numbers.is_some_and(|it| it.len() >= 3 && it.is_sorted_by(|a, b| b.checked_sub(*a) == Some(1)))
    }

    /// Whether some column has a name or a period here, and values of another kind below.
    fn heads_values(&self, at: usize) -> bool {
        self.contents(at).enumerate().any(|(column, content)| {
            matches!(content, Content::Text | Content::Year | Content::Date)
                && self.is_mostly(at, column, |below| below.is_value() && below != content)
        })
    }

    fn has_name_over_values(&self, at: usize) -> bool {
        self.contents(at).enumerate().any(|(column, content)| {
            let mut below = self.below(at, column).peekable();
            content == Content::Text && below.peek().is_some() && below.all(Content::is_value)
        })
    }

    fn names(&self, at: usize) -> Vec<String> {
        let (header, data) = (&self.rows[at], &self.rows[at + 1..]);
        let mut names: Vec<_> = self.grid.cells(header).map(|it| it.as_str().to_owned()).collect();
        let widest = data.iter().map(|row| row.width).max().unwrap_or(usize::MAX);
        while names.len() > widest && names.last().is_some_and(String::is_empty) {
            names.pop();
        }
        // R's write.table gives its row names no heading.
        let has_row_name = |row: &Row| {
            row.width == header.width + 1
                && self.grid.cell(row, 0).kind == CellKind::Quoted
                && !self.grid.cell(row, header.width).is_blank()
        };
        let is_all_quoted = self.grid.cells(header).all(|cell| cell.kind == CellKind::Quoted);
        if is_all_quoted && !data.is_empty() && data.iter().all(has_row_name) {
            names.insert(0, String::new());
        }
        names
    }

    /// A comment, or a detail such as `Exported:,2024-05-01`.
    fn is_remark(&self, at: usize, width: usize) -> bool {
        let first = self.first_cell(at).text;
        let is_prose = first.starts_with(b"# ") && self.filled(at) < width;
        is_prose || self.rows[at].width < width && (first.starts_with(b"#") || first.ends_with(b":"))
    }

    fn is_mostly(&self, at: usize, column: usize, test: impl Fn(Content) -> bool) -> bool {
        self.below(at, column).map(|content| if test(content) { 1 } else { -1 }).sum::<i32>() > 0
    }

    fn below(&self, at: usize, column: usize) -> impl Iterator<Item = Content> {
        let rows = self.rows[at + 1..].iter().take(NEARBY_ROWS);
        let contents = rows.map(move |row| Content::of(self.grid.cell(row, column)));
        contents.filter(|&content| content != Content::Missing)
    }

    fn follows_gap(&self, at: usize) -> bool {
        let place = self.grid.rows.partition_point(|row| row.line < self.rows[at].line);
        place > 0 && self.grid.is_blank(&self.grid.rows[place - 1])
    }

    fn contents(&self, at: usize) -> impl Iterator<Item = Content> {
        self.grid.cells(&self.rows[at]).map(Content::of)
    }

    fn filled(&self, at: usize) -> usize {
        self.grid.filled(&self.rows[at]).count()
    }

    fn first_cell(&self, at: usize) -> Cell<'_> {
        self.grid.cell(&self.rows[at], 0).trimmed()
    }
}
