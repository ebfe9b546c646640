//! A statement as it was written, before any name is looked up.

use std::time::Duration;

use anabranch_lake::{Alteration, TableDefinition};
use anabranch_model::Position;
use sqlparser::ast::{Expr, Ident, ObjectName, Query, TableWithJoins};

use super::Selector;

#[derive(Clone, Debug)]
pub(crate) enum Statement {
    Query(Box<Query>),
    Explain {
        analyze: bool,
        statement: Box<Statement>,
    },
    Insert(Insert),
    ChangeRows(Box<ChangeRows>),
    Truncate {
        table: TableName,
        partition: Vec<(String, Option<Expr>)>,
    },
    Switch(String),
    Use(Vec<String>),
    /// Nothing is cached between statements, so this only checks the name.
    Refresh(Option<TableName>),
    Show(Show),
    CreateDatabase {
        name: Vec<String>,
        if_absent: bool,
    },
    DropDatabase {
        name: Vec<String>,
        if_present: bool,
        cascade: bool,
    },
    CreateTable(CreateTable),
    DropTable {
        table: TableName,
        if_present: bool,
    },
    Alter {
        table: TableName,
        action: Alter,
    },
    Call {
        name: String,
        arguments: Vec<(Option<String>, Option<String>)>,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct TableName {
    pub parts: Vec<String>,
    pub selectors: Vec<Selector>,
    pub position: Option<Position>,
}

#[derive(Clone, Debug)]
pub(crate) struct Insert {
    pub table: TableName,
    pub overwrite: bool,
    pub columns: Option<Vec<String>>,
    /// A column with no value takes it from the rows.
    pub partition: Vec<(String, Option<Expr>)>,
    pub source: Box<Query>,
}

/// UPDATE, DELETE and MERGE. The first two have one `Matched` clause.
#[derive(Clone, Debug)]
pub(crate) struct ChangeRows {
    pub is_merge: bool,
    pub table: TableName,
    pub alias: Option<String>,
    pub sources: Vec<TableWithJoins>,
    /// WHERE, or MERGE's ON.
    pub condition: Option<Expr>,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Debug)]
pub(crate) struct Clause {
    pub when: When,
    pub condition: Option<Expr>,
    pub action: Action,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum When {
    Matched,
    OnlyInSource,
    OnlyInTarget,
}

#[derive(Clone, Debug)]
pub(crate) enum Action {
    Delete,
    Update(Values),
    Insert(Values),
}

#[derive(Clone, Debug)]
pub(crate) enum Values {
    /// `*`: each column from the source's of the same name.
    Same,
    Named(Vec<(Vec<Ident>, Expr)>),
    InOrder(Vec<Expr>),
}

#[derive(Clone, Debug)]
pub(crate) enum Show {
    Catalogs,
    Databases { catalog: Option<String>, like: Option<String> },
    Tables { database: Vec<String>, like: Option<String> },
    Columns(TableName),
    CreateTable(TableName),
    Options(TableName),
    Branches(TableName),
    Tags(TableName),
}

#[derive(Clone, Debug)]
pub(crate) struct CreateTable {
    pub table: TableName,
    pub if_absent: bool,
    pub definition: TableDefinition,
    pub like: Option<TableName>,
    pub source: Option<Box<Query>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Alter {
    Schema(Vec<Alteration>),
    Rename(TableName),
    Create { kind: RefKind, name: String, existing: Existing, at: Option<Selector>, retained: Option<Duration> },
    Drop { kind: RefKind, name: String, if_present: bool },
    RenameRef { kind: RefKind, name: String, to: String },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RefKind {
    Branch,
    Tag,
}

/// What to do about a branch or tag that has the name already.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Existing {
    Refuse,
    Keep,
    Replace,
    /// Replace it; there must be one.
    Require,
}

impl From<&ObjectName> for TableName {
    fn from(name: &ObjectName) -> Self {
        let parts = || name.0.iter().filter_map(|part| part.as_ident());
        Self {
            parts: parts()
                .filter(|part| Selector::from_name_part(part).is_none())
                .map(|part| part.value.clone())
                .collect(),
            selectors: parts().filter_map(Selector::from_name_part).collect(),
            position: parts().next().and_then(|part| crate::error::position(part.span.start)),
        }
    }
}
