//! Hands a query, or a write to a branch, to the connection's Spark. Every other statement stays
//! in our own engine: Java's branch and tag procedures check nothing.

mod client;
mod protocol;
mod translate;

use anabranch_lake::{Branch, Warehouse};
use anabranch_model::{Error, ErrorKind, Result};

use self::client::SparkSession;
use self::translate::translate;
use crate::names::Names;
use crate::syntax::Statement;
use crate::{Answer, Operation, Session};

/// Nothing for a statement that is not Spark's to run.
pub(crate) async fn answer(names: &Names, text: &str, statement: &Statement) -> Result<Option<Answer>> {
    let target = match statement {
        Statement::Query(_) | Statement::Explain { analyze: false, .. } => None,
        Statement::Insert(insert) => Some(&insert.table),
        Statement::ChangeRows(change) => Some(&change.table),
        Statement::CreateTable(create) if create.source.is_some() => {
            return Err(Error::refused("Spark would fill the new table on main, with no review.")
                .hint("Create the table empty, make a branch, and INSERT there."));
        }
        _ => return Ok(None),
    };
    let (session, catalog) = (&names.session, names.session.catalog(&names.scope.catalog)?);
    let there = catalog.connection().options.get("spark.connect.catalog").map_or("paimon", String::as_str);
    let Some(target) = target else {
        let query = translate(names, text, statement, there).await?;
        return Ok(Some(Answer::Rows(SparkSession::open(catalog, &session.author).await?.query(&query).await?)));
    };
    let branch = names.writable(target).await?;
    branch.table().require_writable()?;
    if branch.is_main() {
        return Err(Error::refused("A write on Spark cannot be previewed, so it must go to a branch, not to main.")
            .hint("Create a branch, write to it, then review and merge it."));
    }
    let statement = translate(names, text, statement, there).await?;
    Ok(Some(Answer::Operation(Box::new(Operation::OnSpark { branch, statement }))))
}

pub(crate) async fn write(session: &Session, branch: &Branch, statement: &str) -> Result<()> {
    let run = async {
        let spark = SparkSession::open(session.catalog(&branch.table().id().catalog)?, &session.author).await?;
        // Java's expiry on a branch ignores the tags that protect its children and merge bases.
        for limit in ["snapshot.num-retained.max", "snapshot.num-retained.min"] {
            spark.command(&format!("SET `spark.paimon.{limit}`={}", i32::MAX)).await?;
        }
        session.job.report("Running on Spark", None);
        spark.command(statement).await
    };
    session.job.cancellable(run).await.map_err(|error| match error.kind {
        ErrorKind::Cancelled => {
            Error::new(error.kind, "Cancelled. Spark may have committed first: look at the branch's history.")
        }
        _ => error,
    })
}

/// Runs a trivial query on the connection's Spark.
pub async fn check_spark(catalog: &Warehouse, user: &str) -> Result<()> {
    SparkSession::open(catalog, user).await?.query("SELECT 1").await.map(drop)
}
