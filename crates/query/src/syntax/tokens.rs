//! Tokens, with each `@branch(b)`, `@tag(x)` and `FOR VERSION AS OF 3` folded into the name before
//! it. sqlparser has no hook after a table's name, but a name may have any number of parts.

use anabranch_model::{Error, Result};
use sqlparser::ast::Ident;
use sqlparser::keywords::Keyword;
use sqlparser::parser::ParserError;
use sqlparser::tokenizer::{Location, Token, TokenWithSpan, Tokenizer, Whitespace, Word};

use super::dialect::Paimon;
use crate::error::{InOurWords, position};

/// No name that a user types is quoted with this.
const SELECTOR_QUOTE: char = '[';

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Selector {
    Branch(String),
    Tag(String),
    Snapshot(String),
    /// Quoted: a tag, or else a snapshot or a branch.
    Named(String),
    Time(String),
}

impl Selector {
    pub fn from_name_part(part: &Ident) -> Option<Self> {
        let (kind, value) = part.value.split_once(':').filter(|_| part.quote_style == Some(SELECTOR_QUOTE))?;
        let make = match kind {
            "branch" => Self::Branch,
            "tag" => Self::Tag,
            "snapshot" => Self::Snapshot,
            "version" => Self::Named,
            _ => Self::Time,
        };
        Some(make(value.to_owned()))
    }
}

/// Refuses a comment that another engine would obey.
fn check_comment(token: &TokenWithSpan) -> Result<()> {
    let error = match &token.token {
        Token::Whitespace(Whitespace::MultiLineComment(text))
            if text.starts_with('+') && text.to_uppercase().contains("OPTIONS") =>
        {
            Error::unsupported(
                "OPTIONS hints are not supported, and ignoring one could read or write the wrong version.",
            )
            .hint("Write t@branch(b), t@tag(x) or t FOR VERSION AS OF 3.")
        }
        // sqlparser reads on to a line feed, and so could swallow a WHERE clause.
        Token::Whitespace(Whitespace::SingleLineComment { comment, .. }) if comment.trim_end().contains('\r') => {
            Error::invalid("This comment's line ends in a carriage return with no line feed.")
                .hint("Save the script with LF or CRLF line endings.")
        }
        _ => return Ok(()),
    };
    Err(Error { position: position(token.span.start), ..error })
}

/// Without spaces and comments.
pub(crate) fn tokenize(text: &str) -> Result<Vec<TokenWithSpan>> {
    super::limits::check_length(text)?;
    let mut tokens = Tokenizer::new(&Paimon, text).tokenize_with_location().map_err(ParserError::from).ours()?;
    tokens.iter().try_for_each(check_comment)?;
    tokens.retain(|token| !matches!(token.token, Token::Whitespace(_)));

    super::limits::check_shape(&tokens)?;

    let (mut folded, mut rest) = (Vec::<TokenWithSpan>::with_capacity(tokens.len()), tokens.as_slice());
    while let Some(token) = rest.first() {
        let follows_name = folded.last().is_some_and(|last| matches!(last.token, Token::Word(_)));
        match follows_name.then(|| named_version(rest).or_else(|| past_version(rest))).flatten() {
            Some((value, length)) => {
                let span = token.span.union(&rest[length - 1].span);
                let part = Token::Word(Word { value, quote_style: Some(SELECTOR_QUOTE), keyword: Keyword::NoKeyword });
                folded.extend([Token::Period, part].map(|token| TokenWithSpan { token, span }));
                rest = &rest[length..];
            }
            None => {
                folded.push(token.clone());
                rest = &rest[1..];
            }
        }
    }
    Ok(folded)
}

/// Turns places in the text, asked for in order, into byte offsets.
pub(crate) fn offsets(text: &str) -> impl FnMut(Location) -> usize {
    let places = text.char_indices().scan((1, 1), |place, (offset, character)| {
        let here = std::mem::replace(place, if character == '\n' { (place.0 + 1, 1) } else { (place.0, place.1 + 1) });
        Some((here, offset))
    });
    let mut places = places.peekable();
    move |at| {
        while places.next_if(|(place, _)| *place < (at.line, at.column)).is_some() {}
        places.peek().map_or(text.len(), |(_, offset)| *offset)
    }
}

pub(super) fn is_word(token: &Token, word: &str) -> bool {
    matches!(token, Token::Word(found) if found.quote_style.is_none() && found.value.eq_ignore_ascii_case(word))
}

/// `@branch(b)`, `@tag('x')`, or Doris's `@branch('name' = 'b')`.
fn named_version(tokens: &[TokenWithSpan]) -> Option<(String, usize)> {
    let [at, kind, open, rest @ ..] = tokens else { return None };
    let kind = ["branch", "tag"]
        .into_iter()
        .find(|word| at.token == Token::AtSign && is_word(&kind.token, word) && open.token == Token::LParen)?;
    let inside = &rest[..rest.iter().position(|token| token.token == Token::RParen)?];
    let name = match inside {
        [key, equals, name] if equals.token == Token::Eq && text(&key.token) == "name" => text(&name.token),
        // A name such as fix-prices or v1.2 arrives in pieces.
        _ if inside.windows(2).all(|pair| pair[0].span.end == pair[1].span.start) => {
            inside.iter().map(|token| text(&token.token)).collect()
        }
        _ => return None,
    };
    Some((format!("{kind}:{name}"), inside.len() + 4))
}

/// `[FOR] VERSION AS OF 3`, `[FOR] TIMESTAMP AS OF [TIMESTAMP] '…'`, and their synonyms.
fn past_version(tokens: &[TokenWithSpan]) -> Option<(String, usize)> {
    let is = |at: usize, words: &[&str]| {
        tokens.get(at).is_some_and(|token| words.iter().any(|word| is_word(&token.token, word)))
    };
    let kind = usize::from(is(0, &["FOR"]));
    let is_version = is(kind, &["VERSION", "SYSTEM_VERSION"]);
    if !((is_version || is(kind, &["TIME", "TIMESTAMP", "SYSTEM_TIME"]))
        && is(kind + 1, &["AS"])
        && is(kind + 2, &["OF"]))
    {
        return None;
    }
    let at = kind + 3 + usize::from(is(kind + 3, &["TIMESTAMP"]));
    let value = &tokens.get(at)?.token;
    let label = match value {
        Token::Number(..) if is_version => "snapshot",
        Token::SingleQuotedString(_) | Token::Word(Word { quote_style: Some('"'), .. }) if is_version => "version",
        Token::Number(..) | Token::SingleQuotedString(_) | Token::Word(Word { quote_style: Some('"'), .. }) => "time",
        _ => return None,
    };
    Some((format!("{label}:{}", text(value)), at + 1))
}

fn text(token: &Token) -> String {
    match token {
        Token::Word(Word { value, .. }) | Token::SingleQuotedString(value) => value.clone(),
        other => other.to_string(),
    }
}
