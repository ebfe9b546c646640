//! Tables that outgrow a file, the write buffer or the memory limit, and tables that are edited often.

use anabranch_model::*;

use crate::harness::{Lake, command_line, run, table};

#[test]
fn statements_finish_on_a_table_several_times_the_memory_limit() {
    run(async {
        for key in [" PRIMARY KEY", ""] {
            let lake = Lake::with_memory(64 << 20).await;
            // 200 MB, in no order.
            lake.sql(&format!("CREATE TABLE t (id BIGINT{key}, n INT, text STRING)")).await;
            lake.sql("INSERT INTO t SELECT value * 7919 % 50000, 0, repeat('x', 4000) FROM generate_series(1, 50000)")
                .await;
            lake.sql("UPDATE t SET n = 1 WHERE id % 2 = 0").await;
            lake.sql("MERGE INTO t USING t AS s ON t.id = s.id + 1 WHEN MATCHED THEN UPDATE SET n = t.n + 2 * s.n, text = s.text").await;
            assert_eq!(
                lake.rows("SELECT n, count(*), min(length(text)) FROM t GROUP BY n").await,
                ["1 25000 4000", "2 25000 4000"]
            );
            assert_eq!(lake.rows("SELECT count(*) FROM diff('db.t', 'snapshot:1', 'main')").await, ["100000"]);
        }
    });
}

#[test]
fn shuffled_keys_that_outgrow_the_buffer_are_written_once_and_the_last_row_wins() {
    run(async {
        // Four buffers, and then more than may wait.
        for (last, most_runs) in [(2, 1), (8, 2)] {
            let lake = Lake::with_memory(64 << 20).await;
            lake.sql("CREATE TABLE t (id BIGINT PRIMARY KEY, turn BIGINT, kind STRING, text STRING) WITH ('rowkind.field' = 'kind')").await;
            lake.sql("INSERT INTO t VALUES (7, -1, '+I', ''), (10007, -1, '+I', '')").await;
            // Each key comes once in every turn, and the last row of every seventh deletes it.
            lake.sql(&format!(
                "INSERT INTO t SELECT id, turn, if(turn = {last} AND id % 7 = 0, '-D', '+I'), repeat('x', 2100)
                FROM (SELECT value * 7919 % 10000 AS id, value / 10000 AS turn FROM range(({last} + 1) * 10000))"
            ))
            .await;
            assert_eq!(
                lake.rows("SELECT turn, count(*), sum(id % 7 / 6) FROM t GROUP BY 1").await,
                ["-1 1 0", &format!("{last} 8571 1428")]
            );
            let written = lake.rows("SELECT delta_record_count FROM t$snapshots WHERE snapshot_id = 2").await;
            assert!(written[0].parse::<u32>().unwrap() <= 10_000 * most_runs, "{written:?}");
        }
    });
}

#[test]
fn a_write_that_fails_while_rows_wait_in_a_temporary_file_leaves_nothing() {
    run(async {
        let lake = Lake::with_memory(64 << 20).await;
        lake.sql("CREATE TABLE t (id BIGINT PRIMARY KEY, text STRING)").await;
        let insert = |id: &str| format!("INSERT INTO db.t SELECT {id}, repeat('x', 2100) FROM range(30000)");
        let error = lake.refused(&insert("if(value < 29999, value * 7919 % 30000, NULL)")).await;
        assert!(error.message.contains("NULL"), "{error}");

        let (before, mut command) = (lake.files(), command_line(&lake));
        command.envs(["TMPDIR", "TMP"].map(|name| (name, lake.path("absent")))).env("ANABRANCH_MEMORY_MB", "64");
        let ended = command.args(["sql", &insert("value * 7919 % 30000")]).output().unwrap();
        let said = String::from_utf8_lossy(&ended.stderr);
        assert!(!ended.status.success() && said.contains("temporary file"), "{said}");
        assert!(before == lake.files());
    });
}

#[test]
fn rows_spread_over_many_partitions_keep_their_order() {
    run(async {
        let lake = Lake::with_memory(64 << 20).await;
        lake.sql("CREATE TABLE t (id BIGINT, part BIGINT, text STRING) PARTITIONED BY (part)").await;
        // Partition 0 has a small share of the first buffers, a large one of the next, and none of the last.
        lake.sql(
            "INSERT INTO t SELECT value, if(value BETWEEN 15000 AND 20000, 0, if(value > 25000, 1 + value % 39, value % 40)),
                repeat('x', 2500) FROM range(35000)",
        )
        .await;
        let Outcome::Rows { rows } = lake.sql("SELECT part, id FROM t").await else { panic!() };
        let numbers = |line: &String| line.split(' ').map(|number| number.parse().unwrap()).collect::<Vec<u32>>();
        let rows: Vec<_> = lake.lines(&rows).await.iter().map(numbers).collect();
        assert!(rows.len() == 35_000 && rows.is_sorted_by(|a, b| a < b));
        assert_eq!(lake.rows("SELECT count(*) FROM t$files").await, ["40"]);
    });
}

#[test]
fn any_page_of_a_table_is_those_rows_of_a_full_read() {
    run(async {
        let lake = Lake::new().await;
        lake.sql("CREATE TABLE t (a INT, b INT, v STRING, PRIMARY KEY (a, b)) WITH ('target-file-size' = '16 kb')")
            .await;
        lake.sql(
            "INSERT INTO t SELECT value / 7, value % 7, md5(CAST(value AS STRING)) FROM generate_series(0, 19999)",
        )
        .await;
        lake.sql("UPDATE t SET v = 'edited' WHERE a % 100 = 1; DELETE FROM t WHERE a % 100 = 2 AND b > 2").await;
        let rows = lake
            .app
            .open_rows(TableVersion { table: table("t"), version: Version::head(MAIN) }, &lake.job)
            .await
            .unwrap();
        let Outcome::Rows { rows: sorted } = lake.sql("SELECT * FROM t ORDER BY a, b").await else { panic!() };
        let all = lake.lines(&sorted).await;
        assert_eq!((rows.row_count, all.len()), (19_884, 19_884));
        let mut random = fastrand::Rng::with_seed(1);
        for offset in (0..12).map(|_| random.usize(..all.len())).chain([0, all.len() - 1, all.len() + 5]) {
            let page = lake
                .app
                .read_rows(ReadRows { id: rows.id, offset: offset as u64, limit: 1500 }, &lake.job)
                .await
                .unwrap();
            let page: Vec<_> = page.rows.iter().map(|row| crate::harness::line(row)).collect();
            assert!(page.iter().eq(all.iter().skip(offset).take(1500)), "at {offset}");
        }
    });
}

#[test]
fn many_small_edits_leave_few_files_and_manifests() {
    run(async {
        let lake = Lake::new().await;
        lake.sql("CREATE TABLE keyed (id INT PRIMARY KEY, v STRING); CREATE TABLE plain (id INT)").await;
        lake.sql("INSERT INTO keyed SELECT value, md5(CAST(value AS STRING)) FROM generate_series(1, 80000)").await;
        let large = lake.rows("SELECT file_path FROM keyed$files").await;
        for edit in 1..=70 {
            let change = if edit % 2 == 0 { "DELETE FROM keyed" } else { "UPDATE keyed SET v = NULL" };
            lake.sql(&format!("{change} WHERE id = {}; INSERT INTO plain VALUES ({edit})", edit * 1000)).await;
        }
        assert_eq!(lake.rows("SELECT count(*), count(v) FROM keyed").await, ["79965 79930"]);
        assert!(
            lake.rows("SELECT file_path FROM keyed$files").await.contains(&large[0]),
            "small edits rewrote the large file"
        );
        let Outcome::Rows { rows } = lake.sql("SELECT * FROM plain").await else { panic!() };
        assert_eq!(lake.lines(&rows).await, (1..=70).map(|id| id.to_string()).collect::<Vec<_>>());
        for (system_table, most) in
            [("keyed$files", 5), ("keyed$manifests", 31), ("plain$files", 32), ("plain$manifests", 31)]
        {
            assert!(lake.rows(&format!("SELECT 1 FROM {system_table}")).await.len() <= most, "{system_table}");
        }
    });
}

#[test]
fn a_diff_does_not_read_files_that_both_versions_share() {
    run(async {
        for key in [" PRIMARY KEY", ""] {
            let lake = Lake::new().await;
            lake.sql(&format!("CREATE TABLE t (id INT{key}, v INT); INSERT INTO t VALUES (1, 0), (2, 0)")).await;
            let untouched = lake.rows("SELECT file_path FROM t$files").await.remove(0);
            lake.sql("INSERT INTO t VALUES (10, 0), (11, 0); ALTER TABLE t CREATE BRANCH b; DELETE FROM t@branch(b) WHERE id = 11").await;
            std::fs::remove_file(&untouched).unwrap();
            assert_eq!(lake.rows("SELECT * FROM diff('db.t', 'main', 'b')").await, ["delete 11 0"]);
            assert!(lake.refused("SELECT * FROM t").await.message.contains(&untouched));
        }
    });
}

#[test]
fn changing_a_few_rows_of_a_large_file_keeps_the_others_and_their_statistics() {
    run(async {
        let lake = Lake::new().await;
        lake.sql(
            "CREATE TABLE t AS SELECT value AS id, if(value = 5, 3, 1) AS ratio, array(value % 3) AS list,
                CAST(to_timestamp_seconds(value) AS TIMESTAMP(9)) AS moment FROM range(270000);
            UPDATE t SET id = -1 WHERE id = 140000; DELETE FROM t WHERE id IN (269999, 262143)",
        )
        .await;
        assert_eq!(
            lake.rows("SELECT _change, id FROM diff('t', '1', 'main')").await,
            ["delete 140000", "delete 262143", "delete 269999", "insert -1"]
        );
        assert_eq!(lake.rows("SELECT id FROM t WHERE id < 1 OR ratio > 2").await, ["-1", "0", "5"]);
        assert_eq!(lake.rows("SELECT id FROM t LIMIT 1 OFFSET 140000").await, ["-1"]);
        assert_eq!(lake.rows("SELECT u.id + 1 FROM t u LIMIT 5 OFFSET 269996").await, ["269998", "269999"]);
    });
}

#[test]
fn a_diff_finds_scattered_keys_in_a_large_file_from_either_side() {
    run(async {
        let lake = Lake::new().await;
        lake.sql(
            "CREATE TABLE t (id BIGINT PRIMARY KEY, n BIGINT); INSERT INTO t SELECT value * 2, value FROM range(30000);
            INSERT INTO t SELECT value * 1001, -1 FROM range(40); DELETE FROM t WHERE id IN (2, 4, 59998)",
        )
        .await;
        let summary =
            |from, to| format!("SELECT _change, count(*), sum(n) FROM diff('t', '{from}', '{to}') GROUP BY 1");
        assert_eq!(
            lake.rows(&summary("1", "main")).await,
            ["delete 3 30002", "insert 20 -20", "update_after 20 -20", "update_before 20 190190"]
        );
        assert_eq!(
            lake.rows(&summary("main", "1")).await,
            ["delete 20 -20", "insert 3 30002", "update_after 20 190190", "update_before 20 -20"]
        );
    });
}
