//! Our sqlparser dialect: the generic one, with Spark's and Flink's ways to build values.

use std::any::TypeId;

use sqlparser::ast::helpers::attached_token::AttachedToken;
use sqlparser::ast::{
    Array, CaseWhen, Expr, Function, FunctionArg, FunctionArgumentList, FunctionArguments, Ident, ObjectName, Value,
};
use sqlparser::dialect::{Dialect, GenericDialect};
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;

use super::tokens::is_word;

#[derive(Debug)]
pub(super) struct Paimon;

macro_rules! enable {
    ($($feature:ident),*) => {$(
        fn $feature(&self) -> bool {
            true
        }
    )*};
}

impl Dialect for Paimon {
    fn dialect(&self) -> TypeId {
        TypeId::of::<GenericDialect>()
    }

    fn is_delimited_identifier_start(&self, character: char) -> bool {
        matches!(character, '`' | '"')
    }

    fn is_identifier_start(&self, character: char) -> bool {
        character.is_alphabetic() || character == '_'
    }

    fn is_identifier_part(&self, character: char) -> bool {
        character.is_alphanumeric() || matches!(character, '_' | '$')
    }

    enable!(
        supports_group_by_expr,
        supports_filter_during_aggregation,
        supports_window_function_null_treatment_arg,
        supports_window_clause_named_window_reference,
        supports_select_wildcard_except,
        supports_select_wildcard_exclude,
        supports_limit_comma,
        supports_lambda_functions,
        supports_nested_comments,
        supports_dictionary_syntax,
        support_map_literal_syntax,
        supports_map_literal_with_angle_brackets,
        supports_struct_literal,
        supports_parens_around_table_factor,
        supports_values_as_table_factor,
        supports_array_typedef_with_brackets,
        supports_left_associative_joins_without_parens
    );

    fn parse_prefix(&self, parser: &mut Parser) -> Option<Result<Expr, ParserError>> {
        let close = match parser.peek_nth_token_ref(1).token {
            Token::LParen => Token::RParen,
            Token::LBracket => Token::RBracket,
            _ => return None,
        };
        let is_named = |name: &&str| is_word(&parser.peek_token_ref().token, name);
        let name =
            ["array", "map", "if", "year", "quarter", "month", "day", "hour", "minute"].into_iter().find(is_named)?;
        if is_word(&parser.peek_nth_token_ref(2).token, "SELECT") || close == Token::RBracket && name != "map" {
            return None;
        }
        parser.advance_token();
        parser.advance_token();
        let arguments = parser.parse_comma_separated0(Parser::parse_expr, close.clone());
        Some(arguments.and_then(|arguments| parser.expect_token(&close).and_then(|_| build(name, arguments))))
    }
}

fn build(name: &str, mut arguments: Vec<Expr>) -> Result<Expr, ParserError> {
    let array = |elem| Expr::Array(Array { elem, named: false });
    Ok(match (name, arguments.as_slice()) {
        ("array", _) => array(arguments),
        ("map", [Expr::Array(_), Expr::Array(_)]) => call("map", arguments),
        ("map", pairs) if pairs.len() % 2 == 0 => {
            let every_other = |from: usize| array(pairs.iter().skip(from).step_by(2).cloned().collect());
            call("map", vec![every_other(0), every_other(1)])
        }
        ("if", [condition, then, otherwise]) => Expr::Case {
            case_token: AttachedToken::empty(),
            end_token: AttachedToken::empty(),
            operand: None,
            conditions: vec![CaseWhen { condition: condition.clone(), result: then.clone() }],
            else_result: Some(Box::new(otherwise.clone())),
        },
        (part, [_]) if !matches!(part, "map" | "if") => {
            call("date_part", vec![Expr::value(Value::SingleQuotedString(part.to_owned())), arguments.remove(0)])
        }
        _ => return Err(ParserError::ParserError(format!("{name}() has the wrong number of arguments"))),
    })
}

fn call(name: &str, arguments: Vec<Expr>) -> Expr {
    let args = arguments.into_iter().map(|argument| FunctionArg::Unnamed(argument.into())).collect();
    Expr::Function(Function {
        name: ObjectName::from(vec![Ident::new(name)]),
        uses_odbc_syntax: false,
        parameters: FunctionArguments::None,
        args: FunctionArguments::List(FunctionArgumentList { duplicate_treatment: None, args, clauses: Vec::new() }),
        filter: None,
        null_treatment: None,
        over: None,
        within_group: Vec::new(),
    })
}
