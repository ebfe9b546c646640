//! What DataFusion's SQL planner may ask of a `Planner`.

use std::sync::Arc;

use anabranch_model::Error;
use arrow::datatypes::{DataType, Field, FieldRef, SchemaRef};
use datafusion::catalog::TableFunctionArgs;
use datafusion::common::config::ConfigOptions;
use datafusion::common::{Result, TableReference};
use datafusion::datasource::cte_worktable::CteWorkTable;
use datafusion::datasource::provider_as_source;
use datafusion::logical_expr::planner::{ContextProvider, ExprPlanner, TypePlanner};
use datafusion::logical_expr::simplify::SimplifyContext;
use datafusion::logical_expr::{AggregateUDF, Expr, HigherOrderUDF, ScalarUDF, TableSource, WindowUDF};
use datafusion::optimizer::simplify_expressions::ExprSimplifier;
use sqlparser::ast;

use super::Planner;
use crate::error::carried;
use crate::parse_type;

impl ContextProvider for Planner {
    fn get_table_source(&self, name: TableReference) -> Result<Arc<dyn TableSource>> {
        let table = self
            .tables
            .get(&name)
            .cloned()
            .unwrap_or_else(|| Err(Error::not_found(format!("There is no table '{name}'."))));
        table.map(provider_as_source).map_err(carried)
    }

    fn get_table_function_source(&self, name: &str, arguments: Vec<Expr>) -> Result<Arc<dyn TableSource>> {
        let missing = || carried(Error::not_found(format!("There is no table function '{name}'.")));
        let function = self.state.table_functions().get(&name.to_lowercase()).ok_or_else(missing)?;
        let simplifier = ExprSimplifier::new(SimplifyContext::default());
        let empty = datafusion::common::DFSchema::empty();
        let arguments = arguments
            .into_iter()
            .map(|argument| simplifier.simplify(simplifier.coerce(argument, &empty)?))
            .collect::<Result<Vec<_>>>()?;
        Ok(provider_as_source(
            function.create_table_provider_with_args(TableFunctionArgs::new(&arguments, &self.state))?,
        ))
    }

    fn create_cte_work_table(&self, name: &str, schema: SchemaRef) -> Result<Arc<dyn TableSource>> {
        Ok(provider_as_source(Arc::new(CteWorkTable::new(name, schema))))
    }

    fn get_expr_planners(&self) -> &[Arc<dyn ExprPlanner>] {
        self.state.expr_planners()
    }

    fn get_type_planner(&self) -> Option<Arc<dyn TypePlanner>> {
        Some(Arc::new(PaimonTypes))
    }

    fn get_function_meta(&self, name: &str) -> Option<Arc<ScalarUDF>> {
        self.state.scalar_functions().get(name).cloned()
    }

    fn get_higher_order_meta(&self, name: &str) -> Option<Arc<HigherOrderUDF>> {
        self.state.higher_order_functions().get(name).cloned()
    }

    fn get_aggregate_meta(&self, name: &str) -> Option<Arc<AggregateUDF>> {
        self.state.aggregate_functions().get(name).cloned()
    }

    fn get_window_meta(&self, name: &str) -> Option<Arc<WindowUDF>> {
        self.state.window_functions().get(name).cloned()
    }

    fn get_variable_type(&self, _: &[String]) -> Option<DataType> {
        None
    }

    fn options(&self) -> &ConfigOptions {
        self.state.config_options()
    }

    fn udf_names(&self) -> Vec<String> {
        self.state.scalar_functions().keys().cloned().collect()
    }

    fn higher_order_function_names(&self) -> Vec<String> {
        self.state.higher_order_functions().keys().cloned().collect()
    }

    fn udaf_names(&self) -> Vec<String> {
        self.state.aggregate_functions().keys().cloned().collect()
    }

    fn udwf_names(&self) -> Vec<String> {
        self.state.window_functions().keys().cloned().collect()
    }
}

/// Makes a type's name mean the same in CAST as in CREATE TABLE.
#[derive(Debug)]
struct PaimonTypes;

impl TypePlanner for PaimonTypes {
    fn plan_type_field(&self, name: &ast::DataType) -> Result<Option<FieldRef>> {
        // DataFusion's own TIME and bare DECIMAL keep digits that a column's would drop unasked.
        if matches!(name, ast::DataType::Time(None, _) | ast::DataType::Decimal(ast::ExactNumberInfo::None)) {
            return Ok(None);
        }
        let found = parse_type(&name.to_string()).and_then(|of| anabranch_lake::arrow_type(&of));
        Ok(found.ok().map(|of| Arc::new(Field::new("", of, true))))
    }
}
