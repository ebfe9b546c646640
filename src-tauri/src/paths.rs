//! The page can reach only the files and folders that the user picked in a dialog or dropped on the window.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anabranch_app::App;
use anabranch_model::{Error, OrBug, Result};
use serde::Deserialize;
use serde_json::Value;
use tauri::{Manager, State, Window};
use tauri_plugin_dialog::DialogExt;

#[derive(Default)]
pub struct Granted(Mutex<HashSet<(PathBuf, Access)>>);

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub enum Access {
    Read,
    Write,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PathRequest {
    kind: Kind,
    title: String,
    filters: Vec<FileFilter>,
    default_name: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Kind {
    Files,
    Folder,
    Save,
}

#[derive(Deserialize)]
struct FileFilter {
    name: String,
    extensions: Vec<String>,
}

/// None, if the user cancels.
#[tauri::command]
pub async fn pick_paths(window: Window, granted: State<'_, Granted>, request: PathRequest) -> Result<Vec<PathBuf>> {
    let mut dialog = window.dialog().file().set_parent(&window).set_title(request.title);
    for filter in request.filters {
        dialog = dialog.add_filter(filter.name, &filter.extensions.iter().map(String::as_str).collect::<Vec<_>>());
    }
    // Left to itself GTK starts in "Recent", where it will not accept a typed path.
    let (home, name) = (window.path().home_dir().unwrap_or_default(), request.default_name.unwrap_or_default());
    let picked = tokio::task::spawn_blocking(move || match request.kind {
        Kind::Files => (dialog.blocking_pick_files().unwrap_or_default(), Access::Read),
        Kind::Folder => (Vec::from_iter(dialog.set_directory(home).blocking_pick_folder()), Access::Read),
        Kind::Save => (Vec::from_iter(dialog.set_file_name(name).blocking_save_file()), Access::Write),
    });
    let (picked, access) = picked.await.or_bug()?;
    let paths: Vec<_> = picked.into_iter().filter_map(|path| path.into_path().ok()).collect();
    granted.add(paths.clone(), access);
    Ok(paths)
}

impl Granted {
    pub fn add(&self, paths: Vec<PathBuf>, access: Access) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).extend(paths.into_iter().map(|path| (path, access)));
    }

    pub fn check(&self, app: &App, command: &str, request: &Value) -> Result<()> {
        let granted = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let refused = paths_in(app, command, request)?.into_iter().find(|wanted| !granted.contains(wanted));
        refused.map_or(Ok(()), |(path, _)| {
            Err(Error::refused(format!("{} was not picked or dropped.", path.display()))
                .hint("Choose it in the dialog."))
        })
    }
}

/// The request is read as its command will read it, so no other spelling of it gets past.
fn paths_in(app: &App, command: &str, request: &Value) -> Result<Vec<(PathBuf, Access)>> {
    use anabranch_model::*;
    let (read, written) = match command {
        "inspect_files" => (InspectFiles::deserialize(request).or_bug()?.paths, None),
        "import" => Import::deserialize(request).map(|import| (import.paths, import.rejects)).or_bug()?,
        "export_rows" => (Vec::new(), Some(ExportRows::deserialize(request).or_bug()?.path)),
        "open_warehouse" => (vec![OpenWarehouse::deserialize(request).or_bug()?.location], None),
        "test_connection" | "save_connection" => {
            let Connection { location, options, .. } = ConnectionForm::deserialize(request).or_bug()?.connection;
            let has_server = options.get("metastore").is_some_and(|kind| ["rest", "hive"].contains(&kind.as_str()));
            let is_remote = has_server || location.contains("://") && !location.starts_with("file:");
            let is_known = app
                .saved_connections()?
                .iter()
                .any(|saved| saved.location == location && saved.options.get("metastore") == options.get("metastore"));
            (Vec::from_iter((!is_remote && !is_known).then_some(location)), None)
        }
        _ => return Ok(Vec::new()),
    };
    Ok(read
        .iter()
        .map(|path| (path.into(), Access::Read))
        .chain(written.map(|path| (path.into(), Access::Write)))
        .collect())
}
