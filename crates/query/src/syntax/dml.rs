//! INSERT, UPDATE, DELETE and MERGE.

use anabranch_model::{Error, Result};
use sqlparser::ast::{Expr, Ident, TableWithJoins};
use sqlparser::tokenizer::Token;

use super::tokens::is_word;
use super::{Action, ChangeRows, Clause, Insert, Reader, Statement, TableName, Values, When};
use crate::error::InOurWords;

impl Reader {
    pub fn insert(&mut self) -> Result<Statement> {
        let overwrite = self.takes("OVERWRITE");
        if !self.takes("INTO") && !overwrite {
            return self.expected("INTO or OVERWRITE");
        }
        self.takes("TABLE");
        let table = self.table_name()?;
        let mut columns = self.column_list()?;
        let partition = self.partition()?;
        if columns.is_none() {
            columns = self.column_list()?;
        }
        Ok(Statement::Insert(Insert { table, overwrite, columns, partition, source: self.query()? }))
    }

    /// `PARTITION (a = 1, b)`, or Doris's `PARTITION (*)`.
    pub fn partition(&mut self) -> Result<Vec<(String, Option<Expr>)>> {
        let entry = |reader: &mut Self| {
            if reader.parser.consume_token(&Token::Mul) {
                return Ok(None);
            }
            let column = reader.name()?;
            Ok(Some((column, reader.parser.consume_token(&Token::Eq).then(|| reader.expression()).transpose()?)))
        };
        Ok(self.after("PARTITION", |reader| reader.list(entry))?.into_iter().flatten().flatten().collect())
    }

    pub fn update(&mut self) -> Result<Statement> {
        let (table, alias) = self.target("SET")?;
        self.expect("SET")?;
        let action = Action::Update(self.assignments()?);
        self.rest_of_change(table, alias, "FROM", action)
    }

    pub fn delete(&mut self) -> Result<Statement> {
        self.expect("FROM")?;
        let (table, alias) = self.target("USING")?;
        self.rest_of_change(table, alias, "USING", Action::Delete)
    }

    pub fn merge(&mut self) -> Result<Statement> {
        self.takes("INTO");
        let (table, alias) = self.target("USING")?;
        self.expect("USING")?;
        let source = TableWithJoins { relation: self.parser.parse_table_factor().ours()?, joins: Vec::new() };
        self.expect("ON")?;
        let condition = Some(self.expression()?);
        let mut clauses = Vec::new();
        while clauses.is_empty() || self.sees("WHEN") {
            self.expect("WHEN")?;
            clauses.push(self.clause()?);
        }
        Ok(Statement::ChangeRows(Box::new(ChangeRows {
            is_merge: true,
            table,
            alias,
            sources: vec![source],
            condition,
            clauses,
        })))
    }

    fn clause(&mut self) -> Result<Clause> {
        let when = match self.one_of(&["MATCHED", "NOT MATCHED BY SOURCE", "NOT MATCHED BY TARGET", "NOT MATCHED"]) {
            Some("MATCHED") => When::Matched,
            Some("NOT MATCHED BY SOURCE") => When::OnlyInTarget,
            Some(_) => When::OnlyInSource,
            None => return self.expected("MATCHED or NOT MATCHED"),
        };
        let condition = self.after("AND", Self::expression)?;
        self.expect("THEN")?;
        let action = if when == When::OnlyInSource {
            self.expect("INSERT")?;
            Action::Insert(self.inserted_values()?)
        } else if self.takes("DELETE") {
            Action::Delete
        } else {
            self.expect("UPDATE SET")?;
            Action::Update(if when == When::Matched && self.parser.consume_token(&Token::Mul) {
                Values::Same
            } else {
                self.assignments()?
            })
        };
        Ok(Clause { when, condition, action })
    }

    fn inserted_values(&mut self) -> Result<Values> {
        if self.parser.consume_token(&Token::Mul) {
            return Ok(Values::Same);
        }
        let columns = self.is_at(&Token::LParen).then(|| self.list(Self::column_name)).transpose()?;
        self.expect("VALUES")?;
        let mismatch = self.here(Error::invalid("INSERT has a different number of columns and values."));
        match (columns, self.list(Self::expression)?) {
            (None, values) => Ok(Values::InOrder(values)),
            (Some(columns), values) if columns.len() == values.len() => {
                Ok(Values::Named(columns.into_iter().zip(values).collect()))
            }
            _ => Err(mismatch),
        }
    }

    fn assignments(&mut self) -> Result<Values> {
        let assignment = |reader: &mut Self| {
            let column = reader.column_name()?;
            reader.expect_token(&Token::Eq)?;
            Ok((column, reader.expression()?))
        };
        self.separated(assignment).map(Values::Named)
    }

    fn rest_of_change(
        &mut self,
        table: TableName,
        alias: Option<String>,
        before_sources: &str,
        action: Action,
    ) -> Result<Statement> {
        let sources = self
            .after(before_sources, |reader| reader.separated(|reader| reader.parser.parse_table_and_joins().ours()))?;
        let condition = self.after("WHERE", Self::expression)?;
        if self.sees("LIMIT") || self.sees("ORDER BY") {
            return Err(self
                .here(Error::unsupported("UPDATE and DELETE do not take ORDER BY or LIMIT."))
                .hint("Choose the rows with WHERE."));
        }
        let clauses = vec![Clause { when: When::Matched, condition: None, action }];
        Ok(Statement::ChangeRows(Box::new(ChangeRows {
            is_merge: false,
            table,
            alias,
            sources: sources.unwrap_or_default(),
            condition,
            clauses,
        })))
    }

    fn target(&mut self, next: &str) -> Result<(TableName, Option<String>)> {
        let table = self.table_name()?;
        let is_keyword = [next, "WHERE", "LIMIT", "ORDER", "PARTITION"].iter().any(|word| self.sees(word));
        let has_alias = self.takes("AS") || matches!(self.parser.peek_token_ref().token, Token::Word(_)) && !is_keyword;
        Ok((table, has_alias.then(|| self.name()).transpose()?))
    }

    fn column_list(&mut self) -> Result<Option<Vec<String>>> {
        let first = &self.parser.peek_nth_token_ref(1).token;
        let is_query = *first == Token::LParen || ["SELECT", "WITH", "VALUES"].iter().any(|word| is_word(first, word));
        (self.is_at(&Token::LParen) && !is_query).then(|| self.list(Self::name)).transpose()
    }

    /// Perhaps with the table's name before it.
    fn column_name(&mut self) -> Result<Vec<Ident>> {
        Ok(self.parser.parse_object_name(false).ours()?.0.iter().filter_map(|part| part.as_ident().cloned()).collect())
    }
}
