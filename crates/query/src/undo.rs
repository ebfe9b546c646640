//! How to take an operation or a commit back.

use std::sync::Arc;

use anabranch_lake::{Archive, Branch, Snapshot, Table};
use anabranch_model::{Error, Result, TableId};
use serde::{Deserialize, Serialize};

use crate::{Answer, Done, Operation, Restore, Revert, Session};

/// Stored in the activity log, so the spellings are a file format.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Undo {
    Revert {
        branch: String,
        snapshot_id: i64,
        commit: String,
    },
    /// Back to a snapshot, or to no rows, if the branch's head is still `head`.
    Restore {
        branch: String,
        snapshot_id: Option<i64>,
        head: String,
    },
    RestoreSchema {
        branch: String,
        schema_id: i64,
        latest: i64,
    },
    RenameTable {
        database: String,
        table: String,
    },
    DropBranch {
        name: String,
    },
    RestoreBranch {
        name: String,
        archive: Archive,
    },
    RenameBranch {
        name: String,
        to: String,
    },
    DeleteTag {
        branch: String,
        name: String,
    },
    RestoreTag {
        branch: String,
        name: String,
        content: String,
    },
    RenameTag {
        branch: String,
        name: String,
        to: String,
    },
}

impl Undo {
    /// Undoing a commit makes a new one, which is staged like any other.
    pub async fn answer(table: Table, steps: Vec<Undo>) -> Result<Answer> {
        let moved = |branch: &Branch| {
            Error::conflict(format!("{branch} has changed too much since for this to be undone."))
                .hint("Restore or revert from its history.")
        };
        Ok(match steps.as_slice() {
            [] => return Err(Error::refused("This cannot be undone.")),
            [Self::Revert { branch, snapshot_id, commit }] => {
                let branch = table.branch(branch).await?;
                if branch.kept_snapshot(*snapshot_id).await?.key() != commit {
                    return Err(moved(&branch));
                }
                Answer::Change(Arc::new(Revert { branch, snapshot_id: *snapshot_id }))
            }
            [Self::Restore { branch, snapshot_id, head }] => {
                let branch = table.branch(branch).await?;
                let now = branch.head().await?;
                if now.snapshot().map(Snapshot::key) != Some(head) {
                    return Err(moved(&branch));
                }
                let version = match snapshot_id {
                    Some(id) => branch.at(branch.kept_snapshot(*id).await?).await?,
                    None => now.emptied(),
                };
                Answer::Change(Arc::new(Restore {
                    branch,
                    version,
                    name: "the rows from before the fast-forward".to_owned(),
                }))
            }
            _ => Answer::Operation(Box::new(Operation::Undo { table, steps })),
        })
    }

    pub(crate) async fn run(self, session: &Session, table: &Table) -> Result<Done> {
        let done = |message: String, undo| Ok(Done { message, place: table.id().clone().into(), undo });
        let operation = match self {
            Self::Revert { .. } | Self::Restore { .. } => return Err(Error::internal("A commit is undone by itself.")),
            Self::RestoreSchema { branch, schema_id, latest } => {
                table.branch(&branch).await?.restore_schema(schema_id, latest).await?;
                return done(
                    format!("Restore the schema of {branch}"),
                    vec![Self::RestoreSchema { branch, schema_id: latest, latest: latest + 1 }],
                );
            }
            Self::RestoreBranch { name, archive } => {
                table.restore_branch(&name, &archive).await?;
                return done(format!("Restore branch '{name}'"), vec![Self::DropBranch { name }]);
            }
            Self::RestoreTag { branch, name, content } => {
                let holder = table.branch(&branch).await?;
                let redo = match holder.find_tag(&name).await? {
                    Some(now) => Self::RestoreTag {
                        branch,
                        name: name.clone(),
                        content: String::from_utf8_lossy(&now.content).into_owned(),
                    },
                    None => Self::DeleteTag { branch, name: name.clone() },
                };
                holder.restore_tag(&name, content.into()).await?;
                return done(format!("Restore tag '{name}'"), vec![redo]);
            }
            Self::RenameTable { database, table: name } => {
                let catalog = session.catalog(&table.id().catalog)?.clone();
                Operation::RenameTable {
                    to: TableId { catalog: catalog.name().to_owned(), database, table: name },
                    catalog,
                    table: table.clone(),
                }
            }
            Self::DropBranch { name } => Operation::DropBranches { table: table.clone(), names: vec![name] },
            Self::RenameBranch { name, to } => Operation::RenameBranch { table: table.clone(), name, to },
            Self::DeleteTag { branch, name } => {
                Operation::DeleteTags { branch: table.branch(&branch).await?, names: vec![name] }
            }
            Self::RenameTag { branch, name, to } => {
                Operation::RenameTag { branch: table.branch(&branch).await?, name, to }
            }
        };
        operation.run(session).await
    }
}
