//! Paimon's SQL as Doris, Spark and Flink spell it. sqlparser reads queries and expressions; the
//! statements around them are read here, so that no clause is ever accepted and then ignored.

mod ddl;
mod dialect;
mod dml;
mod limits;
mod reader;
mod statement;
mod tokens;
mod types;

use anabranch_model::{Position, Result, SqlStatement};
use sqlparser::tokenizer::Token;

use self::reader::Reader;
pub(crate) use self::reader::literal_text;
pub(crate) use self::statement::*;
pub(crate) use self::tokens::{Selector, offsets, tokenize};

/// Checks each statement's syntax, so that a mistake in the last one stops the first.
pub fn split(script: &str) -> Result<Vec<SqlStatement>> {
    let script = script.trim_start_matches('\u{feff}');
    let mut offset = offsets(script);
    let mut statements = Vec::new();
    for tokens in tokens::tokenize(script)?.split(|token| token.token == Token::SemiColon) {
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { continue };
        Reader::new(tokens.to_vec()).whole(Reader::statement)?;
        let text = script[offset(first.span.start)..offset(last.span.end)].to_owned();
        statements.push(SqlStatement {
            text,
            start: Position { line: first.span.start.line, column: first.span.start.column },
        });
    }
    Ok(statements)
}

pub(crate) fn parse(text: &str) -> Result<Statement> {
    Reader::new(tokens::tokenize(text.trim_end().trim_end_matches(';'))?).whole(Reader::statement)
}

pub fn parse_type(text: &str) -> Result<paimon::spec::DataType> {
    Reader::new(tokens::tokenize(text)?).whole(Reader::data_type)
}

/// A table's name as a procedure's argument gives it, where only a dot is special.
pub(crate) fn parse_table_name(text: &str) -> Result<TableName> {
    match Reader::new(tokens::tokenize(text).unwrap_or_default()).whole(Reader::table_name) {
        Ok(name) => Ok(TableName { position: None, ..name }),
        Err(_) => {
            Ok(TableName { parts: text.split('.').map(String::from).collect(), selectors: Vec::new(), position: None })
        }
    }
}

/// Quoted, so that it stays one name whatever is in it.
pub(crate) fn identifier(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}
