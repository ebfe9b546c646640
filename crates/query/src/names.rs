//! What a table's name means: which catalog, database, branch and version.

use anabranch_lake::{Branch, Snapshot, State, Table, Tag};
use anabranch_model::{Error, MAIN, Result, SqlScope, TableId};
use arrow::compute::kernels::cast_utils::string_to_datetime;

use crate::Session;
use crate::syntax::{Selector, TableName, parse_table_name};

/// Where Paimon puts a table that names no database.
pub(crate) const DEFAULT_DATABASE: &str = "default";

#[derive(Clone)]
pub(crate) struct Names {
    pub session: Session,
    pub scope: SqlScope,
}

/// A name taken apart. Nothing has been looked up yet.
pub(crate) struct Reference {
    pub id: TableId,
    /// Only if the name itself gives one.
    pub branch: Option<String>,
    pub past: Option<Selector>,
    pub system_table: Option<String>,
}

impl Names {
    /// The same names, for another attempt or another job.
    pub fn with(&self, session: &Session) -> Self {
        Self { session: session.clone(), scope: self.scope.clone() }
    }

    pub fn reference(&self, name: &TableName) -> Result<Reference> {
        let Some((last, parents)) = name.parts.split_last() else {
            return Err(Error::invalid("A table's name is missing."));
        };
        let (catalog, database) = self.database(parents)?;
        let mut pieces = last.split('$');
        let id = TableId { catalog, database, table: pieces.next().unwrap_or_default().to_owned() };
        let mut reference = Reference { id, branch: None, past: None, system_table: None };
        let suffixes = pieces
            .map(|piece| piece.strip_prefix("branch_").map(|branch| Selector::Branch(branch.to_owned())).ok_or(piece));
        for selector in suffixes.chain(name.selectors.iter().cloned().map(Ok)) {
            let is_repeated = match selector {
                Ok(Selector::Branch(branch)) => reference.branch.replace(branch).is_some(),
                Ok(past) => reference.past.replace(past).is_some(),
                Err(system) => reference.system_table.replace(system.to_lowercase()).is_some(),
            };
            if is_repeated {
                return Err(Error::invalid(format!("'{last}' is given more than one branch or version.")));
            }
        }
        Ok(reference)
    }

    /// The catalog and database, from as much of them as was written.
    pub fn database(&self, parts: &[String]) -> Result<(String, String)> {
        match parts {
            [] => Ok((self.scope.catalog.clone(), self.scope.database.clone().unwrap_or(DEFAULT_DATABASE.to_owned()))),
            [database] => Ok((self.scope.catalog.clone(), database.clone())),
            [catalog, database] => Ok((catalog.clone(), database.clone())),
            _ => Err(Error::invalid(format!("'{}' has too many parts for catalog.database.table.", parts.join(".")))),
        }
    }

    /// The branch that the name gives, else the checked-out one, else main.
    pub async fn branch(&self, reference: &Reference) -> Result<Branch> {
        let checked_out = self
            .scope
            .checkout
            .as_ref()
            .filter(|checkout| checkout.table == reference.id)
            .map(|checkout| checkout.branch.as_str());
        let found =
            self.session.branch(&reference.id, reference.branch.as_deref().or(checked_out).unwrap_or(MAIN)).await;
        let has_no_database = self.scope.database.is_none() && reference.id.database == DEFAULT_DATABASE;
        found.map_err(|error| {
            if has_no_database && error.hint.is_none() {
                error.hint("Name the database (db.table), or choose one with USE.")
            } else {
                error
            }
        })
    }

    pub async fn state(&self, name: &TableName) -> Result<State> {
        let open = async {
            let reference = self.reference(name)?;
            open(&self.branch(&reference).await?, reference.past.as_ref()).await
        };
        open.await.map_err(at(name))
    }

    /// Refuses anything but the head of a branch that the user clearly means.
    pub async fn writable(&self, name: &TableName) -> Result<Branch> {
        let resolve = async {
            let reference = self.reference(name)?;
            let read_only = |what: String| {
                Err(Error::refused(format!("{what} is read-only.")).hint("Create a branch from it, and write to that."))
            };
            match (&reference.system_table, &reference.past) {
                (Some(system), _) => {
                    return Err(Error::refused(format!(
                        "The system table '{}${system}' is read-only.",
                        reference.id.table
                    )));
                }
                (_, Some(Selector::Tag(tag))) => return read_only(format!("Tag '{tag}'")),
                (_, Some(_)) => return read_only("A past snapshot or tag".to_owned()),
                _ => {}
            }
            let elsewhere = self
                .scope
                .checkout
                .as_ref()
                .filter(|checkout| checkout.branch != MAIN && checkout.table != reference.id);
            if let Some(checkout) = elsewhere.filter(|_| reference.branch.is_none()) {
                let (table, other) = (&reference.id, &checkout.table);
                return Err(Error::refused(format!(
                    "You are on branch '{}' of '{other}', and this would write to main of '{table}'.",
                    checkout.branch
                ))
                .hint(format!("Name the branch: {}@branch(main).", table.table)));
            }
            self.branch(&reference).await
        };
        resolve.await.map_err(at(name))
    }

    /// For a statement about the table with all its branches.
    pub fn whole_table(&self, name: &TableName) -> Result<TableId> {
        let reference = self.reference(name).map_err(at(name))?;
        if reference.branch.is_some() || reference.past.is_some() || reference.system_table.is_some() {
            let refusal = Error::refused(format!(
                "This statement is about the whole of '{}', not one branch, version or system table.",
                reference.id
            ));
            return Err(at(name)(refusal.hint("For a branch, use ALTER TABLE t CREATE, RENAME or DROP BRANCH.")));
        }
        Ok(reference.id)
    }

    /// The table argument of a procedure or table function.
    pub async fn branch_argument(&self, text: &str) -> Result<Branch> {
        let reference = self.reference(&parse_table_name(text)?)?;
        if reference.past.is_some() || reference.system_table.is_some() {
            return Err(Error::invalid(format!("'{text}' must name a table or a branch: 'db.t' or 'db.t$branch_b'.")));
        }
        self.branch(&reference).await
    }
}

pub(crate) fn at(name: &TableName) -> impl Fn(Error) -> Error {
    |error| Error { position: error.position.or(name.position), ..error }
}

pub(crate) async fn open(branch: &Branch, past: Option<&Selector>) -> Result<State> {
    Ok(locate(branch, past).await?.0)
}

/// Also gives the tag that the version was reached through.
pub(crate) async fn locate(branch: &Branch, past: Option<&Selector>) -> Result<(State, Option<Tag>)> {
    let tagged = async |tag: Tag| Ok((branch.at(tag.snapshot.clone()).await?, Some(tag)));
    let snapshot = match past {
        None => return Ok((branch.head().await?, None)),
        Some(Selector::Branch(other)) => return Ok((branch.table().branch(other).await?.head().await?, None)),
        Some(Selector::Tag(name)) => return tagged(branch.tag(name).await?).await,
        Some(Selector::Snapshot(id)) => branch.snapshot_on_line(snapshot_id(id)?).await?,
        Some(Selector::Named(name)) => match (branch.tag(name).await, snapshot_id(name)) {
            (Ok(tag), _) => return tagged(tag).await,
            (Err(error), _) if error.kind != anabranch_model::ErrorKind::NotFound => return Err(error),
            (_, Ok(id)) => branch.snapshot_on_line(id).await?,
            (Err(missing), _) => {
                return Ok((branch.table().branch(name).await.map_err(|_| missing)?.head().await?, None));
            }
        },
        Some(Selector::Time(text)) => {
            let found = branch.snapshot_as_of(parse_time(text)?).await?;
            found.ok_or_else(|| Error::not_found(format!("{branch} has no snapshot from {text} or earlier.")))?
        }
    };
    Ok((branch.at(snapshot).await?, None))
}

/// A version as `diff` takes it. Tags and snapshots are `home`'s, unless another branch is named.
pub(crate) async fn version(home: &Branch, text: &str) -> Result<State> {
    let table = home.table();
    match text.split_once(':') {
        Some(("branch", name)) => return table.branch(name).await?.head().await,
        Some(("snapshot", id)) => return home.at(home.snapshot_on_line(snapshot_id(id)?).await?).await,
        Some(("tag", name)) => {
            return match tagged_anywhere(home, name).await? {
                Some(state) => Ok(state),
                None => open(home, Some(&Selector::Tag(name.to_owned()))).await,
            };
        }
        Some((branch, point)) => {
            let point = if snapshot_id(point).is_ok() {
                Selector::Snapshot(point.to_owned())
            } else {
                Selector::Tag(point.to_owned())
            };
            return open(&table.branch(branch).await?, Some(&point)).await;
        }
        None => {}
    }
    let ambiguous = |other: &str| {
        Error::invalid(format!("'{text}' is ambiguous: it is both a tag and a {other}."))
            .hint(format!("Write tag:{text} or {other}:{text}."))
    };
    let (other, kind) = match snapshot_id(text) {
        Ok(_) => (open(home, Some(&Selector::Snapshot(text.to_owned()))).await, "snapshot"),
        Err(_) => (open(home, Some(&Selector::Branch(text.to_owned()))).await, "branch"),
    };
    match (tagged_anywhere(home, text).await?, other) {
        (Some(_), Ok(_)) => Err(ambiguous(kind)),
        (Some(state), _) | (None, Ok(state)) => Ok(state),
        (None, Err(error)) if error.kind == anabranch_model::ErrorKind::NotFound && kind == "branch" => {
            Err(Error { message: format!("Table '{}' has no branch or tag '{text}'.", table.id()), ..error })
        }
        (None, Err(error)) => Err(error),
    }
}

async fn tagged_anywhere(home: &Branch, name: &str) -> Result<Option<State>> {
    if let Some(tag) = home.find_tag(name).await? {
        return home.at(tag.snapshot).await.map(Some);
    }
    match holders_of_tag(home.table(), name).await?.as_slice() {
        [] => Ok(None),
        [(branch, snapshot), others @ ..] if others.iter().all(|(_, other)| other == snapshot) => {
            branch.at(snapshot.clone()).await.map(Some)
        }
        [(branch, _), ..] => Err(Error::invalid(format!("'{name}' is ambiguous: several branches have such a tag."))
            .hint(format!("Write {}:{name}.", branch.name()))),
    }
}

async fn holders_of_tag(table: &Table, name: &str) -> Result<Vec<(Branch, Snapshot)>> {
    let mut holders = Vec::new();
    for branch in table.branches().await? {
        holders.extend(branch.find_tag(name).await?.map(|tag| (branch, tag.snapshot)));
    }
    Ok(holders)
}

pub(crate) fn snapshot_id(text: &str) -> Result<i64> {
    text.parse()
        .ok()
        .filter(|id| *id > 0)
        .ok_or_else(|| Error::invalid(format!("'{text}' is not a snapshot id, which is a whole number from 1.")))
}

/// A time with no offset is local, as in Java. A number counts milliseconds, or in Spark seconds.
pub(crate) fn parse_time(text: &str) -> Result<i64> {
    const YEAR_5138_IN_SECONDS: i64 = 100_000_000_000;
    match text.parse::<i64>() {
        Ok(number) => Ok(if (0..YEAR_5138_IN_SECONDS).contains(&number) { number * 1000 } else { number }),
        Err(_) => string_to_datetime(&chrono::Local, text)
            .map(|time| time.timestamp_millis())
            .map_err(|_| Error::invalid(format!("'{text}' is not a time.")).hint("Write it as '2024-05-01 12:00:00'.")),
    }
}
