//! `anabranch sql`.

use std::path::PathBuf;

use anabranch_app::{Reply, is_query};
use anabranch_model::{Error, Result, SplitSql, SqlEngine};

use crate::{Context, Writing};

#[derive(clap::Args)]
pub struct Sql {
    /// Read from standard input if neither this nor a file is given
    #[arg(allow_hyphen_values = true)]
    statements: Option<String>,
    /// Read the statements from this file
    #[arg(short, long, conflicts_with = "statements")]
    file: Option<PathBuf>,
    /// Where queries and writes run. Spark needs the option spark.connect.uri
    #[arg(long, default_value = "local", value_parser = ["local", "spark"])]
    engine: String,
    #[command(flatten)]
    writing: Writing,
}

impl Sql {
    pub async fn run(self, mut context: Context) -> Result<()> {
        let script = match (self.statements, &self.file) {
            (Some(script), _) => script,
            (_, Some(path)) => std::fs::read_to_string(path)
                .map_err(|cause| Error::invalid(format!("Cannot read {}: {cause}", path.display())))?,
            _ => std::io::read_to_string(std::io::stdin())
                .map_err(|cause| Error::invalid(format!("Cannot read standard input: {cause}")))?,
        };
        let statements = context.app.split_sql(SplitSql { script }, &context.job).await?;
        if statements.is_empty() {
            return Err(Error::invalid("There is no statement to run."));
        }
        context.output.has_query = statements.iter().any(is_query);
        let engine = if self.engine == "spark" { SqlEngine::Spark } else { SqlEngine::Local };
        for statement in &statements {
            let run = async {
                match context
                    .app
                    .run_statement(statement, &mut context.scope, &self.writing.options(), engine, &context.job)
                    .await?
                {
                    Reply::Rows(rows) => context.rows(rows).await,
                    Reply::Outcome(outcome) => context.outcome(*outcome).await,
                }
            };
            // In a script, an error with no place of its own is placed at its statement.
            run.await.map_err(|error| Error {
                position: error.position.or((statements.len() > 1).then_some(statement.start)),
                ..error
            })?;
        }
        Ok(())
    }
}
