//! JSON on its way into a VARIANT. The `paimon` crate parses it by recursion, with no limit of its own.

use std::sync::Arc;

use anabranch_model::Error;
use arrow::array::{AsArray, BooleanArray};
use arrow::compute::{cast, nullif};
use arrow::datatypes::{DataType, FieldRef};
use datafusion::common::Result;
use datafusion::logical_expr::{
    ColumnarValue, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature,
};

use crate::error::carried;

/// serde_json stops here.
const MAX_DEPTH: usize = 128;

pub(crate) fn check_depth(json: &str) -> anabranch_model::Result<()> {
    let may_be_deep = json.bytes().filter(|byte| matches!(byte, b'[' | b'{')).count() >= MAX_DEPTH;
    match may_be_deep.then(|| serde_json::from_str::<serde_json::Value>(json)) {
        Some(Err(cause)) => {
            Err(Error::invalid(format!("The text is not JSON nested fewer than {MAX_DEPTH} deep: {cause}")))
        }
        _ => Ok(()),
    }
}

/// A function whose first argument is JSON, with the depth checked first.
#[derive(Debug, Eq, Hash, PartialEq)]
pub(super) struct DepthChecked(pub Arc<ScalarUDF>);

impl ScalarUDFImpl for DepthChecked {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn signature(&self) -> &Signature {
        self.0.signature()
    }

    fn return_type(&self, arguments: &[DataType]) -> Result<DataType> {
        self.0.return_type(arguments)
    }

    fn return_field_from_args(&self, arguments: ReturnFieldArgs) -> Result<FieldRef> {
        self.0.return_field_from_args(arguments)
    }

    fn invoke_with_args(&self, mut call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        for argument in call.args.iter_mut().take(1) {
            let given = argument.to_array(call.number_rows)?;
            let texts = cast(&given, &DataType::Utf8)?;
            let texts = texts.as_string::<i32>();
            match texts.iter().flatten().try_for_each(check_depth) {
                Err(_) if self.name().starts_with("try_") => {
                    let is_unfit = BooleanArray::from_unary(texts, |json| check_depth(json).is_err());
                    *argument = ColumnarValue::Array(nullif(&given, &is_unfit)?);
                }
                checked => checked.map_err(carried)?,
            }
        }
        self.0.invoke_with_args(call)
    }
}
