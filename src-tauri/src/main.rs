//! `anabranch-desktop [WAREHOUSE]`: opens the window, and forwards its commands to the app.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod commands;
mod page;
mod paths;
mod rendering;
mod window;

use std::error::Error;
use std::process::ExitCode;
use std::time::Duration;

use anabranch_app::{App, Home};
use thread_priority::{ThreadPriority, set_current_thread_priority};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const USAGE: &str = "Usage: anabranch-desktop [WAREHOUSE]

Opens the Anabranch window. WAREHOUSE is a folder of Paimon tables to show first.";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args_os().skip(1).map(|each| each.to_string_lossy().into_owned()).collect();
    let result = match arguments.as_slice() {
        [] => run(None),
        [flag] if flag == "--help" || flag == "-h" => say(USAGE),
        [flag] if flag == "--version" || flag == "-V" => say(concat!("anabranch-desktop ", env!("CARGO_PKG_VERSION"))),
        [warehouse] if !warehouse.starts_with('-') => run(Some(warehouse.clone())),
        _ => Err(format!("Unexpected arguments: {}\n\n{USAGE}", arguments.join(" ")).into()),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

fn say(text: &str) -> Result<ExitCode, Box<dyn Error>> {
    println!("{text}");
    Ok(ExitCode::SUCCESS)
}

fn run(warehouse: Option<String>) -> Result<ExitCode, Box<dyn Error>> {
    let home = Home::from_environment()?;
    let _log = anabranch_app::log_to_file(&home)?;
    let runtime = anabranch_app::runtime_with(give_way_to_the_window)?;
    tauri::async_runtime::set(runtime.handle().clone());

    let folder = home.path().to_owned();
    let app = runtime.block_on(App::for_window(home, warehouse))?;
    let shown = window::show(app.clone(), folder);
    runtime.block_on(app.close());
    // A query that is deep in a computation must not keep the process alive.
    runtime.shutdown_timeout(Duration::from_secs(2));
    Ok(if shown? == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// So that typing and scrolling come first while an import fills the cores.
fn give_way_to_the_window() {
    const OF_99: u8 = 20;
    if let Ok(priority) = OF_99.try_into()
        && let Err(error) = set_current_thread_priority(ThreadPriority::Crossplatform(priority))
    {
        tracing::debug!(%error, "a thread keeps its priority");
    }
}
