//! Which catalog a command works on, and `anabranch connection`.

use std::io::IsTerminal;

use anabranch_app::{App, RowStream};
use anabranch_model::{CatalogId, Connection, ConnectionForm, Error, Result};

use crate::Context;
use crate::output::{note, print_line};

const CATALOG: &str = "paimon";

#[derive(clap::Args)]
pub struct Target {
    /// The warehouse: a folder, a URL, or its name in a REST catalog. Its catalog is named paimon
    #[arg(short, long)]
    warehouse: Option<String>,
    /// A saved connection, in place of a warehouse
    #[arg(short, long, value_name = "NAME", conflicts_with = "warehouse")]
    connection: Option<String>,
    /// A Paimon catalog option, such as s3.endpoint or metastore
    #[arg(short, long, value_name = "KEY=VALUE")]
    option: Vec<String>,
    /// Refuse every change
    #[arg(long)]
    read_only: bool,
    /// Open another warehouse too, as the catalog NAME
    #[arg(long, value_name = "NAME=WAREHOUSE")]
    attach: Vec<String>,
}

#[derive(clap::Subcommand)]
pub enum Manage {
    /// Save the warehouse and options given before `connection`. Secrets go to the system keychain
    Add { name: String },
    /// List the saved connections
    List,
    /// Try a saved connection, or else the warehouse given before `connection`
    Test { name: Option<String> },
    /// Forget a connection and its secrets. Its tables stay
    Remove { name: String },
}

impl Target {
    /// Returns the catalog's name.
    pub async fn open(&self, app: &App) -> Result<String> {
        let connection = self.resolve(app).await?;
        let name = app.attach(connection, None)?.name().to_owned();
        for text in &self.attach {
            let (name, location) = pair("--attach", text)?;
            app.attach(Connection { name, location, read_only: self.read_only, ..Connection::default() }, None)?;
        }
        Ok(name)
    }

    async fn resolve(&self, app: &App) -> Result<Connection> {
        let mut connection = match (&self.connection, &self.warehouse) {
            (Some(name), _) => saved(app, name)?,
            (_, Some(location)) => {
                Connection { name: CATALOG.to_owned(), location: location.clone(), ..Connection::default() }
            }
            _ => {
                return Err(Error::invalid("No warehouse was given.")
                    .hint("Put -w WAREHOUSE or -c SAVED_CONNECTION before the command."));
            }
        };
        connection.read_only |= self.read_only;
        connection.options.extend(self.option.iter().map(|text| pair("-o", text)).collect::<Result<Vec<_>>>()?);
        connection.secrets.retain(|key| !connection.options.contains_key(key));
        for key in app.missing_secrets(&connection).await? {
            let typed = std::io::stdin()
                .is_terminal()
                .then(|| rpassword::prompt_password(format!("{key} for {}: ", connection.name)));
            let value = typed.and_then(std::io::Result::ok).ok_or_else(|| {
                Error::invalid(format!(
                    "Connection '{}' needs its {key}, which is not in the keychain.",
                    connection.name
                ))
                .hint(format!("Give it with -o {key}=…, or run this in a terminal to be asked."))
            })?;
            connection.options.insert(key, value);
        }
        Ok(connection)
    }
}

impl Manage {
    pub async fn run(self, mut target: Target, context: Context) -> Result<()> {
        let (app, job) = (&context.app, &context.job);
        let form = |connection, replaces| ConnectionForm { connection, secret_values: Default::default(), replaces };
        match self {
            Self::Add { name } => {
                let connection = Connection { name: name.clone(), ..target.resolve(app).await? };
                if !app.save(form(connection, None)).await?.1 {
                    note("There is no system keychain here, so the connection's secrets will be asked for each time.");
                }
                print_line(&format!("Saved connection '{name}'"))
            }
            Self::List => {
                let row = |saved: Connection| {
                    let metastore = saved.options.get("metastore").cloned().unwrap_or("filesystem".to_owned());
                    [saved.name, metastore, saved.location, saved.read_only.to_string()].map(Some)
                };
                let rows = app.saved_connections()?.into_iter().map(row);
                context.listing(RowStream::of_text(["name", "metastore", "warehouse", "read_only"], rows)?).await
            }
            Self::Test { name } => {
                target.connection = name.or(target.connection);
                let report = app.test_connection(form(target.resolve(app).await?, target.connection), job).await?;
                print_line(&report.findings.join("\n"))
            }
            Self::Remove { name } => {
                app.close_catalog(CatalogId { catalog: saved(app, &name)?.name }, job).await?;
                print_line(&format!("Removed connection '{name}'"))
            }
        }
    }
}

fn saved(app: &App, name: &str) -> Result<Connection> {
    let all = app.saved_connections()?;
    all.iter().find(|connection| connection.name == name).cloned().ok_or_else(|| {
        Error::not_found(format!("There is no saved connection '{name}'."))
            .suggest(name, all.iter().map(|other| &other.name))
    })
}

/// The error does not repeat the text, which may be a secret.
fn pair(flag: &str, text: &str) -> Result<(String, String)> {
    let (key, value) =
        text.split_once('=').ok_or_else(|| Error::invalid(format!("What follows {flag} has no '='.")))?;
    Ok((key.to_owned(), value.to_owned()))
}
