//! Running SQL.

use anabranch_model::*;
use anabranch_query::{Answer, RowStream, placed};

use futures::FutureExt;

use crate::App;

pub enum Reply {
    /// Not yet read, so that a result of any size can be printed or exported.
    Rows(RowStream),
    Outcome(Box<Outcome>),
}

impl App {
    pub async fn split_sql(&self, request: SplitSql, _: &Job) -> Result<Vec<SqlStatement>> {
        anabranch_query::split(&request.script)
    }

    pub async fn run_sql(&self, mut request: RunSql, job: &Job) -> Result<SqlResult> {
        let outcome = match self
            .run_statement(&request.statement, &mut request.scope, &request.write, request.engine, job)
            .await?
        {
            Reply::Rows(rows) => Outcome::Rows { rows: self.hold(job.cancellable(rows.hold(job)).await?) },
            Reply::Outcome(outcome) => *outcome,
        };
        Ok(SqlResult { outcome, scope: request.scope })
    }

    /// `USE` and `SWITCH` change `scope`.
    pub async fn run_statement(
        &self,
        statement: &SqlStatement,
        scope: &mut SqlScope,
        write: &WriteOptions,
        engine: SqlEngine,
        job: &Job,
    ) -> Result<Reply> {
        let run = async {
            let (session, text, mut next) = (self.session(job), statement.clone(), scope.clone());
            // On a task of its own, so that a cancellation need not wait for a long planning step.
            let answer = tokio::spawn(async move {
                session.job.cancellable(session.answer(&text, &mut next, engine)).await.map(|answer| (answer, next))
            });
            let answer = job.cancellable(async { answer.await.or_bug()? }).await?;
            *scope = answer.1;
            match answer.0 {
                Answer::Rows(rows) => Ok(Reply::Rows(rows)),
                answer => {
                    self.carry_out(answer, write, Some(&statement.text), job).await.map(Box::new).map(Reply::Outcome)
                }
            }
        };
        run.boxed().await.map_err(|error| placed(statement, error))
    }

    /// What `db.t` or `db.t$branch_b` names. Neither need exist.
    pub fn table_id(&self, scope: &SqlScope, text: &str) -> Result<(TableId, Option<String>)> {
        self.session(&Job::default()).table_id(scope, text)
    }
}
