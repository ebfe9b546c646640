//! CSV and its relatives. A file is read twice, in parallel blocks and through the same `each_tile`:
//! once to learn what every column holds, and once to convert it.

mod blocks;
mod decode;
mod dialect;
mod footer;
mod heading;
mod split;

use std::fs::File;
use std::io::Seek;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anabranch_model::{Error, FileLayout, Result};
use encoding_rs::{Encoding, UTF_8};

use self::blocks::{Block, Blocks};
use self::dialect::{Dialect, SAMPLE_ROWS};
use self::heading::{Heading, left_out};
use self::split::{Grid, Row};
use crate::batch::{Batch, Plan, SetAside};
use crate::convert::parse_column;
use crate::infer::Profile;
use crate::input::{Format, InputFile, unreadable};
use crate::parallel::map_ahead;
use crate::survey::{BatchStream, Contents, FoundColumn, Reader, Request, Survey};
use crate::value::Cell;
use crate::wording::{counted, quoted};
use crate::workbook::Sheet;

/// Few enough to stay in a core's own cache, from being split until their last column is read.
const TILE_ROWS: usize = 512;

pub(crate) fn survey_text(file: &InputFile, request: &Request) -> Result<Survey> {
    let Request { options, job, .. } = request;
    let encoding = decode::encoding_of(&file.path, file.format, options.encoding.as_deref(), job)?;
    let text = decode::open(File::open(&file.path).map_err(unreadable)?, file.format, encoding);
    let dialect = Dialect::detect(text, options.delimiter)?;
    let text = Text { path: file.path.clone(), format: file.format, encoding, dialect, sheet: None };
    survey(text, request)
}

pub(crate) fn survey_sheet(sheet: Sheet, request: &Request) -> Result<Survey> {
    let path = Path::to_path_buf(&sheet.rendering);
    let (format, dialect) = (Format::Text, Dialect::SHEET);
    survey(Text { path, format, encoding: UTF_8, dialect, sheet: Some(sheet) }, request)
}

fn survey(text: Text, request: &Request) -> Result<Survey> {
    let table = Arc::new(Table::find(text, request)?);
    let Table { text, heading, .. } = &*table;
    let names = request.table.name_columns(&heading.names, request.options.header_line == Some(0));
    // A column known to be text needs no look at its values.
    let profiles = names.iter().map(|name| Profile::for_column(request.given_type(name)));
    let found = table.clone().scan(profiles.collect(), request)?;

    let mut notes = text.notes();
    notes.extend(heading.notes.iter().cloned().chain(found.notes(table.keeps_empty_rows)));
    let columns = names.into_iter().zip(found.profiles).enumerate();
    let columns = columns.filter_map(|(position, (name, profile))| {
        // A trailing delimiter is no reason to refuse a file for having a column too many.
        let is_spurious = heading.names[position].is_empty() && profile.is_empty();
        let is_kept = !is_spurious || !request.table.exists() || request.table.has(&name);
        is_kept.then(|| FoundColumn { name, position, contents: Contents::Text(profile.into()) })
    });
    Ok(Survey {
        layout: text.layout(heading.header_line),
        columns: columns.collect(),
        row_count: found.rows,
        implies_decimal_point: text.dialect.delimiter == b',',
        notes,
        reader: table,
    })
}

/// Where the text is, and how to get at its fields.
struct Text {
    path: PathBuf,
    format: Format,
    encoding: &'static Encoding,
    dialect: Dialect,
    sheet: Option<Sheet>,
}

impl Text {
    fn open(&self) -> Result<File> {
        File::open(&self.path).map_err(unreadable)
    }

    fn blocks(&self, file: File) -> Blocks {
        Blocks::new(decode::open(file, self.format, self.encoding), self.dialect)
    }

    fn layout(&self, header_line: u64) -> FileLayout {
        match &self.sheet {
            Some(Sheet { name, all_names, .. }) => {
                FileLayout::Workbook { sheet: name.clone(), sheets: all_names.clone(), header_line }
            }
            None => FileLayout::Csv {
                encoding: self.encoding.name().to_lowercase(),
                delimiter: self.dialect.delimiter.into(),
                header_line,
            },
        }
    }

    fn notes(&self) -> Vec<String> {
        let is_unicode = self.encoding.output_encoding() == UTF_8;
        let legacy = (!is_unicode).then(|| format!("The text is read as {}.", self.encoding.name()));
        legacy.into_iter().chain(self.sheet.iter().flat_map(|it| it.notes.clone())).collect()
    }
}

/// The table inside a text.
struct Table {
    text: Text,
    heading: Heading,
    has_footer: bool,
    keeps_empty_rows: bool,
    fills_short_rows: bool,
}

/// What was among some rows, besides those that have the table's shape.
struct Leavings {
    misshapen: Vec<(Row, String)>,
    empty_rows: u64,
    notes: Vec<String>,
}

impl Table {
    fn find(text: Text, request: &Request) -> Result<Self> {
        let options = request.options;
        let block = text.blocks(text.open()?).next();
        let block = block.unwrap_or_else(|| Err(Error::invalid("It is empty.")))?;
        decode::check(&block, text.encoding)?;
        let has_returns = block.text.ends_with(b"\r\n");
        let sampled = SAMPLE_ROWS.saturating_add(options.header_line.unwrap_or(0) as usize);
        let grid = Grid::split(block, text.dialect, sampled)?;
        let heading = Heading::find(&grid, options.header_line, &request.table)?;

        // Spreadsheets leave rows of bare separators, but an export of ours means a row of NULLs.
        let is_our_export = request.table.is_exactly(&heading.names)
            && heading.header_line == 1
            && text.dialect.delimiter == b','
            && !text.dialect.is_sheet
            && !has_returns;
        let means_nulls = (is_our_export || heading.names.len() == 1) && request.allows_all_nulls();
        Ok(Self {
            text,
            heading,
            has_footer: !options.keep_all_rows,
            keeps_empty_rows: options.keep_all_rows || means_nulls,
            fills_short_rows: options.fill_short_rows,
        })
    }

    /// Gives `take` the block's share of the table, a few rows at a time and at least once.
    fn each_tile(&self, block: Block, mut take: impl FnMut(&Grid, Leavings) -> Result<()>) -> Result<()> {
        decode::check(&block, self.text.encoding)?;
        // The footer is found by looking back from the end.
        let is_last = block.is_last;
        let mut grid = Grid::split(block, self.text.dialect, if is_last { usize::MAX } else { TILE_ROWS })?;
        loop {
            let leavings = self.sift(&mut grid, is_last);
            take(&grid, leavings)?;
            if grid.is_at_end() {
                return Ok(());
            }
            grid.advance(TILE_ROWS)?;
        }
    }

    /// Leaves in `grid` the rows that have the table's shape.
    fn sift(&self, grid: &mut Grid, is_last: bool) -> Leavings {
        let above = grid.rows.partition_point(|row| row.line < self.heading.first_data_line);
        grid.rows.drain(..above);
        let mut notes = if is_last { self.cut_footer(grid) } else { Vec::new() };

        let width = self.heading.names.len();
        let (mut misshapen, mut empty_rows) = (Vec::new(), 0);
        let mut rows = std::mem::take(&mut grid.rows);
        rows.retain(|row| {
            if grid.is_blank(row) && grid.cells(row).all(|it| it.is_null() || row.width != width) {
                empty_rows += u64::from(row.width >= width);
                return self.keeps_empty_rows && row.width >= width;
            }
            let fault = self.fault_in(grid, row);
            fault.map(|fault| misshapen.push((*row, fault))).is_none()
        });
        if is_last && let Some(last) = rows.last() {
            notes.extend(total_note(grid, last));
        }
        grid.rows = rows;
        Leavings { misshapen, empty_rows, notes }
    }

    fn cut_footer(&self, grid: &mut Grid) -> Vec<String> {
        if !self.has_footer {
            return Vec::new();
        }
        let start = footer::footer_start(grid, &self.heading);
        let above = &grid.rows[..start.unwrap_or(grid.rows.len())];
        let end = above.iter().rposition(|row| !grid.is_blank(row)).map_or(0, |last| last + 1);
        let padding = (above.len() - end) as u64;
        let note = match start {
            Some(start) => left_out(grid, &grid.rows[start..], "below"),
            None if self.is_padding(grid, &above[end..]) => {
                format!("Left out: {} at the end.", counted(padding, "empty row"))
            }
            None => return Vec::new(),
        };
        grid.rows.truncate(end);
        vec![note]
    }

    /// Several empty rows at the very end are a spreadsheet's, whatever else the file looks like.
    fn is_padding(&self, grid: &Grid, rows: &[Row]) -> bool {
        let is_separators = |row: &Row| row.width > 1 && grid.cells(row).all(Cell::is_null);
        self.keeps_empty_rows && rows.len() > 1 && rows.iter().all(is_separators)
    }

    #[inline]
    fn fault_in(&self, grid: &Grid, row: &Row) -> Option<String> {
        if row.has_unclosed_quote {
            return Some("a quote opens and is never closed".into());
        }
        let width = self.heading.names.len();
        let is_short = row.width < width && !self.fills_short_rows;
        let is_long = (width..row.width).any(|column| !grid.cell(row, column).is_blank());
        (is_short || is_long).then(|| {
            let fields = counted(row.width as u64, "field");
            format!("the row has {fields}, but the table has {}", counted(width as u64, "column"))
        })
    }

    fn scan(self: Arc<Self>, profiles: Vec<Profile>, request: &Request) -> Result<Findings> {
        // A second handle shares the first's place in the file, which is the progress.
        let mut file = self.text.open()?;
        let size = file.metadata().map_err(unreadable)?.len().max(1);
        let blocks = self.text.blocks(file.try_clone().map_err(unreadable)?);
        let mut all = Findings { profiles: profiles.clone(), ..Findings::default() };
        let examine = move |block| self.examine(block, profiles.clone());
        for findings in map_ahead(blocks, examine) {
            all.add(findings?);
            request.report(file.stream_position().map_err(unreadable)? as f64 / size as f64)?;
        }
        Ok(all)
    }

    fn examine(&self, block: Block, mut profiles: Vec<Profile>) -> Result<Findings> {
        let mut findings = Findings::default();
        self.each_tile(block, |grid, Leavings { misshapen, empty_rows, notes }| {
            for (column, profile) in profiles.iter_mut().enumerate() {
                let cells = grid.rows.iter().map(|row| (grid.cell(row, column), row.line));
                profile.observe(cells, self.heading.is_quoted_sparingly);
            }
            findings.add(Findings {
                profiles: Vec::new(),
                rows: (grid.rows.len() + misshapen.len()) as u64,
                empty_rows,
                misshapen_rows: misshapen.len() as u64,
                first_fault: misshapen.first().map(|(row, fault)| format!("On line {}, {fault}", row.line)),
                notes,
            });
            Ok(())
        })?;
        Ok(Findings { profiles, ..findings })
    }

    fn convert(&self, block: Block, plan: &Plan) -> Result<Batch> {
        let mut tiles = Vec::new();
        self.each_tile(block, |grid, leavings| self.convert_tile(grid, leavings, plan).map(|tile| tiles.push(tile)))?;
        plan.join(tiles)
    }

    fn convert_tile(&self, grid: &Grid, Leavings { misshapen, .. }: Leavings, plan: &Plan) -> Result<Batch> {
        let columns = plan.columns().map(|(position, data_type, spelling)| {
            parse_column(grid.rows.iter().map(|row| grid.cell(row, position)), data_type, spelling)
        });
        let texts = |row: &Row| plan.positions.iter().map(|&at| grid.cell(row, at).to_text()).collect();
        let lines = grid.rows.iter().map(|row| row.line).collect();
        let mut batch = plan.assemble(columns, lines, |at| Ok(texts(&grid.rows[at])))?;
        batch.set_aside.extend(misshapen.into_iter().map(|(row, reason)| {
            let mut cells: Vec<_> = texts(&row);
            cells.extend(grid.cells(&row).skip(self.heading.names.len()).map(Cell::to_text));
            SetAside { line: row.line, reason, cells, is_short: row.width < self.heading.names.len() }
        }));
        batch.set_aside.sort_by_key(|row| row.line);
        Ok(batch)
    }
}

impl Reader for Table {
    fn batches(self: Arc<Self>, plan: Plan) -> Result<BatchStream> {
        let blocks = self.text.blocks(self.text.open()?);
        Ok(Box::new(map_ahead(blocks, move |block| self.convert(block, &plan))))
    }
}

fn total_note(grid: &Grid, last: &Row) -> Option<String> {
    let label = grid.filled(last).next()?.trimmed();
    let text = label.as_str().to_lowercase();
    let is_total =
        ["total", "grand total", "sum", "summe", "gesamt", "insgesamt"].contains(&text.trim_end_matches([':', 's']));
    is_total.then(|| {
        let (line, label) = (last.line, quoted(label.text));
        format!("Line {line}, {label}, looks like a total. It is read as a row like the others.")
    })
}

/// What the first reading learns, of one block or of all.
#[derive(Default)]
struct Findings {
    profiles: Vec<Profile>,
    rows: u64,
    empty_rows: u64,
    misshapen_rows: u64,
    first_fault: Option<String>,
    notes: Vec<String>,
}

impl Findings {
    fn add(&mut self, later: Self) {
        self.profiles.iter_mut().zip(later.profiles).for_each(|(all, later)| all.add(later));
        self.rows += later.rows;
        self.empty_rows += later.empty_rows;
        self.misshapen_rows += later.misshapen_rows;
        self.first_fault = self.first_fault.take().or(later.first_fault);
        self.notes.extend(later.notes);
    }

    fn notes(&self, keeps_empty_rows: bool) -> impl Iterator<Item = String> {
        let fate = if keeps_empty_rows { "Read as NULL" } else { "Left out" };
        let empty = format!("{fate}: {}.", counted(self.empty_rows, "empty row"));
        let misshapen = self
            .first_fault
            .as_ref()
            .map(|first| format!("{} cannot be read. {first}.", counted(self.misshapen_rows, "row")));
        self.notes.iter().cloned().chain((self.empty_rows > 0).then_some(empty)).chain(misshapen)
    }
}
