//! The command line as a program sees it, and the SQL in the manual.

use crate::harness::{Lake, command_line, root, run};

/// Whether it succeeded, its standard output, and its standard error.
fn anabranch(lake: &Lake, arguments: &[&str]) -> (bool, String, String) {
    let output = command_line(lake).args(arguments).output().unwrap();
    (output.status.success(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn results_go_to_standard_output_and_everything_else_to_standard_error() {
    run(async {
        let lake = Lake::new().await;
        let script = "-- A comment first\nUSE db; CREATE TABLE t (id INT PRIMARY KEY, s STRING); INSERT INTO t VALUES (1, ''), (2, NULL); SELECT * FROM t";
        assert_eq!(anabranch(&lake, &["sql", script, "--format", "csv", "-m", "First rows"]).1, "id,s\n1,\"\"\n2,\n");
        assert_eq!(
            anabranch(&lake, &["sql", "--format", "json", "SELECT * FROM db.t WHERE id = 2"]).1,
            "{\"id\":2,\"s\":null}\n"
        );
        assert_eq!(anabranch(&lake, &["sql", "CALL sys.create_tag('db.t', 'x')"]).1, "OK\n");
        assert!(anabranch(&lake, &["sql", "DELETE FROM db.t", "--dry-run"]).1.contains("2 deleted"));
        assert!(anabranch(&lake, &["sql", "DELETE FROM db.t WHERE id = 1"]).1.contains("1 deleted"));
        assert_eq!(
            anabranch(&lake, &["diff", "db.t", "x", "main", "--format", "csv"]).1,
            "_change,id,s\ndelete,1,\"\"\n"
        );
        let log = anabranch(&lake, &["log", "db.t"]).1;
        assert!(log.contains("First rows") && log.contains("tag:x"), "{log}");
        assert!(!anabranch(&lake, &["sql", "SELECT chr(27) || '[2J'"]).1.contains('\x1b'));
    });
}

#[test]
fn a_script_stops_at_its_first_error_and_a_syntax_error_runs_nothing() {
    run(async {
        let lake = Lake::new().await;
        lake.sql("CREATE TABLE t (id INT)").await;
        for (script, cause, rows) in [
            ("INSERT INTO db.t VALUES (1);\nSELECT * FORM db.t", "line 2", "0"),
            (
                "INSERT INTO db.t VALUES (1);\n  SELECT nope FROM db.t; INSERT INTO db.t VALUES (2)",
                "'nope'. (line 2, column 10)",
                "1",
            ),
        ] {
            let (succeeded, _, errors) = anabranch(&lake, &["sql", script]);
            assert!(!succeeded && errors.contains(cause), "{errors}");
            assert_eq!(lake.rows("SELECT count(*) FROM t").await, [rows]);
        }
    });
}

#[test]
fn an_absent_warehouse_is_empty_and_an_unreadable_one_is_named() {
    run(async {
        let lake = Lake::new().await;
        std::fs::remove_dir_all(lake.warehouse()).unwrap();
        assert_eq!(anabranch(&lake, &["sql", "SHOW DATABASES", "--format", "csv"]).1, "database\n");
        assert!(!lake.warehouse().exists());
        std::fs::write(lake.warehouse(), "").unwrap();
        let (succeeded, _, errors) = anabranch(&lake, &["sql", "SHOW DATABASES"]);
        assert!(!succeeded && errors.contains("Cannot read the folder"), "{errors}");
    });
}

#[test]
fn the_manuals_sql_runs() {
    run(async {
        for page in ["docs/sql.md", "docs/branches.md"] {
            let (lake, text) = (Lake::new().await, std::fs::read_to_string(root().join(page)).unwrap());
            let examples: Vec<_> =
                text.split("```sql\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
            assert!(examples.len() > 3, "{page}");
            let (succeeded, _, errors) = anabranch(&lake, &["sql", &examples.concat()]);
            assert!(succeeded, "{page}: {errors}");
        }
    });
}
