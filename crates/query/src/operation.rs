//! Changes that are not staged: to databases, schemas, branches and tags, or by Spark. Where it can, each says how to undo it.

use std::time::Duration;

use anabranch_lake::{Alteration, Branch, ColumnMatch, Snapshot, State, Table, Tag, Warehouse};
use anabranch_model::{Result, TableId};

use crate::assign::default_value;
use crate::{Session, Undo};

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
    /// A write that Spark makes, which cannot be previewed.
    OnSpark {
        branch: Branch,
        statement: String,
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
            Self::ReplaceTag { branch, name, snapshot, .. } if branch.tag(name).await?.snapshot == *snapshot => {
                format!("Set how long tag '{name}' is kept")
            }
            Self::ReplaceTag { branch, name, snapshot, .. } => {
                format!("Move tag '{name}' to snapshot {} of {}", snapshot.id(), branch.name())
            }
            Self::RenameTag { name, to, .. } => format!("Rename tag '{name}' to '{to}'"),
            Self::DeleteTags { names, .. } if names.is_empty() => "Delete no tags".to_owned(),
            Self::DeleteTags { names, .. } => format!("Delete tag {}", list(names)),
            Self::OnSpark { branch, .. } => {
                format!("Write to '{}' on {} with Spark", branch.table().id(), branch.name())
            }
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
                let restoring = replaced.map(|archive| Undo::RestoreBranch { name: name.clone(), archive });
                if let Err(error) = table.create_branch(&name, &from, through.as_ref()).await {
                    take_back(Vec::from_iter(restoring), session, table).await?;
                    return Err(error);
                }
                undo.extend(restoring);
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
                    match table.drop_branch(&name).await {
                        Ok(archive) => undo.insert(0, Undo::RestoreBranch { archive, name }),
                        Err(error) => return take_back(undo, session, &table).await.and(Err(error)),
                    }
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
                    match branch.delete_tag(name).await {
                        Ok(tag) => undo.push(restore_tag(&branch, tag)),
                        Err(error) => return take_back(undo, session, branch.table()).await.and(Err(error)),
                    }
                }
                of(&branch)
            }
            Self::OnSpark { branch, statement } => {
                crate::spark::write(session, &branch, &statement).await.map(|()| of(&branch))?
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

/// An operation that fails half-way is not logged, so nothing could undo its first steps later.
async fn take_back(steps: Vec<Undo>, session: &Session, table: &Table) -> Result<()> {
    for step in steps {
        Box::pin(step.run(session, table)).await?;
    }
    Ok(())
}
