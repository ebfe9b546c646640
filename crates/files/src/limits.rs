//! How large an input may be. Past these it is more likely damaged than meant.

use anabranch_model::{Error, Result};

/// Of one row of text, and so of one field.
pub(crate) const ROW_BYTES: usize = 64 << 20;
pub(crate) const COLUMNS: usize = 10_000;
/// Of lists, maps and structs inside each other.
pub(crate) const NESTING: usize = 32;
/// Of the rectangle around a sheet's values.
pub(crate) const SHEET_CELLS: u64 = 500_000_000;

pub(crate) fn check_columns(count: usize) -> Result<()> {
    if count > COLUMNS { Err(too_many_columns()) } else { Ok(()) }
}

#[cold]
fn too_many_columns() -> Error {
    Error::invalid(format!("There are more than {COLUMNS} columns, which is the limit."))
}
