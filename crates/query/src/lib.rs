//! SQL, row diffs and merges. This is the only crate that knows DataFusion.

mod assign;
mod diff;
mod error;
mod names;
mod operation;
mod plan;
mod procedures;
mod promote;
mod rows;
mod run;
mod session;
mod show;
mod syntax;
mod write;

pub use assign::{Origin, assign, column_type, default_value};
pub use diff::RowDiff;
pub use operation::{Done, Operation, Place, Undo};
pub use promote::{Promote, Restore, Revert};
pub use rows::{RowStream, Rows};
pub use run::{Answer, is_query, placed};
pub use session::{Executor, Session};
pub use syntax::{parse_type, split};
pub use write::{Change, Committed, Filling, Pending, Receipt, Staged, Staging};
