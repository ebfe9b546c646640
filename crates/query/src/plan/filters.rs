//! The parts of a WHERE clause that a reader can use to skip files and rows.

use anabranch_lake::{Comparison, Condition, Schema};
use arrow::array::new_empty_array;
use datafusion::common::ScalarValue;
use datafusion::logical_expr::{BinaryExpr, Expr, Operator};

/// Implied by `filter`, though not always equal to it.
pub(super) fn condition(schema: &Schema, filter: &Expr) -> Option<Condition> {
    let (name, comparison, values) = test(filter)?;
    let column = schema.fields().iter().position(|field| field.name() == name)?;
    let data_type = schema.arrow().field(column).data_type();
    let text =
        |value: ScalarValue| value.try_as_str().map(|text| ScalarValue::Utf8(text.map(String::from))).unwrap_or(value);
    let values = if values.is_empty() {
        new_empty_array(data_type)
    } else {
        ScalarValue::iter_to_array(values.into_iter().map(text)).ok()?
    };
    Condition::new(schema, column, comparison, &values)
}

fn test(filter: &Expr) -> Option<(&str, Comparison, Vec<ScalarValue>)> {
    fn column(of: &Expr) -> Option<&str> {
        Some(&of.try_as_col()?.name)
    }
    match filter {
        Expr::IsNull(of) => Some((column(of)?, Comparison::IsNull, Vec::new())),
        Expr::IsNotNull(of) => Some((column(of)?, Comparison::IsNotNull, Vec::new())),
        Expr::InList(list) if !list.negated => Some((
            column(&list.expr)?,
            Comparison::OneOf,
            list.list.iter().map(|value| value.as_literal().cloned()).collect::<Option<_>>()?,
        )),
        Expr::BinaryExpr(BinaryExpr { left, op: Operator::Or, right }) => match (test(left)?, test(right)?) {
            ((name, Comparison::OneOf, some), (other, Comparison::OneOf, more)) if name == other => {
                Some((name, Comparison::OneOf, [some, more].concat()))
            }
            _ => None,
        },
        Expr::BinaryExpr(BinaryExpr { left, op, right }) => {
            let (name, op, value) = match column(left) {
                Some(name) => (name, *op, right.as_literal()?),
                None => (column(right)?, op.swap()?, left.as_literal()?),
            };
            let comparison = match op {
                Operator::Eq => Comparison::OneOf,
                Operator::Lt => Comparison::Below,
                Operator::LtEq => Comparison::AtMost,
                Operator::Gt => Comparison::Above,
                Operator::GtEq => Comparison::AtLeast,
                _ => return None,
            };
            Some((name, comparison, vec![value.clone()]))
        }
        _ => None,
    }
}
