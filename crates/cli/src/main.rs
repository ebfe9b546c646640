//! `anabranch`: reads its arguments, calls the app, and prints.

mod files;
mod history;
mod output;
mod sql;

use std::process::ExitCode;

use anabranch_app::{App, Home};
use anabranch_model::{Error, Job, OrBug, Result, SqlScope, WriteMode, WriteOptions};
use clap::{Args, Parser, Subcommand};

use self::output::{Format, Output};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const CATALOG: &str = "paimon";

/// Git for Apache Paimon tables: branch, review and merge, with no JVM and no server.
#[derive(Parser)]
#[command(name = "anabranch", version)]
struct Arguments {
    /// The warehouse's folder. Its catalog is named paimon
    #[arg(short, long)]
    warehouse: String,
    /// A Paimon catalog option
    #[arg(short, long, value_name = "KEY=VALUE", value_parser = pair)]
    option: Vec<(String, String)>,
    /// Open another warehouse too, as the catalog NAME
    #[arg(long, value_name = "NAME=WAREHOUSE", value_parser = pair)]
    attach: Vec<(String, String)>,
    #[arg(long, global = true, value_enum, default_value_t)]
    format: Format,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run SQL statements, stopping at the first error
    Sql(sql::Sql),
    /// Bring CSV, Parquet or Excel files into a table, as one commit
    Import(Box<files::Import>),
    /// Write a table or a query's result to a CSV, Parquet or xlsx file
    Export(files::Export),
    /// List a table's commits, branches and tags
    Log(history::Log),
    /// Show the rows that differ between two versions of a table
    Diff(history::Diff),
    /// List what was done to this warehouse from this computer
    Activity(history::Activity),
    /// Undo an entry of the activity list
    Undo(history::Undo),
}

#[derive(Args)]
struct Writing {
    /// The commit message
    #[arg(short, long)]
    message: Option<String>,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Confirm that the streaming job which lately wrote the table has stopped
    #[arg(long)]
    job_stopped: bool,
}

/// What every command works with.
struct Context {
    app: App,
    job: Job,
    scope: SqlScope,
    output: Output,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    // On a worker thread, whose stack is larger than this one's.
    let outcome =
        anabranch_app::runtime().and_then(|runtime| runtime.block_on(runtime.spawn(run(arguments))).or_bug()?);
    outcome.map_or_else(|error| output::report(&error), |()| ExitCode::SUCCESS)
}

async fn run(arguments: Arguments) -> Result<()> {
    if let Some((key, _)) =
        arguments.option.iter().find(|(key, value)| (key.as_str(), value.as_str()) != ("metastore", "filesystem"))
    {
        return Err(Error::unsupported(format!(
            "Catalog option '{key}' is not supported: a warehouse is a local folder."
        )));
    }
    let home = Home::from_environment()?;
    // A home that cannot be written to costs the log, and need not stop a query.
    let _log = anabranch_app::log_to_file(&home).ok();
    let app = App::new(home, anabranch_app::memory_limit()?);
    for (name, location) in [(CATALOG.to_owned(), arguments.warehouse)].iter().chain(&arguments.attach) {
        app.attach(name, location).await?;
    }
    let job = output::job_with_progress();
    let interrupted = job.clone();
    tokio::spawn(async move { tokio::signal::ctrl_c().await.map(|()| interrupted.cancel()) });

    let scope = SqlScope { catalog: CATALOG.to_owned(), database: None, checkout: None };
    let context = Context { app: app.clone(), job, scope, output: Output::new(arguments.format) };
    let outcome = match arguments.command {
        Command::Sql(command) => command.run(context).await,
        Command::Import(command) => command.run(context).await,
        Command::Export(command) => command.run(context).await,
        Command::Log(command) => command.run(context).await,
        Command::Diff(command) => command.run(context).await,
        Command::Activity(command) => command.run(context).await,
        Command::Undo(command) => command.run(context).await,
    };
    app.close().await;
    outcome
}

impl Writing {
    fn options(&self) -> WriteOptions {
        let mode = if self.dry_run { WriteMode::DryRun } else { WriteMode::Commit };
        WriteOptions { mode, message: self.message.clone(), job_stopped: self.job_stopped }
    }
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned())).ok_or("it has no '='")
}
