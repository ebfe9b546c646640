//! Statements that write rows, and the loop that stages, previews and publishes any change.

mod change_rows;
mod compact;
mod create;
mod filling;
mod insert;
mod pending;
mod rules;

pub(crate) use change_rows::{ChangeRowsStatement, expressions};
pub use compact::Compact;
pub(crate) use create::CreateTableStatement;
pub use filling::Filling;
pub(crate) use insert::{InsertStatement, TruncateStatement};
pub use pending::{Change, Committed, Pending, Receipt, Staged, Staging};
pub use rules::edit_rules;
