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
        let read = |name: String| {
            let text = read_text(&folder.join(format!("{name}.sql"))).ok()??;
            Some(SavedQuery { name, text: text.trim_start_matches('\u{feff}').to_owned() })
        };
        let mut queries: Vec<_> = self.query_names().filter_map(read).collect();
        queries.sort_by_key(|query| query.name.to_lowercase());
        Ok(SavedQueries { folder: folder.to_string_lossy().into_owned(), queries })
    }

    pub async fn save_query(&self, request: SaveQuery, _: &Job) -> Result<()> {
        let SaveQuery { query, replaces } = request;
        let path = self.query_path(&query.name)?;
        // Many file systems ignore case.
        let clashes = |other: String| other.to_lowercase() == query.name.to_lowercase() && Some(other) != replaces;
        if self.query_names().any(clashes) {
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

    fn query_names(&self) -> impl Iterator<Item = String> + use<> {
        let files = std::fs::read_dir(self.query_folder()).into_iter().flatten().flatten();
        files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".sql")?.to_owned()))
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
