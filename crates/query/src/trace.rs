//! One query, run as if a branch's head were one of its earlier commits.

use anabranch_lake::State;
use anabranch_model::{BranchId, Error, Result, SqlScope};
use arrow::array::{ArrayRef, new_null_array};
use futures::TryStreamExt;

use crate::Session;
use crate::names::Names;
use crate::plan::Planner;
use crate::syntax::{Statement, parse};

impl Session {
    /// The one value that the query gives, with the table's plain name meaning `state`. No row is NULL.
    pub async fn value_at(&self, state: &State, query: &str) -> Result<ArrayRef> {
        let misfit = |fault: &str| {
            Error::refused(format!("The query must {fault}.")).hint("For example: SELECT sum(amount) FROM the table.")
        };
        let Statement::Query(query) = parse(query)? else { return Err(misfit("be a SELECT")) };
        let (table, branch) = (state.branch().table().id().clone(), state.branch().name().to_owned());
        let (catalog, database) = (table.catalog.clone(), Some(table.database.clone()));
        let scope = SqlScope { catalog, database, checkout: Some(BranchId { table: table.clone(), branch }) };
        let mut planner = Planner::new(&Names { session: self.clone(), scope })?.writing_to(state);
        let plan = planner.query(&query).await?;
        if !planner.reads_target {
            return Err(misfit(&format!("read '{table}' by its plain name")));
        }
        let mut rows = planner.run(plan).await?;
        let [column] = &rows.schema.fields()[..] else { return Err(misfit("give one column")) };
        let mut value = None;
        while let Some(batch) = rows.batches.try_next().await? {
            if batch.num_rows() > 1 || batch.num_rows() == 1 && value.replace(batch.column(0).clone()).is_some() {
                return Err(misfit("give one row"));
            }
        }
        Ok(value.unwrap_or_else(|| new_null_array(column.data_type(), 1)))
    }
}
