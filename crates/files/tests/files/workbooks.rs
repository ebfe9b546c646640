//! Sheets of Excel workbooks.

use anabranch_files::BadRows;
use anabranch_model::DecimalMark;
use arrow::datatypes::DataType;
use rust_xlsxwriter::{Format, Workbook, XlsxError};

use crate::support::Files;

/// A cover, a report that starts at B2, and a small table.
fn report() -> Result<Files, XlsxError> {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().set_name("Cover")?.write(0, 0, "Read me")?;
    let sheet = workbook.add_worksheet().set_name("May")?;
    sheet.write(1, 1, "Monthly report")?;
    sheet.write_row(3, 1, ["zip", "amount", "day", "note"])?;
    let date = Format::new().set_num_format("dd/mm/yyyy");
    sheet.write(4, 1, "00501")?.write(4, 2, 1.234)?.write_with_format(4, 3, 45385, &date)?;
    sheet.write(4, 4, "two\n\"lines\"")?;
    sheet.write(5, 1, "10001")?.write(5, 2, 5)?.write_with_format(5, 3, 45386, &date)?;
    sheet.write(7, 1, "Source: ours")?;
    workbook.add_worksheet().set_name("Sums")?.write(0, 0, "sum")?.write(1, 0, 0.1 + 0.2)?;
    Ok(Files::none().with("report.xlsx", workbook.save_to_buffer()?))
}

#[test]
fn the_first_sheet_with_a_table_is_read() {
    let files = report().unwrap().set(|it| it.decimal_mark = Some(DecimalMark::Comma));
    assert_eq!(files.names(), ["zip", "amount", "day", "note"]);
    assert_eq!(files.rows(), ["00501|1.234|2024-04-03|two\n\"lines\"", "10001|5.000|2024-04-04|∅"]);
    assert_eq!(files.read(BadRows::Stop).unwrap()[0].lines, [5, 6]);
    files.assert_noted("'May' is read");
}

#[test]
fn a_sheet_can_be_chosen() {
    let sums = report().unwrap().set(|it| it.sheet = Some("sums".into()));
    assert_eq!(sums.rows(), ["0.30000000000000004"]);
    let money = sums.into_table(&[("sum", DataType::Decimal128(9, 2))]);
    assert_eq!(money.rows(), ["0.30"]);
    money.set(|it| it.sheet = Some("June".into())).assert_refused("'Cover', 'May', 'Sums'");
}
