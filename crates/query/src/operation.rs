//! Changes that touch no rows: databases, schemas, branches and tags. Each says how to undo it.

use std::sync::Arc;
use std::time::Duration;

use anabranch_lake::{Alteration, Archive, Branch, ColumnMatch, Snapshot, State, Table, Tag, Warehouse};
use anabranch_model::{Error, Result, TableId};
use serde::{Deserialize, Serialize};

use crate::assign::default_value;
use crate::{Answer, Restore, Revert, Session};

pub enum Operation {
    CreateDatabase {
        catalog: Warehouse,
        name: String,
    },
    DropDatabase {
        catalog: Warehouse,
        name: String,
        with_tables: bool,
    },
    DropTable {
        catalog: Warehouse,
        table: TableId,
    },
    RenameTable {
        catalog: Warehouse,
        table: Table,
        to: TableId,
    },
    Alter {
        branch: Branch,
        alterations: Vec<Alteration>,
    },
    /// `through` is the tag that `from` was reached by. With `replace`, a branch of that name is dropped first.
    CreateBranch {
        name: String,
        from: State,
        through: Option<Tag>,
        replace: bool,
    },
    RenameBranch {
        table: Table,
        name: String,
        to: String,
    },
    DropBranches {
        table: Table,
        names: Vec<String>,
    },
    CreateTag {
        branch: Branch,
        name: String,
        snapshot: Snapshot,
        retained: Option<Duration>,
    },
    ReplaceTag {
        branch: Branch,
        name: String,
        snapshot: Snapshot,
        retained: Option<Duration>,
    },
    RenameTag {
        branch: Branch,
        name: String,
        to: String,
    },
    DeleteTags {
        branch: Branch,
        names: Vec<String>,
    },
    Undo {
        table: Table,
        steps: Vec<Undo>,
    },
}

pub struct Done {
    pub message: String,
    pub place: Place,
    /// In the order to apply them.
    pub undo: Vec<Undo>,
}

/// A table, or a whole database.
#[derive(Clone)]
pub struct Place {
    pub catalog: String,
    pub database: String,
    pub table: Option<String>,
}

impl From<TableId> for Place {
    fn from(id: TableId) -> Self {
        Self { catalog: id.catalog, database: id.database, table: Some(id.table) }
    }
}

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

impl Operation {
    /// What `run` would do. Nothing is written.
    pub async fn describe(&self) -> Result<String> {
        let list = |names: &[String]| names.iter().map(|name| format!("'{name}'")).collect::<Vec<_>>().join(", ");
        Ok(match self {
            Self::CreateDatabase { name, .. } => format!("Create database '{name}'"),
            Self::DropDatabase { name, .. } => format!("Drop database '{name}'"),
            Self::DropTable { table, .. } => format!("Drop table '{table}'"),
            Self::RenameTable { table, to, .. } => format!("Rename table '{}' to '{to}'", table.id()),
            Self::Alter { branch, alterations } => {
                let head = branch.head().await?;
                let altered = head.altered(alterations).await?;
                altered
                    .fields()
                    .iter()
                    .filter(|field| field.default_value().is_some())
                    .try_for_each(|field| default_value(field).map(drop))?;
                let changes = ColumnMatch::within_branch(head.schema(), &altered).changes();
                format!(
                    "Alter '{}' on {}: {}",
                    branch.table().id(),
                    branch.name(),
                    if changes.is_empty() { "no change".to_owned() } else { changes.join("; ") }
                )
            }
            Self::CreateBranch { name, from, .. } => match from.snapshot() {
                Some(snapshot) => {
                    format!("Create branch '{name}' from snapshot {} of {}", snapshot.id(), from.branch().name())
                }
                None => format!("Create branch '{name}', empty"),
            },
            Self::RenameBranch { name, to, .. } => format!("Rename branch '{name}' to '{to}'"),
            Self::DropBranches { names, .. } => format!("Drop branch {}", list(names)),
            Self::CreateTag { branch, name, snapshot, .. } => {
                format!("Create tag '{name}' at snapshot {} of {}", snapshot.id(), branch.name())
            }
            Self::ReplaceTag { branch, name, snapshot, .. } => {
                format!("Move tag '{name}' to snapshot {} of {}", snapshot.id(), branch.name())
            }
            Self::RenameTag { name, to, .. } => format!("Rename tag '{name}' to '{to}'"),
            Self::DeleteTags { names, .. } if names.is_empty() => "Delete no tags".to_owned(),
            Self::DeleteTags { names, .. } => format!("Delete tag {}", list(names)),
            Self::Undo { .. } => "Undo".to_owned(),
        })
    }

    pub async fn run(self, session: &Session) -> Result<Done> {
        let message = self.describe().await?;
        let restore_tag = |branch: &Branch, tag: Tag| Undo::RestoreTag {
            branch: branch.name().to_owned(),
            name: tag.name,
            content: String::from_utf8_lossy(&tag.content).into_owned(),
        };
        let of = |branch: &Branch| branch.table().id().clone().into();
        let whole = |catalog: Warehouse, database| Place { catalog: catalog.name().to_owned(), database, table: None };
        let mut undo = Vec::new();
        let place = match self {
            Self::CreateDatabase { catalog, name } => {
                catalog.create_database(&name).await.map(|()| whole(catalog, name))?
            }
            Self::DropDatabase { catalog, name, with_tables } => {
                catalog.drop_database(&name, with_tables).await.map(|()| whole(catalog, name))?
            }
            Self::DropTable { catalog, table } => {
                catalog.drop_table(&table.database, &table.table).await.map(|()| table.into())?
            }
            Self::RenameTable { catalog, table, to } => {
                catalog.rename_table(&table, &to.database, &to.table).await?;
                undo.push(Undo::RenameTable { database: table.id().database.clone(), table: table.id().table.clone() });
                to.into()
            }
            Self::Alter { branch, alterations } => {
                let (old, new) = branch.alter(&alterations).await?;
                undo.push(Undo::RestoreSchema {
                    branch: branch.name().to_owned(),
                    schema_id: old.id(),
                    latest: new.id(),
                });
                of(&branch)
            }
            Self::CreateBranch { name, from, through, replace } => {
                undo.push(Undo::DropBranch { name: name.clone() });
                let table = from.branch().table();
                let replaced = if replace { Some(table.drop_branch(&name).await?) } else { None };
                if let Err(error) = table.create_branch(&name, &from, through.as_ref()).await {
                    if let Some(archive) = &replaced {
                        table.restore_branch(&name, archive).await?;
                    }
                    return Err(error);
                }
                undo.extend(replaced.map(|archive| Undo::RestoreBranch { name, archive }));
                of(from.branch())
            }
            Self::RenameBranch { table, name, to } => {
                table.rename_branch(&name, &to).await?;
                undo.push(Undo::RenameBranch { name: to, to: name });
                table.id().clone().into()
            }
            Self::DropBranches { table, names } => {
                for name in &names {
                    table.removable(name, "dropped").await?;
                }
                for name in names {
                    undo.insert(0, Undo::RestoreBranch { archive: table.drop_branch(&name).await?, name });
                }
                table.id().clone().into()
            }
            Self::CreateTag { branch, name, snapshot, retained } => {
                branch.create_tag(&name, &snapshot, retained).await?;
                undo.push(Undo::DeleteTag { branch: branch.name().to_owned(), name });
                of(&branch)
            }
            Self::ReplaceTag { branch, name, snapshot, retained } => {
                undo.push(restore_tag(&branch, branch.replace_tag(&name, &snapshot, retained).await?));
                of(&branch)
            }
            Self::RenameTag { branch, name, to } => {
                branch.rename_tag(&name, &to).await?;
                undo.push(Undo::RenameTag { branch: branch.name().to_owned(), name: to, to: name });
                of(&branch)
            }
            Self::DeleteTags { branch, names } => {
                for name in &names {
                    branch.require_unused(&branch.tag(name).await?, "deleted").await?;
                }
                for name in &names {
                    undo.push(restore_tag(&branch, branch.delete_tag(name).await?));
                }
                of(&branch)
            }
            Self::Undo { table, steps } => {
                let mut done = Done { message: String::new(), place: table.id().clone().into(), undo };
                for step in steps {
                    let taken = Box::pin(step.run(session, &table)).await?;
                    done = Done { undo: [taken.undo, done.undo].concat(), ..taken };
                }
                return Ok(done);
            }
        };
        Ok(Done { message, place, undo })
    }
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

    async fn run(self, session: &Session, table: &Table) -> Result<Done> {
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
