//! Input past the limits, text that looks like syntax, and seeded nonsense for our parsers.

use std::time::Duration;

use anabranch_model::*;

use crate::harness::{Lake, run, table};

fn joined(count: usize, separator: &str, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect::<Vec<_>>().join(separator)
}

#[test]
fn sql_json_and_schemas_past_a_limit_are_refused_and_those_just_within_run() {
    run(async {
        let lake = Lake::new().await;
        lake.sql("CREATE TABLE t (n INT, v VARIANT); INSERT INTO t VALUES (1, '1')").await;
        let nested = |open: &str, close: &str, depth| format!("{}1{}", open.repeat(depth), close.repeat(depth));
        let shapes: [(usize, &(dyn Fn(usize) -> String + Sync)); 10] = [
            (990, &|size| format!("SELECT {}", joined(size, " + ", |_| "1".into()))),
            (490, &|size| format!("SELECT n FROM t WHERE {}", joined(size, " OR ", |n| format!("n > {n}")))),
            (490, &|size| format!("SELECT 1{}", "::INT".repeat(size))),
            (100, &|size| format!("SELECT {}", joined(size, " + ", |_| "CASE WHEN true THEN 1 END".into()))),
            (490, &|size| joined(size, " UNION ALL ", |_| "SELECT 1".into())),
            (20, &|size| format!("SELECT 1 FROM {}", joined(size, ", ", |n| format!("t t{n}")))),
            (150, &|size| format!("SELECT {}", nested("(", ")", size))),
            (120, &|size| format!("INSERT INTO t VALUES (2, '{}')", nested("[", "]", size))),
            (120, &|size| format!("SELECT parse_json('{}')", nested("[", "]", size))),
            (2_000, &|size| format!("CREATE TABLE wide ({})", joined(size, ", ", |n| format!("c{n} INT")))),
        ];
        let statements = shapes.map(|(within, shape)| (shape(20_000), shape(within)));
        for (past, within) in statements {
            let error = lake.refused(&past).await;
            assert!(["limit", "deep"].iter().any(|word| error.message.contains(word)), "{}: {error}", &past[..60]);
            lake.attempt(&within).await.unwrap_or_else(|error| panic!("{}: {error}", &within[..60]));
            lake.sql("DELETE FROM t WHERE n = 2").await;
        }
    });
}

#[test]
fn a_runaway_query_stops_when_it_is_cancelled() {
    for query in [
        "SELECT count(*) FROM range(1000000000000) WHERE value % 7 = 9",
        "SELECT max(a.value * b.value) FROM range(100000) a, range(100000000) b",
        "WITH RECURSIVE r AS (SELECT 1 AS n UNION ALL SELECT n FROM r) SELECT count(*) FROM r",
        "CREATE TABLE t AS SELECT count(*) AS n FROM range(1000000000000) WHERE value % 7 = 9",
    ] {
        run(async move {
            let lake = Lake::new().await;
            let job = lake.job.clone();
            tokio::spawn(async move {
                tokio::time::sleep(Duration::from_millis(300)).await;
                job.cancel();
            });
            assert_eq!(lake.attempt(query).await.unwrap_err().kind, ErrorKind::Cancelled, "{query}");
            let others_end = async {
                while tokio::runtime::Handle::current().metrics().num_alive_tasks() > 1 {
                    tokio::time::sleep(Duration::from_millis(20)).await;
                }
            };
            assert!(tokio::time::timeout(Duration::from_secs(60), others_end).await.is_ok(), "still running: {query}");
        });
    }
}

#[test]
fn names_and_values_stay_text() {
    run(async {
        let lake = Lake::new().await;
        let (name, text) = (
            |name: &str| format!("`{}`", name.replace('`', "``")),
            |text: &str| format!("'{}'", text.replace('\'', "''")),
        );
        for odd in ["it's", "a\"b", "a`b", "50%2F", "<b>x", "a b#c?d", "x;--", "表é😀", "a=b&c+d"] {
            let (quoted, value) = (name(odd), text(&format!("../{odd}/..")));
            lake.sql(&format!(
                "CREATE TABLE {quoted} ({quoted} STRING COMMENT {value}, n INT) PARTITIONED BY ({quoted});
                INSERT INTO {quoted} VALUES ({value}, 1), ('..', 2); ALTER TABLE {quoted} CREATE BRANCH {quoted};
                UPDATE {quoted}@branch({}) SET n = 3 WHERE {quoted} = {value}; ALTER TABLE {quoted} CREATE TAG {quoted}",
                text(odd)
            ))
            .await;
            let method = Promotion::FastForward;
            let promotion = Promote {
                table: table(odd),
                source: odd.into(),
                target: MAIN.into(),
                method,
                write: WriteOptions::default(),
            };
            lake.app.promote(promotion, &lake.job).await.unwrap();
            assert_eq!(
                lake.rows(&format!("SELECT * FROM {quoted}")).await,
                [".. 2".to_owned(), format!("../{odd}/.. 3")]
            );

            let definition = lake.rows(&format!("SHOW CREATE TABLE {quoted}")).await;
            assert!(lake.files().keys().all(|path| path.starts_with(std::path::Path::new("db.db").join(odd))), "{odd}");
            lake.sql(&format!("DROP TABLE {quoted}; {}", definition[0])).await;
            assert_eq!(lake.rows(&format!("SHOW CREATE TABLE {quoted}")).await, definition);
            lake.sql(&format!("DROP TABLE {quoted}")).await;
        }
        for escape in ["..", "../x", "a/b", "a\\b", "/etc"] {
            assert!(
                lake.refused(&format!("CREATE TABLE {} (n INT)", name(escape)))
                    .await
                    .message
                    .contains("not a valid table name")
            );
        }
    });
}

#[test]
fn mangled_statements_are_refused_or_run_but_never_hit_a_bug() {
    run(async {
        let lake = Lake::new().await;
        lake.sql("CREATE TABLE t (id INT PRIMARY KEY, v STRING); INSERT INTO t VALUES (1, 'a'); ALTER TABLE t CREATE BRANCH b; ALTER TABLE t CREATE TAG x").await;
        let originals = [
            "SELECT * FROM db . t @ branch ( b ) FOR VERSION AS OF 1 WHERE id IN ( 1 , 2 )",
            "SELECT * FROM diff ( 'db.t' , 'tag:x' , 'b:1' ) , `t$branch_b$files`",
            "MERGE INTO t USING t s ON t . id = s . id WHEN MATCHED THEN UPDATE SET v = 'é' WHEN NOT MATCHED THEN INSERT *",
            "CREATE TABLE u ( a MAP < STRING , ARRAY < DECIMAL ( 5 , 2 ) > > NOT NULL , b INT DEFAULT 1 ) WITH ( 'bucket' = '-1' )",
            "ALTER TABLE t CREATE OR REPLACE TAG y AS OF VERSION 'x' RETAIN 3 DAYS",
            "CALL sys . create_tag ( 't' , 'z' , 1 , '12 h' )",
            "INSERT OVERWRITE t PARTITION ( v = 'a' ) ( id ) VALUES ( 1 )",
        ];
        let odd = [
            "''",
            "'",
            "`",
            "0",
            "-1",
            "99999999999999999999",
            "'9999999999999 d'",
            "'$'",
            "':'",
            "'😀:😀'",
            "NULL",
            "\n",
            "/*",
            ";",
        ];
        let words: Vec<_> = originals.iter().flat_map(|text| text.split(' ')).chain(odd).chain(odd).collect();
        let (mut random, mut ran) = (fastrand::Rng::with_seed(11), 0);
        for _ in 0..1500 {
            let mut mangled: Vec<_> = random.choice(originals).unwrap().split(' ').collect();
            for _ in 0..random.usize(1..3) {
                let start = random.usize(..mangled.len());
                mangled.splice(
                    start..start + random.usize(..2),
                    random.choice(&words).copied().filter(|_| random.u8(..4) > 0),
                );
            }
            let script = mangled.join(" ");
            let write = WriteOptions { mode: WriteMode::DryRun, ..WriteOptions::default() };
            match lake.attempt_in(&mut crate::harness::scope(), &format!("{script}\n; USE db"), write).await {
                Ok(_) => ran += 1,
                Err(error) => assert_ne!(error.kind, ErrorKind::Internal, "{script}: {error}"),
            }
        }
        assert!(ran > 20, "only {ran} ran");
    });
}

#[test]
fn a_duration_is_its_number_times_its_unit() {
    run(async {
        let lake = Lake::new().await;
        lake.sql("CREATE TABLE t AS SELECT 1 AS n; ALTER TABLE t CREATE TAG x").await;
        let now = || std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as i64;
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..40 {
            let (unit, millis) = random
                .choice([("d", 86_400_000), ("HOURS", 3_600_000), ("min", 60_000), ("s", 1000), ("ms", 1)])
                .unwrap();
            let (number, space, before) = (random.i64(1..5000), " ".repeat(random.usize(..3)), now());
            lake.sql(&format!("CALL sys.replace_tag('t', 'x', 1, '{number}{space}{unit}')")).await;
            let created = lake.history("t").await.tags[0].expires_millis.unwrap() - number * millis;
            assert!((before - 1..=now() + 1).contains(&created), "{number}{space}{unit}");
        }
    });
}

#[test]
fn a_comment_never_swallows_the_next_line() {
    run(async {
        let lake = Lake::new().await;
        lake.sql("CREATE TABLE t (n INT); INSERT INTO t VALUES (1), (2), (3)").await;
        assert!(lake.refused("DELETE FROM t -- one\rWHERE n = 1").await.message.contains("carriage return"));
        lake.sql("DELETE FROM t -- one\r\nWHERE n = 1").await;
        assert_eq!(lake.rows("SELECT count(*) FROM t").await, ["2"]);
    });
}
