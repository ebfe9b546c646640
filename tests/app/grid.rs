//! What the grid asks for: sorted and filtered rows, profiles, and edits.

use anabranch_model::*;

use crate::harness::{Lake, line, run, table};

fn head(name: &str) -> TableVersion {
    TableVersion { table: table(name), version: Version::head(MAIN) }
}

/// Each row as its cells parted by spaces; an empty text for no row.
async fn edits(lake: &Lake, name: &str, rows: &[(&str, &str)]) -> EditRows {
    let cells = |row: &str| {
        (!row.is_empty()).then(|| row.split(' ').map(|cell| (cell != "NULL").then(|| cell.to_owned())).collect())
    };
    let columns = lake.app.describe_table(head(name), &lake.job).await.unwrap().columns;
    EditRows {
        of: BranchId { table: table(name), branch: MAIN.to_owned() },
        columns: columns.into_iter().map(|column| column.name).collect(),
        edits: rows.iter().map(|(before, after)| RowEdit { before: cells(before), after: cells(after) }).collect(),
        write: WriteOptions::default(),
    }
}

#[test]
fn any_page_of_a_view_is_what_the_same_query_gives() {
    run(async {
        let lake = Lake::new().await;
        lake.sql(
            "CREATE TABLE t (id BIGINT PRIMARY KEY, n INT, word STRING);
            INSERT INTO t SELECT value, nullif(value * 31 % 97, 5), concat('W_', value % 10, '%') FROM range(12000);
            UPDATE t SET n = 96 WHERE id % 1000 = 1",
        )
        .await;
        let rows = lake.app.open_rows(head("t"), &lake.job).await.unwrap();
        let filter = |column, test, value: &str| Filter { column, test, value: value.to_owned() };
        let cases = [
            (vec![], true, "true"),
            (vec![filter(1, Test::Differs, "96")], true, "n IS DISTINCT FROM 96"),
            (vec![filter(1, Test::AtLeast, "90"), filter(0, Test::Below, "9000")], false, "n >= 90 AND id < 9000"),
            (vec![filter(2, Test::Contains, "w_3%")], false, "id % 10 = 3"),
            (vec![filter(0, Test::Contains, "_")], false, "false"),
            (vec![filter(1, Test::IsNull, "")], true, "n IS NULL"),
        ];
        for (filters, is_sorted, condition) in cases {
            let sort = Vec::from_iter(is_sorted.then_some(SortKey { column: 1, descending: true }));
            let view = lake.app.view_rows(ViewRows { id: rows.id, filters, sort }, &lake.job).await.unwrap();
            let order = if is_sorted { "n DESC NULLS LAST, id" } else { "id" };
            let Outcome::Rows { rows: expected } =
                lake.sql(&format!("SELECT * FROM t WHERE {condition} ORDER BY {order}")).await
            else {
                panic!()
            };
            let expected = lake.lines(&expected).await;
            assert_eq!(view.row_count, expected.len() as u64, "{condition}");
            for offset in [0, 4_800, 4_950, 11_900, 100] {
                let page = lake.app.read_rows(ReadRows { id: view.id, offset, limit: 200 }, &lake.job).await.unwrap();
                let wanted: Vec<_> = expected.iter().skip(offset as usize).take(200).cloned().collect();
                assert_eq!(
                    page.rows.iter().map(|row| line(row)).collect::<Vec<_>>(),
                    wanted,
                    "{condition} at {offset}"
                );
            }
        }
    });
}

#[test]
fn each_bar_of_a_profile_filters_to_just_its_rows() {
    run(async {
        let lake = Lake::new().await;
        lake.sql(
            "CREATE TABLE t AS SELECT nullif(value, 7) AS whole, value * 0.01 AS money, sqrt(value) / 70 AS ratio,
                CAST(CAST(value AS INT) AS DATE) AS day, to_timestamp_millis(value * 777777) AS moment,
                concat('w', value % 5) AS word, value % 2 = 0 AS flag, if(value = 1, CAST('NaN' AS DOUBLE), value % 3) AS odd,
                array(value) AS list FROM range(500)",
        )
        .await;
        let rows = lake.app.open_rows(head("t"), &lake.job).await.unwrap();
        for column in 0..9 {
            let profile = lake.app.profile_column(ProfileColumn { id: rows.id, column }, &lake.job).await.unwrap();
            assert_eq!(profile.is_histogram, column < 5, "column {column}");
            assert_eq!(profile.distinct, [499, 500, 500, 500, 500, 5, 2, 4].get(column as usize).copied());
            assert_eq!(
                profile.bars.iter().map(|bar| bar.count).sum::<u64>() + profile.nulls,
                if column < 8 { 500 } else { 0 }
            );
            for bar in profile.bars {
                let view = lake
                    .app
                    .view_rows(ViewRows { id: rows.id, filters: bar.filters, sort: Vec::new() }, &lake.job)
                    .await;
                assert_eq!(view.unwrap().row_count, bar.count, "column {column}: {}", bar.label);
            }
        }
    });
}

#[test]
fn editing_one_of_two_identical_rows_changes_one() {
    run(async {
        let lake = Lake::new().await;
        lake.sql(
            "CREATE TABLE t (a DOUBLE, b DECIMAL(5, 2), c ARRAY<INT>);
            INSERT INTO t VALUES (1.5, 1, array(1)), (1.5, 1, array(1)), (1.5, 1, array(1)), ('NaN', NULL, NULL)",
        )
        .await;
        let rows =
            [("1.5 1.00 [1]", "1.5 2.5 [1,2]"), ("1.5 1.00 [1]", ""), ("NaN NULL NULL", "NaN 3 NULL"), ("", "0 0 []")];
        lake.app.edit_rows(edits(&lake, "t", &rows).await, &lake.job).await.unwrap();
        assert_eq!(lake.rows("SELECT b, c FROM t").await, ["0.00 []", "1.00 [1]", "2.50 [1,2]", "3.00 NULL"]);
    });
}

#[test]
fn keys_can_be_changed_and_swapped_in_every_layout() {
    run(async {
        let layouts = [
            "",
            "WITH ('bucket' = '-1')",
            "PARTITIONED BY (v)",
            "WITH ('deletion-vectors.enabled' = 'true')",
            "WITH ('sequence.field' = 'v')",
        ];
        for layout in layouts {
            let lake = Lake::new().await;
            lake.sql(&format!("CREATE TABLE t (id INT PRIMARY KEY, v STRING) {layout}; INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c'), (4, 'd')")).await;
            let rows = [("1 a", "2 a"), ("2 b", "1 b"), ("3 c", "5 c"), ("4 d", ""), ("", "4 a")];
            lake.app.edit_rows(edits(&lake, "t", &rows).await, &lake.job).await.unwrap();
            assert_eq!(lake.rows("SELECT * FROM t").await, ["1 b", "2 a", "4 a", "5 c"], "{layout}");
        }
    });
}

#[test]
fn a_row_that_someone_else_changed_is_a_conflict_even_after_the_review() {
    run(async {
        let lake = Lake::new().await;
        lake.sql("CREATE TABLE t (id INT PRIMARY KEY, v STRING); INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')")
            .await;
        let mut request = edits(&lake, "t", &[("1 a", "1 x"), ("2 b", ""), ("3 c", "3 z"), ("", "04 new")]).await;
        request.write.mode = WriteMode::Review;
        let Outcome::Staged { review } = lake.app.edit_rows(request.clone(), &lake.job).await.unwrap() else {
            panic!()
        };
        lake.sql("INSERT INTO t VALUES (1, 'theirs'), (4, 'theirs'); DELETE FROM t WHERE id = 2").await;

        assert_eq!(lake.commit(&review).await.unwrap_err().kind, ErrorKind::Conflict);
        let stale = lake.app.find_stale_edits(request, &lake.job).await.unwrap();
        let found: Vec<_> = stale.iter().map(|stale| (stale.edit, stale.stored.as_deref().map(line))).collect();
        assert_eq!(found, [(0, Some("1 theirs".to_owned())), (1, None), (3, Some("4 theirs".to_owned()))]);
        assert_eq!(lake.rows("SELECT * FROM t").await, ["1 theirs", "3 c", "4 theirs"]);
    });
}

#[test]
fn typed_values_are_never_rounded_or_turned_into_null() {
    run(async {
        let lake = Lake::new().await;
        lake.sql("CREATE TABLE t (id INT PRIMARY KEY, price DECIMAL(5, 2), code VARCHAR(2))").await;
        let cases = [
            (0, None, None),
            (0, Some("NA"), None),
            (1, Some("1.5"), Some("1.50")),
            (1, Some("1.555"), None),
            (2, Some("NA"), Some("NA")),
            (2, Some("abc"), None),
        ];
        for (column, text, expected) in cases {
            let values = vec![TypedValue { column, text: text.map(String::from) }];
            match lake.app.check_values(CheckValues { of: head("t"), values }, &lake.job).await.unwrap().remove(0) {
                CheckedValue::Fits { text } => assert_eq!(Some(text.as_deref()), expected.map(Some)),
                CheckedValue::Unfit { reason } => assert_eq!(expected, None, "{reason}"),
            }
        }
    });
}

#[test]
fn a_review_goes_to_a_new_branch_as_it_was_previewed() {
    run(async {
        let lake = Lake::new().await;
        lake.sql("CREATE TABLE t (n INT); INSERT INTO t VALUES (1)").await;
        let review = lake.review("UPDATE t SET n = n + 1").await;
        lake.sql("INSERT INTO t VALUES (10)").await;
        let to = |name: &str| CommitReview { id: review.id, message: None, new_branch: Some(name.to_owned()) };
        lake.app.commit_review(to("main"), &lake.job).await.unwrap_err();
        lake.app.commit_review(to("fix"), &lake.job).await.unwrap();
        assert_eq!(lake.rows("SELECT * FROM t@branch(fix)").await, ["2"]);
        assert_eq!(lake.rows("SELECT * FROM t").await, ["1", "10"]);
    });
}

#[test]
fn a_trace_of_a_long_history_narrows_to_the_commit() {
    run(async {
        let lake = Lake::new().await;
        let inserts = (1..=70).map(|commit| format!("INSERT INTO t VALUES ({});", if commit == 41 { 1000 } else { 0 }));
        lake.sql(&format!("CREATE TABLE t (n INT) WITH ('write-only' = 'true'); {}", inserts.collect::<String>()))
            .await;
        let mut between = None;
        for _ in 0..2 {
            let request = TraceValue {
                of: BranchId { table: table("t"), branch: MAIN.into() },
                query: "SELECT sum(n) FROM t".into(),
                between,
            };
            let points = lake.app.trace_value(request, &lake.job).await.unwrap().points;
            assert_eq!(points.iter().any(|point| point.follows_skipped), between.is_none());
            let jump = points.windows(2).find(|pair| pair[0].value != pair[1].value).unwrap();
            between = Some((jump[0].snapshot_id, jump[1].snapshot_id));
        }
        assert_eq!(between, Some((40, 41)));
    });
}
