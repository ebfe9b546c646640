//! Runs tests/sql/*.slt, each on a warehouse of its own. `SLT=name` runs only the files named so.
//!
//! A write answers with its summary. A statement that fails must leave every file as it was.

use anabranch_model::{Error, Outcome, SqlScope, WriteOptions};
use async_trait::async_trait;
use sqllogictest::{AsyncDB, DBOutput, DefaultColumnType, Runner};

use crate::harness::{Lake, root, run, scope};

struct Connection {
    lake: Lake,
    scope: SqlScope,
}

#[async_trait]
impl AsyncDB for Connection {
    type Error = Error;
    type ColumnType = DefaultColumnType;

    async fn run(&mut self, sql: &str) -> Result<DBOutput<DefaultColumnType>, Error> {
        let before = self.lake.files();
        let outcome = self.lake.attempt_in(&mut self.scope, sql, WriteOptions::default()).await;
        let lines = match outcome {
            Ok(Outcome::Rows { rows } | Outcome::Conflicts { rows }) => self.lake.lines(&rows).await,
            Ok(Outcome::Written { write }) => [write.summary].into_iter().chain(write.notes).collect(),
            Ok(Outcome::Done { message }) => vec![message],
            Ok(Outcome::Staged { .. }) => panic!("nothing asked for a review"),
            Err(error) => {
                self.lake.app.close().await;
                assert!(before == self.lake.files(), "a failed statement changed files: {sql}\n{error}");
                return Err(error);
            }
        };
        Ok(DBOutput::Rows { types: Vec::new(), rows: lines.into_iter().map(|line| vec![line]).collect() })
    }

    async fn shutdown(&mut self) {}
}

#[test]
fn sql_files_give_their_expected_results() {
    run(async {
        let chosen = std::env::var("SLT").unwrap_or_default();
        let files = std::fs::read_dir(root().join("tests/sql")).unwrap().map(|entry| entry.unwrap().path());
        let files: Vec<_> =
            files.filter(|path| path.file_name().unwrap().to_string_lossy().contains(&chosen)).collect();
        assert!(!files.is_empty());
        let mut failures = Vec::new();
        for path in files {
            let mut runner = Runner::new(async || Ok(Connection { lake: Lake::new().await, scope: scope() }));
            for record in sqllogictest::parse_file(path).unwrap() {
                failures.extend(runner.run_async(record).await.err().map(|failure| failure.display(false).to_string()));
            }
        }
        assert!(failures.is_empty(), "{}", failures.join("\n"));
    });
}
