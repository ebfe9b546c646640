//! The one window, with everything that it stores kept in the app's home folder.

use std::path::PathBuf;

use anabranch_app::App;
use tauri::{DragDropEvent, Manager, Url, WebviewUrl, WebviewWindowBuilder, WindowEvent};

use crate::commands::{self, Jobs};
use crate::paths::{self, Access, Granted};

/// Returns the exit code once the window is closed.
pub fn show(app: App, home: PathBuf) -> tauri::Result<i32> {
    // The plugin joins this name to the platform's folder, and an absolute path replaces that.
    let state_file = home.join("window.json").to_string_lossy().into_owned();
    let shell = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_window_state::Builder::new().with_filename(state_file).build())
        .manage(app)
        .manage(Jobs::default())
        .manage(Granted::default())
        .on_window_event(|window, event| {
            if let WindowEvent::DragDrop(DragDropEvent::Drop { paths, .. }) = event {
                window.state::<Granted>().add(paths.clone(), Access::Read);
            }
        })
        .invoke_handler(tauri::generate_handler![commands::call, commands::cancel, paths::pick_paths])
        .setup(move |shell| {
            let window = WebviewWindowBuilder::new(shell, "main", WebviewUrl::default())
                .title("Anabranch")
                .inner_size(1280.0, 800.0)
                .min_inner_size(960.0, 600.0)
                .prevent_overflow()
                .center()
                .data_directory(home.join("webview"))
                .on_navigation(is_own_page)
                .build()?;
            crate::rendering::suit_hardware(&window)?;
            tracing::info!("opened the window");
            Ok(())
        })
        .build(crate::page::context())?;

    let handle = shell.handle().clone();
    let code = shell.run_return(|_, _| ());
    handle.state::<Jobs>().cancel_all();
    Ok(code)
}

/// A dropped link or file must not take the window away from the embedded page.
fn is_own_page(url: &Url) -> bool {
    url.scheme() == "tauri" || url.host_str() == Some("tauri.localhost")
}
