//! Saved connections, and opening them. Opening reaches no server, so one that is down holds up nothing.

use std::path::Path;
use std::sync::Arc;

use anabranch_lake::{Interceptor, Settings, Warehouse};
use anabranch_model::*;
use tokio::task::spawn_blocking;

use crate::{App, Home, locked, memory_limit, sample};

const SAVED: &str = "catalogs.json";
/// Exists once the sample has been offered, so that removing it lasts.
const STARTED: &str = "started.json";

impl App {
    /// With `warehouse` first, then the saved connections. The first start makes the sample.
    pub async fn for_window(home: Home, warehouse: Option<String>) -> Result<Self> {
        let app = Self::new(home.clone(), memory_limit()?);
        if home.read::<bool>(STARTED)?.is_none() {
            let sample = Connection {
                name: "sample".to_owned(),
                location: sample::create(&home).await?,
                ..Connection::default()
            };
            home.update(SAVED, |saved: &mut Vec<Connection>| {
                saved.extend(saved.iter().all(|other| other.name != sample.name).then_some(sample));
                Ok(())
            })?;
            home.write(STARTED, true)?;
        }
        for connection in app.saved_connections()? {
            if let Err(error) = app.attach(connection.clone(), None) {
                tracing::warn!("catalog '{}' was not opened: {}", connection.name, error.message);
            }
        }
        if let Some(location) = warehouse {
            let first = app.open_warehouse(OpenWarehouse { location }, &Job::default()).await?;
            locked(&app.0.catalogs).sort_by_key(|catalog| catalog.name() != first.connection.name);
        }
        Ok(app)
    }

    pub fn saved_connections(&self) -> Result<Vec<Connection>> {
        Ok(self.0.home.read(SAVED)?.unwrap_or_default())
    }

    /// Opens a connection without saving it. Its options may include secrets.
    pub fn attach(&self, connection: Connection, interceptor: Option<Interceptor>) -> Result<Warehouse> {
        let (connection, secrets) = part_with_secrets(connection);
        if self.warehouses().iter().any(|other| other.name() == connection.name) {
            return Err(Error::already_exists(format!("A catalog named '{}' is already open.", connection.name)));
        }
        self.0.secrets.hold(&connection.name, secrets);
        let warehouse = Warehouse::new(connection.clone(), Settings { interceptor, ..self.settings(connection) })?;
        locked(&self.0.catalogs).push(warehouse.clone());
        Ok(warehouse)
    }

    /// The secrets that the user has yet to give.
    pub async fn missing_secrets(&self, connection: &Connection) -> Result<Vec<String>> {
        let (secrets, Connection { name, secrets: keys, .. }) = (self.0.secrets.clone(), connection.clone());
        let known = spawn_blocking(move || secrets.known(&name, &keys)).await.or_bug()?;
        Ok(connection.secrets.iter().filter(|key| !known.contains_key(*key)).cloned().collect())
    }

    pub async fn open_warehouse(&self, request: OpenWarehouse, _: &Job) -> Result<CatalogInfo> {
        let (open, saved) = (self.warehouses(), self.saved_connections()?);
        let folder = Path::new(&request.location).file_name().unwrap_or_default().to_string_lossy();
        let stem: String = folder.chars().map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
        let stem = if stem.starts_with(char::is_alphabetic) { stem } else { format!("warehouse{stem}") };
        let is_free = |name: &String| {
            open.iter().all(|other| other.name() != name) && saved.iter().all(|other| other.name != *name)
        };
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        let name = [stem.clone()].into_iter().chain(numbered).find(is_free).unwrap_or(stem);
        let connection = Connection { name, location: request.location, ..Connection::default() };
        let warehouse = Warehouse::new(connection.clone(), self.settings(connection.clone()))?;
        if let Some(same) = open.iter().find(|other| other.identity() == warehouse.identity()) {
            return Ok(self.describe_catalog(same));
        }
        warehouse.databases().await?;
        Ok(self.save(ConnectionForm { connection, secret_values: Options::new(), replaces: None }).await?.0)
    }

    pub async fn test_connection(&self, request: ConnectionForm, job: &Job) -> Result<ConnectionReport> {
        let (connection, values) = self.completed(request).await?;
        let trial = crate::secrets::Secrets::new(self.0.home.clone());
        trial.hold(&connection.name, values);
        let wanted = connection.clone();
        let settings = Settings { secrets: Arc::new(move || trial.all(&wanted)), ..self.settings(connection.clone()) };
        let warehouse = Warehouse::new(connection, settings)?;
        let mut findings = job.cancellable(warehouse.check()).await?;
        if warehouse.connection().options.contains_key("spark.connect.uri") {
            job.cancellable(anabranch_query::check_spark(&warehouse, &self.0.author)).await?;
            findings.push("Spark ran a query.".to_owned());
        }
        Ok(ConnectionReport { findings })
    }

    pub async fn save_connection(&self, request: ConnectionForm, _: &Job) -> Result<CatalogInfo> {
        Ok(self.save(request).await?.0)
    }

    /// Also says whether the keychain took the secrets.
    pub async fn save(&self, form: ConnectionForm) -> Result<(CatalogInfo, bool)> {
        let replaces = form.replaces.clone();
        let (connection, values) = self.completed(form).await?;
        let name = connection.name.clone();
        if !name.starts_with(char::is_alphabetic) || !name.chars().all(|c| c.is_alphanumeric() || c == '_') {
            return Err(Error::invalid(format!("{name:?} cannot name a connection."))
                .hint("Use letters, digits and underscores, with a letter first."));
        }
        let warehouse = Warehouse::new(connection.clone(), self.settings(connection))?;
        let is_replaced = |other: &str| Some(other) == replaces.as_deref();
        let replaced = self.0.home.update(SAVED, |saved: &mut Vec<Connection>| {
            if !is_replaced(&name) && saved.iter().any(|other| other.name == name) {
                return Err(Error::already_exists(format!("A connection named '{name}' is already saved.")));
            }
            Ok(replace_or_add(saved, warehouse.connection().clone(), |other| is_replaced(&other.name)))
        })?;
        let secrets = self.0.secrets.clone();
        let store = move || {
            replaced.iter().for_each(|old| secrets.forget(old));
            secrets.store(&name, values)
        };
        let are_stored = spawn_blocking(store).await.or_bug()?;
        replace_or_add(&mut locked(&self.0.catalogs), warehouse.clone(), |other| is_replaced(other.name()));
        Ok((self.describe_catalog(&warehouse), are_stored))
    }

    pub async fn unlock_catalog(&self, request: UnlockCatalog, _: &Job) -> Result<()> {
        self.0.secrets.hold(&request.catalog, request.secret_values);
        // An open connection goes on with the secrets that it started with.
        if let Some(open) = locked(&self.0.catalogs).iter_mut().find(|open| open.name() == request.catalog) {
            *open = Warehouse::new(open.connection().clone(), self.settings(open.connection().clone()))?;
        }
        Ok(())
    }

    /// Forgets it. Its files stay.
    pub async fn close_catalog(&self, request: CatalogId, _: &Job) -> Result<()> {
        locked(&self.0.catalogs).retain(|catalog| catalog.name() != request.catalog);
        let removed = self.0.home.update(SAVED, |saved: &mut Vec<Connection>| {
            Ok(saved.extract_if(.., |other| other.name == request.catalog).collect::<Vec<_>>())
        })?;
        let secrets = self.0.secrets.clone();
        spawn_blocking(move || removed.iter().for_each(|connection| secrets.forget(connection))).await.or_bug()
    }

    /// The connection with no secret in it, and the secrets that were typed or are kept.
    async fn completed(&self, form: ConnectionForm) -> Result<(Connection, Options)> {
        let ConnectionForm { mut connection, secret_values, replaces } = form;
        connection.options.extend(secret_values);
        let (connection, typed) = part_with_secrets(connection);
        let (secrets, mut keys) = (self.0.secrets.clone(), connection.secrets.clone());
        keys.retain(|key| !typed.contains_key(key));
        let kept = spawn_blocking(move || replaces.map(|name| secrets.known(&name, &keys))).await.or_bug()?;
        Ok((connection, kept.into_iter().flatten().chain(typed).collect()))
    }

    fn settings(&self, connection: Connection) -> Settings {
        let secrets = self.0.secrets.clone();
        Settings {
            memory_limit: self.0.memory_limit,
            journals: self.0.home.path().join("staged"),
            secrets: Arc::new(move || secrets.all(&connection)),
            interceptor: None,
        }
    }
}

fn part_with_secrets(mut connection: Connection) -> (Connection, Options) {
    let secrets: Options = SECRET_OPTIONS.iter().filter_map(|key| connection.options.remove_entry(*key)).collect();
    connection.secrets.retain(|key| !secrets.contains_key(key));
    connection.secrets.extend(secrets.keys().cloned());
    (connection, secrets)
}

fn replace_or_add<T>(list: &mut Vec<T>, new: T, is_old: impl Fn(&T) -> bool) -> Option<T> {
    match list.iter().position(is_old) {
        Some(place) => Some(std::mem::replace(&mut list[place], new)),
        None => {
            list.push(new);
            None
        }
    }
}
