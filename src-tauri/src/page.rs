//! The embedded page. A debug build serves the folder in `ANABRANCH_PAGE` instead, so that a change
//! to the page needs no Rust build.

use std::borrow::Cow;
use std::path::PathBuf;

use tauri::utils::assets::{AssetKey, AssetsIter, CspHash, STYLE_NONCE_TOKEN};
use tauri::{Assets, Context, Wry};

struct Folder(PathBuf);

pub fn context() -> Context {
    let mut context = tauri::generate_context!();
    if let Some(folder) = std::env::var_os("ANABRANCH_PAGE").filter(|_| cfg!(debug_assertions)) {
        context.set_assets(Box::new(Folder(folder.into())));
    }
    context
}

impl Assets<Wry> for Folder {
    fn get(&self, key: &AssetKey) -> Option<Cow<'_, [u8]>> {
        let name = Some(key.as_ref().trim_start_matches('/')).filter(|name| !name.contains(".."))?;
        let content = std::fs::read(self.0.join(name)).ok()?;
        // Tauri marks an embedded page's styles when it compiles.
        let marked =
            || String::from_utf8_lossy(&content).replace("<style", &format!("<style nonce=\"{STYLE_NONCE_TOKEN}\""));
        Some(if name.ends_with(".html") { marked().into_bytes() } else { content }.into())
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(std::iter::empty())
    }

    fn csp_hashes(&self, _: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(std::iter::empty())
    }
}
