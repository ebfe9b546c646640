//! Tests of the whole engine. They share one binary, because each binary links all of it.

mod harness;
mod sql_files;
mod import;
