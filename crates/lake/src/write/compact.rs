//! Compaction: the same rows in fewer files.
//!
//! A keyed bucket is a stack of sorted runs, newest on top. As in Java, once there are too many,
//! the newest runs of like size are merged, so a row is rewritten only a few times in its life.

use std::collections::BTreeMap;

use anabranch_model::Result;

use super::edit::Edit;
use super::file_writer::Output;
use crate::file_set::{DataFile, sections};
use crate::read::{Merge, Part};
use crate::{Schema, prefetched};

/// Files this small are merged with their neighbours whenever a compaction passes them.
const TINY_BYTES: usize = 1 << 20;
/// A table with no key is compacted once this many small files stand in a row.
const SMALL_FILES_IN_A_ROW: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    /// Only what makes new rows visible.
    Required,
    /// That, and what keeps reads quick.
    Routine,
    Full,
}

/// `files` are all of one bucket's.
pub(super) async fn compact(output: &Output, files: &[DataFile], effort: Effort) -> Result<Edit> {
    let schema = output.schema();
    if !schema.is_keyed() {
        return concatenate(output, files, effort).await;
    }
    let top = top_level(schema, files);
    let has_new_rows = |section: &[DataFile]| section.iter().any(|file| file.meta.level == 0);
    let runs = runs_newest_first(files);
    let small = if effort == Effort::Full { output.file_bytes() * 7 / 10 } else { TINY_BYTES };
    let rewrite = Rewrite { output, level: top, keep_retractions: false, small };
    if effort == Effort::Full {
        rewrite.run(files.to_vec(), &[], |_| true).await
    } else if schema.hides_new_rows() || schema.core_options().deletion_vectors_enabled() {
        // Above level 0 such a table must hold each key once.
        rewrite.run(files.to_vec(), &[], has_new_rows).await
    } else if effort == Effort::Required || runs.len() <= run_limit(schema) {
        Ok(Edit::default())
    } else {
        match newest_of_like_size(&runs, run_limit(schema)).filter(|_| !schema.folds_rows()) {
            Some(count) if top > 1 => {
                // The result needs a free level above the older runs, so low ones first move down.
                let (mut edit, mut beneath) = (Edit::default(), runs[count][0].meta.level);
                if beneath <= 1 {
                    (edit, beneath) = (rewrite.run(runs[count..].concat(), &[], |_| true).await?, top);
                }
                let partial = Rewrite { level: beneath - 1, keep_retractions: true, ..rewrite };
                edit.then(partial.run(runs[..count].concat(), &[], |_| true).await?, &output.scratch);
                Ok(edit)
            }
            _ => rewrite.run(files.to_vec(), &[], |_| true).await,
        }
    }
}

/// Rewrites the part of a keyed bucket that `patch` touches, with the patch's rows in place of
/// the stored ones. With no `files`, this puts new rows straight at the top level.
pub(super) async fn settle(output: &Output, files: &[DataFile], patch: &[DataFile], overrides: bool) -> Result<Edit> {
    let rewrite = Rewrite { output, level: top_level(output.schema(), files), keep_retractions: false, small: 0 };
    let is_touched = |section: &[DataFile]| section.iter().any(|file| contains(patch, file));
    rewrite.run([files, patch].concat(), if overrides { patch } else { &[] }, is_touched).await
}

pub(super) fn top_level(schema: &Schema, files: &[DataFile]) -> i32 {
    let levels = schema.number("num-levels").unwrap_or(run_limit(schema) + 1) as i32;
    files.iter().map(|file| file.meta.level).fold(levels - 1, i32::max).max(1)
}

fn run_limit(schema: &Schema) -> usize {
    schema.number("num-sorted-run.compaction-trigger").unwrap_or(5).max(1)
}

fn contains(files: &[DataFile], file: &DataFile) -> bool {
    files.iter().any(|other| other.name() == file.name())
}

/// Each file of level 0 is a run by itself; each higher level is one run.
fn runs_newest_first(files: &[DataFile]) -> Vec<Vec<DataFile>> {
    let mut runs = BTreeMap::<_, Vec<DataFile>>::new();
    for (index, file) in files.iter().enumerate() {
        let age = (file.meta.level == 0).then_some((-file.meta.max_sequence_number, index));
        runs.entry((file.meta.level, age)).or_default().push(file.clone());
    }
    runs.into_values().collect()
}

/// How many of the newest runs to merge; none if it comes to all of them.
fn newest_of_like_size(runs: &[Vec<DataFile>], limit: usize) -> Option<usize> {
    let size = |runs: &[Vec<DataFile>]| runs.iter().flatten().map(DataFile::size).sum::<usize>();
    // Level 1 leaves no free level above it.
    let must_join = |count: usize| runs[count][0].meta.level == 1 || runs.len() - count + 1 > limit;
    (1..runs.len())
        .find(|count| !must_join(*count) && size(&runs[*count..=*count]) > size(&runs[..*count]).max(TINY_BYTES))
}

struct Rewrite<'a> {
    output: &'a Output,
    level: i32,
    keep_retractions: bool,
    small: usize,
}

impl Rewrite<'_> {
    /// Brings each chosen section to the level. A large file that stands alone only changes level.
    async fn run(
        &self,
        files: Vec<DataFile>,
        overrides: &[DataFile],
        is_chosen: impl Fn(&[DataFile]) -> bool,
    ) -> Result<Edit> {
        let mut edit = Edit::default();
        let sections = sections(files);
        let is_small = |section: &[DataFile]| section.iter().map(DataFile::size).sum::<usize>() < self.small;
        let joins = |section: &[DataFile]| is_small(section) || is_chosen(section) && !self.is_settled(section);
        for group in sections
            .chunk_by(|a, b| joins(a) && joins(b))
            .filter(|group| group.iter().any(|section| is_chosen(section)))
        {
            let files = group.concat();
            if !self.is_settled(&files) {
                let (overrides, others) = files.iter().cloned().partition(|file| contains(overrides, file));
                let merge = Merge {
                    state: self.output.state.clone(),
                    files: others,
                    overrides,
                    keep_retractions: self.keep_retractions,
                };
                let rows = prefetched(merge.rows(&self.output.schema().all_columns(), |_| Vec::new())?);
                edit.added.extend(self.output.rewrite(&files[0], self.level, rows).await?);
            } else if files[0].meta.level != self.level {
                edit.added.push(files[0].with_meta(|meta| meta.level = self.level));
            } else {
                continue;
            }
            edit.removed.extend(files);
        }
        Ok(edit)
    }

    fn is_settled(&self, files: &[DataFile]) -> bool {
        matches!(files, [file] if file.deletions.is_none() && (self.keep_retractions || !file.may_hold_retractions()))
    }
}

/// Joins neighbouring small files of a table with no key, keeping the order of the rows.
async fn concatenate(output: &Output, files: &[DataFile], effort: Effort) -> Result<Edit> {
    let (limits, least) = match effort {
        Effort::Required => (vec![], 0),
        Effort::Routine => (vec![TINY_BYTES, output.file_bytes() / 4], SMALL_FILES_IN_A_ROW),
        Effort::Full => (vec![output.file_bytes() * 7 / 10], 2),
    };
    let mut edit = Edit::default();
    for limit in limits {
        let joins = |file: &DataFile| file.size() < limit || effort == Effort::Full && file.deletions.is_some();
        for group in files.chunk_by(|a, b| joins(a) && joins(b)) {
            if group.len() >= least || effort == Effort::Full && group[0].deletions.is_some() {
                let parts = output.state.parts_of(group.to_vec(), &[]).await?;
                let rows = Part::read_all(&parts, &output.schema().all_columns(), &[]);
                edit.added.extend(in_place_of(group, output.rewrite(&group[0], 0, rows).await?));
                edit.removed.extend_from_slice(group);
            }
        }
        if !edit.is_empty() {
            break;
        }
    }
    Ok(edit)
}

/// With no key, sequence numbers are only in the manifest, where they order the files.
pub(super) fn in_place_of(old: &[DataFile], new: Vec<DataFile>) -> impl Iterator<Item = DataFile> + use<> {
    let first = old[0].meta.min_sequence_number;
    let last = old.iter().map(|file| file.meta.max_sequence_number).max().unwrap_or(first);
    new.into_iter()
        .map(move |file| file.with_meta(|meta| (meta.min_sequence_number, meta.max_sequence_number) = (first, last)))
}
