//! Compaction on demand.

use anabranch_lake::{Branch, Comparison, Condition, Schema};
use anabranch_model::{Error, Result, RowCounts};
use arrow::array::{ArrayRef, StringArray};
use async_trait::async_trait;

use super::{Change, Staged, Staging};
use crate::{Origin, Session, assign};

pub struct Compact {
    pub branch: Branch,
    /// As Java takes them: `a=1,b=2;a=3`.
    pub partitions: Option<String>,
    /// As the list of files names them. With neither, all partitions are compacted.
    pub named: Vec<String>,
}

#[async_trait]
impl Change for Compact {
    async fn stage(&self, session: &Session) -> Result<Staging> {
        let mut transaction = session.begin(&self.branch).await?;
        let chosen = match self.partitions.as_deref().filter(|text| !text.trim().is_empty()) {
            Some(text) => text
                .split(';')
                .map(|one| one.split(',').map(|pair| partition_condition(transaction.schema(), pair)).collect())
                .collect::<Result<_>>()?,
            None => Vec::from_iter(self.named.is_empty().then(Vec::new)),
        };
        session.job.report("Compacting", None);
        let summary = match transaction.compact(&chosen, &self.named).await? {
            (0, _) => "nothing to compact".to_owned(),
            (removed, added) => format!("{removed} files compacted into {added}"),
        };
        Staged::new(transaction, RowCounts::default()).summarised(Some(summary)).ready()
    }
}

fn partition_condition(schema: &Schema, pair: &str) -> Result<Condition> {
    let malformed = || {
        Error::invalid(format!("'{pair}' does not name a partition."))
            .hint("Write partitions => 'day=2024-05-01,region=eu;day=2024-05-02'.")
    };
    let (name, text) = pair.split_once('=').ok_or_else(malformed)?;
    let column = schema.position(name.trim())?;
    let value: ArrayRef = std::sync::Arc::new(StringArray::from(vec![text.trim().trim_matches('\'')]));
    let value = assign(&value, &schema.fields()[column], Origin::Given)?;
    Condition::new(schema, column, Comparison::OneOf, &value)
        .filter(|_| schema.partition_columns().contains(&column))
        .ok_or_else(malformed)
}
