//! The one write path. A `Transaction` stages data files, manifests and the next snapshots where
//! no reader looks; publishing then creates each snapshot file only if it does not exist yet.

mod adopt;
mod bucket_writer;
mod buckets;
mod changes;
mod compact;
mod donor;
mod edit;
mod encoder;
mod file_writer;
mod foreign_file;
mod hashed_buckets;
mod int96;
mod journal;
mod key_locations;
mod next_snapshot;
mod overwrite;
mod publish;
mod replace;
mod row_group;
mod row_writer;
mod scratch;
mod sort;
mod stock;
mod streaming;
mod transaction;

pub use changes::RowChanges;
pub use foreign_file::ParquetInput;
pub use overwrite::Overwrite;
pub use publish::Publication;
pub(crate) use scratch::Scratch;
pub use transaction::Transaction;
