//! One change to one branch, staged against the branch's head as it was when the change began.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anabranch_model::{Error, Result};
use arrow::array::AsArray;
use arrow::datatypes::Int8Type;
use futures::{StreamExt, TryStreamExt, stream};
use paimon::spec::CommitKind;

use super::compact::{Effort, compact};
use super::edit::Edit;
use super::file_writer::Output;
use super::next_snapshot::next_snapshot;
use super::row_writer::{Mode, RowWriter};
use super::streaming::{JOB_STOPPED, STREAM_SEEN, last_streamed};
use super::{Scratch, stock};
use crate::file_set::DataFile;
use crate::partition::{Bucket, Partitions};
use crate::read::{Condition, FileRead};
use crate::values::Tuple;
use crate::{Batches, Branch, Provenance, Schema, Snapshot, State, batch_of, cores, prefetched};

pub struct Transaction {
    pub(super) base: State,
    /// The base with everything staged so far.
    pub(super) tip: State,
    pub(super) steps: Vec<Step>,
    /// The change's own data files, which outlive a rebase.
    pub(super) data: Scratch,
    pub(super) edit: Edit,
    pub(super) is_blind_append: bool,
    /// A new table's staging directory.
    pub(super) new_table: Option<Scratch>,
    /// The head of the branch that a merge or replace takes in.
    pub(super) source: Option<State>,
    pub(super) is_beside_stream: bool,
    pub provenance: Provenance,
    pub notes: Vec<String>,
}

/// A snapshot to be published, with the files that only it needs.
pub(super) struct Step {
    pub snapshot: Snapshot,
    pub base: Option<Snapshot>,
    pub scratch: Scratch,
    /// The commit point. The other steps are compactions, which change no row.
    pub is_change: bool,
}

impl Branch {
    /// `job_stopped` is the user's word that no streaming job is writing to the branch.
    pub async fn begin(&self, job_stopped: bool) -> Result<Transaction> {
        self.table().require_writable()?;
        self.table().warehouse.sweep().await;
        let head = self.head().await?;
        head.schema().require_writable()?;
        let mut transaction = Transaction::on(head, Scratch::new(self.table()));
        if let Some(millis) = last_streamed(&transaction.base).await? {
            transaction.is_beside_stream = !job_stopped;
            let (name, value) =
                if job_stopped { (JOB_STOPPED, "true".to_owned()) } else { (STREAM_SEEN, millis.to_string()) };
            transaction.provenance.details.insert(name.to_owned(), value);
        }
        transaction.place_postponed_rows().await?;
        Ok(transaction)
    }
}

impl Transaction {
    fn on(base: State, data: Scratch) -> Self {
        Self {
            tip: base.with_uncompacted(),
            base,
            steps: Vec::new(),
            data,
            edit: Edit::default(),
            is_blind_append: false,
            new_table: None,
            source: None,
            is_beside_stream: false,
            provenance: Provenance::default(),
            notes: Vec::new(),
        }
    }

    pub(crate) fn for_new_table(staging: Branch, schema: Schema) -> Self {
        let directory = Scratch::new(staging.table());
        directory.track(staging.table().path());
        let data = directory.child();
        Self { new_table: Some(directory), ..Self::on(State::new(staging, schema, None), data) }
    }

    pub fn branch(&self) -> &Branch {
        self.base.branch()
    }

    pub fn schema(&self) -> &Schema {
        self.tip.schema()
    }

    /// What a statement that writes must read: every committed row, compacted or not.
    pub fn state(&self) -> &State {
        &self.tip
    }

    /// The branch before and after, as its readers would see it. Where rows wait for another
    /// job's compaction, as they will see it then.
    pub fn before_and_after(&self) -> (State, State) {
        if self.schema().leaves_compaction().is_some() {
            (self.base.with_uncompacted(), self.tip.clone())
        } else {
            (self.base.clone(), self.tip.as_readers_see_it())
        }
    }

    pub fn has_change(&self) -> bool {
        self.steps.iter().any(|step| step.is_change)
    }

    pub fn is_new_table(&self) -> bool {
        self.new_table.is_some()
    }

    /// Makes a branch from the state that this began with, and will publish there instead.
    pub async fn divert_to_new_branch(&mut self, name: &str) -> Result<()> {
        let branch = self.branch().table().create_branch(name, &self.base, None).await?;
        (self.base, self.tip) = (self.base.on_branch(&branch), self.tip.on_branch(&branch));
        Ok(())
    }

    /// Takes effect with the rows that are staged after it.
    pub fn change_schema(&mut self, schema: Schema) {
        if schema != *self.base.schema() {
            self.provenance.schema_before = Some(self.base.schema().id());
            self.tip = self.tip.with_schema(schema);
        }
    }

    /// Marks this as a merge or replace, which needs a snapshot even if no row changes.
    pub fn take_in(&mut self, source: &State, commits: Vec<String>) {
        self.source = Some(source.clone());
        self.provenance.took = commits;
        self.provenance.took_schema = Some((source.schema().id(), source.schema().time_millis()));
    }

    /// `is_blind` says that the rows do not depend on what the table holds. Returns their number.
    pub async fn insert(&mut self, rows: Batches, is_blind: bool) -> Result<u64> {
        let (edit, _, count) = self.write(rows, Mode::Append).await?;
        self.is_blind_append = is_blind && !self.schema().is_keyed();
        self.stage(edit, CommitKind::APPEND).await?;
        Ok(count)
    }

    /// Compacts fully each partition that is `named`, or passes all the conditions of one of `partitions`.
    /// Returns the numbers of files removed and added.
    pub async fn compact(&mut self, partitions: &[Vec<Condition>], named: &[String]) -> Result<(usize, usize)> {
        let schema = self.schema().clone();
        schema.require_plain_layout("Compaction")?;
        self.guard_against_stream(false)?;
        if matches!(schema.changelog_producer().as_str(), "lookup" | "full-compaction") {
            let producer = schema.changelog_producer();
            return Err(Error::refused(format!(
                "With 'changelog-producer' = '{producer}', compaction must write a changelog, and Anabranch does not."
            ))
            .hint("Leave it to the table's Flink or Spark job."));
        }
        if self.has_search_index().await? {
            return Err(Error::refused(
                "This table has search indexes, which Anabranch cannot rebuild after a compaction.",
            ));
        }
        self.place_postponed_files().await?;
        let labels = Partitions::new(self.branch().table(), &schema);
        let is_chosen = |file: &DataFile| {
            named.contains(&labels.label(&file.bucket.partition))
                || partitions.iter().any(|all| all.iter().all(|condition| condition.admits_place(&schema, file)))
        };
        let buckets =
            self.tip.files().await?.all().filter(|file| is_chosen(file)).map(|file| file.bucket.clone()).collect();
        let edit = self.stage_compaction(buckets, Effort::Full).await?;
        // Asked for by name, it is the change itself.
        self.steps.last_mut().into_iter().for_each(|step| step.is_change = true);
        Ok((edit.removed.len(), edit.added.len()))
    }

    pub(super) async fn write(&mut self, rows: Batches, mode: Mode) -> Result<(Edit, BTreeSet<Tuple>, u64)> {
        self.guard_against_stream(mode == Mode::Append)?;
        let count = Arc::new(AtomicU64::new(0));
        let counter = count.clone();
        let mut rows = prefetched(rows)
            .inspect_ok(move |batch| _ = counter.fetch_add(batch.num_rows() as u64, Ordering::Relaxed))
            .boxed();
        // Rows that wait for a bucket are older than ours, and would overtake them.
        let must_queue = mode == Mode::Append && self.tip.require_no_postponed_rows().await.is_err();
        let (edit, partitions) = if must_queue || self.schema().special_layout().is_some() {
            stock::write(&self.tip, &self.data, rows, mode == Mode::Overwrite).await?
        } else {
            let mut writer = RowWriter::new(self.output()?, mode).await?;
            while let Some(batch) = rows.try_next().await? {
                writer.insert(batch).await?;
            }
            writer.finish().await?
        };
        Ok((edit, partitions, count.load(Ordering::Relaxed)))
    }

    pub(super) fn output(&self) -> Result<Output> {
        Output::new(&self.tip, &self.data)
    }

    /// Stages the change's snapshot, and the compaction that should follow it.
    pub(super) async fn stage(&mut self, edit: Edit, kind: CommitKind) -> Result<()> {
        let records_lineage = self.source.is_some() || !self.provenance.cancels.is_empty();
        if edit.is_empty() && !records_lineage && self.schema() == self.base.schema() {
            return Ok(());
        }
        if kind == CommitKind::OVERWRITE {
            self.notes.extend(self.branch().overwrite_warning(self.schema()).await?);
        }
        self.push_step(&edit, kind, self.data.child(), true).await?;
        let mut touched: BTreeSet<_> = edit.added.iter().map(|file| file.bucket.clone()).collect();
        let is_unseen = |file: &DataFile| !self.base.shows(file);
        let leaves_unseen = edit.added.iter().any(is_unseen);
        if self.schema().hides_new_rows() {
            // The statement read other writers' uncompacted rows, so its result includes them.
            touched
                .extend(self.tip.files().await?.all().filter(|file| is_unseen(file)).map(|file| file.bucket.clone()));
        }
        self.edit = edit;
        let search_index = self.has_search_index().await?.then(|| "a search index".to_owned());
        match self.schema().leaves_compaction().or(search_index) {
            Some(reason) if leaves_unseen => {
                self.notes.push(format!(
                    "The rows are committed, but not visible until the table's own compaction job has run ({reason})."
                ));
            }
            Some(_) => {}
            None => {
                _ = self
                    .stage_compaction(touched, if self.is_beside_stream { Effort::Required } else { Effort::Routine })
                    .await?
            }
        }
        Ok(())
    }

    pub(super) async fn stage_compaction(&mut self, buckets: BTreeSet<Bucket>, effort: Effort) -> Result<Edit> {
        let scratch = self.data.child();
        let (output, files) = (Output::new(&self.tip, &scratch)?, self.tip.files().await?);
        let work: Vec<_> = buckets
            .iter()
            .filter(|bucket| !bucket.is_postponed())
            .map(|bucket| compact(&output, files.of(bucket), effort))
            .collect();
        let mut edit = Edit::default();
        for part in stream::iter(work).buffered(cores()).try_collect::<Vec<_>>().await? {
            edit.removed.extend(part.removed);
            edit.added.extend(part.added);
        }
        if !edit.is_empty() {
            self.push_step(&edit, CommitKind::COMPACT, scratch, false).await?;
        }
        Ok(edit)
    }

    async fn push_step(&mut self, edit: &Edit, kind: CommitKind, scratch: Scratch, is_change: bool) -> Result<()> {
        let snapshot = next_snapshot(&self.tip, edit, kind, &scratch).await?;
        let base = self.tip.snapshot().cloned();
        self.tip = self.tip.followed_by(snapshot.clone());
        self.steps.push(Step { snapshot, base, scratch, is_change });
        Ok(())
    }

    async fn has_search_index(&self) -> Result<bool> {
        Ok(self.tip.files().await?.indexes.iter().any(|index| !index.is_hashes() && !index.is_deletion_vectors()))
    }

    async fn place_postponed_rows(&mut self) -> Result<()> {
        if self.schema().postpones_buckets() && self.schema().leaves_compaction().is_none() && !self.is_beside_stream {
            self.place_postponed_files().await?;
        }
        Ok(())
    }

    /// Moves other writers' rows from the postponed bucket into real ones, oldest first.
    async fn place_postponed_files(&mut self) -> Result<()> {
        let mut waiting: Vec<_> =
            self.tip.files().await?.all().filter(|file| file.bucket.is_postponed()).cloned().collect();
        if waiting.is_empty() {
            return Ok(());
        }
        waiting.sort_by_key(|file| file.meta.creation_time);
        let (scratch, schema) = (self.data.child(), self.schema().clone());
        let mut writer = RowWriter::new(Output::new(&self.tip, &scratch)?, Mode::Append).await?;
        for file in &waiting {
            let mut batches = FileRead::new(&self.tip, &schema.all_columns()).with_system_columns().raw(file.clone());
            while let Some(batch) = batches.try_next().await? {
                let (columns, system) = batch.columns().split_at(schema.fields().len());
                let rows = batch_of(schema.arrow(), columns.to_vec(), batch.num_rows())?;
                writer.write(rows, system[1].as_primitive::<Int8Type>().clone()).await?;
            }
        }
        let edit = Edit { removed: waiting, ..writer.finish().await?.0 };
        self.push_step(&edit, CommitKind::COMPACT, scratch, false).await
    }
}
