//! Damaged tables, and a machine that will not cooperate.

use std::path::PathBuf;
use std::sync::Arc;

use anabranch_model::*;

use crate::harness::{Lake, command_line, run, table};

async fn two_commits() -> Lake {
    let lake = Lake::new().await;
    lake.sql("CREATE TABLE t (n INT); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2); CREATE TABLE sound AS SELECT 1 AS n").await;
    lake
}

fn files_of(lake: &Lake, prefix: &str) -> Vec<PathBuf> {
    let paths = lake.files().into_keys().map(|path| lake.warehouse().join(path));
    paths
        .filter(|path| {
            path.starts_with(lake.file("t")) && path.file_name().unwrap().to_str().unwrap().starts_with(prefix)
        })
        .collect()
}

#[test]
fn a_missing_or_cut_file_is_named_and_never_gives_wrong_rows() {
    run(async {
        let whole = two_commits().await;
        for prefix in ["snapshot-2", "schema-0", "manifest-", "data-"] {
            let mut errors = 0;
            for place in 0..files_of(&whole, prefix).len() {
                // A table with no snapshot or no schema file is an older table, or none.
                for kept in [Some(0.0), Some(0.5), Some(0.95), None]
                    .into_iter()
                    .filter(|kept| kept.is_some() || !prefix.starts_with('s'))
                {
                    let lake = whole.copy();
                    let path = files_of(&lake, prefix).remove(place);
                    let content = std::fs::read(&path).unwrap();
                    match kept {
                        Some(share) => {
                            std::fs::write(&path, &content[..(content.len() as f64 * share) as usize]).unwrap()
                        }
                        None => std::fs::remove_file(&path).unwrap(),
                    }
                    match lake.attempt("SELECT n FROM t ORDER BY n").await {
                        Ok(Outcome::Rows { rows }) => {
                            assert_eq!(lake.lines(&rows).await, ["1", "2"], "{path:?} {kept:?}")
                        }
                        outcome => {
                            let message = outcome.unwrap_err().message;
                            assert!(
                                message.contains(path.file_name().unwrap().to_str().unwrap()),
                                "{path:?} {kept:?}: {message}"
                            );
                            errors += 1;
                        }
                    }
                    assert_eq!(lake.rows("SELECT * FROM sound").await, ["1"]);
                }
            }
            assert!(errors >= 3, "{prefix}");
        }
    });
}

#[test]
fn a_wrong_hint_misleads_neither_a_read_nor_a_write() {
    run(async {
        let whole = two_commits().await;
        for (hint, content) in ["LATEST", "EARLIEST"]
            .into_iter()
            .flat_map(|hint| ["1", "2", "", "7", "-1", "x", "9223372036854775807"].map(|content| (hint, content)))
        {
            let lake = whole.copy();
            std::fs::write(lake.file("t/snapshot").join(hint), content).unwrap();
            assert_eq!(lake.history("t").await.commits.len(), 2, "{hint} {content}");
            lake.sql("INSERT INTO t VALUES (3)").await;
            assert_eq!(lake.rows("SELECT * FROM t").await, ["1", "2", "3"], "{hint} {content}");
        }
    });
}

#[test]
fn a_panic_fails_its_command_and_the_next_one_runs() {
    run(async {
        let lake = two_commits().await;
        let app = lake.another_app(Some(Arc::new(|_, path| path.contains("/t/").then(|| panic!("a bug")))));
        let describe =
            |name| serde_json::to_value(TableVersion { table: table(name), version: Version::head(MAIN) }).unwrap();
        assert_eq!(app.call("open_rows", describe("t"), Job::default()).await.unwrap_err().kind, ErrorKind::Internal);
        assert_eq!(app.call("open_rows", describe("sound"), Job::default()).await.unwrap()["rowCount"], 1);
    });
}

/// A limit on file size stops a write part of the way through, as a full disk does.
#[cfg(unix)]
#[test]
fn a_disk_that_fills_up_fails_the_write_and_leaves_nothing() {
    run(async {
        let lake = two_commits().await;
        let (before, program) = (lake.files(), command_line(&lake));
        let output = std::process::Command::new("sh")
            .args(["-c", "trap '' XFSZ; ulimit -f 64; exec \"$@\"", "sh"])
            .arg(program.get_program())
            .args(program.get_args())
            .args(["sql", "INSERT INTO db.t SELECT value * 7919 % 1000003 FROM range(100000)"])
            .env("ANABRANCH_HOME", lake.path("home"))
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && said.contains("Cannot write") && said.contains("too large"), "{said}");
        assert!(before == lake.files());
    });
}

#[cfg(unix)]
#[test]
fn a_read_only_folder_can_be_read_and_refuses_a_write() {
    use std::os::unix::{fs::MetadataExt, process::CommandExt};
    run(async {
        let lake = two_commits().await;
        let chmod = |mode: &str| {
            assert!(
                std::process::Command::new("chmod").args(["-R", mode]).arg(lake.path("")).status().unwrap().success()
            )
        };
        // Permissions do not bind root, so it runs a copy of the program as nobody.
        let (is_root, program) = (lake.warehouse().metadata().unwrap().uid() == 0, lake.path("anabranch"));
        std::fs::copy(command_line(&lake).get_program(), &program).unwrap();
        let sql = |statement: &str| {
            let mut command = std::process::Command::new(&program);
            command
                .env("ANABRANCH_HOME", lake.path("home"))
                .arg("-w")
                .arg(lake.warehouse())
                .args(["sql", statement, "--format", "csv"]);
            if is_root { command.uid(65534) } else { &mut command }.output().unwrap()
        };
        chmod("a=rX");
        let (read, written) = (sql("SELECT sum(n) AS total FROM db.t"), sql("INSERT INTO db.t VALUES (3)"));
        chmod("u+w");
        assert_eq!(String::from_utf8_lossy(&read.stdout), "total\n3\n");
        assert!(String::from_utf8_lossy(&written.stderr).contains("Permission denied"), "{written:?}");
        assert_eq!(lake.rows("SELECT * FROM t").await, ["1", "2"]);
    });
}

#[test]
fn a_file_that_changes_during_its_import_is_refused() {
    run(async {
        let lake = two_commits().await;
        let (before, request) = (lake.files(), crate::import::of(&lake, "n\n3\n4\n"));
        let path = request.paths[0].clone();
        let job = Job::reporting_to(move |_| {
            let grown = std::fs::read_to_string(&path).unwrap() + "5\n";
            std::fs::write(&path, grown).unwrap();
        });
        let error = lake.app.import(request, &job).await.unwrap_err();
        assert!(error.message.contains("changed while it was being read"), "{error}");
        lake.app.close().await;
        assert!(before == lake.files());
    });
}
