//! `anabranch log`, `diff`, `activity` and `undo`.

use anabranch_app::RowStream;
use anabranch_model::{Commit, ListActivity, ReadHistory, Result, UndoActivity};

use crate::output::note;
use crate::{Context, Writing};

#[derive(clap::Args)]
pub struct Log {
    /// DB.TABLE
    table: String,
    /// How many commits to read back from each branch's head
    #[arg(short = 'n', long, default_value_t = 1000)]
    limit: u32,
}

#[derive(clap::Args)]
pub struct Diff {
    /// DB.TABLE
    table: String,
    /// A branch or tag, or branch:NAME, tag:NAME, snapshot:N, BRANCH:N
    from: String,
    to: String,
}

#[derive(clap::Args)]
pub struct Activity {
    #[arg(short = 'n', long, default_value_t = 50)]
    limit: u32,
}

#[derive(clap::Args)]
pub struct Undo {
    /// As `activity` lists it
    id: String,
    #[command(flatten)]
    writing: Writing,
}

impl Log {
    pub async fn run(self, context: Context) -> Result<()> {
        let (table, _) = context.app.table_id(&context.scope, &self.table)?;
        let history = context.app.read_history(ReadHistory { table, depth: self.limit }, &context.job).await?;
        let by_key: std::collections::HashMap<_, _> =
            history.commits.iter().map(|commit| (&commit.key, commit)).collect();
        let row = |commit: &Commit| {
            let heads = history
                .branches
                .iter()
                .filter(|branch| branch.head.as_ref() == Some(&commit.key))
                .map(|branch| branch.name.clone());
            let mut refs: Vec<_> = heads
                .chain(
                    history.tags.iter().filter(|tag| tag.commit == commit.key).map(|tag| format!("tag:{}", tag.name)),
                )
                .collect();
            refs.dedup();
            let parents = commit
                .parents
                .iter()
                .filter_map(|key| by_key.get(key))
                .map(|parent| format!("{}:{}", parent.branch, parent.snapshot_id));
            let parents: Vec<_> =
                commit.follows_gap.then(|| "(expired)".to_owned()).into_iter().chain(parents).collect();
            let (id, summary) = (commit.snapshot_id.to_string(), commit.summary.clone());
            [
                commit.branch.clone(),
                id,
                parents.join(" "),
                refs.join(" "),
                time(commit.time_millis),
                commit.author.clone().unwrap_or_default(),
                commit.message.clone().unwrap_or_default(),
                summary,
            ]
            .map(|text| Some(text).filter(|text| !text.is_empty()))
        };
        let titles = ["branch", "snapshot_id", "parents", "refs", "time", "author", "message", "summary"];
        context.listing(RowStream::of_text(titles, history.commits.iter().map(row))?).await?;
        history
            .branches
            .iter()
            .filter(|branch| branch.head.is_none())
            .for_each(|branch| note(&format!("Branch '{}' has no commits.", branch.name)));
        if history.has_more {
            note("Older commits are left out. Raise --limit to see them.");
        }
        Ok(())
    }
}

impl Diff {
    pub async fn run(self, context: Context) -> Result<()> {
        let diff = context.app.diff_named(&context.scope, &self.table, [&self.from, &self.to], &context.job).await?;
        context.rows(context.app.held(diff.rows.id)?.stream()).await?;
        note(&crate::output::describe_diff(&diff));
        Ok(())
    }
}

impl Activity {
    pub async fn run(self, context: Context) -> Result<()> {
        let entries = context.app.list_activity(ListActivity { limit: self.limit }, &context.job).await?;
        let row = |entry: anabranch_model::Activity| {
            [
                Some(entry.id),
                Some(time(entry.time_millis)),
                entry.table.map(|table| table.to_string()),
                Some(entry.description),
                Some(entry.can_undo.to_string()),
            ]
        };
        context
            .listing(RowStream::of_text(
                ["id", "time", "table", "description", "can_undo"],
                entries.into_iter().map(row),
            )?)
            .await
    }
}

impl Undo {
    pub async fn run(self, context: Context) -> Result<()> {
        context
            .outcome(context.app.undo(UndoActivity { id: self.id, write: self.writing.options() }, &context.job).await?)
            .await
    }
}

fn time(millis: i64) -> String {
    chrono::DateTime::from_timestamp_millis(millis)
        .unwrap_or_default()
        .with_timezone(&chrono::Local)
        .format("%F %T%:z")
        .to_string()
}
