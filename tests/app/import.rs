//! Files into tables: modes, keys, rows set aside, and what a failure leaves behind.

use anabranch_model::*;

use crate::harness::{Lake, command_line, run, table};

/// An append of `text` to `db.t`.
pub fn of(lake: &Lake, text: &str) -> Import {
    let path = lake.path(&format!("{}.csv", text.len()));
    std::fs::write(&path, text).unwrap();
    Import {
        paths: vec![path.to_str().unwrap().to_owned()],
        read: ReadOptions::default(),
        target: ImportTarget { table: table("t"), branch: MAIN.to_owned() },
        mode: ImportMode::Append,
        key: Vec::new(),
        partition_by: Vec::new(),
        extra_columns: ExtraColumns::Refuse,
        rejects: None,
        write: WriteOptions::default(),
    }
}

fn names(list: &str) -> Vec<String> {
    list.split(',').map(String::from).collect()
}

async fn imported(lake: &Lake, request: Import) -> Written {
    match lake.app.import(request, &lake.job).await.unwrap() {
        Outcome::Written { write } => write,
        other => panic!("nothing was written: {other:?}"),
    }
}

/// Also checks that no file has changed.
async fn assert_refused(lake: &Lake, request: Import, expected: &str) {
    let before = lake.files();
    let error = lake.app.import(request, &lake.job).await.expect_err(expected).to_string();
    lake.app.close().await;
    assert!(error.contains(expected), "{error}");
    assert!(before == lake.files(), "a refused import changed files: {error}");
}

async fn keyed() -> Lake {
    let lake = Lake::new().await;
    lake.sql("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(3)); INSERT INTO t VALUES (1, 'a'), (2, 'b')").await;
    lake
}

#[test]
fn a_new_table_is_made_in_one_commit() {
    run(async {
        let lake = Lake::new().await;
        let mut request = of(&lake, "Id,zip,price,day\n1,00501,1.5,2024-01-31\n2,10001,NA,2024-02-01\n");
        (request.key, request.partition_by) = (names("id,day"), names("day"));
        request.read.types.insert("price".into(), "DECIMAL(6, 2)".into());
        assert_eq!(imported(&lake, request).await.summary, "table created, 2 inserted");
        assert_eq!(lake.rows("SELECT * FROM t").await, ["1 00501 1.50 2024-01-31", "2 10001 NULL 2024-02-01"]);
        let commits = lake.history("t").await.commits;
        assert_eq!(commits.iter().map(|commit| commit.message.as_deref()).collect::<Vec<_>>(), [Some("Import 62.csv")]);
    });
}

#[test]
fn files_that_changed_since_they_were_inspected_are_read_again() {
    run(async {
        let lake = Lake::new().await;
        let folder = lake.path("drop");
        std::fs::create_dir(&folder).unwrap();
        let request = Import { paths: vec![folder.to_str().unwrap().to_owned()], ..of(&lake, "") };
        for (name, changed, text, rows) in [("rewritten", "a.csv", "n\n1.5\n", 1), ("added", "b.csv", "n\n2.5\n", 2)] {
            std::fs::write(folder.join("a.csv"), "n\n1\n").unwrap();
            let look = InspectFiles { paths: request.paths.clone(), read: request.read.clone(), target: None };
            assert_eq!(lake.app.inspect_files(look, &lake.job).await.unwrap().columns[0].sql_type, "BIGINT");
            std::fs::write(folder.join(changed), text).unwrap();
            let target = ImportTarget { table: table(name), branch: MAIN.to_owned() };
            assert_eq!(imported(&lake, Import { target, ..request.clone() }).await.counts.inserted, rows);
            assert_eq!(lake.rows(&format!("SELECT max(n) FROM {name}")).await, [text[2..].trim()]);
        }
    });
}

#[test]
fn imports_that_race_to_create_a_table_all_land() {
    run(async {
        let lake = Lake::new().await;
        let request = of(&lake, "id\n1\n");
        futures::future::join_all((0..4).map(|_| imported(&lake, request.clone()))).await;
        assert_eq!(lake.rows("SELECT * FROM t").await, ["1"; 4]);
    });
}

#[test]
fn a_failed_import_leaves_not_even_the_table() {
    run(async {
        let lake = Lake::new().await;
        let with_key = |text, key| Import { key: names(key), ..of(&lake, text) };
        assert_refused(
            &lake,
            with_key("id,v\n1,a\n2,b\n1,c\n", "id"),
            "line 4: duplicate key id = 1, first seen at 17.csv, line 2",
        )
        .await;
        assert_refused(&lake, with_key("id,v\n1,a\n,b\n", "id"), "line 3: column 'id' has no value").await;
        assert_refused(&lake, with_key("id,v\n1,a\n", "idd"), "no column 'idd'").await;
        assert_refused(&lake, of(&lake, "d\n03/04/2024\n"), "--date-order").await;
        assert_refused(&lake, Import { mode: ImportMode::Upsert, ..of(&lake, "id\n1\n") }, "needs a primary key").await;
        let mut on_branch = of(&lake, "id\n1\n");
        on_branch.target.branch = "fix".into();
        assert_refused(&lake, on_branch, "no table").await;
        let files = lake.files();
        lake.job.cancel();
        assert_eq!(lake.app.import(of(&lake, "id\n1\n"), &lake.job).await.unwrap_err().kind, ErrorKind::Cancelled);
        assert!(files == lake.files());
    });
}

#[test]
fn an_append_never_replaces_a_stored_row() {
    run(async {
        let lake = keyed().await;
        assert_refused(&lake, of(&lake, "id,v\n3,c\n2,x\n"), "line 3: the table already has the key id = 2").await;
        assert_refused(&lake, of(&lake, "id,v\n3,long\n"), "line 2: column 'v' is VARCHAR(3)").await;
        assert_refused(&lake, Import { key: names("v"), ..of(&lake, "id,v\n3,c\n") }, "primary key is 'id'").await;
        imported(&lake, of(&lake, " ID \n0\n3\n")).await;
        assert_eq!(lake.rows("SELECT * FROM t").await, ["0 NULL", "1 a", "2 b", "3 NULL"]);
    });
}

#[test]
fn an_upsert_on_a_branch_says_what_it_did() {
    run(async {
        let lake = keyed().await;
        lake.sql("ALTER TABLE t CREATE BRANCH fix").await;
        let mut request = Import { mode: ImportMode::Upsert, ..of(&lake, "v,id\na,1\nB,2\nc,3\nd,4\n") };
        request.target.branch = "fix".into();
        assert_eq!(imported(&lake, request).await.summary, "2 new, 1 changed, 1 unchanged");
        assert_eq!(lake.rows("SELECT * FROM t@branch(fix)").await, ["1 a", "2 B", "3 c", "4 d"]);
        assert_eq!(lake.rows("SELECT * FROM t").await, ["1 a", "2 b"]);
        assert_refused(&lake, Import { mode: ImportMode::Upsert, ..of(&lake, "id\n1\n") }, "would erase it").await;
    });
}

#[test]
fn a_large_upsert_counts_its_rows_in_one_bucket_or_in_several() {
    run(async {
        for buckets in [1, 3] {
            let lake = Lake::new().await;
            lake.sql(&format!("CREATE TABLE t (id INT PRIMARY KEY, v INT) WITH ('bucket' = '{buckets}')")).await;
            lake.sql("INSERT INTO t SELECT value, 0 FROM range(20000)").await;
            let rows = (0..3000).map(|row| format!("{},{}\n", row * 10, u8::from(row % 4 == 0)));
            let request =
                Import { mode: ImportMode::Upsert, ..of(&lake, &format!("id,v\n{}", String::from_iter(rows))) };
            assert_eq!(imported(&lake, request).await.summary, "1000 new, 500 changed, 1500 unchanged");
            assert_eq!(lake.rows("SELECT count(*), sum(v) FROM t").await, ["21000 750"]);
        }
    });
}

#[test]
fn an_overwrite_replaces_the_partitions_of_the_file() {
    run(async {
        let lake = Lake::new().await;
        imported(&lake, Import { partition_by: names("p"), ..of(&lake, "p,n\nx,1\ny,2\ny,3\n") }).await;
        let written = imported(&lake, Import { mode: ImportMode::Overwrite, ..of(&lake, "p,n\ny,4\n") }).await;
        assert_eq!(written.summary, "1 inserted, 2 deleted");
        assert_eq!(lake.rows("SELECT * FROM t").await, ["x 1", "y 4"]);
    });
}

#[test]
fn rows_read_are_rows_written_plus_rows_set_aside() {
    run(async {
        let lake = keyed().await;
        let rejects = lake.path("rejects.csv");
        let request = Import {
            rejects: rejects.to_str().map(String::from),
            ..of(&lake, "id,v\n3,c\nx,d\n3,e\n1,f\n4,long\n5\n6,g\n")
        };
        let dry_run = WriteOptions { mode: WriteMode::DryRun, ..WriteOptions::default() };
        lake.app.import(Import { write: dry_run, ..request.clone() }, &lake.job).await.unwrap();
        lake.app.close().await;
        assert!(!rejects.exists());
        assert_refused(
            &lake,
            Import { rejects: Some(request.paths[0].clone()), ..request.clone() },
            "is being imported",
        )
        .await;

        let notes = imported(&lake, request).await.notes;
        assert!(notes.iter().any(|note| note.starts_with("7 rows read: 2 written, 5 set aside in ")), "{notes:?}");
        assert_eq!(lake.rows("SELECT * FROM t").await, ["1 a", "2 b", "3 c", "6 g"]);
        let text = std::fs::read_to_string(rejects).unwrap();
        let lines: Vec<_> = text.lines().skip(1).map(|row| row.split(',').nth(1).unwrap()).collect();
        assert_eq!(lines, ["3", "4", "5", "6", "7"]);
    });
}

#[test]
fn a_repeated_key_is_found_among_more_keys_than_memory_holds() {
    run(async {
        let lake = Lake::new().await;
        let padding = "k".repeat(2000);
        let rows = (0..20_000).chain([7]).map(|n| format!("{n}{padding}\n"));
        let request = Import { key: names("id"), ..of(&lake, &format!("id\n{}", rows.collect::<String>())) };
        assert_refused(&lake, request, "line 20002: duplicate key id = 7k").await;
    });
}

#[test]
fn rows_of_one_key_add_up_in_an_aggregating_table() {
    run(async {
        let lake = Lake::new().await;
        lake.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT) WITH ('merge-engine' = 'aggregation', 'fields.n.aggregate-function' = 'sum')").await;
        imported(&lake, of(&lake, "id,n\n1,2\n1,3\n")).await;
        assert_eq!(lake.rows("SELECT * FROM t").await, ["1 5"]);
    });
}

#[test]
fn extra_columns_are_added_or_skipped_only_on_request() {
    run(async {
        let lake = keyed().await;
        assert_refused(&lake, of(&lake, "id,v,n\n3,c,7\n"), "--add-columns").await;
        assert_refused(
            &lake,
            Import { extra_columns: ExtraColumns::Add, ..of(&lake, "id,v,n\n1,c,7\n") },
            "already has",
        )
        .await;
        imported(&lake, Import { extra_columns: ExtraColumns::Skip, ..of(&lake, "id,v,n\n3,c,7\n") }).await;
        imported(&lake, Import { extra_columns: ExtraColumns::Add, ..of(&lake, "id,v,n\n4,d,8\n") }).await;
        assert_eq!(lake.rows("SELECT * FROM t").await, ["1 a NULL", "2 b NULL", "3 c NULL", "4 d 8"]);
    });
}

#[test]
fn a_file_and_its_choices_are_recognised_next_time() {
    run(async {
        let lake = Lake::new().await;
        let mut request = of(&lake, "day,n\n03/04/2024,1\n");
        request.read.date_order = Some(DateOrder::Dmy);
        imported(&lake, request.clone()).await;
        let notes = imported(&lake, request.clone()).await.notes;
        assert!(notes[0].contains("already imported, as 19.csv in snapshot 1"), "{notes:?}");

        let next = InspectFiles {
            paths: of(&lake, "N,Day\n22,05/06/2024\n").paths,
            read: ReadOptions::default(),
            target: None,
        };
        let inspection = lake.app.inspect_files(next, &lake.job).await.unwrap();
        assert_eq!(inspection.columns.iter().map(|column| &column.sql_type).collect::<Vec<_>>(), ["BIGINT", "DATE"]);
        assert_eq!(
            inspection.remembered.map(|choices| (choices.target, choices.read)),
            Some((request.target, request.read))
        );
    });
}

#[test]
fn a_reviewed_import_that_loses_a_race_checks_its_keys_again() {
    run(async {
        let lake = keyed().await;
        let write = WriteOptions { mode: WriteMode::Review, ..WriteOptions::default() };
        let outcome = lake.app.import(Import { write, ..of(&lake, "id,v\n3,c\n") }, &lake.job).await.unwrap();
        let Outcome::Staged { review } = outcome else { panic!("{outcome:?}") };
        assert_eq!(lake.lines(&review.diff.rows).await, ["insert 3 c"]);
        lake.sql("INSERT INTO t VALUES (3, 'x')").await;
        assert!(lake.commit(&review).await.unwrap_err().message.contains("already has the key id = 3"));
        assert_eq!(lake.rows("SELECT v FROM t WHERE id = 3").await, ["x"]);
    });
}

#[test]
fn an_export_imports_to_the_same_rows() {
    run(async {
        let lake = Lake::new().await;
        lake.sql(
            "CREATE TABLE t (n BIGINT, s STRING, d DECIMAL(30, 4), x DOUBLE, ts TIMESTAMP(3), l ARRAY<INT>, m MAP<STRING, INT>, j VARIANT);
             INSERT INTO t VALUES (9007199254740993, '=1+1', 0.0001, 0.1, '2024-05-01 12:00:00.123', [1, NULL], map('a', 1), '{\"k\":[1.5,null]}'),
               (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL), (1, '', 2, 3, NULL, NULL, NULL, 'null')",
        )
        .await;
        let succeeds = |arguments: &[&str]| {
            let output = command_line(&lake).current_dir(lake.path("")).args(arguments).output().unwrap();
            let notes = String::from_utf8(output.stderr).unwrap();
            assert!(output.status.success(), "{arguments:?}: {notes}");
            notes
        };
        let rows = lake.rows("SELECT * FROM t").await;
        assert!(rows[1].ends_with(r#"[1,null] {"a":1} {"k":[1.5,null]}"#), "{rows:?}");
        for (source, file) in [("db.t", "out.csv"), ("SELECT * FROM db.t", "out.parquet")] {
            succeeds(&["export", source, "--to", file, "--exact"]);
            succeeds(&["import", file, "--into", "db.t", "--mode", "overwrite"]);
            assert_eq!(lake.rows("SELECT * FROM t").await, rows, "{file}");
        }
        assert!(succeeds(&["export", "db.t", "--to", "out.xlsx"]).starts_with("1 cell(s) were guarded"));
    });
}

#[test]
fn an_export_takes_held_rows_and_never_a_statement_that_writes() {
    run(async {
        let lake = keyed().await;
        let path = lake.path("out.csv");
        let refusal = lake.app.export_named(&crate::harness::scope(), "DELETE FROM t", &path, false, &lake.job).await;
        assert!(refusal.is_err() && !path.exists());

        let diff = lake.review("UPDATE t SET v = 'z' WHERE id = 2").await.diff;
        let request = ExportRows { id: diff.rows.id, path: path.to_str().unwrap().to_owned(), exact: false };
        assert_eq!(lake.app.export_rows(request, &lake.job).await.unwrap(), Exported { rows: 2, guarded_cells: 0 });
        assert_eq!(std::fs::read_to_string(path).unwrap(), "_change,id,v\nupdate_before,2,b\nupdate_after,2,z\n");
    });
}
