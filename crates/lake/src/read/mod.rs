//! Reading a version's rows. We choose and merge the files; the `paimon` crate decodes each one.

mod changed;
mod condition;
mod file;
mod merge;
mod pages;
mod part;
mod plan;
mod positions;

pub use changed::{Changed, ChangedRows};
pub use condition::{Comparison, Condition};
pub(crate) use file::FileRead;
pub(crate) use merge::{Merge, Precedence, is_retraction};
pub use pages::Pages;
pub use part::Part;
