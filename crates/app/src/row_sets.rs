//! Rows that the window pages through: a table's, a query's or a diff's.

use anabranch_files::row_texts;
use anabranch_model::*;
use anabranch_query::{RowDiff, Rows};

use crate::{App, locked};

const MAX_PAGE_ROWS: u32 = 100_000;

impl App {
    pub async fn open_rows(&self, request: TableVersion, job: &Job) -> Result<RowSet> {
        let mut state = self.session(job).table(&request.table).await?.open(&request.version).await?;
        if matches!(request.version, Version::Branch { .. }) {
            state = state.with_fallback().await?;
        }
        Ok(self.hold(job.cancellable(Rows::of_table(&state)).await?))
    }

    pub async fn read_rows(&self, request: ReadRows, job: &Job) -> Result<Page> {
        let end = request.offset.saturating_add(request.limit.min(MAX_PAGE_ROWS).into());
        let mut rows = Vec::new();
        for batch in job.cancellable(self.held(request.id)?.page(request.offset..end)).await? {
            rows.extend(row_texts(&batch)?);
        }
        Ok(Page { rows })
    }

    pub async fn close_rows(&self, request: RowSetId, _: &Job) -> Result<()> {
        locked(&self.0.row_sets).remove(&request.id);
        Ok(())
    }

    /// Rows count from the commit that wrote them, even where readers see them only after a compaction.
    pub async fn diff_versions(&self, request: DiffVersions, job: &Job) -> Result<Diff> {
        let session = self.session(job);
        let table = session.table(&request.table).await?;
        let after = table.open(&request.to).await?.with_uncompacted();
        let before = match &request.from {
            Some(from) => table.open(from).await?.with_uncompacted(),
            None => after.emptied(),
        };
        Ok(self.hold_diff(&job.cancellable(RowDiff::between(&session, &before, &after)).await?))
    }

    /// Between two versions as `diff` in SQL spells them.
    pub async fn diff_named(&self, scope: &SqlScope, table: &str, [from, to]: [&str; 2], job: &Job) -> Result<Diff> {
        let session = self.session(job);
        let (before, after) = (session.version(scope, table, from).await?, session.version(scope, table, to).await?);
        Ok(self.hold_diff(&job.cancellable(RowDiff::between(&session, &before, &after)).await?))
    }

    pub fn held(&self, id: u32) -> Result<Rows> {
        locked(&self.0.row_sets).get(&id).cloned().ok_or_else(|| Error::not_found("These rows have been closed."))
    }

    pub(crate) fn hold(&self, rows: Rows) -> RowSet {
        let row_set = RowSet { id: self.next_id(), columns: rows.columns().to_vec(), row_count: rows.count() };
        locked(&self.0.row_sets).insert(row_set.id, rows);
        row_set
    }

    pub(crate) fn hold_diff(&self, diff: &RowDiff) -> Diff {
        Diff {
            counts: diff.counts,
            changed_columns: diff.changed_columns.clone(),
            schema_changes: diff.schema_changes.clone(),
            rows: self.hold(diff.rows.clone()),
        }
    }
}
