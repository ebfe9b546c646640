//! Any text as a script or, by its first character, as a version, a duration or a table's name. None may hit a bug.
#![no_main]

#[allow(dead_code)]
#[path = "../app/harness.rs"]
mod harness;

use std::sync::LazyLock;

use anabranch_model::{ErrorKind, SplitSql};
use harness::Lake;

static APP: LazyLock<(tokio::runtime::Runtime, Lake)> = LazyLock::new(|| {
    let runtime = anabranch_app::runtime().unwrap();
    let lake = runtime.block_on(runtime.spawn(async {
        let lake = Lake::new().await;
        lake.sql("CREATE TABLE t AS SELECT 1 AS n; ALTER TABLE t CREATE BRANCH b; ALTER TABLE t CREATE TAG x").await;
        lake
    }));
    (runtime, lake.unwrap())
});

async fn attempt(lake: &Lake, text: String) -> anabranch_model::Result<()> {
    let quoted = |rest: &str| format!("'{}'", rest.replace('\\', "\\\\").replace('\'', "''"));
    let statement = match text.split_at_checked(1) {
        Some(("1", version)) => format!("SELECT 1 FROM diff('t', {}, 'main')", quoted(version)),
        Some(("2", duration)) => format!("CALL sys.replace_tag('t', 'x', 1, {})", quoted(duration)),
        Some(("3", name)) => format!("CALL sys.replace_tag({}, 'x', 1)", quoted(name)),
        // It is only parsed, since a statement can take any time to run.
        _ => return lake.app.split_sql(SplitSql { script: text }, &lake.job).await.map(drop),
    };
    lake.attempt(&statement).await.map(drop)
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (runtime, lake) = &*APP;
    if let Err(error) = runtime.block_on(runtime.spawn(attempt(lake, text.to_owned()))).unwrap() {
        assert_ne!(error.kind, ErrorKind::Internal, "{error}");
    }
});
