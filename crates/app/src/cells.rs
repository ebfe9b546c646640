//! Values as the window spells them, back into their columns' types.

use anabranch_files::parse_cells;
use anabranch_lake::{Schema, map_type};
use anabranch_model::{Error, Result};
use anabranch_query::{Origin, assign};
use arrow::array::ArrayRef;
use arrow::datatypes::DataType;

/// A vector is read as a list. Its length is checked on the way into the table.
pub(crate) fn readable(data_type: &DataType) -> DataType {
    map_type(data_type, &|inner| match inner {
        DataType::FixedSizeList(item, _) => DataType::List(item),
        other => other,
    })
}

pub(crate) fn column_values(schema: &Schema, column: usize, texts: &[Option<&str>]) -> Result<ArrayRef> {
    let field = schema.fields().get(column).ok_or_else(|| Error::conflict("The table's columns have changed."))?;
    assign(&parse_cells(texts, &readable(schema.arrow().field(column).data_type()))?, field, Origin::Given)
}
