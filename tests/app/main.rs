//! Tests of the whole engine. They share one binary, because each binary links all of it.

mod audit;
mod command_line;
mod corpus;
mod damage;
mod faults;
mod grid;
mod harness;
mod hostile;
mod import;
mod lineage;
mod local_state;
mod model;
mod races;
mod reviews;
mod sizes;
mod sql_files;
