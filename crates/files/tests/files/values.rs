//! Which type a column of text gets, and which values a given type takes.

use anabranch_files::{BadRows, parse_cells};
use anabranch_model::{DateOrder, DecimalMark, Job};
use arrow::array::AsArray;
use arrow::datatypes::DataType::{self, *};
use arrow::datatypes::Date32Type;
use arrow::datatypes::TimeUnit::{Microsecond, Millisecond, Nanosecond};
use chrono::NaiveDate;

use crate::support::{Files, csv};

/// A file with `values`, which are separated by `|`, in its column `v`.
fn column(delimiter: char, values: &str) -> Files {
    let rows = values.split('|').map(|value| format!("x{delimiter}\"{value}\"\n"));
    csv(format!("\"k\"{delimiter}\"v\"\n{}", rows.collect::<String>()))
}

fn values_of(files: &Files) -> String {
    files.rows().iter().map(|row| &row[2..]).collect::<Vec<_>>().join("|")
}

#[track_caller]
fn assert_infers(delimiter: char, written: &str, data_type: DataType, read: &str) {
    let files = column(delimiter, written);
    assert_eq!((&files.data_types()[1], &*values_of(&files)), (&data_type, read), "{written}");
}

fn given(data_type: &DataType, written: &str) -> Files {
    column(',', written).into_table(&[("k", Utf8), ("v", data_type.clone())])
}

#[test]
fn numbers_get_a_type_that_holds_them_all() {
    assert_infers(',', "1|-2| 3 |NA|", Int64, "1|-2|3|∅|∅");
    assert_infers(',', "6,718|12|1,23,456", Int64, "6718|12|123456");
    assert_infers(',', "99999|1e+05", Int64, "99999|100000");
    assert_infers(',', "1|2.75|.5", Decimal128(18, 2), "1.00|2.75|0.50");
    assert_infers(',', "(7.25)|3.10-|−1|+2", Decimal128(18, 2), "-7.25|-3.10|-1.00|2.00");
    assert_infers(',', "9223372036854775808|1", Decimal128(20, 0), "9223372036854775808|1");
    assert_infers(',', "-9223372036854775808", Int64, "-9223372036854775808");
    assert_infers(',', "0.30000000000000004|1e-3", Float64, "0.30000000000000004|0.001");
    assert_infers(',', "0.10000000000000001|NaN|-inf", Float64, "0.1|NaN|-inf");
    let long = "0.12345678901234567891";
    assert_infers(',', long, Decimal128(38, 20), long);
    assert_infers(';', "1,50|1.234,56|1\u{a0}000", Decimal128(18, 2), "1.50|1234.56|1000.00");
    assert_infers(',', "1,5|2,25", Decimal128(18, 2), "1.50|2.25");
}

#[test]
fn what_a_type_would_change_stays_text() {
    for written in [
        "00501|10001",
        "+4930123|+4420123",
        "12E3|45E6",
        "123 456 789",
        "NA|NO",
        "NA|NA",
        "45%|3%",
        "$5|€5",
        "2|2|2,2",
        "1.5|2,5",
        "1e999",
        "9007199254740993|NaN",
        "1234567890123456789012345678901234567890",
        "2010-11|2011-12",
        "1.2.10|1.3.11",
        "2024-02-30",
        "25/04/2024|04/25/2024",
        "2024-01-01 10:00|2024-01-01 10:00Z",
        "12:30|45:10",
    ] {
        assert_infers(',', written, Utf8, written);
    }
}

#[test]
fn dates_are_read_in_their_usual_spellings() {
    let days = "2024/3/5|5 Mar 2024|05-MAR-24|March 5, 2024|2024.03.05";
    assert_infers(',', days, Date32, &["2024-03-05"; 5].join("|"));
    assert_infers(',', "03/04/2024|25/04/2024", Date32, "2024-04-03|2024-04-25");
    let naive = Timestamp(Microsecond, None);
    let read = "2006-05-19 00:05:00|2006-01-02 13:00:00|2006-01-02 00:00:00";
    assert_infers(',', "5/19/2006 12:05 AM|1/2/2006 1:00:00 pm|1/2/2006", naive, read);
    let zoned = Timestamp(Microsecond, Some("UTC".into()));
    assert_infers(',', "2024-01-01T01:00:00.5+02:00", zoned, "2023-12-31 23:00:00.500+00:00");
    let nanos = "1969-12-31 23:59:59.123456789";
    assert_infers(',', nanos, Timestamp(Nanosecond, None), nanos);
    assert_infers(',', "9:30:00|1:15 PM", Time32(Millisecond), "09:30:00|13:15:00");
    assert_infers(',', "TRUE|false", Boolean, "true|false");
}

#[test]
fn the_ends_of_months_are_where_chrono_has_them() {
    let years = [1, 399, 400, 1900, 1999, 2000, 2023, 2024, 2100, 9999];
    let months = years.into_iter().flat_map(|year| (0..=13).map(move |month| (year, month)));
    for (year, month) in months {
        for day in [0, 1, 28, 29, 30, 31, 32] {
            let text = format!("{year:04}-{month:02}-{day:02}");
            let read = parse_cells(&[Some(&text)], &Date32).ok().map(|days| days.as_primitive::<Date32Type>().value(0));
            assert_eq!(read, NaiveDate::from_ymd_opt(year, month, day).map(|date| date.to_epoch_days()), "{text}");
        }
    }
}

#[test]
fn what_reads_two_ways_is_asked() {
    let dates = column(',', "01/01/2024|03/04/2024");
    dates.assert_refused("'03/04/2024' on line 3");
    dates.assert_refused("--date-order");
    assert_eq!(dates.open().first_rows(5).unwrap().0.rows.len(), 2);
    let dates = dates.set(|it| it.date_order = Some(DateOrder::Mdy));
    assert_eq!(values_of(&dates), "2024-01-01|2024-03-04");
    column(',', "24-03-25|24-04-01").assert_refused("--date-order");

    let amounts = column(';', "1.613|12");
    amounts.assert_refused("--decimal");
    assert_eq!(values_of(&amounts.set(|it| it.decimal_mark = Some(DecimalMark::Comma))), "1613|12");
}

#[test]
fn another_column_can_settle_the_question() {
    let files = csv("a;b;from;to\n1.613;2,5;03/04/2024;25/04/2024\n");
    assert_eq!(files.rows(), ["1613|2.5|2024-04-03|2024-04-25"]);
}

#[test]
fn a_slip_does_not_turn_thousands_into_decimals() {
    given(&Decimal128(10, 3), "6,718|1,234|1,5").assert_refused("line 4: column 'v' holds '1,5'");
}

#[test]
fn the_last_value_of_a_long_file_counts() {
    let rows = "an order with a fairly long name,1\n".repeat(70_000);
    let files = csv(format!("name,qty\n{rows}last,2.75\n"));
    assert_eq!(files.data_types()[1], Decimal128(18, 2));
    assert_eq!(files.rows().last().unwrap(), "last|2.75");
}

#[test]
fn a_stray_word_is_pointed_out() {
    column(',', "1|about 2|3").assert_noted("line 3 holds 'about 2'");
    column(',', "1|NA|n/a").assert_noted("Read as NULL: 2 values");
}

#[test]
fn a_given_type_takes_what_it_holds_exactly() {
    for (data_type, written, read) in [
        (Int32, "007|12.0|1e3|NULL", "7|12|1000|∅"),
        (Decimal128(5, 2), "1.230|$999.99|-0", "1.23|999.99|0.00"),
        (Float32, "0.1|16777216", "0.1|16777216.0"),
        (Boolean, "Y|no|1", "true|false|true"),
        (Date32, "20240131|5/19/2006 0:00:00", "2024-01-31|2006-05-19"),
        (Timestamp(Microsecond, None), "+290000-12-30 23:00:00", "+290000-12-30 23:00:00"),
        (Utf8, "NA| 1 |", "NA| 1 |"),
    ] {
        assert_eq!(values_of(&given(&data_type, written)), read);
    }
}

#[test]
fn numbers_of_every_length_keep_each_digit_and_no_stray_byte_passes_for_one() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut digits = |count: usize| (0..count).map(|_| random.digit(10)).collect::<String>();
    let (mut written, mut read, mut unfit) = (Vec::new(), Vec::new(), Vec::new());
    for (whole, scale) in (1..=12).flat_map(|whole| (0..=9).map(move |scale| (whole, scale))) {
        let (whole, fraction) = (format!("9{}", digits(whole - 1)), digits(scale));
        let number = format!("{whole}.{fraction}").trim_end_matches('.').to_owned();
        read.extend(["", "-"].map(|sign| format!("{sign}{whole}.{fraction:0<9}")));
        written.extend(["", "-"].map(|sign| format!("{sign}{number}")));
        // The bytes on either side of the digits, one above ASCII, and two more marks.
        for stray in ["/", ":", "é", ".."].into_iter().filter(|_| number.len() < 9) {
            unfit.extend((0..number.len()).map(|at| format!("{}{stray}{}", &number[..at], &number[at..])));
        }
    }
    let wide = Decimal128(38, 9);
    let with_points = |values: &[String]| {
        given(&wide, &values.join("|")).set(|options| options.decimal_mark = Some(DecimalMark::Point))
    };
    assert_eq!(values_of(&with_points(&written)), read.join("|"));
    let files = with_points(&unfit);
    let batches = files.open().batches(BadRows::SetAside, &Job::default()).unwrap();
    assert_eq!(batches.map(|batch| batch.unwrap().set_aside.len()).sum::<usize>(), unfit.len());
}

#[test]
fn a_given_type_refuses_what_it_would_change() {
    for (data_type, written) in [
        (Int32, "5000000000"),
        (Int64, "1.5"),
        (Decimal128(10, 2), "1.239"),
        (Decimal128(5, 2), "1000"),
        (Float32, "16777217"),
        (Float64, "9007199254740993"),
        (Float64, "1e-400"),
        (Date32, "2024-01-31 10:00"),
        (Timestamp(Millisecond, None), "2024-01-31 10:00:00.0001"),
        (Timestamp(Microsecond, None), "2024-01-31 10:00+02:00"),
        (Timestamp(Nanosecond, None), "9999-12-31"),
        (Binary, "xyz"),
        (paimon::arrow::variant_arrow_type(), "[1e400]"),
        (DataType::new_list(Int32, true), "[1.5]"),
    ] {
        given(&data_type, written).assert_refused(&format!("line 2: column 'v' holds '{written}'"));
    }
}
