//! The warehouse that a new user sees first. It is made by ordinary statements.

use std::path::PathBuf;

use anabranch_model::{Connection, Job, Result, RunSql, SqlEngine, SqlScope, WriteOptions};

use crate::home::failed;
use crate::{App, Home, memory_limit};

/// A commit's message is the comment before its statement.
const SCRIPT: &str = include_str!("sample.sql");

pub(crate) fn folder(home: &Home) -> PathBuf {
    home.path().join("sample")
}

/// Builds it out of sight, so that an interrupted first start leaves no half of one.
pub(crate) async fn create(home: &Home) -> Result<String> {
    let folder = folder(home);
    if !folder.exists() {
        let building = std::fs::create_dir_all(home.path()).and_then(|()| tempfile::tempdir_in(home.path()));
        let building = building.map_err(|cause| failed("create", &folder, cause))?;
        let (app, warehouse) =
            (App::new(Home::at(building.path()), memory_limit()?), building.path().join("warehouse"));
        let location = warehouse.to_string_lossy().into_owned();
        app.attach(Connection { name: "sample".to_owned(), location, ..Connection::default() }, None)?;
        for statement in anabranch_query::split(SCRIPT)? {
            let comment = SCRIPT
                .lines()
                .nth(statement.start.line.saturating_sub(2) as usize)
                .and_then(|line| line.strip_prefix("-- "));
            let write = WriteOptions { message: comment.map(String::from), ..WriteOptions::default() };
            let scope = SqlScope { catalog: "sample".to_owned(), database: None, checkout: None };
            app.run_sql(RunSql { statement, scope, write, engine: SqlEngine::Local }, &Job::default()).await?;
        }
        std::fs::rename(warehouse, &folder)
            .or_else(|cause| if folder.exists() { Ok(()) } else { Err(failed("create", &folder, cause)) })?;
    }
    Ok(folder.to_string_lossy().into_owned())
}
