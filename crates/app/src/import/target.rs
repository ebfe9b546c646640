//! The table that files go into, and the files as that table reads them.

use std::path::PathBuf;
use std::sync::Arc;

use anabranch_files::{ColumnTypes, Source};
use anabranch_lake::{Branch, Schema, State, arrow_type, map_type};
use anabranch_model::*;
use anabranch_query::{Session, parse_type};
use arrow::datatypes::{DataType, FieldRef};

/// In a commit's details.
pub(super) const FILE_NAMES: &str = "files";
pub(super) const FILE_HASH: &str = "file-sha256";
/// So that an import costs no more as history grows.
const COMMITS_SEARCHED: i64 = 100;

/// Nothing for a table that an import can create.
pub(super) async fn find_branch(session: &Session, target: &ImportTarget) -> Result<Option<Branch>> {
    session.catalog(&target.table.catalog)?;
    match session.table(&target.table).await {
        Err(error) if error.kind == ErrorKind::NotFound && target.branch == MAIN => Ok(None),
        table => table?.branch(&target.branch).await.map(Some),
    }
}

pub(super) async fn open_source(
    paths: &[String],
    read: &ReadOptions,
    table: Option<&Schema>,
    key: &[String],
    job: &Job,
) -> Result<Arc<Source>> {
    let chosen = read.types.iter().map(|(name, text)| {
        let unknown =
            |error: Error| Error { message: format!("Column '{name}': {}", error.message), position: None, ..error };
        Ok((name.clone(), readable(&arrow_type(&parse_type(text).map_err(unknown)?)?)))
    });
    let column = |field: &FieldRef| field.as_ref().clone().with_data_type(readable(field.data_type()));
    let types = ColumnTypes {
        table: table.map(|table| {
            Arc::new(arrow::datatypes::Schema::new(table.arrow().fields().iter().map(column).collect::<Vec<_>>()))
        }),
        chosen: chosen.collect::<Result<_>>()?,
        required: table.map_or(key, |table| table.primary_keys()).to_vec(),
    };
    let (paths, read, job) = (paths.iter().map(PathBuf::from).collect::<Vec<_>>(), read.clone(), job.clone());
    tokio::task::spawn_blocking(move || Source::open(&paths, &read, &types, &job).map(Arc::new)).await.or_bug()?
}

/// A vector is read as a list. Its length is checked on the way into the table.
fn readable(data_type: &DataType) -> DataType {
    map_type(data_type, &|inner| match inner {
        DataType::FixedSizeList(item, _) => DataType::List(item),
        other => other,
    })
}

/// Says so if a recent commit of the branch imported the same bytes.
pub(super) async fn repeat_note(head: &State, source: &Source) -> Option<String> {
    let latest = head.snapshot()?.id();
    for id in (1.max(latest - COMMITS_SEARCHED)..=latest).rev() {
        let details = head.branch().kept_snapshot(id).await.ok()?.provenance().details;
        if details.get(FILE_HASH) == Some(&source.hash) {
            return Some(format!(
                "The same file was already imported, as {} in snapshot {id}.",
                details.get(FILE_NAMES)?
            ));
        }
    }
    None
}
