//! One sheet of a workbook, rendered as CSV in a temporary file so that titles, footers and types
//! are found as for any text. Only text is quoted, which keeps numbers apart from it.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use anabranch_model::{Error, Job, Result};
use calamine::{Data, ExcelDateTime, Reader, SheetType, SheetVisible, Sheets, open_workbook, open_workbook_auto};
use tempfile::{NamedTempFile, TempPath};

use crate::input::InputFile;
use crate::limits;
use crate::survey::Request;
use crate::wording::{counted, listed};
use crate::write::push_quoted;

/// Excel's serial number for the first day of the year 10000.
pub(crate) const END_OF_CALENDAR: f64 = 2_958_466.0;

type Workbook = Sheets<BufReader<File>>;

pub(crate) struct Sheet {
    pub name: String,
    pub all_names: Vec<String>,
    pub notes: Vec<String>,
    /// Deleted when this is dropped.
    pub rendering: TempPath,
}

/// The chosen sheet, or else the first visible one with a table in it.
pub(crate) fn render(input: &InputFile, request: &Request) -> Result<Sheet> {
    let mut workbook = open(&input.path)?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    let all_names: Vec<_> = sheets.iter().map(|sheet| sheet.name.clone()).collect();
    match &request.options.sheet {
        None => sheets.sort_by_key(|sheet| sheet.visible != SheetVisible::Visible),
        Some(chosen) => {
            sheets.retain(|sheet| sheet.name.to_lowercase() == chosen.to_lowercase());
            if sheets.is_empty() {
                return Err(Error::not_found(format!("It has no sheet '{chosen}'."))
                    .hint(format!("Its sheets are {}.", listed(&all_names))));
            }
        }
    }
    let mut found = None;
    for calamine::Sheet { name, visible, .. } in sheets {
        if found.is_some() && visible != SheetVisible::Visible {
            break;
        }
        let mut draft = Draft::new(request.job)?;
        read_cells(&mut workbook, &name, &mut draft)?;
        // A single column is more likely a cover page, so a table further on is preferred.
        let is_table = draft.last_column > draft.first_column;
        if is_table || found.is_none() && !draft.rows.is_empty() {
            found = Some((name, draft));
        }
        if is_table {
            break;
        }
    }
    let (name, draft) = found.ok_or_else(|| Error::invalid("The sheet is empty."))?;
    let mut notes = Vec::new();
    if request.options.sheet.is_none() && all_names.len() > 1 {
        notes.push(format!("Of the sheets {}, '{name}' is read.", listed(&all_names)));
    }
    if draft.uncomputed_formulas > 0 {
        let formulas = counted(draft.uncomputed_formulas, "formula");
        notes.push(format!(
            "Read as NULL: {formulas} with no saved result. Saving the workbook in Excel computes them."
        ));
    }
    Ok(Sheet { name, all_names, notes, rendering: draft.finish()? })
}

fn open(path: &Path) -> Result<Workbook> {
    // calamine goes by the suffix, and many an xlsx is named .xls.
    let workbook = open_workbook(path).map(Sheets::Xlsx).or_else(|_| open_workbook_auto(path));
    workbook.map_err(|cause| {
        Error::invalid(format!("It is not a readable Excel workbook: {cause}"))
            .hint("Unpack a zip archive first, and remove a workbook's password.")
    })
}

fn read_cells(workbook: &mut Workbook, name: &str, draft: &mut Draft) -> Result<()> {
    // Only xlsx is streamed. Files of the other formats are small, or rare.
    if let Sheets::Xlsx(workbook) = workbook {
        let mut cells = workbook.worksheet_cells_reader(name).map_err(damaged)?;
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
            let value = Data::from(cell.value);
            draft.uncomputed_formulas += u64::from(cell.formula.is_some() && value == Data::Empty);
            draft.add(cell.pos.0 as usize, cell.pos.1 as usize, &value)?;
        }
        return Ok(());
    }
    let range = workbook.worksheet_range(name).map_err(damaged)?;
    let (top, left) = range.start().unwrap_or_default();
    let mut cells = range.used_cells();
    cells.try_for_each(|(row, column, it)| draft.add(top as usize + row, left as usize + column, it))
}

/// Rows of uneven length, since a sheet's true width is known only at its end.
struct Draft<'a> {
    file: BufWriter<File>,
    rows: Vec<DraftRow>,
    first_column: usize,
    last_column: usize,
    uncomputed_formulas: u64,
    text: String,
    job: &'a Job,
}

#[derive(Clone, Copy, Default)]
struct DraftRow {
    bytes: usize,
    commas: usize,
}

impl<'a> Draft<'a> {
    fn new(job: &'a Job) -> Result<Self> {
        let file = BufWriter::new(tempfile::tempfile().map_err(no_room)?);
        let (rows, text) = (Vec::new(), String::new());
        Ok(Self { file, rows, first_column: usize::MAX, last_column: 0, uncomputed_formulas: 0, text, job })
    }

    fn add(&mut self, row: usize, column: usize, value: &Data) -> Result<()> {
        const MAX_ROWS: usize = 1 << 24;
        self.text.clear();
        push_value(value, &mut self.text);
        if self.text.is_empty() {
            return Ok(());
        }
        self.first_column = self.first_column.min(column);
        self.last_column = self.last_column.max(column);
        let width = self.last_column - self.first_column + 1;
        limits::check_columns(width)?;
        if row >= MAX_ROWS || (row as u64 + 1) * width as u64 > limits::SHEET_CELLS {
            let limit = limits::SHEET_CELLS;
            return Err(Error::invalid(format!("The sheet spans more than {limit} cells, which is the limit.")));
        }
        if row >= self.rows.len() {
            self.job.check()?;
            self.rows.resize(row + 1, DraftRow::default());
        } else if row + 1 < self.rows.len() || column <= self.rows[row].commas {
            return Err(damaged("its cells are out of order"));
        }
        let current = &mut self.rows[row];
        let commas = column - current.commas;
        write_commas(commas, &mut self.file)?;
        self.file.write_all(self.text.as_bytes()).map_err(no_room)?;
        *current = DraftRow { bytes: current.bytes + commas + self.text.len(), commas: column };
        Ok(())
    }

    /// The rows at one width, without the empty columns on their left.
    fn finish(self) -> Result<TempPath> {
        let mut draft = self.file.into_inner().map_err(|it| no_room(it.into_error()))?;
        draft.rewind().map_err(no_room)?;
        let mut draft = BufReader::new(draft);
        let mut out = BufWriter::new(NamedTempFile::new().map_err(no_room)?);
        let mut text = Vec::new();
        for row in self.rows {
            text.resize(row.bytes, 0);
            draft.read_exact(&mut text).map_err(no_room)?;
            out.write_all(text.get(self.first_column..).unwrap_or_default()).map_err(no_room)?;
            write_commas(self.last_column - row.commas.max(self.first_column), &mut out)?;
            out.write_all(b"\n").map_err(no_room)?;
        }
        Ok(out.into_inner().map_err(|it| no_room(it.into_error()))?.into_temp_path())
    }
}

fn write_commas(count: usize, out: &mut impl Write) -> Result<()> {
    (0..count).try_for_each(|_| out.write_all(b",")).map_err(no_room)
}

fn push_value(value: &Data, out: &mut String) {
    let _ = match value {
        Data::Empty => Ok(()),
        Data::String(text) if text.is_empty() => Ok(()),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => {
            return push_quoted(text, out);
        }
        Data::Float(number) if *number != 0.0 && !(1e-15..1e21).contains(&number.abs()) => {
            write!(out, "{number:e}")
        }
        Data::DateTime(moment) => push_moment(moment, out),
        Data::Float(_) | Data::Int(_) | Data::Bool(_) | Data::Error(_) => write!(out, "{value}"),
    };
}

fn push_moment(moment: &ExcelDateTime, out: &mut String) -> std::fmt::Result {
    let serial = moment.as_f64();
    // calamine would clamp such a number to a date.
    if !(0.0..END_OF_CALENDAR).contains(&serial) {
        return write!(out, "{serial}");
    }
    let millis = (serial * 86_400_000.0).round() as u64;
    let mut time = millis;
    if moment.is_datetime() && serial >= 1.0 {
        let (year, month, day, ..) = moment.to_ymd_hms_milli();
        write!(out, "{year:04}-{month:02}-{day:02}")?;
        time %= 86_400_000;
        if time == 0 {
            return Ok(());
        }
        out.push(' ');
    }
    let seconds = time / 1000;
    write!(out, "{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)?;
    if time.is_multiple_of(1000) { Ok(()) } else { write!(out, ".{:03}", time % 1000) }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("The sheet cannot be read: {cause}"))
}

fn no_room(cause: io::Error) -> Error {
    Error::storage(format!("The sheet cannot be unpacked into the temporary folder: {cause}."))
}
