//! Spark and Doris ignore the case of names, and read "text" as a string. DataFusion does
//! neither, so each name is respelled as the table or alias that it means spells it.

use std::collections::{BTreeSet, HashMap};
use std::ops::ControlFlow;

use arrow::datatypes::{DataType, Fields, Schema};
use datafusion::common::TableReference;
use sqlparser::ast::*;

/// The known spellings of each name, by its lower case.
#[derive(Default)]
pub(super) struct Spellings(HashMap<String, BTreeSet<String>>);

struct Learner<'a>(&'a mut Spellings);

struct Respeller<'a>(&'a Spellings);

impl Spellings {
    pub fn learn_table(&mut self, name: &TableReference, schema: &Schema) {
        self.learn(name.table());
        self.learn_fields(schema.fields());
    }

    pub fn learn_aliases(&mut self, node: &mut impl VisitMut) {
        let _ = node.visit(&mut Learner(self));
    }

    pub fn apply(&self, node: &mut impl VisitMut) {
        let _ = node.visit(&mut Respeller(self));
    }

    fn learn(&mut self, name: &str) {
        self.0.entry(name.to_lowercase()).or_default().insert(name.to_owned());
    }

    fn learn_fields(&mut self, fields: &Fields) {
        for field in fields {
            self.learn(field.name());
            if let DataType::Struct(members) = field.data_type() {
                self.learn_fields(members);
            }
        }
    }

    fn learn_alias(&mut self, alias: &TableAlias) {
        [&alias.name]
            .into_iter()
            .chain(alias.columns.iter().map(|column| &column.name))
            .for_each(|name| self.learn(&name.value));
    }

    /// Says whether the name is known at all.
    fn respell(&self, name: &mut Ident) -> bool {
        let Some(known) = self.0.get(&name.value.to_lowercase()) else { return false };
        if let Some(first) = known.first().filter(|_| !known.contains(&name.value)) {
            name.value = first.clone();
        }
        true
    }
}

impl VisitorMut for Learner<'_> {
    type Break = ();

    fn pre_visit_query(&mut self, query: &mut Query) -> ControlFlow<()> {
        query.with.iter().flat_map(|with| &with.cte_tables).for_each(|table| self.0.learn_alias(&table.alias));
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &mut Select) -> ControlFlow<()> {
        for item in &select.projection {
            if let SelectItem::ExprWithAlias { alias, .. } = item {
                self.0.learn(&alias.value);
            }
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, factor: &mut TableFactor) -> ControlFlow<()> {
        use TableFactor::*;
        if let Table { alias, .. } | Derived { alias, .. } | UNNEST { alias, .. } | NestedJoin { alias, .. } = factor {
            alias.iter().for_each(|alias| self.0.learn_alias(alias));
        }
        ControlFlow::Continue(())
    }
}

impl VisitorMut for Respeller<'_> {
    type Break = ();

    /// After DISTINCT, DataFusion sorts by an aliased expression only through its alias.
    fn post_visit_query(&mut self, query: &mut Query) -> ControlFlow<()> {
        if let (SetExpr::Select(select), Some(OrderBy { kind: OrderByKind::Expressions(keys), .. })) =
            (query.body.as_ref(), &mut query.order_by)
        {
            for item in select.projection.iter().filter(|_| select.distinct.is_some()) {
                if let SelectItem::ExprWithAlias { expr, alias } = item {
                    keys.iter_mut()
                        // A number here is a position.
                        .filter(|key| key.expr == *expr && !matches!(expr, Expr::Value(_)))
                        .for_each(|key| key.expr = Expr::Identifier(alias.clone()));
                }
            }
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &mut Select) -> ControlFlow<()> {
        name_outputs(&mut select.projection);
        for join in select.from.iter_mut().flat_map(|from| &mut from.joins) {
            use JoinOperator::*;
            if let Join(how) | Inner(how) | Left(how) | LeftOuter(how) | Right(how) | RightOuter(how) | FullOuter(how) =
                &mut join.join_operator
                && let JoinConstraint::Using(columns) = how
            {
                for part in columns.iter_mut().flat_map(|column| &mut column.0) {
                    if let ObjectNamePart::Identifier(name) = part {
                        self.0.respell(name);
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expression: &mut Expr) -> ControlFlow<()> {
        match expression {
            Expr::Identifier(name) => {
                let is_known = self.0.respell(name);
                if !is_known && name.quote_style == Some('"') {
                    *expression = Expr::value(Value::SingleQuotedString(name.value.clone()).with_span(name.span));
                }
            }
            Expr::CompoundIdentifier(parts) => parts.iter_mut().for_each(|part| _ = self.0.respell(part)),
            // With an exponent, a number is a DOUBLE. Any other is exact.
            Expr::Value(ValueWithSpan { value: Value::Number(digits, _), .. }) if digits.contains(['e', 'E']) => {
                let (text, data_type) =
                    (Value::SingleQuotedString(digits.clone()), sqlparser::ast::DataType::DoublePrecision);
                *expression = Expr::TypedString(TypedString {
                    data_type,
                    value: text.with_empty_span(),
                    uses_odbc_syntax: false,
                });
            }
            // A timestamp has microseconds unless it is written with more.
            Expr::TypedString(TypedString {
                data_type: sqlparser::ast::DataType::Timestamp(digits @ None, _),
                value,
                ..
            }) => {
                let text = value.clone().into_string().unwrap_or_default();
                *digits = (crate::assign::fraction_digits(&text) > 6).then_some(9);
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }
}

/// DataFusion names a computed column after its plan, and refuses two of one name, as in
/// `SELECT NULL, NULL`. Each is named as it was written, with a number if that is taken.
fn name_outputs(items: &mut [SelectItem]) {
    let mut uses = HashMap::<String, usize>::new();
    for item in items {
        let SelectItem::UnnamedExpr(expression) = item else { continue };
        let text = expression.to_string();
        let count = *uses.entry(text.clone()).and_modify(|count| *count += 1).or_insert(1);
        if count > 1 || !matches!(expression, Expr::Identifier(_) | Expr::CompoundIdentifier(_)) {
            let alias = Ident::with_quote('`', if count > 1 { format!("{text}_{count}") } else { text });
            *item = SelectItem::ExprWithAlias { expr: expression.clone(), alias };
        }
    }
}
