//! An app on a warehouse of its own, and ways to look at what it did.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anabranch_app::{App, Home, Interceptor};
use anabranch_model::*;

pub struct Lake {
    pub app: App,
    pub job: Job,
    folder: tempfile::TempDir,
}

/// Runs a test on the app's own runtime, whose threads have the stack that planning needs.
pub fn run(test: impl Future<Output = ()> + Send + 'static) {
    let runtime = anabranch_app::runtime().unwrap();
    if let Err(failure) = runtime.block_on(runtime.spawn(test)) {
        std::panic::resume_unwind(failure.into_panic());
    }
}

impl Lake {
    pub async fn new() -> Self {
        Self::with_memory(1 << 30).await
    }

    /// With an empty database, `db`.
    pub async fn with_memory(limit: usize) -> Self {
        let lake = Self::empty(limit);
        lake.sql("CREATE DATABASE db").await;
        lake
    }

    fn empty(limit: usize) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let lake = Self { app: App::new(Home::at(folder.path().join("home")), limit), job: Job::default(), folder };
        lake.app.attach(local("paimon", &lake.warehouse()), None).unwrap();
        lake.app.attach(local("other", &lake.path("other")), None).unwrap();
        lake
    }

    /// Of the warehouse's files, with a new home.
    pub fn copy(&self) -> Self {
        let copy = Self::empty(1 << 30);
        for (path, content) in self.files() {
            let path = copy.warehouse().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, content)).unwrap();
        }
        copy
    }

    /// With the same home and warehouse, as a second process would have.
    pub fn another_app(&self, interceptor: Option<Interceptor>) -> App {
        let app = App::new(Home::at(self.path("home")), 1 << 30);
        app.attach(local("paimon", &self.warehouse()), interceptor).unwrap();
        app
    }

    /// Beside the warehouse.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn warehouse(&self) -> PathBuf {
        self.path("warehouse")
    }

    /// Within the database `db`.
    pub fn file(&self, relative: &str) -> PathBuf {
        self.warehouse().join("db.db").join(relative)
    }

    /// The last statement's outcome.
    pub async fn attempt_in(&self, scope: &mut SqlScope, script: &str, write: WriteOptions) -> Result<Outcome> {
        let mut outcome = None;
        for statement in self.app.split_sql(SplitSql { script: script.to_owned() }, &self.job).await? {
            let result = self
                .app
                .run_sql(
                    RunSql { statement, scope: scope.clone(), write: write.clone(), engine: SqlEngine::Local },
                    &self.job,
                )
                .await?;
            (*scope, outcome) = (result.scope, Some(result.outcome));
        }
        Ok(outcome.expect("a script needs a statement"))
    }

    pub async fn attempt(&self, script: &str) -> Result<Outcome> {
        self.attempt_in(&mut scope(), script, WriteOptions::default()).await
    }

    pub async fn sql(&self, script: &str) -> Outcome {
        self.attempt(script).await.unwrap_or_else(|error| panic!("{script}\n{error}"))
    }

    /// The error, once it is certain that no file has changed.
    pub async fn refused(&self, statement: &str) -> Error {
        let before = self.files();
        let error = self.attempt(statement).await.expect_err(statement);
        self.app.close().await;
        assert!(before == self.files(), "a refused statement changed files: {statement}");
        error
    }

    pub async fn review(&self, statement: &str) -> Review {
        match self
            .attempt_in(&mut scope(), statement, WriteOptions { mode: WriteMode::Review, ..WriteOptions::default() })
            .await
            .unwrap()
        {
            Outcome::Staged { review } => review,
            other => panic!("{statement} was not staged: {other:?}"),
        }
    }

    pub async fn commit(&self, review: &Review) -> Result<Outcome> {
        self.app.commit_review(CommitReview { id: review.id, message: None, new_branch: None }, &self.job).await
    }

    /// A query's rows, sorted, each as its values parted by spaces.
    pub async fn rows(&self, query: &str) -> Vec<String> {
        let Outcome::Rows { rows } = self.sql(query).await else { panic!("{query} gave no rows") };
        let mut lines = self.lines(&rows).await;
        lines.sort();
        lines
    }

    pub async fn lines(&self, rows: &RowSet) -> Vec<String> {
        let page = self.app.read_rows(ReadRows { id: rows.id, offset: 0, limit: u32::MAX }, &self.job).await.unwrap();
        assert_eq!(page.rows.len() as u64, rows.row_count);
        page.rows.iter().map(|row| line(row)).collect()
    }

    pub async fn history(&self, name: &str) -> History {
        self.app.read_history(ReadHistory { table: table(name), depth: 100 }, &self.job).await.unwrap()
    }

    /// Every file of the warehouse, with its content.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        files_under(&self.warehouse())
    }
}

pub fn local(name: &str, folder: &Path) -> Connection {
    Connection { name: name.to_owned(), location: folder.to_str().unwrap().to_owned(), ..Connection::default() }
}

pub fn scope() -> SqlScope {
    SqlScope { catalog: "paimon".to_owned(), database: Some("db".to_owned()), checkout: None }
}

pub fn table(name: &str) -> TableId {
    TableId { catalog: "paimon".to_owned(), database: "db".to_owned(), table: name.to_owned() }
}

pub fn line(row: &[Option<String>]) -> String {
    row.iter()
        .map(|cell| cell.as_deref().map_or("NULL", |text| if text.is_empty() { "(empty)" } else { text }))
        .collect::<Vec<_>>()
        .join(" ")
}

/// By path from `folder`.
pub fn files_under(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in std::fs::read_dir(folder).into_iter().flatten().map(Result::unwrap) {
        if entry.path().is_dir() {
            files.extend(
                files_under(&entry.path())
                    .into_iter()
                    .map(|(path, content)| (Path::new(&entry.file_name()).join(path), content)),
            );
        } else {
            files.insert(entry.file_name().into(), std::fs::read(entry.path()).unwrap());
        }
    }
    files
}

/// The checkout's root.
pub fn root() -> PathBuf {
    std::env::current_dir().unwrap().parent().unwrap().to_owned()
}

/// The command-line program, which `cargo build --workspace` puts in a folder above this binary.
pub fn command_line(lake: &Lake) -> std::process::Command {
    let (tests, name) = (std::env::current_exe().unwrap(), format!("anabranch{}", std::env::consts::EXE_SUFFIX));
    let program = tests.ancestors().map(|folder| folder.join(&name)).find(|path| path.is_file());
    let mut command = std::process::Command::new(program.expect("run `cargo build --workspace` first"));
    command.env("ANABRANCH_HOME", lake.path("home")).arg("-w").arg(lake.warehouse());
    command
}
