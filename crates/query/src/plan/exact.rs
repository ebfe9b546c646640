//! DataFusion's integer arithmetic wraps around on overflow. Ours fails, so that no wrong number is stored.

use std::sync::Arc;

use arrow::array::Datum;
use arrow::compute::kernels::numeric;
use datafusion::common::config::ConfigOptions;
use datafusion::common::tree_node::Transformed;
use datafusion::common::{DFSchema, Result};
use datafusion::logical_expr::expr_rewriter::FunctionRewrite;
use datafusion::logical_expr::{BinaryExpr, ColumnarValue, Expr, ExprSchemable, Operator, Volatility, create_udf};
use datafusion::physical_expr_common::datum::apply;

#[derive(Debug)]
pub(super) struct CheckedArithmetic;

impl FunctionRewrite for CheckedArithmetic {
    fn name(&self) -> &str {
        "checked_arithmetic"
    }

    fn rewrite(&self, expression: Expr, schema: &DFSchema, _: &ConfigOptions) -> Result<Transformed<Expr>> {
        let Expr::BinaryExpr(BinaryExpr { left, op, right }) = &expression else {
            return Ok(Transformed::no(expression));
        };
        let (name, kernel): (_, fn(&dyn Datum, &dyn Datum) -> _) = match op {
            Operator::Plus => ("add", numeric::add),
            Operator::Minus => ("subtract", numeric::sub),
            Operator::Multiply => ("multiply", numeric::mul),
            _ => return Ok(Transformed::no(expression)),
        };
        let is_integer = |side: &Expr| side.get_type(schema).is_ok_and(|of| of.is_integer());
        let Some(of) =
            expression.get_type(schema).ok().filter(|of| of.is_integer() && is_integer(left) && is_integer(right))
        else {
            return Ok(Transformed::no(expression));
        };
        let operands =
            [left, right].map(|side| side.as_ref().clone().cast_to(&of, schema)).into_iter().collect::<Result<_>>()?;
        let compute = Arc::new(move |sides: &[ColumnarValue]| apply(&sides[0], &sides[1], kernel));
        Ok(Transformed::yes(
            create_udf(name, vec![of.clone(), of.clone()], of, Volatility::Immutable, compute).call(operands),
        ))
    }
}
