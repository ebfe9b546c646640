//! `cargo xtask`: sets the machine up, then builds, runs or tests Anabranch.

mod package;
mod setup;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use xshell::{Cmd, Shell, cmd};

use self::setup::NPM;

const BINDINGS: &str = "ui/src/backend/model.ts";
const EMPTY_WINDOW: [&str; 4] = ["--example", "empty", "--features", "anabranch-desktop/empty-window"];
const USAGE: &str = "usage: cargo xtask run [--release] [WAREHOUSE] | test | interop [TEST]... | package [--debug] | bench [NAME]... | bindings";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let shell = Shell::new()?;
    shell.change_dir(
        cmd!(shell, "cargo locate-project --workspace --message-format plain").read()?.trim_end_matches("Cargo.toml"),
    );
    match arguments.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        ["run", "--release", warehouse @ ..] => run(&shell, true, warehouse),
        ["run", warehouse @ ..] => run(&shell, false, warehouse),
        ["test"] => test(&shell),
        ["interop", tests @ ..] => interop(&shell, tests),
        ["package"] => package::package(&shell, build(&shell, true)?).map(drop),
        ["package", "--debug"] => package::package(&shell, build(&shell, false)?).map(drop),
        ["bench", chosen @ ..] => bench(&shell, chosen),
        ["bindings"] => Ok(shell.write_file(BINDINGS, anabranch_model::typescript())?),
        _ => bail!(USAGE),
    }
}

fn run(shell: &Shell, release: bool, warehouse: &[&str]) -> Result<()> {
    let warehouse = warehouse.iter().map(std::path::absolute).collect::<Result<Vec<_>, _>>()?;
    let desktop = program(shell, build(shell, release)?, "anabranch-desktop");
    Ok(cmd!(shell, "{desktop} {warehouse...}").run()?)
}

fn test(shell: &Shell) -> Result<()> {
    setup::system_packages(shell, &[setup::TO_BUILD, setup::TO_TEST].concat())?;
    compile_with_clippy(shell)?;
    let python = setup::python(shell, "tests/interop/requirements.txt", &target_directory(shell).join("python"))?;
    ensure!(
        shell.read_file(BINDINGS)? == anabranch_model::typescript(),
        "{BINDINGS} is out of date: run `cargo xtask bindings`"
    );
    build_page(shell)?;
    for script in ["lint", "typecheck", "test"] {
        cmd!(shell, "{NPM} --prefix ui run {script}").run()?;
    }
    setup::npm_packages(shell, Path::new("tests/window"))?;
    cmd!(shell, "{NPM} --prefix tests/window run lint").run()?;

    // Always the whole workspace: any other selection resolves other features, and rebuilds the dependencies.
    cargo(shell).args(["fmt", "--all", "--check"]).run()?;
    cargo(shell).args(["build", "--workspace", "--all-targets", "--locked"]).run()?;
    cargo(shell).args(["build", "--workspace", "--locked"]).args(EMPTY_WINDOW).run()?;
    // The random runs leave their warehouses here, for pypaimon to read.
    let model_output = shell.create_temp_dir()?;
    shell.set_var("MODEL_OUTPUT", model_output.path());
    cargo(shell).args(["test", "--workspace", "--locked"]).run()?;

    shell.set_var("ANABRANCH", program(shell, "debug", "anabranch"));
    cmd!(shell, "{python} -m unittest discover --start-directory tests/interop --verbose").run()?;

    if !cfg!(target_os = "linux") {
        eprintln!("The window tests need Linux, and were not run.");
        return Ok(());
    }
    // The window is tested as users get it: from the package, away from the checkout.
    let installed = shell.create_temp_dir()?;
    package::unpack(shell, &package::package(shell, "debug")?, installed.path())?;
    shell.set_var("ANABRANCH", installed.path().join("usr/bin/anabranch"));
    shell.set_var("ANABRANCH_DESKTOP", installed.path().join("usr/bin/anabranch-desktop"));
    Ok(cmd!(shell, "{NPM} --prefix tests/window run test:window").run()?)
}

fn interop(shell: &Shell, tests: &[&str]) -> Result<()> {
    setup::system_packages(shell, &[setup::TO_BUILD, setup::FOR_SERVICES].concat())?;
    compile_with_clippy(shell)?;
    let folder = target_directory(shell).join("services");
    let python = setup::python(shell, "tests/services/requirements.txt", &folder.join("python"))?;
    cargo(shell).args(["build", "--workspace", "--locked", "--bin", "anabranch"]).run()?;
    shell.set_var("ANABRANCH", program(shell, "debug", "anabranch"));
    Ok(cmd!(shell, "{python} tests/services/run.py {folder} {tests...}").run()?)
}

fn bench(shell: &Shell, chosen: &[&str]) -> Result<()> {
    setup::system_packages(shell, &[setup::TO_TEST, &["time"]].concat())?;
    let folder = target_directory(shell).join("bench");
    let python = setup::python(shell, "tests/bench/requirements.txt", &folder.join("python"))?;
    let profile = build(shell, true)?;
    let anabranch = program(shell, profile, "anabranch");
    // The window opens the tables that `lineitem` leaves.
    for name in if chosen.is_empty() { &["shapes", "sizes", "s3", "lineitem", "window"] } else { chosen } {
        if *name == "window" {
            setup::npm_packages(shell, Path::new("tests/window"))?;
            cargo(shell).args(["build", "--workspace", "--locked", "--release"]).args(EMPTY_WINDOW).run()?;
            shell.set_var("ANABRANCH_DESKTOP", program(shell, profile, "anabranch-desktop"));
            cmd!(shell, "{NPM} --prefix tests/window run --silent bench -- {folder}").run()?;
        } else {
            cmd!(shell, "{python} tests/bench/{name}.py {anabranch} {folder}").run()?;
        }
    }
    Ok(())
}

/// Both programs. Returns the name of their profile's folder.
fn build(shell: &Shell, release: bool) -> Result<&'static str> {
    setup::system_packages(shell, setup::TO_BUILD)?;
    build_page(shell)?;
    cargo(shell).args(["build", "--workspace", "--locked"]).args(release.then_some("--release")).run()?;
    Ok(if release { "release" } else { "debug" })
}

/// Clippy then lints our crates as it builds them, and any warning fails the build. `cargo clippy`
/// would go through every dependency a second time, which takes over ten minutes on two cores.
fn compile_with_clippy(shell: &Shell) -> Result<()> {
    shell.set_var("RUSTC_WORKSPACE_WRAPPER", "clippy-driver");
    shell.set_var("CARGO_BUILD_WARNINGS", "deny");
    setup::rust_components(shell)
}

/// The desktop program embeds it.
fn build_page(shell: &Shell) -> Result<()> {
    setup::npm_packages(shell, Path::new("ui"))?;
    Ok(cmd!(shell, "{NPM} --prefix ui run build").run()?)
}

/// Without the variables that describe this package, which make some dependencies rebuild.
fn cargo(shell: &Shell) -> Cmd<'_> {
    let ours = std::env::vars()
        .map(|(name, _)| name)
        .filter(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"));
    ours.fold(shell.cmd("cargo"), Cmd::env_remove)
}

fn target_directory(shell: &Shell) -> PathBuf {
    shell.current_dir().join(shell.var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

fn program(shell: &Shell, profile: &str, name: &str) -> PathBuf {
    target_directory(shell).join(profile).join(name).with_extension(std::env::consts::EXE_EXTENSION)
}
