//! The table that files go into, and the files as that table reads them.

use std::path::PathBuf;
use std::sync::Arc;

use anabranch_files::{ColumnTypes, Source};
use anabranch_lake::{Branch, Schema, State, arrow_type};
use anabranch_model::*;
use anabranch_query::Session;
use arrow::datatypes::FieldRef;

use crate::cells::readable;
use crate::manage::data_type;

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

/// Gives `earlier` back if it will do, which saves reading the files.
pub(super) async fn open_source(
    earlier: Option<Arc<Source>>,
    paths: &[String],
    read: &ReadOptions,
    table: Option<&Schema>,
    key: &[String],
    job: &Job,
) -> Result<Arc<Source>> {
    let chosen =
        read.types.iter().map(|(name, text)| Ok((name.clone(), readable(&arrow_type(&data_type(name, text)?)?))));
    let column = |field: &FieldRef| field.as_ref().clone().with_data_type(readable(field.data_type()));
    let types = ColumnTypes {
        table: table.map(|table| {
            Arc::new(arrow::datatypes::Schema::new(table.arrow().fields().iter().map(column).collect::<Vec<_>>()))
        }),
        chosen: chosen.collect::<Result<_>>()?,
        required: table.map_or(key, |table| table.primary_keys()).to_vec(),
    };
    let (paths, read, job) = (paths.iter().map(PathBuf::from).collect::<Vec<_>>(), read.clone(), job.clone());
    let open = move || match earlier.filter(|source| source.is_current(&paths, &read, &types)) {
        Some(source) => Ok(source),
        None => Source::open(&paths, &read, &types, &job).map(Arc::new),
    };
    tokio::task::spawn_blocking(open).await.or_bug()?
}

/// Says so if a recent commit of the branch imported the same bytes.
pub(super) async fn repeat_note(head: &State, source: &Source) -> Option<String> {
    let latest = head.snapshot()?.id();
    let recent =
        head.branch().sample_snapshots(latest - COMMITS_SEARCHED + 1..=latest, COMMITS_SEARCHED as usize).await.ok()?;
    for snapshot in recent.iter().rev() {
        let (id, details) = (snapshot.id(), snapshot.provenance().details);
        if details.get(FILE_HASH) == Some(&source.hash) {
            return Some(format!(
                "The same file was already imported, as {} in snapshot {id}.",
                details.get(FILE_NAMES)?
            ));
        }
    }
    None
}
