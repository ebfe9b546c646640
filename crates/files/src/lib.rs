//! Files in as typed Arrow rows, and rows out as files. No value changes on the way in or out.
//!
//! [`Source::open`] surveys each file (`delimited`, `workbook`, `parquet`) and settles the columns'
//! types (`infer`). [`Source::batches`] reads the files again and converts them (`convert`).
//! [`Export`], [`RowWriter`] and [`cell_texts`] go the other way.

mod batch;
mod batches;
mod convert;
mod delimited;
mod infer;
mod input;
mod limits;
mod names;
mod parallel;
mod parquet;
mod source;
mod survey;
mod value;
mod wording;
mod workbook;
mod write;

pub use batch::{Batch, SetAside};
pub use batches::{BadRows, Batches};
pub use convert::parse_cells;
pub use names::key as name_key;
pub use parallel::ON_THREAD_START;
pub use source::{ColumnTypes, Source};
pub use write::{Export, RejectsFile, RowWriter, cell_texts, row_texts};
