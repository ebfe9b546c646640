//! DataFusion's integer arithmetic wraps around on overflow. Ours fails, so that no wrong number is stored.

use arrow::compute::kernels::numeric;
use arrow::datatypes::DataType;
use datafusion::common::config::ConfigOptions;
use datafusion::common::tree_node::Transformed;
use datafusion::common::{DFSchema, Result};
use datafusion::logical_expr::expr::ScalarFunction;
use datafusion::logical_expr::expr_rewriter::FunctionRewrite;
use datafusion::logical_expr::{
    BinaryExpr, ColumnarValue, Expr, ExprSchemable, Operator, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature,
    Volatility,
};
use datafusion::physical_expr_common::datum::apply;

#[derive(Debug)]
pub(super) struct CheckedArithmetic;

/// `a + b - c` as one call, because DataFusion takes cubic time to plan calls within calls.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Chain {
    /// A character for each operand after the first. It is also the function's name.
    operators: String,
    signature: Signature,
}

impl FunctionRewrite for CheckedArithmetic {
    fn name(&self) -> &str {
        "checked_arithmetic"
    }

    fn rewrite(&self, expression: Expr, schema: &DFSchema, _: &ConfigOptions) -> Result<Transformed<Expr>> {
        use Operator::*;
        let Expr::BinaryExpr(BinaryExpr { left, op: op @ (Plus | Minus | Multiply), right }) = &expression else {
            return Ok(Transformed::no(expression));
        };
        let is_integer = |side: &Expr| side.get_type(schema).is_ok_and(|of| of.is_integer());
        let Some(of) =
            expression.get_type(schema).ok().filter(|of| of.is_integer() && is_integer(left) && is_integer(right))
        else {
            return Ok(Transformed::no(expression));
        };
        let (before, mut operands) = match left.as_ref().clone().cast_to(&of, schema)? {
            Expr::ScalarFunction(ScalarFunction { func, args }) if func.inner().is::<Chain>() => {
                (func.name().to_owned(), args)
            }
            first => (String::new(), vec![first]),
        };
        operands.push(right.as_ref().clone().cast_to(&of, schema)?);
        let signature = Signature::exact(vec![of; operands.len()], Volatility::Immutable);
        Ok(Transformed::yes(ScalarUDF::from(Chain { operators: format!("{before}{op}"), signature }).call(operands)))
    }
}

impl ScalarUDFImpl for Chain {
    fn name(&self) -> &str {
        &self.operators
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, operands: &[DataType]) -> Result<DataType> {
        Ok(operands[0].clone())
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let step = |total: ColumnarValue, (operator, operand)| match operator {
            '+' => apply(&total, operand, numeric::add),
            '-' => apply(&total, operand, numeric::sub),
            _ => apply(&total, operand, numeric::mul),
        };
        self.operators.chars().zip(&call.args[1..]).try_fold(call.args[0].clone(), step)
    }
}
