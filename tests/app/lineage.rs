//! History, tags and undo where snapshots have expired, are damaged, or come from another engine.

use anabranch_model::*;

use crate::harness::{Lake, run};

const THREE_COMMITS: &str =
    "CREATE TABLE t (id INT); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2); INSERT INTO t VALUES (3)";

/// What Java's expiry does to the snapshot files.
fn expire(lake: &Lake, folder: &str, ids: std::ops::RangeInclusive<i64>) {
    ids.for_each(|id| std::fs::remove_file(lake.file(&format!("{folder}/snapshot/snapshot-{id}"))).unwrap());
}

/// `branch:id<parents`, with `~` after a gap.
fn graph(history: &History) -> Vec<String> {
    let name = |commit: &Commit| format!("{}:{}", commit.branch, commit.snapshot_id);
    let parent = |key: &String| history.commits.iter().find(|commit| commit.key == *key).map_or("?".to_owned(), name);
    let line = |commit: &Commit| {
        format!(
            "{}<{}{}",
            name(commit),
            if commit.follows_gap { "~" } else { "" },
            commit.parents.iter().map(parent).collect::<Vec<_>>().join("+")
        )
    };
    history.commits.iter().map(line).collect()
}

#[test]
fn the_graph_shows_forks_merges_and_expired_history() {
    run(async {
        let lake = Lake::new().await;
        lake.sql(&format!(
            "{THREE_COMMITS}; ALTER TABLE t CREATE BRANCH b AS OF VERSION 1; INSERT INTO t@branch(b) VALUES (4)"
        ))
        .await;
        lake.sql("CALL sys.merge_branch('db.t', 'b'); INSERT INTO t@branch(b) VALUES (5); INSERT INTO t VALUES (6)")
            .await;
        assert_eq!(
            graph(&lake.history("t").await),
            [
                "main:5<main:4",
                "b:3<b:2",
                "main:4<main:3+b:2",
                "b:2<main:1",
                "main:3<main:2",
                "main:2<main:1",
                "main:1<"
            ]
        );

        expire(&lake, "t", 1..=4);
        expire(&lake, "t/branch/branch-b", 1..=2);
        let history = lake.history("t").await;
        assert_eq!(graph(&history), ["main:5<main:4", "b:3<b:2", "main:4<~main:1+b:2", "b:2<main:1", "main:1<"]);
        assert_eq!((history.branches[1].ahead, history.branches[1].behind, history.tags.len()), (1, 4, 0));
        lake.sql("CALL sys.merge_branch('db.t', 'b')").await;
        assert_eq!(lake.rows("SELECT * FROM t").await, ["1", "2", "3", "4", "5", "6"]);
    });
}

#[test]
fn a_branch_made_as_java_makes_it_has_a_lineage_and_holds_its_tag() {
    run(async {
        let lake = Lake::new().await;
        lake.sql(&format!("{THREE_COMMITS}; ALTER TABLE t CREATE TAG x AS OF VERSION 2")).await;
        for file in ["schema/schema-0", "snapshot/snapshot-2", "tag/tag-x"] {
            let copy = lake.file("t/branch/branch-java").join(file);
            std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
            std::fs::copy(lake.file("t").join(file), copy).unwrap();
        }
        expire(&lake, "t", 1..=2);
        lake.sql("INSERT INTO t@branch(java) VALUES (9)").await;
        assert_eq!(graph(&lake.history("t").await), ["java:3<main:2", "main:3<main:2", "main:2<~"]);
        assert!(lake.refused("CALL sys.delete_tag('db.t', 'x')").await.message.contains("'java'"));

        // Without the tag, nothing proves where the two parted, and a guess could double rows.
        std::fs::rename(lake.file("t/tag/tag-x"), lake.path("tag-x")).unwrap();
        assert!(lake.refused("CALL sys.merge_branch('db.t', 'java')").await.hint.unwrap().contains("replace_branch"));
        std::fs::rename(lake.path("tag-x"), lake.file("t/tag/tag-x")).unwrap();
        lake.sql("CALL sys.merge_branch('db.t', 'java')").await;
        assert_eq!(lake.rows("SELECT * FROM t").await, ["1", "2", "3", "9"]);
    });
}

#[test]
fn a_tag_outlives_its_snapshot_and_replace_tag_writes_only_its_own_file() {
    run(async {
        let lake = Lake::new().await;
        lake.sql(&format!("{THREE_COMMITS}; CALL sys.create_tag('db.t', 'old', 1, '1d'); CALL sys.create_tag('db.t', 'two', 2); CALL sys.create_tag('db.t', 'x')")).await;
        let tag = |name: &str| {
            serde_json::from_slice::<serde_json::Value>(
                &std::fs::read(lake.file(&format!("t/tag/tag-{name}"))).unwrap(),
            )
            .unwrap()
        };
        assert_eq!(
            (tag("old")["tagTimeRetained"].to_string(), tag("old")["tagCreateTime"].as_array().unwrap().len()),
            ("86400.000000000".to_owned(), 7)
        );
        let snapshot = std::fs::read(lake.file("t/snapshot/snapshot-1")).unwrap();
        expire(&lake, "t", 1..=1);

        let mut expected = lake.files();
        lake.sql("CALL sys.replace_tag('db.t', 'x', 1)").await;
        expected.insert("db.db/t/tag/tag-x".into(), snapshot);
        assert!(expected == lake.files());

        std::fs::write(lake.file("t/snapshot/snapshot-2"), "{\"version\":").unwrap();
        assert!(lake.refused("CALL sys.replace_tag('db.t', 'x', 2)").await.message.contains("snapshot-2 is damaged"));
        lake.sql("CALL sys.create_branch('db.t', 'b', 'old'); INSERT INTO t@branch(b) VALUES (7)").await;
        assert_eq!(lake.rows("SELECT * FROM t@branch(b)").await, ["1", "7"]);
    });
}

#[test]
fn an_interrupted_fast_forward_is_finished_by_another_or_by_a_merge() {
    run(async {
        for (meanwhile, finish, rows) in
            [("SELECT 1", "fast_forward", 5), ("INSERT INTO t VALUES (6)", "merge_branch", 6)]
        {
            let lake = Lake::new().await;
            lake.sql(&format!("{THREE_COMMITS}; ALTER TABLE t CREATE BRANCH b; INSERT INTO t@branch(b) VALUES (4); INSERT INTO t@branch(b) VALUES (5)")).await;
            std::fs::copy(lake.file("t/branch/branch-b/snapshot/snapshot-4"), lake.file("t/snapshot/snapshot-4"))
                .unwrap();
            lake.sql(&format!("{meanwhile}; CALL sys.{finish}('db.t', 'b')")).await;
            assert_eq!(lake.rows("SELECT count(*), max(id) FROM t").await, [format!("{rows} {rows}")]);
        }
    });
}

#[test]
fn a_restore_never_names_a_file_that_the_branch_has_removed() {
    run(async {
        let lake = Lake::new().await;
        lake.sql(THREE_COMMITS).await;
        let removed = lake.rows("SELECT file_path FROM t$files").await;
        lake.sql("INSERT OVERWRITE t VALUES (0); CALL sys.rollback_to_as_latest('db.t', snapshot_id => 3)").await;
        expire(&lake, "t", 1..=4);
        removed.iter().for_each(|path| std::fs::remove_file(path).unwrap());
        assert_eq!(lake.rows("SELECT * FROM t").await, ["1", "2", "3"]);
    });
}

#[test]
fn a_table_with_no_snapshots_has_no_tags_or_branches() {
    run(async {
        let lake = Lake::new().await;
        lake.sql("CREATE TABLE t (id INT) WITH ('owner' = 'format-table')").await;
        let schema = lake.file("t/schema/schema-0");
        std::fs::write(&schema, std::fs::read_to_string(&schema).unwrap().replace("owner", "type")).unwrap();
        for statement in [
            "CALL sys.replace_tag('db.t', 'x')",
            "CALL sys.create_branch('db.t', 'b')",
            "ALTER TABLE t CREATE BRANCH b",
            "INSERT INTO t VALUES (1)",
        ] {
            assert!(lake.refused(statement).await.message.contains("'format-table'"), "{statement}");
        }
    });
}

#[test]
fn each_operation_can_be_undone_from_the_activity_log() {
    run(async {
        let lake = Lake::new().await;
        lake.sql(&format!("{THREE_COMMITS}; CALL sys.create_tag('db.t', 'x', 1, '9 d'); ALTER TABLE t CREATE BRANCH b; DELETE FROM t@branch(b) WHERE id = 1")).await;
        let look = async || {
            let mut seen = Vec::new();
            for query in [
                "SELECT * FROM t",
                "SELECT * FROM t@branch(b)",
                "SELECT * FROM t$tags WHERE tag_name NOT LIKE 'anabranch%'",
                "SELECT branch_name FROM t$branches",
                "DESCRIBE t",
            ] {
                seen.push(lake.rows(query).await);
            }
            seen
        };
        let before = look().await;
        for statement in [
            "CALL sys.fast_forward('db.t', 'b')",
            "UPDATE t SET id = id * 10",
            "TRUNCATE TABLE t",
            "ALTER TABLE t DROP BRANCH b",
            "ALTER TABLE t CREATE OR REPLACE BRANCH b",
            "ALTER TABLE t RENAME BRANCH b TO c",
            "ALTER TABLE t CREATE BRANCH c",
            "ALTER TABLE t DELETE TAG x",
            "CALL sys.replace_tag('db.t', 'x')",
            "ALTER TABLE t RENAME TAG x TO y",
            "ALTER TABLE t CREATE TAG y",
            "ALTER TABLE t ADD COLUMN c INT",
            "ALTER TABLE t RENAME TO u",
            "CALL sys.replace_branch('db.t', 'b')",
        ] {
            lake.sql(statement).await;
            let latest = lake.app.list_activity(ListActivity { limit: 1 }, &lake.job).await.unwrap().remove(0);
            assert_eq!(latest.statement.as_deref(), Some(statement));
            lake.app
                .undo(UndoActivity { id: latest.id, write: WriteOptions::default() }, &lake.job)
                .await
                .unwrap_or_else(|error| panic!("{statement}: {error}"));
            assert_eq!(look().await, before, "{statement}");
        }
    });
}
