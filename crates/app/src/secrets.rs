//! Connections' secrets. They go to the system keychain; where there is none, they are asked for
//! and held in memory. Every function here may block on the keychain.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anabranch_model::{Connection, Error, ErrorKind, Options, Result};

use crate::{Home, locked};

#[derive(Clone)]
pub(crate) struct Secrets {
    /// Two homes can each have a connection of one name.
    home: Home,
    given: Arc<Mutex<HashMap<String, Options>>>,
}

impl Secrets {
    pub fn new(home: Home) -> Self {
        Self { home, given: Arc::default() }
    }

    pub fn all(&self, connection: &Connection) -> Result<Options> {
        let values = self.known(&connection.name, &connection.secrets);
        match connection.secrets.iter().find(|key| !values.contains_key(*key)) {
            Some(key) => {
                Err(Error::new(ErrorKind::NeedsSecret, format!("Connection '{}' needs its {key}.", connection.name)))
            }
            None => Ok(values),
        }
    }

    /// Those of `keys` that are in memory or in the keychain.
    pub fn known(&self, connection: &str, keys: &[String]) -> Options {
        let given = locked(&self.given).get(connection).cloned().unwrap_or_default();
        let value = |key: &String| given.get(key).cloned().or_else(|| self.entry(connection, key)?.get_password().ok());
        keys.iter().filter_map(|key| Some((key.clone(), value(key)?))).collect()
    }

    pub fn hold(&self, connection: &str, values: Options) {
        locked(&self.given).entry(connection.to_owned()).or_default().extend(values);
    }

    /// Says whether the keychain took them all.
    pub fn store(&self, connection: &str, values: Options) -> bool {
        let is_stored = |(key, value): (&String, &String)| {
            self.entry(connection, key).is_some_and(|entry| entry.set_password(value).is_ok())
        };
        let are_stored = values.iter().all(is_stored);
        self.hold(connection, values);
        are_stored
    }

    pub fn forget(&self, connection: &Connection) {
        locked(&self.given).remove(&connection.name);
        connection
            .secrets
            .iter()
            .filter_map(|key| self.entry(&connection.name, key))
            .for_each(|entry| _ = entry.delete_credential());
    }

    fn entry(&self, connection: &str, key: &str) -> Option<keyring::Entry> {
        keyring::Entry::new("Anabranch", &format!("{key} of {connection} in {}", self.home.path().display())).ok()
    }
}
