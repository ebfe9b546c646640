//! Files to read, and what was read from them as short strings.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anabranch_files::{BadRows, Batch, ColumnTypes, Export, Source, row_texts};
use anabranch_model::{Exported, Job, ReadOptions, Result};
use arrow::array::RecordBatch;
use arrow::datatypes::{DataType, Field, Schema};
use tempfile::TempDir;

/// Some files, and how to read them.
pub struct Files {
    folder: TempDir,
    pub paths: Vec<PathBuf>,
    pub options: ReadOptions,
    pub types: ColumnTypes,
}

pub fn csv(content: impl AsRef<[u8]>) -> Files {
    Files::none().with("data.csv", content)
}

impl Files {
    pub fn none() -> Self {
        let (options, types) = Default::default();
        Self { folder: TempDir::new().unwrap(), paths: Vec::new(), options, types }
    }

    pub fn at(path: PathBuf) -> Self {
        Self { paths: vec![path], ..Self::none() }
    }

    pub fn exported(name: &str, batch: &RecordBatch, exact: bool) -> (Self, Exported) {
        let mut files = Self::none();
        files.paths.push(files.folder().join(name));
        let mut export = Export::create(&files.paths[0], batch.schema(), exact).unwrap();
        export.write(batch).unwrap();
        let exported = export.finish().unwrap();
        (files, exported)
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn with(mut self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.folder().join(name);
        std::fs::write(&path, content).unwrap();
        self.paths.push(path);
        self
    }

    pub fn set(mut self, change: impl FnOnce(&mut ReadOptions)) -> Self {
        change(&mut self.options);
        self
    }

    pub fn into_table(mut self, columns: &[(&str, DataType)]) -> Self {
        let fields = columns.iter().map(|(name, it)| Field::new(*name, it.clone(), true));
        self.types.table = Some(Arc::new(Schema::new(fields.collect::<Vec<_>>())));
        self
    }

    pub fn try_open(&self) -> Result<Source> {
        Source::open(&self.paths, &self.options, &self.types, &Job::default())
    }

    pub fn open(&self) -> Source {
        self.try_open().unwrap()
    }

    pub fn read(&self, bad_rows: BadRows) -> Result<Vec<Batch>> {
        self.try_open()?.batches(bad_rows, &Job::default())?.collect()
    }

    pub fn cells(&self) -> Vec<Vec<Option<String>>> {
        self.read(BadRows::Stop).unwrap().iter().flat_map(|batch| cells_of(&batch.rows)).collect()
    }

    /// Each row's cells, joined by `|`, with `∅` for NULL.
    pub fn rows(&self) -> Vec<String> {
        let shown = |cell: Option<String>| cell.unwrap_or("∅".into());
        let join = |row: Vec<_>| row.into_iter().map(shown).collect::<Vec<_>>().join("|");
        self.cells().into_iter().map(join).collect()
    }

    pub fn names(&self) -> Vec<String> {
        self.open().schema.fields().iter().map(|field| field.name().clone()).collect()
    }

    pub fn data_types(&self) -> Vec<DataType> {
        self.open().schema.fields().iter().map(|field| field.data_type().clone()).collect()
    }

    #[track_caller]
    pub fn assert_refused(&self, expected: &str) {
        let error = self.read(BadRows::Stop).err().expect("it should be refused").to_string();
        assert!(error.contains(expected), "{error}");
    }

    #[track_caller]
    pub fn assert_noted(&self, expected: &str) {
        let notes = self.open().notes;
        assert!(notes.iter().any(|note| note.contains(expected)), "{notes:?}");
    }
}

pub fn cells_of(batch: &RecordBatch) -> Vec<Vec<Option<String>>> {
    row_texts(batch).unwrap()
}
