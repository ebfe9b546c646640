//! Public files with known results, from `../shared/corpus` beside the repository. They are not
//! ours to ship, so these tests say that they are skipped where it is absent.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anabranch_files::BadRows;
use anabranch_model::{Ambiguity, DateOrder, DecimalMark, FileLayout};

use crate::support::Files;

fn corpus(part: &str) -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus").join(part);
    if !folder.is_dir() {
        // Straight to the stream, since the harness hides what a passing test prints.
        let _ = writeln!(std::io::stderr(), "skipped: there is no ../shared/corpus/{part}");
    }
    folder.is_dir().then_some(folder)
}

/// The rows of the folder's `expected.tsv`, by column name.
fn expectations(folder: &Path) -> Vec<HashMap<String, String>> {
    let text = std::fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let mut rows = text.lines().map(|line| line.split('\t').map(str::to_owned));
    let names = rows.next().unwrap();
    rows.map(|row| names.clone().zip(row).collect()).collect()
}

#[test]
fn real_csv_files_have_their_known_shape() {
    let Some(folder) = corpus("real-csv") else { return };
    for expected in expectations(&folder) {
        let name = &*expected["file"];
        let mut files = Files::at(folder.join(name));
        let asked = files.open().questions.first().map(|question| question.about);
        match name {
            "brussels-hotels.csv" => assert_eq!(asked, Some(Ambiguity::DateOrder)),
            "de-doctors.csv" => assert_eq!(asked, Some(Ambiguity::DecimalMark)),
            _ => assert_eq!(asked, None, "{name}"),
        }
        if asked.is_some() {
            files.options.date_order = Some(DateOrder::Dmy);
            files.options.decimal_mark = Some(DecimalMark::Comma);
        }
        // Its expected count includes the rows of bare commas.
        files.options.keep_all_rows = name == "de-research-plan.csv";
        let source = files.open();
        let FileLayout::Csv { header_line, .. } = source.layout else { panic!("{name}") };
        let found = [files.rows().len(), source.schema.fields().len(), header_line as usize];
        let known = ["data_rows", "columns", "header_line"].map(|it| expected[it].parse().unwrap());
        assert_eq!(found, known as [usize; 3], "{name}");
        let last_line = *files.read(BadRows::Stop).unwrap().pop().unwrap().lines.last().unwrap();
        assert_eq!(last_line.to_string(), expected["last_data_line"], "{name}");
    }
}

#[test]
fn csv_spectrum_gives_its_json() {
    let Some(folder) = corpus("csv-spectrum") else { return };
    for entry in std::fs::read_dir(folder.join("csvs")).unwrap() {
        let path = entry.unwrap().path();
        let json = folder.join("json").join(path.file_name().unwrap()).with_extension("json");
        let expected: Vec<HashMap<String, Option<String>>> =
            serde_json::from_slice(&std::fs::read(json).unwrap()).unwrap();
        let files = Files::at(path);
        let rows = files.cells().into_iter().map(|row| files.names().into_iter().zip(row).collect());
        assert_eq!(rows.collect::<Vec<HashMap<_, _>>>(), expected, "{:?}", files.paths);
    }
}

#[test]
fn parquet_files_have_their_known_shape_and_values() {
    let Some(folder) = corpus("parquet") else { return };
    for expected in expectations(&folder) {
        let name = &expected["file"];
        let files = Files::at(folder.join(name));
        let cells = files.cells();
        let found = [cells.len(), files.names().len()].map(|count| count.to_string());
        assert_eq!(found, ["rows", "columns"].map(|it| expected[it].clone()), "{name}");
        let values = folder.join(name.replace(".parquet", "_expect.csv"));
        if values.exists() {
            let mut as_csv = Files::at(values);
            as_csv.types.chosen = as_csv.names().into_iter().zip(files.data_types()).collect();
            assert_eq!(cells, as_csv.cells(), "{name}");
        }
    }
    let spark = Files::at(folder.join("int96_from_spark.parquet")).rows();
    assert_eq!((&*spark[2], &*spark[5]), ("9999-12-31 03:00:00", "+290000-12-30 23:00:00"));
}

#[test]
fn pitfalls_are_avoided() {
    let Some(folder) = corpus("pitfalls") else { return };
    let file = |name: &str| Files::at(folder.join(name));
    for (name, rows) in [
        ("leading-zeros.csv", &["00501", "10001"][..]),
        ("big-integer.csv", &["12345678901234567891", "12345678901234567892"]),
        ("int32-overflow.csv", &["1", "5000000000"]),
        ("day-month.csv", &["2024-04-03", "2024-04-25"]),
        ("na-country.csv", &["NA|1", "ZA|2"]),
        ("empty-vs-null.csv", &["1|", "2|∅", "3|x"]),
        ("decimal-comma.csv", &["a|1.50", "b|1234.56"]),
        ("decimal-scale.csv", &["1.239"]),
        ("windows-1252.csv", &["Zürich|€5"]),
        ("all-null-column.csv", &["1|∅", "2|∅"]),
    ] {
        assert_eq!(file(name).rows(), rows, "{name}");
    }
    assert!(file("late-decimal.csv").rows().iter().any(|row| row.ends_with("|2.75")));
    assert!(file("int96-year-9999.parquet").rows().concat().contains("9999-12-31"));
    assert_eq!(file("brotli.parquet").rows().len(), 3);
    assert_eq!(file("bom.csv").names(), ["id", "v"]);
    file("day-month-ambiguous.csv").assert_refused("--date-order");
    file("width-change.csv").assert_refused("line 4");
}
