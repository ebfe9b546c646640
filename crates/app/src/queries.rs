//! Saved queries, as plain `.sql` files in one folder.

use std::path::PathBuf;

use anabranch_model::*;

use crate::App;
use crate::home::{failed, read_text, write_whole};

const MAX_NAME_BYTES: usize = 200;

impl App {
    /// A file that is not text is left out.
    pub async fn list_queries(&self, (): (), _: &Job) -> Result<SavedQueries> {
        let folder = self.query_folder();
        let read = |entry: std::fs::DirEntry| {
            let name = entry.file_name().to_str()?.strip_suffix(".sql")?.to_owned();
            Some(SavedQuery { name, text: read_text(&entry.path()).ok()??.trim_start_matches('\u{feff}').to_owned() })
        };
        let mut queries: Vec<_> = std::fs::read_dir(&folder).into_iter().flatten().flatten().filter_map(read).collect();
        queries.sort_by_key(|query| query.name.to_lowercase());
        Ok(SavedQueries { folder: folder.to_string_lossy().into_owned(), queries })
    }

    pub async fn save_query(&self, request: SaveQuery, job: &Job) -> Result<()> {
        let SaveQuery { query, replaces } = request;
        let path = self.query_path(&query.name)?;
        // Many file systems ignore case.
        let clashes = |other: &SavedQuery| {
            other.name.to_lowercase() == query.name.to_lowercase() && Some(&other.name) != replaces.as_ref()
        };
        if self.list_queries((), job).await?.queries.iter().any(clashes) {
            return Err(Error::already_exists(format!("A query named '{}' is already saved.", query.name)));
        }
        if let Some(old) = replaces.map(|old| self.query_path(&old)).transpose()?.filter(|old| old.exists()) {
            std::fs::rename(&old, &path).map_err(|cause| failed("rename", &old, cause))?;
        }
        write_whole(&path, query.text.as_bytes())
    }

    pub async fn delete_query(&self, request: QueryName, _: &Job) -> Result<()> {
        let path = self.query_path(&request.name)?;
        std::fs::remove_file(&path).map_err(|cause| failed("delete", &path, cause))
    }

    fn query_folder(&self) -> PathBuf {
        self.0.home.path().join("queries")
    }

    fn query_path(&self, name: &str) -> Result<PathBuf> {
        let is_reserved = |c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c);
        if name.trim().is_empty() || name.starts_with('.') || name.len() > MAX_NAME_BYTES || name.contains(is_reserved)
        {
            return Err(Error::invalid(format!("{name:?} cannot be a file's name."))
                .hint(r#"Keep it short, with no dot at the start and none of / \ : * ? " < > |."#));
        }
        Ok(self.query_folder().join(format!("{name}.sql")))
    }
}
