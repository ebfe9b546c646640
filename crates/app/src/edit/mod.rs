//! Edits made in the grid. Each names a whole row as it was read, and goes ahead only if the table
//! still holds that row.

mod change;
mod stored;

use std::sync::Arc;

use anabranch_files::cell_texts;
use anabranch_model::*;

use self::change::{Edits, Resolved};
use crate::App;
use crate::cells::column_values;

impl App {
    pub async fn edit_rules(&self, request: TableVersion, job: &Job) -> Result<EditRules> {
        let table = self.session(job).table(&request.table).await?;
        let state = table.open(&request.version).await?;
        let writable = match request.version {
            Version::Branch { .. } => table.require_writable().and(state.schema().require_writable()),
            _ => Err(Error::refused("A tag or a past commit is read-only. Create a branch from it to make changes.")),
        };
        let rules = anabranch_query::edit_rules(state.schema());
        Ok(match writable.err().map(|error| error.message) {
            None => rules,
            reason => EditRules { insert: reason.clone(), update: reason.clone(), delete: reason, ..rules },
        })
    }

    pub async fn check_values(&self, request: CheckValues, job: &Job) -> Result<Vec<CheckedValue>> {
        let state = self.session(job).table(&request.of.table).await?.open(&request.of.version).await?;
        let check =
            |value: &TypedValue| match column_values(state.schema(), value.column as usize, &[value.text.as_deref()]) {
                Ok(fitted) => Ok(CheckedValue::Fits { text: cell_texts(&fitted)?.pop().flatten() }),
                Err(error) => Ok(CheckedValue::Unfit { reason: error.message }),
            };
        request.values.iter().map(check).collect()
    }

    pub async fn find_stale_edits(&self, request: EditRows, job: &Job) -> Result<Vec<StaleEdit>> {
        let head = self.session(job).branch(&request.of.table, &request.of.branch).await?.head().await?;
        Ok(job.cancellable(Resolved::against(&head.with_uncompacted(), &request)).await?.stale)
    }

    pub async fn edit_rows(&self, request: EditRows, job: &Job) -> Result<Outcome> {
        let write = request.write.clone();
        self.write(Arc::new(Edits(request)), &write, None, job).await
    }
}
