//! Accounting for every row: its line, its fate, and the file it came from.

use std::fmt::Write;

use anabranch_files::{BadRows, RejectsFile};
use anabranch_model::{ErrorKind, Job};
use arrow::datatypes::DataType;

use crate::support::{Files, cells_of, csv};

#[test]
fn every_row_is_kept_or_set_aside_with_its_reason() {
    let mut files = csv("id,n\n1,5\n2,x\n\"3\n\",6\n,7\n4,8,9\n5,\n");
    files.types.chosen = vec![("N".into(), DataType::Int8)];
    files.types.required = vec!["id".into()];
    let batch = files.read(BadRows::SetAside).unwrap().remove(0);
    assert_eq!((files.open().row_count, &batch.lines[..]), (6, &[2, 4, 8][..]));

    let (shown, note) = files.open().first_rows(9).unwrap();
    assert_eq!(shown.rows, cells_of(&batch.rows));
    assert!(note.unwrap().contains("data.csv, line 3: column 'n' holds 'x'"));

    let path = files.folder().join("rejects.csv");
    let mut rejects = RejectsFile::create(&path, &batch.rows.schema()).unwrap();
    batch.set_aside.iter().for_each(|row| rejects.add("data.csv", row).unwrap());
    rejects.finish().unwrap();
    let expected = "_file,_line,_reason,id,n\n\
        data.csv,3,\"column 'n' holds 'x', which is not a whole number from -128 to 127\",2,x\n\
        data.csv,6,\"column 'id' has no value, and cannot be NULL\",,7\n\
        data.csv,7,\"the row has 3 fields, but the table has 2 columns\",4,8,9\n";
    assert_eq!(std::fs::read_to_string(path).unwrap(), expected);
}

#[test]
fn nulls_and_bad_values_far_into_a_file_stay_in_their_rows() {
    let number = |row: u64| if row % 700 == 699 { "x".to_owned() } else { (row % 100).to_string() };
    let line = |row| if row % 512 == 511 { format!("{row},,\n") } else { format!("{row},{},a\n", number(row)) };
    let mut files = csv(format!("id,n,text\n{}", (0..2000).map(line).collect::<String>()));
    files.types.chosen = vec![("n".into(), DataType::Int8)];
    let batch = files.read(BadRows::SetAside).unwrap().remove(0);
    assert_eq!(batch.set_aside.iter().map(|row| row.line).collect::<Vec<_>>(), [701, 1401]);
    let kept = (0..2000).filter(|row| row % 700 != 699).map(|row| {
        let has_values = row % 512 != 511;
        vec![Some(row.to_string()), has_values.then(|| number(row)), has_values.then(|| "a".to_owned())]
    });
    assert_eq!(cells_of(&batch.rows), kept.collect::<Vec<_>>());
}

#[test]
fn rows_and_lines_survive_being_cut_into_blocks() {
    let mut random = fastrand::Rng::with_seed(7);
    let (mut text, mut line) = (String::from("id,a,b\n"), 2);
    let (mut lines, mut rows) = (Vec::new(), Vec::new());
    while text.len() < 3 << 20 {
        let mut row = vec![Some(rows.len().to_string())];
        write!(text, "{}", rows.len()).unwrap();
        lines.push(line);
        for _ in 0..2 {
            let pieces = ["\"", ",", "\n", "\r\n", " ", "é", "some longer words"];
            let value: String = (0..random.usize(..40)).map(|_| pieces[random.usize(..7)]).collect();
            write!(text, ",\"{}\"", value.replace('"', "\"\"")).unwrap();
            line += value.matches('\n').count() as u64;
            row.push(Some(value));
        }
        text.push_str(["\n", "\r\n", "\r"][random.usize(..3)]);
        line += 1;
        rows.push(row);
    }
    let batches = csv(text).read(BadRows::Stop).unwrap();
    assert!(batches.len() > 2);
    assert!(batches.iter().flat_map(|batch| cells_of(&batch.rows)).eq(rows));
    assert!(batches.into_iter().flat_map(|batch| batch.lines).eq(lines));
}

#[test]
fn no_jumble_of_text_loses_count_of_its_rows() {
    let mut random = fastrand::Rng::with_seed(11);
    let pieces = ["\"", ",", ",", "\n", "\n", "\r", " ", "\\", "é", "a", "1", ".", "-", "2024-01-01"];
    for _ in 0..400 {
        let text: String = (0..random.usize(..40)).map(|_| pieces[random.usize(..14)]).collect();
        let files = csv(&text);
        match files.read(BadRows::SetAside) {
            Ok(batches) => {
                let read = batches.iter().map(|it| it.rows.num_rows() + it.set_aside.len());
                assert_eq!(read.sum::<usize>() as u64, files.open().row_count, "{text:?}");
                let mut set_aside = batches.iter().flat_map(|batch| &batch.set_aside);
                assert!(set_aside.all(|row| !row.reason.starts_with("column")), "{text:?}");
            }
            Err(error) => assert_eq!(error.kind, ErrorKind::Invalid, "{text:?}: {error}"),
        }
    }
}

#[test]
fn a_folder_is_read_as_one_table() {
    let mut files = Files::none()
        .with("b.csv", "DAY;N\n25/04/2024;2.5\n")
        .with("a.csv", "n,day\n1,03/04/2024\n")
        .with("_SUCCESS", "")
        .with("readme.md", "# Hello");
    files.paths = vec![files.folder().into()];
    assert_eq!(files.rows(), ["1.0|2024-04-03", "2.5|2024-04-25"]);
    assert_eq!(files.open().place(1, 2), "b.csv, line 2");
    files.assert_noted("'readme.md'");
    csv("a,b\n1,2\n").with("other.csv", "a,c\n1,2\n").assert_refused("lacks the column 'b'");
}

#[test]
fn a_source_is_read_again_until_its_file_changes() {
    let files = Files::none().with("Sales 2024 (final).csv", "abc");
    let source = files.open();
    assert_eq!(source.hash, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_eq!(source.suggested_name, "sales_2024_final");
    let read = || source.batches(BadRows::Stop, &Job::default()).unwrap().find_map(Result::err);
    assert_eq!((read(), read()), (None, None));
    std::fs::write(&files.paths[0], "abc\n1\n").unwrap();
    assert!(read().unwrap().message.contains("changed while it was being read"));
}

#[test]
fn a_cancelled_reading_stops() {
    let (files, job) = (csv("a\n1\n"), Job::default());
    let mut batches = files.open().batches(BadRows::Stop, &job).unwrap();
    job.cancel();
    assert_eq!(batches.next().unwrap().err().unwrap().kind, ErrorKind::Cancelled);
    assert!(batches.next().is_none());
}
