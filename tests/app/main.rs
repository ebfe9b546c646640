//! Tests of the whole engine. They share one binary, because each binary links all of it.

mod command_line;
mod corpus;
mod harness;
mod import;
mod lineage;
mod model;
mod races;
mod reviews;
mod sizes;
mod sql_files;
