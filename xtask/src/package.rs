//! Installers, made by Tauri's bundler from the programs that Cargo has built.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use xshell::{Shell, cmd};

use crate::{program, setup, target_directory};

const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "usr/share/bash-completion/completions/anabranch"),
    ("zsh", "usr/share/zsh/vendor-completions/_anabranch"),
    ("fish", "usr/share/fish/vendor_completions.d/anabranch.fish"),
];

/// Returns this system's installer, of the programs in that profile's folder.
pub fn package(shell: &Shell, profile: &str) -> Result<PathBuf> {
    setup::npm_packages(shell, Path::new("packaging"))?;
    let (output, command_line) = (target_directory(shell).join(profile), program(shell, profile, "anabranch"));
    let extras = shell.create_temp_dir()?;

    // The bundler finds a second program by its name with the platform's after it.
    let platform = cmd!(shell, "rustc --print host-tuple").read()?;
    shell.copy_file(
        &command_line,
        extras.path().join(format!("anabranch-{platform}{}", std::env::consts::EXE_SUFFIX)),
    )?;
    let mut files = serde_json::Map::new();
    for (name, place) in COMPLETIONS {
        shell.write_file(extras.path().join(name), cmd!(shell, "{command_line} completions {name}").read()?)?;
        files.insert(format!("/{place}"), json!(extras.path().join(name)));
    }
    let depends = if cfg!(target_os = "linux") { dependencies(shell, extras.path(), profile)? } else { Vec::new() };
    let settings = json!({ "bundle": {
        "externalBin": [extras.path().join("anabranch")],
        "linux": { "deb": { "files": files, "depends": depends } },
    } });
    let settings_file = extras.path().join("bundle.json");
    shell.write_file(&settings_file, settings.to_string())?;

    let (kind, suffix) = match std::env::consts::OS {
        "macos" => ("dmg", "dmg"),
        "windows" => ("nsis", "exe"),
        _ => ("deb", "deb"),
    };
    let folder = output.join("bundle").join(kind);
    shell.remove_path(&folder)?;
    let bundler = "packaging/node_modules/@tauri-apps/cli/tauri.js";
    cmd!(shell, "node {bundler} bundle --ci --bundles {kind} --config {settings_file}")
        .args((profile == "debug").then_some("--debug"))
        .run()?;
    let installer = shell.read_dir(folder)?.into_iter().find(|path| path.extension().is_some_and(|own| own == suffix));
    installer.context("the bundler made no installer")
}

/// Lays a Debian package's files out under `root`, and checks that the expected ones are there.
pub fn unpack(shell: &Shell, package: &Path, root: &Path) -> Result<()> {
    cmd!(shell, "dpkg-deb --extract {package} {root}").run()?;
    let fixed =
        ["usr/share/applications/Anabranch.desktop", "usr/share/icons/hicolor/128x128/apps/anabranch-desktop.png"];
    for file in fixed.into_iter().chain(COMPLETIONS.map(|(_, place)| place)) {
        ensure!(shell.path_exists(root.join(file)), "the package lacks {file}");
    }
    Ok(())
}

/// The packages of the libraries that the programs link to, with the least versions that will do.
fn dependencies(shell: &Shell, scratch: &Path, profile: &str) -> Result<Vec<String>> {
    let programs = ["anabranch", "anabranch-desktop"].map(|name| program(shell, profile, name));
    shell.write_file(scratch.join("debian/control"), "")?;
    let _within = shell.push_dir(scratch);
    // Debian's libraries come first, as a compiler that was installed by hand brings copies that no package owns.
    let system = cmd!(shell, "dpkg-architecture --query DEB_HOST_MULTIARCH").read()?;
    let found = cmd!(shell, "dpkg-shlibdeps -O --warnings=0 -l/lib/{system} {programs...}").read()?;
    let list = found.strip_prefix("shlibs:Depends=").context("dpkg-shlibdeps found no libraries")?;
    Ok(list.split(", ").chain(["ca-certificates"]).map(String::from).collect())
}
