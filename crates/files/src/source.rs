//! Some files, inspected whole and ready to be read as one table.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anabranch_model::{Ambiguity, Error, FileLayout, Job, Page, Question, ReadOptions, Result};
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};

use crate::batch::{Batch, Plan, SetAside};
use crate::batches::{BadRows, Batches, Part};
use crate::convert::{Spelling, storable_type};
use crate::infer::{Inference, TextColumn, infer};
use crate::input::{self, Format, InputFile};
use crate::names::{key, table_name};
use crate::row_texts;
use crate::survey::{Contents, FoundColumn, Request, Survey};
use crate::wording::{listed, quoted};

pub struct Source {
    /// In the first file's order. A column of the target table has its name, type and nullability.
    pub schema: SchemaRef,
    /// Of the first file.
    pub layout: FileLayout,
    /// The rows kept and the rows set aside.
    pub row_count: u64,
    pub questions: Vec<Question>,
    pub notes: Vec<String>,
    /// The target table's columns that the files lack.
    pub missing_columns: Vec<String>,
    /// The files' columns that the target table lacks.
    pub extra_columns: Vec<String>,
    pub file_names: Vec<String>,
    /// The SHA-256 of the files' bytes, in hexadecimal.
    pub hash: String,
    pub suggested_name: String,
    parts: Vec<Part>,
    asked: (Vec<PathBuf>, ReadOptions, ColumnTypes),
}

/// What is known of the columns beforehand. Names match ignoring case and stray spaces.
#[derive(Clone, Default, PartialEq)]
pub struct ColumnTypes {
    /// The target table, if it exists.
    pub table: Option<SchemaRef>,
    /// The user's types, for columns that the table lacks.
    pub chosen: Vec<(String, DataType)>,
    /// Columns that cannot be NULL, such as a new table's key.
    pub required: Vec<String>,
}

impl Source {
    /// Reads text files to their end, since the last value can rule out a type.
    pub fn open(paths: &[PathBuf], options: &ReadOptions, types: &ColumnTypes, job: &Job) -> Result<Self> {
        let (files, mut notes) = input::list(paths)?;
        let mut request = Request::new(options, types, job);
        let (mut surveys, hash) = survey_and_hash(&files, &mut request)?;
        for (file, survey) in files.iter().zip(&mut surveys) {
            let prefix = if files.len() > 1 { format!("{}: ", file.name) } else { String::new() };
            notes.extend(survey.notes.drain(..).map(|note| format!("{prefix}{note}")));
        }
        let (columns, positions) = unite(&files, &mut surveys)?;
        let implies_point = surveys.iter().all(|survey| survey.implies_decimal_point);
        let inference = choose_types(&columns, &request, implies_point)?;
        notes.extend(inference.notes);
        let is_unused = |name: &&String| {
            !columns.iter().any(|it| key(&it.name) == key(name) && request.table.field(&it.name).is_none())
        };
        let unused: Vec<_> = types.chosen.iter().map(|(name, _)| name).filter(is_unused).collect();
        if !unused.is_empty() {
            notes.push(format!("The type chosen for {} is not used: it is no new column.", listed(&unused)));
        }

        let (data_types, spellings): (Vec<_>, Vec<_>) = inference.columns.into_iter().unzip();
        let names: Vec<_> = columns.into_iter().map(|column| column.name).collect();
        let schema = Arc::new(schema_of(&names, data_types, types, &request)?);
        let spellings: Arc<[Spelling]> = spellings.into();
        let present: HashSet<_> = names.iter().collect();
        let missing = request.table.fields().map(Field::name).filter(|it| !present.contains(it));
        let is_extra = |name: &&String| types.table.is_some() && request.table.field(name).is_none();
        let layout = surveys[0].layout.clone();
        let parts = files.into_iter().zip(surveys).zip(positions).enumerate();
        let parts = parts.map(|(at, ((file, Survey { reader, row_count, .. }), positions))| {
            let plan = Plan { schema: schema.clone(), spellings: spellings.clone(), positions, file: at };
            Part { file, reader, plan, row_count }
        });
        let parts: Vec<_> = parts.collect();
        Ok(Self {
            schema,
            layout,
            row_count: parts.iter().map(|part| part.row_count).sum(),
            questions: inference.questions,
            notes,
            missing_columns: missing.cloned().collect(),
            extra_columns: names.iter().filter(is_extra).cloned().collect(),
            file_names: parts.iter().map(|part| part.file.name.clone()).collect(),
            hash,
            suggested_name: table_name(&input::name_of(&paths[0])),
            parts,
            asked: (paths.to_vec(), options.clone(), types.clone()),
        })
    }

    /// Whether `open` would give just this again, as far as the files' sizes and dates tell.
    pub fn is_current(&self, paths: &[PathBuf], options: &ReadOptions, types: &ColumnTypes) -> bool {
        (&*self.asked.0, &self.asked.1, &self.asked.2) == (paths, options, types)
            && input::list(paths).is_ok_and(|(files, notes)| {
                files.iter().eq(self.parts.iter().map(|part| &part.file)) && self.notes.starts_with(&notes)
            })
    }

    /// Starts a reading from the first row. It is refused while a question is open.
    pub fn batches(&self, bad_rows: BadRows, job: &Job) -> Result<Batches> {
        match self.questions.first() {
            Some(question) => Err(unanswered(question)),
            None => Ok(Batches::new(&self.parts, bad_rows, job)),
        }
    }

    /// The first rows as an import would write them, with a guess for any open question. Also
    /// a note on the first bad row that was met, unless `notes` has one.
    pub fn first_rows(&self, limit: usize) -> Result<(Page, Option<String>)> {
        let (mut rows, mut bad_row) = (Vec::new(), None);
        // The look is bounded, in case nearly every row is set aside.
        for batch in Batches::new(&self.parts, BadRows::SetAside, &Job::default()).take(limit) {
            let Batch { rows: batch, file, set_aside, .. } = batch?;
            if let (None, Some(SetAside { line, reason, .. })) = (&bad_row, set_aside.first())
                && !self.notes.iter().any(|note| note.contains(reason))
            {
                bad_row = Some(format!("Bad rows are not shown. The first is {}: {reason}.", self.place(file, *line)));
            }
            rows.extend(row_texts(&batch.slice(0, batch.num_rows().min(limit - rows.len())))?);
            if rows.len() == limit {
                break;
            }
        }
        Ok((Page { rows }, bad_row))
    }

    /// "orders.csv, line 12", for a `Batch`'s file and one of its lines.
    pub fn place(&self, file: usize, line: u64) -> String {
        self.parts[file].place(line)
    }

    /// The error with which `BadRows::Stop` stops at this row.
    pub fn refusal(&self, file: usize, row: &SetAside) -> Error {
        self.parts[file].refusal(row)
    }

    /// If all the files are Parquet: the path of each, and where it has each column of the schema.
    pub fn parquet_files(&self) -> Option<Vec<(&Path, &[usize])>> {
        let is_parquet = |part: &Part| part.file.format == Format::Parquet;
        self.parts.iter().map(|part| is_parquet(part).then_some((&*part.file.path, &*part.plan.positions))).collect()
    }

    /// For whoever has read the files without `batches`.
    pub fn check_unchanged(&self) -> Result<()> {
        self.parts.iter().try_for_each(|part| part.file.check_unchanged().map_err(|error| part.file.blame(error)))
    }

    pub fn reads(&self, path: &Path) -> bool {
        let real = path.canonicalize().ok();
        real.is_some() && self.parts.iter().any(|part| part.file.path.canonicalize().ok() == real)
    }
}

fn survey_and_hash(files: &[InputFile], request: &mut Request) -> Result<(Vec<Survey>, String)> {
    let has_failed = AtomicBool::new(false);
    let job = request.job;
    std::thread::scope(|scope| {
        let is_wanted = || !has_failed.load(Ordering::Relaxed) && job.check().is_ok();
        let hash = scope.spawn(move || input::hash(files, is_wanted));
        let surveys = files.iter().map(|file| request.survey(file)).collect::<Result<Vec<_>>>();
        has_failed.store(surveys.is_err(), Ordering::Relaxed);
        let hash = hash.join().unwrap_or_else(|_| Err(Error::internal("Hashing a file failed.")));
        Ok((surveys?, hash?))
    })
}

/// The first file's columns with what all the files hold in them, and where each file has each.
fn unite(files: &[InputFile], surveys: &mut [Survey]) -> Result<(Vec<FoundColumn>, Vec<Vec<usize>>)> {
    let mut columns = std::mem::take(&mut surveys[0].columns);
    let mut positions = vec![columns.iter().map(|column| column.position).collect::<Vec<_>>()];
    let first = &files[0].name;
    for (file, survey) in files.iter().zip(surveys).skip(1) {
        let differs = |how: String| file.blame(Error::invalid(how).hint("Import files that differ one at a time."));
        let mut own: HashMap<_, _> = survey.columns.drain(..).map(|it| (key(&it.name), it)).collect();
        let mut places = Vec::new();
        for column in &mut columns {
            let lacks = || differs(format!("It lacks the column '{}' of {first}.", column.name));
            let found = own.remove(&key(&column.name)).ok_or_else(lacks)?;
            places.push(found.position);
            match (&mut column.contents, found.contents) {
                (Contents::Text(all), Contents::Text(more)) => all.add(*more),
                (Contents::Typed(all @ DataType::Null), Contents::Typed(more)) => *all = more,
                (Contents::Typed(_), Contents::Typed(_)) => {}
                _ => return Err(differs(format!("It is not the same kind of file as {first}."))),
            }
        }
        if !own.is_empty() {
            let mut extra: Vec<_> = own.into_values().map(|column| column.name).collect();
            extra.sort();
            return Err(differs(format!("It has columns that {first} lacks: {}.", listed(&extra))));
        }
        positions.push(places);
    }
    Ok((columns, positions))
}

/// The columns are either all text or all typed.
fn choose_types(columns: &[FoundColumn], request: &Request, implies_point: bool) -> Result<Inference> {
    let options = request.options;
    let decimal_mark = options.decimal_mark.unwrap_or(Spelling::OURS.decimal_mark);
    let spelling = Spelling { decimal_mark, date_order: options.date_order };
    let (mut texts, mut typed) = (Vec::new(), Vec::new());
    for FoundColumn { name, contents, .. } in columns {
        let given = request.given_type(name);
        match contents {
            Contents::Text(profile) => texts.push(TextColumn { name, given, profile }),
            Contents::Typed(found) => {
                let data_type = given.map_or_else(|| storable_type(found), |it| Ok(it.clone()));
                let unstorable = |error: Error| {
                    Error::unsupported(format!("Column '{name}': {}", error.message))
                        .hint("Choose STRING as its type to keep its values as text.")
                };
                typed.push((data_type.map_err(unstorable)?, spelling));
            }
        }
    }
    let mut inference = infer(&texts, options, implies_point);
    inference.columns.extend(typed);
    Ok(inference)
}

fn schema_of(names: &[String], data_types: Vec<DataType>, types: &ColumnTypes, request: &Request) -> Result<Schema> {
    let present: HashSet<_> = names.iter().map(|name| key(name)).collect();
    if let Some(absent) = types.required.iter().find(|name| !present.contains(&key(name))) {
        let error = Error::not_found(format!("The file has no column '{absent}'."));
        return Err(error.hint(format!("It has {}.", listed(names))).suggest(absent, names));
    }
    let required: HashSet<_> = types.required.iter().map(|name| key(name)).collect();
    let fields = names.iter().zip(data_types).map(|(name, data_type)| {
        let is_nullable = request.table.field(name).is_none_or(Field::is_nullable);
        Field::new(name, data_type, is_nullable && !required.contains(&key(name)))
    });
    Ok(Schema::new(fields.collect::<Vec<_>>()))
}

fn unanswered(Question { about, column, line, example }: &Question) -> Error {
    let (doubt, hint) = match about {
        Ambiguity::DateOrder => {
            ("which part is the day and which the month", "Give the date order: --date-order dmy or --date-order mdy.")
        }
        Ambiguity::DecimalMark => {
            ("whether that marks decimals or thousands", "Give the decimal mark: --decimal point or --decimal comma.")
        }
    };
    let (column, example) = (quoted(column.as_bytes()), quoted(example.as_bytes()));
    let message = format!("Column {column} holds {example} on line {line}, and the file does not settle {doubt}.");
    Error::invalid(message).hint(hint)
}
