//! Inserts Parquet files from outside by copying their column chunks, which is several times
//! quicker than encoding their rows again.

use std::sync::Arc;

use anabranch_model::{Job, OrBug, Result};
use futures::{StreamExt, stream};
use paimon::spec::CommitKind;

use super::buckets::Router;
use super::edit::Edit;
use super::file_writer::{FileWriter, Purpose};
use super::foreign_file::{ForeignFile, ParquetInput};
use super::row_writer::next_sequence_number;
use crate::{Engine, Schema, Transaction, lanes};

impl Transaction {
    /// Returns the number of rows. Stages nothing, and returns nothing, unless every row can go in
    /// as it is: `insert` then does the work, or says what is wrong.
    pub async fn adopt(&mut self, inputs: Vec<ParquetInput>, job: &Job) -> Result<Option<u64>> {
        let (schema, output) = (self.schema().clone(), self.output()?);
        if !takes_files_whole(&schema) {
            return Ok(None);
        }
        let (bucket, total_buckets) = Router::new(&self.tip)?.first_bucket().await?;
        let (number, most_bytes) = (next_sequence_number(&self.tip).await?, output.file_bytes() * 2);
        let open = move |input| ForeignFile::open(input, &schema, number, most_bytes).map(Arc::new);
        let opened = tokio::task::spawn_blocking(move || inputs.into_iter().map(open).collect::<Option<Vec<_>>>());
        let Some(files) = opened.await.ok().flatten().filter(|_| total_buckets <= 1) else { return Ok(None) };

        self.guard_against_stream(true)?;
        let mut writer = output.writer(&bucket, total_buckets, Purpose::NewRows);
        let is_whole = copy(&files, &mut writer, most_bytes, job).await?;
        let added = writer.finish().await?;
        if !is_whole {
            added.iter().for_each(|file| self.data.discard(&file.path()));
            return Ok(None);
        }
        let rows = added.iter().map(|file| file.meta.row_count).sum::<i64>().try_into().or_bug()?;
        self.is_blind_append = !self.schema().is_keyed();
        self.stage(Edit { added, ..Edit::default() }, CommitKind::APPEND).await?;
        Ok(Some(rows))
    }
}

/// Whether all rows go to one bucket, and into files of whatever shape they come in.
fn takes_files_whole(schema: &Schema) -> bool {
    let asks_more = ["file.compression", "target-file-size", "rowkind.field", "sequence.field"];
    let is_plainly_keyed = schema.core_options().bucket() == 1
        && schema.engine() == Engine::Deduplicate
        && schema.changelog_producer() != "input";
    schema.partition_keys().is_empty()
        && schema.special_layout().is_none()
        && asks_more.iter().all(|option| schema.option(option).is_none())
        && (!schema.is_keyed() || is_plainly_keyed)
}

/// Stops at the first row group that cannot be copied, and then returns false.
async fn copy(files: &[Arc<ForeignFile>], writer: &mut FileWriter, most_bytes: usize, job: &Job) -> Result<bool> {
    let groups = files.iter().flat_map(|file| (0..file.group_count()).map(|group| (file.clone(), group)));
    let groups: Vec<_> = groups.collect();
    let largest = files.iter().map(|file| file.largest_group()).max().unwrap_or(1);
    // Enough to keep the cores busy while the writer waits for the disk.
    let ahead = (most_bytes / largest).max(lanes());
    let count = groups.len() as f64;
    let check = |(file, group): (Arc<ForeignFile>, usize)| tokio::task::spawn_blocking(move || file.take(group));
    let mut checked = stream::iter(groups).map(check).buffered(ahead).enumerate().boxed();
    let mut last_key = None;
    while let Some((done, outcome)) = checked.next().await {
        let Ok(Some((group, keys))) = outcome else { return Ok(false) };
        if let Some([first, last]) = keys
            && last_key.replace(last).is_some_and(|before| before >= first)
        {
            return Ok(false);
        }
        writer.carry(group).await?;
        job.report("Importing rows", Some(done as f64 / count));
    }
    Ok(true)
}
