//! Applies to a branch what another version changed since a common base.
//!
//! Both sides' changes are read in key order. A key that only the source changed is applied as it
//! is; one that both changed is settled cell by cell. With no key, rows are a multiset.

use anabranch_lake::{Changed, ColumnMatch, MergedSchema, Part, State, Transaction, batch_of};
use anabranch_model::{self as model, Error, MergeChoices, Result, RowCounts};
use futures::TryStreamExt;

use super::contested::Contested;
use super::patch::Patch;
use crate::diff::{Copies, Detail, Group, Groups, Layout};
use crate::{RowDiff, Rows, Session, Staged, Staging};

pub(super) struct ThreeWay<'a> {
    pub session: &'a Session,
    pub base: &'a State,
    pub source: &'a State,
    pub choices: &'a MergeChoices,
}

impl ThreeWay<'_> {
    /// The result, or the conflicts that the choices leave open.
    pub async fn stage(&self, mut transaction: Transaction) -> Result<Staging> {
        let schema = transaction.schema().clone();
        match self.apply(&mut transaction).await? {
            Err(conflicts) => Ok(Staging::Conflicts(conflicts)),
            // With no key, or other columns, a diff would pair the rows otherwise than the merge did.
            Ok(counts) if schema.is_keyed() && *transaction.schema() == schema => {
                Staged::new(transaction, counts).ready()
            }
            Ok(_) => Staged::counted(self.session, transaction).await?.ready(),
        }
    }

    async fn apply(&self, transaction: &mut Transaction) -> Result<std::result::Result<RowCounts, Rows>> {
        let target = transaction.state().clone();
        target.schema().require_plain_layout("Merge or revert")?;
        self.base.require_no_postponed_rows().await?;
        self.source.require_no_postponed_rows().await?;
        let merged = MergedSchema::of(self.base, self.source, &target).await?;
        self.check_dropped_columns(&target).await?;
        let schema = merged.schema.clone();
        let key = match schema.is_keyed() {
            true => schema.identity_columns(),
            false => self.choices.key.iter().map(|name| schema.position(name)).collect::<Result<_>>()?,
        };
        let layout = Layout::of(&schema, key)?;
        let [in_base, in_source, in_target] =
            [merged.in_base, merged.in_source, merged.in_target].map(|sources| layout.side(sources));
        transaction.change_schema(schema.clone());
        self.session.job.report("Merging rows", None);
        let (theirs, state) = (Changed::between(self.base, self.source).await?, transaction.state().clone());
        let mut patch = Patch::new(transaction.changes(true).await?, &state, &layout);

        if let Some((true, parts)) = theirs.one_sided().filter(|_| layout.key().is_empty()) {
            // Rows that were only appended can conflict with nothing, and keep their order.
            let mut batches = Part::read_all(&parts, &self.source.schema().all_columns(), &[]);
            while let Some(batch) = batches.try_next().await? {
                patch.insert_rows(batch_of(schema.arrow(), in_source.align(&batch)?, batch.num_rows())?).await?;
            }
            return patch.finish(&[]).await.map(Ok);
        }

        let mut source_changes = Groups::of(self.session, [in_base.clone(), in_source], &theirs, Detail::Values);
        let mut target_changes = Groups::of(
            self.session,
            [in_base, in_target],
            &Changed::between(self.base, &target).await?,
            Detail::Values,
        );
        let (mut contested, mut multiset) = (Contested::new(&layout, self.choices), Multiset::default());
        let mut next = source_changes.next().await?;
        let mut ours = if next.is_some() { target_changes.next().await? } else { None };
        while let Some(group) = next {
            while let Some(passed) = ours.take_if(|ours| ours.key < group.key) {
                multiset.only_target_adds |= !passed.added.is_empty();
                ours = target_changes.next().await?;
            }
            match ours.take_if(|ours| ours.key == group.key) {
                None => {
                    multiset.only_source_adds |= !group.added.is_empty();
                    patch.replace(group.removed, group.added).await?;
                }
                Some(own) => {
                    ours = target_changes.next().await?;
                    if layout.key().is_empty() {
                        patch.replace(multiset.both_changed(group, own), Vec::new()).await?;
                    } else {
                        contested.push(group, own, &mut patch).await?;
                    }
                }
            }
            next = source_changes.next().await?;
        }
        while let Some(passed) = ours.filter(|_| multiset.shared_removals > 0 && !multiset.only_target_adds) {
            multiset.only_target_adds |= !passed.added.is_empty();
            ours = target_changes.next().await?;
        }
        patch.replace(Vec::new(), multiset.held_additions()?).await?;
        match contested.finish(&mut patch).await? {
            Some(conflicts) => Ok(Err(conflicts)),
            None => patch.finish(&theirs.removed_parts()).await.map(Ok),
        }
    }

    /// Dropping a column would silently discard the other side's edits to it.
    async fn check_dropped_columns(&self, target: &State) -> Result<()> {
        for (dropper, editor, side) in
            [(self.source, target, model::Side::Source), (target, self.source, model::Side::Target)]
        {
            let (kept, edited) =
                (ColumnMatch::between(self.base, dropper).await?, ColumnMatch::between(self.base, editor).await?);
            let is_dropped = |source: &Option<usize>| source.is_some() && !kept.sources().contains(source);
            let fields = editor.schema().fields().iter().zip(edited.sources());
            let at_risk: Vec<_> =
                fields.filter(|(_, source)| is_dropped(source)).map(|(field, _)| field.name()).collect();
            if at_risk.is_empty() || !editor.schema().is_keyed() || self.choices.all == Some(side) {
                continue;
            }
            let changed = RowDiff::between(self.session, self.base, editor).await?.changed_columns;
            if let Some(column) = changed.iter().find(|column| at_risk.contains(&column.as_str())) {
                let side = if side == model::Side::Source { "source" } else { "target" };
                return Err(Error::refused(format!(
                    "The schemas clash: the {side} dropped column '{column}', and the other side changed values in it."
                ))
                .hint(format!("To drop it all the same, settle conflicts in favour of the {side}.")));
            }
        }
        Ok(())
    }
}

/// With no key, nothing links a removed row to its replacement. If both sides removed the same
/// rows, the result is certain only if they also made the same replacements.
#[derive(Default)]
struct Multiset {
    shared_removals: u64,
    shared_additions: u64,
    /// Whether that side added a row that the other did not.
    only_source_adds: bool,
    only_target_adds: bool,
    /// The source's copies of rows that the target changed too, and how many of them the target added.
    additions: Vec<(Copies, u64)>,
}

impl Multiset {
    /// Returns what is still to be removed.
    fn both_changed(&mut self, theirs: Group, ours: Group) -> Vec<Copies> {
        let count = |rows: &[Copies]| rows.first().map_or(0, |(_, copies)| *copies);
        let (gone, added) = (count(&ours.removed), count(&ours.added));
        self.shared_removals += gone.min(count(&theirs.removed));
        self.shared_additions += added.min(count(&theirs.added));
        self.only_source_adds |= count(&theirs.added) > added;
        self.only_target_adds |= count(&theirs.added) < added;
        self.additions.extend(theirs.added.into_iter().map(|copies| (copies, added)));
        theirs.removed.into_iter().filter_map(|copies| beyond(copies, gone)).collect()
    }

    fn held_additions(self) -> Result<Vec<Copies>> {
        let sides_with_more = u8::from(self.only_source_adds) + u8::from(self.only_target_adds);
        if self.shared_removals == 0 {
            Ok(self.additions.into_iter().map(|(copies, _)| copies).collect())
        } else if sides_with_more == 0 || sides_with_more == 1 && self.shared_additions >= self.shared_removals {
            Ok(self.additions.into_iter().filter_map(|(copies, present)| beyond(copies, present)).collect())
        } else {
            Err(Error::refused("Both sides changed or deleted the same row, and with no primary key nothing says which new row replaces it.")
                .hint("Name the columns that identify a row (in SQL: key => 'id')."))
        }
    }
}

fn beyond((row, copies): Copies, done: u64) -> Option<Copies> {
    (copies > done).then(|| (row, copies - done))
}
