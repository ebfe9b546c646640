//! Finding the table in a text file: encoding, separator, quotes, header and footer.

use std::io::Write;

use arrow::datatypes::DataType;
use flate2::write::GzEncoder;

use crate::support::{Files, csv};

#[track_caller]
fn assert_reads(text: &str, names: &str, rows: &[&str]) {
    let files = csv(text);
    assert_eq!(files.names().join("|"), names, "{text:?}");
    assert_eq!(files.rows(), rows, "{text:?}");
}

#[test]
fn the_same_table_is_found_however_it_is_saved() {
    for text in [
        "id;name;n\r\n1;a;5\r\n2;b;6",
        "id\tname\tn\r1\ta\t5\r2\tb\t6\r",
        "\u{feff}id|name|n\n1|a|5\r\n\n  \n2|b|6\n\n\n",
        "id, name, n\n1, a, 5\n2, \"b\", 6\n",
        "sep=;\nid;name;n\n1;a;5\n2;b;6\n",
        "Sales, by region\n\nid,name,n\n1,a,5\n2,b,6\n",
        "# Exported: today\n# By: us\nid,name,n\n1,a,5\n2,b,6\n",
        "Exported by,someone,\nOn,2024-01-01,\n,,\nid,name,n\n1,a,5\n2,b,6\n",
        "Who,,\nid,name,n\n1,a,5\n,,\n2,b,6\n,,\n",
        "id,name,n\n1,a,5\n2,b,6\n\nMade in May,,\n",
        "id,name,n\n1,a,5\n2,b,6\nSource: ours,,\nand more,,\n",
        "id,name,n\n1,a,5\n2,b,6\n(2 rows)\n",
        "id,name,n,\n1,a,5\n2,b,6\n",
        "id,name,n\n1,a,5,\n2,b,6,\n",
    ] {
        assert_reads(text, "id|name|n", &["1|a|5", "2|b|6"]);
    }
}

#[test]
fn whatever_is_left_out_is_noted() {
    let files = csv("Title\n\nid,name,n\n1,a,5\n,,\nTotal,,5\n\nSource: ours\n");
    files.assert_noted("Line 1, above the table, is left out: 'Title'");
    files.assert_noted("Line 8, below the table");
    files.assert_noted("Left out: 1 empty row");
    files.assert_noted("Line 6, 'Total', looks like a total");
}

#[test]
fn a_sparse_last_row_is_data() {
    assert_reads("name,a,b\nAl,1,2\nMary Jo Doe,,\n", "name|a|b", &["Al|1|2", "Mary Jo Doe|∅|∅"]);
    assert_reads("id,v\n1,a\n\n2,\n", "id|v", &["1|a", "2|∅"]);
    let kept = csv("k,v\na,1\n,\nNote: b,\n").set(|it| it.keep_all_rows = true);
    assert_eq!(kept.rows(), ["a|1", "∅|∅", "Note: b|∅"]);
}

#[test]
fn an_empty_row_of_an_export_is_kept_but_padding_is_not() {
    let into_table = |text| csv(text).into_table(&[("k", DataType::Utf8), ("v", DataType::Utf8)]).rows();
    assert_eq!(into_table("k,v\n,\na,b\n,\n"), ["∅|∅", "a|b", "∅|∅"]);
    assert_eq!(into_table("k,v\na,b\n,\n,\n"), ["a|b"]);
    assert_eq!(into_table("k,v\r\na,b\r\n,\r\n"), ["a|b"]);
}

#[test]
fn names_are_told_from_data() {
    assert_reads("1,a\n2,b\n", "column_1|column_2", &["1|a", "2|b"]);
    assert_reads("place,2020,2021\nx,5,6\n", "place|2020|2021", &["x|5|6"]);
    assert_reads("x,2020,2021\ny,2019,2022\n", "column_1|column_2|column_3", &["x|2020|2021", "y|2019|2022"]);
    assert_reads("k,1,2,3\na,5,4,7\n", "k|1|2|3", &["a|5|4|7"]);
    assert_reads("1,2,3\n5,4,7\n", "column_1|column_2|column_3", &["1|2|3", "5|4|7"]);
    assert_reads(",v\n0,a\n", "column_1|v", &["0|a"]);
    assert_reads(",v\nx,a\ny,b\n", "column_1|v", &["x|a", "y|b"]);
    assert_reads("a,A, a_2 ,\n1,2,3,4\n", "a|A_3|a_2|column_4", &["1|2|3|4"]);
    assert_reads("\"a\",\"b\"\n\"r\",1,2\n", "column_1|a|b", &["r|1|2"]);
    assert_reads("a,b\n", "a|b", &[]);
    assert_eq!(csv("a,b\nc,d\n").set(|it| it.header_line = Some(0)).rows(), ["a|b", "c|d"]);
    assert_eq!(csv("a,b\nc,d\ne,f\n").set(|it| it.header_line = Some(2)).rows(), ["e|f"]);
}

#[test]
fn a_separator_inside_values_is_not_taken_for_the_real_one() {
    assert_reads("id,tags\n1,a|b|c\n2,d|e|f\n", "id|tags", &["1|a|b|c", "2|d|e|f"]);
    assert_reads("a;1,50\nb;2,30\n", "column_1|column_2", &["a|1.50", "b|2.30"]);
    assert_reads("1,a;b,3\n2,c;d,4\n", "column_1|column_2|column_3", &["1|a;b|3", "2|c;d|4"]);
    assert_reads("Name, Vorname;Ort\nA, B;C\nD, E;F\n", "Name, Vorname|Ort", &["A, B|C", "D, E|F"]);
    assert_reads("Sales, May\nk;v\na;1,5\nb;2,5\n\nBy us, in June\n", "k|v", &["a|1.5", "b|2.5"]);
    assert_reads("amount\n1,50\n2,30\n", "amount", &["1.50", "2.30"]);
    assert_reads("name\nDoe, Jo\nRoe, Al\n", "name", &["Doe, Jo", "Roe, Al"]);
    assert_reads("note\nbig red\n\nsmall\n", "note", &["big red", "∅", "small"]);
}

#[test]
fn stray_quotes_are_kept_and_swallow_nothing() {
    let text = "k,v\n1,5\" pipe\n2,\"Big\" Jo\n3,\"say \"hi\", go\"\n4,\"a \\\"b\\\"\"\n5,\"x\"\"\r\ny\"\n";
    let rows = ["1|5\" pipe", "2|\"Big\" Jo", "3|say \"hi\", go", "4|a \"b\"", "5|x\"\r\ny"];
    assert_reads(text, "k|v", &rows);
    csv("k,v\n1,\"open\n2,b\n3,\"c\"\n").assert_refused("line 2: a quote opens and is never closed");
}

#[test]
fn a_row_of_another_width_stops_the_import() {
    csv("id,v\n1,a\n2,b,x,y,z\n3,c,x,y,z\n4,d,x,y,z\n").assert_refused("line 3: the row has 5 fields");
    let cut = csv("id,a,b,c\n1,x,y,z\n2,x");
    cut.assert_refused("line 3: the row has 2 fields, but the table has 4 columns");
    assert_eq!(cut.set(|it| it.fill_short_rows = true).rows(), ["1|x|y|z", "2|x|∅|∅"]);
}

#[test]
fn text_is_decoded_and_unzipped() {
    let text = "city,n\nZürich,1\nMünchen,2\n";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut zipped = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    zipped.write_all(text.as_bytes()).unwrap();
    let legacy = encoding_rs::WINDOWS_1252.encode(text).0.to_vec();
    for bytes in [utf16, legacy, zipped.finish().unwrap()] {
        assert_eq!(csv(bytes).rows(), ["Zürich|1", "München|2"]);
    }
    let japanese = encoding_rs::SHIFT_JIS.encode("名前,数\n東京都の人口について,1\n").0;
    assert_eq!(csv(japanese).rows(), ["東京都の人口について|1"]);
}

#[test]
fn the_first_accent_may_come_late() {
    let rows = "a plain name with no accent in it,1\n".repeat(40_000);
    let files = csv([b"city,n\n", rows.as_bytes(), b"Z\xfcrich,2\n"].concat());
    assert_eq!(files.rows().last().unwrap(), "Zürich|2");
    files.set(|it| it.encoding = Some("utf-8".into())).assert_refused("Line 40002 is not valid UTF-8");
}

#[test]
fn columns_match_the_table_by_name() {
    let columns = [("id", DataType::Int32), ("Unit Price", DataType::Utf8), ("z", DataType::Utf8)];
    let files = csv(" unit  price,ID,new,\n007,1,x,\n").into_table(&columns);
    assert_eq!(files.names(), ["Unit Price", "id", "new"]);
    assert_eq!(files.rows(), ["007|1|x"]);
    let source = files.open();
    assert_eq!((source.missing_columns, source.extra_columns), (vec!["z".into()], vec!["new".into()]));
}

#[test]
fn what_is_not_a_table_is_refused_by_name() {
    csv("").assert_refused("data.csv: It is empty");
    csv("\n\n").assert_refused("It is empty");
    csv("{\"a\": 1, \"b\": 2}\n").assert_refused("JSON");
    csv(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01").assert_refused("binary data");
    csv(b"\x1f\x8b\x08\0\0\0").assert_refused("damaged or cut short");
    Files::none().with("a.parquet", "a,b\n").assert_refused("not a readable Parquet file");
    Files::none().with("a.xlsx", "a,b\n").assert_refused("not a readable Excel workbook");
    Files::at("absent.csv".into()).assert_refused("absent.csv: There is no such file");
}

#[test]
fn input_past_a_limit_is_refused() {
    csv("a,".repeat(10_001)).assert_refused("more than 10000 columns");
    let endless = format!("k,v\n1,\"{}", "x".repeat(65 << 20));
    csv(endless).assert_refused("line 2 is longer than 64 MiB");
}
