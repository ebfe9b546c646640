//! Rows out, and back in to the same values.

use std::sync::Arc;

use anabranch_files::{Export, RowWriter, cell_texts};
use anabranch_model::Exported;
use arrow::array::*;
use arrow::datatypes::{DataType, Field, Float64Type, Int8Type};

use crate::support::{Files, cells_of};

fn batch_of<const N: usize>(columns: [(&str, ArrayRef); N]) -> RecordBatch {
    RecordBatch::try_from_iter_with_nullable(columns.map(|(name, it)| (name, it, true))).unwrap()
}

/// Two rows of awkward values, and one of NULLs.
fn every_type() -> RecordBatch {
    fn three<T>(first: T, second: T) -> Vec<Option<T>> {
        vec![Some(first), Some(second), None]
    }
    let decimals = Decimal128Array::from(three(10_i128.pow(38) - 1, -1234));
    let decimals: ArrayRef = Arc::new(decimals.with_precision_and_scale(38, 3).unwrap());
    let member = Field::new("d", decimals.data_type().clone(), true);
    let structs = StructArray::new(vec![member].into(), vec![decimals.clone()], decimals.logical_nulls());
    let mut maps = MapBuilder::new(None, Int32Builder::new(), StringBuilder::new());
    maps.keys().append_slice(&[2, 1]);
    maps.values().extend([Some("a\"b"), None]);
    [true, true, false].into_iter().for_each(|is_valid| maps.append(is_valid).unwrap());
    let lists = three(vec![Some(f64::NAN), None], vec![]);
    let instants = TimestampMicrosecondArray::from(three(-1, 1_714_564_800_123_000));
    batch_of([
        ("text", Arc::new(StringArray::from(three("", " =a,\"b\"\r\nNA")))),
        ("int", Arc::new(Int64Array::from(three(i64::MIN, 7)))),
        ("double", Arc::new(Float64Array::from(three(5e-324, f64::NEG_INFINITY)))),
        ("float", Arc::new(Float32Array::from(three(0.1, f32::MAX)))),
        ("decimal", decimals),
        ("flag", Arc::new(BooleanArray::from(three(true, false)))),
        ("day", Arc::new(Date32Array::from(three(-719_162, 19_844)))),
        ("time", Arc::new(Time32MillisecondArray::from(three(1, 86_399_999)))),
        ("local", Arc::new(instants.clone())),
        ("zoned", Arc::new(instants.with_timezone("UTC"))),
        ("bytes", Arc::new(BinaryArray::from(three(&b"\x00\xff"[..], b"a")))),
        ("list", Arc::new(ListArray::from_iter_primitive::<Float64Type, _, _>(lists))),
        ("map", Arc::new(maps.finish())),
        ("struct", Arc::new(structs)),
    ])
}

#[test]
fn exact_csv_and_parquet_import_to_the_same_values() {
    let batch = every_type();
    for name in ["out.csv", "out.parquet"] {
        let (mut files, exported) = Files::exported(name, &batch, true);
        assert_eq!(exported, Exported { rows: 3, guarded_cells: 0 });
        files.types.table = Some(batch.schema());
        assert_eq!(files.cells(), cells_of(&batch), "{name}");
    }
}

#[test]
fn a_sheet_keeps_every_digit() {
    let batch = every_type().slice(0, 2);
    let (mut files, exported) = Files::exported("out.xlsx", &batch, false);
    files.types.table = Some(batch.schema());
    let mut expected = cells_of(&batch);
    // A sheet has no empty string.
    expected[0][0] = None;
    assert_eq!(files.cells(), expected);
    assert_eq!(exported.guarded_cells, 2);
}

#[test]
fn any_double_comes_back_from_csv() {
    let mut random = fastrand::Rng::with_seed(3);
    let doubles = (0..3000).map(|_| f64::from_bits(random.u64(..)));
    let batch = batch_of([("v", Arc::new(Float64Array::from_iter_values(doubles)))]);
    let (files, _) = Files::exported("out.csv", &batch, true);
    assert_eq!(files.data_types(), [DataType::Float64]);
    assert_eq!(files.cells(), cells_of(&batch));
}

#[test]
fn decimals_and_times_are_spelled_as_arrow_spells_them() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut number =
        |most_digits| random.i64(..) % 10_i64.pow(random.u32(..=most_digits)) * 10_i64.pow(random.u32(..=6));
    let decimals = Decimal128Array::from_iter_values((0..500).map(|_| i128::from(number(12)) * i128::from(number(1))));
    let mut columns: Vec<ArrayRef> = [0, 1, 4, 19, 20]
        .map(|scale| Arc::new(decimals.clone().with_precision_and_scale(38, scale).unwrap()) as _)
        .into();
    columns.push(Arc::new(TimestampNanosecondArray::from_iter_values((0..500).map(|_| number(12)))));
    columns.push(Arc::new(Date32Array::from_iter_values((0..500).map(|_| (number(12) % 4_000_000) as i32))));
    for column in columns {
        let theirs = |row| Some(arrow::util::display::array_value_to_string(&column, row).unwrap().replace('T', " "));
        assert_eq!(cell_texts(&column).unwrap(), (0..column.len()).map(theirs).collect::<Vec<_>>());
    }
}

#[test]
fn many_batches_of_many_columns_keep_their_order() {
    let part = |first: i64| {
        let numbers = |column| Arc::new(Int64Array::from_iter_values(first + column..first + column + 3)) as ArrayRef;
        let texts = Arc::new(StringArray::from(vec!["x".repeat(400_000); 3])) as ArrayRef;
        let columns = (0..20).map(|column| (format!("c{column}"), numbers(column), true));
        RecordBatch::try_from_iter_with_nullable(columns.chain([("text".to_owned(), texts, true)])).unwrap()
    };
    let batches: Vec<_> = (0..45).map(|batch| part(batch * 100)).collect();
    for name in ["out.csv", "out.parquet"] {
        let files = Files::none().with(name, "old");
        let mut export = Export::create(&files.paths[0], batches[0].schema(), true).unwrap();
        batches.iter().for_each(|batch| export.write(batch).unwrap());
        assert_eq!(export.finish().unwrap().rows, 135);
        assert!(files.cells() == batches.iter().flat_map(cells_of).collect::<Vec<_>>(), "{name}");
    }
}

#[test]
fn csv_for_spreadsheets_guards_formulas() {
    let texts = StringArray::from(vec!["=1+1", "@x", "-5", "-2+3"]);
    let batch = batch_of([("+a", Arc::new(texts)), ("n", Arc::new(Int64Array::from(vec![-1; 4])))]);
    let (files, exported) = Files::exported("out.CSV", &batch, false);
    let text = std::fs::read_to_string(&files.paths[0]).unwrap();
    assert_eq!(text, "'+a,n\n'=1+1,-1\n'@x,-1\n-5,-1\n'-2+3,-1\n");
    assert_eq!(exported.guarded_cells, 4);
}

#[test]
fn a_failed_export_leaves_the_old_file() {
    let files = Files::none().with("out.xlsx", "old");
    let batch = batch_of([("v", Arc::new(StringArray::from(vec!["x".repeat(40_000)])))]);
    let mut export = Export::create(&files.paths[0], batch.schema(), false).unwrap();
    assert!(export.write(&batch).unwrap_err().message.contains("Row 1 of column 'v'"));
    drop(export);
    assert!(Export::create(&files.folder().join("out.doc"), batch.schema(), false).is_err());
    assert_eq!(std::fs::read_dir(files.folder()).unwrap().count(), 1);
    assert_eq!(std::fs::read_to_string(&files.paths[0]).unwrap(), "old");
}

#[test]
fn json_has_every_digit() {
    let batch = every_type().slice(0, 1).project(&[1, 4, 9, 11, 12]).unwrap();
    let mut writer = RowWriter::json(Vec::new(), &batch.schema());
    writer.write(&batch).unwrap();
    let expected = concat!(
        r#"{"int":-9223372036854775808,"decimal":99999999999999999999999999999999999.999,"#,
        r#""zoned":"1969-12-31 23:59:59.999999+00:00","list":["NaN",null],"#,
        r#""map":{"2":"a\"b","1":null}}"#,
        "\n"
    );
    assert_eq!(String::from_utf8(writer.finish().unwrap().0).unwrap(), expected);
}

#[test]
fn computed_columns_are_shown_exactly() {
    let shown = |column: &dyn Array| cell_texts(column).unwrap().pop().flatten().unwrap();
    assert_eq!(shown(&DictionaryArray::<Int8Type>::from_iter(["a", "b"])), "b");
    assert_eq!(shown(&StringViewArray::from(vec!["a"])), "a");
    let zoned = TimestampSecondArray::from(vec![0]).with_timezone("America/New_York");
    assert_eq!(shown(&zoned), "1969-12-31 19:00:00-05:00");
    let overflowed = Decimal128Array::from(vec![123_456]).with_precision_and_scale(4, 2).unwrap();
    assert_eq!(shown(&overflowed), "1234.56");
}
