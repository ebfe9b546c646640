//! Converted rows with the lines they came from. Every row read is either kept or set aside.

use std::collections::BTreeMap;
use std::sync::Arc;

use anabranch_model::{OrBug, Result};
use arrow::array::{Array, BooleanArray, RecordBatch};
use arrow::compute::{concat_batches, filter, filter_record_batch};
use arrow::datatypes::{DataType, SchemaRef};

use crate::convert::{Converted, Spelling, describe};
use crate::row_texts;
use crate::wording::quoted;

pub struct Batch {
    pub rows: RecordBatch,
    /// The file's place in `Source::file_names`.
    pub file: usize,
    /// For each row, its line of text, or its row in a sheet or Parquet file; from 1.
    pub lines: Vec<u64>,
    pub set_aside: Vec<SetAside>,
}

/// A row that cannot go into the table.
pub struct SetAside {
    pub line: u64,
    /// Names the column and the text: "column 'qty' holds 'x', which is not …".
    pub reason: String,
    /// As written, in the order of the source's columns, and then any fields too many.
    pub cells: Vec<Option<String>>,
    /// Whether it has too few fields, which `ReadOptions::fill_short_rows` would mend.
    pub is_short: bool,
}

impl Batch {
    /// Sets aside further rows, given by their place in `rows` with a reason.
    pub fn set_rows_aside(&mut self, reasons: BTreeMap<usize, String>) -> Result<()> {
        if reasons.is_empty() {
            return Ok(());
        }
        for (&row, reason) in &reasons {
            let cells = row_texts(&self.rows.slice(row, 1))?.concat();
            self.set_aside.push(SetAside { line: self.lines[row], reason: reason.clone(), cells, is_short: false });
        }
        self.set_aside.sort_by_key(|row| row.line);
        self.rows = filter_record_batch(&self.rows, &all_but(&reasons, &mut self.lines)).or_bug()?;
        Ok(())
    }
}

/// Takes the rows out of `lines`, and returns the filter that does the same to a column.
fn all_but<T>(rows: &BTreeMap<usize, T>, lines: &mut Vec<u64>) -> BooleanArray {
    let kept = BooleanArray::from((0..lines.len()).map(|row| !rows.contains_key(&row)).collect::<Vec<_>>());
    *lines = kept.values().set_indices().map(|row| lines[row]).collect();
    kept
}

/// How one file's columns become the source's.
#[derive(Clone)]
pub(crate) struct Plan {
    pub schema: SchemaRef,
    pub spellings: Arc<[Spelling]>,
    /// Where the file has each column of the schema.
    pub positions: Vec<usize>,
    pub file: usize,
}

impl Plan {
    pub fn columns(&self) -> impl Iterator<Item = (usize, &DataType, Spelling)> {
        let fields = self.schema.fields().iter().enumerate();
        fields.map(|(at, field)| (self.positions[at], field.data_type(), self.spellings[at]))
    }

    /// Puts the columns together, less each row with a bad value. `written` gives a row's cells.
    pub fn assemble(
        &self,
        columns: impl Iterator<Item = Result<Converted>>,
        mut lines: Vec<u64>,
        written: impl Fn(usize) -> Result<Vec<Option<String>>>,
    ) -> Result<Batch> {
        let mut arrays = Vec::new();
        let mut faults = BTreeMap::new();
        for (at, (column, field)) in columns.zip(self.schema.fields()).enumerate() {
            let Converted { values, bad_rows } = column?;
            for row in bad_rows {
                faults.entry(row).or_insert((at, Fault::Unfit));
            }
            if !field.is_nullable() && values.null_count() > 0 {
                for row in (0..values.len()).filter(|&row| values.is_null(row)) {
                    faults.entry(row).or_insert((at, Fault::Missing));
                }
            }
            arrays.push(values);
        }
        let mut set_aside = Vec::new();
        for (&row, &(column, fault)) in &faults {
            let cells = written(row)?;
            let reason = self.reason(column, fault, cells[column].as_deref().unwrap_or_default());
            set_aside.push(SetAside { line: lines[row], reason, cells, is_short: false });
        }
        if !faults.is_empty() {
            let kept = all_but(&faults, &mut lines);
            let filtered = arrays.iter().map(|values| filter(values, &kept).or_bug());
            arrays = filtered.collect::<Result<_>>()?;
        }
        let rows = RecordBatch::try_new(self.schema.clone(), arrays).or_bug()?;
        Ok(Batch { rows, file: self.file, lines, set_aside })
    }

    pub fn join(&self, parts: Vec<Batch>) -> Result<Batch> {
        Ok(Batch {
            rows: concat_batches(&self.schema, parts.iter().map(|part| &part.rows)).or_bug()?,
            file: self.file,
            lines: parts.iter().flat_map(|part| &part.lines).copied().collect(),
            set_aside: parts.into_iter().flat_map(|part| part.set_aside).collect(),
        })
    }

    fn reason(&self, column: usize, fault: Fault, text: &str) -> String {
        let field = self.schema.field(column);
        let name = quoted(field.name().as_bytes());
        match fault {
            Fault::Missing => format!("column {name} has no value, and cannot be NULL"),
            Fault::Unfit => format!(
                "column {name} holds {}, which is not {}",
                quoted(text.as_bytes()),
                describe(field.data_type(), self.spellings[column])
            ),
        }
    }
}

#[derive(Clone, Copy)]
enum Fault {
    Unfit,
    Missing,
}
