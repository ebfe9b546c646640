//! Paimon tables on storage: their versions, how rows are read, and the one path that writes.
//! Nothing above this crate knows a warehouse path.

mod alter;
mod batches;
mod cache;
mod catalog;
mod columns;
mod connection;
mod error;
mod file_set;
mod manifest;
mod names;
mod options;
mod overlay;
mod overview;
mod partition;
mod read;
mod refs;
mod schema;
mod snapshot;
mod spool;
mod state;
mod storage;
mod stretches;
mod system_catalog;
mod table;
mod types;
mod values;
mod warehouse;
mod write;

pub use alter::{Alteration, Place, TableDefinition};
pub use batches::{Batches, batch_of, cores, from_batches, in_order, lanes, lazily, memory_size, prefetched};
pub use columns::{ColumnMatch, MergedSchema};
pub use connection::user_name;
pub use error::Explain;
pub use options::parse_duration;
pub use read::{Changed, ChangedRows, Comparison, Condition, Pages, Part};
pub use refs::{Archive, FastForward, Lineage, MergeBase, Tag};
pub use schema::{Engine, Schema};
pub use snapshot::{Provenance, Snapshot};
pub use spool::Spool;
pub use state::State;
pub use storage::{Fault, Interceptor};
pub use table::{Branch, Table};
pub use types::{RowCodec, arrow_type, is_widening, map_type, sql_type};
pub use warehouse::{Settings, Warehouse};
pub use write::{Overwrite, ParquetInput, Publication, RowChanges, Transaction};
