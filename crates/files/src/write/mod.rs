//! Rows out: as text for people, as streams for programs, and as exported files.

mod stream;
mod text;

pub use stream::RowWriter;
pub use text::cell_texts;
