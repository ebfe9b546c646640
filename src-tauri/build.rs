//! Lets Tauri generate its permissions, so that the page can call these commands and no others.

use tauri_build::{AppManifest, Attributes};

fn main() {
    // The page is embedded, and a new build of it has new file names.
    println!("cargo::rerun-if-changed=../ui/dist");
    let attributes = Attributes::new().app_manifest(AppManifest::new().commands(&["call", "cancel", "pick_paths"]));
    tauri_build::try_build(attributes).expect("tauri.conf.json and capabilities/ should be valid");
}
