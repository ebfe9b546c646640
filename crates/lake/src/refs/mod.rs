//! Branches and tags, and how their commits are related.

mod branches;
mod fast_forward;
mod history;
mod lineage;
mod tags;

pub use branches::Archive;
pub use fast_forward::FastForward;
pub use lineage::{Lineage, MergeBase};
pub use tags::Tag;
