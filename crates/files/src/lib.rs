//! Files in as typed Arrow rows, and rows out as files. No value changes on the way in or out.

mod write;

pub use write::{RowWriter, cell_texts};
