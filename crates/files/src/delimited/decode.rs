//! A file's bytes as UTF-8: unzipped if need be, in the encoding that chardetng guesses.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anabranch_model::{Error, Job, Result};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::blocks::{Block, count_lines};
use crate::input::{Format, unreadable};

pub(super) fn open(file: File, format: Format, encoding: &'static Encoding) -> Box<dyn Read + Send> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    // UTF-8 passes through untouched, so that `check` sees a bad byte and not its replacement.
    decoder.encoding((encoding != UTF_8).then_some(encoding)).utf8_passthru(true).strip_bom(true);
    Box::new(decoder.build(unzipped(file, format)))
}

fn unzipped(file: File, format: Format) -> Box<dyn Read + Send> {
    if format == Format::GzippedText { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) }
}

/// That of the byte-order mark, else the one given, else chardetng's guess.
pub(super) fn encoding_of(path: &Path, format: Format, label: Option<&str>, job: &Job) -> Result<&'static Encoding> {
    // chardetng is slow, so it is shown only lines that are not ASCII, and only this much of them.
    const SHOWN_BYTES: usize = 128 << 10;
    let file = File::open(path).map_err(unreadable)?;
    let mut bytes = BufReader::with_capacity(128 << 10, unzipped(file, format));
    if let Some((marked, _)) = Encoding::for_bom(bytes.fill_buf().map_err(unreadable)?) {
        return Ok(marked);
    }
    if let Some(label) = label {
        return Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            Error::invalid(format!("'{label}' is not an encoding."))
                .hint("Use a name such as utf-8, utf-16le, windows-1252 or shift_jis.")
        });
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    let (mut shown, mut is_mid_line) = (0, false);
    while shown < SHOWN_BYTES {
        job.check()?;
        let piece = bytes.fill_buf().map_err(unreadable)?;
        if piece.is_empty() {
            detector.feed(piece, true);
            break;
        }
        if is_mid_line || !piece.is_ascii() {
            for line in piece.split_inclusive(|&byte| byte == b'\n') {
                if is_mid_line || !line.is_ascii() {
                    detector.feed(line, false);
                    (shown, is_mid_line) = (shown + line.len(), !line.ends_with(b"\n"));
                }
            }
        }
        let length = piece.len();
        bytes.consume(length);
    }
    Ok(detector.guess(None, Utf8Detection::Allow))
}

/// Refuses a block in which some bytes meant nothing in `encoding`.
pub(super) fn check(block: &Block, encoding: &'static Encoding) -> Result<()> {
    let valid = match encoding {
        _ if encoding == UTF_8 => Encoding::utf8_valid_up_to(&block.text),
        // UTF-16 can hold the replacement character as text; the legacy encodings cannot.
        _ if encoding.output_encoding() == UTF_8 => block.text.len(),
        _ => memchr::memmem::find(&block.text, "\u{fffd}".as_bytes()).unwrap_or(block.text.len()),
    };
    if valid == block.text.len() {
        return Ok(());
    }
    let line = block.first_line + count_lines(&block.text[..valid]);
    Err(Error::invalid(format!("Line {line} is not valid {} text.", encoding.name()))
        .hint("Choose the file's encoding (--encoding), or save it again as UTF-8."))
}
