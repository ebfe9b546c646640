//! The one error type: a kind for programs, and a cause and a next step for people.

use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

wire! {
    #[ts(rename = "BackendError")]
    pub struct Error {
        pub kind: ErrorKind,
        /// Names the cause.
        pub message: String,
        /// Says what to do about it.
        pub hint: Option<String>,
        /// Where in the SQL text the cause lies.
        pub position: Option<Position>,
    }

    #[derive(Copy, Eq)]
    pub enum ErrorKind {
        /// The request, statement or file is wrong.
        Invalid,
        NotFound,
        AlreadyExists,
        /// Well formed, but it would lose or corrupt something.
        Refused,
        /// Someone else changed what the operation relied on.
        Conflict,
        /// Unsafe until the user confirms, with `jobStopped`, that a streaming job has stopped.
        StreamingJob,
        Unsupported,
        /// A connection's secrets are not in the keychain. `unlock_catalog` takes them.
        NeedsSecret,
        /// The statement needs more memory than it may use.
        OutOfMemory,
        /// The disk or object store failed.
        Storage,
        /// A table's file is missing or cannot be decoded.
        Damaged,
        Cancelled,
        /// A bug of ours.
        Internal,
    }

    /// Both counted from 1, in characters.
    #[derive(Copy)]
    pub struct Position {
        pub line: u64,
        pub column: u64,
    }
}

macro_rules! constructors {
    ($($name:ident => $kind:ident),*) => {$(
        pub fn $name(message: impl Into<String>) -> Self {
            Self::new(ErrorKind::$kind, message)
        }
    )*};
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: None, position: None }
    }

    constructors!(
        invalid => Invalid, not_found => NotFound, already_exists => AlreadyExists,
        refused => Refused, conflict => Conflict, unsupported => Unsupported,
        storage => Storage, damaged => Damaged, internal => Internal
    );

    pub fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "Cancelled. Nothing was changed.")
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Hints at the candidate that `typed` most likely misspells, if any is close.
    pub fn suggest<S: AsRef<str>>(self, typed: &str, candidates: impl IntoIterator<Item = S>) -> Self {
        let typed = typed.to_lowercase();
        let closest = candidates
            .into_iter()
            .map(|name| (strsim::jaro_winkler(&typed, &name.as_ref().to_lowercase()), name))
            .filter(|(likeness, _)| *likeness > 0.8)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        match closest {
            Some((_, name)) => self.hint(format!("Did you mean '{}'?", name.as_ref())),
            None => self,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        match &self.hint {
            Some(hint) => write!(f, "\nhint: {hint}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {}

/// For calls that only a bug of ours can fail.
pub trait OrBug<T> {
    fn or_bug(self) -> Result<T>;
}

impl<T, E: fmt::Display> OrBug<T> for std::result::Result<T, E> {
    #[track_caller]
    fn or_bug(self) -> Result<T> {
        let place = std::panic::Location::caller();
        self.map_err(|cause| Error::internal(format!("Anabranch failed at {place}: {cause}")))
    }
}
