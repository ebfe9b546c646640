//! Bringing files into a table: a look first, then one commit.

mod change;
mod feed;
mod keys;
mod memory;
mod target;

use std::sync::Arc;

use anabranch_lake::sql_type;
use anabranch_model::*;
use anabranch_query::column_type;

use self::change::ImportChange;
use self::target::{find_branch, open_source, repeat_note};
use crate::{App, locked};

const PREVIEW_ROWS: usize = 100;

impl App {
    pub async fn inspect_files(&self, request: InspectFiles, job: &Job) -> Result<FileInspection> {
        let mut head = None;
        if let Some(target) = &request.target
            && let Some(branch) = find_branch(&self.session(job), target).await?
        {
            head = Some(branch.head().await?);
        }
        let table = head.as_ref().map(|head| head.schema());
        let earlier = locked(&self.0.inspected).clone();
        let source = open_source(earlier, &request.paths, &request.read, table, &[], job).await?;
        *locked(&self.0.inspected) = Some(source.clone());
        let known = table.map(|table| table.columns()).unwrap_or_default();
        let describe =
            |field: &arrow::datatypes::FieldRef| match known.iter().find(|column| column.name == *field.name()) {
                Some(column) => Ok(column.clone()),
                None => Ok(Column {
                    name: field.name().clone(),
                    sql_type: sql_type(&column_type(field)?),
                    is_numeric: field.data_type().is_numeric(),
                    nullable: true,
                    comment: None,
                    default: None,
                }),
            };
        let mut notes = source.notes.clone();
        if let Some(head) = &head {
            notes.extend(repeat_note(head, &source).await);
        }
        let previewed = source.clone();
        let (first_rows, bad_row) =
            tokio::task::spawn_blocking(move || previewed.first_rows(PREVIEW_ROWS)).await.or_bug()??;
        notes.extend(bad_row);
        Ok(FileInspection {
            layout: source.layout.clone(),
            columns: source.schema.fields().iter().map(describe).collect::<Result<_>>()?,
            first_rows,
            row_count: source.row_count,
            questions: source.questions.clone(),
            notes,
            missing_columns: source.missing_columns.clone(),
            extra_columns: source.extra_columns.clone(),
            suggested_name: source.suggested_name.clone(),
            remembered: self.recall_import(&source),
        })
    }

    pub async fn import(&self, request: Import, job: &Job) -> Result<Outcome> {
        let change = Arc::new(ImportChange::new(request, locked(&self.0.inspected).take()));
        let write = || self.write(change.clone(), &change.request.write, None, job);
        let outcome = match write().await {
            // Another writer has just created the table, so the rows go into that one.
            Err(error) if error.kind == ErrorKind::AlreadyExists => write().await?,
            outcome => outcome?,
        };
        if let Some(source) = change.source().filter(|_| change.request.write.mode != WriteMode::DryRun) {
            self.remember_import(&source, &change.request);
        }
        Ok(outcome)
    }
}
