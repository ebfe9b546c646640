//! Finds keys that come twice, which a keyed table would silently fold into one row.
//!
//! Keys are dealt into piles by their hash, and piles go to a temporary file as they grow. Each
//! pile is then checked alone, so memory holds a small share of the keys at any time.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::hash::BuildHasher;
use std::io::{self, Read, Seek, SeekFrom, Write};

use anabranch_files::{Batch, SetAside, Source, row_texts};
use anabranch_lake::{Comparison, Condition, Part, RowCodec, Schema, State};
use anabranch_model::{Error, Job, OrBug, Result};
use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use foldhash::quality::RandomState;
use futures::TryStreamExt;

const PILES: usize = 512;
const PILE_BYTES: usize = 64 << 10;

/// A file of the source, and a line in it.
type Place = (usize, u64);
/// No file has a line 0.
const IN_TABLE: Place = (0, 0);

/// Why each row cannot be written.
#[derive(Default)]
pub(super) struct Clashes(BTreeMap<Place, String>);

impl Clashes {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// By place in the batch.
    pub fn within(&self, batch: &Batch) -> BTreeMap<usize, String> {
        if self.is_empty() {
            return BTreeMap::new();
        }
        let reason = |(row, line): (usize, &u64)| Some((row, self.0.get(&(batch.file, *line))?.clone()));
        batch.lines.iter().enumerate().filter_map(reason).collect()
    }
}

pub(super) struct KeyLog {
    columns: Vec<usize>,
    schema: SchemaRef,
    codec: RowCodec,
    piles: Piles,
    /// The least and greatest key so far.
    range: Option<[Vec<u8>; 2]>,
    /// While each key is greater than the last, none can have come twice.
    may_repeat: bool,
}

impl KeyLog {
    pub fn new(table: &Schema) -> Result<Self> {
        let columns = table.identity_columns();
        let (schema, codec) =
            (table.arrow().project(&columns).or_bug()?.into(), RowCodec::of_columns(table.arrow(), &columns)?);
        let piles = Piles { piles: vec![Pile::default(); PILES], hasher: RandomState::default(), file: None };
        Ok(Self { columns, schema, codec, piles, range: None, may_repeat: false })
    }

    /// `rows` are those of `batch`, as the table gets them.
    pub fn add(&mut self, rows: &RecordBatch, batch: &Batch) -> Result<()> {
        let keys = self.codec.encode(self.columns.iter().map(|column| rows.column(*column)))?;
        for (key, line) in keys.iter().map(|key| key.data()).zip(&batch.lines) {
            match &mut self.range {
                None => self.range = Some([key.to_vec(), key.to_vec()]),
                Some([_, greatest]) if key > greatest.as_slice() => key.clone_into(greatest),
                Some([least, _]) => {
                    self.may_repeat = true;
                    if key < least.as_slice() {
                        key.clone_into(least);
                    }
                }
            }
            self.piles.push(key, (batch.file, *line)).map_err(no_room)?;
        }
        Ok(())
    }

    /// Every row whose key came earlier in the source, or is in `table`. Unless such rows are
    /// `tolerated`, the first of them is an error.
    pub async fn clashes(
        mut self,
        table: Option<&State>,
        tolerated: bool,
        source: &std::sync::Arc<Source>,
        job: &Job,
    ) -> Result<Clashes> {
        job.report("Checking keys", None);
        if let Some(table) = table {
            self.add_stored(table).await?;
        }
        let (source, job) = (source.clone(), job.clone());
        tokio::task::spawn_blocking(move || self.check_piles(tolerated, &source, &job)).await.or_bug()?
    }

    /// The table's keys, as far as they lie in the source's range.
    async fn add_stored(&mut self, table: &State) -> Result<()> {
        let Some(range) = &self.range else { return Ok(()) };
        let ends = self.codec.decode(range.iter().map(Vec::as_slice))?.swap_remove(0);
        let bound =
            |(end, comparison)| Condition::new(table.schema(), self.columns[0], comparison, &ends.slice(end, 1));
        let bounds: Vec<_> =
            [(0, Comparison::AtLeast), (1, Comparison::AtMost)].into_iter().filter_map(bound).collect();
        let mut stored = Part::read_all(&table.parts(&bounds).await?, &self.columns, &bounds);
        while let Some(keys) = stored.try_next().await? {
            self.may_repeat = true;
            self.codec
                .encode(keys.columns())?
                .iter()
                .try_for_each(|key| self.piles.push(key.data(), IN_TABLE))
                .map_err(no_room)?;
        }
        Ok(())
    }

    fn check_piles(mut self, tolerated: bool, source: &Source, job: &Job) -> Result<Clashes> {
        let (mut clashes, mut count) = (BTreeMap::new(), 0);
        for pile in (0..PILES).filter(|_| self.may_repeat) {
            job.check()?;
            let pile = self.piles.take(pile).map_err(no_room)?;
            let mut firsts = HashMap::with_capacity_and_hasher(entries(&pile).count(), RandomState::default());
            firsts.extend(entries(&pile).filter(|(_, place)| *place == IN_TABLE));
            for (key, place) in entries(&pile).filter(|(_, place)| *place != IN_TABLE) {
                let first = *firsts.entry(key).or_insert(place);
                if first != place {
                    count += 1;
                    clashes.insert(place, (key.to_vec(), first));
                    if !tolerated && clashes.len() > 1 {
                        clashes.pop_last();
                    }
                }
            }
        }
        let mut reasons = BTreeMap::new();
        for ((file, line), (key, first)) in clashes {
            let key = self.describe(&key)?;
            let reason = match first {
                IN_TABLE => format!("the table already has the key {key}"),
                _ => format!("duplicate key {key}, first seen at {}", source.place(first.0, first.1)),
            };
            if !tolerated {
                let reason = if count > 1 { format!("{reason} ({count} rows repeat a key)") } else { reason };
                let error = source.refusal(file, &SetAside { line, reason, cells: Vec::new(), is_short: false });
                let upsert = "Replace the stored rows (--mode upsert), or set such rows aside (--rejects FILE).";
                return Err(if first == IN_TABLE { error.hint(upsert) } else { error });
            }
            reasons.insert((file, line), reason);
        }
        Ok(Clashes(reasons))
    }

    /// "id = 7, region = eu".
    fn describe(&self, key: &[u8]) -> Result<String> {
        let values =
            row_texts(&RecordBatch::try_new(self.schema.clone(), self.codec.decode([key])?).or_bug()?)?.concat();
        let pair = |(field, value): (&arrow::datatypes::FieldRef, Option<String>)| {
            format!("{} = {}", field.name(), value.as_deref().unwrap_or("NULL"))
        };
        Ok(self.schema.fields().iter().zip(values).map(pair).collect::<Vec<_>>().join(", "))
    }
}

struct Piles {
    piles: Vec<Pile>,
    hasher: RandomState,
    file: Option<File>,
}

/// Entries of a key's length, its file, its line and then its bytes.
#[derive(Clone, Default)]
struct Pile {
    /// The start and length of each stretch in the file.
    spilled: Vec<(u64, u64)>,
    latest: Vec<u8>,
}

impl Piles {
    fn push(&mut self, key: &[u8], (file, line): Place) -> io::Result<()> {
        let pile = &mut self.piles[self.hasher.hash_one(key) as usize % PILES];
        if pile.latest.len() + 16 + key.len() > PILE_BYTES {
            let file = match &mut self.file {
                Some(file) => file,
                none => none.insert(tempfile::tempfile()?),
            };
            pile.spilled.push((file.stream_position()?, pile.latest.len() as u64));
            file.write_all(&pile.latest)?;
            pile.latest.clear();
        }
        for part in [&(key.len() as u32).to_le_bytes()[..], &(file as u32).to_le_bytes(), &line.to_le_bytes(), key] {
            pile.latest.extend_from_slice(part);
        }
        Ok(())
    }

    /// All of a pile's entries, in the order they came. Nothing can be pushed afterwards.
    fn take(&mut self, pile: usize) -> io::Result<Vec<u8>> {
        let (Pile { spilled, latest }, mut entries) = (std::mem::take(&mut self.piles[pile]), Vec::new());
        if let Some(file) = &mut self.file {
            for (start, length) in spilled {
                file.seek(SeekFrom::Start(start))?;
                file.take(length).read_to_end(&mut entries)?;
            }
        }
        entries.extend(latest);
        Ok(entries)
    }
}

fn entries(mut pile: &[u8]) -> impl Iterator<Item = (&[u8], Place)> {
    std::iter::from_fn(move || {
        let (length, rest) = pile.split_first_chunk()?;
        let (file, rest) = rest.split_first_chunk()?;
        let (line, rest) = rest.split_first_chunk()?;
        let (key, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        pile = rest;
        Some((key, (u32::from_le_bytes(*file) as usize, u64::from_le_bytes(*line))))
    })
}

fn no_room(cause: io::Error) -> Error {
    Error::storage(format!("Cannot keep the keys in a temporary file: {cause}"))
}
