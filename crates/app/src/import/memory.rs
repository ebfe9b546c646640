//! The choices of recent imports, by the files' columns, so that next month's file is one click.

use anabranch_files::{Source, name_key};
use anabranch_model::{Import, RememberedImport};
use serde::{Deserialize, Serialize};

use crate::App;

const FILE: &str = "imports.json";
const MOST_KEPT: usize = 200;

#[derive(Deserialize, Serialize)]
struct Memory {
    columns: Vec<String>,
    choices: RememberedImport,
}

impl App {
    pub(super) fn recall_import(&self, source: &Source) -> Option<RememberedImport> {
        let columns = columns_of(source);
        let is_open = |catalog: &str| self.warehouses().iter().any(|open| open.name() == catalog);
        let memories = self.import_memories().into_iter().filter(|memory| memory.columns == columns);
        memories.map(|memory| memory.choices).find(|choices| is_open(&choices.target.table.catalog))
    }

    /// A convenience, so a failure is logged and does not fail the import.
    pub(super) fn remember_import(&self, source: &Source, request: &Import) {
        let Import { target, mode, read, extra_columns, .. } = request.clone();
        let latest =
            Memory { columns: columns_of(source), choices: RememberedImport { target, mode, read, extra_columns } };
        let remember = |memories: &mut Vec<Memory>| {
            memories.retain(|memory| {
                memory.columns != latest.columns
                    || memory.choices.target.table.catalog != latest.choices.target.table.catalog
            });
            memories.insert(0, latest);
            memories.truncate(MOST_KEPT);
            Ok(())
        };
        if let Err(error) = self.0.home.update(FILE, remember) {
            tracing::warn!(%error, "an import's choices were not remembered");
        }
    }

    /// The latest first.
    fn import_memories(&self) -> Vec<Memory> {
        self.0.home.read(FILE).ok().flatten().unwrap_or_default()
    }
}

fn columns_of(source: &Source) -> Vec<String> {
    let mut names: Vec<_> = source.schema.fields().iter().map(|field| name_key(field.name())).collect();
    names.sort();
    names
}
