//! S3 and its like, where a conditional write is the only atomic step.

use async_trait::async_trait;
use bytes::Bytes;
use opendal::{ErrorKind, Operator};
use tokio::sync::OnceCell;

use super::hidden_name;
use super::store::{Outcome, Store, as_directory};

pub(super) struct Objects {
    operator: Operator,
    /// The catalog's lock keeps writers apart, so the store need not.
    is_locked: bool,
    honours_conditions: OnceCell<bool>,
}

impl Objects {
    pub fn new(operator: Operator, is_locked: bool) -> Self {
        Self { operator, is_locked, honours_conditions: OnceCell::new() }
    }

    async fn write_if_absent(&self, key: &str, content: Bytes) -> opendal::Result<bool> {
        match self.operator.write_with(key, content).if_not_exists(true).await {
            Err(error) if matches!(error.kind(), ErrorKind::ConditionNotMatch | ErrorKind::AlreadyExists) => Ok(false),
            written => written.map(|_| true),
        }
    }

    /// Some stores accept the condition and ignore it, which would let one commit overwrite another.
    async fn probe(&self, beside: &str) -> opendal::Result<bool> {
        let key = format!("{}/{}", beside.rsplit_once('/').unwrap_or_default().0, hidden_name());
        self.operator.write(&key, "probe").await?;
        let overwrote = self.write_if_absent(&key, "probe".into()).await;
        self.operator.delete(&key).await?;
        match overwrote {
            Err(error) if error.kind() == ErrorKind::Unsupported || error.message().contains("NotImplemented") => {
                Ok(false)
            }
            overwrote => Ok(!overwrote?),
        }
    }
}

#[async_trait]
impl Store for Objects {
    fn operator(&self) -> &Operator {
        &self.operator
    }

    async fn create(&self, key: &str, content: Bytes) -> Outcome<bool> {
        if *self.honours_conditions.get_or_try_init(|| self.probe(key)).await? {
            return Ok(self.write_if_absent(key, content).await?);
        }
        if !self.is_locked {
            return Err("this store ignores conditional writes, so one commit could overwrite another. \
                Use a REST catalog, or a Hive Metastore with its lock."
                .into());
        }
        Ok(!self.operator.exists(key).await? && self.replace(key, content).await.map(|()| true)?)
    }

    async fn replace(&self, key: &str, content: Bytes) -> Outcome<()> {
        Ok(self.operator.write(key, content).await.map(drop)?)
    }

    async fn link(&self, from: &str, to: &str) -> Outcome<bool> {
        Ok(self.operator.copy(from, to).await.map(|_| true)?)
    }

    async fn rename_directory(&self, _: &str, _: &str) -> Outcome<bool> {
        Err("an object store cannot rename a folder".into())
    }

    /// Its files are gone by now. This removes the objects that stand for folders, deepest first.
    async fn remove_directory(&self, key: &str) -> Outcome<()> {
        for folder in self.list(key).await?.into_iter().filter(|entry| entry.is_directory) {
            self.remove_directory(&format!("{key}/{}", folder.name)).await?;
        }
        // Some stores take whatever is in a folder with it, and it may be a new table's by now.
        if self.list(key).await?.is_empty() {
            self.operator.delete(&as_directory(key)).await?;
        }
        Ok(())
    }
}
