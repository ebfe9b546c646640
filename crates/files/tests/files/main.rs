//! The crate's tests, in one binary. Each reads or writes real files through the public API.

mod corpus;
mod export;
mod layout;
mod parquet_files;
mod rows;
mod support;
mod values;
mod workbooks;
