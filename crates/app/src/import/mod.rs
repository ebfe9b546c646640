//! Bringing files into a table.

use anabranch_model::*;

use crate::App;

impl App {
    pub async fn inspect_files(&self, _: InspectFiles, _: &Job) -> Result<FileInspection> {
        Err(Error::unsupported("Import is not built yet."))
    }

    pub async fn import(&self, _: Import, _: &Job) -> Result<Outcome> {
        Err(Error::unsupported("Import is not built yet."))
    }
}
