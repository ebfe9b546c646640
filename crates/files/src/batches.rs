//! One reading of a source from start to end, which accounts for every row that was inspected.

use std::sync::Arc;

use anabranch_model::{Error, Job, Result};

use crate::batch::{Batch, Plan, SetAside};
use crate::input::{Format, InputFile, changed};
use crate::survey::{BatchStream, Reader};

/// What to do with a row that cannot go into the table.
#[derive(Clone, Copy, PartialEq)]
pub enum BadRows {
    Stop,
    SetAside,
}

/// One file of a source.
#[derive(Clone)]
pub(crate) struct Part {
    pub file: InputFile,
    pub reader: Arc<dyn Reader>,
    pub plan: Plan,
    pub row_count: u64,
}

impl Part {
    pub fn place(&self, line: u64) -> String {
        let is_text = matches!(self.file.format, Format::Text | Format::GzippedText);
        format!("{}, {} {line}", self.file.name, if is_text { "line" } else { "row" })
    }

    pub fn refusal(&self, row: &SetAside) -> Error {
        let remedy = match row.is_short {
            true => "Read the missing fields as NULL (--fill-short-rows)",
            false => "Correct the file",
        };
        Error::invalid(format!("{}: {}.", self.place(row.line), row.reason))
            .hint(format!("{remedy}, or set such rows aside (--rejects FILE)."))
    }
}

/// The rows of a source, in order. It ends after an error.
pub struct Batches {
    /// In reverse, so that the one being read is last.
    parts: Vec<Part>,
    stream: Option<BatchStream>,
    bad_rows: BadRows,
    job: Job,
    rows_in_part: u64,
    rows_read: u64,
    row_count: u64,
}

impl Iterator for Batches {
    type Item = Result<Batch>;

    fn next(&mut self) -> Option<Self::Item> {
        let batch = self.advance();
        if batch.is_err() {
            (self.parts, self.stream) = (Vec::new(), None);
        }
        batch.transpose()
    }
}

impl Batches {
    pub(crate) fn new(parts: &[Part], bad_rows: BadRows, job: &Job) -> Self {
        Self {
            parts: parts.iter().rev().cloned().collect(),
            stream: None,
            bad_rows,
            job: job.clone(),
            rows_in_part: 0,
            rows_read: 0,
            row_count: parts.iter().map(|part| part.row_count).sum(),
        }
    }

    fn advance(&mut self) -> Result<Option<Batch>> {
        while let Some(part) = self.parts.last() {
            self.job.check()?;
            let next = match &mut self.stream {
                Some(stream) => stream.next().transpose(),
                None => (part.reader.clone().batches(part.plan.clone()))
                    .and_then(|stream| self.stream.insert(stream).next().transpose()),
            };
            // A change to the file explains whatever else went wrong, so it is reported first.
            let next = part.file.check_unchanged().and(next).map_err(|it| part.file.blame(it))?;
            let Some(batch) = next else {
                if std::mem::take(&mut self.rows_in_part) != part.row_count {
                    return Err(part.file.blame(changed()));
                }
                self.stream = None;
                self.parts.pop();
                continue;
            };
            if let (BadRows::Stop, Some(row)) = (self.bad_rows, batch.set_aside.first()) {
                return Err(part.refusal(row));
            }
            let read = (batch.lines.len() + batch.set_aside.len()) as u64;
            if read > 0 {
                self.rows_in_part += read;
                self.rows_read += read;
                let fraction = self.rows_read as f64 / self.row_count as f64;
                self.job.report("Importing rows", Some(fraction.min(1.0)));
                return Ok(Some(batch));
            }
        }
        Ok(None)
    }
}
