//! Any bytes as a CSV file: every row is kept or set aside, and every value fits the type chosen for it.
#![no_main]

use anabranch_files::{BadRows, ColumnTypes, Source};
use anabranch_model::{ErrorKind, Job, ReadOptions};

libfuzzer_sys::fuzz_target!(|content: &[u8]| {
    // These begin Parquet files and workbooks, whose decoders are not ours.
    if [&b"PAR1"[..], b"PK", b"\xd0\xcf"].iter().any(|magic| content.starts_with(magic)) {
        return;
    }
    let (file, job) = (tempfile::NamedTempFile::with_suffix(".csv").unwrap(), Job::default());
    std::fs::write(&file, content).unwrap();
    let source = match Source::open(&[file.path().to_owned()], &ReadOptions::default(), &ColumnTypes::default(), &job) {
        Ok(source) => source,
        Err(error) => return assert_ne!(error.kind, ErrorKind::Internal, "{error}"),
    };
    source.first_rows(10).unwrap();
    if source.questions.is_empty() {
        let mut count = 0;
        for batch in source.batches(BadRows::SetAside, &job).unwrap().map(Result::unwrap) {
            count += batch.rows.num_rows() + batch.set_aside.len();
            batch.set_aside.iter().for_each(|row| assert!(!row.reason.starts_with("column"), "{}", row.reason));
        }
        assert_eq!(count as u64, source.row_count);
    }
});
