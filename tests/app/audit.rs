//! Seeded runs in which transfers between accounts race with merges, compaction, schema changes and
//! kills. Whatever happens, every snapshot must hold the same total, and every acknowledged transfer.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anabranch_model::*;

use crate::harness::{Lake, command_line, run};

const ACCOUNTS: usize = 4;
const TOTAL: &str = "400";

fn rounds(usual: u64) -> u64 {
    std::env::var("AUDIT_SCALE").map_or(usual, |scale| usual * scale.parse::<u64>().unwrap())
}

async fn bank(key: &str) -> Lake {
    let lake = Lake::new().await;
    lake.sql(&format!(
        "CREATE TABLE t (id INT {key}, balance INT, moves INT); INSERT INTO t VALUES (0, 100, 0), (1, 100, 0), (2, 100, 0), (3, 100, 0)"
    ))
    .await;
    lake
}

fn transfer(table: &str, random: &mut fastrand::Rng) -> String {
    let (from, amount) = (random.usize(..ACCOUNTS), random.u32(1..50));
    let to = (from + random.usize(1..ACCOUNTS)) % ACCOUNTS;
    format!(
        "UPDATE db.{table} SET balance = balance + if(id = {to}, {amount}, -{amount}), moves = moves + if(id = {to}, 1, 0) WHERE id IN ({from}, {to})"
    )
}

/// Returns the number of transfers on main.
async fn audit(lake: &Lake) -> u64 {
    for commit in lake.history("t").await.commits {
        let version = format!("t@branch({}) VERSION AS OF {}", commit.branch, commit.snapshot_id);
        assert_eq!(lake.rows(&format!("SELECT sum(balance) FROM {version}")).await, [TOTAL], "{version}");
    }
    lake.rows("SELECT sum(moves) FROM t").await[0].parse().unwrap()
}

#[test]
fn racing_threads_keep_the_total_and_every_acknowledged_transfer() {
    run(async {
        for (seed, key) in (0..rounds(2)).zip(["PRIMARY KEY", ""].into_iter().cycle()) {
            let lake = Arc::new(bank(key).await);
            let work = |worker: u64| {
                let (lake, mut random) = (lake.clone(), fastrand::Rng::with_seed(seed * 100 + worker));
                tokio::spawn(async move {
                    let mut acknowledged = 0;
                    for round in 0..5 {
                        let name = format!("w{worker}_{round}");
                        match random.u8(..6) {
                            0 => _ = lake.sql("CALL sys.compact('t')").await,
                            1 => _ = lake.sql(&format!("ALTER TABLE t ADD COLUMN {name} INT")).await,
                            2 | 3 => {
                                let change = transfer(&format!("t@branch({name})"), &mut random);
                                lake.sql(&format!("ALTER TABLE t CREATE BRANCH {name}; {change}")).await;
                                match lake.attempt(&format!("CALL sys.fast_forward('t', '{name}')")).await {
                                    Ok(_) => acknowledged += 1,
                                    Err(error) => assert_eq!(error.kind, ErrorKind::Conflict, "{error}"),
                                }
                            }
                            _ => acknowledged += lake.attempt(&transfer("t", &mut random)).await.map(|_| 1).unwrap(),
                        }
                    }
                    acknowledged
                })
            };
            let acknowledged: u64 = futures::future::try_join_all((0..4).map(work)).await.unwrap().iter().sum();
            assert_eq!(audit(&lake).await, acknowledged, "seed {seed}");
        }
    });
}

#[test]
fn two_promotions_at_once_both_land() {
    run(async {
        let lake = bank("PRIMARY KEY").await;
        for (branch, from, to) in [("a", 0, 1), ("b", 2, 3)] {
            lake.sql(&format!(
                "ALTER TABLE t CREATE BRANCH {branch};
                UPDATE t@branch({branch}) SET balance = if(id = {to}, 150, 50), moves = if(id = {to}, 1, 0) WHERE id IN ({from}, {to})"
            ))
            .await;
        }
        futures::join!(lake.sql("CALL sys.merge_branch('t', 'a')"), lake.sql("CALL sys.merge_branch('t', 'b')"));
        assert_eq!(audit(&lake).await, 2);
    });
}

#[test]
fn a_write_to_a_branch_that_was_renamed_or_dropped_lands_nowhere() {
    run(async {
        for action in ["RENAME BRANCH b TO c", "DROP BRANCH b"] {
            let lake = bank("").await;
            lake.sql("ALTER TABLE t CREATE BRANCH b").await;
            let review = lake.review("INSERT INTO t@branch(b) VALUES (9, 1, 1)").await;
            lake.sql(&format!("ALTER TABLE t {action}")).await;
            assert!(lake.commit(&review).await.unwrap_err().message.contains("no branch 'b'"));
            assert!(!lake.file("t/branch/branch-b").exists());
            assert_eq!(audit(&lake).await, 0);
        }
    });
}

#[test]
fn a_killed_process_loses_nothing_that_it_acknowledged_and_its_files_are_swept() {
    run(async {
        let (lake, mut random, mut on_main) = (bank("").await, fastrand::Rng::with_seed(3), 0);
        for _ in 0..rounds(8) {
            let script: Vec<_> = (0..200).map(|_| transfer("t", &mut random)).collect();
            let mut process =
                command_line(&lake).args(["sql", &script.join(";")]).stdout(Stdio::piped()).spawn().unwrap();
            let mut lines = std::io::BufRead::lines(std::io::BufReader::new(process.stdout.take().unwrap()));
            lines.next().unwrap().unwrap();
            std::thread::sleep(Duration::from_micros(random.u64(..80_000)));
            process.kill().unwrap();
            process.wait().unwrap();
            let acknowledged = on_main + 1 + lines.count() as u64;
            on_main = lake.rows("SELECT sum(moves) FROM t").await[0].parse().unwrap();
            assert!(
                (acknowledged..=acknowledged + 1).contains(&on_main),
                "{on_main} transfers, {acknowledged} acknowledged"
            );
        }
        assert!(command_line(&lake).args(["sql", &transfer("t", &mut random)]).output().unwrap().status.success());
        assert_eq!(audit(&lake).await, on_main + 1);
        let count = |part: &str| lake.files().into_keys().filter(|path| path.to_string_lossy().contains(part)).count();
        assert_eq!((count("manifest-list-"), count("data-")), (count("snapshot-") * 2, count("snapshot-")));
    });
}
