//! The metastore's calls. Numbers are field ids from Hive's `hive_metastore.thrift`.

use std::time::{Duration, Instant};

use anabranch_model::{Error, OrBug, Result};
use thrift::protocol::TType;

use super::record::Record;
use super::thrift::{Fields, Link, Value};
use crate::user_name;

/// Java waits as long.
const LOCK_PATIENCE: Duration = Duration::from_secs(8 * 60);
const EXCLUSIVE: Value = Value::Int(3);
const TABLE_LEVEL: Value = Value::Int(2);
const ACQUIRED: i64 = 1;
const WAITING: i64 = 2;
const TABLES_PER_CALL: usize = 300;

#[derive(Clone)]
pub(super) struct Metastore {
    /// One or several, parted by commas.
    pub uri: String,
}

impl Metastore {
    pub async fn databases(&self) -> Result<Vec<String>> {
        Ok(self.call("get_all_databases", Fields::default()).await?.list(0).iter().map(Value::text).collect())
    }

    pub async fn database(&self, name: &str) -> Result<Option<Fields>> {
        Ok(self.call_unless(1, "get_database", Fields::of([(1, name.into())])).await?.map(|reply| reply.fields(0)))
    }

    pub async fn create_database(&self, database: Fields) -> Result<bool> {
        Ok(self.call_unless(1, "create_database", Fields::of([(1, database.into())])).await?.is_some())
    }

    pub async fn drop_database(&self, name: &str) -> Result<()> {
        let (with_data, with_tables) = (Value::Bool(true), Value::Bool(true));
        self.call("drop_database", Fields::of([(1, name.into()), (2, with_data), (3, with_tables)])).await.map(drop)
    }

    pub async fn tables(&self, database: &str) -> Result<Vec<Record>> {
        let (names, mut tables) = (self.call("get_all_tables", Fields::of([(1, database.into())])).await?, Vec::new());
        for names in names.list(0).chunks(TABLES_PER_CALL) {
            let request = Fields::of([(1, database.into()), (2, Value::list(TType::String, names.to_vec()))]);
            let reply = self.call("get_table_objects_by_name_req", Fields::of([(1, request.into())])).await?;
            tables.extend(reply.fields(0).list(1).iter().map(|table| Record(table.clone().into_fields())));
        }
        Ok(tables)
    }

    pub async fn table(&self, database: &str, name: &str) -> Result<Option<Record>> {
        let request = Fields::of([(1, database.into()), (2, name.into())]);
        let reply = self.call_unless(2, "get_table_req", Fields::of([(1, request.into())])).await?;
        Ok(reply.map(|reply| Record(reply.fields(0).fields(1))))
    }

    pub async fn create_table(&self, table: Record) -> Result<bool> {
        Ok(self.call_unless(1, "create_table", Fields::of([(1, table.0.into())])).await?.is_some())
    }

    pub async fn alter_table(&self, database: &str, name: &str, table: Record) -> Result<()> {
        let hints = std::collections::BTreeMap::from([("DO_NOT_UPDATE_STATS".to_owned(), "true".to_owned())]);
        let context = Fields::of([(1, hints.into())]);
        let arguments = Fields::of([(1, database.into()), (2, name.into()), (3, table.0.into()), (4, context.into())]);
        match self.call("alter_table_with_environment_context", arguments).await {
            Err(error) if error.message.contains("in their respective positions") => Err(error.hint(
                "It compares columns by position, which Paimon does not need. Its administrator can set \
                 hive.metastore.disallow.incompatible.col.type.changes=false.",
            )),
            outcome => outcome.map(drop),
        }
    }

    pub async fn drop_table(&self, database: &str, name: &str, with_data: bool) -> Result<()> {
        self.call("drop_table", Fields::of([(1, database.into()), (2, name.into()), (3, Value::Bool(with_data))]))
            .await
            .map(drop)
    }

    /// It may be there already.
    pub async fn add_partition(&self, partition: Fields) -> Result<()> {
        self.call_unless(2, "add_partition", Fields::of([(1, partition.into())])).await.map(drop)
    }

    /// Holds an exclusive lock on each of `tables` during `work`.
    pub async fn locked<T>(
        &self,
        database: &str,
        tables: &[String],
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let component = |table: &String| {
            Fields::of([(1, EXCLUSIVE), (2, TABLE_LEVEL), (3, database.into()), (4, table.as_str().into())])
        };
        let request = Fields::of([
            (1, Value::list(TType::Struct, tables.iter().map(component))),
            (3, user_name().as_str().into()),
            (4, whoami::hostname().unwrap_or_default().as_str().into()),
        ]);
        let mut lock = self.call("lock", Fields::of([(1, request.into())])).await?.fields(0);
        let id = Fields::of([(1, Fields::of([(1, Value::Long(lock.number(1).unwrap_or_default()))]).into())]);
        let outcome = async {
            let started = Instant::now();
            while lock.number(2) == Some(WAITING) && started.elapsed() < LOCK_PATIENCE {
                tokio::time::sleep((started.elapsed() / 2).clamp(Duration::from_millis(20), Duration::from_secs(2)))
                    .await;
                lock = self.call("check_lock", id.clone()).await?.fields(0);
            }
            match lock.number(2) {
                Some(ACQUIRED) => work.await,
                _ => Err(Error::conflict("Another writer holds the table's metastore lock. Nothing was changed.")),
            }
        };
        let outcome = outcome.await;
        // The metastore lets an abandoned lock lapse.
        if let Err(error) = self.call("unlock", id).await {
            tracing::warn!("{}", error.message);
        }
        outcome
    }

    async fn call(&self, method: &'static str, arguments: Fields) -> Result<Fields> {
        Ok(self.call_unless(0, method, arguments).await?.unwrap_or_default())
    }

    /// Nothing, if the answer is the exception with the id `expected`.
    async fn call_unless(&self, expected: i16, method: &'static str, arguments: Fields) -> Result<Option<Fields>> {
        let metastore = self.clone();
        let reply = tokio::task::spawn_blocking(move || metastore.exchange(method, arguments)).await.or_bug()??;
        match reply.0.keys().find(|id| **id != 0) {
            None => Ok(Some(reply)),
            Some(id) if *id == expected => Ok(None),
            Some(id) => Err(Error::refused(format!(
                "The Hive Metastore refused: {}",
                reply.fields(*id).text(1).lines().take(2).collect::<Vec<_>>().join(" ")
            ))),
        }
    }

    fn exchange(&self, method: &str, arguments: Fields) -> Result<Fields> {
        let failed = |what: String| Error::storage(format!("The Hive Metastore at {} {what}", self.uri));
        let mut link = Err(std::io::ErrorKind::AddrNotAvailable.into());
        for uri in self.uri.split(',') {
            link = link.or_else(|_| Link::open(uri.trim().trim_start_matches("thrift://").trim_end_matches('/')));
        }
        let link = link.map_err(|cause: std::io::Error| failed(format!("is unreachable: {cause}")))?;
        // The metastore makes and deletes folders as this user.
        if !method.starts_with("get_") {
            let user = [(1, user_name().as_str().into()), (2, Value::list(TType::String, Vec::<Value>::new()))];
            _ = link.call("set_ugi", Fields::of(user));
        }
        link.call(method, arguments).map_err(|cause| match cause {
            thrift::Error::Application(cause) => failed(format!("failed: {}", cause.message)),
            thrift::Error::Transport(cause) => failed(format!("did not answer: {}", cause.message))
                .hint("A metastore that needs Kerberos is not supported."),
            other => failed(format!("gave a reply that cannot be read: {other:?}")),
        })
    }
}
