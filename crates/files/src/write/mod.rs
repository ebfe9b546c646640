//! Rows out: as text for people, as streams for programs, and as exported files.

mod export;
mod guard;
mod pending;
mod rejects;
mod stream;
mod text;
mod xlsx;

pub use export::Export;
pub use rejects::RejectsFile;
pub use stream::RowWriter;
pub(crate) use stream::push_quoted;
pub(crate) use text::ticks_per_second;
pub use text::{cell_texts, row_texts};
