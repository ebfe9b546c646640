//! Processes that write to one table at once.

use std::process::Stdio;

use crate::harness::{Lake, command_line, run};

const PROCESSES: usize = 8;
const ROUNDS: usize = 4;

/// Each process runs its statement `ROUNDS` times. All of them must succeed.
fn race(lake: &Lake, statement: impl Fn(usize, usize) -> String) {
    let start = |process: usize| {
        let script: Vec<_> = (0..ROUNDS).map(|round| statement(process, round)).collect();
        command_line(lake)
            .args(["sql", &script.join(";")])
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    for process in (0..PROCESSES).map(start).collect::<Vec<_>>() {
        let output = process.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn racing_appends_all_land_and_leave_no_stray_file() {
    run(async {
        let lake = Lake::new().await;
        lake.sql("CREATE TABLE t (process INT, round INT)").await;
        race(&lake, |process, round| format!("INSERT INTO db.t VALUES ({process}, {round})"));

        let total = PROCESSES * ROUNDS;
        assert_eq!(
            lake.rows("SELECT count(*), count(DISTINCT process * 100 + round) FROM t").await,
            [format!("{total} {total}")]
        );
        let snapshots = lake.history("t").await.commits.len();
        assert_eq!(std::fs::read_to_string(lake.file("t/snapshot/LATEST")).unwrap(), snapshots.to_string());
        let lists = lake.files().into_keys().filter(|path| path.to_string_lossy().contains("manifest-list")).count();
        assert_eq!(lists, snapshots * 2);
    });
}

#[test]
fn racing_increments_are_each_applied_once() {
    run(async {
        let lake = Lake::new().await;
        let tables = [
            "(id INT, n INT)",
            "(id INT PRIMARY KEY, n INT)",
            "(id INT PRIMARY KEY, n INT) WITH ('deletion-vectors.enabled' = 'true')",
        ];
        for (table, definition) in tables.iter().enumerate() {
            lake.sql(&format!("CREATE TABLE t{table} {definition}; INSERT INTO t{table} VALUES (1, 0)")).await;
            race(&lake, |_, _| format!("UPDATE db.t{table} SET n = n + 1"));
            assert_eq!(
                lake.rows(&format!("SELECT n FROM t{table}")).await,
                [(PROCESSES * ROUNDS).to_string()],
                "{definition}"
            );
        }
    });
}

#[test]
fn racing_writers_of_dynamic_buckets_keep_each_key_once() {
    run(async {
        let lake = Lake::new().await;
        lake.sql(
            "CREATE TABLE t (id INT PRIMARY KEY, v INT) WITH ('bucket' = '-1', 'dynamic-bucket.target-row-num' = '3')",
        )
        .await;
        race(&lake, |process, round| {
            format!("INSERT INTO db.t VALUES ({}, 0), ({}, 0)", process * ROUNDS + round, 100 + round)
        });
        lake.sql("UPDATE t SET v = 1").await;
        let keys = PROCESSES * ROUNDS + ROUNDS;
        assert_eq!(lake.rows("SELECT count(*), sum(v) FROM t").await, [format!("{keys} {keys}")]);
    });
}

#[test]
fn merges_that_race_with_writers_lose_nothing() {
    run(async {
        let lake = Lake::new().await;
        lake.sql("CREATE TABLE t (process INT, round INT); INSERT INTO t VALUES (-1, -1)").await;
        for process in 0..PROCESSES {
            lake.sql(&format!("ALTER TABLE t CREATE BRANCH b{process}")).await;
        }
        race(&lake, |process, round| match process % 2 {
            0 => format!("INSERT INTO db.t VALUES ({process}, {round})"),
            _ => format!(
                "INSERT INTO db.t@branch(b{process}) VALUES ({process}, {round}); CALL sys.merge_branch('db.t', 'b{process}')"
            ),
        });
        let total = PROCESSES * ROUNDS + 1;
        assert_eq!(
            lake.rows("SELECT count(*), count(DISTINCT process * 100 + round) FROM t").await,
            [format!("{total} {total}")]
        );
    });
}
