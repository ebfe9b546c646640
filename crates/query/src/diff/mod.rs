//! The one diff engine, under preview, history, merge and revert.
//!
//! The lake narrows two versions to the files that differ. Rows that are the same on both sides
//! cancel as they stream past; what is left is put in key order, on disk if need be, and paired up.

mod cancel;
mod groups;
mod history;
mod layout;

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use anabranch_lake::{Changed, ColumnMatch, RowCodec, Spool, State};
use anabranch_model::{OrBug, Result, RowCounts};
use arrow::array::make_comparator;
use futures::TryStreamExt;

pub(crate) use self::cancel::Detail;
pub(crate) use self::groups::{Copies, Group, Groups};
pub use self::history::row_history;
pub(crate) use self::layout::{Layout, Side};
use crate::{Rows, Session};

pub(crate) const CHUNK_ROWS: usize = 4096;

pub struct RowDiff {
    pub counts: RowCounts,
    pub changed_columns: Vec<String>,
    pub schema_changes: Vec<String>,
    /// `_change`, then the later version's columns. The updates come first, each as two rows.
    pub rows: Rows,
}

impl RowDiff {
    pub async fn between(session: &Session, before: &State, after: &State) -> Result<Self> {
        Self::compare(session, before, after, true).await
    }

    /// Quicker than `between`, as the rows that differ are not decoded or kept.
    pub(crate) async fn counts(session: &Session, before: &State, after: &State) -> Result<RowCounts> {
        Ok(Self::compare(session, before, after, false).await?.counts)
    }

    async fn compare(session: &Session, before: &State, after: &State, keeps_rows: bool) -> Result<Self> {
        let columns = ColumnMatch::between(before, after).await?;
        let layout = Layout::for_comparing(before.schema(), after.schema(), columns.sources())?;
        let sides = [
            layout.side(columns.sources().to_vec()),
            layout.side(after.schema().all_columns().into_iter().map(Some).collect()),
        ];
        let (changed, schema_changes) = (Changed::between(before, after).await?, columns.changes());

        // Rows that were only added or only removed need no copy: they are paged from their files.
        if let Some((are_added, parts)) = changed.one_sided() {
            let (side, label) = if are_added { (sides[1].clone(), "insert") } else { (sides[0].clone(), "delete") };
            let (width, labelling) = (if are_added { after } else { before }.schema().fields().len(), layout.clone());
            let reshape = Arc::new(move |batch| labelling.labelled(side.align(&batch)?, std::iter::repeat(label)));
            let rows = Rows::stored(layout.labelled_schema(), parts, width, reshape).await?;
            let counts = RowCounts {
                inserted: if are_added { rows.count() } else { 0 },
                updated: 0,
                deleted: if are_added { 0 } else { rows.count() },
            };
            return Ok(Self { counts, changed_columns: Vec::new(), schema_changes, rows });
        }

        let detail = if keeps_rows { Detail::Values } else { Detail::Hash(Default::default()) };
        let mut groups = Groups::of(session, sides, &changed, detail);
        let mut output = Output {
            layout: &layout,
            keeps_rows,
            waiting: Default::default(),
            spools: Default::default(),
            is_changed: vec![false; layout.width()],
        };
        let mut counts = RowCounts::default();
        while let Some(Group { removed, added, .. }) = groups.next().await? {
            if let ([(before, 1)], [(after, 1)]) = (removed.as_slice(), added.as_slice()) {
                counts.updated += 1;
                output.push(UPDATES, [("update_before", before), ("update_after", after)])?;
                continue;
            }
            for (rows, label, total) in
                [(removed, "delete", &mut counts.deleted), (added, "insert", &mut counts.inserted)]
            {
                for (row, copies) in &rows {
                    *total += copies;
                    (0..*copies).try_for_each(|_| output.push(OTHERS, [(label, row)]))?;
                }
            }
        }
        [UPDATES, OTHERS].into_iter().try_for_each(|list| output.flush(list))?;
        let names = after.schema().fields().iter().zip(&output.is_changed).filter(|(_, is_changed)| **is_changed);
        let changed_columns = names.map(|(field, _)| field.name().to_owned()).collect();
        Ok(Self {
            counts,
            changed_columns,
            schema_changes,
            rows: Rows::spooled(layout.labelled_schema(), output.spools),
        })
    }

    /// The same changes, in whatever order.
    pub async fn equals(&self, other: &Self) -> Result<bool> {
        let hasher = RandomState::new();
        Ok((self.counts, &self.schema_changes) == (other.counts, &other.schema_changes)
            && self.digest(&hasher).await? == other.digest(&hasher).await?)
    }

    async fn digest(&self, hasher: &RandomState) -> Result<u64> {
        let mut rows = self.rows.stream();
        let codec = RowCodec::new(rows.schema.fields().iter().map(|field| field.data_type().clone()))?;
        let mut digest = 0_u64;
        while let Some(batch) = rows.batches.try_next().await? {
            digest = codec
                .encode(batch.columns())?
                .iter()
                .fold(digest, |digest, row| digest.wrapping_add(hasher.hash_one(row.data())));
        }
        Ok(digest)
    }
}

const UPDATES: usize = 0;
const OTHERS: usize = 1;

type Labelled = (&'static str, Arc<[u8]>);

struct Output<'a> {
    layout: &'a Layout,
    keeps_rows: bool,
    waiting: [Vec<Labelled>; 2],
    spools: [Spool; 2],
    is_changed: Vec<bool>,
}

impl Output<'_> {
    fn push<const N: usize>(&mut self, list: usize, rows: [(&'static str, &Arc<[u8]>); N]) -> Result<()> {
        if !self.keeps_rows {
            return Ok(());
        }
        self.waiting[list].extend(rows.map(|(label, row)| (label, row.clone())));
        if self.waiting[list].len() >= CHUNK_ROWS { self.flush(list) } else { Ok(()) }
    }

    fn flush(&mut self, list: usize) -> Result<()> {
        let rows = std::mem::take(&mut self.waiting[list]);
        let columns = self.layout.decode(rows.iter().map(|(_, row)| &**row))?;
        for (column, is_changed) in
            columns.iter().zip(&mut self.is_changed).filter(|(_, known)| list == UPDATES && !**known)
        {
            let compare = make_comparator(column, column, Default::default()).or_bug()?;
            *is_changed = (0..rows.len()).step_by(2).any(|row| compare(row, row + 1).is_ne());
        }
        self.spools[list].push(self.layout.labelled(columns, rows.iter().map(|(label, _)| *label))?)
    }
}
