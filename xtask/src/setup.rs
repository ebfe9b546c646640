//! Installs what is missing, and nothing that is there.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

pub const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

/// Debian's names.
pub const TO_BUILD: &[&str] = &[
    "build-essential",
    "pkg-config",
    "libssl-dev",
    "libwebkit2gtk-4.1-dev",
    "librsvg2-dev",
    "libxdo-dev",
    "libayatana-appindicator3-dev",
];
pub const TO_TEST: &[&str] =
    &["webkit2gtk-driver", "xvfb", "xauth", "openbox", "xdotool", "python3-gi", "gir1.2-gtk-3.0", "python3-venv"];

pub const FOR_SERVICES: &[&str] = &["maven", "gnome-keyring", "dbus", "openssl", "python3-venv"];

pub fn system_packages(shell: &Shell, packages: &[&str]) -> Result<()> {
    if cmd!(shell, "apt-get --version").quiet().read().is_err() {
        eprintln!("This is not Debian or Ubuntu. If the build fails, install Tauri's prerequisites for this system.");
        return Ok(());
    }
    let status = "-f=${db:Status-Status}";
    let is_installed = |package: &str| {
        cmd!(shell, "dpkg-query -W {status} {package}").ignore_stderr().read().is_ok_and(|state| state == "installed")
    };
    let missing: Vec<_> = packages.iter().filter(|package| !is_installed(package)).collect();
    if !missing.is_empty() {
        let as_root = if cmd!(shell, "id -u").read()? == "0" { "env" } else { "sudo" };
        cmd!(shell, "{as_root} apt-get update").run()?;
        cmd!(
            shell,
            "{as_root} DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends {missing...}"
        )
        .run()?;
    }
    Ok(())
}

pub fn rust_components(shell: &Shell) -> Result<()> {
    if ["fmt", "clippy"].iter().any(|tool| cmd!(shell, "cargo {tool} --version").ignore_stderr().read().is_err()) {
        cmd!(shell, "rustup component add rustfmt clippy").run()?;
    }
    Ok(())
}

pub fn npm_packages(shell: &Shell, folder: &Path) -> Result<()> {
    once_for(shell, &folder.join("package-lock.json"), &folder.join("node_modules"), || {
        Ok(cmd!(shell, "{NPM} --prefix {folder} ci --no-audit --no-fund").run()?)
    })
}

/// A virtual environment with just what `requirements` lists. Returns its interpreter.
pub fn python(shell: &Shell, requirements: &str, environment: &Path) -> Result<PathBuf> {
    let python = environment.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    once_for(shell, Path::new(requirements), environment, || {
        let system = if cfg!(windows) { "python" } else { "python3" };
        cmd!(shell, "{system} -m venv --clear {environment}").run()?;
        Ok(cmd!(shell, "{python} -m pip install --quiet --no-deps --requirement {requirements}").run()?)
    })?;
    Ok(python)
}

/// Installs into `folder`, unless that was last done from the same `list`.
fn once_for(shell: &Shell, list: &Path, folder: &Path, install: impl FnOnce() -> Result<()>) -> Result<()> {
    let (wanted, record) = (shell.read_file(list)?, folder.join(".installed-from"));
    if shell.read_file(&record).ok().as_ref() != Some(&wanted) {
        install()?;
        shell.write_file(record, wanted)?;
    }
    Ok(())
}
