//! The activity log: one line of JSON for each operation, with what is needed to undo it. It is
//! private to the user, because statements can hold personal data.

use std::io::Write;
use std::path::PathBuf;

use anabranch_model::*;
use anabranch_query::{Place, Undo};
use serde::{Deserialize, Serialize};

use crate::App;
use crate::home::{FORMAT, Versioned, failed};

const MAX_STATEMENT_CHARACTERS: usize = 10_000;

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    id: String,
    time_millis: i64,
    /// A catalog's name is only what it was called that day.
    warehouse: String,
    database: String,
    table: Option<String>,
    description: String,
    statement: Option<String>,
    undo: Vec<Undo>,
}

impl App {
    pub async fn list_activity(&self, request: ListActivity, _: &Job) -> Result<Vec<Activity>> {
        let describe = |(catalog, entry): (String, Entry)| Activity {
            id: entry.id,
            time_millis: entry.time_millis,
            table: entry.table.map(|table| TableId { catalog, database: entry.database, table }),
            description: entry.description,
            statement: entry.statement,
            can_undo: !entry.undo.is_empty(),
        };
        Ok(self.entries(&self.read_log()?).take(request.limit as usize).map(describe).collect())
    }

    pub async fn undo(&self, request: UndoActivity, job: &Job) -> Result<Outcome> {
        let found = self.entries(&self.read_log()?).find(|(_, entry)| entry.id == request.id);
        let (catalog, entry) = found.ok_or_else(|| {
            Error::not_found(format!("The activity log has no entry '{}' for this warehouse.", request.id))
        })?;
        let Some(table) = entry.table.filter(|_| !entry.undo.is_empty()) else {
            return Err(Error::refused(format!("This cannot be undone: {}.", entry.description)));
        };
        let table = self.session(job).table(&TableId { catalog, database: entry.database, table }).await?;
        self.carry_out(Undo::answer(table, entry.undo).await?, &request.write, None, job).await
    }

    /// The operation has happened, so a failure to note it is not its failure.
    pub(crate) fn record(&self, place: Place, description: String, statement: Option<&str>, undo: Vec<Undo>) {
        let Some(warehouse) = self.warehouses().into_iter().find(|open| open.name() == place.catalog) else { return };
        tracing::info!(catalog = place.catalog, database = place.database, table = place.table, "changed");
        let entry = Entry {
            id: uuid::Uuid::new_v4().simple().to_string()[..12].to_owned(),
            time_millis: chrono::Utc::now().timestamp_millis(),
            warehouse: warehouse.identity(),
            database: place.database,
            table: place.table,
            description,
            statement: statement.map(|text| text.chars().take(MAX_STATEMENT_CHARACTERS).collect()),
            undo,
        };
        if let Err(cause) = self.append(entry) {
            tracing::error!("{}", failed("write", &self.log_path(), cause).message);
        }
    }

    /// In one write, and after a line break of its own, so that neither another copy of the app
    /// nor a line cut short by a crash can spoil it.
    fn append(&self, entry: Entry) -> std::io::Result<()> {
        let line = format!("\n{}", serde_json::to_string(&Versioned { format: FORMAT, content: entry })?);
        std::fs::create_dir_all(self.0.home.path())?;
        let mut options = std::fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.create(true).append(true).open(self.log_path())?.write_all(line.as_bytes())
    }

    /// Those of open catalogs, newest first, each with its catalog's name.
    fn entries<'a>(&self, log: &'a [u8]) -> impl Iterator<Item = (String, Entry)> + use<'a> {
        let open = self.warehouses();
        let entries =
            log.rsplit(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Versioned<Entry>>(line).ok());
        entries.filter(|line| line.format == FORMAT).filter_map(move |Versioned { content: entry, .. }| {
            Some((open.iter().find(|warehouse| warehouse.identity() == entry.warehouse)?.name().to_owned(), entry))
        })
    }

    fn read_log(&self) -> Result<Vec<u8>> {
        match std::fs::read(self.log_path()) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Vec::new()),
            log => log.map_err(|cause| failed("read", &self.log_path(), cause)),
        }
    }

    fn log_path(&self) -> PathBuf {
        self.0.home.path().join("activity.jsonl")
    }
}
