//! The `paimon` crate's errors in our own words.

use anabranch_model::{Error, Result};

pub trait Explain<T> {
    fn explain(self) -> Result<T>;

    /// Blames the file at `path`.
    fn reading(self, path: &str) -> Result<T>;
}

impl<T> Explain<T> for paimon::Result<T> {
    fn explain(self) -> Result<T> {
        use paimon::Error::*;
        self.map_err(|error| match error {
            ConfigInvalid { message } | DataTypeInvalid { message } => Error::invalid(message),
            Unsupported { message } | IoUnsupported { message } => Error::unsupported(message),
            IoUnexpected { source, .. } => storage_error(*source),
            DataInvalid { message, .. } | UnexpectedError { message, .. } => Error::damaged(message),
            ColumnNotExist { column, .. } => Error::not_found(format!("There is no column '{column}'.")),
            ColumnAlreadyExist { column, .. } => Error::already_exists(format!("Column '{column}' already exists.")),
            other => Error::damaged(other.to_string()),
        })
    }

    fn reading(self, path: &str) -> Result<T> {
        self.explain().map_err(|error| Error { message: format!("Cannot read {path}: {}", error.message), ..error })
    }
}

fn storage_error(error: opendal::Error) -> Error {
    match error.kind() {
        opendal::ErrorKind::NotFound => Error::damaged("the file is missing")
            .hint("Another engine's snapshot expiry or clean-up may have deleted it."),
        _ => Error::storage(crate::storage::cause_of(&error)),
    }
}
