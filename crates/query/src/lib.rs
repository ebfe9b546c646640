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
mod spark;
mod syntax;
mod trace;
mod undo;
mod write;

pub use assign::{Origin, assign, column_type, default_value};
pub use diff::{RowDiff, row_history};
pub use operation::{Done, Operation, Place};
pub use promote::{Promote, Restore, Revert};
pub use rows::{Distribution, RowStream, RowTest, Rows, Statistics};
pub use run::{Answer, is_query, placed};
pub use session::{Executor, Session};
pub use spark::check_spark;
pub use syntax::{parse_type, split};
pub use undo::Undo;
pub use write::{Change, Committed, Compact, Filling, Pending, Receipt, Staged, Staging, edit_rules};
