//! Saved connections to catalogs.

use std::collections::BTreeMap;

pub type Options = BTreeMap<String, String>;

/// The options that are never written to a file, a log or an error.
pub const SECRET_OPTIONS: &[&str] = &[
    "s3.secret-key",
    "s3.session-token",
    "fs.oss.accessKeySecret",
    "fs.oss.securityToken",
    "gcs.credential",
    "azure.account-key",
    "azure.sas-token",
    "token",
    "dlf.access-key-secret",
    "dlf.security-token",
    "spark.connect.token",
];

wire! {
    #[derive(Default)]
    pub struct Connection {
        /// Unique among open catalogs, and usable in SQL.
        pub name: String,
        /// A folder or a URL; for a REST catalog, the warehouse's name on the server.
        pub location: String,
        /// Under Paimon's own names, without the secrets.
        #[serde(default)]
        pub options: Options,
        /// The names of the secret options that it uses.
        #[serde(default)]
        pub secrets: Vec<String>,
        pub colour: Option<Colour>,
        #[serde(default)]
        pub read_only: bool,
    }

    #[derive(Copy, Eq)]
    pub enum Colour {
        Red,
        Orange,
        Green,
        Blue,
        Purple,
    }

    pub struct ConnectionForm {
        pub connection: Connection,
        /// By name. One of `connection.secrets` that is left out keeps its value from `replaces`.
        pub secret_values: Options,
        /// The saved connection that is being edited.
        pub replaces: Option<String>,
    }

    pub struct ConnectionReport {
        /// One sentence for each thing that was tried and worked.
        pub findings: Vec<String>,
    }

    /// Answers an error of kind `needsSecret`, for as long as the app runs.
    pub struct UnlockCatalog {
        pub catalog: String,
        pub secret_values: Options,
    }
}
