//! Keys that both sides changed: merged cell by cell, or listed as conflicts.

use std::collections::HashMap;
use std::sync::Arc;

use anabranch_lake::Spool;
use anabranch_model::{Error, MergeChoices, OrBug, Result, Side};
use arrow::array::{Array, ArrayRef, make_comparator};
use arrow::compute::interleave;
use arrow::util::display::array_value_to_string;

use super::patch::Patch;
use crate::Rows;
use crate::diff::{CHUNK_ROWS, Copies, Group, Layout};
use crate::rows::{text_batch, text_schema};

const CONFLICT_COLUMNS: [&str; 5] = ["key", "column", "base", "source", "target"];
const BASE: usize = 0;
const SOURCE: usize = 1;
const TARGET: usize = 2;

pub(super) struct Contested<'a> {
    layout: &'a Layout,
    all: Option<Side>,
    cells: HashMap<(&'a str, Option<&'a str>), Side>,
    /// Each key's row in the base, the source and the target.
    waiting: Vec<[Option<Arc<[u8]>>; 3]>,
    conflicts: Spool,
}

impl<'a> Contested<'a> {
    pub fn new(layout: &'a Layout, choices: &'a MergeChoices) -> Self {
        let cells = choices.cells.iter().map(|cell| ((cell.key.as_str(), cell.column.as_deref()), cell.side)).collect();
        Self { layout, all: choices.all, cells, waiting: Vec::new(), conflicts: Spool::default() }
    }

    pub async fn push(&mut self, theirs: Group, ours: Group, patch: &mut Patch<'_>) -> Result<()> {
        if (&theirs.removed, &theirs.added) == (&ours.removed, &ours.added) {
            return Ok(());
        }
        let is_single = |rows: &&Vec<Copies>| matches!(rows.as_slice(), [] | [(_, 1)]);
        if theirs.removed != ours.removed || ![&theirs.removed, &theirs.added, &ours.added].iter().all(is_single) {
            let row = theirs.removed.iter().chain(&theirs.added).map(|(row, _)| &**row);
            let key = self.key_text(&self.layout.decode(row)?, 0)?;
            return Err(Error::refused(format!(
                "The columns to match by do not identify one row: several have {key}."
            ))
            .hint("Name more columns."));
        }
        self.waiting
            .push([theirs.removed, theirs.added, ours.added].map(|rows| rows.into_iter().next().map(|(row, _)| row)));
        if self.waiting.len() >= CHUNK_ROWS { self.settle(patch).await } else { Ok(()) }
    }

    pub async fn finish(mut self, patch: &mut Patch<'_>) -> Result<Option<Rows>> {
        self.settle(patch).await?;
        Ok((self.conflicts.count() > 0).then(|| Rows::spooled(text_schema(&CONFLICT_COLUMNS), [self.conflicts])))
    }

    async fn settle(&mut self, patch: &mut Patch<'_>) -> Result<()> {
        let keys = std::mem::take(&mut self.waiting);
        if keys.is_empty() {
            return Ok(());
        }
        let results = self.resolve(&keys)?;
        for (versions, result) in keys.into_iter().zip(results) {
            let [_, _, target] = versions;
            if result != target {
                patch
                    .replace(Vec::from_iter(target.map(|row| (row, 1))), Vec::from_iter(result.map(|row| (row, 1))))
                    .await?;
            }
        }
        Ok(())
    }

    /// Each key's merged row. An open conflict is listed, and keeps the target's value.
    fn resolve(&mut self, keys: &[[Option<Arc<[u8]>>; 3]]) -> Result<Vec<Option<Arc<[u8]>>>> {
        // Three rows a key; an absent one is stood in for by another, and never looked at.
        let columns = self.layout.decode(keys.iter().flat_map(|versions| {
            versions.iter().flat_map(|row| row.as_deref().or(versions.iter().flatten().next().map(|row| &**row)))
        }))?;
        let comparators = columns
            .iter()
            .map(|column| make_comparator(column, column, Default::default()))
            .collect::<Result<Vec<_>, _>>()
            .or_bug()?;
        let mut picks = vec![Vec::with_capacity(keys.len()); columns.len()];
        let (mut is_present, mut conflicts) = (Vec::new(), Vec::new());
        for (index, versions) in keys.iter().enumerate() {
            let row = |version: usize| index * 3 + version;
            let mut choose = |column: Option<usize>| {
                let (key, name) = (
                    self.key_text(&columns, row(BASE))?,
                    column.map(|column| self.layout.fields()[column].name().as_str()),
                );
                let choice = self.cells.get(&(key.as_str(), name)).copied().or(self.all);
                if choice.is_none() {
                    let show = |version: usize| match column {
                        Some(column) => cell_text(&columns[column], row(version)),
                        None => versions[version]
                            .as_ref()
                            .map(|_| self.row_text(&columns, 0..columns.len(), row(version)))
                            .transpose(),
                    };
                    conflicts.push([
                        Some(key.clone()),
                        name.map(String::from),
                        show(BASE)?,
                        show(SOURCE)?,
                        show(TARGET)?,
                    ]);
                }
                Ok::<_, Error>(if choice == Some(Side::Source) { SOURCE } else { TARGET })
            };
            let whole = if versions.iter().all(Option::is_some) { None } else { Some(choose(None)?) };
            is_present.push(whole.is_none_or(|version| versions[version].is_some()));
            for (column, compare) in comparators.iter().enumerate() {
                let same = |a: usize, b: usize| compare(row(a), row(b)).is_eq();
                let version = match whole {
                    Some(version) => version,
                    None if same(SOURCE, BASE) || same(SOURCE, TARGET) => TARGET,
                    None if same(TARGET, BASE) => SOURCE,
                    None => choose(Some(column))?,
                };
                picks[column].push((0, row(version)));
            }
        }
        self.conflicts.push(text_batch(&text_schema(&CONFLICT_COLUMNS), &conflicts)?)?;
        let merged = columns
            .iter()
            .zip(&picks)
            .map(|(column, picks)| interleave(&[column.as_ref()], picks))
            .collect::<Result<Vec<_>, _>>()
            .or_bug()?;
        Ok(self
            .layout
            .encode(&merged)?
            .iter()
            .zip(is_present)
            .map(|(row, is_present)| is_present.then(|| row.data().into()))
            .collect())
    }

    fn key_text(&self, columns: &[ArrayRef], row: usize) -> Result<String> {
        self.row_text(columns, self.layout.key().iter().copied(), row)
    }

    /// `id=7, region=eu`. Text that could be mistaken for more is quoted, so that no two keys read alike.
    fn row_text(&self, columns: &[ArrayRef], shown: impl Iterator<Item = usize>, row: usize) -> Result<String> {
        let pair = |column: usize| {
            let quoted =
                |text: String| if text.contains([',', '"']) || text == "NULL" { format!("{text:?}") } else { text };
            Ok(format!(
                "{}={}",
                self.layout.fields()[column].name(),
                cell_text(&columns[column], row)?.map_or("NULL".to_owned(), quoted)
            ))
        };
        Ok(shown.map(pair).collect::<Result<Vec<_>>>()?.join(", "))
    }
}

fn cell_text(column: &ArrayRef, row: usize) -> Result<Option<String>> {
    column.is_valid(row).then(|| array_value_to_string(column, row).or_bug()).transpose()
}
