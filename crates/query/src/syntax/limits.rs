//! How large a statement may be. A chain such as `a + b + c` becomes a tree as deep as the chain is
//! long, and trees are walked by recursion, so they are measured before they are built.

use anabranch_model::{Error, Result};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use crate::error::position;

const SCRIPT_BYTES: usize = 64 << 20;
/// Operators and keywords in one expression.
const OPERATORS: usize = 1_000;
const SET_OPERATIONS: usize = 500;
const WHEN_CLAUSES: usize = 5_000;
/// In one FROM clause.
const JOINED_TABLES: usize = 100;

/// What has been seen within one pair of brackets.
#[derive(Default)]
struct Level {
    chain: usize,
    deepest_within: usize,
    deepest: usize,
    /// While in a FROM clause.
    tables: Option<usize>,
    /// From VALUES to the next word, a comma parts rows and not tables.
    is_in_values: bool,
}

pub(super) fn check_length(script: &str) -> Result<()> {
    match script.len() > SCRIPT_BYTES {
        true => Err(Error::invalid(format!("The SQL is longer than {} MB, which is the limit.", SCRIPT_BYTES >> 20))
            .hint("Import the rows from a file.")),
        false => Ok(()),
    }
}

pub(super) fn check_shape(tokens: &[TokenWithSpan]) -> Result<()> {
    use Keyword::*;
    let (mut level, mut outer, mut set_operations, mut when_clauses) = (Level::default(), Vec::new(), 0, 0);
    let mut is_comparing = false;
    for token in tokens {
        // The FROM of `IS DISTINCT FROM` starts no clause.
        let follows_distinct = std::mem::take(&mut is_comparing);
        let keyword = if let Token::Word(word) = &token.token { word.keyword } else { NoKeyword };
        if let Token::Word(_) = token.token {
            level.is_in_values = keyword == VALUES;
        }
        match (&token.token, keyword) {
            (Token::SemiColon, _) => (level, outer, set_operations, when_clauses) = Default::default(),
            (Token::LParen | Token::LBracket | Token::LBrace, _) | (_, CASE) => outer.push(std::mem::take(&mut level)),
            (Token::RParen | Token::RBracket | Token::RBrace, _) | (_, END) => {
                let depth = level.depth();
                level = outer.pop().unwrap_or_default();
                (level.deepest_within, level.chain) = (level.deepest_within.max(depth), level.chain + 1);
            }
            (Token::Comma, _) | (_, JOIN | WHEN | UNION | EXCEPT | INTERSECT) => {
                set_operations += usize::from(matches!(keyword, UNION | EXCEPT | INTERSECT));
                when_clauses += usize::from(keyword == WHEN);
                let tables = level.tables.map(|tables| tables + usize::from(!level.is_in_values));
                level = Level { deepest: level.depth(), tables, is_in_values: level.is_in_values, ..Level::default() };
            }
            (_, DISTINCT) => (level.chain, is_comparing) = (level.chain + 1, true),
            (_, FROM | USING) if !follows_distinct => {
                (level.chain, level.tables) = (level.chain + 1, level.tables.or(Some(1)))
            }
            (_, SELECT | WHERE | GROUP | ORDER | WINDOW | SET | THEN) => {
                (level.chain, level.tables) = (level.chain + 1, None)
            }
            (Token::Word(_), NoKeyword) | (Token::Number(..) | Token::SingleQuotedString(_), _) => {}
            _ => level.chain += 1,
        }
        let limits = [
            (level.depth(), OPERATORS, "operators in one expression"),
            (set_operations, SET_OPERATIONS, "UNION, EXCEPT and INTERSECT clauses"),
            (when_clauses, WHEN_CLAUSES, "WHEN clauses"),
            (level.tables.unwrap_or(0), JOINED_TABLES, "tables in one FROM clause"),
        ];
        if let Some((_, limit, what)) = limits.into_iter().find(|(count, limit, _)| count > limit) {
            let error = Error::invalid(format!("The statement has more than {limit} {what}, which is the limit."));
            return Err(Error {
                position: position(token.span.start),
                ..error.hint("Use IN, or join to a table of the values.")
            });
        }
    }
    Ok(())
}

impl Level {
    fn depth(&self) -> usize {
        self.deepest.max(self.chain + self.deepest_within)
    }
}
