//! Parquet's types into Paimon's, and into an existing table's.

use std::sync::Arc;

use arrow::array::*;
use arrow::datatypes::DataType::{self, *};
use arrow::datatypes::TimeUnit::{Microsecond, Millisecond, Nanosecond};
use arrow::datatypes::{Field, Int8Type, UInt32Type};
use parquet::data_type::{Int96, Int96Type};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use crate::support::Files;

fn parquet(column: impl Array + 'static) -> Files {
    let batch = RecordBatch::try_from_iter([("v", Arc::new(column) as ArrayRef)]).unwrap();
    Files::exported("data.parquet", &batch, true).0
}

#[track_caller]
fn assert_reads(files: Files, data_type: DataType, rows: &[&str]) {
    assert_eq!(files.data_types(), [data_type]);
    assert_eq!(files.rows(), rows);
}

#[test]
fn types_that_paimon_lacks_are_widened() {
    let largest = parquet(UInt64Array::from(vec![u64::MAX]));
    assert_reads(largest, Decimal128(20, 0), &["18446744073709551615"]);
    assert_reads(parquet(DictionaryArray::<Int8Type>::from_iter(["a", "a"])), Utf8, &["a", "a"]);
    assert_reads(parquet(NullArray::new(1)), Utf8, &["∅"]);
    let zoned = parquet(TimestampSecondArray::from(vec![0]).with_timezone("Asia/Tokyo"));
    assert_reads(zoned, Timestamp(Millisecond, Some("UTC".into())), &["1970-01-01 00:00:00+00:00"]);
    let lists = LargeListArray::from_iter_primitive::<UInt32Type, _, _>([Some([Some(u32::MAX), None])]);
    let wider = List(Field::new("element", Int64, true).into());
    assert_reads(parquet(lists), wider, &["[4294967295,null]"]);
}

#[test]
fn a_cast_that_would_change_a_value_is_refused() {
    let into = |files: Files, data_type| files.into_table(&[("V", data_type)]);
    let refused = "row 2: column 'V' holds";
    into(parquet(Int64Array::from(vec![1, 1 << 40])), Int32).assert_refused(refused);
    into(parquet(Int64Array::from(vec![1, (1 << 53) + 1])), Float64).assert_refused(refused);
    into(parquet(Float64Array::from(vec![1.5, 1.239])), Decimal128(9, 2)).assert_refused(refused);
    let decimals = Decimal128Array::from(vec![1230, 1239]).with_precision_and_scale(9, 3).unwrap();
    into(parquet(decimals), Decimal128(9, 2)).assert_refused(refused);
    let nanos = parquet(TimestampNanosecondArray::from(vec![1000, 1001]));
    into(nanos, Timestamp(Microsecond, None)).assert_refused(refused);
    let bytes = BinaryArray::from(vec![&b"ok"[..], b"\xff"]);
    into(parquet(bytes), Utf8).assert_refused(refused);
    parquet(Time64MicrosecondArray::from(vec![1000, 1001])).assert_refused("row 2");

    let money = into(parquet(Float64Array::from(vec![0.1, 2.0])), Decimal128(9, 2));
    assert_eq!(money.rows(), ["0.10", "2.00"]);
}

fn int96(values: &[(u32, u32)]) -> Files {
    const JULIAN_1970: u32 = 2_440_588;
    let schema = parse_message_type("message m { required int96 v; }").unwrap();
    let mut writer = SerializedFileWriter::new(Vec::new(), schema.into(), Arc::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    let values = values.iter().map(|&(day, nanos)| Int96::from(vec![nanos, 0, JULIAN_1970 + day]));
    column.typed::<Int96Type>().write_batch(&values.collect::<Vec<_>>(), None, None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    Files::none().with("data.parquet", writer.into_inner().unwrap())
}

#[test]
fn int96_gets_the_unit_that_holds_it() {
    let (far, fine) = ((2_932_896, 0), (0, 1));
    assert_reads(int96(&[far]), Timestamp(Microsecond, None), &["9999-12-31 00:00:00"]);
    assert_reads(int96(&[fine]), Timestamp(Nanosecond, None), &["1970-01-01 00:00:00.000000001"]);
    int96(&[far, fine]).assert_refused("No type holds both");
}

#[test]
fn a_file_cut_short_is_refused() {
    let bytes = std::fs::read(&parquet(Int64Array::from(vec![1, 2])).paths[0]).unwrap();
    let cut = Files::none().with("cut.parquet", &bytes[..bytes.len() - 9]);
    cut.assert_refused("cut.parquet: It is not a readable Parquet file");
}
