//! Rows out: as text for people, as streams for programs, and as exported files.

mod digits;
mod export;
mod guard;
mod parquet;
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

fn unwritable(cause: impl std::fmt::Display) -> anabranch_model::Error {
    anabranch_model::Error::storage(format!("The rows cannot be written: {cause}"))
}
