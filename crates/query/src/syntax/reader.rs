//! The steps that every statement is read with, and the statements that need little more.

use anabranch_model::{Error, Result};
use sqlparser::ast::{Expr, Query, UnaryOperator, Value};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::dialect::Paimon;
use super::tokens::is_word;
use super::{Show, Statement, TableName};
use crate::error::{InOurWords, position};

const MAX_NESTING: usize = 200;

pub(super) struct Reader {
    pub parser: Parser<'static>,
    /// `>>` is one token, and closes two types.
    pub has_closed_outer_type: bool,
}

impl Reader {
    pub fn new(tokens: Vec<TokenWithSpan>) -> Self {
        Self {
            parser: Parser::new(&Paimon).with_recursion_limit(MAX_NESTING).with_tokens_with_locations(tokens),
            has_closed_outer_type: false,
        }
    }

    pub fn whole<T>(mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let found = read(&mut self)?;
        if self.is_at(&Token::EOF) { Ok(found) } else { self.expected("the end of the statement") }
    }

    pub fn statement(&mut self) -> Result<Statement> {
        if self.is_at(&Token::LParen) || ["SELECT", "WITH", "VALUES"].iter().any(|word| self.sees(word)) {
            return self.query().map(Statement::Query);
        }
        let verbs = [
            "INSERT", "UPDATE", "DELETE", "MERGE", "TRUNCATE", "CREATE", "DROP", "ALTER", "CALL", "SHOW", "DESCRIBE",
            "DESC", "EXPLAIN", "USE", "SWITCH", "REFRESH",
        ];
        match self.one_of(&verbs) {
            Some("INSERT") => self.insert(),
            Some("UPDATE") => self.update(),
            Some("DELETE") => self.delete(),
            Some("MERGE") => self.merge(),
            Some("TRUNCATE") => {
                self.takes("TABLE");
                Ok(Statement::Truncate { table: self.table_name()?, partition: self.partition()? })
            }
            Some("CREATE") => self.create(),
            Some("DROP") => self.drop(),
            Some("ALTER") => self.alter(),
            Some("CALL") => self.call(),
            Some("SHOW") => self.show().map(Statement::Show),
            Some("DESCRIBE" | "DESC") => {
                self.takes("TABLE");
                Ok(Statement::Show(Show::Columns(self.table_name()?)))
            }
            Some("EXPLAIN") if !self.sees("EXPLAIN") => {
                Ok(Statement::Explain { analyze: self.takes("ANALYZE"), statement: Box::new(self.statement()?) })
            }
            Some("SWITCH") => self.name().map(Statement::Switch),
            Some("USE") if self.takes("CATALOG") => self.name().map(Statement::Switch),
            Some("USE") => self.dotted_name().map(Statement::Use),
            Some("REFRESH") if self.takes("TABLE") => Ok(Statement::Refresh(Some(self.table_name()?))),
            Some("REFRESH") if self.one_of(&["CATALOG", "DATABASE"]).is_some() => {
                self.dotted_name().map(|_| Statement::Refresh(None))
            }
            None if self.sees("SET") => Err(self
                .here(Error::unsupported(
                    "SET is not supported: a statement names the version that it reads or writes.",
                ))
                .hint("Write t@branch(b), or set a table's option with ALTER TABLE.")),
            None if ["BEGIN", "START", "COMMIT", "ROLLBACK"].iter().any(|word| self.sees(word)) => Err(self
                .here(Error::unsupported("Each statement is a transaction of its own."))
                .hint("To try several changes together, make them on a branch.")),
            _ => {
                let typed = self.parser.peek_token().to_string();
                self.expected("a statement")
                    .map_err(|error: Error| error.suggest(&typed, verbs.iter().chain(&["SELECT"])))
            }
        }
    }

    fn show(&mut self) -> Result<Show> {
        if self.takes("CREATE TABLE") {
            return self.table_name().map(Show::CreateTable);
        }
        let what = self.one_of(&[
            "CATALOGS",
            "DATABASES",
            "SCHEMAS",
            "TABLES",
            "COLUMNS",
            "TBLPROPERTIES",
            "BRANCHES",
            "TAGS",
        ]);
        let has_parent = self.one_of(&["FROM", "IN"]).is_some();
        Ok(match what {
            Some("CATALOGS") => Show::Catalogs,
            Some("DATABASES" | "SCHEMAS") => Show::Databases {
                catalog: has_parent.then(|| self.name()).transpose()?,
                like: self.after("LIKE", Self::text)?,
            },
            Some("TABLES") => Show::Tables {
                database: if has_parent { self.dotted_name()? } else { Vec::new() },
                like: self.after("LIKE", Self::text)?,
            },
            Some("COLUMNS") => Show::Columns(self.table_name()?),
            Some("TBLPROPERTIES") => Show::Options(self.table_name()?),
            Some("BRANCHES") => Show::Branches(self.table_name()?),
            Some(_) => Show::Tags(self.table_name()?),
            None => {
                return self
                    .expected("CATALOGS, DATABASES, TABLES, COLUMNS, CREATE TABLE, TBLPROPERTIES, BRANCHES or TAGS");
            }
        })
    }

    fn call(&mut self) -> Result<Statement> {
        let mut parts = self.dotted_name()?;
        let name = parts.pop().unwrap_or_default().to_lowercase();
        if parts.len() > 1 || parts.iter().any(|part| !part.eq_ignore_ascii_case("sys")) {
            return Err(Error::invalid(format!("Procedures are called as sys.{name}."))
                .hint("Give the catalog in the table argument: 'catalog.db.t'."));
        }
        let arguments = self.list(|reader| {
            let is_named = matches!(reader.parser.peek_nth_token_ref(1).token, Token::RArrow | Token::Eq);
            let name = is_named.then(|| reader.name()).transpose()?;
            if is_named {
                reader.parser.advance_token();
            }
            Ok((name, reader.literal()?))
        })?;
        Ok(Statement::Call { name, arguments })
    }

    /// Its text; nothing for NULL.
    pub fn literal(&mut self) -> Result<Option<String>> {
        let error = self.here(Error::invalid("Syntax error: expected a literal value"));
        literal_text(&self.expression()?).ok_or(error)
    }

    pub fn expression(&mut self) -> Result<Expr> {
        self.parser.parse_expr().ours()
    }

    pub fn query(&mut self) -> Result<Box<Query>> {
        self.parser.parse_query().ours()
    }

    pub fn table_name(&mut self) -> Result<TableName> {
        Ok(TableName::from(&self.parser.parse_object_name(false).ours()?))
    }

    pub fn dotted_name(&mut self) -> Result<Vec<String>> {
        let name = self.table_name()?;
        if name.selectors.is_empty() { Ok(name.parts) } else { Err(Error::invalid("Only a table has versions.")) }
    }

    /// An identifier, or a string.
    pub fn name(&mut self) -> Result<String> {
        Ok(self.parser.parse_identifier().ours()?.value)
    }

    pub fn text(&mut self) -> Result<String> {
        match &self.parser.peek_token_ref().token {
            Token::SingleQuotedString(_) => self.name(),
            Token::Word(word) if word.quote_style == Some('"') => self.name(),
            _ => self.expected("text in quotes"),
        }
    }

    pub fn number(&mut self) -> Result<u32> {
        let too_large = self.here(Error::invalid("The number is too large."));
        u32::try_from(self.parser.parse_literal_uint().ours()?).map_err(|_| too_large)
    }

    /// In parentheses, and perhaps empty.
    pub fn list<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect_token(&Token::LParen)?;
        let items = if self.is_at(&Token::RParen) { Vec::new() } else { self.separated(item)? };
        self.expect_token(&Token::RParen)?;
        Ok(items)
    }

    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.parser.consume_token(&Token::Comma) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn after<T>(&mut self, words: &str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.takes(words).then(|| read(self)).transpose()
    }

    /// Whether these words, parted by spaces, come next.
    pub fn sees(&self, words: &str) -> bool {
        words.split(' ').enumerate().all(|(at, word)| is_word(&self.parser.peek_nth_token_ref(at).token, word))
    }

    pub fn takes(&mut self, words: &str) -> bool {
        let found = self.sees(words);
        words.split(' ').filter(|_| found).for_each(|_| self.parser.advance_token());
        found
    }

    pub fn one_of<'a>(&mut self, choices: &[&'a str]) -> Option<&'a str> {
        choices.iter().copied().find(|words| self.takes(words))
    }

    pub fn expect(&mut self, words: &str) -> Result<()> {
        if self.takes(words) { Ok(()) } else { self.expected(words) }
    }

    pub fn is_at(&self, token: &Token) -> bool {
        self.parser.peek_token_ref().token == *token
    }

    pub fn expect_token(&mut self, token: &Token) -> Result<()> {
        self.parser.expect_token(token).map(drop).ours()
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        self.parser.expected_ref(what, self.parser.peek_token_ref()).ours()
    }

    pub fn here(&self, error: Error) -> Error {
        Error { position: position(self.parser.peek_token_ref().span.start), ..error }
    }
}

/// Nothing if it is not a literal; an inner nothing for NULL.
pub(crate) fn literal_text(expression: &Expr) -> Option<Option<String>> {
    Some(Some(match expression {
        Expr::Value(value) => match &value.value {
            Value::Null => return Some(None),
            Value::SingleQuotedString(text) | Value::Number(text, _) => text.clone(),
            Value::Boolean(flag) => flag.to_string(),
            _ => return None,
        },
        Expr::Identifier(text) if text.quote_style == Some('"') => text.value.clone(),
        Expr::TypedString(typed) => typed.value.clone().into_string()?,
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => format!("-{}", literal_text(expr)??),
        Expr::Nested(inner) => return literal_text(inner),
        _ => return None,
    }))
}
