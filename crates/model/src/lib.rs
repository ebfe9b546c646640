//! What the window, the command line and the engine say to each other. No I/O happens here.

/// Gives each item the derives and the camelCase spelling that crossing into TypeScript needs.
macro_rules! wire {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, ts_rs::TS)]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

mod activity;
mod catalog;
mod commands;
mod connection;
mod error;
mod grid;
mod history;
mod import;
mod job;
mod local;
mod manage;
mod rows;
mod sql;
mod typescript;
mod write;

pub use activity::*;
pub use catalog::*;
pub use connection::*;
pub use error::*;
pub use grid::*;
pub use history::*;
pub use import::*;
pub use job::Job;
pub use local::*;
pub use manage::*;
pub use rows::*;
pub use sql::*;
pub use typescript::typescript;
pub use write::*;
