//! Shows the `paimon` crate a few files that exist only in memory, in front of the real ones.

use std::sync::Arc;

use anabranch_model::{OrBug, Result};
use async_trait::async_trait;
use bytes::Bytes;
use opendal::Operator;
use paimon::io::{FileIO, FileIOBuilder, FileIOProvider};

use crate::storage::Storage;

#[derive(Clone, Debug)]
pub(crate) struct InMemory(Operator);

#[derive(Debug)]
struct Overlay {
    storage: Storage,
    memory: InMemory,
    paths: Vec<String>,
}

pub(crate) fn file_io(provider: impl FileIOProvider) -> Result<FileIO> {
    FileIOBuilder::new("file").with_provider(Arc::new(provider)).build().or_bug()
}

pub(crate) async fn with_files(storage: &Storage, files: Vec<(String, Bytes)>) -> Result<FileIO> {
    let memory = InMemory::new()?;
    for (path, content) in &files {
        memory.0.write(&key_of(path), content.clone()).await.or_bug()?;
    }
    file_io(Overlay { storage: storage.clone(), memory, paths: files.into_iter().map(|(path, _)| path).collect() })
}

impl InMemory {
    pub fn new() -> Result<Self> {
        Operator::new(opendal::services::Memory::default()).map(Self).or_bug()
    }
}

#[async_trait]
impl FileIOProvider for InMemory {
    async fn create(&self, path: &str) -> paimon::Result<(Operator, String)> {
        Ok((self.0.clone(), key_of(path)))
    }
}

#[async_trait]
impl FileIOProvider for Overlay {
    async fn create(&self, path: &str) -> paimon::Result<(Operator, String)> {
        if self.paths.iter().any(|known| known == path) {
            return self.memory.create(path).await;
        }
        FileIOProvider::create(&self.storage, path).await
    }
}

/// The crate wants the key to end the path, and to have no empty part.
fn key_of(path: &str) -> String {
    path.rsplit("://").next().unwrap_or(path).trim_start_matches('/').to_owned()
}
