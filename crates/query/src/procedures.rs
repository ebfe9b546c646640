//! `CALL sys.…`: Paimon's procedures, under Java's names and arguments.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anabranch_lake::{Branch, Snapshot, parse_duration};
use anabranch_model::{Error, MergeChoices, Promotion, Result, Side};

use crate::names::{Names, locate, parse_time, snapshot_id};
use crate::syntax::{Selector, parse_table_name};
use crate::write::Compact;
use crate::{Answer, Operation, Promote, Restore, Revert};

/// After `table`. A name that ends in `?` may be left out.
const PROCEDURES: &[(&str, &[&str])] = &[
    ("create_branch", &["branch", "tag?"]),
    ("delete_branch", &["branch"]),
    ("rename_branch", &["from_branch", "to_branch"]),
    ("create_tag", &["tag", "snapshot_id?", "time_retained?"]),
    ("replace_tag", &["tag", "snapshot_id?", "time_retained?"]),
    ("create_tag_from_timestamp", &["tag", "timestamp", "time_retained?"]),
    ("delete_tag", &["tag"]),
    ("rename_tag", &["tag", "target_tag"]),
    ("expire_tags", &["older_than?"]),
    ("fast_forward", &["branch", "target_branch?"]),
    ("merge_branch", &["source_branch", "target_branch?", "on_conflict?", "key?"]),
    ("replace_branch", &["source_branch", "target_branch?"]),
    ("rollback_to_as_latest", &["tag?", "snapshot_id?"]),
    ("rollback_to", &["tag?", "snapshot_id?"]),
    ("revert", &["snapshot_id"]),
    ("compact", &["partitions?"]),
];

/// By name, without those that were left out or NULL.
struct Arguments(HashMap<&'static str, String>);

pub(crate) async fn call(names: &Names, name: &str, given: &[(Option<String>, Option<String>)]) -> Result<Answer> {
    let arguments = Arguments::read(name, given)?;
    let is_promotion = matches!(name, "fast_forward" | "merge_branch" | "replace_branch");
    let mut names = names.clone();
    // A promotion from the checked-out branch goes to main, not to that branch itself.
    names.scope.checkout.take_if(|_| is_promotion);
    let branch = match name {
        "revert" | "compact" | "rollback_to" | "rollback_to_as_latest" => {
            names.writable(&parse_table_name(arguments.text("table"))?).await?
        }
        _ => names.branch_argument(arguments.text("table")).await?,
    };
    let (table, head) = (branch.table().clone(), branch.head().await?);
    head.schema().require_snapshots()?;
    let text = |argument: &str| arguments.text(argument).to_owned();
    let list = |argument: &str| {
        let mut seen = HashSet::new();
        arguments.text(argument).split(',').filter(|name| seen.insert(*name)).map(String::from).collect()
    };
    let retained = arguments.get("time_retained").map(parse_duration).transpose()?;
    let operation = match name {
        "create_branch" => {
            let (from, through) = match arguments.get("tag") {
                Some(tag) => locate(&branch, Some(&Selector::Tag(tag.to_owned()))).await?,
                None => (head.emptied(), None),
            };
            Operation::CreateBranch { name: text("branch"), from, through, replace: false }
        }
        "delete_branch" => Operation::DropBranches { table, names: list("branch") },
        "rename_branch" => Operation::RenameBranch { table, name: text("from_branch"), to: text("to_branch") },
        "create_tag" => {
            Operation::CreateTag { snapshot: arguments.snapshot(&branch).await?, branch, name: text("tag"), retained }
        }
        "replace_tag" => {
            branch.tag(arguments.text("tag")).await?;
            Operation::ReplaceTag { snapshot: arguments.snapshot(&branch).await?, branch, name: text("tag"), retained }
        }
        "create_tag_from_timestamp" => {
            let found = branch.snapshot_since(parse_time(arguments.text("timestamp"))?).await?;
            let snapshot = found.ok_or_else(|| {
                Error::not_found(format!("{branch} has no snapshot from {} or later.", text("timestamp")))
            })?;
            Operation::CreateTag { branch, name: text("tag"), snapshot, retained }
        }
        "delete_tag" => Operation::DeleteTags { branch, names: list("tag") },
        "rename_tag" => Operation::RenameTag { branch, name: text("tag"), to: text("target_tag") },
        "expire_tags" => {
            let expired = branch.expired_tags(arguments.get("older_than").map(parse_time).transpose()?).await?;
            Operation::DeleteTags { branch, names: expired.into_iter().map(|tag| tag.name).collect() }
        }
        _ if is_promotion => return promotion(name, branch, &arguments).await,
        "revert" => {
            return Ok(Answer::Change(Arc::new(Revert {
                branch,
                snapshot_id: snapshot_id(arguments.text("snapshot_id"))?,
            })));
        }
        "compact" => {
            return Ok(Answer::Change(Arc::new(Compact {
                branch,
                partitions: arguments.get("partitions").map(String::from),
                named: Vec::new(),
            })));
        }
        _ => {
            let (point, name) = match (arguments.get("tag"), arguments.get("snapshot_id")) {
                (Some(tag), None) if !given.iter().any(|(name, _)| name.is_some()) && snapshot_id(tag).is_ok() => {
                    (Selector::Named(tag.to_owned()), format!("version {tag}"))
                }
                (Some(tag), None) => (Selector::Tag(tag.to_owned()), format!("tag '{tag}'")),
                (None, Some(id)) => (Selector::Snapshot(id.to_owned()), format!("snapshot {id}")),
                _ => return Err(Error::invalid(format!("{name} needs either 'tag' or 'snapshot_id'."))),
            };
            return Ok(Answer::Change(Arc::new(Restore {
                version: locate(&branch, Some(&point)).await?.0,
                branch,
                name,
            })));
        }
    };
    Ok(Answer::Operation(Box::new(operation)))
}

async fn promotion(name: &str, named: Branch, arguments: &Arguments) -> Result<Answer> {
    let table = named.table().clone();
    let source = table.branch(arguments.get("source_branch").unwrap_or(arguments.text("branch"))).await?;
    let target = match arguments.get("target_branch") {
        Some(target) if !named.is_main() && target != named.name() => {
            return Err(Error::invalid(format!(
                "The table names branch '{}', but 'target_branch' is '{target}'.",
                named.name()
            )));
        }
        Some(target) => table.branch(target).await?,
        None => named,
    };
    let all = match arguments.get("on_conflict").map(str::to_lowercase).as_deref() {
        None | Some("fail") => None,
        Some("source") => Some(Side::Source),
        Some("target") => Some(Side::Target),
        Some(other) => {
            return Err(Error::invalid(format!("'on_conflict' must be 'fail', 'source' or 'target', not '{other}'.")));
        }
    };
    let key =
        arguments.get("key").iter().flat_map(|key| key.split(',')).map(|column| column.trim().to_owned()).collect();
    let method = match name {
        "fast_forward" => Promotion::FastForward,
        "merge_branch" => Promotion::Merge { choices: MergeChoices { all, cells: Vec::new(), key } },
        _ => Promotion::Replace,
    };
    Ok(Answer::Change(Arc::new(Promote { source, target, method })))
}

impl Arguments {
    fn read(procedure: &str, given: &[(Option<String>, Option<String>)]) -> Result<Self> {
        let Some((_, further)) = PROCEDURES.iter().find(|(name, _)| *name == procedure) else {
            return Err(Error::not_found(format!("There is no procedure 'sys.{procedure}'."))
                .suggest(procedure, PROCEDURES.iter().map(|(name, _)| name)));
        };
        let declared = [&["table"], *further].concat();
        let known: Vec<_> = declared.iter().map(|name| name.trim_end_matches('?')).collect();
        let usage = format!("It takes {}.", declared.join(", "));
        let mut values = HashMap::new();
        for (position, (name, value)) in given.iter().enumerate() {
            let argument = match name {
                Some(name) => known.iter().find(|known| known.eq_ignore_ascii_case(name)).ok_or_else(|| {
                    Error::invalid(format!("{procedure} has no argument '{name}'.")).hint(&usage).suggest(name, &known)
                })?,
                None if given[..position].iter().any(|(name, _)| name.is_some()) => {
                    return Err(Error::invalid("An argument with no name cannot follow a named one."));
                }
                None => known
                    .get(position)
                    .ok_or_else(|| Error::invalid(format!("{procedure} is given too many arguments.")).hint(&usage))?,
            };
            if values.insert(*argument, value.clone()).is_some() {
                return Err(Error::invalid(format!("Argument '{argument}' is given twice.")));
            }
        }
        let values: HashMap<_, _> = values.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        match declared.iter().find(|name| !name.ends_with('?') && !values.contains_key(*name)) {
            Some(missing) => Err(Error::invalid(format!("{procedure} needs the argument '{missing}'.")).hint(usage)),
            None => Ok(Self(values)),
        }
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// For an argument that cannot be left out.
    fn text(&self, name: &str) -> &str {
        self.get(name).unwrap_or_default()
    }

    async fn snapshot(&self, branch: &Branch) -> Result<Snapshot> {
        match self.get("snapshot_id") {
            Some(id) => branch.kept_snapshot(snapshot_id(id)?).await,
            None => branch.head().await?.snapshot_to_tag(),
        }
    }
}
