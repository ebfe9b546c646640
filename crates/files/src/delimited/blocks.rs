//! Cuts a stream of text into blocks of whole rows, which can then be split in parallel.

use std::io::Read;
use std::ops::Range;

use anabranch_model::{Error, Result};
use memchr::{memchr, memchr_iter, memrchr2};

use super::dialect::Dialect;
use super::split::{Quoted, ends_line, starts_field};
use crate::input::unreadable;
use crate::limits;

/// Enough rows to be worth a batch, and few enough to stay in the cache that the cores share.
const BLOCK_BYTES: usize = 1 << 20;
/// Always left for the next block, so that the last block holds the whole footer.
const TAIL_BYTES: usize = 32 << 10;

pub(super) struct Block {
    pub text: Vec<u8>,
    pub first_line: u64,
    pub is_last: bool,
}

pub(super) struct Blocks {
    /// Gone after the last block, or an error.
    reader: Option<Box<dyn Read + Send>>,
    dialect: Dialect,
    tail: Vec<u8>,
    line: u64,
}

impl Iterator for Blocks {
    type Item = Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut reader = self.reader.take()?;
        let block = self.read_block(&mut reader);
        self.reader = block.as_ref().is_ok_and(|block| !block.is_last).then_some(reader);
        Some(block)
    }
}

impl Blocks {
    pub fn new(reader: Box<dyn Read + Send>, dialect: Dialect) -> Self {
        Self { reader: Some(reader), dialect, tail: Vec::new(), line: 1 }
    }

    fn read_block(&mut self, reader: &mut dyn Read) -> Result<Block> {
        const MOST: usize = limits::ROW_BYTES + TAIL_BYTES;
        let first_line = self.line;
        let mut text = std::mem::take(&mut self.tail);
        while text.len() < MOST {
            let wanted = text.len().max(BLOCK_BYTES).min(MOST - text.len());
            text.reserve_exact(wanted);
            if reader.take(wanted as u64).read_to_end(&mut text).map_err(unreadable)? < wanted {
                return Ok(Block { text, first_line, is_last: true });
            }
            if let Some((end, lines)) = self.last_row_end(&text, text.len() - TAIL_BYTES) {
                self.tail = text.split_off(end);
                self.line += lines;
                return Ok(Block { text, first_line, is_last: false });
            }
        }
        Err(Error::invalid(format!(
            "The row on line {first_line} is longer than {} MiB, which is the limit.",
            limits::ROW_BYTES >> 20
        ))
        .hint("Check that line for a quote that is never closed."))
    }

    /// Where the last row before `limit` ends, and how many lines come before that.
    fn last_row_end(&self, text: &[u8], mut limit: usize) -> Option<(usize, u64)> {
        let delimiter = self.dialect.delimiter;
        let mut fields: Vec<Range<usize>> = Vec::new();
        let mut from = 0;
        while let Some(found) = text.get(from..limit).and_then(|rest| memchr(b'"', rest)) {
            let open = from + found;
            from = open + 1;
            match starts_field(text, open, delimiter).then(|| Quoted::at(text, open, delimiter)) {
                Some(Quoted::Field { close, .. }) => {
                    fields.push(open..close);
                    from = close + 1;
                }
                Some(Quoted::Unfinished) => limit = open,
                Some(Quoted::Stray) | None => {}
            }
        }
        let stop = loop {
            let gap = fields.last().map_or(0, |field| field.end);
            match text.get(gap..limit).and_then(|gap| memrchr2(b'\n', b'\r', gap)) {
                Some(found) => break gap + found,
                None => limit = fields.pop()?.start,
            }
        };
        let end = stop + if ends_line(text, stop) { 1 } else { 2 };
        let mut lines = count_lines(&text[..end]);
        if self.dialect.is_sheet {
            lines -= fields.into_iter().map(|field| count_lines(&text[field])).sum::<u64>();
        }
        Some((end, lines))
    }
}

pub(super) fn count_lines(text: &[u8]) -> u64 {
    let lone_returns = memchr_iter(b'\r', text).filter(|&at| ends_line(text, at));
    (memchr_iter(b'\n', text).count() + lone_returns.count()) as u64
}
