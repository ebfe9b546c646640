//! `anabranch`: reads its arguments, calls the app, and prints.

mod connection;
mod files;
mod history;
mod output;
mod sql;

use std::process::ExitCode;

use anabranch_app::{App, Home};
use anabranch_model::{Job, OrBug, Result, SqlScope, WriteMode, WriteOptions};
use clap::{Args, CommandFactory, Parser, Subcommand};

use self::output::{Format, Output};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Git for Apache Paimon tables: branch, review and merge, with no JVM and no server.
#[derive(Parser)]
#[command(name = "anabranch", version)]
struct Arguments {
    #[command(flatten)]
    target: connection::Target,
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
    /// Manage saved connections, which the window shares
    #[command(subcommand)]
    Connection(connection::Manage),
    /// Print a script that completes this program's arguments
    Completions { shell: clap_complete::Shell },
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
    let runtime = match anabranch_app::runtime() {
        Ok(runtime) => runtime,
        Err(error) => return output::report(&error),
    };
    // On a worker thread, whose stack is larger than this one's.
    let outcome = runtime.block_on(runtime.spawn(run(arguments))).or_bug().flatten();
    // Before the runtime is dropped, which waits for a cancelled sort to delete its temporary files.
    outcome.map_or_else(|error| output::report(&error), |()| ExitCode::SUCCESS)
}

async fn run(arguments: Arguments) -> Result<()> {
    if let Command::Completions { shell } = arguments.command {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Arguments::command(), "anabranch", &mut script);
        return output::print_line(&String::from_utf8_lossy(&script));
    }
    let home = Home::from_environment()?;
    // A home that cannot be written to costs the log, and need not stop a query.
    let _log = anabranch_app::log_to_file(&home).ok();
    let app = App::new(home, anabranch_app::memory_limit()?);
    let catalog = match arguments.command {
        Command::Connection(_) => String::new(),
        _ => arguments.target.open(&app).await?,
    };
    let job = output::job_with_progress();
    let interrupted = job.clone();
    tokio::spawn(async move { tokio::signal::ctrl_c().await.map(|()| interrupted.cancel()) });

    let scope = SqlScope { catalog, database: None, checkout: None };
    let context = Context { app: app.clone(), job, scope, output: Output::new(arguments.format) };
    let outcome = match arguments.command {
        Command::Sql(command) => command.run(context).await,
        Command::Import(command) => command.run(context).await,
        Command::Export(command) => command.run(context).await,
        Command::Log(command) => command.run(context).await,
        Command::Diff(command) => command.run(context).await,
        Command::Activity(command) => command.run(context).await,
        Command::Undo(command) => command.run(context).await,
        Command::Connection(command) => command.run(arguments.target, context).await,
        Command::Completions { .. } => Ok(()),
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
