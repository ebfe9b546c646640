//! What each format's reader is asked, and what it tells of one file.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anabranch_model::{Error, FileLayout, Job, ReadOptions, Result};
use arrow::datatypes::{DataType, Field};

use crate::batch::{Batch, Plan};
use crate::infer::Profile;
use crate::input::InputFile;
use crate::names::{TableColumns, key};
use crate::source::ColumnTypes;

pub(crate) struct Request<'a> {
    pub options: &'a ReadOptions,
    pub table: TableColumns<'a>,
    pub job: &'a Job,
    /// What the progress bar says.
    pub step: String,
    chosen: HashMap<String, &'a DataType>,
    has_required: bool,
}

impl<'a> Request<'a> {
    pub fn new(options: &'a ReadOptions, types: &'a ColumnTypes, job: &'a Job) -> Self {
        Self {
            options,
            table: TableColumns::new(types.table.as_deref()),
            job,
            step: String::new(),
            chosen: types.chosen.iter().map(|(name, data_type)| (key(name), data_type)).collect(),
            has_required: !types.required.is_empty(),
        }
    }

    /// The table's type for the column, else the user's.
    pub fn given_type(&self, name: &str) -> Option<&'a DataType> {
        self.table.field(name).map(Field::data_type).or_else(|| self.chosen.get(&key(name)).copied())
    }

    pub fn allows_all_nulls(&self) -> bool {
        !self.has_required && self.table.fields().all(Field::is_nullable)
    }

    /// Also where a long reading learns that it was cancelled.
    pub fn report(&self, fraction: f64) -> Result<()> {
        self.job.report(&self.step, Some(fraction));
        self.job.check()
    }

    pub fn survey(&mut self, file: &InputFile) -> Result<Survey> {
        use crate::input::Format;
        self.step = format!("Reading {}", file.name);
        self.report(0.0)?;
        let survey = match file.format {
            Format::Text | Format::GzippedText => crate::delimited::survey_text(file, self),
            Format::Parquet => despite_panic(|| crate::parquet::survey(file, self)),
            Format::Workbook => despite_panic(|| crate::workbook::render(file, self))
                .and_then(|sheet| crate::delimited::survey_sheet(sheet, self)),
        };
        file.check_unchanged().and(survey).map_err(|error| file.blame(error))
    }
}

pub(crate) struct Survey {
    pub layout: FileLayout,
    pub columns: Vec<FoundColumn>,
    /// Rows that will be set aside count too.
    pub row_count: u64,
    pub implies_decimal_point: bool,
    pub notes: Vec<String>,
    pub reader: Arc<dyn Reader>,
}

pub(crate) struct FoundColumn {
    pub name: String,
    /// Among the file's fields.
    pub position: usize,
    pub contents: Contents,
}

pub(crate) enum Contents {
    Text(Box<Profile>),
    Typed(DataType),
}

pub(crate) type BatchStream = Box<dyn Iterator<Item = Result<Batch>> + Send>;

/// A surveyed file, which can be read any number of times.
pub(crate) trait Reader: Send + Sync {
    fn batches(self: Arc<Self>, plan: Plan) -> Result<BatchStream>;
}

/// The decoders of binary formats can panic on a damaged file.
pub(crate) fn despite_panic<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    let damaged = |_| Err(Error::invalid("It is damaged, and cannot be decoded."));
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(damaged)
}
