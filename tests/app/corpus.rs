//! Tables that Java Paimon wrote, from ../shared/corpus. Their rows are listed there, in expected.md.

use crate::harness::{Lake, files_under, root, run};

/// A copy of the corpus's warehouse, or nothing where the corpus is absent.
async fn corpus() -> Option<Lake> {
    let files = files_under(&root().join("../shared/corpus/paimon"));
    if files.is_empty() {
        eprintln!("skipped: ../shared/corpus is absent");
        return None;
    }
    let lake = Lake::new().await;
    for (path, content) in files {
        let copy = lake.warehouse().join(path);
        std::fs::create_dir_all(copy.parent().unwrap()).and_then(|()| std::fs::write(copy, content)).unwrap();
    }
    Some(lake)
}

const PEOPLE: &str = "SELECT left(f0, 5), f1, f2, f3 FROM";

#[test]
fn java_tables_give_their_rows_and_reading_them_writes_nothing() {
    run(async {
        let Some(lake) = corpus().await else { return };
        let before = lake.files();
        let ticks = |columns: usize| {
            (0..columns).map(|at| format!("arrow_cast(c{at}, 'Int64')")).collect::<Vec<_>>().join(", ")
        };
        let timestamps = |table: &str, columns: usize| {
            format!(
                "SELECT {} FROM {table} t({})",
                ticks(columns),
                (0..columns).map(|at| format!("c{at}")).collect::<Vec<_>>().join(", ")
            )
        };
        let cases = [
            (format!("{PEOPLE} orc.append_09"), "Alex 10 0 16.1;Alice 10 1 11.1;Bob 10 0 12.1;Bob 10 0 12.1;David 10 0 17.1;Emily 10 0 13.1;Emily 10 0 15.1;Lily 10 0 17.1;Lucy 20 1 14.1;Paul 20 1 NULL;Tony 10 0 14.1"),
            ("SELECT (SELECT count(*) FROM orc.append_09@tag(1)), (SELECT count(*) FROM orc.append_09 VERSION AS OF 2), (SELECT sum(record_count) FROM orc.append_09$files)".into(), "5 9 11"),
            (format!("{PEOPLE} orc.pk_09"), "Alex 10 0 16.1;Alice 10 1 21.1;Bob 10 0 12.1;David 10 0 17.1;Emily 10 0 13.1;Lucy 20 1 14.1;Paul 20 1 18.1;Two r 10 1 11.0;Wheth 10 1 19.1"),
            ("SELECT * FROM orc.pk_table_partial_update".into(), "0 1 100.0 true new_apple;1 0 2.0 false NULL;1 1 133.3 false banana;2 1 144.4 true orange"),
            ("SELECT * FROM orc.append_table_with_append_pt_branch".into(), "1 110 NULL;1 120 1200;2 210 NULL;2 220 2200"),
            ("SELECT * FROM orc.append_table_with_append_pt_branch@branch(test)".into(), "2 210 NULL;2 220 2200"),
            (format!("{PEOPLE} parquet.pk_table_scan_and_read_dv"), "Alex 10 0 16.1;Alice 10 1 19.1;Bob 10 0 12.1;David 10 0 17.1;Emily 10 0 13.1;Lucy 20 1 14.1;Paul 20 1 18.1;Two r 10 1 11.0"),
            (format!("{PEOPLE} parquet.pk_table_scan_and_read_first_row"), "Alex 10 0 16.1;Alice 10 1 11.1;Bob 10 0 12.1;David 10 0 17.1;Emily 10 0 13.1;Lucy 20 1 14.1;Paul 20 1 18.1;Tony 10 0 14.1;Two r 10 1 11.0"),
            ("SELECT count(*), sum(k), sum(k - c), sum(k - a), sum(d), sum(e), sum(key0) FROM parquet.append_table_with_alter_table".into(), "10 610 30 10 2685 3190 4"),
            (
                "SELECT f3, f2, f0, f6 FROM parquet.append_table_alter_table_with_cast".into(),
                "100 0.020 true NULL;110 11.120 true NULL;120 22.220 false NULL;130 333.320 false NULL;140 444.420 true NULL;150 55.002 true 56;160 666.012 false 66;170 -77.022 true 76;180 8.032 true -86;190 -999.420 false 96",
            ),
            ("SELECT CAST(f4 AS DATE) FROM parquet.append_table_alter_table_with_cast WHERE f3 < 150".into(), "1957-11-01;1969-11-18;1970-01-05;1971-03-21;2091-09-07"),
            (timestamps("parquet.append_with_multiple_ts_precision_and_timezone", 8), "1 1 1 1 2 2 2 2;3 3 NULL 3 4 4 4 4;5 5 NULL NULL 6 NULL 6 NULL"),
            (timestamps("avro.append_with_multiple_ts_precision_and_timezone", 6), "1 1 1 2 2 2;5 NULL 5 6 NULL 6;NULL 3 NULL NULL 4 NULL"),
            (
                "SELECT '[' || f0 || ']', f1, f2 FROM parquet.append_with_empty_partition_with_empty_value".into(),
                "NULL 100 2;[ ] 100 0;[2024] 100 -2;[2024] 300 1;[2025] 500 -1;[] 200 -3;[] 50 1",
            ),
            ("SELECT cardinality(f1), f6 FROM parquet.append_complex_build_in_fieldid".into(), "1 0.22;2 0.12;2 NULL"),
        ];
        for (query, expected) in cases {
            assert_eq!(lake.rows(&query).await.join(";"), expected, "{query}");
        }
        assert!(before == lake.files());
    });
}

#[test]
fn java_tables_take_writes_on_top_of_their_uncompacted_rows() {
    run(async {
        let Some(lake) = corpus().await else { return };
        let vectors = "parquet.pk_table_scan_and_read_dv";
        let review = lake.review(&format!("UPDATE {vectors} SET f3 = 0 WHERE f0 = 'Bob'")).await;
        let changes = lake.lines(&review.diff.rows).await.join(";");
        assert!(
            ["update_after Bob", "insert Skye", "insert Marco", "delete Alex"]
                .iter()
                .all(|change| changes.contains(change)),
            "{changes}"
        );
        lake.commit(&review).await.unwrap();
        assert_eq!(
            lake.rows(&format!("SELECT count(*), count(DISTINCT f0), min(f3) FROM {vectors}")).await,
            ["11 11 0.0"]
        );
        lake.sql(&format!("CALL sys.rollback_to('{vectors}', snapshot_id => 4)")).await;
        assert_eq!(lake.rows(&format!("SELECT count(*) FROM diff('{vectors}', 'snapshot:4', 'main')")).await, ["0"]);

        let avro = "avro.append_with_multiple_ts_precision_and_timezone";
        lake.sql(&format!("INSERT INTO {avro} SELECT * FROM {avro}; CALL sys.compact('{avro}')")).await;
        assert_eq!(
            lake.rows(&format!("SELECT count(*), (SELECT count(*) FROM (SELECT DISTINCT * FROM {avro})) FROM {avro}"))
                .await,
            ["6 3"]
        );
        assert!(lake.refused("DELETE FROM orc.pk_09").await.message.contains("manifest.format"));
    });
}
