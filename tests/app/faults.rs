//! Every operation, with each of its storage calls failed in turn. By default that is every call
//! that changes a file and a sample of the reads; with `ALL_FAULTS` set, every call.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anabranch_app::{App, Fault, Interceptor};
use anabranch_model::*;

use crate::harness::{Lake, line, run, scope, table};

const SAMPLED_READS: usize = 3;

/// `t` is keyed, and its branch `ahead` can be fast-forwarded. `plain` and its branch `side` have both moved.
const SETTING: &str = "
    CREATE TABLE t (id INT PRIMARY KEY, n INT); INSERT INTO t VALUES (1, 1), (2, 2); INSERT INTO t VALUES (3, 3);
    ALTER TABLE t CREATE TAG first AS OF VERSION 1; ALTER TABLE t CREATE BRANCH ahead;
    INSERT INTO t@branch(ahead) VALUES (4, 4); INSERT INTO t@branch(ahead) VALUES (5, 5);
    CREATE TABLE plain (id INT, n INT); INSERT INTO plain VALUES (1, 1), (2, 2); ALTER TABLE plain CREATE BRANCH side;
    INSERT INTO plain@branch(side) VALUES (7, 7); INSERT INTO plain VALUES (8, 8)";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Failure {
    Error,
    ErrorAfterEffect,
    /// This call and every later one fails, so nothing is cleaned up.
    Crash,
}

/// Everything that a user can see: each branch's columns, rows and commits, and each tag's rows.
type Seen = BTreeMap<String, Vec<String>>;

async fn see(lake: &Lake) -> Seen {
    let (mut seen, database) = (Seen::new(), DatabaseId { catalog: "paimon".into(), database: "db".into() });
    for TableEntry { name, .. } in lake.app.list_tables(database, &lake.job).await.unwrap() {
        let history = lake.history(&name).await;
        let tags = history.tags.into_iter().map(|tag| Version::Tag { branch: tag.branch, tag: tag.name });
        for version in history.branches.into_iter().map(|branch| Version::head(branch.name)).chain(tags) {
            let of = TableVersion { table: table(&name), version: version.clone() };
            let rows = lake.app.open_rows(of.clone(), &lake.job).await.unwrap();
            let mut lines = lake.lines(&rows).await;
            lines.sort();
            lines.push(line(&rows.columns.into_iter().map(|column| Some(column.name)).collect::<Vec<_>>()));
            lines.push(format!("snapshot {:?}", lake.app.describe_table(of, &lake.job).await.unwrap().snapshot_id));
            seen.insert(format!("{name} {version:?}"), lines);
        }
    }
    seen
}

/// Pins are left out: one that a failure leaves behind holds only a committed snapshot.
fn file_count(lake: &Lake) -> usize {
    let is_hint_or_pin = |path: &str| ["anabranch-pin-", "LATEST", "EARLIEST"].iter().any(|part| path.contains(part));
    lake.files().into_keys().filter(|path| !is_hint_or_pin(&path.to_string_lossy())).count()
}

/// In an app of its own, as after a restart.
async fn perform(lake: &Lake, operation: &str, interceptor: Option<Interceptor>) -> Result<()> {
    let app: App = lake.another_app(interceptor);
    let (job, write) = (Job::default(), WriteOptions::default());
    let outcome = match operation.strip_prefix("import into ") {
        Some(name) => {
            let request = crate::import::of(lake, "id,n\n20,20\n21,21\n");
            app.import(
                Import { target: ImportTarget { table: table(name), ..request.target.clone() }, ..request },
                &job,
            )
            .await
            .map(drop)
        }
        None => {
            let statement = SqlStatement { text: operation.to_owned(), start: Position { line: 1, column: 1 } };
            app.run_sql(RunSql { statement, scope: scope(), write, engine: SqlEngine::Local }, &job).await.map(drop)
        }
    };
    app.close().await;
    outcome
}

/// Counts the calls of one kind, and fails the one with this number.
fn failing(changes: bool, number: usize, failure: Failure, count: Arc<AtomicUsize>) -> Option<Interceptor> {
    Some(Arc::new(move |verb, _| {
        let is_counted = changes != (verb.starts_with("read") || verb == "open");
        let calls = count.fetch_add(usize::from(is_counted), Ordering::SeqCst) + usize::from(is_counted);
        match failure {
            Failure::Crash => (calls >= number).then_some(Fault::BeforeEffect),
            // A clean-up that fails is a second failure.
            _ if !is_counted || calls != number || verb == "discard" => None,
            Failure::Error => Some(Fault::BeforeEffect),
            Failure::ErrorAfterEffect => Some(Fault::AfterEffect),
        }
    }))
}

/// `has_steps` allows a state between the old and the new, from which a retry must finish.
async fn survives_every_fault(setting: &Lake, operation: &str, has_steps: bool) {
    let (old, old_files) = (see(setting).await, file_count(setting));
    let is_thorough = std::env::var_os("ALL_FAULTS").is_some();
    let mut trials = 0;
    for changes in [true, false] {
        let (clean, calls) = (setting.copy(), Arc::new(AtomicUsize::new(0)));
        perform(&clean, operation, failing(changes, usize::MAX, Failure::Error, calls.clone())).await.unwrap();
        let (new, new_files, calls) = (see(&clean).await, file_count(&clean), calls.load(Ordering::SeqCst));
        assert!(old != new && calls > 0, "{operation} does nothing");
        let mut numbers: Vec<_> = (1..=calls).collect();
        fastrand::Rng::with_seed(7).shuffle(&mut numbers);
        numbers.truncate(if changes || is_thorough { calls } else { SAMPLED_READS });
        for number in numbers {
            for failure in [Failure::Error, Failure::ErrorAfterEffect, Failure::Crash] {
                let lake = setting.copy();
                let outcome = perform(&lake, operation, failing(changes, number, failure, Arc::default())).await;
                let (now, trial) = (
                    see(&lake).await,
                    format!(
                        "{operation}: {failure:?} at {} {number}: {outcome:?}",
                        if changes { "change" } else { "read" }
                    ),
                );
                trials += 1;
                if outcome.is_ok() {
                    assert_eq!(now, new, "acknowledged, but not done: {trial}");
                    continue;
                }
                if now == old && failure != Failure::Crash {
                    assert_eq!(file_count(&lake), old_files, "staged files were left: {trial}");
                } else if now != old && now != new {
                    let is_untouched = |(name, lines): (&String, &Vec<String>)| {
                        new.get(name) != Some(lines) || now.get(name) == Some(lines)
                    };
                    assert!(has_steps && old.iter().all(is_untouched), "neither old nor new: {trial}\n{now:#?}");
                }
                if now != new {
                    perform(&lake, operation, None)
                        .await
                        .unwrap_or_else(|error| panic!("no retry after {trial}: {error}"));
                    assert_eq!(see(&lake).await, new, "after a retry of {trial}");
                    assert_eq!(file_count(&lake), new_files, "staged files outlived a retry of {trial}");
                } else {
                    assert!(failure == Failure::Crash || has_steps, "done, but reported as failed: {trial}");
                }
            }
        }
    }
    println!("{trials} faults: {operation}");
}

fn check(operations: &'static [&'static str], has_steps: bool) {
    run(async move {
        let setting = Lake::new().await;
        setting.sql(SETTING).await;
        for operation in operations {
            survives_every_fault(&setting, operation, has_steps).await;
        }
    });
}

#[test]
fn row_writes() {
    check(
        &[
            "INSERT INTO plain VALUES (9, 9)",
            "INSERT OVERWRITE plain@branch(side) VALUES (9, 9)",
            "UPDATE plain SET n = n + 1 WHERE id = 1",
            "MERGE INTO t USING (VALUES (1), (9)) s(id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET n = n + 1 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 0)",
            "import into t",
            "CALL sys.compact('t')",
        ],
        false,
    );
}

#[test]
fn new_tables_schemas_branches_and_tags() {
    check(
        &[
            "CREATE TABLE copy AS SELECT * FROM t",
            "import into fresh",
            "ALTER TABLE t ADD COLUMN note STRING",
            "ALTER TABLE t CREATE BRANCH old AS OF VERSION 'first'",
            "ALTER TABLE t RENAME BRANCH ahead TO further",
            "ALTER TABLE t DROP BRANCH ahead",
            "ALTER TABLE t CREATE TAG second",
            "ALTER TABLE t DROP TAG first",
            "CALL sys.replace_tag('t', 'first')",
        ],
        false,
    );
}

#[test]
fn promotions_and_going_back() {
    check(
        &[
            "CALL sys.merge_branch('plain', 'side')",
            "CALL sys.replace_branch('plain', 'side')",
            "CALL sys.rollback_to_as_latest('t', 'first')",
            "CALL sys.revert('t', 2)",
        ],
        false,
    );
}

#[test]
fn operations_of_several_steps() {
    check(&["CALL sys.fast_forward('t', 'ahead')", "ALTER TABLE t RENAME TAG first TO earliest"], true);
}

#[test]
fn a_sweep_spares_a_living_review_and_committed_files() {
    run(async {
        let lake = Lake::new().await;
        lake.sql("CREATE TABLE plain (id INT, n INT)").await;
        let review = lake.review("INSERT INTO plain VALUES (1, 1)").await;
        let journals = crate::harness::files_under(&lake.path("home/staged"));
        assert!(!journals.is_empty());
        perform(&lake, "INSERT INTO plain VALUES (2, 2)", None).await.unwrap();
        lake.commit(&review).await.unwrap();
        // As when a home folder is restored from a backup.
        journals
            .iter()
            .for_each(|(name, content)| std::fs::write(lake.path("home/staged").join(name), content).unwrap());
        perform(&lake, "INSERT INTO plain VALUES (3, 3)", None).await.unwrap();
        assert_eq!(lake.rows("SELECT id FROM plain").await, ["1", "2", "3"]);
        assert!(crate::harness::files_under(&lake.path("home/staged")).is_empty());
    });
}
