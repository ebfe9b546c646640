//! A Tauri window with nothing in it, which the benchmark compares the app's start with.

#[path = "../src/rendering.rs"]
mod rendering;

use std::borrow::Cow;

use tauri::utils::assets::{AssetKey, AssetsIter, CspHash};
use tauri::{Assets, WebviewUrl, WebviewWindowBuilder, Wry};

struct Blank;

impl Assets<Wry> for Blank {
    fn get(&self, _: &AssetKey) -> Option<Cow<'_, [u8]>> {
        Some(b"<main></main>".into())
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(std::iter::empty())
    }

    fn csp_hashes(&self, _: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(std::iter::empty())
    }
}

fn main() -> tauri::Result<()> {
    let shell = tauri::Builder::default().setup(|shell| {
        let window =
            WebviewWindowBuilder::new(shell, "main", WebviewUrl::default()).inner_size(1280.0, 800.0).build()?;
        Ok(rendering::suit_hardware(&window)?)
    });
    shell.run(tauri::generate_context!(assets = Blank))
}
