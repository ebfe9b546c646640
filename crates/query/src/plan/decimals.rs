//! Quicker decimal arithmetic for the rows that go into an aggregate. Arrow checks every step for
//! overflow in 128 bits, which cannot happen while the operands fit in 64.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Decimal128Array};
use arrow::buffer::NullBuffer;
use arrow::compute::kernels::numeric;
use arrow::datatypes::{DataType, Decimal128Type, Schema};
use datafusion::common::Result;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::logical_expr::{ColumnarValue, Operator, ScalarFunctionArgs, ScalarUDFImpl, Signature, Volatility};
use datafusion::physical_expr::aggregate::AggregateFunctionExpr;
use datafusion::physical_expr::expressions::BinaryExpr;
use datafusion::physical_expr::{PhysicalExpr, ScalarFunctionExpr};
use datafusion::physical_expr_common::datum::apply;
use datafusion::physical_plan::aggregates::{AggregateExec, AggregateInputMode};
use datafusion::physical_plan::projection::{ProjectionExec, ProjectionExpr};
use datafusion::physical_plan::{ExecutionPlan, InputOrderMode};

#[derive(Debug, PartialEq, Eq, Hash)]
struct Arithmetic {
    operator: Operator,
    result: DataType,
    signature: Signature,
}

pub(super) fn quickened(step: Arc<dyn ExecutionPlan>) -> Result<Transformed<Arc<dyn ExecutionPlan>>> {
    // DataFusion cannot see an order through a function, so a step that relies on one stays as it is.
    let Some(aggregate) = step.downcast_ref::<AggregateExec>().filter(|aggregate| {
        aggregate.mode().input_mode() == AggregateInputMode::Raw
            && *aggregate.input_order_mode() == InputOrderMode::Linear
            && aggregate.aggr_expr().iter().all(|call| call.order_bys().is_empty() && !call.is_reversed())
    }) else {
        return Ok(Transformed::no(step));
    };
    let mut input = aggregate.input().clone();
    let call = |call: &Arc<AggregateFunctionExpr>| {
        let arguments = call.expressions().into_iter().map(|argument| rewritten(argument, &input.schema()));
        Ok(call.with_new_expressions(arguments.collect::<Result<_>>()?, Vec::new()).map_or(call.clone(), Arc::new))
    };
    let calls = aggregate.aggr_expr().iter().map(call).collect::<Result<Vec<_>>>()?;
    // Here are the expressions that several calls share.
    if let Some(shared) = input.downcast_ref::<ProjectionExec>() {
        let column = |column: &ProjectionExpr| {
            Ok((rewritten(column.expr.clone(), &shared.input().schema())?, column.alias.clone()))
        };
        let columns = shared.expr().iter().map(column).collect::<Result<Vec<_>>>()?;
        input = Arc::new(ProjectionExec::try_new(columns, shared.input().clone())?);
    }
    Arc::new(aggregate.with_new_aggr_exprs(calls)).with_new_children(vec![input]).map(Transformed::yes)
}

fn rewritten(expression: Arc<dyn PhysicalExpr>, schema: &Schema) -> Result<Arc<dyn PhysicalExpr>> {
    use Operator::*;
    let rewrite = |part: Arc<dyn PhysicalExpr>| {
        let Some(binary) = part.downcast_ref::<BinaryExpr>().filter(|it| matches!(it.op(), Plus | Minus | Multiply))
        else {
            return Ok(Transformed::no(part));
        };
        // Inside a lambda, the columns are not this schema's.
        let Some(field) =
            part.return_field(schema).ok().filter(|it| matches!(it.data_type(), DataType::Decimal128(..)))
        else {
            return Ok(Transformed::no(part));
        };
        let signature = Signature::any(2, Volatility::Immutable);
        let function = Arithmetic { operator: *binary.op(), result: field.data_type().clone(), signature };
        let operands = vec![binary.left().clone(), binary.right().clone()];
        let call = ScalarFunctionExpr::new(NAME, Arc::new(function.into()), operands, field, Arc::default());
        Ok(Transformed::yes(Arc::new(call) as _))
    };
    Ok(expression.transform_up(rewrite)?.data)
}

const NAME: &str = "decimal_arithmetic";

impl ScalarUDFImpl for Arithmetic {
    fn name(&self) -> &str {
        NAME
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType> {
        Ok(self.result.clone())
    }

    fn invoke_with_args(&self, call: ScalarFunctionArgs) -> Result<ColumnarValue> {
        if let Some(result) = self.of_small(&ColumnarValue::values_to_arrays(&call.args)?) {
            return Ok(ColumnarValue::Array(Arc::new(result)));
        }
        let checked = match self.operator {
            Operator::Plus => numeric::add,
            Operator::Minus => numeric::sub,
            _ => numeric::mul,
        };
        apply(&call.args[0], &call.args[1], checked)
    }
}

impl Arithmetic {
    /// Nothing if an operand, or the power of ten that aligns it, needs more than 64 bits.
    fn of_small(&self, operands: &[ArrayRef]) -> Option<Decimal128Array> {
        let ([left, right], &DataType::Decimal128(_, scale)) = (operands, &self.result) else { return None };
        let (left, right) = (left.as_primitive_opt::<Decimal128Type>()?, right.as_primitive_opt::<Decimal128Type>()?);
        let shift = |side: &Decimal128Array| 10_i64.checked_pow(scale.checked_sub(side.scale())?.try_into().ok()?);
        let product = |a: i64, b: i64| i128::from(a) * i128::from(b);
        let values = if self.operator == Operator::Multiply {
            pairwise(left.values(), right.values(), product)?
        } else {
            let sign = if self.operator == Operator::Minus { -1 } else { 1 };
            let (by_left, by_right) = (shift(left)?, sign * shift(right)?);
            pairwise(left.values(), right.values(), |a, b| product(a, by_left) + product(b, by_right))?
        };
        let nulls = NullBuffer::union(left.nulls(), right.nulls());
        Some(Decimal128Array::new(values.into(), nulls).with_data_type(self.result.clone()))
    }
}

fn pairwise(left: &[i128], right: &[i128], combine: impl Fn(i64, i64) -> i128) -> Option<Vec<i128>> {
    let mut are_small = true;
    let values = Vec::from_iter(left.iter().zip(right).map(|(&a, &b)| {
        are_small &= i64::try_from(a).is_ok() & i64::try_from(b).is_ok();
        combine(a as i64, b as i64)
    }));
    are_small.then_some(values)
}
