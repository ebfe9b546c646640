//! A table's history, and the commands on its branches and tags.

use std::sync::Arc;

use anabranch_model::*;
use anabranch_query::{self as query, Operation};

use crate::App;

impl App {
    pub async fn read_history(&self, request: ReadHistory, job: &Job) -> Result<History> {
        job.cancellable(self.session(job).table(&request.table).await?.history(request.depth.max(1) as usize)).await
    }

    pub async fn fingerprint_table(&self, request: TableId, job: &Job) -> Result<String> {
        job.cancellable(self.session(job).table(&request).await?.fingerprint()).await
    }

    pub async fn read_row_history(&self, request: ReadRowHistory, job: &Job) -> Result<RowSet> {
        let session = self.session(job);
        let branch = session.branch(&request.of.table, &request.of.branch).await?;
        Ok(self.hold(job.cancellable(query::row_history(&session, &branch, &request.key)).await?))
    }

    pub async fn create_branch(&self, request: CreateRef, job: &Job) -> Result<()> {
        let from = self.session(job).table(&request.table).await?.open(&request.from).await?;
        let through = match &request.from {
            Version::Tag { tag, .. } => Some(from.branch().tag(tag).await?),
            _ => None,
        };
        self.operate(Operation::CreateBranch { name: request.name, from, through, replace: false }, job).await.map(drop)
    }

    pub async fn drop_branch(&self, request: BranchId, job: &Job) -> Result<()> {
        let table = self.session(job).table(&request.table).await?;
        self.operate(Operation::DropBranches { table, names: vec![request.branch] }, job).await.map(drop)
    }

    pub async fn create_tag(&self, request: CreateRef, job: &Job) -> Result<()> {
        let from = self.session(job).table(&request.table).await?.open(&request.from).await?;
        let (branch, snapshot) = (from.branch().clone(), from.snapshot_to_tag()?);
        self.operate(Operation::CreateTag { branch, name: request.name, snapshot, retained: None }, job).await.map(drop)
    }

    pub async fn delete_tag(&self, request: TagId, job: &Job) -> Result<()> {
        let branch = self.session(job).branch(&request.table, &request.branch).await?;
        self.operate(Operation::DeleteTags { branch, names: vec![request.tag] }, job).await.map(drop)
    }

    pub async fn promote(&self, request: Promote, job: &Job) -> Result<Outcome> {
        let table = self.session(job).table(&request.table).await?;
        let (source, target) = (table.branch(&request.source).await?, table.branch(&request.target).await?);
        self.write(Arc::new(query::Promote { source, target, method: request.method }), &request.write, None, job).await
    }

    pub async fn restore(&self, request: Restore, job: &Job) -> Result<Outcome> {
        let table = self.session(job).table(&request.table).await?;
        let (branch, version) = (table.branch(&request.branch).await?, table.open(&request.version).await?);
        self.write(
            Arc::new(query::Restore { branch, version, name: request.version.to_string() }),
            &request.write,
            None,
            job,
        )
        .await
    }

    pub async fn revert(&self, request: Revert, job: &Job) -> Result<Outcome> {
        let branch = self.session(job).branch(&request.table, &request.branch).await?;
        self.write(Arc::new(query::Revert { branch, snapshot_id: request.snapshot_id }), &request.write, None, job)
            .await
    }
}
