//! Writing a table's version, a query's result or a diff to a file.

use std::path::Path;

use anabranch_files::Export;
use anabranch_model::*;
use anabranch_query::{RowStream, is_query};
use futures::TryStreamExt;
use tokio::task::spawn_blocking;

use crate::{App, Reply};

impl App {
    pub async fn export_rows(&self, request: ExportRows, job: &Job) -> Result<Exported> {
        let rows = self.held(request.id)?;
        export(rows.stream(), Some(rows.count()), Path::new(&request.path), request.exact, job).await
    }

    /// `text` is one query, or a table as a query would name it: `db.t@tag(may)`.
    pub async fn export_named(
        &self,
        scope: &SqlScope,
        text: &str,
        path: &Path,
        exact: bool,
        job: &Job,
    ) -> Result<Exported> {
        // One that begins like a query is run even if it does not parse, for the parser's own message.
        let is_meant = text.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("select"));
        let as_query = |script: &str| match anabranch_query::split(script).ok()?.as_slice() {
            [statement] if is_meant || is_query(statement) => Some(statement.clone()),
            _ => None,
        };
        let query = as_query(text).or_else(|| as_query(&format!("SELECT * FROM {text}")));
        let unfit = || {
            Error::invalid(format!("'{text}' is neither a table nor one valid query."))
                .hint("Give DB.TABLE, or a SELECT in quotes.")
        };
        let dry_run = WriteOptions { mode: WriteMode::DryRun, ..WriteOptions::default() };
        let reply =
            self.run_statement(&query.ok_or_else(unfit)?, &mut scope.clone(), &dry_run, SqlEngine::Local, job).await;
        match reply.map_err(|error| Error { position: None, ..error })? {
            Reply::Rows(rows) => export(rows, None, path, exact, job).await,
            Reply::Outcome(_) => Err(unfit()),
        }
    }
}

async fn export(mut rows: RowStream, total: Option<u64>, path: &Path, exact: bool, job: &Job) -> Result<Exported> {
    let (mut file, mut done) = (Export::create(path, rows.schema, exact)?, 0);
    while let Some(batch) = job.cancellable(rows.batches.try_next()).await? {
        done += batch.num_rows();
        file = spawn_blocking(move || file.write(&batch).map(|()| file)).await.or_bug()??;
        job.report("Exporting rows", total.map(|total| done as f64 / total.max(1) as f64));
    }
    job.check()?;
    spawn_blocking(move || file.finish()).await.or_bug()?
}
