//! DataFusion's and the parser's errors in our own words, and ours carried through DataFusion.

use anabranch_model::{Error, ErrorKind, Position, Result};
use arrow::error::ArrowError;
use datafusion::common::{DataFusionError, SchemaError};
use sqlparser::parser::ParserError;
use sqlparser::tokenizer::Location;

pub(crate) trait InOurWords<T> {
    fn ours(self) -> Result<T>;
}

pub(crate) fn carried(error: Error) -> DataFusionError {
    DataFusionError::External(Box::new(error))
}

pub(crate) fn position(location: Location) -> Option<Position> {
    (location.line > 0).then_some(Position { line: location.line, column: location.column })
}

impl<T> InOurWords<T> for Result<T, DataFusionError> {
    fn ours(self) -> Result<T> {
        self.map_err(|error| {
            let first = error.iter().next().unwrap_or(&error);
            let start = first.diagnostic().and_then(|diagnostic| diagnostic.span).map(|span| span.start);
            let ours = translate(first);
            Error {
                position: ours.position.or(start.and_then(|start| position(Location::new(start.line, start.column)))),
                ..ours
            }
        })
    }
}

impl<T> InOurWords<T> for Result<T, ParserError> {
    fn ours(self) -> Result<T> {
        self.map_err(|error| {
            let (ParserError::ParserError(text) | ParserError::TokenizerError(text)) = error else {
                return Error::invalid("The statement is nested too deeply.");
            };
            // The parser gives the place only as text.
            let place = text.rsplit_once(" at Line: ").and_then(|(cause, place)| {
                let (line, column) = place.split_once(", Column: ")?;
                Some((cause, Position { line: line.parse().ok()?, column: column.parse().ok()? }))
            });
            let cause = place
                .map_or(text.as_str(), |(cause, _)| cause)
                .replace("Expected:", "expected")
                .replace("found:", "found");
            let cause = cause.replace("found EOF", "found the end of the statement");
            Error { position: place.map(|(_, position)| position), ..Error::invalid(format!("Syntax error: {cause}")) }
        })
    }
}

fn translate(error: &DataFusionError) -> Error {
    let mut causes = std::iter::successors(Some(error as &dyn std::error::Error), |cause| cause.source());
    if let Some(ours) = causes.find_map(|cause| cause.downcast_ref::<Error>()) {
        return ours.clone();
    }
    match error.find_root() {
        DataFusionError::SchemaError(cause, _) => match cause.as_ref() {
            SchemaError::FieldNotFound { field, valid_fields } => {
                Error::not_found(format!("There is no column '{}'.", field.flat_name()))
                    .suggest(&field.name, valid_fields.iter().map(|known| &known.name))
            }
            other => Error::invalid(other.to_string()),
        },
        DataFusionError::ResourcesExhausted(cause) => {
            Error::new(ErrorKind::OutOfMemory, format!("The statement needs more memory than it may use ({cause})."))
                .hint("Raise ANABRANCH_MEMORY_MB, or work on fewer rows at a time.")
        }
        DataFusionError::NotImplemented(what) => Error::unsupported(format!("Not supported: {what}")),
        DataFusionError::ArrowError(cause, _) => from_arrow(cause),
        DataFusionError::IoError(cause) => Error::storage(format!("Cannot use a temporary file: {cause}")),
        other => Error::invalid(other.message().into_owned()),
    }
}

fn from_arrow(error: &ArrowError) -> Error {
    match error {
        ArrowError::DivideByZero => Error::invalid("Division by zero."),
        ArrowError::CastError(cause) | ArrowError::ParseError(cause) | ArrowError::ComputeError(cause) => {
            Error::invalid(cause)
        }
        other => Error::invalid(other.to_string()),
    }
}
