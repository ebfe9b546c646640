//! The options that a connection may have, under Paimon's own names.

use anabranch_model::{Connection, Error, Options, Result, SECRET_OPTIONS};

use crate::storage::{is_local, local_path, without_file_scheme};

const PLAIN_OPTIONS: &[&str] = &[
    "metastore",
    "uri",
    "lock.enabled",
    "location-in-properties",
    "token.provider",
    "data-token.enabled",
    "dlf.access-key-id",
    "dlf.region",
    "dlf.oss-endpoint",
    "dlf.signing-algorithm",
    "s3.endpoint",
    "s3.region",
    "s3.path.style.access",
    "s3.access-key",
    "s3.profile",
    "s3.ambient-credentials",
    "fs.oss.endpoint",
    "fs.oss.accessKeyId",
    "spark.connect.uri",
    "spark.connect.catalog",
];
const FLAGS: &[&str] =
    &["lock.enabled", "location-in-properties", "data-token.enabled", "s3.path.style.access", "s3.ambient-credentials"];

/// With a local folder's path made absolute. A misspelt option is refused: it could be a secret's name.
pub(crate) fn checked(mut connection: Connection) -> Result<Connection> {
    let known = || PLAIN_OPTIONS.iter().chain(SECRET_OPTIONS);
    for (key, value) in &connection.options {
        if !key.starts_with("dfs.") && !known().any(|known| known == key) {
            return Err(Error::invalid(format!("There is no catalog option '{key}'.")).suggest(key, known()));
        }
        if FLAGS.contains(&key.as_str()) && !["true", "false"].contains(&value.as_str()) {
            return Err(Error::invalid(format!("Option '{key}' must be true or false.")));
        }
    }
    let addresses = ["uri", "s3.endpoint", "spark.connect.uri"].iter().filter_map(|key| connection.options.get(*key));
    let holds_secret = |address: &String| {
        url::Url::parse(address).is_ok_and(|url| url.password().is_some() || url.path().contains(";token="))
    };
    if addresses.chain([&connection.location]).any(holds_secret) {
        return Err(
            Error::invalid("An address must not hold a password or token.").hint("Give it as an option of its own.")
        );
    }
    let metastore = option(&connection.options, "metastore").unwrap_or("filesystem");
    if !["filesystem", "hive", "rest"].contains(&metastore) {
        return Err(Error::unsupported(format!("'metastore' must be filesystem, hive or rest, not '{metastore}'.")));
    }
    if metastore != "filesystem" && option(&connection.options, "uri").is_none() {
        return Err(Error::invalid(format!("A {metastore} catalog needs the option 'uri'.")));
    }
    let location = connection.location.as_str();
    connection.location = if metastore == "rest" || !is_local(location) {
        location.trim().trim_end_matches('/').to_owned()
    } else {
        local_path(without_file_scheme(location).as_ref())
            .map_err(|cause| Error::invalid(format!("Cannot open the warehouse '{location}': {cause}")))?
    };
    Ok(connection)
}

/// An empty value is none.
pub(crate) fn option<'a>(options: &'a Options, key: &str) -> Option<&'a str> {
    options.get(key).map(|value| value.trim()).filter(|value| !value.is_empty())
}

pub(crate) fn is_set(options: &Options, key: &str) -> bool {
    option(options, key) == Some("true")
}

/// The name under which this computer's user commits, and is known to a Hive Metastore.
pub fn user_name() -> String {
    whoami::username().unwrap_or_else(|_| "unknown".into())
}
