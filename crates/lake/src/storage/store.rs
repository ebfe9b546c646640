//! The steps that each kind of store takes in its own way. Keys are relative to the store's root.

use async_trait::async_trait;
use bytes::Bytes;
use opendal::{ErrorKind, Operator};

pub(super) type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub(crate) struct Listed {
    pub name: String,
    pub is_directory: bool,
    /// Changes when a file is replaced. Empty where it would cost a call of its own.
    pub stamp: String,
}

#[async_trait]
pub(super) trait Store: Send + Sync {
    fn operator(&self) -> &Operator;

    async fn list(&self, directory: &str) -> Outcome<Vec<Listed>> {
        let directory = as_directory(directory);
        let entries = match self.operator().list(&directory).await {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            entries => entries?,
        };
        let describe = |entry: &opendal::Entry| Listed {
            name: entry.name().trim_end_matches('/').to_owned(),
            is_directory: entry.metadata().is_dir(),
            stamp: format!("{:?} {:?}", entry.metadata().etag(), entry.metadata().last_modified()),
        };
        Ok(entries.iter().filter(|entry| entry.path() != directory).map(describe).collect())
    }

    /// Only if absent; says whether it was.
    async fn create(&self, key: &str, content: Bytes) -> Outcome<bool>;

    async fn replace(&self, key: &str, content: Bytes) -> Outcome<()>;

    /// Copies within the store, without reading the file. Says whether it could.
    async fn link(&self, from: &str, to: &str) -> Outcome<bool>;

    /// Only if nothing, or an empty directory, is at `to`; says whether it moved.
    async fn rename_directory(&self, from: &str, to: &str) -> Outcome<bool>;

    async fn remove_directory(&self, key: &str) -> Outcome<()>;
}

pub(super) fn as_directory(key: &str) -> String {
    format!("{}/", key.trim_end_matches('/'))
}

/// Leaves out OpenDAL's context and reqwest's URL, either of which can hold a token.
pub(crate) fn cause_of(error: &(dyn std::error::Error + 'static)) -> String {
    let causes = || std::iter::successors(Some(error), |cause| cause.source());
    let deepest = causes().last().unwrap_or(error);
    let detail = match (deepest.downcast_ref::<opendal::Error>(), deepest.downcast_ref::<reqwest::Error>()) {
        (Some(ours), _) => ours.message().to_owned(),
        (_, Some(_)) => "the request failed".to_owned(),
        _ => deepest.to_string(),
    };
    // A Java server sends its whole stack trace.
    let detail = detail.lines().next().unwrap_or_default();
    let is_unreachable = causes().any(|cause| cause.downcast_ref().is_some_and(reqwest::Error::is_connect))
        || deepest
            .downcast_ref::<std::io::Error>()
            .is_some_and(|io| io.kind() == std::io::ErrorKind::ConnectionRefused);
    let is_denied =
        error.downcast_ref::<opendal::Error>().is_some_and(|ours| ours.kind() == ErrorKind::PermissionDenied);
    if is_unreachable {
        format!("the server is unreachable ({detail})")
    } else if detail.contains("InvalidAccessKeyId") {
        "wrong key: the store does not know this access key".to_owned()
    } else if detail.contains("SignatureDoesNotMatch") {
        "wrong key: the secret key does not match the access key".to_owned()
    } else if detail.contains("NoSuchBucket") {
        "the bucket does not exist".to_owned()
    } else if is_denied && deepest.is::<opendal::Error>() {
        "no permission: the store denies these credentials access".to_owned()
    } else {
        detail.to_owned()
    }
}
