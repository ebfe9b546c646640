//! The files behind some paths: what kind each is, its hash, and whether it has changed since.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anabranch_model::{Error, Result};
use sha2::{Digest, Sha256};

use crate::wording::listed;

const TEXT_SUFFIXES: [&str; 6] = ["csv", "tsv", "tab", "psv", "txt", "gz"];
const PARQUET_SUFFIXES: [&str; 3] = ["parquet", "parq", "pq"];
const WORKBOOK_SUFFIXES: [&str; 5] = ["xlsx", "xlsm", "xlsb", "xls", "ods"];

#[derive(Clone, PartialEq)]
pub(crate) struct InputFile {
    pub path: PathBuf,
    pub name: String,
    pub format: Format,
    stamp: Stamp,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Text,
    GzippedText,
    Parquet,
    Workbook,
}

#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
}

/// The files at `paths`, with each folder's own files in name order, and notes on what is left out.
pub(crate) fn list(paths: &[PathBuf]) -> Result<(Vec<InputFile>, Vec<String>)> {
    let (mut files, mut notes) = (Vec::new(), Vec::new());
    for path in paths {
        let found = if path.is_dir() { list_folder(path, &mut notes) } else { Ok(vec![path.clone()]) };
        for path in found.map_err(|error| about(&path.display().to_string(), error))? {
            let shown = path.display().to_string();
            files.push(InputFile::open(path).map_err(|error| about(&shown, error))?);
        }
    }
    if files.is_empty() {
        return Err(Error::invalid("No file was given."));
    }
    Ok((files, notes))
}

fn list_folder(folder: &Path, notes: &mut Vec<String>) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(|it| it.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> = entries.map_err(unreadable)?;
    entries.sort();
    // Hidden files, Spark's markers and Excel's lock files.
    entries.retain(|path| !name_of(path).starts_with(['.', '_', '~']));
    let known = [&TEXT_SUFFIXES[..], &PARQUET_SUFFIXES, &WORKBOOK_SUFFIXES].concat();
    let is_data = |path: &PathBuf| !path.is_dir() && known.contains(&&*suffix_of(path));
    let (files, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(is_data);
    if files.is_empty() {
        return Err(Error::invalid("The folder holds no CSV, Parquet or Excel file.")
            .hint("Folders inside it are not searched."));
    }
    if !others.is_empty() {
        let others: Vec<_> = others.iter().map(|path| name_of(path)).collect();
        notes.push(format!("Left out of {}: {}.", name_of(folder), listed(&others)));
    }
    Ok(files)
}

impl InputFile {
    fn open(path: PathBuf) -> Result<Self> {
        let stamp = Stamp::of(&path)?;
        let mut magic = Vec::new();
        File::open(&path).and_then(|it| it.take(4).read_to_end(&mut magic)).map_err(unreadable)?;
        let suffix = suffix_of(&path);
        let is_named_text = TEXT_SUFFIXES.contains(&&*suffix);
        let format = match magic[..] {
            [] => return Err(Error::invalid("It is empty.")),
            [0x1f, 0x8b, ..] => Format::GzippedText,
            [b'P', b'K', 3, 4] | [0xd0, 0xcf, 0x11, 0xe0] => Format::Workbook,
            [b'P', b'A', b'R', b'1'] if !is_named_text || ends_as_parquet(&path) => Format::Parquet,
            _ if PARQUET_SUFFIXES.contains(&&*suffix) => Format::Parquet,
            // Many a program names its tab-separated text .xls.
            _ if WORKBOOK_SUFFIXES.contains(&&*suffix) && suffix != "xls" => Format::Workbook,
            _ => Format::Text,
        };
        Ok(Self { name: name_of(&path), path, format, stamp })
    }

    pub fn check_unchanged(&self) -> Result<()> {
        if Stamp::of(&self.path)? == self.stamp {
            return Ok(());
        }
        Err(changed())
    }

    /// Names this file in an error about it.
    pub fn blame(&self, error: Error) -> Error {
        about(&self.name, error)
    }
}

impl Stamp {
    fn of(path: &Path) -> Result<Self> {
        let metadata = fs::metadata(path).map_err(unreadable)?;
        if !metadata.is_file() {
            return Err(Error::invalid("It is a pipe or a device, which cannot be read twice.")
                .hint("Save its contents to a file first."));
        }
        Ok(Self { size: metadata.len(), modified: metadata.modified().ok() })
    }
}

fn ends_as_parquet(path: &Path) -> bool {
    let mut end = [0; 4];
    let read = File::open(path).and_then(|mut file| {
        io::Seek::seek(&mut file, io::SeekFrom::End(-4))?;
        file.read_exact(&mut end)
    });
    read.is_ok() && end == *b"PAR1"
}

/// The SHA-256 of the files' bytes, one after another, in hexadecimal.
pub(crate) fn hash(files: &[InputFile], is_wanted: impl Fn() -> bool) -> Result<String> {
    let mut hasher = Sha256::new();
    for file in files {
        let failed = |cause| file.blame(unreadable(cause));
        let mut bytes = BufReader::with_capacity(256 << 10, File::open(&file.path).map_err(failed)?);
        while let piece @ [_, ..] = bytes.fill_buf().map_err(failed)? {
            if !is_wanted() {
                return Err(Error::cancelled());
            }
            hasher.update(piece);
            let length = piece.len();
            bytes.consume(length);
        }
    }
    Ok(hex::encode(hasher.finalize()))
}

pub(crate) fn changed() -> Error {
    Error::invalid("It changed while it was being read.").hint("Import it again once it is complete.")
}

pub(crate) fn unreadable(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::NotFound => Error::not_found("There is no such file."),
        io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof => {
            Error::invalid(format!("It is damaged or cut short: {cause}."))
        }
        _ => Error::storage(format!("It cannot be read: {cause}.")),
    }
}

fn about(name: &str, error: Error) -> Error {
    match error.kind {
        anabranch_model::ErrorKind::Cancelled => error,
        _ => Error { message: format!("{name}: {}", error.message), ..error },
    }
}

pub(crate) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

pub(crate) fn suffix_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
