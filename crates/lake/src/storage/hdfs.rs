//! HDFS. OpenDAL's rename always overwrites, so the atomic steps use the native client directly.

use anabranch_model::Options;
use async_trait::async_trait;
use bytes::Bytes;
use hdfs_native::{Client, ClientBuilder, HdfsError};
use opendal::Operator;

use super::hidden_name;
use super::operators::patient;
use super::store::{Outcome, Store};

/// What Hadoop's default umask leaves.
const DIRECTORY_PERMISSIONS: u32 = 0o755;

pub(super) struct Hdfs {
    client: Client,
    operator: Operator,
}

impl Hdfs {
    /// `authority` is a name node, or a name service that the `dfs.` options describe.
    pub fn new(authority: &str, options: &Options) -> Outcome<Self> {
        let settings = options.iter().filter(|(key, _)| key.starts_with("dfs."));
        let mut settings: std::collections::HashMap<_, _> =
            settings.map(|(key, value)| (key.clone(), value.clone())).collect();
        // Hadoop's fifteen take minutes, and our time limit would then hide why they failed.
        settings.entry("dfs.client.failover.max.attempts".to_owned()).or_insert("3".to_owned());
        let (url, prefix) = (format!("hdfs://{authority}"), format!("dfs.namenode.rpc-address.{authority}."));
        let name_nodes =
            settings.iter().filter(|(key, _)| key.starts_with(&prefix)).map(|(_, address)| address.as_str());
        let name_nodes = Some(name_nodes.collect::<Vec<_>>().join(",")).filter(|list| !list.is_empty());
        let service = opendal_service_hdfs_native::HdfsNative::default()
            .name_node(name_nodes.as_ref().unwrap_or(&url))
            .root("/")
            .options(settings.clone());
        let client = ClientBuilder::new().with_url(url).with_config(settings).build()?;
        Ok(Self { client, operator: patient(Operator::new(service)?) })
    }

    async fn put(&self, key: &str, content: Bytes, overwrite: bool) -> Outcome<bool> {
        let temporary = format!("{}/{}", self.make_parent(key).await?, hidden_name());
        let mut file =
            self.client.create(&temporary, hdfs_native::WriteOptions::default().create_parent(false)).await?;
        let outcome = async {
            file.write_bytes(content).await?;
            file.close().await?;
            self.rename(&temporary, key, overwrite).await
        };
        let outcome = outcome.await;
        if !matches!(outcome, Ok(true)) {
            _ = self.client.delete(&temporary, false).await;
        }
        Ok(outcome?)
    }

    async fn rename(&self, from: &str, to_key: &str, overwrite: bool) -> Result<bool, HdfsError> {
        match self.client.rename(from, &format!("/{to_key}"), overwrite).await {
            Err(HdfsError::AlreadyExists(_)) => Ok(false),
            renamed => renamed.map(|()| true),
        }
    }

    async fn make_parent(&self, key: &str) -> Outcome<String> {
        let parent = format!("/{}", key.rsplit_once('/').unwrap_or_default().0);
        self.client.mkdirs(&parent, DIRECTORY_PERMISSIONS, false).await?;
        Ok(parent)
    }
}

#[async_trait]
impl Store for Hdfs {
    fn operator(&self) -> &Operator {
        &self.operator
    }

    async fn create(&self, key: &str, content: Bytes) -> Outcome<bool> {
        self.put(key, content, false).await
    }

    async fn replace(&self, key: &str, content: Bytes) -> Outcome<()> {
        self.put(key, content, true).await.map(drop)
    }

    async fn link(&self, _: &str, _: &str) -> Outcome<bool> {
        Ok(false)
    }

    async fn rename_directory(&self, from: &str, to: &str) -> Outcome<bool> {
        self.make_parent(to).await?;
        if self.client.get_file_info(&format!("/{to}")).await.is_ok_and(|found| found.isdir) {
            // This fails unless it is empty.
            _ = self.client.delete(&format!("/{to}"), false).await;
        }
        Ok(self.rename(&format!("/{from}"), to, false).await?)
    }

    async fn remove_directory(&self, key: &str) -> Outcome<()> {
        Ok(self.client.delete(&format!("/{key}"), true).await.map(drop)?)
    }
}
