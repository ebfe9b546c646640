//! What is kept on this computer: that two copies of the app can share it, and that each stored
//! format still opens. The files in `tests/formats` are never edited; a new format adds its own.

use anabranch_app::{App, Home};
use anabranch_model::*;

use crate::harness::{Lake, files_under, local, root, run, table};

fn form(connection: Connection) -> ConnectionForm {
    ConnectionForm { connection, secret_values: Options::new(), replaces: None }
}

#[test]
fn two_copies_of_the_app_lose_nothing_of_each_others() {
    run(async {
        let lake = Lake::new().await;
        let apps = [lake.another_app(None), lake.another_app(None)];
        let work = |(copy, app): (usize, &App)| {
            let (app, folder) = (app.clone(), lake.path("elsewhere"));
            tokio::spawn(async move {
                let job = Job::default();
                app.write_state(WriteState { name: "edits".into(), json: Some(copy.to_string()) }, &job).await.unwrap();
                for round in 0..10 {
                    let name = format!("c{copy}_{round}");
                    app.save_connection(form(local(&name, &folder)), &job).await.unwrap();
                    let database = DatabaseId { catalog: "paimon".into(), database: name };
                    app.manage(Manage::CreateDatabase { database }, &job).await.unwrap();
                }
                assert_eq!(
                    app.read_state(StateName { name: "edits".into() }, &job).await.unwrap(),
                    Some(copy.to_string())
                );
            })
        };
        futures::future::try_join_all(apps.iter().enumerate().map(work).collect::<Vec<_>>()).await.unwrap();
        assert_eq!(lake.app.saved_connections().unwrap().len(), 20);
        assert_eq!(lake.app.list_activity(ListActivity { limit: 100 }, &lake.job).await.unwrap().len(), 21);
    });
}

#[test]
fn a_read_only_connection_refuses_every_change() {
    run(async {
        let lake = Lake::new().await;
        lake.sql("CREATE TABLE t AS SELECT 1 AS n; ALTER TABLE t CREATE BRANCH b; INSERT INTO t@branch(b) VALUES (2); ALTER TABLE t CREATE TAG x").await;
        lake.app.attach(Connection { read_only: true, ..local("safe", &lake.warehouse()) }, None).unwrap();
        assert_eq!(lake.rows("SELECT * FROM safe.db.t").await, ["1"]);
        for statement in [
            "INSERT INTO safe.db.t VALUES (1)",
            "CREATE TABLE safe.db.u (n INT)",
            "CREATE DATABASE safe.other",
            "DROP DATABASE safe.db CASCADE",
            "DROP TABLE safe.db.t",
            "ALTER TABLE safe.db.t RENAME TO u",
            "ALTER TABLE safe.db.t ADD COLUMN m INT",
            "ALTER TABLE safe.db.t CREATE BRANCH c",
            "ALTER TABLE safe.db.t DROP BRANCH b",
            "ALTER TABLE safe.db.t RENAME TAG x TO y",
            "CALL sys.fast_forward('safe.db.t', 'b')",
        ] {
            assert!(lake.refused(statement).await.message.contains("read-only"), "{statement}");
        }
    });
}

#[test]
fn a_query_name_cannot_leave_its_folder_or_replace_another() {
    run(async {
        let lake = Lake::new().await;
        let save = async |name: &str, replaces: Option<&str>| {
            let query = SavedQuery { name: name.to_owned(), text: format!("SELECT '{name}'") };
            lake.app
                .save_query(SaveQuery { query, replaces: replaces.map(String::from) }, &lake.job)
                .await
                .map_err(|error| error.kind)
        };
        assert_eq!(save("../up", None).await, Err(ErrorKind::Invalid));
        assert_eq!((save("a", None).await, save("A", None).await), (Ok(()), Err(ErrorKind::AlreadyExists)));
        save("b", Some("a")).await.unwrap();
        assert_eq!(Vec::from_iter(files_under(&lake.path("home/queries"))), [("b.sql".into(), b"SELECT 'b'".to_vec())]);
        std::fs::write(lake.path("home/queries/unreadable.sql"), b"\xff\xfeS\0").unwrap();
        assert_eq!(save("unreadable", None).await, Err(ErrorKind::AlreadyExists));
    });
}

#[test]
fn format_1_opens() {
    run(async {
        let lake = Lake::new().await;
        let warehouse = lake.app.list_catalogs((), &lake.job).await.unwrap().remove(0).connection.location;
        std::fs::remove_file(lake.path("home/activity.jsonl")).unwrap();
        for (path, mut content) in files_under(&root().join("tests/formats/1")) {
            if path.starts_with("home") {
                content = String::from_utf8(content).unwrap().replace("WAREHOUSE", &warehouse).into_bytes();
            }
            let path = lake.path("").join(path);
            std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, content)).unwrap();
        }
        let (app, job) = (App::for_window(Home::at(lake.path("home")), None).await.unwrap(), &lake.job);
        let catalogs = app.list_catalogs((), job).await.unwrap();
        let remote = &catalogs.iter().find(|catalog| catalog.connection.name == "remote").unwrap().connection;
        assert_eq!((remote.read_only, remote.secrets.as_slice()), (true, ["s3.secret-key".to_owned()].as_slice()));
        assert_eq!(app.list_queries((), job).await.unwrap().queries[0].name, "total");

        let history = lake.history("t").await;
        let merge = history.commits.iter().find(|commit| commit.parents.len() == 2).unwrap();
        assert_eq!((merge.message.as_deref(), merge.author.as_deref()), (Some("Take the fix"), Some("root")));
        assert_eq!((history.branches[1].ahead, history.tags.len()), (0, 0));
        assert!(
            lake.refused("ALTER TABLE t DROP TAG `anabranch-pin-1-c4cd10fb8583db8c`")
                .await
                .message
                .contains("protects")
        );

        let file = crate::import::of(&lake, "id,v\n9,z\n");
        let inspection =
            app.inspect_files(InspectFiles { paths: file.paths, read: file.read, target: None }, job).await.unwrap();
        assert_eq!(inspection.remembered.unwrap().target.table, table("t"));

        // The newest entries deleted a tag and dropped a branch.
        for entry in &app.list_activity(ListActivity { limit: 2 }, job).await.unwrap() {
            app.undo(UndoActivity { id: entry.id.clone(), write: WriteOptions::default() }, job).await.unwrap();
        }
        assert_eq!(
            lake.rows("SELECT * FROM t@tag(first) UNION ALL SELECT * FROM t@branch(gone)").await,
            ["1 a", "1 fixed", "2 b"]
        );
    });
}
