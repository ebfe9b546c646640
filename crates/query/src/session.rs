//! What every command runs with: the catalogs, a memory limit, and who is asking.

use std::sync::{Arc, OnceLock};

use anabranch_lake::{Branch, Table, Transaction, Warehouse};
use anabranch_model::{Error, Job, Result, TableId};
use datafusion::execution::SessionState;

/// Shared by all sessions, which share its memory limit too.
#[derive(Clone)]
pub struct Executor {
    pub(crate) memory_limit: usize,
    /// The ordinary one and the frugal one. Built on first use, as many commands never plan a query.
    pub(crate) templates: Arc<[OnceLock<Result<SessionState>>; 2]>,
}

#[derive(Clone)]
pub struct Session {
    pub executor: Executor,
    pub catalogs: Vec<Warehouse>,
    pub job: Job,
    pub author: String,
    /// The user's word that no streaming job is writing.
    pub job_stopped: bool,
    /// Whether a staged change's diff will be shown, and so is worth keeping.
    pub will_preview: bool,
    /// Use small batches, and joins that can spill to disk, all of which is slower.
    pub(crate) is_short_of_memory: bool,
}

impl Executor {
    pub fn new(memory_limit: usize) -> Self {
        // DataFusion grows the stack as it walks a deep tree, but copies and compares one on what is left.
        recursive::set_minimum_stack_size(2 << 20);
        recursive::set_stack_allocation_size(32 << 20);
        Self { memory_limit, templates: Arc::default() }
    }

    pub fn session(&self, catalogs: Vec<Warehouse>, author: String, job: Job) -> Session {
        Session {
            executor: self.clone(),
            catalogs,
            job,
            author,
            job_stopped: false,
            will_preview: false,
            is_short_of_memory: false,
        }
    }
}

impl Session {
    pub fn catalog(&self, name: &str) -> Result<&Warehouse> {
        self.catalogs.iter().find(|catalog| catalog.name() == name).ok_or_else(|| {
            Error::not_found(format!("There is no catalog '{name}'."))
                .suggest(name, self.catalogs.iter().map(Warehouse::name))
        })
    }

    pub(crate) fn frugal(&self) -> Self {
        Self { is_short_of_memory: true, ..self.clone() }
    }

    pub async fn table(&self, id: &TableId) -> Result<Table> {
        self.catalog(&id.catalog)?.table(&id.database, &id.table).await
    }

    pub async fn branch(&self, table: &TableId, name: &str) -> Result<Branch> {
        self.table(table).await?.branch(name).await
    }

    pub async fn begin(&self, branch: &Branch) -> Result<Transaction> {
        branch.begin(self.job_stopped).await
    }
}
