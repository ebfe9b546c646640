//! What is committed is what was previewed, and a write touches only its own branch.

use anabranch_model::*;

use crate::harness::{Lake, run, scope, table};

const TABLE: &str = "CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 10), (2, 20)";

#[test]
fn a_discarded_review_and_a_dry_run_leave_no_file() {
    run(async {
        let lake = Lake::new().await;
        lake.sql(TABLE).await;
        let before = lake.files();
        let review = lake.review("UPDATE t SET v = 11 WHERE id = 1").await;
        assert_eq!(lake.lines(&review.diff.rows).await, ["update_before 1 10", "update_after 1 11"]);
        assert_eq!(review.diff.changed_columns, ["v"]);
        assert_eq!(lake.rows("SELECT v FROM t").await, ["10", "20"]);
        lake.app.discard_review(ReviewId { id: review.id }, &lake.job).await.unwrap();
        assert!(before == lake.files());

        let dry_run = WriteOptions { mode: WriteMode::DryRun, ..WriteOptions::default() };
        for statement in [
            "DELETE FROM t",
            "CREATE TABLE u AS SELECT * FROM t",
            "ALTER TABLE t ADD c INT",
            "ALTER TABLE t CREATE BRANCH b",
            "DROP TABLE t",
        ] {
            if let Outcome::Staged { review } = lake.attempt_in(&mut scope(), statement, dry_run.clone()).await.unwrap()
            {
                assert_eq!(lake.commit(&review).await.unwrap_err().kind, ErrorKind::Refused);
            }
            assert!(before == lake.files(), "{statement}");
        }
    });
}

#[test]
fn a_review_commits_over_an_unrelated_change_and_comes_back_after_a_related_one() {
    run(async {
        let lake = Lake::new().await;
        lake.sql(TABLE).await;
        let review = lake.review("UPDATE t SET v = v + 1 WHERE id = 1").await;
        lake.sql("UPDATE t SET v = 21 WHERE id = 2").await;
        assert!(matches!(lake.commit(&review).await.unwrap(), Outcome::Written { .. }));

        let review = lake.review("UPDATE t SET v = v + 1 WHERE id = 1").await;
        lake.sql("UPDATE t SET v = 100 WHERE id = 1").await;
        let Outcome::Staged { review } = lake.commit(&review).await.unwrap() else { panic!("it was committed unseen") };
        assert_eq!(lake.lines(&review.diff.rows).await, ["update_before 1 100", "update_after 1 101"]);
        assert_eq!(lake.rows("SELECT v FROM t").await, ["100", "21"]);
        lake.commit(&review).await.unwrap();
        assert_eq!(lake.rows("SELECT v FROM t").await, ["101", "21"]);
    });
}

#[test]
fn a_review_is_stale_once_a_rollback_has_reused_its_snapshot_id() {
    run(async {
        let lake = Lake::new().await;
        lake.sql(&format!("{TABLE}; INSERT INTO t VALUES (3, 30)")).await;
        let review = lake.review("UPDATE t SET v = 0 WHERE id = 1").await;
        std::fs::remove_file(lake.file("t/snapshot/snapshot-2")).unwrap();
        lake.sql("INSERT INTO t VALUES (4, 40)").await;
        assert!(lake.commit(&review).await.unwrap_err().message.contains("stale"));
        assert_eq!(lake.rows("SELECT v FROM t").await, ["10", "20", "40"]);
    });
}

#[test]
fn a_previewed_fast_forward_is_refused_if_main_moves() {
    run(async {
        let lake = Lake::new().await;
        lake.sql(&format!("{TABLE}; ALTER TABLE t CREATE BRANCH b; DELETE FROM t@branch(b) WHERE id = 1")).await;
        let review = lake.review("CALL sys.fast_forward('db.t', 'b')").await;
        assert_eq!((review.diff.counts.deleted, &review.message), (1, &None));
        lake.sql("INSERT INTO t VALUES (3, 30)").await;
        let before = lake.files();
        assert_eq!(lake.commit(&review).await.unwrap_err().kind, ErrorKind::Conflict);
        assert!(before == lake.files());
    });
}

#[test]
fn conflicts_are_settled_cell_by_cell() {
    run(async {
        let lake = Lake::new().await;
        lake.sql(&format!(
            "{TABLE}; ALTER TABLE t CREATE BRANCH b; UPDATE t SET v = v + 1; UPDATE t@branch(b) SET v = v + 2"
        ))
        .await;
        let merge = async |cells: &[(&str, Side)]| {
            let cells = cells
                .iter()
                .map(|(key, side)| CellChoice { key: key.to_string(), column: Some("v".to_owned()), side: *side })
                .collect();
            let method = Promotion::Merge { choices: MergeChoices { cells, ..MergeChoices::default() } };
            let request = Promote {
                table: table("t"),
                source: "b".to_owned(),
                target: MAIN.to_owned(),
                method,
                write: WriteOptions::default(),
            };
            lake.app.promote(request, &lake.job).await.unwrap()
        };
        let Outcome::Conflicts { rows } = merge(&[("id=1", Side::Source)]).await else {
            panic!("a conflict was passed over")
        };
        assert_eq!(lake.lines(&rows).await, ["id=2 v 20 22 21"]);
        merge(&[("id=1", Side::Source), ("id=2", Side::Target)]).await;
        assert_eq!(lake.rows("SELECT v FROM t").await, ["12", "21"]);
    });
}

#[test]
fn a_branch_write_changes_no_file_of_main_another_branch_or_a_tag() {
    run(async {
        let lake = Lake::new().await;
        lake.sql(&format!(
            "{TABLE}; ALTER TABLE t CREATE TAG x; ALTER TABLE t CREATE BRANCH dev; ALTER TABLE t CREATE BRANCH dev2"
        ))
        .await;
        let before = lake.files();
        let mut checked_out =
            SqlScope { checkout: Some(BranchId { table: table("t"), branch: "dev".to_owned() }), ..scope() };
        let script =
            "INSERT INTO t VALUES (3, 3); UPDATE t SET v = 0; DELETE FROM t WHERE id = 1; CALL sys.compact('db.t');
            ALTER TABLE t ADD c INT; INSERT OVERWRITE t VALUES (9, 9, 9); CALL sys.revert('db.t', 6)";
        lake.attempt_in(&mut checked_out, script, WriteOptions::default()).await.unwrap();
        assert_eq!(lake.rows("SELECT * FROM t@branch(dev)").await, ["2 0 NULL", "3 0 NULL"]);

        let is_shared =
            |path: &str| ["/branch-dev/", "/manifest/", "/bucket-0/"].iter().any(|folder| path.contains(folder));
        for (path, content) in lake.files() {
            match before.get(&path) {
                Some(old) => {
                    assert!(*old == content || path.ends_with("branch-dev/snapshot/LATEST"), "{path:?} changed")
                }
                None => assert!(is_shared(&path.to_string_lossy()), "{path:?} appeared"),
            }
        }
        assert!(before.keys().all(|path| lake.warehouse().join(path).exists()));

        lake.sql("CREATE TABLE other (a INT)").await;
        for statement in [
            "INSERT INTO other VALUES (1)",
            "CALL sys.revert('other', 1)",
            "CALL sys.rollback_to('other', 1)",
            "DROP TABLE t",
        ] {
            let error = lake.attempt_in(&mut checked_out, statement, WriteOptions::default()).await.unwrap_err();
            assert!(error.message.contains("You are on branch 'dev'"), "{error}");
        }
    });
}

#[test]
fn a_cancelled_write_leaves_no_file() {
    run(async {
        let mut lake = Lake::with_memory(64 << 20).await;
        lake.sql("CREATE TABLE t (id BIGINT PRIMARY KEY, v STRING)").await;
        let (before, job, data) = (lake.files(), Job::default(), lake.file("t/bucket-0"));
        lake.job = job.clone();
        tokio::spawn(async move {
            while !data.exists() {
                tokio::time::sleep(std::time::Duration::from_millis(5)).await;
            }
            job.cancel();
        });
        let error = lake
            .attempt("INSERT INTO t SELECT value, repeat('x', 500) FROM generate_series(1, 100000000)")
            .await
            .unwrap_err();
        assert_eq!(error.kind, ErrorKind::Cancelled);
        lake.app.close().await;
        assert!(before == lake.files());
    });
}

#[test]
fn a_keyed_write_beside_a_streaming_job_waits_for_the_users_word() {
    run(async {
        let lake = Lake::new().await;
        lake.sql(TABLE).await;
        let snapshot = lake.file("t/snapshot/snapshot-1");
        std::fs::write(&snapshot, std::fs::read_to_string(&snapshot).unwrap().replace(&i64::MAX.to_string(), "42"))
            .unwrap();
        assert_eq!(lake.refused("UPDATE t SET v = 0").await.kind, ErrorKind::StreamingJob);
        lake.sql("ALTER TABLE t CREATE BRANCH b; UPDATE t@branch(b) SET v = 1").await;
        for call in ["fast_forward('t', 'b')", "merge_branch('t', 'b')", "replace_branch('t', 'b')", "compact('t')"] {
            assert_eq!(lake.refused(&format!("CALL sys.{call}")).await.kind, ErrorKind::StreamingJob, "{call}");
        }
        lake.attempt_in(
            &mut scope(),
            "CALL sys.fast_forward('t', 'b'); UPDATE t SET v = 0",
            WriteOptions { job_stopped: true, ..WriteOptions::default() },
        )
        .await
        .unwrap();
        lake.sql("UPDATE t SET v = v + 5").await;
        assert_eq!(lake.rows("SELECT v FROM t").await, ["5", "5"]);
    });
}
